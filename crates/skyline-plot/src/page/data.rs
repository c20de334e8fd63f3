//! What the page's script is given, as `page/data.js` describes it.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use skyline_core::Window;
use skyline_table::{Member, Missing, Pick, Side};

use super::Command;
use super::objective::{Objective, packed};
use crate::figure::Figure;
use crate::scene::Role;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data<'a> {
    pub(super) title: &'a str,
    query: &'a str,
    summary: &'a [String],
    is_live: bool,
    command: &'a Command,
    /// Whether a further filter would change which rows are live or feasible, so that it must come in a second call.
    needs_second_call: bool,

    objectives: Vec<Objective<'a>>,
    columns: Vec<Column<'a>>,
    label: Option<usize>,
    /// A digit for each row.
    roles: String,
    /// Arrival numbers, by which a live page knows its selection again.
    ids: Option<Vec<u64>>,
    ranks: Option<Vec<u32>>,
    violations: Option<String>,
    groups: Option<Codes>,
    statuses: Option<Codes>,
}

#[derive(Serialize)]
struct Column<'a> {
    name: &'a str,
    texts: Texts<'a>,
}

/// A row's text is left out if the script spells the row's value in the same way.
#[derive(Serialize)]
#[serde(untagged)]
enum Texts<'a> {
    Most(Vec<Option<&'a str>>),
    Few(BTreeMap<usize, &'a str>),
}

/// A column with few values.
#[derive(Serialize)]
struct Codes {
    name: String,
    values: Vec<String>,
    codes: Vec<usize>,
}

impl<'a> Data<'a> {
    pub(super) fn new(figure: &'a Figure<'a>, command: &'a Command, is_live: bool) -> Self {
        let (scene, query) = (&figure.scene, figure.scene.intake.query());
        let (question, members) = (query.question(), &scene.members);
        let objectives =
            Vec::from_iter((0..figure.compared.len()).map(|it| Objective::new(figure, it)));
        let columns = figure.texts.iter().enumerate().map(|(number, own)| {
            let compared =
                objectives.iter().position(|it| it.column == number && it.has_plain_values());
            let is_needed = |&(row, text): &(usize, &String)| {
                compared.is_none_or(|it| {
                    !is_plain(scene.intake.as_printed(it, members[row].values[it]), text)
                })
            };
            Column {
                name: &own.name,
                texts: Texts::of(own.rows.iter().enumerate().filter(is_needed), members.len()),
            }
        });
        let shows_choice = !matches!(question.pick, Pick::Layers(_))
            && (question.pick != Pick::Skyline || !question.tolerance.is_empty());

        let group = |row: &Member| row.group_fields().join(", ");
        let status = |role: &Role| {
            role.status.map(|(side, status)| format!("{}, {status}", Side::NAMES[side]))
        };
        let statuses: Option<Vec<_>> = scene.roles.iter().map(status).collect();
        Self {
            title: scene.words.given_title.as_ref().unwrap_or(&scene.words.default_title),
            query: &scene.words.query,
            summary: &scene.words.summary,
            is_live,
            command,
            // A row that a filter rejects moves the clock, even if it would otherwise have been skipped.
            needs_second_call: !question.violation.is_empty()
                || (question.time.is_some() && question.missing == Missing::Skip)
                || matches!(query.window(), Window::Count(_) | Window::CountPerGroup(_)),

            columns: columns.collect(),
            objectives,
            label: scene.columns.label,
            roles: members
                .iter()
                .zip(&scene.roles)
                .map(|(row, role)| digit(row, *role, shows_choice))
                .collect(),
            ids: is_live.then(|| members.iter().map(|row| row.id).collect()),
            ranks: question.pick.has_ranks().then(|| {
                members.iter().map(|row| row.rank.unwrap_or(row.is_on_skyline.into())).collect()
            }),
            violations: (!question.violation.is_empty())
                .then(|| packed(members.iter().map(|row| row.violation))),
            groups: (!question.by.is_empty()).then(|| {
                Codes::new(question.by.join(", "), members.iter().map(|it| (&it.group, group(it))))
            }),
            statuses: statuses
                .filter(|it| !it.is_empty())
                .map(|all| Codes::new("status".into(), all.iter().map(|it| (it, it.clone())))),
        }
    }
}

/// The sum of 1 for a row on the skyline, 2 for a row in colour, 4 for a chosen row, and 8 for the row in question.
fn digit(row: &Member, role: Role, shows_choice: bool) -> char {
    let flags = [
        row.is_on_skyline,
        row.is_on_skyline || role.is_picked,
        role.is_picked && shows_choice,
        role.is_sought,
    ];
    let sum =
        flags.into_iter().zip([1, 2, 4, 8]).map(|(is_set, bit)| u32::from(is_set) * bit).sum();
    char::from_digit(sum, 16).expect("the sum has four bits")
}

/// Whether text is a number as JavaScript spells it. Outside this range, JavaScript uses an exponent.
fn is_plain(value: f64, text: &str) -> bool {
    (value == 0.0 || (1e-6..1e15).contains(&value.abs())) && value.to_string() == text
}

impl<'a> Texts<'a> {
    fn of(needed: impl Iterator<Item = (usize, &'a String)>, rows: usize) -> Self {
        let needed = BTreeMap::from_iter(needed.map(|(row, text)| (row, &**text)));
        match 2 * needed.len() < rows {
            true => Self::Few(needed),
            false => Self::Most((0..rows).map(|row| needed.get(&row).copied()).collect()),
        }
    }
}

impl Codes {
    /// From each row's identity, and its text.
    fn new<K: Eq + std::hash::Hash>(name: String, rows: impl Iterator<Item = (K, String)>) -> Self {
        let (mut known, mut values) = (HashMap::new(), Vec::new());
        let code = |(identity, text)| {
            *known.entry(identity).or_insert_with(|| {
                values.push(text);
                values.len() - 1
            })
        };
        let codes = rows.map(code).collect();
        Self { name, values, codes }
    }
}
