//! One typed file or pipe, as blocks of records.

use std::ops::Range;
use std::sync::Arc;

use skyline_table::{Header, Intake};

use super::block::{Block, Rest};
use super::ipc::Ipc;
use super::npy::Npy;
use super::parquet::Parquet;
use super::paths::{Path, Paths};
use crate::error::Error;
use crate::feed::{Feed, Taken};
use crate::item;
use crate::layout::{Columns, Layout, Syntax};
use crate::origin::Origin;
use crate::prefix::Prefix;
use crate::reading::Reading;
use crate::shape::Shape;
use crate::source::{Content, Progress, Source};

enum Opened {
    Parquet(Parquet),
    Ipc(Ipc),
    Npy(Npy),
}

pub(crate) struct ColumnReader {
    pub(crate) layout: Layout,
    pub(crate) paths: Paths,
    pub(crate) reading: Reading,
    /// Whether rows are read as they arrive, which is true only of an Arrow stream from a pipe.
    is_live: bool,
    progress: Progress,
    /// The opened file, until `begin` learns the query's columns and moves it into `feed`.
    opened: Option<Opened>,
    feed: Option<Feed<Block>>,
    /// The count and checksum of the rows taken so far. `None` unless the input is resumable.
    pub(crate) position: Option<Prefix>,
    deferred: Option<Arc<Parquet>>,
}

/// Completes partial records, by reading the deferred columns of their file.
pub(crate) type Completion = Box<dyn Fn(Vec<&mut Box<[u8]>>) -> Result<(), Error> + Send>;

impl ColumnReader {
    /// Reads the schema.
    pub(crate) fn open(mut source: Source, reading: &Reading) -> Result<Self, Error> {
        let (name, progress) = (source.name.clone(), source.progress.clone());
        let is_live = source.content == Content::ArrowStream && !source.is_file;
        let origin = |format| Origin { name: name.clone(), format };
        let opened = match source.content {
            Content::Parquet => {
                Opened::Parquet(Parquet::open(source.take_seekable()?, origin("Parquet"))?)
            }
            Content::Npy => {
                Opened::Npy(Npy::open(source.take_seekable()?, origin("a NumPy array"))?)
            }
            Content::ArrowFile => {
                Opened::Ipc(Ipc::of_file(source.take_seekable()?, origin("Arrow"))?)
            }
            _ => {
                let may_go_on = !source.is_file || reading.resumable;
                Opened::Ipc(Ipc::of_stream(source.bytes, origin("Arrow"), may_go_on)?)
            }
        };
        let schema = match &opened {
            Opened::Parquet(parquet) => parquet.schema(),
            Opened::Ipc(ipc) => ipc.schema.clone(),
            Opened::Npy(npy) => npy.schema.clone(),
        };
        let shapes = schema.fields().iter().map(|field| {
            let kind =
                field.extension_type_name().map_or(field.data_type().to_string(), String::from);
            Shape::of(field).ok_or(Error::UnreadableType { column: field.name().clone(), kind })
        });
        let header =
            Header::new(schema.fields().iter().map(|field| field.name().clone()).collect());
        let syntax = Syntax::Typed(schema.clone(), shapes.collect::<Result<_, _>>()?);
        let layout = Layout::new(name, syntax, header, Vec::new());
        let position = reading.resumable.then(Prefix::default);
        Ok(Self {
            layout,
            paths: Paths::of(schema.fields()),
            reading: reading.clone(),
            is_live,
            progress,
            opened: Some(opened),
            feed: None,
            position,
            deferred: None,
        })
    }

    pub(crate) fn begin(&mut self, columns: Columns, intake: &Intake) -> Result<(), Error> {
        let Columns { positions, constants } = columns;
        if self.paths.fields.is_empty() {
            return Err(Error::Empty { name: self.layout.name.clone() });
        }
        for (number, (&position, (_, role))) in
            positions.iter().zip(intake.query().names()).enumerate()
        {
            if let Some(shape) = Shape::of(&self.paths.fields[position].1)
                && !shape.can_be(role)
                && constants.iter().all(|constant| constant.0 != number)
            {
                let column = self.paths.header.names()[position].clone();
                return Err(Error::UnusableType { column, kind: shape.to_string(), role });
            }
        }
        let columns: Vec<Path> =
            positions.iter().map(|&at| self.paths.fields[at].0.clone()).collect();
        let blocks = match self.opened.take() {
            None => return Ok(()),
            Some(Opened::Ipc(ipc)) => ipc.blocks(columns.into()),
            Some(Opened::Npy(npy)) => npy.blocks(columns.into(), self.progress.clone()),
            Some(Opened::Parquet(mut parquet)) => {
                let (has_unread, parquet) = (parquet.choose(&columns), Arc::new(parquet));
                self.deferred =
                    (has_unread && self.reading.defers_columns).then(|| parquet.clone());
                let rest = match self.deferred {
                    Some(_) => Rest::Deferred,
                    None if has_unread => Rest::OnCopy(parquet.clone()),
                    None => Rest::None,
                };
                parquet.blocks(&columns, rest, self.reading.threads, self.progress.clone())
            }
        };
        self.feed = Some(Feed::new(blocks, constants, &self.reading, !self.is_live, intake));
        Ok(())
    }

    pub(crate) fn completion(&self) -> Option<Completion> {
        let (parquet, threads) = (self.deferred.clone()?, self.reading.threads);
        Some(Box::new(move |records| parquet.clone().complete_all(records, threads)))
    }

    /// As [`Feed::is_silent`].
    pub(crate) fn is_silent(&mut self) -> bool {
        self.feed.as_mut().is_some_and(Feed::is_silent)
    }

    /// Takes at most `most` records. `None` at the end.
    pub(crate) fn take(
        &mut self,
        intake: &mut Intake,
        most: usize,
    ) -> Result<Option<Taken>, Error> {
        let Some(current) = self.feed.as_mut().map_or(Ok(None), |feed| feed.advance(intake))?
        else {
            return Ok(None);
        };
        let (start, taken) = (current.left.start, current.take(intake, most));
        self.position
            .iter_mut()
            .for_each(|prefix| digest(&current.queried, start..current.left.start, prefix));
        Ok(Some(taken))
    }

    /// Skips to a checkpoint's position. Call it before any record is taken. Returns whether the
    /// skipped rows match the position's count and checksum.
    pub(crate) fn seek(&mut self, position: Prefix, intake: &Intake) -> Result<bool, Error> {
        let (Some(feed), Some(reached)) = (&mut self.feed, &mut self.position) else {
            return Ok(false);
        };
        while reached.length < position.length
            && let Some(current) = feed.advance(intake)?
        {
            let count = (current.left.len() as u64).min(position.length - reached.length) as usize;
            digest(&current.queried, current.left.start..current.left.start + count, reached);
            current.left.start += count;
        }
        Ok(*reached == position)
    }
}

/// Adds some rows' values in the query's columns to a checksum. Since it covers values and not the
/// file's bytes, the checksum does not depend on compression or row groups.
fn digest(block: &skyline_table::Block, rows: Range<usize>, prefix: &mut Prefix) {
    let mut items = Vec::new();
    for row in rows.clone() {
        block.columns().iter().for_each(|column| item::push(&mut items, column.item(row)));
    }
    prefix.extend_by(rows.len(), &items);
}
