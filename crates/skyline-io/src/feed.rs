//! Hands one table's blocks of records to the intake, whatever their format.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use skyline_table::{Batch, Decoder, Draft, Intake, Records};

use crate::ahead::{Ahead, Task, Tasks, lock};
use crate::error::Error;

/// Each task makes the next block.
pub(crate) type Blocks<B> = Tasks<Result<B, Error>>;

/// The rows that were taken, and what stopped the taking, if anything did.
pub(crate) type Taken = (Batch, Result<(), Error>);

pub(crate) struct Feed<B> {
    blocks: Ahead<Result<(B, Option<Draft>), Error>>,
    /// The intake's latest decoder, with which other threads draft their blocks' rows.
    decoder: Option<Arc<Mutex<Decoder>>>,
    pub(crate) current: Option<Current<B>>,
}

pub(crate) struct Current<B> {
    pub(crate) block: Arc<B>,
    /// The records that have not been taken.
    pub(crate) left: Range<usize>,
    draft: Option<Draft>,
}

impl<B: Records> Feed<B> {
    pub(crate) fn new(blocks: Blocks<B>, threads: usize, intake: &Intake) -> Self {
        let decoder = (threads > 1).then(|| Arc::new(Mutex::new(intake.decoder().clone())));
        let shared = decoder.clone();
        let drafted = blocks.map(move |make| {
            let shared = shared.clone();
            Box::new(move || {
                let block = make()?;
                let decoder = shared.map(|decoder| lock(&decoder).clone());
                let draft = decoder.and_then(|decoder| decoder.draft(&block));
                Ok((block, draft))
            }) as Task<_>
        });
        Self { blocks: Ahead::new(Box::new(drafted), threads), decoder, current: None }
    }

    /// The block that has records left, or else the next one, which may have none. `None` at the end.
    pub(crate) fn advance(&mut self, intake: &Intake) -> Result<Option<&mut Current<B>>, Error> {
        if self.current.as_ref().is_none_or(|current| current.left.is_empty()) {
            if let Some(decoder) = &self.decoder {
                lock(decoder).clone_from(intake.decoder());
            }
            let Some((block, draft)) = self.blocks.next().transpose()? else { return Ok(None) };
            self.current = Some(Current { left: 0..block.len(), block: Arc::new(block), draft });
        }
        Ok(self.current.as_mut())
    }
}

impl<B: Records> Current<B> {
    /// Takes at most `most` of the records that are left.
    pub(crate) fn take(&mut self, intake: &mut Intake, most: usize) -> Taken {
        let mut range = self.left.start..self.left.start + self.left.len().min(most);
        let (batch, outcome) = intake.take(&self.block, &mut range, self.draft.take());
        self.left.start = range.start;
        (batch, outcome.map_err(Error::from))
    }
}
