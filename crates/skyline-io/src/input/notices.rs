//! Collects an input's warnings, both while it is read and for the summary at its end.

use skyline_table::FieldError;

use super::Input;
use crate::layout::{Layout, Syntax};
use crate::notice::Notice;
use crate::text::LeftOut;

#[derive(Debug, Default)]
pub(super) struct Notices {
    due: Vec<Notice>,
    /// The notices given so far whose kind is reported only once.
    firsts: Vec<Notice>,
    /// The counts of records left out of the files before the current one.
    left_out: LeftOut,
    pub(super) incomplete_line: Option<u64>,
    /// A notice of a JSON key that the first object lacks, from an earlier file. Such a key is
    /// printed only if the output copies JSON objects unchanged.
    unprinted_key: Option<Notice>,
    /// For each later file with a column that the first file lacks: the notice, and whether the
    /// later file is JSON.
    unprinted_columns: Vec<(Notice, bool)>,
}

impl Input {
    fn about_this_file(&self, notice: Notice) -> Notice {
        match self.path_to_name() {
            Some(path) => Notice::InFile(path.into(), Box::new(notice)),
            None => notice,
        }
    }

    pub(super) fn notice(&mut self, notices: impl IntoIterator<Item = Notice>) {
        for notice in notices {
            if !self.notices.firsts.iter().any(|first| first.is_like(&notice)) {
                self.notices.firsts.extend(notice.is_like(&notice).then(|| notice.clone()));
                let notice = self.about_this_file(notice);
                self.notices.due.push(notice);
            }
        }
    }

    /// Reports the first bad row and, for an input that may never end, the first skipped row and the
    /// first dropped row. Its user cannot wait for the final counts.
    pub(super) fn notice_omissions(&mut self) {
        let (omissions, is_endless) = (self.intake.omissions(), self.is_endless());
        let why = |first: &Option<FieldError>| first.as_ref().map(FieldError::to_string);
        let notices = [
            why(&omissions.bad).map(Notice::FirstBad),
            why(&omissions.skipped).filter(|_| is_endless).map(Notice::FirstSkipped),
            why(&omissions.dropped).filter(|_| is_endless).map(Notice::FirstDropped),
        ];
        self.notice(notices.into_iter().flatten());
    }

    pub(super) fn notice_unprinted_column(&mut self) {
        let layout = &self.layouts[self.layouts.len() - 1];
        if let Some(notice) = unprinted_column(layout, &self.layouts[0]) {
            let notice = self.about_this_file(notice);
            self.notices.unprinted_columns.push((notice, layout.syntax == Syntax::JsonLines));
        }
    }

    /// The warning, if this input has a column that is not printed when its rows follow those of `first`.
    /// `keeps_every_key` is as in [`summary`](Self::summary).
    pub fn unprinted_after(&self, first: &Self, keeps_every_key: bool) -> Option<Notice> {
        let is_copied = keeps_every_key && self.layouts[0].syntax == Syntax::JsonLines;
        unprinted_column(&self.layouts[0], &first.layouts[0]).filter(|_| !is_copied)
    }

    pub(super) fn notice_end_of_table(&mut self) {
        (self.notices.unprinted_key, self.notices.left_out) =
            (self.unprinted_key(), self.left_out());
    }

    fn unprinted_key(&self) -> Option<Notice> {
        let current = || self.table.text()?.unknown_key().map(Notice::UnprintedKey);
        self.notices.unprinted_key.clone().or_else(|| Some(self.about_this_file(current()?)))
    }

    fn left_out(&self) -> LeftOut {
        let mut all = self.notices.left_out;
        self.table.text().into_iter().for_each(|reader| all += reader.left_out);
        all
    }

    /// How many records have been skipped because they could not be read.
    pub fn bad_rows(&self) -> u64 {
        self.intake.counts().bad + self.left_out().malformed
    }

    /// The warnings since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices.due)
    }

    /// Warnings about all that has been left out, for the end of a run. Set `keeps_every_key` if
    /// the output copies JSON objects unchanged, so that their extra keys need no warning.
    pub fn summary(&self, keeps_every_key: bool) -> Vec<Notice> {
        let (counts, held) = (self.intake.counts(), self.intake.held() as u64);
        let LeftOut { blank, doubtful, headers, .. } = self.left_out();
        let counted = |count: u64, notice: fn(u64) -> Notice| (count > 0).then(|| notice(count));
        let totals = [
            counted(blank, Notice::Blank),
            counted(headers, Notice::Headers),
            counted(doubtful, Notice::Doubtful),
            counted(self.bad_rows(), Notice::Bad),
            counted(counts.skipped, Notice::Skipped),
            counted(counts.dropped.saturating_sub(counts.strays), Notice::Dropped),
            counted(counts.strays, Notice::Strays),
            counted(counts.blanks_filtered, Notice::BlanksFiltered),
            counted(counts.filtered, Notice::AllFiltered)
                .filter(|_| counts.filtered == counts.read),
            counted(
                held,
                if self.reading.resumable { Notice::HeldBack } else { Notice::Unreleased },
            ),
            self.notices.incomplete_line.map(Notice::Incomplete),
            self.table.text().and_then(|reader| reader.unfinished).map(Notice::Unfinished),
            self.unprinted_key().filter(|_| !keeps_every_key),
        ];
        let mut columns = self.notices.unprinted_columns.iter();
        let column = columns.find(|(_, is_json)| !(*is_json && keeps_every_key));
        totals.into_iter().flatten().chain(column.map(|(notice, _)| notice.clone())).collect()
    }
}

fn unprinted_column(layout: &Layout, first: &Layout) -> Option<Notice> {
    let mut is_printed = vec![false; layout.names().len()];
    layout.positions_of(first).into_iter().flatten().for_each(|own| is_printed[own] = true);
    let own = is_printed.iter().position(|is_printed| !is_printed)?;
    Some(Notice::UnprintedColumn(layout.names()[own].clone()))
}
