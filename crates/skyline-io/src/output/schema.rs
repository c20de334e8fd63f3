//! Which of the input's types a Parquet or Arrow output keeps.

use std::collections::{HashMap, HashSet};

use arrow_schema::{DataType, Field, Schema, TimeUnit};

use super::cells::Table;
use crate::error::Error;
use crate::layout::{Layout, Syntax, Use};
use crate::shape::Shape;
use skyline_table::Scalar;

const MILLISECONDS_A_DAY: i64 = 86_400_000;

/// The output's columns, which are those of the first table.
#[derive(Debug, Default)]
pub(super) struct Columns {
    pub(super) names: Vec<String>,
    /// For each column, the input's Arrow field, if the output keeps its type. With `None`, the
    /// column is spooled as text, and its type is inferred from that text.
    pub(super) kept: Vec<Option<Field>>,
    pub(super) uses: Vec<Use>,
    first: Option<Schema>,
}

impl Columns {
    pub(super) fn of(first: &Layout) -> Result<Self, Error> {
        let names = first.names().to_vec();
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
            return Err(Error::ColumnTwice { column: name.clone() });
        }
        let schema = match &first.syntax {
            Syntax::Typed(schema, _) => Some(Schema::clone(schema)),
            _ => None,
        };
        let kept = |column: usize| Some(Field::clone(schema.as_ref()?.fields().get(column)?));
        Ok(Self {
            kept: (0..names.len()).map(kept).collect(),
            names,
            uses: first.uses.clone(),
            first: schema,
        })
    }

    /// Adjusts the column types to hold a later table's values too. Once a row has been spooled no
    /// type can change, so a different type is then an error.
    pub(super) fn admit(&mut self, later: &Table, has_spooled: bool) -> Result<(), Error> {
        let [absent, text] = [DataType::Null, DataType::Utf8].map(|it| Field::new("", it, true));
        for (kept, position) in self.kept.iter_mut().zip(&later.positions) {
            let Some(field) = kept else { continue };
            let (other, is_typed) = match (&later.layout.syntax, *position) {
                (Syntax::Typed(schema, _), Some(at)) if at < later.layout.own_width() => {
                    (schema.field(at), true)
                }
                (Syntax::Typed(..) | Syntax::Delimited(_), None) => (&absent, true),
                _ => (&text, false),
            };
            let [expected, found] =
                [&*field, other].map(|it| Shape::of(it).unwrap_or(Shape::Scalar(Scalar::Null)));
            if found == expected || found == Shape::Scalar(Scalar::Null) {
                field.set_nullable(field.is_nullable() || other.is_nullable());
                // Metadata may list the values, as that of a Polars `Enum` does, and a reader would then
                // lose the later table's. What gives the column its shape must stay.
                if found == expected && field.metadata() != other.metadata() {
                    let shared = field.metadata().iter().filter(|pair| {
                        other.metadata().get(pair.0) == Some(pair.1)
                            || pair.0.starts_with("ARROW:extension:")
                    });
                    field.set_metadata(
                        shared
                            .map(|(key, value)| (key.clone(), value.clone()))
                            .collect::<HashMap<_, _>>(),
                    );
                }
            } else if has_spooled {
                return Err(Error::OtherType {
                    name: later.layout.name.clone(),
                    column: field.name().clone(),
                    found: found.to_string(),
                    expected: expected.to_string(),
                });
            } else {
                let takes_its_type = is_typed && expected == Shape::Scalar(Scalar::Null);
                *kept = takes_its_type
                    .then(|| other.clone().with_name(field.name()).with_nullable(true));
            }
        }
        Ok(())
    }

    /// The schema of these fields, with the first table's metadata unless that describes a type
    /// which has not been kept.
    pub(super) fn schema(&self, fields: Vec<Field>) -> Schema {
        let is_still_true = |first: &&Schema| {
            let mut pairs = first.fields().iter().zip(&self.kept);
            pairs.all(|(own, kept)| kept.as_ref().map(Field::data_type) == Some(own.data_type()))
        };
        let Some(first) = self.first.as_ref().filter(is_still_true) else {
            return Schema::new(fields);
        };
        let has_new_columns = fields.len() > first.fields().len();
        let pairs = first.metadata().iter().filter_map(|(key, value)| match &**key {
            "pandas" => Some((key.clone(), pandas_metadata(value, has_new_columns)?)),
            _ => Some((key.clone(), value.clone())),
        });
        Schema::new_with_metadata(fields, pairs.collect::<HashMap<_, _>>())
    }
}

/// What pandas saved of a frame, without the parts that are not true of the output.
fn pandas_metadata(json: &str, has_new_columns: bool) -> Option<String> {
    let mut frame: serde_json::Value = serde_json::from_str(json).ok()?;
    // An index that is a range, and no column, would give the output's rows the labels of others.
    frame.get_mut("index_columns")?.as_array_mut()?.retain(|index| index.is_string());
    if has_new_columns {
        // The added names need not have the type of the frame's labels.
        frame["column_indexes"] = serde_json::json!([]);
    }
    Some(frame.to_string())
}

/// For a dictionary type with keys narrower than 32 bits, the same type with 32-bit keys.
pub(super) fn with_wide_keys(kind: &DataType) -> Option<DataType> {
    match kind {
        DataType::Dictionary(key, values) if key.primitive_width() < Some(4) => {
            Some(DataType::Dictionary(Box::new(DataType::Int32), values.clone()))
        }
        _ => None,
    }
}

/// Converts an item's bytes from one type to another. `None` if the value does not fit.
pub(super) type Recode = fn(&[u8]) -> Option<Vec<u8>>;

/// For an Arrow type that Parquet lacks and would store as a bare integer: the nearest type that
/// Parquet has, and the conversion to it.
pub(super) fn parquet_substitute(kind: &DataType) -> Option<(DataType, Recode)> {
    Some(match kind {
        DataType::Timestamp(TimeUnit::Second, zone) => {
            (DataType::Timestamp(TimeUnit::Millisecond, zone.clone()), |seconds| {
                let seconds = i64::from_le_bytes(seconds.try_into().ok()?);
                Some(seconds.checked_mul(1000)?.to_le_bytes().into())
            })
        }
        DataType::Time32(TimeUnit::Second) => {
            (DataType::Time32(TimeUnit::Millisecond), |seconds| {
                let seconds = i32::from_le_bytes(seconds.try_into().ok()?);
                Some(seconds.checked_mul(1000)?.to_le_bytes().into())
            })
        }
        DataType::Date64 => (DataType::Date32, |milliseconds| {
            let days =
                i64::from_le_bytes(milliseconds.try_into().ok()?).div_euclid(MILLISECONDS_A_DAY);
            Some(i32::try_from(days).ok()?.to_le_bytes().into())
        }),
        _ => return None,
    })
}

pub(super) fn has_dictionary(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(..) => true,
        DataType::List(field)
        | DataType::LargeList(field)
        | DataType::FixedSizeList(field, _)
        | DataType::Map(field, _) => has_dictionary(field.data_type()),
        DataType::Struct(fields) => fields.iter().any(|field| has_dictionary(field.data_type())),
        _ => false,
    }
}
