//! The loop of `skyline watch`: take a batch, print what it causes, and do whatever is due.

use skyline_flags::Failure;
use skyline_io::{Checkpoint, Error, Input, Printer, Replayed};
use skyline_table::{self as table, Batch, Doubtful, Length, Snapshots, Watch};

use super::publisher::Publisher;
use super::schedule::{NextSave, Reporter};
use crate::progress::Progress;

pub(super) struct Watching {
    pub(super) watch: Watch,
    pub(super) snapshots: Option<Snapshots>,
    pub(super) input: Input,
    pub(super) printer: Printer,
    pub(super) progress: Progress,
    pub(super) checkpoint: Option<Checkpoint>,
    pub(super) publisher: Option<Publisher>,
    pub(super) reporter: Option<Reporter>,
}

/// Why rows stopped being taken.
enum Pause {
    SaveIsDue,
    End,
    /// The input is bad, or a signal has come.
    Failed(Failure),
    /// A doubtful row is on the skyline, so this state must not be saved.
    Spoilt(Failure),
}

impl Watching {
    /// The outer failure is the output's or the checkpoint's, and the inner one the input's.
    pub(super) fn take_all(&mut self, save_every: Length) -> Result<Result<(), Failure>, Failure> {
        if self.checkpoint.is_none() {
            return self.take_the_rest();
        }
        let mut pause = self.replay()?;
        let resumption = self.checkpoint.as_ref().and_then(|it| it.resumption(&self.input));
        resumption.into_iter().for_each(|notice| self.progress.tell(notice));
        loop {
            match pause {
                Pause::SaveIsDue => self.save()?,
                Pause::End => {
                    self.save()?;
                    let input = &mut self.input;
                    let reads_on = self.checkpoint.as_ref().is_some_and(|it| it.read_on(input));
                    return if reads_on { self.take_the_rest() } else { Ok(Ok(())) };
                }
                // The rows of a pipe cannot be read again, so they are saved whatever ended it.
                Pause::Failed(why) if matches!(why, Failure::Stopped) || !self.input.is_file() => {
                    return self.save().map(|()| Err(why));
                }
                Pause::Failed(why) | Pause::Spoilt(why) => return Ok(Err(why)),
            }
            pause = self.take(&NextSave::after(save_every, &self.input))?;
        }
    }

    fn save(&mut self) -> Result<(), Failure> {
        let Self { watch, snapshots, input, printer, checkpoint, .. } = self;
        let save = |it: &mut Checkpoint| it.save(watch, snapshots.as_ref(), input, printer);
        Ok(checkpoint.iter_mut().try_for_each(save)?)
    }

    /// Pushes the batches that a killed run had taken from its pipe since its last save.
    fn replay(&mut self) -> Result<Pause, Failure> {
        while let Some(checkpoint) = &mut self.checkpoint
            && let Some(Replayed { batch, must_print, .. }) = checkpoint.replay(&mut self.input)?
        {
            if let Some(pause) = self.push(batch, must_print)? {
                return Ok(pause);
            }
        }
        Ok(Pause::SaveIsDue)
    }

    /// As [`take_all`](Self::take_all), when no later run will continue the input.
    fn take_the_rest(&mut self) -> Result<Result<(), Failure>, Failure> {
        let mut pause = self.take(&NextSave::Never)?;
        if matches!(pause, Pause::Failed(Failure::Stopped)) && self.input.is_endless() {
            // No later run will print the rows that are held for late ones.
            self.input.end_early();
            pause = match self.take(&NextSave::Never)? {
                Pause::End => pause,
                other => other,
            };
        }
        if let Pause::Failed(failure) | Pause::Spoilt(failure) = pause {
            return Ok(Err(failure));
        }
        let Self { watch, snapshots, input, printer, .. } = self;
        let style = input.intake().time_style();
        let outcome = snapshots.map_or(Ok(()), |snapshots| {
            snapshots.finish(watch, style, |snapshot, record| printer.snapshot(snapshot, record))
        });
        Ok(self.doubtful_failure(outcome)?.map_or(Ok(()), Err))
    }

