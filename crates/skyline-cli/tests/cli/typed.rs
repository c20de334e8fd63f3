//! Parquet, Arrow and `.npy`, on the files in `typed/`, which `typed/write.py` had other programs
//! write. All hold the rows of `offers.csv`.

use std::fs::{self, File};
use std::io::Write;

use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use crate::{Folder, assert_refused, printed, rows, run, spawn, wait_until};

const TYPED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/typed");

const TABLES: [&str; 11] = [
    "duckdb.parquet",
    "polars.parquet",
    "pyarrow-none.parquet",
    "pyarrow-snappy.parquet",
    "pyarrow-gzip.parquet",
    "pyarrow-brotli.parquet",
    "pyarrow-lz4.parquet",
    "polars.arrow",
    "polars.arrows",
    "pyarrow.arrow",
    "pyarrow.arrows",
];

const LATE_QUERY: &str = "--min price,weight --by shop --time ts --window 10m --lateness 2m";

fn stored(name: &str) -> Vec<u8> {
    fs::read(format!("{TYPED}/{name}")).unwrap()
}

/// A folder with a stored file, under a name that does not tell its format.
fn with_input(name: &str) -> Folder {
    Folder::with(&[("in", &stored(name))])
}

/// Every row of a typed file, since no offer beats itself.
fn as_text(file: Vec<u8>) -> String {
    printed("front --min id --by id", file)
}

fn on_text(command: &str) -> String {
    printed(command, stored("offers.csv"))
}

#[test]
fn every_writers_file_gives_the_answers_of_the_same_rows_as_text() {
    let commands = [
        "front --min price,km --max rating --missing skip",
        "front --min made,wait --prefer cut=Ideal,Good,Fair --by shop,boxed --distinct",
        "watch --min km --near weight=0.1 --missing worst --window 9",
        &format!("watch {LATE_QUERY}"),
    ];
    for command in commands {
        let expected = on_text(command);
        assert!(expected.lines().count() > 3, "{command}");
        for name in TABLES {
            let folder = with_input(name);
            assert_eq!(printed(&folder.expand(&format!("{command} @in")), ""), expected, "{name}");
            assert_eq!(printed(command, stored(name)), expected, "{name} in a pipe");
        }
    }
}

#[test]
fn a_boolean_is_a_value() {
    let cheapest_boxed = rows("front --max boxed --min price", stored("polars.parquet"));
    assert!(!cheapest_boxed.is_empty());
    assert_eq!(
        cheapest_boxed,
        rows("front --prefer boxed=true,false --min price", stored("offers.csv"))
    );
}

#[test]
fn an_array_has_numbered_columns_and_an_array_of_records_named_ones() {
    let steps = |command: &str, name: &str| -> Vec<String> {
        let changes = rows(&format!("watch --window 9 {command}"), stored(name));
        changes.iter().map(|line| line.split(',').take(4).collect::<Vec<_>>().join(",")).collect()
    };
    let expected = steps("--max rating --min weight", "offers.csv");
    assert_eq!(steps("--max a1 --min a2", "numpy.npy"), expected);
    assert_eq!(steps("--max a1 --min a2", "numpy-fortran.npy"), expected);
    assert_eq!(steps("--max rating --min weight", "numpy-records.npy"), expected);
    assert_eq!(steps("--max rating --min weight", "numpy-aligned.npy"), expected);
    assert_eq!(
        printed("front --min id", stored("numpy-records.npy")),
        "id,rating,weight\n1,0.0,0.3\n"
    );
}

#[test]
fn typed_output_reads_back_as_the_same_rows() {
    for command in ["front --min price --max rating --by shop", &format!("watch {LATE_QUERY}")] {
        let expected = on_text(command);
        for name in ["duckdb.parquet", "polars.parquet", "pyarrow.arrows"] {
            for output in ["out.parquet", "out.arrow", "out.arrows"] {
                let folder = with_input(name);
                printed(&folder.expand(&format!("{command} @in -o @{output}")), "");
                assert_eq!(as_text(folder.read(output)), expected, "{name} to {output}");
            }
        }
    }
}

#[test]
fn text_gets_types_except_in_a_live_stream() {
    let folder = Folder::with(&[("in", b"code,km,price,made\n007,12,9.50,2024-03-01\n")]);
    let as_json = |command: &str, output: &str| {
        printed(&folder.expand(&format!("{command} @in --min km -o @{output}")), "");
        printed("front --prefer code=007 --format jsonl", folder.read(output))
    };
    let typed = "{\"code\":\"007\",\"km\":12,\"price\":9.5,\"made\":\"2024-03-01\"}\n";
    for output in ["out.parquet", "out.arrow", "out.arrows"] {
        assert_eq!(as_json("front", output), typed);
    }
    assert!(as_json("watch", "out.arrow").ends_with(&typed[1..]));
    assert!(as_json("watch", "out.arrows").contains("\"km\":\"12\",\"price\":\"9.50\""));
}

