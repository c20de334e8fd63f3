//! Writes `results.json`, `results.csv`, a self-contained `report.html`, and its first plots as
//! `plot.svg`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use html_escape::encode_safe as escape;
use serde_json::{Value, json};

use crate::columns::{self, Column};
use crate::machine::Machine;
use crate::outcome::{Outcome, by_workload};
use crate::plot::{self, Section};
use crate::suite::Suite;
use crate::summary;

const STYLE: &str = "\
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em; color: #222; background: #fff }
dl { display: grid; grid-template-columns: max-content auto; gap: 0 1.5em } dt { color: #666 } dd { margin: 0 }
figure { display: inline-block; width: 380px; margin: 0 .5em 1em 0 } summary { font-size: 1.2em; font-weight: 600; cursor: pointer }
.standings td, .standings th { text-align: left; font-size: 14px } .standings tr + tr { border-top: 1px solid #eee } figcaption { text-align: center; font-weight: 600 }
.legend span { margin-right: 1.5em; white-space: nowrap }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
td, th { padding: .1em .8em; text-align: right } td:first-child, td:last-child { text-align: left }
thead th { position: sticky; top: 0; background: #fff } tbody th { text-align: left; background: #eee }";

/// Writes the files, and returns the path of the HTML page. The JSON and CSV files list
/// `runs`, one for each job and seed. The page shows `outcomes`, in which the seeds are combined.
pub(crate) fn write(
    suite: &Suite,
    runs: &[Outcome],
    outcomes: &[Outcome],
    folder: Option<&Path>,
) -> Result<PathBuf> {
    let folder = match folder {
        Some(folder) => folder.to_owned(),
        None => env::current_exe()?
            .ancestors()
            .nth(2)
            .context("no target folder; give --out")?
            .join("bench"),
    };
    let machine = Machine::detect();
    let results: Vec<_> = runs.iter().map(Outcome::to_json).collect();
    let csv = as_csv(&results)?;
    let results = json!({ "suite": suite.name, "machine": machine, "limit_seconds": suite.limit, "results": results });
    let columns = columns::in_use(&suite.columns, outcomes);
    let sections = plot::sections(&columns, outcomes)?;
    let picture = sections.first().map(|section| section.to_svg(&suite.name)).transpose()?;
    let html = page(suite, &machine, runs, outcomes, &columns, sections)?;
    let page = folder.join("report.html");
    fs::create_dir_all(&folder)
        .and_then(|()| match picture {
            Some(picture) => fs::write(folder.join("plot.svg"), picture),
            // An earlier run's picture must not pass for this run's.
            None => fs::remove_file(folder.join("plot.svg")).or(Ok(())),
        })
        .and_then(|()| fs::write(folder.join("results.json"), format!("{results:#}\n")))
        .and_then(|()| fs::write(folder.join("results.csv"), csv))
        .and_then(|()| fs::write(&page, html))
        .with_context(|| {
            format!("cannot write to {}; give another folder with --out", folder.display())
        })?;
    Ok(page)
}

/// A row for each run, with a column for each key that occurs in any run.
fn as_csv(results: &[Value]) -> Result<Vec<u8>> {
    const FIRST: [&str; 6] = ["algo", "workload", "data", "dims", "window", "seed"];
    let keys = results.iter().flat_map(Value::as_object).flat_map(|object| object.keys());
    let others: BTreeSet<&str> =
        keys.map(String::as_str).filter(|key| !FIRST.contains(key)).collect();
    let (keys, mut csv) =
        (Vec::from_iter(FIRST.into_iter().chain(others)), csv::Writer::from_writer(Vec::new()));
    csv.write_record(&keys)?;
    for result in results {
        csv.write_record(keys.iter().map(|&key| match &result[key] {
            Value::Null => String::new(),
            // A spreadsheet would evaluate a file name such as =1+1.csv as a formula.
            Value::String(text) if text.starts_with(['=', '+', '-', '@']) => format!("'{text}"),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }))?;
    }
    Ok(csv.into_inner()?)
}

fn page(
    suite: &Suite,
    machine: &Machine,
    runs: &[Outcome],
    outcomes: &[Outcome],
    columns: &[&Column],
    sections: Vec<Section>,
) -> Result<String> {
    let workloads = runs.iter().map(|outcome| &outcome.job.workload);
    let seeds: BTreeSet<_> =
        workloads.filter(|it| it.source.is_synthetic()).map(|it| it.seed.to_string()).collect();
    let seeds = if seeds.is_empty() { "none".into() } else { Vec::from_iter(seeds).join(", ") };
    let name = escape(&suite.name);

    let mut html = format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>Skyline benchmark: {name}</title>\n\
         <style>{STYLE}</style>\n<h1>Skyline benchmark: {name}</h1>\n<p>{}.</p>\n",
        escape(&suite.about)
    );
    write_summary(&mut html, columns, outcomes)?;
    html += "<dl>";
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
    html += "<h2>What is measured</h2>\n<dl>";
    for column in columns {
        let definition = column.definition().unwrap_or_default();
        write!(html, "<dt>{}</dt><dd>{}</dd>", escape(&column.title), escape(&definition))?;
    }
    html += "</dl>\n";
    write_plots(&mut html, sections)?;
    write_table(&mut html, columns, outcomes)?;
    Ok(html + "</html>\n")
}

fn write_summary(html: &mut String, columns: &[&Column], outcomes: &[Outcome]) -> Result<()> {
    let headlines = summary::headlines(columns);
    *html += "<table class=\"standings\"><tr><th></th><th></th>";
    for column in &headlines {
        write!(html, "<th>{}, against the best</th>", escape(&column.heading()))?;
    }
    for algo in summary::algorithms(outcomes) {
        write!(
            html,
            "</tr>\n<tr><td>{}</td><td>{}</td>",
            escape(algo),
            summary::description(algo)
        )?;
        for column in &headlines {
            write!(html, "<td>{}</td>", summary::standing(algo, column, outcomes))?;
        }
    }
    *html += "</tr></table>\n<ul>";
    summary::method(outcomes)
        .iter()
        .try_for_each(|line| write!(html, "<li>{}</li>", escape(line)))?;
    Ok(writeln!(html, "</ul>")?)
}

fn write_plots(html: &mut String, sections: Vec<Section>) -> Result<()> {
    for (number, section) in sections.into_iter().enumerate() {
        if number == 0 {
            *html += "<h2>Plots</h2>\n<p>The plots under one heading share their axes. A vertical bar \
                      spans the seeds, and a run that timed out has no point.</p>\n";
        }
        write!(
            html,
            "<details open><summary>{}</summary>\n<p class=\"legend\">",
            escape(&section.title)
        )?;
        for (name, colour) in section.legend {
            write!(
                html,
                "<span><b style=\"color: {colour}\">&#9679;</b> {}</span> ",
                escape(&name)
            )?;
        }
        *html += "</p>\n";
        for (caption, svg) in section.plots {
            writeln!(html, "<figure><figcaption>{}</figcaption>{svg}</figure>", escape(&caption))?;
        }
        *html += "</details>\n";
    }
    Ok(())
}

fn write_table(html: &mut String, columns: &[&Column], outcomes: &[Outcome]) -> Result<()> {
    *html += "<h2>All results</h2>\n<table><thead><tr><th></th>";
    for column in columns {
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
            let cells = columns::cells(columns, outcome)
                .into_iter()
                .map(|cell| format!("<td>{}</td>", escape(&cell)));
            writeln!(html, "<tr>{}</tr>", cells.collect::<String>())?;
        }
        *html += "</tbody>\n";
    }
    *html += "</table>\n";
    Ok(())
}
