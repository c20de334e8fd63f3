//! Workbooks in `.xlsx`. A sheet is turned into CSV, so all the rules for text apply to it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use skyline_table::{Field, Header, Mark};
use skyline_text::DAY;

use crate::error::Error;
use crate::origin::Origin;
use crate::output::csv_line;
use crate::reading::Dialect;

/// The most rows that a sheet can have.
const MOST_ROWS: u32 = 1 << 20;

const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

/// The text of each cell that holds anything, by its row and column. It is empty if the value is missing.
type Cells = BTreeMap<(u32, u32), String>;

/// What the text that was made of a sheet does not show.
#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    /// The lines that go on with the record before them.
    continued_lines: Arc<[u64]>,
    /// The decimal mark, if one was given or a number was written with one.
    pub(crate) mark: Option<Mark>,
}

impl Sheet {
    /// The row of the record that starts on a line.
    pub(crate) fn row_at(&self, line: u64) -> u64 {
        line - self.continued_lines.partition_point(|&it| it < line) as u64
    }
}

/// A sheet as CSV, with a record for each of its rows. If the dialect names no sheet, only one of those
/// that are not hidden may hold data.
pub(crate) fn as_csv(file: File, name: &str, dialect: &Dialect) -> Result<(Vec<u8>, Sheet), Error> {
    let (sheet, mut mark) = (dialect.sheet.as_deref(), dialect.decimal);
    let origin = Origin { name: name.into(), format: "a workbook" };
    let Ok(mut book) = origin.read(|| Ok(Xlsx::new(BufReader::new(file))?)) else {
        let kind = "a zip file, but no whole .xlsx workbook";
        let way_out = "unpack it, or save it as .xlsx or CSV";
        return Err(Error::Unsupported { name: origin.name, kind, way_out });
    };
    let mut sheets = book.sheets_metadata().to_vec();
    sheets.retain(|it| it.typ == SheetType::WorkSheet);
    let names = Header::new(sheets.iter().map(|it| it.name.clone()).collect());
    let mut read =
        |sheet: &str, most, mark: &mut _| origin.read(|| Ok(cells(&mut book, sheet, most, mark)?));
    let mut wanted = Vec::new();
    for (number, it) in sheets.into_iter().enumerate() {
        let is_wanted = match sheet {
            Some(sheet) => names.matches(sheet).contains(&number),
            None => {
                it.visible == SheetVisible::Visible && !read(&it.name, 1, &mut None)?.is_empty()
            }
        };
        wanted.extend(is_wanted.then_some(it.name));
    }
    let cells = match &*wanted {
        [only] => read(only, usize::MAX, &mut mark)?,
        [] if sheet.is_none() => Cells::new(),
        [] => return Err(Error::NoSuchSheet { name: name.into(), sheets: names.names().into() }),
        _ => return Err(Error::SeveralSheets { name: name.into(), sheets: wanted }),
    };

    // A column with no value is left out, so a stray cell far to the right costs only one field.
    let columns = Vec::from_iter(BTreeSet::from_iter(cells.keys().map(|&(_, column)| column)));
    let (mut text, mut continued, mut cells) =
        (Vec::new(), Vec::new(), cells.into_iter().peekable());
    for row in 0..MOST_ROWS {
        let Some(&((next, _), _)) = cells.peek() else { break };
        let field = |&column: &u32| {
            cells.next_if(|it| it.0 == (row, column)).map(|it| it.1).unwrap_or_default()
        };
        let own = if next == row { &columns[..] } else { &[] };
        let mut fields = Vec::from_iter(own.iter().map(field));
        if fields.iter().all(String::is_empty) {
            // A row of blanks would be ignored, but this row's values are missing.
            fields.fill("N/A".into());
        }
        let line = csv_line(&fields)?;
        for _ in memchr::memchr_iter(b'\n', &line) {
            continued.push(u64::from(row) + continued.len() as u64 + 2);
        }
        text.extend(line.into_iter().chain([b'\n']));
    }
    let sheet = Sheet { continued_lines: continued.into(), mark };
    cells.next().map_or(Ok((text, sheet)), |_| Err(origin.damaged("a sheet has too many rows")))
}

/// The first `most` cells of a sheet that hold anything.
fn cells(
    book: &mut Xlsx<BufReader<File>>,
    sheet: &str,
    most: usize,
    mark: &mut Option<Mark>,
) -> Result<Cells, XlsxError> {
    let is_from_1904 = book.has_1904_epoch();
    let (mut reader, mut cells) = (book.worksheet_cells_reader(sheet)?, Cells::new());
    while cells.len() < most
        && let Some(cell) = reader.next_cell_with_formula_metadata()?
    {
        let mut with_mark = |number: String| match mark.get_or_insert(Mark::Point) {
            Mark::Point => number,
            Mark::Comma => number.replace('.', ","),
        };
        let text = match &cell.value {
            // A program that does not work formulas out saves them with no value.
            DataRef::Empty if cell.formula.is_some() => String::new(),
            DataRef::Error(_) => String::new(),
            DataRef::Empty | DataRef::SharedString("") => continue,
            DataRef::String(text) if text.is_empty() => continue,
            DataRef::Int(integer) => integer.to_string(),
            DataRef::Float(number) if number.abs() < 1e15 && number.fract() == 0.0 => {
                (*number as i64).to_string()
            }
            DataRef::Float(number) => with_mark(Field::Float64(*number).to_string()),
            DataRef::Bool(truth) => truth.to_string(),
            DataRef::DateTime(time) => text_of_time(time, is_from_1904),
            DataRef::SharedString(text) => text.to_string(),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                text.clone()
            }
        };
        cells.insert(cell.pos, text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Ok(cells)
}

/// A workbook counts days, to the millisecond. Below one day, the count is a time of day.
fn text_of_time(time: &ExcelDateTime, is_from_1904: bool) -> String {
    let length = i128::from((time.as_f64() * MILLISECONDS_A_DAY).round() as i64) * 1_000_000;
    // The days from 1900 include a 29 February that never was.
    let start = if is_from_1904 { 24_107 } else { 25_569 - i128::from(length < 60 * DAY) };
    match length - start * DAY {
        _ if time.is_duration() => format!("{}s", Field::Duration(length)),
        _ if (0..DAY).contains(&length) => Field::TimeOfDay(length).to_string(),
        since_1970 if since_1970 % DAY == 0 => Field::Date((since_1970 / DAY) as i64).to_string(),
        since_1970 => Field::DateTime(since_1970).to_string(),
    }
}
