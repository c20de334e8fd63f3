//! The command as it was typed, for a page to show again.

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches};
use skyline_flags::PickFlags;
use skyline_io::Input;
use skyline_plot::{Command, Language};
use skyline_table::DateOrder;

/// The flags that say who beats whom, apart from constraints.
const OF_RELATION: [&str; 8] =
    ["min", "max", "prefer", "prefer-file", "near", "by", "missing", "na"];

/// The flags that were given, each by its long name with its value, if it takes one.
#[derive(Clone, Debug, Default)]
pub(super) struct Typed(Vec<(String, Option<String>)>);

/// Whether `skyline front` needs a flag to find the exact skyline.
fn states_the_query(flag: &Arg) -> bool {
    match flag.get_long() {
        None | Some("help" | "check" | "reference" | "clock" | "tolerance") => false,
        Some("distinct") => true,
        _ => !matches!(flag.get_help_heading(), Some("Output" | "Running" | PickFlags::HEADING)),
    }
}

impl Typed {
    pub(super) fn new(command: &clap::Command, matches: &ArgMatches) -> Self {
        let is_given = |flag: &&Arg| {
            matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let flags = command.get_arguments().filter(|flag| states_the_query(flag)).filter(is_given);
        let occurrences = flags.flat_map(|flag| {
            let (name, takes_values) =
                (flag.get_long().unwrap_or_default(), flag.get_action().takes_values());
            let values = matches.get_raw(flag.get_id().as_str()).into_iter().flatten();
            values.map(move |value| {
                (name.into(), takes_values.then(|| value.to_string_lossy().into()))
            })
        });
        Self(occurrences.collect())
    }

    /// The call of `skyline front` on some files, which this input reads.
    pub(super) fn on(&self, files: &[PathBuf], input: &Input) -> Command {
        let words = |is_wanted: fn(&str) -> bool| {
            let flags = self.0.iter().filter(move |(name, _)| is_wanted(name));
            flags.flat_map(|(name, value)| match value {
                Some(value) if value.starts_with('-') => vec![format!("--{name}={value}")],
                _ => [format!("--{name}")].into_iter().chain(value.clone()).collect(),
            })
        };
        let files = files.iter().map(|file| match file.display().to_string() {
            name if name.starts_with('-') && name != "-" => format!("./{name}"),
            name => name,
        });
        // A pipe cannot be searched for a value that settles how it writes numbers and dates.
        let date_order = input.notations().find_map(|it| it.date_order);
        let date_order =
            date_order.map(|it| ["--date-order", if it == DateOrder::Dmy { "dmy" } else { "mdy" }]);
        let notation = ["--decimal", "point"].into_iter().chain(date_order.into_iter().flatten());
        Command {
            language: Language::Shell,
            arguments: files.chain(words(|name| name != "where")).collect(),
            filters: self
                .0
                .iter()
                .filter(|(name, _)| name == "where")
                .filter_map(|it| it.1.clone())
                .collect(),
            relation: words(|name| OF_RELATION.contains(&name))
                .chain(notation.map(String::from))
                .collect(),
        }
    }
}
