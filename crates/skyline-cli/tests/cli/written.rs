//! Typed files that the tests write for themselves, in types that the usual writers seldom choose.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, Int96};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

/// A Parquet file with no Arrow schema. Each value is given as its physical bytes.
fn parquet(columns: &str, rows: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let schema = parse_message_type(&format!("message schema {{ {columns} }}")).unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), Arc::default()).unwrap();
    let (mut group, mut number) = (file.next_row_group().unwrap(), 0);
    while let Some(mut column) = group.next_column().unwrap() {
        let values = || rows.iter().map(|row| ByteArray::from(row[number].clone()));
        match column.untyped() {
            ColumnWriter::ByteArrayColumnWriter(it) => {
                it.write_batch(&Vec::from_iter(values()), None, None)
            }
            ColumnWriter::FixedLenByteArrayColumnWriter(it) => {
                it.write_batch(&Vec::from_iter(values().map(Into::into)), None, None)
            }
            ColumnWriter::Int64ColumnWriter(it) => {
                let integer =
                    |bytes: ByteArray| i64::from_le_bytes(bytes.data().try_into().unwrap());
                it.write_batch(&Vec::from_iter(values().map(integer)), None, None)
            }
            ColumnWriter::Int96ColumnWriter(it) => {
                let words = |bytes: ByteArray| {
                    Vec::from_iter(
                        bytes.data().as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)),
                    )
                };
                it.write_batch(&Vec::from_iter(values().map(words).map(Int96::from)), None, None)
            }
            _ => unreachable!("no test has a column of another type"),
        }
        .unwrap();
        column.close().unwrap();
        number += 1;
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}

fn with_costs(first: &str, rows: impl Iterator<Item = (Vec<u8>, i64)>) -> Vec<u8> {
    let rows: Vec<_> = rows.map(|(value, cost)| vec![value, cost.to_le_bytes().into()]).collect();
    parquet(&format!("required {first}; required int64 cost;"), &rows)
}

pub(crate) const UUID: &str = "00000000-0000-4000-8000-0000000000";

/// Each row's id is [`UUID`] and one more byte.
pub(crate) fn uuids(rows: &[(u8, i64)]) -> Vec<u8> {
    let uuid = |last: u8| (0x4000_8000 << 48 | u128::from(last)).to_be_bytes().into();
    with_costs(
        "fixed_len_byte_array(16) id (UUID)",
        rows.iter().map(|&(last, cost)| (uuid(last), cost)),
    )
}

pub(crate) fn enums(rows: &[(&str, i64)]) -> Vec<u8> {
    with_costs("binary state (ENUM)", rows.iter().map(|&(state, cost)| (state.into(), cost)))
}

pub(crate) fn intervals(rows: &[(u32, i64)]) -> Vec<u8> {
    let interval = |milliseconds: u32| [0, 0, milliseconds].map(u32::to_le_bytes).concat();
    with_costs(
        "fixed_len_byte_array(12) wait (INTERVAL)",
        rows.iter().map(|&(wait, cost)| (interval(wait), cost)),
    )
}

/// Contracts that end on 2030-01-01 and, these nanoseconds into the day, on 9999-12-31.
pub(crate) fn contracts(nanoseconds: u32) -> Vec<u8> {
    let row = |id: &str, words: [u32; 3], cost: i64| {
        vec![id.into(), words.map(u32::to_le_bytes).concat(), cost.to_le_bytes().into()]
    };
    let rows = [row("a", [0, 0, 2_462_503], 2), row("b", [nanoseconds, 0, 5_373_484], 1)];
    parquet("required binary id (STRING); required int96 ends; required int64 cost;", &rows)
}

/// A column of integers with this metadata, and a column of costs.
fn annotated(name: &str, metadata: &[(&str, &str)], rows: &[(i64, i64)]) -> Vec<u8> {
    let metadata = metadata.iter().map(|&(key, value)| (key.to_owned(), value.to_owned()));
    let first = Field::new(name, DataType::Int64, true)
        .with_metadata(std::collections::HashMap::from_iter(metadata));
    let schema = Arc::new(Schema::new(vec![first, Field::new("cost", DataType::Int64, true)]));
    let (values, costs): (Vec<i64>, Vec<i64>) = rows.iter().copied().unzip();
    let columns = [values, costs].map(|values| Arc::new(Int64Array::from(values)) as ArrayRef);
    let mut writer = ArrowWriter::try_new(Vec::new(), schema.clone(), None).unwrap();
    writer.write(&RecordBatch::try_new(schema, columns.into()).unwrap()).unwrap();
    writer.into_inner().unwrap()
}

pub(crate) fn periods(frequency: &str, rows: &[(i64, i64)]) -> Vec<u8> {
    let frequency = format!("{{\"freq\": \"{frequency}\"}}");
    annotated(
        "month",
        &[("ARROW:extension:name", "pandas.period"), ("ARROW:extension:metadata", &frequency)],
        rows,
    )
}

/// The start of an Arrow stream with no columns, whose schema says that it is big-endian.
pub(crate) fn big_endian_stream() -> Vec<u8> {
    use arrow_ipc::{Endianness, MessageBuilder, MessageHeader, MetadataVersion, SchemaBuilder};
    let mut bytes = Default::default();
    let mut schema = SchemaBuilder::new(&mut bytes);
    schema.add_endianness(Endianness::Big);
    let schema = schema.finish();
    let mut message = MessageBuilder::new(&mut bytes);
    message.add_version(MetadataVersion::V5);
    message.add_header_type(MessageHeader::Schema);
    message.add_header(schema.as_union_value());
    let message = message.finish();
    bytes.finish(message, None);
    let message = bytes.finished_data();
    [&[0xff; 4], &(message.len() as u32).to_le_bytes(), message].concat()
}
