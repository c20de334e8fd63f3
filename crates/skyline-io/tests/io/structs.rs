//! Fields of struct columns, named by their paths.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int32Array, RecordBatch, StructArray};
use arrow_ipc::writer::FileWriter;
use arrow_schema::Field;
use parquet::arrow::ArrowWriter;
use skyline_io::{Input, Output, Printer, Printing, Reading};
use skyline_table::{Front, FrontSettings, Missing, Query, Question};

fn numbers(values: [i32; 3]) -> ArrayRef {
    Arc::new(Int32Array::from_iter_values(values))
}

fn nest(name: &str, field: ArrayRef, is_valid: [bool; 3]) -> ArrayRef {
    let fields = vec![Field::new(name, field.data_type().clone(), true)];
    Arc::new(StructArray::new(fields.into(), vec![field], Some(is_valid.to_vec().into())))
}

fn best_row(path: &Path, column: &str) -> String {
    let (mut question, mut reading) = (Question::default(), Reading::default());
    (question.min, question.missing) = (vec![column.into()], Missing::Skip);
    reading.defers_columns = true;
    let mut input = Input::open(&[path], &Query::new(question).unwrap(), reading).unwrap();
    let engine = skyline_engine::Engine::new();
    let mut front = Front::new(input.query(), engine, FrontSettings::default()).unwrap();
    while let Some(batch) = input.next_batch(usize::MAX).unwrap() {
        front.push(batch).unwrap();
    }
    let (mut members, out) = (front.finish().unwrap(), path.with_extension("jsonl"));
    input.complete(&mut members).unwrap();
    let mut printer = Printer::new(&Output::new(Some(&out), None), &input, Printing::Rows).unwrap();
    members.iter().for_each(|member| printer.row(&member.record).unwrap());
    printer.finish().unwrap();
    fs::read_to_string(out).unwrap()
}

#[test]
fn a_path_reaches_into_structs_and_a_null_struct_hides_its_fields() {
    let table = RecordBatch::try_from_iter([
        ("n.x", numbers([1, 2, 3])),
        ("n", nest("x", numbers([9, 8, 7]), [true; 3])),
        ("m", nest("fit", nest("loss", numbers([5, 4, 0]), [true; 3]), [true, true, false])),
    ])
    .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [arrow, parquet] = ["a", "p"].map(|name| folder.path().join(name));
    let mut writer = FileWriter::try_new(File::create(&arrow).unwrap(), &table.schema()).unwrap();
    writer.write(&table).and_then(|()| writer.finish()).unwrap();
    let mut writer =
        ArrowWriter::try_new(File::create(&parquet).unwrap(), table.schema(), None).unwrap();
    writer.write(&table).and_then(|()| writer.close()).unwrap();

    for path in [arrow, parquet] {
        assert_eq!(
            best_row(&path, "m.fit.loss"),
            "{\"n.x\":2,\"n\":{\"x\":8},\"m\":{\"fit\":{\"loss\":4}}}\n"
        );
        assert!(best_row(&path, "n.x").starts_with("{\"n.x\":1,"));
    }
}
