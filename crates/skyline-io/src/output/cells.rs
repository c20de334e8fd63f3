//! Takes a record of any table apart into the output's columns, which are the first table's.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use skyline_table::{Header, Member, Notation, Record};
use skyline_text::{Respeller, unescaped};

use crate::error::Error;
use crate::input::Input;
use crate::item::{self, Item};
use crate::layout::{Layout, Syntax, Use};
use crate::shape::Shape;
use crate::text::Fields;

#[derive(Clone, Debug)]
pub(super) enum Cell<'a> {
    Text(&'a [u8]),
    /// Text that had an apostrophe in front, so that no spreadsheet would run it.
    Escaped(&'a [u8]),
    /// Text that is not in its table's notation: a folder's value, or one that has been respelled.
    Plain(String),
    Typed(&'a Shape, Item<'a>),
    /// The record or its table lacks the column.
    Absent,
}

impl Cell<'_> {
    pub(super) fn text(&self) -> io::Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::Text(text) | Self::Escaped(text) => Cow::Borrowed(text),
            Self::Plain(text) => text.as_bytes().into(),
            Self::Typed(shape, item) => {
                let mut text = Vec::new();
                shape.write_text(*item, &mut text)?;
                text.into()
            }
            Self::Absent => Cow::default(),
        })
    }
}

#[derive(Debug)]
pub(super) struct Table {
    pub(super) layout: Arc<Layout>,
    pub(super) notation: Notation,
    /// For each of the output's columns, its position in this table, if the table has it.
    pub(super) positions: Vec<Option<usize>>,
    /// Whether this table's records have exactly the output's columns, in the same order.
    pub(super) is_in_order: bool,
    /// For JSON, the output's columns as this table spells them. They are not limited to the
    /// table's header, since an object may have keys that the table's first object lacks.
    keys: Header,
}

#[derive(Debug, Default)]
pub(super) struct Tables {
    pub(super) all: Vec<Table>,
    /// With `None`, every field stays as it was written.
    pub(super) respeller: Option<Respeller>,
    fields: Fields,
}

impl Input {
    /// For each of some columns of the first file, the text of each member, whose record must be
    /// [complete](Self::complete). The tables of a `second` input count on from this one's.
    ///
    /// # Errors
    /// A record cannot be taken apart.
    pub fn texts(
        &self,
        second: Option<&Self>,
        members: &[Member],
        columns: &[usize],
    ) -> Result<Vec<Vec<String>>, Error> {
        let (mut tables, mut texts) = (Tables::default(), vec![Vec::new(); columns.len()]);
        [self]
            .into_iter()
            .chain(second)
            .flat_map(Self::layouts)
            .for_each(|layout| _ = tables.add(layout));
        for member in members {
            let (cells, _) = tables.cells(&member.record).map_err(Error::Write)?;
            for (texts, &column) in texts.iter_mut().zip(columns) {
                texts.push(
                    String::from_utf8_lossy(&cells[column].text().map_err(Error::Write)?).into(),
                );
            }
        }
        Ok(texts)
    }
}

impl Tables {
    /// As [`Respeller::foresee`], for the values of a record.
    pub(super) fn foresee(&mut self, record: &Record) -> io::Result<()> {
        let (first, notation) = (self.first().clone(), self.all[record.table].notation);
        let Some(mut respeller) = self.respeller.take() else { return Ok(()) };
        for (cell, usage) in self.cells(record)?.0.iter().zip(&first.uses) {
            if let (Cell::Text(text), Use::Value) = (cell, usage) {
                respeller.foresee(notation, &String::from_utf8_lossy(text));
            }
        }
        self.respeller = Some(respeller);
        Ok(())
    }

    pub(super) fn add(&mut self, layout: &Arc<Layout>) -> &Table {
        let first = self.all.first().map_or(layout, |first| &first.layout);
        let positions = layout.positions_of(first);
        let spell = |(own, name): (&Option<usize>, _)| own.map_or(name, |own| &layout.names()[own]);
        let keys = Header::new(positions.iter().zip(first.names()).map(spell).cloned().collect());
        let is_in_order = layout.partition.is_empty()
            && positions.iter().copied().eq((0..layout.names().len()).map(Some));
        let (layout, notation) = (layout.clone(), Notation::default());
        self.all.push(Table { layout, notation, positions, is_in_order, keys });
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
        let Table { layout, notation, positions, keys, .. } = &self.all[record.table];
        let own: Vec<Cell<'_>> = match &layout.syntax {
            Syntax::Delimited(delimiter) => {
                self.fields.split(&record.bytes, *delimiter).map_err(io::Error::other)?;
                let cell = |field| unescaped(field).map_or(Cell::Text(field), Cell::Escaped);
                self.fields.all().map(cell).collect()
            }
            Syntax::JsonLines => {
                self.fields.fill_from_json(&record.bytes, keys).map_err(io::Error::other)?;
                self.fields.all().map(Cell::Text).collect()
            }
            Syntax::Typed(_, shapes) => shapes
                .iter()
                .zip(item::split(&record.bytes))
                .map(|(shape, item)| Cell::Typed(shape, item))
                .collect(),
        };
        let cell = |(column, &position): (usize, &Option<usize>)| match position {
            Some(at) if at >= layout.own_width() => {
                Cell::Plain(layout.partition[at - layout.own_width()].clone())
            }
            _ if layout.syntax == Syntax::JsonLines => own[column].clone(),
            _ => position.and_then(|at| own.get(at).cloned()).unwrap_or(Cell::Absent),
        };
        let mut cells: Vec<_> = positions.iter().enumerate().map(cell).collect();
        for (cell, &usage) in cells.iter_mut().zip(&self.all[0].layout.uses) {
            if let (Cell::Text(text), Use::None | Use::Value) = (&cell, usage)
                && let (Some(respeller), Ok(text)) = (&mut self.respeller, str::from_utf8(text))
                && let Some(text) = respeller.respell(*notation, text, usage == Use::Value)
            {
                *cell = Cell::Plain(text);
            }
        }
        Ok((cells, own.len()))
    }
}
