//! Compares STARS's minmax mapping with the best and the worst mapping by a pair of columns, as the
//! STARS technical report does.

use crate::figures::Figures;

type Measure = fn(&Figures) -> Option<f64>;

const MEASURES: [(&str, Measure); 2] = [
    ("time", |figures| Some(figures.get("update_time")? / figures.get("counted_rows")?)),
    ("tested", |figures| Some(figures.get("mending_tests")? / figures.get("mending_members")?)),
];

/// Adds `time_to_best_pair`, `tested_to_worst_pair` and so on to the figures of `stars-minmax`, if
/// the run of every pair has finished.
pub(crate) fn compare<'a>(rivals: impl Iterator<Item = (&'a str, &'a mut Figures)>) {
    let (mut minmax, mut pairs) = (None, Vec::new());
    for (algo, figures) in rivals {
        match algo.strip_prefix("stars-") {
            Some("minmax") => minmax = Some(figures),
            Some(pair) if pair.starts_with(|c: char| c.is_ascii_digit()) => pairs.push(figures),
            _ => {}
        }
    }
    let Some(minmax) = minmax.filter(|_| !pairs.is_empty()) else { return };
    for (name, measure) in MEASURES {
        let of_pairs: Option<Vec<f64>> = pairs.iter().map(|figures| measure(figures)).collect();
        if let Some((own, of_pairs)) = measure(minmax).zip(of_pairs) {
            minmax.set(
                &format!("{name}_to_best_pair"),
                own / of_pairs.iter().copied().fold(f64::MAX, f64::min),
            );
            minmax.set(
                &format!("{name}_to_worst_pair"),
                own / of_pairs.iter().copied().fold(0.0, f64::max),
            );
        }
    }
}
