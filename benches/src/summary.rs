//! What a reader should know before looking at any figure.

use crate::columns::{Column, Unit};
use crate::outcome::{Outcome, by_workload, median, to_best};
use crate::settings::Settings;
use crate::workload::Kind;

/// How the answers were checked and the rows pushed, and how far to trust the times.
pub(crate) fn method(outcomes: &[Outcome]) -> Vec<String> {
    let answers =
        |rivals: &&[Outcome]| rivals.iter().filter(|it| it.figures.checksum.is_some()).count();
    let is_program = |outcome: &Outcome| outcome.job.workload.kind == Kind::Program;
    let answered =
        || by_workload(outcomes).filter(|rivals| answers(rivals) > 0 && !is_program(&rivals[0]));
    let (checked, all) =
        (answered().filter(|rivals| answers(rivals) > 1).count(), answered().count());
    let any = |is_so: &dyn Fn(&Outcome) -> bool| outcomes.iter().any(is_so);
    let has_times = any(&|it| it.figures.get("ns_per_row").is_some());
    let lines = [
        (all > 0).then(|| match all - checked {
            0 => "Answers were cross-checked: on every workload, all that finished gave the same checksum.".into(),
            alone => format!(
                "Answers were cross-checked by checksum on {checked} of {all} workloads. On {alone}, only one algorithm finished."
            ),
        }),
        any(&is_program).then(|| "Every output of the program was checked against the library.".into()),
        any(&|it| it.job.algo == "engine").then(|| "\"engine\" is this project's own SIMD algorithm. We wrote the published ones too.".into()),
        (has_times && any(&|it| it.job.workload.kind == Kind::Stream && !it.job.workload.single)).then(|| {
            "Rows go in batches of thousands unless a column or a title says otherwise, which favours the engine.".into()
        }),
        has_times.then(|| match outcomes[0].seeds.len() {
            1 => "This is one seed. Give --seed 1,2,3 before you quote a ratio.".into(),
            seeds => format!("Figures are the medians of {seeds} seeds."),
        }),
        any(&|it| it.figures.metrics.keys().any(|name| name.ends_with("_is_unsure")))
            .then(|| "A ratio with ~ is one that the noise could reverse.".into()),
    ];
    lines.into_iter().flatten().collect()
}

/// The columns by which the summary ranks the algorithms: the times, or else the first column, in
/// which less must be better.
pub(crate) fn headlines<'a>(columns: &[&'a Column]) -> Vec<&'a Column> {
    let times: Vec<_> = columns.iter().copied().filter(|column| column.is_time_of_run()).collect();
    if times.is_empty() { columns.iter().copied().take(1).collect() } else { times }
}

/// How an algorithm did by one measure, against the best on each workload where it has a rival.
pub(crate) fn standing(algo: &str, column: &Column, outcomes: &[Outcome]) -> String {
    let ratio = |rivals: &[Outcome]| {
        let own = rivals.iter().position(|it| it.job.algo == algo && rivals.len() > 1)?;
        to_best(rivals, |figures| column.value(figures))[own]
    };
    let ratios: Vec<f64> = by_workload(outcomes).filter_map(ratio).collect();
    let lacks_it =
        |it: &&Outcome| it.job.algo == algo && it.timed_out && column.value(&it.figures).is_none();
    let stopped = Some(outcomes.iter().filter(lacks_it).count()).filter(|&count| count > 0);
    let ranked = ratios.iter().copied().reduce(f64::max).map(|worst| {
        let (wins, count) = (ratios.iter().filter(|&&ratio| ratio == 1.0).count(), ratios.len());
        let [typical, worst] = [median(ratios), worst].map(|ratio| Unit::Ratio.show(ratio));
        format!("best in {wins} of {count}, median {typical}, worst {worst}")
    });
    Vec::from_iter(ranked.into_iter().chain(stopped.map(|count| format!("timed out in {count}"))))
        .join("; ")
}

/// The distinct algorithm names, in order of first appearance.
pub(crate) fn algorithms(outcomes: &[Outcome]) -> Vec<&str> {
    let mut names = Vec::new();
    for Outcome { job, .. } in outcomes {
        names.extend((!names.contains(&&*job.algo)).then_some(&*job.algo));
    }
    names
}

pub(crate) fn description(algo: &str) -> &'static str {
    match Settings::of(algo).0 {
        "engine" => "Ours: SIMD scans and batch joins",
        "eager" => "Eager, by Tao and Papadias",
        "lazy" if algo == "lazy" => "Lazy, by Tao and Papadias, with our pruning",
        "lazy" => "Lazy, by Tao and Papadias",
        "lookout" => "LookOut, by Morse, Patel and Grosky",
        "sdrs" if algo == "sdrs" => "SDRS, by Xin and others, with our list",
        "sdrs" => "SDRS, by Xin and others",
        "dcrs" => "Our baseline in the manner of DCRS",
        "min-cost" | "max-gain" => "A greedy planner, by Gupta and Ramamritham",
        "annealing" => "Our planner, by simulated annealing",
        "annealing-weighted" => "The same, counting additions too",
        "adaptive" => "Annealing, with replanning",
        "exhaustive" => "The best plan by the cost model",
        "naive" => "Brute force",
        stars if stars.starts_with("stars") => "STARS, by Sarkas and others",
        _ => "",
    }
}
