//! An old skyline beside a new one, group by group.

mod groups;
mod summary;
mod volumes;

use skyline_select::{Status, compare_skylines};

use crate::error::Error;
use crate::hypervolume::Hypervolume;
use crate::intake::Intake;
use crate::pool::{MANY_ROWS, Pool};
use crate::query::Query;
use crate::run::Member;
use crate::target::Target;
use crate::tolerance::{Tolerance, under_slacks};
use groups::Groups;
use volumes::Volumes;

/// Compares skylines by the rule of [`skyline_select::compare`].
#[derive(Debug)]
pub struct Comparer {
    tolerances: Vec<(usize, Tolerance)>,
    /// The reference of the hypervolumes, if they are wanted.
    reference: Option<Vec<(String, Target)>>,
    pool: Pool,
}

/// One of the two skylines of a [`Comparison`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Side {
    /// The rows, in arrival order.
    pub members: Vec<Member>,
    /// Each row's status.
    pub statuses: Vec<Status>,
}

/// Two skylines, with a status for each row.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The old skyline, and the new one.
    pub sides: [Side; 2],
    /// An intake in whose terms the values of both sides are.
    pub intake: Intake,
    groups: Groups,
    /// The hypervolumes if they were wanted, or why there are none.
    volumes: Option<Result<Volumes, Error>>,
    has_tolerance: bool,
}

impl Comparer {
    /// Checks tolerances against a query. They say when a row covers another, and make no boxes, so the query
    /// must have none of its own. Large skylines are compared on up to `threads` threads.
    ///
    /// # Errors
    /// The query asks for more than the exact skyline or is a reverse one, or a tolerance does not fit it.
    pub fn new(
        query: &Query,
        tolerances: &[(String, Tolerance)],
        threads: usize,
    ) -> Result<Self, Error> {
        if query.relation.reverse_point().is_some() {
            return Err(Error::ChoiceInReverse);
        } else if query.chooses() {
            return Err(Error::ChoiceInComparison);
        }
        let tolerances = query.by_column(tolerances)?;
        tolerances.iter().try_for_each(|&(column, it)| query.check_slack(column, it))?;
        Ok(Self { tolerances, reference: None, pool: Pool::new(threads) })
    }

    /// Also measures both hypervolumes, for the [summary](Comparison::summary). An empty `reference` is the
    /// default for all the rows of both sides.
    ///
    /// # Errors
    /// A reference is given, and [does not fit](Hypervolume::new) the query.
    pub fn with_volumes(
        self,
        query: &Query,
        reference: Vec<(String, Target)>,
    ) -> Result<Self, Error> {
        if !reference.is_empty() {
            Hypervolume::new(query, &reference)?;
        }
        Ok(Self { reference: Some(reference), ..self })
    }

    /// Compares the old and the new skyline of the query. Each comes with the intake that read it.
    ///
    /// # Errors
    /// The members lack their values, or a column's kind or unit differs from that on the other side, or from
    /// that of its tolerance or its reference.
    pub fn compare(
        &self,
        [(old, olds), (new, mut news)]: [(&Intake, Vec<Member>); 2],
    ) -> Result<Comparison, Error> {
        Member::check_values(&olds).and(Member::check_values(&news))?;
        let intake = on_common_terms(old, new, &mut news)?;
        groups::respell_alike(&olds, &mut news);
        let (members, is_large) = ([&*olds, &*news], olds.len() + news.len() >= MANY_ROWS);
        let groups = Groups::of(members);
        let measure =
            |reference: &Vec<_>| Volumes::of(&intake, members, &groups, reference, &self.pool);
        let (statuses, mut volumes) = self.pool.join(
            is_large,
            || self.statuses(&intake, members, &groups),
            || self.reference.as_ref().map(measure),
        );
        let is_given = self.reference.as_ref().is_some_and(|it| !it.is_empty());
        volumes.take_if(|it| is_given && matches!(it, Err(Error::Reference { .. }))).transpose()?;
        let [of_old, of_new] = statuses?;
        let sides =
            [Side { members: olds, statuses: of_old }, Side { members: news, statuses: of_new }];
        let has_tolerance = self.tolerances.iter().any(|it| !it.1.is_zero());
        Ok(Comparison { sides, intake, groups, volumes, has_tolerance })
    }

    fn statuses(
        &self,
        intake: &Intake,
        members: [&[Member]; 2],
        groups: &Groups,
    ) -> Result<[Vec<Status>; 2], Error> {
        let (query, numbers) = (intake.query(), &intake.decoder.learnt.numbers);
        let mut slacks = vec![skyline_select::Tolerance::Exact; query.relation.width()];
        query
            .slacks(&self.tolerances, numbers)?
            .into_iter()
            .for_each(|(column, it)| slacks[column] = it);
        let mut statuses =
            [vec![Status::Lost; members[0].len()], vec![Status::Gained; members[1].len()]];
        for group in groups.iter() {
            // All the rows of one skyline have the same violation, and a row with less covers any row.
            let violations =
                [0, 1].map(|side| group[side].first().map(|&row| members[side][row].violation));
            let [Some(old), Some(new)] = violations else { continue };
            if old != new {
                let worse = usize::from(new > old);
                group[worse].iter().for_each(|&row| statuses[worse][row] = Status::Beaten);
                continue;
            }
            let dataset = |side: usize| {
                let values = group[side].iter().map(|&row| &*members[side][row].values);
                query.dataset(values, |column, it| {
                    under_slacks(&self.tolerances, numbers, column, it)
                })
            };
            let found = compare_skylines(&dataset(0)?, &dataset(1)?, &slacks)?;
            for ((rows, found), statuses) in group.iter().zip(found).zip(&mut statuses) {
                rows.iter().zip(found).for_each(|(&row, status)| statuses[row] = status);
            }
        }
        Ok(statuses)
    }
}

/// An intake that knows what both sides have taught of the columns. The new members' values are put in its terms.
fn on_common_terms(old: &Intake, new: &Intake, news: &mut [Member]) -> Result<Intake, Error> {
    let (mut common, query) = (old.clone(), old.query());
    if query.relation != new.query().relation {
        return Err(skyline_select::Error::OtherColumns.into());
    }
    let (mut values, width) =
        (Vec::from_iter(news.iter().flat_map(|it| &it.values).copied()), query.relation.width());
    let rebased = query.rebase(
        &mut common.decoder.learnt.numbers,
        &new.decoder.learnt.numbers,
        (&mut values, width),
    );
    rebased.map_err(|error| match error {
        Error::UnlikeTables { column, .. } => Error::UnlikeSides { column },
        other => other,
    })?;
    news.iter_mut().zip(values.chunks(width)).for_each(|(it, own)| it.values.copy_from_slice(own));
    Ok(common)
}

impl Side {
    /// The names of the two sides, in order.
    pub const NAMES: [&str; 2] = ["old", "new"];

    /// How many rows have a status.
    pub fn count(&self, status: Status) -> usize {
        self.statuses.iter().filter(|&&own| own == status).count()
    }
}
