//! Gathers the rows of a picture.

use std::collections::HashSet;

use skyline_table::{Answer, Batch, Comparison, Error, Header, Intake, Member};

use crate::sample::{Sample, is_sampled};
use crate::scene::{Columns, Role, Scene};
use crate::words::{Counts, Words};

/// Roughly the most rows that are drawn from ranks after the first.
const DEEPER_ROWS: usize = 3000;

/// How a [`Plot`] looks. Columns go by name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlotSettings {
    /// The title, in place of one that names the compared columns.
    pub title: Option<String>,
    /// The column that names the rows.
    pub label: Option<String>,
    /// The compared columns that have logarithmic axes.
    pub logarithmic: Vec<String>,
    /// Further columns to show.
    pub show: Vec<String>,
}

/// Gathers an even sample of the live rows, in bounded memory, to draw a skyline over.
///
/// A picture is made to be shared, so it holds only the columns that the query or the settings name.
#[derive(Debug)]
pub struct Plot {
    sample: Sample,
    columns: Columns,
    title: Option<String>,
}

impl Plot {
    /// A plot for the query of a table that has this header.
    ///
    /// # Errors
    /// There is no such column, or a logarithmic one holds no numbers.
    pub fn new(intake: &Intake, header: &Header, settings: &PlotSettings) -> Result<Self, Error> {
        let query = intake.query();
        let label = settings.label.as_ref().map(|name| header.position(name)).transpose()?;
        let mut shown: Vec<_> =
            settings.show.iter().map(|name| header.position(name)).collect::<Result<_, _>>()?;
        shown.extend(query.names().flat_map(|(name, _)| header.matches(name)).chain(&label));
        shown.sort_unstable();
        shown.dedup();
        let logarithmic = settings.logarithmic.iter().map(|name| query.compared_column(name));
        let columns = Columns {
            names: shown.iter().map(|&column| header.names()[column].clone()).collect(),
            label: label.and_then(|label| shown.binary_search(&label).ok()),
            logarithmic: logarithmic.collect::<Result<_, _>>()?,
            shown,
        };
        columns.check(intake)?;
        Ok(Self { sample: Sample::new(query)?, columns, title: settings.title.clone() })
    }

    /// Samples the rows of a batch. Call it with every batch that the skyline is given.
    pub fn note(&mut self, batch: &Batch) {
        self.sample.note(batch);
    }

    /// The scene of an answer, with the row that the query [asks about](skyline_table::Front::sought), if any.
    ///
    /// # Errors
    /// A logarithmic column holds dates, or the members have not
    /// [kept their values](skyline_table::FrontSettings::keeps_values).
    pub fn scene<'a>(
        &'a self,
        intake: &'a Intake,
        answer: &Answer,
        sought: Option<&Member>,
    ) -> Result<Scene<'a>, Error> {
        let Answer { picked, passed_over, .. } = answer;
        Member::check_values(picked)?;
        let deeper = picked.iter().filter(|member| !member.is_on_skyline).count();
        let thinning = deeper.div_ceil(DEEPER_ROWS).next_power_of_two().ilog2();
        let drawn = picked.iter().filter(|it| it.is_on_skyline || is_sampled(it.id, thinning));
        let mut rows =
            Vec::from_iter(drawn.map(|it| (it, Role { is_picked: true, ..Role::default() })));
        let unpicked = passed_over.iter().chain(self.beaten(answer)).chain(sought);
        rows.extend(unpicked.map(|member| (member, Role::default())));
        rows.sort_by_key(|(member, _)| member.id);
        rows.dedup_by_key(|(member, _)| member.id);
        rows.iter_mut().for_each(|(member, role)| {
            role.is_sought = sought.is_some_and(|it| it.id == member.id)
        });

        let is_grey = |(member, role): &&(&Member, Role)| !member.is_on_skyline && !role.is_picked;
        let counts = Counts {
            picked: picked.len(),
            skyline: picked.len() - deeper + passed_over.len(),
            deeper,
            deeper_drawn: rows
                .iter()
                .filter(|(it, role)| role.is_picked && !it.is_on_skyline)
                .count(),
            grey: rows.iter().filter(is_grey).count(),
            is_grey_a_sample: !self.sample.is_whole(),
        };
        let words = Words::of_answer(intake, self.title.clone(), &counts, &answer.remarks);
        Scene::new(intake, &self.columns, words, rows)
    }

    /// The scene of both skylines of a comparison, whose sides have these `names`.
    ///
    /// # Errors
    /// A logarithmic column holds dates.
    pub fn scene_of_comparison<'a>(
        &'a self,
        comparison: &'a Comparison,
        names: [&str; 2],
    ) -> Result<Scene<'a>, Error> {
        let rows = comparison.sides.iter().enumerate().flat_map(|(side, own)| {
            let role = move |&status| Role {
                is_picked: true,
                is_sought: false,
                status: Some((side, status)),
            };
            own.members.iter().zip(own.statuses.iter().map(role))
        });
        let words = Words::of_comparison(comparison, self.title.clone(), names);
        Scene::new(&comparison.intake, &self.columns, words, rows.collect())
    }

    /// The sampled rows that equal no row of the answer in their values, violation and group.
    fn beaten(&self, answer: &Answer) -> impl Iterator<Item = &Member> {
        let identity = |row: &Member| {
            let bits =
                row.values.iter().chain([&row.violation]).map(|value| (value + 0.0).to_bits());
            (Vec::from_iter(bits), row.group.clone())
        };
        let mut beaten: HashSet<_> = self.sample.rows.iter().map(identity).collect();
        answer
            .picked
            .iter()
            .chain(&answer.passed_over)
            .for_each(|it| _ = beaten.remove(&identity(it)));
        self.sample
            .rows
            .iter()
            .filter(move |row| beaten.contains(&identity(row)) && row.record.doubt.is_none())
    }
}