#[test]
fn parquet_in_and_out_keeps_the_schema() {
    for name in ["duckdb.parquet", "polars.parquet", "pyarrow-snappy.parquet"] {
        let folder = with_input(name);
        printed(&folder.expand("front @in --min price -o @out --format parquet"), "");
        let schema = |file| {
            let file = File::open(folder.path(file)).unwrap();
            ParquetRecordBatchReaderBuilder::try_new(file).unwrap().schema().clone()
        };
        assert_eq!(schema("out").fields(), schema("in").fields(), "{name}");
    }
}

#[test]
fn awkward_types_survive_every_output() {
    let expected = as_text(stored("awkward.arrows"));
    assert!(expected.ends_with("\n199,shop 199,false,1970-01-01T00:01:30,00:01:30,1969-12-31\n"));
    for name in ["awkward.arrows", "awkward.parquet"] {
        let folder = with_input(name);
        for output in ["out.arrow", "out.parquet"] {
            printed(&folder.expand(&format!("front @in --min id --by id -o @{output}")), "");
            assert_eq!(as_text(folder.read(output)), expected, "{name} to {output}");
        }
        printed(&folder.expand("watch @in --min id --by id -o @out.arrows"), "");
        assert_eq!(as_text(folder.read("out.arrows")).lines().count(), 201);

        // Other readers go by Parquet's own types, and not by the Arrow schema beside them.
        let file = File::open(folder.path("out.parquet")).unwrap();
        let written = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        let times = &written.parquet_schema().columns()[3..];
        assert!(times.iter().all(|column| column.logical_type_ref().is_some()), "{times:?}");
    }
}

#[test]
fn fronts_whose_types_differ_merge_into_one_typed_file() {
    let folder = Folder::with(&[
        ("first", b"a,b,note\n1,3,\n"),
        ("second", b"a,b,note\n2,2.5,new\n"),
        ("third", b"b,a\n1,3\n"),
    ]);
    for name in ["first", "second"] {
        printed(&folder.expand(&format!("front @{name} --min a -o @{name}.parquet")), "");
    }
    let merge = "@first.parquet @second.parquet @third --min a,b -o @all.parquet";
    printed(&folder.expand(&format!("front {merge}")), "");
    assert_eq!(
        printed("front --min a,b", folder.read("all.parquet")),
        "a,b,note\n1,3.0,\n2,2.5,new\n3,1.0,\n"
    );
    assert_refused(&folder.expand(&format!("watch {merge}")), "", 1, "\"b\" holds float64");
    assert_refused("front --min b --format parquet", "a,a,b\n1,2,3\n", 2, "two columns");
}

#[test]
fn a_second_table_in_one_file_is_not_dropped_in_silence() {
    for name in ["polars.arrows", "numpy-records.npy"] {
        assert_refused("front --min id", stored(name).repeat(2), 1, "more follows");
    }
}

#[test]
fn json_lines_has_the_types_of_a_typed_input() {
    assert_eq!(
        printed("front --near id=2 --format jsonl", stored("duckdb.parquet")),
        "{\"id\":2,\"shop\":\"north\",\"cut\":\"Good\",\"price\":9.90,\"km\":6,\"rating\":1.5,\
         \"weight\":-0.4,\"boxed\":false,\"ts\":\"2024-03-01T09:01:00Z\",\"made\":\"2024-01-02\",\
         \"wait\":30,\"tags\":[\"new\",\"sale\"]}\n"
    );
}

#[test]
fn a_type_that_a_query_cannot_use_is_refused_by_name() {
    for (flags, status, message) in [
        ("--min cut", 1, "row 1, column \"cut\": \"Fair\" is not a number"),
        ("--min tags", 2, "column \"tags\" holds list<text>"),
        ("--min id --by tags", 2, "cannot name a group"),
        ("--min id --time boxed", 2, "cannot be a time"),
        ("--min km", 1, "row 13, column \"km\""),
    ] {
        assert_refused(&format!("front {flags}"), stored("polars.parquet"), status, message);
    }
    assert_refused(
        "front --min price",
        stored("duckdb-months.parquet"),
        1,
        "intervals with months",
    );
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for name in ["duckdb.parquet", "polars.arrow", "pyarrow.arrows", "numpy-records.npy"] {
        let whole = stored(name);
        for length in [9, 100, whole.len() / 2, whole.len() - 8, whole.len() - 1] {
            let folder = Folder::with(&[("in", &whole[..length])]);
            assert_refused(&folder.expand("front @in --min id"), "", 1, "cut short");
        }
    }
}

