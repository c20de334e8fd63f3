//! A picture of the skyline over a sample of the beaten rows, as SVG.

mod axis;
mod dot;
mod legend;
mod page;
mod parallel;
mod picture;
mod sample;
mod scatter;
mod svg;

use std::collections::HashSet;

use skyline_table::{Batch, Comparison, Error, Header, Intake, Member, Pick, Role, Side, Status};

use axis::Axis;
use dot::Dot;
use picture::Picture;
use sample::{Sample, is_sampled};

/// Roughly the most rows that are drawn from ranks after the first.
const DEEPER_ROWS: usize = 3000;

/// The most columns in a tooltip, and the width in pixels to which each line is cut.
const TOOLTIP: (usize, f64) = (40, 600.0);

const LOGARITHMIC: &str = "a logarithmic axis";

/// Draws a skyline over an even sample of the live rows, which it gathers in bounded memory.
///
/// A picture is made to be shared, so it holds only the columns that the query or the plot names.
#[derive(Debug)]
pub struct Plot {
    sample: Sample,
    /// The column of the first table that names the rows.
    label: Option<usize>,
    /// The columns of the first table that tooltips show.
    shown: Vec<usize>,
    /// The columns of the relation that have logarithmic axes.
    logarithmic: Vec<usize>,
    sought: Option<Member>,
}

impl Plot {
    /// A plot for a table's query. Any column can be the `label` that names the skyline's rows, and
    /// compared columns can have `logarithmic` axes. Tooltips also `show` any further columns.
    ///
    /// # Errors
    /// There is no such column.
    pub fn new(
        intake: &Intake,
        header: &Header,
        label: Option<&str>,
        logarithmic: &[String],
        show: &[String],
    ) -> Result<Self, Error> {
        let label = label.map(|name| header.position(name)).transpose()?;
        let mut shown: Vec<_> =
            show.iter().map(|name| header.position(name)).collect::<Result<_, _>>()?;
        shown.extend(
            intake.query().names().flat_map(|(name, _)| header.matches(name)).chain(&label),
        );
        shown.sort_unstable();
        shown.dedup();
        let compared = logarithmic.iter().map(|name| intake.query().compared_column(name));
        let plot = Self {
            label,
            shown,
            logarithmic: compared.collect::<Result<_, _>>()?,
            sample: Sample::new(intake.query())?,
            sought: None,
        };
        plot.check(intake, &[]).map(|()| plot)
    }

    /// Checks that some members can be [drawn](Self::draw).
    ///
    /// # Errors
    /// A column with a logarithmic axis holds dates, or the members have not
    /// [kept their values](skyline_table::FrontSettings::keeps_values).
    pub fn check(&self, intake: &Intake, members: &[Member]) -> Result<(), Error> {
        Member::check_values(members)?;
        self.logarithmic.iter().try_for_each(|&column| intake.check_numbers(column, LOGARITHMIC))
    }

    /// Samples the rows of a batch. Call it with every batch that the skyline is given.
    pub fn note(&mut self, batch: &Batch) {
        self.sample.note(batch);
    }

    /// Marks the row that the query [asks about](skyline_table::Front::sought).
    pub fn mark(&mut self, sought: &Member) {
        self.sample.rows.retain(|row| row.id != sought.id);
        self.sought = Some(sought.clone());
    }

    /// The marked row, if there is one, and then the sampled rows that are beaten: they are not among
    /// `members`, and equal none of those in their values and group.
    pub fn background(&self, members: &[Member]) -> Vec<Member> {
        let identity = |row: &Member| {
            (Vec::from_iter(row.values.iter().map(|value| value.to_bits())), row.group.clone())
        };
        let mut beaten: HashSet<_> = self.sample.rows.iter().map(identity).collect();
        members.iter().for_each(|member| _ = beaten.remove(&identity(member)));
        let is_member =
            |row: &Member| members.binary_search_by_key(&row.id, |member| member.id).is_ok();
        let beaten = self.sample.rows.iter().filter(|row| {
            beaten.contains(&identity(row)) && !is_member(row) && row.record.doubt.is_none()
        });
        self.sought.iter().chain(beaten).cloned().collect()
    }

