//! Workbooks, which `typed/write.py` wrote.

use crate::{assert_refused, printed, rows};

const OFFERS: &[u8] = include_bytes!("typed/offers.xlsx");
const SHEETS: &[u8] = include_bytes!("typed/sheets-1904.xlsx");

#[test]
fn a_sheet_reads_as_its_csv_would() {
    let expected = "name,price,listed,opens,wait,ok\n\
        \"Inn, old\nwing\",80.5,2024-03-01,09:30:00,129600s,true\n\
        '=Spa,120,2024-03-02T18:00:00,00:00:01,90s,false\n\
        Sum of both,200.5,1900-02-28,12:00:00,0s,true\n";
    assert_eq!(printed("front --min price --by name --missing skip", OFFERS), expected);
    for (flags, name) in [
        ("--max listed", "'=Spa"),
        ("--min opens", "'=Spa"),
        ("--min wait", "Sum"),
        ("--max price", "Sum"),
    ] {
        assert!(
            rows(&format!("front {flags} --missing skip"), OFFERS)[0].starts_with(name),
            "{flags}"
        );
    }
    assert!(
        rows("front --max price --missing skip --decimal comma", OFFERS)[0].contains("\"200,5\"")
    );
}

#[test]
fn an_error_cell_is_missing_and_is_named_by_its_row() {
    assert_refused(
        "front --min price",
        OFFERS,
        1,
        "row 8, column \"price\": \"\" is a missing value",
    );
}

#[test]
fn one_of_several_sheets_must_be_named() {
    assert_refused("front --min day", SHEETS, 2, "\"March\", \"April\"; name one with --sheet");
    assert_refused("front --min day --sheet May", SHEETS, 2, "no such sheet");
    assert_eq!(rows("front --min day --sheet april", SHEETS), ["2024-04-01"]);
}

#[test]
fn a_damaged_workbook_is_refused() {
    assert_refused("front --min price", &OFFERS[..OFFERS.len() / 2], 1, "no whole .xlsx");
}

#[test]
fn a_row_of_errors_or_of_formulas_with_no_value_is_missing_and_not_blank() {
    let book = &include_bytes!("typed/errors.xlsx")[..];
    assert_refused("front --min a", book, 1, "row 3, column \"a\": \"N/A\" is a missing value");
    assert_eq!(
        rows("front --min a --missing worst --rank", book),
        ["1,1", "3,N/A", "3,N/A", "2,2"]
    );
}
