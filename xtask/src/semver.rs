//! `cargo xtask semver`: a promised API may break only with an upgrade step in the changelog.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use crate::{Outcome, cargo};

/// The crates whose whole reference is promised. The manual's examples hold the others to the names
/// that it shows.
const PROMISED: [&str; 10] = [
    "skyline-core",
    "skyline-engine",
    "skyline-select",
    "skyline-rtree",
    "tao-papadias",
    "skyline-lookout",
    "skyline-stars",
    "skyline-sdrs",
    "skyline-incoherency",
    "skyline-cann",
];

pub(crate) fn check(revision: &OsStr) -> Outcome<()> {
    if !cargo().args(["semver-checks", "--version"]).output()?.status.success() {
        return Err("this needs `cargo install --locked cargo-semver-checks`".into());
    }
    // Version numbers say nothing here, so every break is to be reported.
    let outcome = cargo()
        .args(["semver-checks", "--color", "never", "--release-type", "minor", "--baseline-rev"])
        .arg(revision)
        .args(PROMISED.map(|name| format!("--package={name}")))
        .stderr(std::process::Stdio::inherit())
        .output()?;
    let report = String::from_utf8(outcome.stdout)?;
    print!("{report}");
    let breaks = breaks(&report);
    if !outcome.status.success() && breaks.is_empty() {
        return Err("cargo-semver-checks failed".into());
    }
    let changelog =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../CHANGELOG.md"))?;
    let unreleased = changelog.split("\n## ").nth(1).unwrap_or_default();
    match breaks.iter().find(|item| !is_named(item, unreleased)) {
        Some(item) => Err(format!("CHANGELOG.md has no upgrade step for: {item}").into()),
        None => Ok(()),
    }
}

/// The lines of a report that each describe one broken item.
fn breaks(report: &str) -> Vec<&str> {
    let lists = report.split("Failed in:\n").skip(1);
    lists
        .flat_map(|list| list.lines().take_while(|line| line.starts_with(' ')).map(str::trim))
        .collect()
}

/// Whether one line of the changelog has all the names of a broken item, in backticks.
fn is_named(item: &str, changelog: &str) -> bool {
    let description = [", previously", " in /"]
        .iter()
        .fold(item, |text, end| text.split(end).next().unwrap_or(text));
    let words: Vec<&str> = description.split([' ', ',']).collect();
    let is_name = |at: &usize| words[*at].contains("::") || (*at > 0 && words[at - 1] == "field");
    let names: Vec<&str> =
        (0..words.len()).filter(is_name).filter_map(|at| words[at].rsplit("::").next()).collect();
    !names.is_empty()
        && changelog.lines().any(|line| {
            let code = || line.split('`').skip(1).step_by(2).flat_map(|it| it.split("::"));
            names.iter().all(|name| code().any(|word| word == *name))
        })
}

#[test]
fn a_break_counts_as_announced_only_if_one_line_names_it() {
    let report = "--- failure ---\nFailed in:\n  field instead of variant Error::Unsupported, previously in file /a.rs:1\n  \
        Skyline::push, previously in file /b.rs:2\n\nmore";
    let changelog = "- `Error::Unsupported` has no `instead`.\n- You can push a `Skyline`.";
    let named: Vec<bool> = breaks(report).iter().map(|item| is_named(item, changelog)).collect();
    assert_eq!(named, [true, false]);
}
