//! The flags that choose among the rows.

use clap::Args;
use skyline_io::split_list;
use skyline_table::{Filter, Pick, Question, Tolerance};
use skyline_text::quoted;

use crate::query::{assignment, settings};

type Tolerances = Vec<(String, Tolerance)>;
type Steps = Vec<(String, Option<Tolerance>)>;
type Weights = Vec<(String, f64)>;

/// Which rows are wanted, if not the exact skyline.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = PickFlags::HEADING)]
pub struct PickFlags {
    /// Every row, with _rank: 1 is the skyline, 2 that of the rest, ...
    #[arg(long)]
    rank: bool,

    /// The rows of the first N ranks
    #[arg(long, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    layers: Option<u32>,

    /// Exactly K rows: whole ranks that fit, then a spread of the next
    #[arg(long, value_name = "K", value_parser = count, allow_negative_numbers = true, conflicts_with = "layers")]
    top: Option<u32>,

    /// Narrow the skyline step by step, as in acc=0.01,latency=5%,size
    #[arg(long, value_name = "COLUMN[=SLACK]", value_parser = steps, conflicts_with_all = ["rank", "layers", "top", "why"])]
    priority: Vec<Steps>,

    /// The best row by a weighted sum, as in acc=2,latency=1; others weigh 1
    #[arg(long, value_name = "COLUMN=WEIGHT", value_parser = weights)]
    #[arg(conflicts_with_all = ["rank", "layers", "top", "why", "priority"])]
    weights: Vec<Weights>,

    /// Differences too small to count, as in acc=0.01,latency=5%
    #[arg(long, value_name = "COLUMN=SIZE", value_parser = tolerances)]
    tolerance: Vec<Tolerances>,

    /// The skyline rows that beat this row, as in id=100
    #[arg(long, value_name = "COLUMN=VALUE", value_parser = sought, conflicts_with_all = ["rank", "layers", "top"])]
    why: Option<Filter>,
}

impl PickFlags {
    /// The heading of these flags in the help.
    pub const HEADING: &str = "Choosing among rows";

    /// Puts what the flags ask for into a question.
    pub fn add_to(&self, question: &mut Question) {
        question.tolerance = self.tolerance.concat();
        question.pick = match (self.top, self.layers.or(self.rank.then_some(u32::MAX)), &self.why) {
            (Some(count), ..) => Pick::Top(count as usize),
            (_, Some(last), _) => Pick::Layers(last),
            (.., Some(filter)) => Pick::Why(filter.clone()),
            _ if !self.priority.is_empty() => Pick::Priority(self.priority.concat()),
            _ if !self.weights.is_empty() => Pick::Weights(self.weights.concat()),
            _ => Pick::Skyline,
        };
    }

    /// The names of those of these flags that were given.
    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("--rank", self.rank),
            ("--layers", self.layers.is_some()),
            ("--top", self.top.is_some()),
            ("--priority", !self.priority.is_empty()),
            ("--weights", !self.weights.is_empty()),
            ("--tolerance", !self.tolerance.is_empty()),
            ("--why", self.why.is_some()),
        ];
        flags.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }
}

/// No table has more rows or ranks than a `u32` holds, so a greater count means all.
fn count(text: &str) -> Result<u32, &'static str> {
    let count = text
        .parse::<u64>()
        .ok()
        .filter(|&count| count > 0)
        .ok_or("give a whole number, 1 or more")?;
    Ok(count.try_into().unwrap_or(u32::MAX))
}

fn tolerances(text: &str) -> Result<Tolerances, String> {
    settings(text, |value| value.parse::<Tolerance>().map_err(|error| error.to_string()))
}

fn steps(text: &str) -> Result<Steps, String> {
    let step = |item: &String| match assignment(item) {
        Ok((column, slack)) => {
            slack.parse().map(|it| (column, Some(it))).map_err(|error| format!("the slack {error}"))
        }
        Err(_) => Ok((item.trim().to_owned(), None)),
    };
    split_list(text).map_err(|fault| fault.to_string())?.iter().map(step).collect()
}

fn weights(text: &str) -> Result<Weights, String> {
    settings(text, |value| {
        value
            .trim()
            .parse()
            .map_err(|_| format!("the weight {} must be a number, 0 or more", quoted(value)))
    })
}

fn sought(text: &str) -> Result<Filter, String> {
    let example = "name a row like --why id=100";
    match assignment(text) {
        Ok((column, _)) if !column.ends_with(['<', '>', '!']) => {
            text.parse().map_err(|error| format!("{error}; {example}"))
        }
        _ => Err(example.into()),
    }
}