#[test]
fn a_damaged_byte_never_causes_a_crash() {
    for name in ["duckdb.parquet", "polars.arrow", "pyarrow.arrows", "numpy-records.npy"] {
        let whole = stored(name);
        for place in (0..whole.len()).step_by(whole.len() / 61) {
            let mut damaged = whole.clone();
            damaged[place] ^= 0x7f;
            let folder = Folder::with(&[("in", &damaged)]);
            let output = spawn(&folder.expand("front @in --min id --by id")).wait_with_output();
            let output = output.unwrap();
            let is_orderly = matches!(output.status.code(), Some(0..=2))
                && !String::from_utf8_lossy(&output.stderr).contains("panicked");
            assert!(is_orderly, "{name}, byte {place}: {output:?}");
        }
    }
}

#[test]
fn an_arrow_streams_first_batch_is_answered_before_the_next_comes() {
    let (folder, stream) = (Folder::with(&[]), stored("pyarrow.arrows"));
    let mut child = spawn(&folder.expand("watch --min id -o @out"));
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(&stream[..stream.len() / 2]).unwrap();
    wait_until(|| fs::read_to_string(folder.path("out")).is_ok_and(|it| it.contains("arrived")));
    stdin.write_all(&stream[stream.len() / 2..]).unwrap();
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

/// A run that meets a missing value stops, and leaves the checkpoint of its tenth row.
#[test]
fn a_checkpoint_goes_on_in_the_middle_of_a_typed_file() {
    let query = format!("watch @in {LATE_QUERY} --max km");
    for name in ["polars.parquet", "pyarrow.arrow", "pyarrow.arrows", "offers.csv"] {
        for output in ["csv", "parquet", "arrow"] {
            let folder = with_input(name);
            let parts =
                format!("{query} -o @parts.{output} --checkpoint @state --checkpoint-every 5");
            assert_refused(&folder.expand(&parts), "", 1, "--missing skip");
            assert!(folder.path("state").exists());
            printed(&folder.expand(&format!("{parts} --missing skip")), "");
            printed(&folder.expand(&format!("{query} -o @whole.{output} --missing skip")), "");
            let [parts, whole] =
                ["parts", "whole"].map(|it| folder.read(&format!("{it}.{output}")));
            assert!(parts == whole, "{name} to {output}");
        }
    }
}

#[test]
fn a_checkpoint_of_other_rows_is_refused() {
    let folder = with_input("polars.parquet");
    printed(&folder.expand("front @in --max id -o @other.parquet"), "");
    printed(&folder.expand("watch @in --min price --checkpoint @state"), "");
    let resumed = folder.expand("watch @other.parquet --min price --checkpoint @state");
    assert_refused(&resumed, "", 1, "another input");
}

/// The stored checkpoint has a note of version 2, from the first ten rows. It must open for ever.
#[test]
fn a_stored_checkpoint_of_typed_input_and_output_still_resumes() {
    let folder = Folder::with(&[
        ("in", &stored("polars.parquet")),
        ("state", include_bytes!("stored/typed.checkpoint")),
        ("state.rows", include_bytes!("stored/typed.checkpoint.rows")),
    ]);
    let query = format!("watch {LATE_QUERY} --max km --missing skip");
    fs::copy(folder.path("state"), folder.path("alone")).unwrap();
    let without_rows = folder.expand(&format!("{query} @in -o @out.parquet --checkpoint @alone"));
    assert_refused(&without_rows, "", 1, "alone.rows");
    let outcome = run(
        &folder.expand(&format!("{query} @in -o @out.parquet --checkpoint @state --stats")),
        "",
    );
    assert!(outcome.status == 0 && outcome.stderr.contains("rows read: 60"), "{outcome:?}");
    assert_eq!(as_text(folder.read("out.parquet")), on_text(&query));
}

#[cfg(feature = "cluster")]
#[test]
fn the_cluster_reads_and_writes_them_too() {
    let folder = Folder::with(&[
        ("a.parquet", &stored("polars.parquet")),
        ("b.arrow", &stored("pyarrow.arrow")),
        ("offers.csv", &stored("offers.csv")),
    ]);
    for command in ["front", "watch"] {
        let cluster = |rest| {
            printed(
                &folder.expand(&format!("cluster {command} {LATE_QUERY} --threads 2 {rest}")),
                "",
            )
        };
        let expected = cluster("@offers.csv @offers.csv");
        assert_eq!(cluster("@a.parquet @b.arrow"), expected);
        cluster("@a.parquet @b.arrow -o @out.parquet");
        assert_eq!(as_text(folder.read("out.parquet")), expected);
    }
}
