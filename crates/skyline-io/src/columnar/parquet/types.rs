//! Mends the types that the Parquet library would misread, and refuses those that cannot be mended.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{IntervalDayTime, IntervalDayTimeType};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_data::ArrayData;
use arrow_schema::{DataType, FieldRef, IntervalUnit, Schema, TimeUnit};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask};
use parquet::basic::{ConvertedType, LogicalType, Type};
use skyline_table::BoxError;

use super::Parquet;
use crate::error::Error;

const MILLISECONDS_A_DAY: u32 = 86_400_000;

/// A *leaf* is a column of the file. A field of the table has several if it is nested.
impl Parquet {
    pub(super) fn with_true_types(mut self) -> Result<Self, Error> {
        let mut types = Vec::new();
        self.retyped(|_, kind| {
            types.push(kind.clone());
            kind.clone()
        });
        for (leaf, kind) in types.iter_mut().enumerate() {
            let unreadable = |kind: &str| {
                let root = self.metadata.parquet_schema().get_column_root(leaf);
                Error::UnreadableType { column: root.name().into(), kind: kind.into() }
            };
            *kind = self.origin.read(|| self.true_type(leaf, kind))?.map_err(unreadable)?;
        }
        let schema = self.retyped(|leaf, _| types[leaf].clone());
        if schema != **self.metadata.schema() {
            self.metadata = self.origin.read(|| self.metadata_with(schema))?;
        }
        Ok(self)
    }

