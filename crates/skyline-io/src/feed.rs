//! Hands one table's blocks of records to the intake, whatever their format.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use skyline_table::{Batch, Block, Column, Decoder, Draft, Intake, Records};

use crate::ahead::{Ahead, Task, Tasks, lock};
use crate::error::Error;
use crate::reading::Reading;

/// A pipe that gives no row for this long is silent.
pub(crate) const SILENCE: Duration = Duration::from_millis(100);

/// Each task makes the next block.
pub(crate) type Blocks<B> = Tasks<Result<B, Error>>;

/// The rows that were taken, and the error at the next record, if one was refused.
pub(crate) type Taken = (Batch, Result<(), Error>);

/// A format's own block of records.
pub(crate) trait Queried: Records {
    /// Gives up the query's columns, and says how many records there are.
    fn take_columns(&mut self) -> (Vec<Column>, usize);
}

/// The query's columns that a file's folders give, each with its value.
pub(crate) type Constants = Arc<[(usize, Column)]>;

type Drafted<B> = Result<Current<B>, Error>;

/// A panic of the reading thread is passed on, or it would look like the end of the input.
type Relayed<B> = thread::Result<Drafted<B>>;

enum Supply<B> {
    /// The caller's thread reads, along with any helper threads, and blocks for as long as a read
    /// does.
    Direct(Ahead<Drafted<B>>),
    /// A background thread reads, so that the caller can wait with a timeout. The second field
    /// holds a block that `is_silent` received and `advance` has not yet taken.
    Relayed(Receiver<Relayed<B>>, Option<Box<Relayed<B>>>),
}

pub(crate) struct Feed<B> {
    supply: Supply<B>,
    /// The intake's latest decoder, with which other threads draft their blocks' rows.
    decoder: Option<Arc<Mutex<Decoder>>>,
    pub(crate) current: Option<Current<B>>,
}

pub(crate) struct Current<B> {
    pub(crate) block: Arc<B>,
    /// The block as the intake takes it.
    pub(crate) queried: Block,
    /// The records that have not been taken.
    pub(crate) left: Range<usize>,
    draft: Option<Draft>,
}

impl<B: Queried> Feed<B> {
    /// `ready` means that reading a block never waits for data to arrive, as with a file. Otherwise
    /// only one thread reads the blocks.
    pub(crate) fn new(
        blocks: Blocks<B>,
        constants: Constants,
        reading: &Reading,
        ready: bool,
        intake: &Intake,
    ) -> Self {
        let threads = if ready { reading.threads } else { 1 };
        let decoder = (threads > 1).then(|| Arc::new(Mutex::new(intake.decoder().clone())));
        let shared = decoder.clone();
        let drafted = blocks.map(move |make| {
            let (shared, constants) = (shared.clone(), constants.clone());
            Box::new(move || {
                let mut current = Current::new(make()?, &constants);
                let decoder = shared.map(|decoder| lock(&decoder).clone());
                current.draft = decoder.and_then(|decoder| decoder.draft(&current.queried));
                Ok(current)
            }) as Task<_>
        });
        let supply = if ready || (reading.clock.is_none() && !reading.reports_silence) {
            Supply::Direct(Ahead::new(Box::new(drafted), threads))
        } else {
            let (sender, receiver) = mpsc::sync_channel(0);
            thread::spawn(move || {
                let relay =
                    || drafted.into_iter().try_for_each(|make| sender.send(Ok(make())).ok());
                catch_unwind(AssertUnwindSafe(relay)).map_err(|panic| sender.send(Err(panic)).ok())
            });
            Supply::Relayed(receiver, None)
        };
        Self { supply, decoder, current: None }
    }

    pub(crate) fn has_records(&self) -> bool {
        self.current.as_ref().is_some_and(|current| !current.left.is_empty())
    }

    /// Waits up to `SILENCE` for a pipe's next block, and returns whether none came. Always false
    /// unless silence was asked about, or while records are left.
    pub(crate) fn is_silent(&mut self) -> bool {
        let has_records = self.has_records();
        match &mut self.supply {
            Supply::Relayed(receiver, next @ None) if !has_records => {
                let outcome =
                    receiver.recv_timeout(SILENCE).map(|block| *next = Some(block.into()));
                outcome == Err(RecvTimeoutError::Timeout)
            }
            _ => false,
        }
    }

    /// The current block if it has records left, or else the next block, which may be empty. `None`
    /// at the end.
    pub(crate) fn advance(&mut self, intake: &Intake) -> Result<Option<&mut Current<B>>, Error> {
        if !self.has_records() {
            if let Some(decoder) = &self.decoder {
                lock(decoder).clone_from(intake.decoder());
            }
            let next = match &mut self.supply {
                Supply::Direct(blocks) => blocks.next(),
                Supply::Relayed(receiver, next) => {
                    let next = next.take().map(|block| *block).or_else(|| receiver.recv().ok());
                    next.map(|block| block.unwrap_or_else(|panic| resume_unwind(panic)))
                }
            };
            let Some(next) = next.transpose()? else { return Ok(None) };
            self.current = Some(next);
        }
        Ok(self.current.as_mut())
    }
}

impl<B: Queried> Current<B> {
    pub(crate) fn new(mut block: B, constants: &Constants) -> Self {
        let ((mut columns, len), block) = (block.take_columns(), Arc::new(block));
        constants.iter().for_each(|(position, column)| columns[*position] = column.clone());
        Self { queried: Block::new(columns, len, block.clone()), block, left: 0..len, draft: None }
    }

    /// Takes at most `most` of the records that are left.
    pub(crate) fn take(&mut self, intake: &mut Intake, most: usize) -> Taken {
        let mut range = self.left.start..self.left.start + self.left.len().min(most);
        let (batch, outcome) = intake.take(&self.queried, &mut range, self.draft.take());
        self.left.start = range.start;
        (batch, outcome.map_err(Error::from))
    }
}
