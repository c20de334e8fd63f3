//! Compares the algorithms' results on each workload, and combines the results of several seeds.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::figures::Figures;
use crate::mappings;
use crate::workload::{Job, Kind, Pass};

/// The least factor by which a time is assumed to be uncertain, however steady it looks: with one
/// seed, and with several. One seed's runs are too close in time to reveal a machine's slow spells.
const LEAST_NOISE: [f64; 2] = [1.5, 1.1];

/// The prefixes of the timing metrics' names: for batches, and for single pushes.
const TIMINGS: [&str; 2] = ["", "single_"];

#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub(crate) job: Job,
    /// The figures of the runs that finished; a run that timed out adds none. Once several seeds
    /// have been combined, these are the medians.
    pub(crate) figures: Figures,
    /// The figures of each seed. Empty until `over_seeds` has combined the seeds.
    pub(crate) seeds: Vec<Figures>,
    pub(crate) timed_out: bool,
}

impl Outcome {
    /// The outcome of one run.
    pub(crate) fn new(job: Job, mut figures: Figures, timed_out: bool) -> Self {
        for timing in TIMINGS {
            if let Some(time) = figures.get(&format!("{timing}ns_per_row")) {
                figures.set(&format!("{timing}rows_per_second"), (1e9 / time).round());
            }
        }
        Self { job, figures, seeds: Vec::new(), timed_out }
    }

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
        if let Some(strength) = workload.strength {
            object["strength"] = strength.into();
        }
        if workload.kind == Kind::Stream {
            object["retained"] = Value::Null;
        }
        for (name, &value) in &self.figures.metrics {
            object[name] =
                if value == value as i64 as f64 { json!(value as i64) } else { json!(value) };
        }
        object
    }

    /// The least and the greatest value over the seeds.
    pub(crate) fn range(&self, value: impl Fn(&Figures) -> Option<f64>) -> Option<(f64, f64)> {
        let values = self.seeds.iter().filter_map(value).map(|value| (value, value));
        values.reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
    }

    /// The fastest and the slowest time per row: over the seeds, or with one seed over its repeated
    /// runs. One seed with a single run has no slowest time.
    fn times_seen(&self, timing: &str) -> Option<(f64, Option<f64>)> {
        let (low, high) = self.range(|figures| figures.get(&format!("{timing}ns_per_row")))?;
        let slowest = || self.figures.get(&format!("{timing}slowest_ns_per_row"));
        Some((low, if self.seeds.len() > 1 { Some(high) } else { slowest() }))
    }

    /// Whether the job timed out before its speed pass had produced a time.
    pub(crate) fn lost_speed(&self) -> bool {
        self.timed_out
            && self.job.workload.passes.contains(&Pass::Speed)
            && self.figures.get("ns_per_row").is_none()
    }
}

pub(crate) fn by_workload(outcomes: &[Outcome]) -> impl Iterator<Item = &[Outcome]> {
    outcomes.chunk_by(|a, b| a.job.workload == b.job.workload)
}

/// Checks that the algorithms agree on each workload.
pub(crate) fn cross_check(outcomes: &[Outcome]) -> Result<()> {
    for rivals in by_workload(outcomes) {
        let mut finished = rivals.iter().filter(|outcome| outcome.figures.checksum.is_some());
        if let Some(first) = finished.next()
            && let Some(other) =
                finished.find(|other| other.figures.checksum != first.figures.checksum)
        {
            let (a, b, workload) = (&first.job.algo, &other.job.algo, &first.job.workload);
            bail!(
                "{a} and {b} give different answers on {workload} with seed {}, so no timing is \
                 shown; if both are ours, please report this",
                workload.seed
            );
        }
    }
    Ok(())
}

/// Each rival's value, as a multiple of the least.
pub(crate) fn to_best(
    rivals: &[Outcome],
    value: impl Fn(&Figures) -> Option<f64>,
) -> Vec<Option<f64>> {
    let values = rivals.iter().map(|it| value(&it.figures));
    let best = values.clone().flatten().fold(f64::INFINITY, f64::min);
    values.map(|own| own.filter(|_| best > 0.0).map(|own| own / best)).collect()
}

fn add_ratios(rivals: &mut [Outcome]) {
    for timing in TIMINGS {
        let metric = format!("{timing}ns_per_row");
        let ratios = to_best(rivals, |figures| figures.get(&metric));
        for (Outcome { figures, .. }, ratio) in rivals.iter_mut().zip(ratios) {
            ratio.into_iter().for_each(|it| figures.set(&format!("{timing}ratio_to_best"), it));
        }
    }
}

