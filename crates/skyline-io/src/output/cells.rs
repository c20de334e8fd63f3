//! Takes a record of any table apart into the output's columns, which are the first table's.

use std::io;
use std::sync::Arc;

use skyline_table::{Header, Record};

use crate::item::{self, Item};
use crate::layout::{Layout, Syntax};
use crate::shape::Shape;
use crate::text::Fields;

#[derive(Clone, Copy, Debug)]
pub(super) enum Cell<'a> {
    Text(&'a [u8]),
    Typed(&'a Shape, Item<'a>),
    /// The record's table lacks the column.
    Absent,
}

impl<'a> Cell<'a> {
    pub(super) fn write_text(self, out: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Text(text) => out.extend_from_slice(text),
            Self::Typed(shape, item) => shape.write_text(item, out)?,
            Self::Absent => {}
        }
        Ok(())
    }

    pub(super) fn text(self, scratch: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        scratch.clear();
        match self {
            Self::Text(text) => Ok(text),
            _ => self.write_text(scratch).map(|()| &scratch[..]),
        }
    }
}

#[derive(Debug)]
pub(super) struct Table {
    pub(super) layout: Arc<Layout>,
    /// For each of the output's columns, its position in this table, if the table has it.
    pub(super) positions: Vec<Option<usize>>,
    /// Whether this table has exactly the output's columns, in the same order.
    pub(super) is_in_order: bool,
    /// For JSON, the output's columns as this table spells them. They are not limited to the
    /// table's header, since an object may have keys that the table's first object lacks.
    keys: Header,
}

#[derive(Debug, Default)]
pub(crate) struct Tables {
    pub(super) all: Vec<Table>,
    fields: Fields,
}

impl Tables {
    pub(crate) fn of(layouts: &[Arc<Layout>]) -> Self {
        let mut tables = Self::default();
        layouts.iter().for_each(|layout| _ = tables.add(layout));
        tables
    }

    /// A record's text in each of the output's columns.
    pub(crate) fn texts(&mut self, record: &Record) -> io::Result<Vec<String>> {
        let text = |cell: Cell<'_>| Ok(String::from_utf8_lossy(cell.text(&mut Vec::new())?).into());
        self.cells(record)?.0.into_iter().map(text).collect()
    }

    pub(super) fn add(&mut self, layout: &Arc<Layout>) -> &Table {
        let first = self.all.first().map_or(layout, |first| &first.layout);
        let positions = layout.positions_of(first);
        let spell = |(own, name): (&Option<usize>, _)| own.map_or(name, |own| &layout.names()[own]);
        let keys = Header::new(positions.iter().zip(first.names()).map(spell).cloned().collect());
        let is_in_order = positions.iter().copied().eq((0..layout.names().len()).map(Some));
        self.all.push(Table { layout: layout.clone(), positions, is_in_order, keys });
        &self.all[self.all.len() - 1]
    }

    pub(super) fn first(&self) -> &Arc<Layout> {
        &self.all[0].layout
    }

    /// One cell for each of the output's columns, and how many fields the record has.
    pub(super) fn cells<'a>(
        &'a mut self,
        record: &'a Record,
    ) -> io::Result<(Vec<Cell<'a>>, usize)> {
        let table = &self.all[record.table];
        let own: Vec<Cell<'_>> = match &table.layout.syntax {
            Syntax::Delimited(delimiter) => {
                self.fields.split(&record.bytes, *delimiter).map_err(io::Error::other)?;
                self.fields.all().map(Cell::Text).collect()
            }
            Syntax::JsonLines => {
                self.fields.fill_from_json(&record.bytes, &table.keys).map_err(io::Error::other)?;
                return Ok((self.fields.all().map(Cell::Text).collect(), self.fields.len()));
            }
            Syntax::Typed(_, shapes) => shapes
                .iter()
                .zip(item::split(&record.bytes))
                .map(|(shape, item)| Cell::Typed(shape, item))
                .collect(),
        };
        let cell = |position: &Option<usize>| {
            position.and_then(|at| own.get(at).copied()).unwrap_or(Cell::Absent)
        };
        Ok((table.positions.iter().map(cell).collect(), own.len()))
    }
}
