//! Folders of partitions as input.

use crate::{Folder, assert_refused, printed, rows};

fn sales() -> Folder {
    Folder::with(&[
        ("sales/year=2024/b.csv", b"id,cost\nc,1\n"),
        ("sales/year=2024/a.jsonl", b"{\"id\":\"b\",\"cost\":1}\n"),
        ("sales/year=2023/000000_0", b"id,cost\na,2\n"),
        ("sales/year=2023/empty.csv", b""),
        ("sales/year=2023/.a.csv.crc", b"\xff"),
        ("sales/_temporary/0/part.csv", b"id,cost\nx,0\n"),
        ("sales/_SUCCESS", b"done"),
        ("sales/README.md", b"# Sales\n"),
        ("broken/year=2023/part.csv", b"id,cost\na,2\n"),
        ("broken/year=2022/part.csv", b"\"never closed"),
        ("notes/README.md", b"# Notes\n"),
    ])
}

#[test]
fn a_folder_is_its_data_files_in_order_of_path() {
    let folder = sales();
    let expected = "id,cost,year\na,2,2023\nb,1,2024\nc,1,2024\n";
    assert_eq!(printed(&folder.expand("front @sales --min cost --by year"), ""), expected);
    assert_eq!(rows(&folder.expand("watch @sales --min cost"), "").len(), 4);
    assert_refused(&folder.expand("front @notes --min cost"), "", 1, "no data file");
    assert_refused(
        &folder.expand("front @sales --min cost -o @sales/year=2024/b.csv"),
        "",
        2,
        "overwrite",
    );
    assert_refused(
        &folder.expand("watch @sales --min cost --checkpoint @state"),
        "",
        2,
        "no folder",
    );
}

#[test]
fn a_file_that_a_filter_rules_out_is_not_opened() {
    let folder = sales();
    assert_refused(&folder.expand("front @broken --min cost"), "", 1, "year=2022");
    assert_eq!(
        rows(&folder.expand("front @broken --min cost --where Year>2022"), ""),
        ["a,2,2023"]
    );
    assert_eq!(
        printed(&folder.expand("front @sales --min cost --where year=1999"), ""),
        "id,cost,year\n"
    );
}

#[test]
fn a_row_that_a_filter_rules_out_still_withdraws_its_key() {
    let folder = Folder::with(&[
        ("op=listed/part.csv", b"id,cost\na,1\nb,2\n"),
        ("op=sold/part.csv", b"id,cost\na,1\n"),
    ]);
    assert_eq!(
        rows(&folder.expand("front @ --min cost --key id --where op!=sold"), ""),
        ["b,2,listed"]
    );
}

#[test]
fn a_folder_rules_nothing_out_by_a_column_that_the_files_have() {
    let folder =
        Folder::with(&[("y=2023/a.csv", b"a,y\n1,2024\n"), ("y=2024/a.csv", b"a,y\n2,2024\n")]);
    assert_eq!(rows(&folder.expand("front @ --min a --where y=2024"), ""), ["1,2024"]);
}

#[test]
fn a_folders_number_has_a_point_whatever_its_files_have() {
    let folder =
        Folder::with(&[("lr=0.001/a.csv", b"a;b\n2,5;2\n"), ("lr=0.2/a.csv", b"a;b\n1,5;x\n")]);
    let found = rows(&folder.expand("front @ --min a,lr --where lr<0.5"), "");
    assert_eq!(found, ["\"2,5\",2,0.001", "\"1,5\",x,0.2"]);
    assert_refused(&folder.expand("front @ --min b --where lr=0.2"), "", 1, "lr=0.2");
}

#[test]
fn a_table_is_read_under_any_extension() {
    let folder = Folder::with(&[
        ("README", b"Sales\n"),
        ("a.csv", b"a\n2\n"),
        ("a.csv~", b"a\n0\n"),
        ("part-0.c000", b"a\n1\n"),
    ]);
    assert_eq!(rows(&folder.expand("front @ --min a"), ""), ["1"]);
}
