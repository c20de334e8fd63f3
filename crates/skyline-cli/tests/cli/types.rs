//! Typed values and partitions compare as they print, and print as they were meant.

use std::io::Write;

use crate::written::{UUID, big_endian_stream, contracts, enums, intervals, periods, uuids};
use crate::{Folder, assert_refused, printed, rows};

#[test]
fn a_date_in_int96_does_not_wrap() {
    assert_eq!(
        rows("front --min cost --where ends>2031-01-01", contracts(0)),
        ["b,9999-12-31T00:00:00,1"]
    );
    assert_refused("front --min cost", contracts(1), 1, "INT96");
}

#[test]
fn uuids_and_enums_compare_as_they_print() {
    let (table, update) = (uuids(&[(0xa, 1), (0xb, 2)]), format!("id,cost\n{UUID}0a,9\n"));
    assert_eq!(
        rows(&format!("front --min cost --where id={UUID}0b"), &table),
        [format!("{UUID}0b,2")]
    );
    let folder = Folder::with(&[("a", &table)]);
    assert_eq!(
        rows(&folder.expand("front @a - --min cost --key id"), update),
        [format!("{UUID}0b,2")]
    );
    assert_eq!(
        rows("front --min cost --where state!=sold", enums(&[("sold", 1), ("open", 2)])),
        ["open,2"]
    );
}

#[test]
fn a_long_interval_is_not_negative() {
    assert_eq!(
        rows("front --max wait", intervals(&[(1000, 1), (3_000_000_000, 2)])),
        ["3000000,2"]
    );
}

#[test]
fn a_period_is_its_start() {
    for (frequency, count, start) in [
        ("M", 649, "2024-02-01"),
        ("Q-DEC", 217, "2024-04-01"),
        ("Y-MAR", 54, "2023-04-01"),
        ("W-SUN", 2827, "2024-02-26"),
        ("B", 14132, "2024-03-04"),
        ("h", -1, "1969-12-31T23:00:00"),
    ] {
        assert_eq!(
            rows("front --max month", periods(frequency, &[(count, 1)])),
            [format!("{start},1")]
        );
    }
    assert_refused("front --min cost", periods("?", &[]), 1, "pandas.period");
}

#[test]
fn a_stream_in_the_other_byte_order_is_refused() {
    assert_refused("front --min cost", big_endian_stream(), 1, "byte order");
}

#[test]
fn padding_skippable_frames_and_long_windows_are_passed_over() {
    let table = b"a\n2\n1\n";
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(table).unwrap();
    let mut long = zstd::Encoder::new(Vec::new(), 1).unwrap();
    long.window_log(28).and_then(|()| long.write_all(table)).and_then(|()| long.flush()).unwrap();
    for file in [
        [gzip.finish().unwrap(), vec![0; 500]].concat(),
        [b"\x5b\x2a\x4d\x18\x01\0\0\0?".to_vec(), zstd::encode_all(&table[..], 1).unwrap()]
            .concat(),
        long.finish().unwrap(),
    ] {
        assert_eq!(rows("front --min a", file), ["1"]);
    }
}

#[test]
fn the_folders_of_several_files_are_columns() {
    let typed = enums(&[("open", 2), ("open", 3)]);
    let folder = Folder::with(&[
        ("year=2023/shop=a%2Fb/part", &typed),
        ("year=2024/shop=__HIVE_DEFAULT_PARTITION__/part", b"state,cost\nsold,1\n"),
        ("year=2025/shop=c/part", b"{\"cost\":4,\"shop\":\"own\"}\n"),
        ("year=2026/shop=d/part", b"state,cost\nsold,7\n"),
    ]);
    let files = "@year=2023/shop=a%2Fb/part @year=2024/shop=__HIVE_DEFAULT_PARTITION__/part @year=2025/shop=c/part";
    let front = |flags| printed(&folder.expand(&format!("front {files} --min cost {flags}")), "");
    let all = "state,cost,year,shop\nopen,2,2023,a/b\nsold,1,2024,\n,4,2025,own\n";
    assert_eq!(front("--by year"), all);
    assert_eq!(
        front("--where year>2024 --format jsonl"),
        "{\"cost\":4,\"shop\":\"own\",\"year\":2025}\n"
    );
    front("--by year -o @out.parquet");
    assert_eq!(printed("front --min cost --by year", folder.read("out.parquet")), all);

    assert_eq!(rows(&folder.expand("front @year=2026/shop=d/part --min cost"), ""), ["sold,7"]);
    assert_eq!(rows(&folder.expand("front @year=2026 --min cost"), ""), ["sold,7,2026,d"]);
    #[cfg(feature = "cluster")]
    assert_eq!(
        rows(&folder.expand("cluster front @year=2024/shop=__HIVE_DEFAULT_PARTITION__/part @year=2026/shop=d/part --min cost --max year"), ""),
        ["sold,1,2024,", "sold,7,2026,d"]
    );
}
