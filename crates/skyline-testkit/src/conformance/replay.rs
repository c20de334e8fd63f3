//! Plays one case on an algorithm and on the oracle, and compares them.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use skyline_core::algorithm::Algorithm;
use skyline_core::{Change, Error, Relation, RowId, Skyline, Window};

use super::case::{Arrival, Call, Case, with_batch};
use super::oracle::{Oracle, beats};

pub(super) type SubWindowQuery = fn(&Skyline, u64, u64) -> Option<Vec<RowId>>;

pub(super) fn replay(
    algorithm: impl Algorithm,
    case: &Case,
    query: Option<SubWindowQuery>,
) -> Result<(), String> {
    let mut skyline = Skyline::new(algorithm, case.relation(), case.window)
        .map_err(|error| format!("the query was refused: {error}"))?;
    let mut oracle = Oracle::new(case);
    let random = &mut Pcg64Mcg::seed_from_u64(case.calls.len() as u64);
    let restarts = if random.random_bool(0.3) { 3.0 / (3 + case.calls.len()) as f64 } else { 0.0 };
    let collections = if case.calls.len().is_multiple_of(4) { 17 } else { usize::MAX };
    let probes = case.calls.len().div_ceil(20);
    for (number, call) in case.calls.iter().enumerate() {
        if (number + 1).is_multiple_of(collections) {
            skyline.collect_garbage();
        }
        if random.random_bool(restarts) {
            skyline
                .restore(&skyline.checkpoint(&[]))
                .map_err(|error| format!("before call {number}: {error}"))?;
        }
        let probe = |skyline: &Skyline, oracle: &Oracle<'_>| {
            let Some(row) = call.rows().first().filter(|_| number % probes == 0) else {
                return Ok(());
            };
            oracle.check_members(skyline.iter())?;
            oracle.check_dominator(row, skyline.dominator(row.row(case.window)))
        };
        probe(&skyline, &oracle)
            .and_then(|()| compare(call, &mut skyline, &mut oracle))
            .and_then(|()| {
                query.map_or(Ok(()), |query| compare_sub_window(query, &skyline, &oracle, random))
            })
            .map_err(|fault| format!("call {number}: {fault}"))?;
    }
    Ok(())
}

/// Checks a static solver on the case's rows that have the empty group key, ignoring the window.
pub(super) fn solve_at_once(
    solve: impl Fn(&Relation, &[f64]) -> Result<Vec<usize>, Error>,
    case: &Case,
) -> Result<(), String> {
    let all = case.calls.iter().flat_map(Call::rows);
    let rows: Vec<&Arrival> = all.filter(|row| row.group.is_empty()).collect();
    let beaten = |own: usize| {
        (0..rows.len()).any(|other| other != own && beats(&case.judge, rows[other], rows[own]))
    };
    let expected: Vec<usize> = (0..rows.len()).filter(|&own| !beaten(own)).collect();
    match solve(
        &case.relation(),
        &rows.iter().flat_map(|row| row.values.clone()).collect::<Vec<_>>(),
    ) {
        Ok(found) if found == expected => Ok(()),
        found => Err(format!("the skyline is {found:?}, but should be {expected:?}")),
    }
}

fn compare_sub_window(
    query: SubWindowQuery,
    skyline: &Skyline,
    oracle: &Oracle<'_>,
    random: &mut Pcg64Mcg,
) -> Result<(), String> {
    let n1 = random.random_range(
        1..=match skyline.window() {
            Window::Count(length) | Window::Time(length) => length,
            _ => skyline.arrivals() + 2,
        },
    );
    let n2 = if random.random() { 0 } else { random.random_range(0..n1) };
    match (query(skyline, n1, n2), oracle.of_ages(skyline.now(), n2..n1)) {
        (Some(found), expected) if found != expected => {
            Err(format!("the query ({n1}, {n2}) gives {found:?}, but should be {expected:?}"))
        }
        _ => Ok(()),
    }
}

fn compare<'a>(
    call: &'a Call,
    skyline: &mut Skyline,
    oracle: &mut Oracle<'a>,
) -> Result<(), String> {
    oracle.changes.clear();
    match call {
        Call::Push(row) => oracle.arrive(row),
        Call::Batch(rows) => rows.iter().for_each(|row| oracle.arrive(row)),
        Call::Advance(time) => oracle.advance(*time),
    }

    let (arrivals_before, retained_before) = (skyline.arrivals(), skyline.retained());
    let was_known = |id: RowId| id > arrivals_before || retained_before.binary_search(&id).is_ok();
    let changes = play(call, skyline).map_err(|error| format!("refused: {error}"))?;
    let changes = changes.to_vec();
    oracle.check_changes(&changes)?;

    let members = skyline.members();
    if !members.iter().eq(&oracle.skyline) || skyline.len() != members.len() {
        return Err(format!("the members are {members:?}, but should be {:?}", oracle.skyline));
    }
    let retained = skyline.retained();
    if retained.len() != skyline.retained_len() || !retained.is_sorted_by(|a, b| a < b) {
        return Err(format!("it counts {} retained rows: {retained:?}", skyline.retained_len()));
    }
    if let Some(id) = members.iter().find(|id| retained.binary_search(id).is_err()) {
        return Err(format!("member {id} is not listed as retained"));
    }
    match changes.iter().map(Change::row).chain(retained).find(|&id| !was_known(id)) {
        Some(id) => Err(format!("row {id} was not listed as retained, and has returned")),
        None => Ok(()),
    }
}

fn play<'a>(call: &Call, skyline: &'a mut Skyline) -> Result<&'a [Change], Error> {
    let window = skyline.window();
    match call {
        Call::Advance(time) => skyline.advance(*time),
        Call::Push(row) => skyline.push(row.row(window)),
        Call::Batch(rows) => with_batch(rows, window, |batch| skyline.push_batch(batch)),
    }
}
