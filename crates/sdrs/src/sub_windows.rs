//! The n-of-N and (n1, n2)-of-N queries, on part of the window.

use std::any::Any;

use skyline_core::{RowId, Skyline, Window};

use crate::History;
use crate::labels::Span;
use crate::state::SdrsState;

/// Why a query about part of the window was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is explained by the message that prints it")]
pub enum SubWindowError {
    /// `n` or `n1` is zero, or longer than the window.
    #[error("cannot look at the last {n}; give a length from 1 to {most}")]
    #[non_exhaustive]
    OutOfRange { n: u64, most: u64 },

    /// `n2` is not less than `n1`.
    #[error("the last {n1} without the last {n2} is nothing; give an n2 below n1")]
    #[non_exhaustive]
    EmptyRange { n1: u64, n2: u64 },

    /// The skyline does not run SDRS with enough [`History`], or has a window for each group.
    #[error(
        "this query needs a skyline made with Sdrs and History::{needed:?}, and one window for all its groups"
    )]
    #[non_exhaustive]
    NoHistory { needed: History },

    /// The skyline was restored from a checkpoint that may lack rows of the span.
    #[error(
        "the checkpoint may lack rows of this span; ask only about later rows, or restore one that History::Full wrote"
    )]
    MissingRows,
}

/// The n-of-N query: the reverse skyline of just the last `n` rows, in arrival order.
///
/// In a time window `n` is a length of time. Either way, the answer is what a window of length
/// `n` would hold now, for all groups together. It costs a range query of each group's label index.
///
/// # Errors
/// `n` is zero or longer than the window, or the skyline keeps no labels.
pub fn last_n(skyline: &Skyline, n: u64) -> Result<Vec<RowId>, SubWindowError> {
    let span = span(skyline, n, 0)?;
    collect(skyline, History::LastN, |state, found| {
        state.hopeful.as_ref()?.search(span, |id| found.push(id));
        Some(())
    })
}

/// The (n1, n2)-of-N query: the reverse skyline of the rows that are among the last `n1` but not
/// the last `n2`, in arrival order. In a time window both are lengths of time. It answers for all
/// groups together.
///
/// It costs a range query of the label index in each group, and a lookup for each row found.
///
/// # Errors
/// `n1` is longer than the window or not above `n2`, or the skyline was not made with
/// [`History::Full`], or the span reaches back to a checkpoint that may lack rows.
pub fn between(skyline: &Skyline, n1: u64, n2: u64) -> Result<Vec<RowId>, SubWindowError> {
    let span = span(skyline, n1, n2)?;
    let found = collect(skyline, History::Full, |state, found| {
        let unharmed = |&id: &RowId| i128::from(state.excluded_at(id)) > span.last;
        state.everyone.as_ref()?.search(span, |id| found.extend(Some(id).filter(unharmed)));
        Some(())
    })?;
    if skyline.may_lack_rows_from(span.first) {
        Err(SubWindowError::MissingRows)
    } else {
        Ok(found)
    }
}

fn collect(
    skyline: &Skyline,
    needed: History,
    search: impl Fn(&SdrsState, &mut Vec<RowId>) -> Option<()>,
) -> Result<Vec<RowId>, SubWindowError> {
    let mut found = Vec::new();
    for state in skyline.states() {
        let state = (state as &dyn Any).downcast_ref();
        state
            .and_then(|state| search(state, &mut found))
            .ok_or(SubWindowError::NoHistory { needed })?;
    }
    found.sort_unstable();
    Ok(found)
}

fn span(skyline: &Skyline, n1: u64, n2: u64) -> Result<Span, SubWindowError> {
    let most = match skyline.window() {
        Window::Count(length) | Window::Time(length) => length,
        _ => u64::MAX,
    };
    if !(1..=most).contains(&n1) {
        return Err(SubWindowError::OutOfRange { n: n1, most });
    } else if n2 >= n1 {
        return Err(SubWindowError::EmptyRange { n1, n2 });
    }
    let now = skyline.now();
    Ok(Span { first: now.saturating_sub_unsigned(n1 - 1), last: i128::from(now) - i128::from(n2) })
}
