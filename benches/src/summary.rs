//! What a reader should know before looking at any figure.

use crate::columns::Unit;
use crate::outcome::{Outcome, TIMINGS, by_workload, median};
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

/// A line for each algorithm: its name, what it is, and its ratios to the best, in batches and one by one.
pub(crate) fn standings(outcomes: &[Outcome]) -> Vec<[String; 4]> {
    let line = |algo: &str| {
        let own = || outcomes.iter().filter(|it| it.job.algo == algo);
        let [batches, single] = TIMINGS.map(|timing| {
            let ratios: Vec<f64> =
                own().filter_map(|it| it.figures.get(&format!("{timing}ratio_to_best"))).collect();
            let Some(worst) = ratios.iter().copied().reduce(f64::max) else { return String::new() };
            let (wins, count) =
                (ratios.iter().filter(|&&ratio| ratio == 1.0).count(), ratios.len());
            let [typical, worst] = [median(ratios), worst].map(|ratio| Unit::Ratio.show(ratio));
            format!("fastest in {wins} of {count}; median {typical}, worst {worst}")
        });
        let stopped = match own().filter(|it| it.lost_speed()).count() {
            0 => String::new(),
            count => format!("{}timed out in {count}", if batches.is_empty() { "" } else { "; " }),
        };
        [algo.into(), description(algo).into(), batches + &stopped, single]
    };
    algorithms(outcomes).into_iter().map(line).collect()
}

/// Each once, in order.
pub(crate) fn algorithms(outcomes: &[Outcome]) -> Vec<&str> {
    let mut names = Vec::new();
    for Outcome { job, .. } in outcomes {
        names.extend((!names.contains(&&*job.algo)).then_some(&*job.algo));
    }
    names
}

fn description(algo: &str) -> &'static str {
    match Settings::of(algo).0 {
        "engine" => "Ours: SIMD scans and batch joins",
        "eager" => "Eager, by Tao and Papadias",
        "lazy" => "Lazy, by Tao and Papadias",
        "lookout" => "LookOut, by Morse, Patel and Grosky",
        "sdrs" => "SDRS, for reverse skylines, by Xin and others",
        "dcrs" => "Our baseline in the manner of DCRS",
        "naive" => "Brute force",
        stars if stars.starts_with("stars") => "STARS, for categories, by Sarkas and others",
        _ => "",
    }
}
