//! What a picture says of itself.

use skyline_core::Column;
use skyline_table::{Comparison, Intake, Length, Pick, Question, Remarks, Status, Tolerance};
use skyline_text::counted;

/// How many rows of each kind an answer has.
pub(crate) struct Counts {
    pub(crate) picked: usize,
    pub(crate) skyline: usize,
    /// The picked rows that are not on the skyline.
    pub(crate) deeper: usize,
    pub(crate) deeper_drawn: usize,
    /// The rows that are drawn, but are neither picked nor on the skyline.
    pub(crate) grey: usize,
    pub(crate) is_grey_a_sample: bool,
}

#[derive(Debug)]
pub(crate) struct Words {
    /// The title that the user gave.
    pub(crate) given_title: Option<String>,
    pub(crate) default_title: String,
    /// What the picked rows are, in a few words.
    pub(crate) subject: String,
    /// How many picked rows the scene leaves out.
    pub(crate) undrawn: usize,
    pub(crate) is_grey_a_sample: bool,
    pub(crate) query: String,
    /// The counts, as sentences.
    pub(crate) summary: Vec<String>,
}

impl Words {
    pub(crate) fn of_answer(
        intake: &Intake,
        given_title: Option<String>,
        counts: &Counts,
        remarks: &Remarks,
    ) -> Self {
        let (question, picked) = (intake.query().question(), counted(counts.picked, "row"));
        let subject = match question.pick {
            Pick::Layers(_) => format!("{picked} by rank"),
            Pick::Top(_) => format!("The top {picked}"),
            Pick::Why(_) | Pick::WhyAt(_) => {
                format!("The row in question is beaten by {picked} of the skyline")
            }
            Pick::Priority(_) => format!("{picked} that the priority leaves"),
            Pick::Weights(_) => format!("The best {picked} by weights"),
            _ if question.tolerance.is_empty() => format!("The skyline's {picked}"),
            _ => format!("{picked} that the tolerance leaves"),
        };
        let (read, grey) = (
            counted(intake.counts().read as usize, "row"),
            counted(
                counts.grey,
                if question.violation.is_empty() {
                    "beaten row"
                } else {
                    "beaten or infeasible row"
                },
            ),
        );
        let summary = [
            Some(format!("The skyline has {}, of {read} read.", counted(counts.skyline, "row"))),
            remarks
                .infeasibility
                .as_ref()
                .map(|it| format!("They are the least violating rows, since {it}.")),
            choice(question).map(|choice| match question.pick {
                Pick::Why(_) | Pick::WhyAt(_) if counts.picked == 0 => {
                    "No row beats the row in question.".into()
                }
                _ => format!("{picked} chosen, {choice}."),
            }),
            (counts.deeper_drawn < counts.deeper).then(|| {
                format!(
                    "Of the {} after the first rank, a sample of {} is shown.",
                    counts.deeper, counts.deeper_drawn
                )
            }),
            (counts.grey > 0).then(|| match counts.is_grey_a_sample {
                true => format!("In grey is a sample of {grey}."),
                false => format!("In grey: {grey}, with none left out."),
            }),
        ];
        Self {
            given_title,
            default_title: format!("The skyline of {}", compared(intake)),
            subject,
            undrawn: counts.deeper - counts.deeper_drawn,
            is_grey_a_sample: counts.is_grey_a_sample,
            query: query(intake),
            summary: summary.into_iter().flatten().collect(),
        }
    }

    pub(crate) fn of_comparison(
        comparison: &Comparison,
        given_title: Option<String>,
        names: [&str; 2],
    ) -> Self {
        let (lost, gained) =
            (comparison.sides[0].count(Status::Lost), comparison.sides[1].count(Status::Gained));
        let mut summary = comparison.summary(names);
        // The verdict comes first.
        summary.rotate_right(1);
        let tolerance = tolerance(comparison.intake.query().question());
        summary.extend(tolerance.map(|it| format!("The rows are compared {it}.")));
        Self {
            given_title,
            default_title: format!(
                "The old and the new skyline of {}",
                compared(&comparison.intake)
            ),
            subject: format!("The old and the new skyline: {lost} lost, {gained} gained"),
            undrawn: 0,
            is_grey_a_sample: false,
            query: query(&comparison.intake),
            summary,
        }
    }
}

/// Such as `a, b and c`.
fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    match &*Vec::from_iter(items.into_iter().map(|item| item.to_string())) {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        few => few.concat(),
    }
}

fn compared(intake: &Intake) -> String {
    match intake.query().relation().width() {
        width @ ..=4 => listed(intake.query().names().take(width).map(|(name, _)| name)),
        width => format!("{width} columns"),
    }
}

fn query(intake: &Intake) -> String {
    let (question, relation) = (intake.query().question(), intake.query().relation());
    let aim = |(column, kind): (usize, &Column)| match kind {
        Column::Min => "less is better".into(),
        Column::Max => "more is better".into(),
        Column::Near(target) if relation.reverse_point().is_some() => {
            format!("at {}", intake.label(column, *target))
        }
        Column::Near(target) => format!("nearer to {} is better", intake.label(column, *target)),
        _ => String::from("by preference"),
    };
    let aims =
        Vec::from_iter(intake.query().names().zip(relation.columns().iter().enumerate().map(aim)));
    let alike = aims
        .chunk_by(|a, b| a.1 == b.1)
        .map(|it| format!("{} ({})", listed(it.iter().map(|((name, _), _)| name)), it[0].1));
    let rows = match relation.reverse_point() {
        Some(_) => format!("The reverse skyline of the point with {}", listed(alike)),
        None => format!("The rows that no other row beats on {}", listed(alike)),
    };
    let clause = |words: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{words} {}", listed(items)))
    };
    let window = question.window.map(|length| match (length, &question.time) {
        (Length::Nanoseconds(_), Some(time)) => format!("in the last {length} of {time}"),
        _ => format!(
            "among the last {length}{}",
            if question.per_group { " of each group" } else { "" }
        ),
    });
    let clauses = [
        Some(rows),
        clause("after the least violation of", &question.violation),
        clause("for each", &question.by),
        clause("where", &Vec::from_iter(question.filters.iter().map(ToString::to_string))),
        clause("taking the latest row of each", &question.key),
        window,
        question.until.as_ref().map(|until| format!("each row counting until its {until}")),
    ];
    Vec::from_iter(clauses.into_iter().flatten()).join(", ") + "."
}

/// How the query chooses among the rows, if it does.
fn choice(question: &Question) -> Option<String> {
    let step = |(column, slack): &(String, Option<Tolerance>)| match slack {
        Some(slack) => format!("within {slack} of the best {column}"),
        None => format!("the best {column}"),
    };
    let pick = match &question.pick {
        Pick::Layers(_) => Some("by rank".into()),
        Pick::Top(_) => Some("as a shortlist of rows that differ".into()),
        Pick::Priority(steps) => {
            Some(format!("by priority: {}", Vec::from_iter(steps.iter().map(step)).join(", then ")))
        }
        Pick::Weights(_) => Some("by weights".into()),
        Pick::Why(_) | Pick::WhyAt(_) => Some("for beating the row in question".into()),
        _ => None,
    };
    let parts = Vec::from_iter(pick.into_iter().chain(tolerance(question)));
    Some(parts.join(", ")).filter(|it| !it.is_empty())
}

fn tolerance(question: &Question) -> Option<String> {
    let sizes =
        listed(question.tolerance.iter().map(|(column, size)| format!("{size} in {column}")));
    (!sizes.is_empty()).then(|| format!("with a tolerance of {sizes}"))
}
