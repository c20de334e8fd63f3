//! results.json, and report.html, which needs no other file.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use html_escape::encode_safe as escape;
use serde_json::json;

use crate::machine::Machine;
use crate::outcome::{Outcome, by_workload};
use crate::suite::Suite;
use crate::{columns, plot};

const STYLE: &str = "\
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em; color: #222; background: #fff }
dl { display: grid; grid-template-columns: max-content auto; gap: 0 1.5em } dt { color: #666 } dd { margin: 0 }
figure { display: inline-block; margin: 0 .5em 1em 0 } figcaption { text-align: center; font-weight: 600 }
.legend span { margin-right: 1.5em; white-space: nowrap }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
td, th { padding: .1em .8em; text-align: right } td:first-child, td:last-child { text-align: left }
thead th { position: sticky; top: 0; background: #fff } tbody th { text-align: left; background: #eee }";

/// Returns the path of the page.
pub(crate) fn write(suite: &Suite, outcomes: &[Outcome], folder: Option<&Path>) -> Result<PathBuf> {
    let folder = match folder {
        Some(folder) => folder.to_owned(),
        None => env::current_exe()?
            .ancestors()
            .nth(2)
            .context("no target folder; give --out")?
            .join("bench"),
    };
    let machine = Machine::detect();
    let results: Vec<_> = outcomes.iter().map(Outcome::to_json).collect();
    let results = json!({ "suite": suite.name, "machine": machine, "limit_seconds": suite.limit, "results": results });
    let (page, html) = (folder.join("report.html"), page(suite, &machine, outcomes)?);
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("results.json"), format!("{results:#}\n")))
        .and_then(|()| fs::write(&page, html))
        .with_context(|| {
            format!("cannot write to {}; give another folder with --out", folder.display())
        })?;
    Ok(page)
}

fn page(suite: &Suite, machine: &Machine, outcomes: &[Outcome]) -> Result<String> {
    let workloads = outcomes.iter().map(|outcome| &outcome.job.workload);
    let seeds: BTreeSet<_> =
        workloads.filter(|it| it.source.is_synthetic()).map(|it| it.seed.to_string()).collect();
    let seeds = if seeds.is_empty() { "none".into() } else { Vec::from_iter(seeds).join(", ") };
    let name = escape(&suite.name);

    let mut html = format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>Skyline benchmark: {name}</title>\n\
         <style>{STYLE}</style>\n<h1>Skyline benchmark: {name}</h1>\n<p>{}. Lower is better in every plot, \
         and a run that timed out has no point.</p>\n<dl>",
        escape(&suite.about)
    );
    for (term, value) in [
        ("Machine", &format!("{}, {}", machine.processor, machine.system)),
        ("Compiler", &machine.compiler),
        ("Commit", &machine.commit),
        ("Seeds", &seeds),
        ("Limit", &format!("{} s a run", suite.limit)),
    ] {
        write!(html, "<dt>{term}</dt><dd>{}</dd>", escape(value))?;
    }
    html += "</dl>\n";
    write_plots(&mut html, outcomes)?;
    write_table(&mut html, suite, outcomes)?;
    Ok(html + "</html>\n")
}

fn write_plots(html: &mut String, outcomes: &[Outcome]) -> Result<()> {
    for section in plot::sections(outcomes)? {
        write!(html, "<h2>{}</h2>\n<p class=\"legend\">", section.title)?;
        for (name, colour) in plot::legend(outcomes) {
            write!(
                html,
                "<span><b style=\"color: {colour}\">&#9679;</b> {}</span> ",
                escape(name)
            )?;
        }
        *html += "</p>\n";
        for (caption, svg) in section.plots {
            writeln!(html, "<figure><figcaption>{}</figcaption>{svg}</figure>", escape(&caption))?;
        }
    }
    Ok(())
}

fn write_table(html: &mut String, suite: &Suite, outcomes: &[Outcome]) -> Result<()> {
    let columns = columns::in_use(&suite.columns, outcomes);
    *html += "<h2>All results</h2>\n<table><thead><tr><th></th>";
    for column in &columns {
        write!(html, "<th>{}</th>", escape(&column.title))?;
    }
    *html += "<th></th></tr></thead>\n";
    for rivals in by_workload(outcomes) {
        let title = rivals[0].job.workload.to_string();
        writeln!(
            html,
            "<tbody><tr><th colspan=\"{}\">{}</th></tr>",
            columns.len() + 2,
            escape(&title)
        )?;
        for outcome in rivals {
            let cells = columns::cells(&columns, outcome)
                .into_iter()
                .map(|cell| format!("<td>{}</td>", escape(&cell)));
            writeln!(html, "<tr>{}</tr>", cells.collect::<String>())?;
        }
        *html += "</tbody>\n";
    }
    *html += "</table>\n";
    Ok(())
}
