//! What travels with a row to process 0, which may never have seen the row's shard.

use skyline_table::{DateOrder, Doubt, Lookalike, Mark, Notation, Place, Record, Style, Unit};

/// A payload has a position in each of these lists.
const STYLES: [Option<Style>; 6] = [
    None,
    Some(Style::Date),
    Some(Style::Number(Unit::S)),
    Some(Style::Number(Unit::Ms)),
    Some(Style::Number(Unit::Us)),
    Some(Style::Number(Unit::Ns)),
];
const MARKS: [Option<Mark>; 3] = [None, Some(Mark::Point), Some(Mark::Comma)];
const DATE_ORDERS: [Option<DateOrder>; 3] = [None, Some(DateOrder::Dmy), Some(DateOrder::Mdy)];
const LOOKALIKES: [Option<Lookalike>; 3] = [None, Some(Lookalike::Comment), Some(Lookalike::Total)];

/// Those four positions, whether points are in doubt, the line of a doubtful record, and the
/// partition. The record follows.
type Head = ([u8; 4], bool, u64, Vec<String>);

#[derive(Debug)]
pub(super) struct Payload {
    pub(super) time_style: Option<Style>,
    pub(super) notation: Notation,
    pub(super) partition: Vec<String>,
    pub(super) record: Record,
}

fn position<T: PartialEq>(list: &[T], item: T) -> u8 {
    list.iter().position(|it| *it == item).unwrap_or(0) as u8
}

fn item<T: Copy>(list: &[Option<T>], position: u8) -> Option<T> {
    list.get(usize::from(position)).copied().flatten()
}

impl Payload {
    pub(super) fn write(self, out: &mut Vec<u8>) {
        let Self { time_style, notation, partition, record } = self;
        let positions = [
            position(&STYLES, time_style),
            position(&MARKS, notation.decimal),
            position(&DATE_ORDERS, notation.date_order),
            position(&LOOKALIKES, record.doubt.as_ref().map(|doubt| doubt.lookalike)),
        ];
        let (Place::Line(line) | Place::Row(line)) =
            record.doubt.map_or(Place::Line(0), |it| it.place);
        let head: Head = (positions, notation.doubts_points, line, partition);
        *out = postcard::to_extend(&head, std::mem::take(out)).expect("a vector has room");
        out.extend_from_slice(&record.bytes);
    }

    pub(super) fn read(bytes: &[u8]) -> Self {
        let (([style, mark, order, lookalike], doubts_points, line, partition), record) =
            postcard::take_from_bytes::<Head>(bytes).unwrap_or_default();
        let mut notation = Notation::default();
        (notation.decimal, notation.date_order, notation.doubts_points) =
            (item(&MARKS, mark), item(&DATE_ORDERS, order), doubts_points);
        let doubt = |lookalike| Box::new(Doubt { place: Place::Line(line), lookalike });
        let record =
            Record { doubt: item(&LOOKALIKES, lookalike).map(doubt), ..Record::new(0, record) };
        Self { time_style: item(&STYLES, style), notation, partition, record }
    }
}
