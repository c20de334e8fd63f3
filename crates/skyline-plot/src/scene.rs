//! The rows of a picture, before their texts have been read.

use skyline_table::{Error, Intake, Member, Status};

use crate::words::Words;

/// The columns of a picture.
#[derive(Debug)]
pub(crate) struct Columns {
    /// The positions in the first table of the columns that are shown, in order.
    pub(crate) shown: Vec<usize>,
    pub(crate) names: Vec<String>,
    /// Which of the shown columns names the rows.
    pub(crate) label: Option<usize>,
    /// The columns of the relation that have logarithmic axes.
    pub(crate) logarithmic: Vec<usize>,
}

impl Columns {
    pub(crate) fn check(&self, intake: &Intake) -> Result<(), Error> {
        self.logarithmic
            .iter()
            .try_for_each(|&column| intake.check_numbers(column, "a logarithmic axis"))
    }
}

/// Why a row is in a picture, besides being [on the skyline](Member::is_on_skyline).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Role {
    pub(crate) is_picked: bool,
    /// Whether this is the row that [`Pick::Why`](skyline_table::Pick::Why) asks about.
    pub(crate) is_sought: bool,
    /// In a comparison, the number of the row's side, and its status.
    pub(crate) status: Option<(usize, Status)>,
}

/// What a picture shows. With its rows' texts, it is a [`Figure`](crate::Figure).
#[derive(Debug)]
pub struct Scene<'a> {
    pub(crate) intake: &'a Intake,
    pub(crate) columns: &'a Columns,
    pub(crate) words: Words,
    /// In arrival order, side by side.
    pub(crate) members: Vec<Member>,
    pub(crate) roles: Vec<Role>,
}

impl<'a> Scene<'a> {
    pub(crate) fn new(
        intake: &'a Intake,
        columns: &'a Columns,
        words: Words,
        rows: Vec<(&Member, Role)>,
    ) -> Result<Self, Error> {
        columns.check(intake)?;
        let (members, roles) =
            rows.into_iter().map(|(member, role)| (member.clone(), role)).unzip();
        Ok(Self { intake, columns, words, members, roles })
    }

    /// The rows whose texts are needed. Their records may be completed in place.
    pub fn members(&mut self) -> &mut [Member] {
        &mut self.members
    }

    /// The positions in the first table of the columns whose texts are needed.
    pub fn columns(&self) -> &'a [usize] {
        &self.columns.shown
    }
}