    /// Draws members over their [background](Self::background), as SVG with labels and tooltips.
    /// `texts` gives a row's field in each of the table's columns, which have these `names`.
    ///
    /// # Errors
    /// `texts` fails.
    ///
    /// # Panics
    /// The members fail the [check](Self::check).
    pub fn draw<E>(
        &self,
        intake: &Intake,
        [members, background]: [&[Member]; 2],
        names: &[String],
        texts: impl FnMut(&Member) -> Result<Vec<String>, E>,
    ) -> Result<String, E> {
        let mut describe = self.describer(intake, names, texts);
        let mut picked: Vec<_> = drawn(members).map(&mut describe).collect::<Result<_, _>>()?;
        let mut others: Vec<_> = background.iter().map(describe).collect::<Result<_, _>>()?;
        picked.extend(self.sought.as_ref().map(|_| Dot { is_sought: true, ..others.remove(0) }));
        Ok(self.picture(intake, members.len(), picked, others))
    }

    /// Draws both skylines of a comparison, with the lost rows marked. The rest is as in [`draw`](Self::draw).
    ///
    /// # Errors
    /// `texts` fails.
    pub fn draw_comparison<E>(
        &self,
        comparison: &Comparison,
        names: &[String],
        texts: impl FnMut(&Member) -> Result<Vec<String>, E>,
    ) -> Result<String, E> {
        let (mut describe, mut picked) =
            (self.describer(&comparison.intake, names, texts), Vec::new());
        for (side, own) in comparison.sides.iter().enumerate() {
            for (member, &status) in own.members.iter().zip(&own.statuses) {
                let mut dot = Dot { status: Some((side, status)), ..describe(member)? };
                dot.tooltip.insert(0, format!("{}, {status}", Side::NAMES[side]));
                dot.label.take_if(|_| !matches!(status, Status::Lost | Status::Gained));
                picked.push(dot);
            }
        }
        Ok(self.picture(&comparison.intake, picked.len(), picked, Vec::new()))
    }

    fn describer<'a, E>(
        &self,
        intake: &Intake,
        names: &[String],
        mut texts: impl FnMut(&Member) -> Result<Vec<String>, E>,
    ) -> impl FnMut(&'a Member) -> Result<Dot<'a>, E> {
        let names_every_rank = matches!(intake.query().question().pick, Pick::Top(_));
        // A field of a struct is no column of its own, and its siblings must not be shown with it.
        let (header, compared) = (
            Header::new(names.into()),
            intake.query().names().take(intake.query().relation().width()),
        );
        let nested: Vec<_> = compared
            .enumerate()
            .filter(|(_, (name, role))| *role == Role::Value && header.matches(name).is_empty())
            .map(|(column, (name, _))| (column, name))
            .collect();
        move |row| {
            let (mut dot, fields) = (Dot::new(row), texts(row)?);
            let own =
                self.shown.iter().map(|&column| format!("{}: {}", names[column], fields[column]));
            let nested = nested.iter().map(|&(column, name)| {
                format!("{name}: {}", intake.label(column, row.values[column]))
            });
            let lines = own.chain(nested);
            dot.tooltip.extend(row.rank.map(|rank| format!("rank {rank}")));
            dot.tooltip.extend(lines.take(TOOLTIP.0).map(|line| svg::shortened(&line, TOOLTIP.1)));
            let label = self.label.filter(|_| names_every_rank || dot.rank == 1);
            dot.label = label.map(|column| fields[column].trim().into());
            Ok(dot)
        }
    }

    fn picture(
        &self,
        intake: &Intake,
        count: usize,
        picked: Vec<Dot<'_>>,
        others: Vec<Dot<'_>>,
    ) -> String {
        let axis = |column: usize| {
            let values = picked.iter().chain(&others).map(|dot| dot.row.values[column]);
            Axis::new(intake, column, self.logarithmic.contains(&column), values)
        };
        let axes = (0..intake.query().relation().width()).map(axis).collect();
        Picture::new(intake.query(), axes, count, picked, others).to_string()
    }
}

/// The whole skyline, and an even sample of the deeper ranks if they have many rows.
fn drawn(members: &[Member]) -> impl Iterator<Item = &Member> {
    let deeper = members.iter().filter(|member| member.rank > Some(1)).count();
    let thinning = deeper.div_ceil(DEEPER_ROWS).next_power_of_two().ilog2();
    members.iter().filter(move |member| member.rank <= Some(1) || is_sampled(member.id, thinning))
}