    /// Prints what the records up to the next save cause.
    fn take(&mut self, next_save: &NextSave) -> Result<Pause, Failure> {
        let mut is_first = true;
        loop {
            // The next read may wait for a pipe, and what has been printed must not wait with it.
            match &mut self.checkpoint {
                Some(checkpoint) => checkpoint.flush(&mut self.printer)?,
                None => self.printer.flush()?,
            }
            if let Some(failure) = self.publish(Publisher::publish_if_due)? {
                return Ok(Pause::Spoilt(failure));
            }
            let line =
                self.reporter.as_mut().and_then(|it| it.line_if_due(&self.watch, &self.input));
            line.into_iter().for_each(|line| self.progress.tell(line));
            let most = match next_save {
                NextSave::Never => usize::MAX,
                _ if self.checkpoint.as_ref().is_some_and(|it| it.is_due(&self.input)) => 0,
                // Each stretch between saves takes a batch, however short the interval is.
                _ => next_save.room(&self.input).max(usize::from(std::mem::take(&mut is_first))),
            };
            if most == 0 {
                return Ok(Pause::SaveIsDue);
            }
            let mut batch = match self.progress.next_batch(&mut self.input, most) {
                Ok(Some(batch)) => batch,
                Ok(None) => return Ok(Pause::End),
                Err(failure) => return Ok(Pause::Failed(failure)),
            };
            self.checkpoint.iter_mut().try_for_each(|it| it.log(&mut batch, &self.input))?;
            if let Some(pause) = self.push(batch, true)? {
                return Ok(pause);
            }
        }
    }

    /// Brings `--current` up to date in one way or another. Returns the failure, if a doubtful row is
    /// on the skyline.
    pub(super) fn publish(
        &mut self,
        publish: fn(&mut Publisher, &mut Watch, &Input) -> Result<(), Error>,
    ) -> Result<Option<Failure>, Failure> {
        let Some(publisher) = &mut self.publisher else { return Ok(None) };
        // Like a printed change, a published row must outlive a kill.
        self.checkpoint.iter_mut().try_for_each(Checkpoint::commit)?;
        let outcome = publish(publisher, &mut self.watch, &self.input);
        self.doubtful_failure(outcome)
    }

    /// Pushes a batch, and prints what it causes if it `prints`.
    fn push(&mut self, batch: Batch, prints: bool) -> Result<Option<Pause>, Failure> {
        self.publisher.iter_mut().for_each(|publisher| publisher.note(&batch));
        let Self { watch, snapshots, input, printer, checkpoint, .. } = self;
        if let Err(unfit_table) = printer.learn(input) {
            return Ok(Some(Pause::Failed(unfit_table.into())));
        }
        let had_shown_infeasible = watch.tally().has_shown_infeasible;
        let mut commit = || checkpoint.iter_mut().try_for_each(Checkpoint::commit);
        let outcome = match snapshots {
            Some(snapshots) => snapshots.push(watch, &batch, |at, record| match prints {
                true => commit().and_then(|()| printer.snapshot(at, record)),
                false => Ok(()),
            }),
            None => {
                let outcome = watch.push(batch).map(drop);
                for (event, record) in watch.changes().filter(|_| prints) {
                    commit().and_then(|()| printer.change(&event, record))?;
                }
                outcome.map_err(Error::from)
            }
        };
        if self.watch.tally().has_shown_infeasible && !had_shown_infeasible {
            self.progress.tell("an infeasible row has entered: while no live row is feasible, the skyline has the least violating rows");
        }
        Ok(self.doubtful_failure(outcome)?.map(Pause::Spoilt))
    }

    /// The failure, if a doubtful row has reached the skyline. Any other error is passed on.
    fn doubtful_failure(&self, outcome: Result<(), Error>) -> Result<Option<Failure>, Failure> {
        let Err(Error::Table(error @ table::Error::Doubtful(_))) = outcome else {
            return Ok(outcome.map(|()| None)?);
        };
        Ok(Some(match self.input.query().question().doubtful {
            Doubtful::Skip => Failure::Data(format!(
                "{error}; the checkpoint took it before --doubtful skip was given, so go on with \
                 --doubtful keep, or start anew"
            )),
            _ => self.input.named(error).into(),
        }))
    }
}