/// Combines each job's outcomes over the seeds into medians. `runs` holds all the jobs of the first
/// seed, then all those of the second, and so on. A figure that some seed lacks is left out, since
/// the median of the other seeds would flatter the algorithm. The ratios and the spread are worked out from all
/// the seeds, and each run gains them too.
pub(crate) fn over_seeds(runs: &mut [Outcome], seeds: usize) -> Vec<Outcome> {
    let combine = |number: usize| {
        let own: Vec<&Outcome> = runs.iter().skip(number).step_by(runs.len() / seeds).collect();
        let mut figures = Figures { checksum: own[0].figures.checksum, ..Figures::default() };
        figures.checksum =
            figures.checksum.filter(|_| own.iter().all(|run| run.figures.checksum.is_some()));
        for name in BTreeSet::from_iter(own.iter().flat_map(|run| run.figures.metrics.keys())) {
            if let Some(values) = own.iter().map(|run| run.figures.get(name)).collect() {
                figures.set(name, median(values));
            }
        }
        let (timed_out, job) = (own.iter().any(|run| run.timed_out), own[0].job.clone());
        Outcome {
            job,
            figures,
            seeds: own.iter().map(|run| run.figures.clone()).collect(),
            timed_out,
        }
    };
    let mut outcomes: Vec<Outcome> = (0..runs.len() / seeds).map(combine).collect();
    for rivals in outcomes.chunk_by_mut(|a, b| a.job.workload == b.job.workload) {
        add_ratios(rivals);
        TIMINGS.into_iter().for_each(|timing| add_noise(rivals, timing));
        mappings::compare(
            rivals.iter_mut().map(|outcome| (&*outcome.job.algo, &mut outcome.figures)),
        );
    }
    for (run, combined) in runs.iter_mut().zip(outcomes.iter().cycle()) {
        for (name, &value) in &combined.figures.metrics {
            run.figures.metrics.entry(name.clone()).or_insert(value);
        }
    }
    outcomes
}

pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// Adds the spread of each algorithm's time. Marks its ratio to the best as unsure if its fastest
/// time is no worse than the winner's slowest, since noise could then reverse their order.
fn add_noise(rivals: &mut [Outcome], timing: &str) {
    let ratio = format!("{timing}ratio_to_best");
    let Some(best) = rivals.iter().position(|it| it.figures.get(&ratio) == Some(1.0)) else {
        return;
    };
    let Some((low, high)) = rivals[best].times_seen(timing) else { return };
    let least_noise = LEAST_NOISE[usize::from(rivals[best].seeds.len() > 1)];
    let worst_of_best = high.unwrap_or(low).max(low * least_noise);
    for (number, outcome) in rivals.iter_mut().enumerate() {
        let (Some(time), Some((low, high))) =
            (outcome.figures.get(&format!("{timing}ns_per_row")), outcome.times_seen(timing))
        else {
            continue;
        };
        high.into_iter()
            .for_each(|high| outcome.figures.set(&format!("{timing}spread"), (high - low) / time));
        if number != best && low <= worst_of_best {
            outcome.figures.set(&format!("{ratio}_is_unsure"), 1.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::options::Options;
    use crate::suite::Suite;

    fn jobs() -> Vec<Job> {
        let options = Options::parse_from(["bench", "--dims", "2", "--algo", "engine,eager,lazy"]);
        Suite::chosen(&options).unwrap().jobs(&options, 1).unwrap()
    }

    fn run(job: &Job, figures: Figures) -> Outcome {
        Outcome::new(job.clone(), figures, false)
    }

    #[test]
    fn seeds_give_the_median_the_spread_and_a_mark_where_their_times_overlap() {
        let times = [10.0, 13.0, 50.0, 30.0, 33.0, 60.0, 11.0, 45.0, 55.0];
        let timed = |(job, time): (&Job, f64)| {
            run(job, Figures { metrics: [("ns_per_row".into(), time)].into(), checksum: None })
        };
        let outcomes =
            over_seeds(&mut Vec::from_iter(jobs().iter().cycle().zip(times).map(timed)), 3);
        let of_all = |metric| outcomes.iter().map(|it| it.figures.get(metric)).collect::<Vec<_>>();
        assert_eq!(of_all("ratio_to_best"), [1.0, 3.0, 5.0].map(Some));
        assert_eq!(of_all("spread"), [20.0 / 11.0, 32.0 / 33.0, 10.0 / 55.0].map(Some));
        assert_eq!(of_all("ratio_to_best_is_unsure"), [None, Some(1.0), None]);
    }

    #[test]
    fn differing_checksums_fail_but_a_missing_one_does_not() {
        let compared = |checksums: [Option<u64>; 3]| {
            let outcome = |(job, checksum)| run(job, Figures { checksum, ..Figures::default() });
            cross_check(&jobs().iter().zip(checksums).map(outcome).collect::<Vec<_>>())
        };
        assert!(compared([Some(1), None, Some(1)]).is_ok());
        let error = compared([None, Some(1), Some(2)]).unwrap_err().to_string();
        assert!(error.starts_with("eager and lazy give different answers"), "{error}");
    }
}
