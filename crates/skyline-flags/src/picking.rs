//! The flags that choose among the rows.

use clap::Args;
use skyline_table::{Filter, Pick, Question, Tolerance};

use crate::query::{assignment, settings};

type Tolerances = Vec<(String, Tolerance)>;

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
            _ => Pick::Skyline,
        };
    }

    /// The name of the first of these flags that was given, if any was.
    pub fn given(&self) -> Option<&'static str> {
        let flags = [
            ("--rank", self.rank),
            ("--layers", self.layers.is_some()),
            ("--top", self.top.is_some()),
            ("--tolerance", !self.tolerance.is_empty()),
            ("--why", self.why.is_some()),
        ];
        flags.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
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

fn sought(text: &str) -> Result<Filter, String> {
    let example = "name a row like --why id=100";
    match assignment(text) {
        Ok((column, _)) if !column.ends_with(['<', '>', '!']) => {
            text.parse().map_err(|error| format!("{error}; {example}"))
        }
        _ => Err(example.into()),
    }
}
