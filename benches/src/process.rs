//! Runs each job in a process of its own, and stops it at the time limit.

use std::env;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};

use crate::failure::usage;
use crate::figures::Figures;
use crate::outcome::Outcome;
use crate::python;
use crate::workload::Job;

/// Runs the jobs one after another, with a time limit of `limit` seconds a run. `program` is the
/// path of the `skyline` program, if the runner has built it.
pub(crate) fn run_all(jobs: &[Job], limit: f64, program: Option<&Path>) -> Result<Vec<Outcome>> {
    let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {elapsed} {wide_msg}")?;
    let progress = ProgressBar::new(jobs.len() as u64).with_style(style);
    let mut outcomes = Vec::new();
    for (number, job) in jobs.iter().enumerate() {
        let title = format!("{} on {}", job.algo, job.workload);
        if progress.is_hidden() {
            eprintln!("[{}/{}] {title}", number + 1, jobs.len());
        }
        progress.set_message(title);
        let outcome = run(number, job, Duration::from_secs_f64(limit), program);
        outcomes.push(outcome.inspect_err(|_| progress.finish_and_clear())?);
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(outcomes)
}

fn run(number: usize, job: &Job, limit: Duration, program: Option<&Path>) -> Result<Outcome> {
    let mut child = Command::new(env::current_exe()?)
        .arg(format!("--job={number}"))
        .args(program.iter().flat_map(|path| ["--program".as_ref(), path.as_os_str()]))
        .args(env::args_os().skip(1))
        .envs([python::importable()])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start a run")?;
    let (stdout, mut stderr) = child.stdout.take().zip(child.stderr.take()).context("no pipes")?;
    let (send, lines) = mpsc::channel();
    thread::spawn(move || {
        BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| send.send(line))
    });
    let complaint = thread::spawn(move || {
        let mut text = String::new();
        stderr.read_to_string(&mut text).map_or(String::new(), |_| text)
    });

    // The first line says that the rows are loaded. Loading does not count against the limit.
    let mut last = lines.recv().ok();
    let timed_out = loop {
        match lines.recv_timeout(limit) {
            Ok(line) => last = Some(line),
            Err(error) => break error == RecvTimeoutError::Timeout,
        }
    };
    if timed_out {
        stop(&mut child)?;
    }
    let status = child.wait()?;
    if !timed_out && !status.success() {
        let complaint = complaint.join().unwrap_or_default();
        return Err(match (complaint.trim_end().strip_prefix("error: "), status.code()) {
            (Some(message), Some(2)) => usage(message),
            (Some(message), _) => anyhow!("{message}"),
            (None, _) => anyhow!("{} failed on {} ({status}): {complaint}", job.algo, job.workload),
        });
    }
    let figures = last.map_or(Ok(Figures::default()), |line| serde_json::from_str(&line))?;
    Ok(Outcome::new(job.clone(), figures, timed_out))
}

/// Kills a job's process and, where `pkill` is available, its children. A surviving child would
/// compete with the next job for the processor.
fn stop(child: &mut Child) -> Result<()> {
    let _ = Command::new("pkill").args(["-KILL", "-P", &child.id().to_string()]).output();
    Ok(child.kill()?)
}