    /// The type to read a leaf as, in place of the library's choice, or else what the leaf holds.
    fn true_type(
        &self,
        leaf: usize,
        chosen: &DataType,
    ) -> Result<Result<DataType, &'static str>, BoxError> {
        let about = self.metadata.parquet_schema().column(leaf);
        let is_enum = about.converted_type() == ConvertedType::ENUM
            || about.logical_type_ref() == Some(&LogicalType::Enum);
        Ok(Ok(match chosen {
            // The library cannot decode these types as dictionaries.
            DataType::Dictionary(_, values)
                if values.is_decimal()
                    || matches!(**values, DataType::Boolean | DataType::Float16) =>
            {
                DataType::clone(values)
            }
            DataType::Binary if is_enum => DataType::Utf8,
            DataType::Interval(unit) if *unit != IntervalUnit::YearMonth => {
                // The library drops an interval's months.
                let months = DataType::Interval(IntervalUnit::YearMonth);
                if about.path().parts().len() > 1 {
                    return Ok(Err("nested intervals"));
                } else if any(self.values(leaf, months)?, |months| months != 0)? {
                    return Ok(Err("intervals with months"));
                }
                chosen.clone()
            }
            // INT96 holds any date to the nanosecond, but 64 bits of nanoseconds end in 2262.
            DataType::Timestamp(TimeUnit::Nanosecond, zone)
                if about.physical_type() == Type::INT96 =>
            {
                let coarse = DataType::Timestamp(TimeUnit::Microsecond, zone.clone());
                let micros = || self.values(leaf, coarse.clone());
                if !any(micros()?, |time| time.unsigned_abs() >= i64::MAX as u64 / 1000)? {
                    return Ok(Ok(chosen.clone()));
                }
                for (micros, nanos) in micros()?.zip(self.values(leaf, chosen.clone())?) {
                    if !micros?.iter().map(|time| time.wrapping_mul(1000)).eq(nanos?) {
                        return Ok(Err(
                            "INT96 times with nanoseconds, and others outside 1678 to 2262",
                        ));
                    }
                }
                coarse
            }
            _ => chosen.clone(),
        }))
    }

    /// The file's schema, with each leaf's type replaced.
    fn retyped(&self, mut retype: impl FnMut(usize, &DataType) -> DataType) -> Schema {
        fn walk(field: &FieldRef, visit: &mut impl FnMut(&DataType) -> DataType) -> FieldRef {
            let kind = match field.data_type() {
                DataType::List(item) => DataType::List(walk(item, visit)),
                DataType::LargeList(item) => DataType::LargeList(walk(item, visit)),
                DataType::FixedSizeList(item, size) => {
                    DataType::FixedSizeList(walk(item, visit), *size)
                }
                DataType::Map(entries, is_sorted) => {
                    DataType::Map(walk(entries, visit), *is_sorted)
                }
                DataType::Struct(fields) => {
                    DataType::Struct(fields.iter().map(|it| walk(it, visit)).collect())
                }
                leaf => visit(leaf),
            };
            Arc::new(field.as_ref().clone().with_data_type(kind))
        }
        let (mut schema, mut leaves) = (Schema::clone(self.metadata.schema()), 0..);
        let mut visit = |kind: &DataType| retype(leaves.next().unwrap_or_default(), kind);
        schema.fields = schema.fields.iter().map(|field| walk(field, &mut visit)).collect();
        schema
    }

    fn metadata_with(&self, schema: Schema) -> Result<ArrowReaderMetadata, BoxError> {
        let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
        Ok(ArrowReaderMetadata::try_new(self.metadata.metadata().clone(), options)?)
    }

    /// The values of a leaf that are not null, batch by batch, read as a type of 32 or 64 bits.
    fn values(
        &self,
        leaf: usize,
        kind: DataType,
    ) -> Result<impl Iterator<Item = Result<Vec<i64>, BoxError>> + use<>, BoxError> {
        fn leaves_of(data: &ArrayData) -> Vec<&ArrayData> {
            match data.child_data() {
                [] => vec![data],
                children => children.iter().flat_map(leaves_of).collect(),
            }
        }
        let schema =
            self.retyped(|other, own| if other == leaf { kind.clone() } else { own.clone() });
        let leaves = self.metadata.parquet_schema();
        let root = leaves.get_column_root_idx(leaf);
        let earlier = (0..leaf).filter(|&other| leaves.get_column_root_idx(other) == root).count();
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
            self.file.clone(),
            self.metadata_with(schema)?,
        );
        let batches = builder.with_projection(ProjectionMask::roots(leaves, [root])).build()?;
        Ok(batches.map(move |batch| {
            let data = batch?.column(0).to_data();
            let data = leaves_of(&data)[earlier];
            let value = |row: usize| match kind.primitive_width() {
                Some(4) => data.buffer::<i32>(0)[row].into(),
                _ => data.buffer::<i64>(0)[row],
            };
            Ok((0..data.len()).filter(|&row| data.is_valid(row)).map(value).collect())
        }))
    }

    /// Carries an interval's milliseconds into its days where they would be taken as negative.
    /// Parquet's intervals are unsigned, except those that were written from Arrow's signed ones.
    pub(super) fn with_unsigned_intervals(
        &self,
        batch: RecordBatch,
    ) -> Result<RecordBatch, BoxError> {
        let pairs = self.metadata.metadata().file_metadata().key_value_metadata();
        if pairs.is_some_and(|pairs| pairs.iter().any(|pair| pair.key == ARROW_SCHEMA_META_KEY)) {
            return Ok(batch);
        }
        let carried = |interval: IntervalDayTime| {
            let milliseconds = interval.milliseconds as u32;
            let carry =
                if interval.milliseconds < 0 { milliseconds / MILLISECONDS_A_DAY } else { 0 };
            let days = i32::try_from(u64::from(interval.days as u32) + u64::from(carry))?;
            Ok::<_, BoxError>(IntervalDayTime::new(
                days,
                (milliseconds - carry * MILLISECONDS_A_DAY) as i32,
            ))
        };
        let columns = batch.columns().iter().map(|array| {
            match array.as_primitive_opt::<IntervalDayTimeType>() {
                Some(intervals) => {
                    Ok(Arc::new(intervals.try_unary::<_, IntervalDayTimeType, _>(carried)?)
                        as ArrayRef)
                }
                None => Ok::<_, BoxError>(array.clone()),
            }
        });
        Ok(RecordBatch::try_new(batch.schema(), columns.collect::<Result<_, _>>()?)?)
    }
}

fn any(
    batches: impl Iterator<Item = Result<Vec<i64>, BoxError>>,
    test: impl Fn(i64) -> bool,
) -> Result<bool, BoxError> {
    for values in batches {
        if values?.into_iter().any(&test) {
            return Ok(true);
        }
    }
    Ok(false)
}
