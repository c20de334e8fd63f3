//! What jobs report, and how the reports of one workload compare.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::workload::{Job, Kind, Pass};

/// All that a job has measured so far.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Figures {
    pub(crate) metrics: BTreeMap<String, f64>,
    /// Of the answer: the whole change stream, or the static skyline.
    pub(crate) checksum: Option<u64>,
}

impl Figures {
    pub(crate) fn set(&mut self, name: &str, value: f64) {
        self.metrics.insert(name.into(), value);
    }

    pub(crate) fn get(&self, name: &str) -> Option<f64> {
        self.metrics.get(name).copied()
    }

    /// Passes them to the parent process, which also starts the time limit anew.
    pub(crate) fn send(&self) -> Result<()> {
        Ok(writeln!(io::stdout(), "{}", serde_json::to_string(self)?)?)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub(crate) job: Job,
    /// Those of the runs that finished. A run that was stopped leaves none.
    pub(crate) figures: Figures,
    pub(crate) timed_out: bool,
}

impl Outcome {
    pub(crate) fn to_json(&self) -> Value {
        let workload = &self.job.workload;
        let mut object = json!({
            "algo": self.job.algo,
            "workload": workload.to_string(),
            "data": workload.source.name(),
            "dims": workload.relation.width(),
            "window": workload.window_rows().map_or(json!(workload.length), Value::from),
            "seed": workload.source.is_synthetic().then_some(workload.seed),
            "timed_out": self.timed_out,
            "ns_per_row": null,
            "skyline": null,
            "checksum": self.figures.checksum.map(|checksum| format!("{checksum:016x}")),
        });
        if workload.kind == Kind::Stream {
            object["retained"] = Value::Null;
        }
        for (name, &value) in &self.figures.metrics {
            object[name] =
                if value == value as i64 as f64 { json!(value as i64) } else { json!(value) };
        }
        object
    }

    /// Whether the time limit is why it has no timing.
    pub(crate) fn lost_speed(&self) -> bool {
        self.timed_out
            && self.job.workload.passes.contains(&Pass::Speed)
            && self.figures.get("ns_per_row").is_none()
    }
}

pub(crate) fn by_workload(outcomes: &[Outcome]) -> impl Iterator<Item = &[Outcome]> {
    outcomes.chunk_by(|a, b| a.job.workload == b.job.workload)
}

/// Checks that the algorithms agree on each workload, and adds the metrics that compare them.
pub(crate) fn compare(outcomes: &mut [Outcome]) -> Result<()> {
    for rivals in outcomes.chunk_by_mut(|a, b| a.job.workload == b.job.workload) {
        let mut finished = rivals.iter().filter(|outcome| outcome.figures.checksum.is_some());
        if let Some(first) = finished.next()
            && let Some(other) =
                finished.find(|other| other.figures.checksum != first.figures.checksum)
        {
            let (a, b, workload) = (&first.job.algo, &other.job.algo, &first.job.workload);
            bail!(
                "{a} and {b} give different answers on {workload}, so no timing is shown; please report this"
            );
        }
        let times = rivals.iter().filter_map(|outcome| outcome.figures.get("ns_per_row"));
        let best = times.fold(f64::INFINITY, f64::min);
        for Outcome { figures, .. } in rivals {
            if let Some(time) = figures.get("ns_per_row") {
                figures.set("rows_per_second", (1e9 / time).round());
                figures.set("ratio_to_best", time / best);
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::options::Options;
    use crate::suite::Suite;

    #[test]
    fn differing_checksums_fail_but_a_missing_one_does_not() {
        let options = Options::parse_from(["bench", "--dims", "2", "--algo", "engine,eager,lazy"]);
        let jobs = Suite::chosen(&options).unwrap().jobs(&options).unwrap();
        let compared = |checksums: [Option<u64>; 3]| {
            let outcome = |(job, checksum): (&Job, _)| Outcome {
                job: job.clone(),
                figures: Figures { checksum, ..Figures::default() },
                timed_out: false,
            };
            compare(&mut jobs.iter().zip(checksums).map(outcome).collect::<Vec<_>>())
        };
        assert!(compared([Some(1), None, Some(1)]).is_ok());
        let error = compared([None, Some(1), Some(2)]).unwrap_err().to_string();
        assert!(error.starts_with("eager and lazy give different answers"), "{error}");
    }
}
