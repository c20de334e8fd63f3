//! `--priority`, `--weights` and `--violation`.

use std::collections::BTreeSet;

use crate::feed::{Row, SCOPES, beats, feed, line, live, ranks, table};
use crate::{Folder, assert_refused, printed, rows, run};

const QUERY: &str = "--min a --max b --by g";

fn skyline(rows: &[Row], beats: impl Fn(&Row, &Row) -> bool) -> Vec<Row> {
    rows.iter().filter(|y| !rows.iter().any(|x| beats(x, y))).copied().collect()
}

fn lines(rows: &[Row]) -> Vec<String> {
    rows.iter().map(line).collect()
}

#[test]
fn priorities_and_weights_choose_from_each_groups_live_skyline() {
    for (scoping @ (scope, _), seed) in SCOPES.into_iter().cycle().zip(1..25) {
        // The rows lie near a line, so that the skylines are large.
        let all = Vec::from_iter(feed(seed, 150).into_iter().map(|mut row| {
            row[2] = row[1] + row[2] % 3;
            row
        }));
        let best = skyline(&live(&all, scoping), beats);
        let keep = |rows: &[Row], is_near: &dyn Fn(&Row, &Row) -> bool| -> Vec<Row> {
            rows.iter()
                .filter(|x| rows.iter().all(|y| x[3] != y[3] || is_near(x, y)))
                .copied()
                .collect()
        };
        let first = keep(&best, &|x, y| 100 * x[2] >= 50 * y[2]);
        let second = keep(&first, &|x, y| x[1] <= y[1] + 1);
        let outcome = run(&format!("front {QUERY} {scope} --priority b=50%,a=1"), table(&all));
        assert_eq!(outcome.stdout, table(&second), "{scope}");
        let (all_left, first, second) = (best.len(), first.len(), second.len());
        let said = format!(
            "{all_left} on the skyline, then {first} within 50% of the best b, then {second} within 1 of the best a"
        );
        assert!(outcome.stderr.contains(&said), "{outcome:?}");

        let sum = |x: &Row| {
            let range = |column: usize| {
                let values = || best.iter().filter(|y| y[3] == x[3]).map(|y| y[column]);
                (values().max().unwrap() - values().min().unwrap()).max(1)
            };
            2 * x[1] * range(2) - 3 * x[2] * range(1)
        };
        let winners = keep(&best, &|x, y| (sum(x), x[0]) <= (sum(y), y[0]));
        assert_eq!(
            rows(&format!("front {QUERY} {scope} --weights b=1.5"), table(&all)),
            lines(&winners),
            "{scope}"
        );
    }
}

/// The constraint is `id`, which the feed's offset makes negative in some rows.
fn constrained(seed: u64) -> Vec<Row> {
    let offset = [0, 1, 5][seed as usize % 3];
    Vec::from_iter(feed(seed, 120).into_iter().map(|mut row| {
        row[4] = row[4] / 6 + 1 - offset;
        row
    }))
}

fn beats_by_debs_rule(x: &Row, y: &Row) -> bool {
    (x[3] == y[3] && x[4].max(0) < y[4].max(0)) || (x[4].max(0) == y[4].max(0) && beats(x, y))
}

#[test]
fn constraints_come_first_in_every_answer() {
    for (scoping @ (scope, _), seed) in SCOPES.into_iter().cycle().zip(1..25) {
        let all = constrained(seed);
        let (live, query) = (live(&all, scoping), format!("{QUERY} --violation id"));
        let (ranks, best) = (ranks(&live, beats_by_debs_rule), skyline(&live, beats_by_debs_rule));
        let ask = |flags: &str| rows(&format!("{flags} {query} {scope}"), table(&all));

        let outcome = run(&format!("front {query} {scope}"), table(&all));
        assert_eq!(outcome.stdout, table(&best), "{scope}");
        assert_eq!(
            outcome.stderr.contains("no row is feasible"),
            best.iter().any(|row| row[4] > 0)
        );
        let ranked = |last| {
            let ranked = live.iter().zip(&ranks).filter(|(_, rank)| **rank <= last);
            Vec::from_iter(ranked.map(|(row, rank)| format!("{rank},{}", line(row))))
        };
        assert_eq!(
            (ask("front --rank"), ask("front --layers 3")),
            (ranked(999), ranked(3)),
            "{scope}"
        );
        let top = ask("front --top 4");
        for (row, rank) in live.iter().zip(&ranks) {
            let count = |last| {
                live.iter().zip(&ranks).filter(|it| it.0[3] == row[3] && *it.1 <= last).count()
            };
            let is_in = top.contains(&format!("{rank},{}", line(row)));
            assert!(if is_in { count(rank - 1) < 4 } else { count(*rank) > 4 }, "{scope}");
        }
        let sought = &live[live.len() / 2];
        let beating = best.iter().filter(|row| beats_by_debs_rule(row, sought));
        assert_eq!(ask(&format!("front --why n={}", sought[0])), Vec::from_iter(beating.map(line)));

        let covers = |g, cell: i64| {
            live.iter()
                .any(|it| it[4] <= 0 && it[3] == g && it[1] <= 1 + cell / 12 && it[2] > cell % 12)
        };
        let volume = |g| format!("{g},{}.0", (0..144).filter(|&cell| covers(g, cell)).count());
        let groups = BTreeSet::from_iter(live.iter().map(|row| row[3]));
        assert_eq!(
            BTreeSet::from_iter(ask("hypervolume --reference a=13,b=0")),
            groups.into_iter().map(volume).collect()
        );
    }
}

#[test]
fn a_watch_has_the_least_violating_rows_after_every_row() {
    // In these scopes every row arrives at once, and `_at` is its number.
    for (scoping @ (scope, _), seed) in
        [0, 3, 4].map(|it| SCOPES[it]).into_iter().cycle().zip(1..10)
    {
        let (all, mut members) = (constrained(seed), BTreeSet::new());
        let changes = rows(&format!("watch {QUERY} --violation id {scope}"), table(&all));
        for step in 1..=all.len() {
            for change in changes.iter().filter_map(|it| it.strip_prefix(&format!("{step},"))) {
                let row = change.splitn(4, ',').last().unwrap().to_owned();
                assert!(if change.starts_with('-') {
                    members.remove(&row)
                } else {
                    members.insert(row)
                });
            }
            assert_eq!(
                members,
                BTreeSet::from_iter(lines(&skyline(
                    &live(&all[..step], scoping),
                    beats_by_debs_rule
                )))
            );
        }
    }
}

#[test]
fn a_watch_under_constraints_resumes_and_says_when_no_row_is_feasible() {
    let (all, watch) = (
        table(&constrained(1)),
        format!("watch {QUERY} --time ts --lateness 2s --window 9s --violation"),
    );
    let half = all[..all.len() / 2].rfind('\n').unwrap() + 1;
    let folder =
        Folder::with(&[("log.csv", &all.as_bytes()[..half]), ("whole.csv", all.as_bytes())]);
    let resume = |name: &str, columns: &str| {
        folder.expand(&format!(
            "{watch} {columns} @{name}.csv -o @{name}.out --checkpoint @{name}.state"
        ))
    };
    printed(&resume("log", "id"), "");
    folder.append("log.csv", &all[half..]);
    assert_refused(&resume("log", "op"), "", 1, "another query");
    printed(&resume("log", "id"), "");
    printed(&resume("whole", "id"), "");
    assert_eq!(folder.text("log.out"), folder.text("whole.out"));

    let said = |input: &str| run("watch --min a --violation c --window 2", input).stderr;
    assert_eq!(said("a,c\n1,0\n0,1\n"), "");
    assert!(said("a,c\n1,0\n0,1\n0,2\n").contains("at the end, no row is feasible"));
    assert!(said("a,c\n0,1\n1,0\n").starts_with("an infeasible row has entered"));
}

#[test]
fn violations_add_up_their_positive_values() {
    let input = "a,c,d\n1,2,-9\n2,1,1\n3,0.5,2\n0,,0\n";
    assert_eq!(
        rows("front --min a --violation c,d --missing worst --rank", input),
        ["1,1,2,-9", "2,2,1,1", "3,3,0.5,2", "4,0,,0"]
    );
    assert_refused("front --min a --violation c,d", input, 1, "line 5, column \"c\"");
    assert_eq!(
        rows(
            "front --min a --violation failed",
            "{\"a\":1,\"failed\":true}\n{\"a\":2,\"failed\":false}\n"
        ),
        ["2,false"]
    );
    let growth = rows(
        "hypervolume --min a --violation c --reference a=9 --running",
        "a,c\n5,0\n1,1\n4,-1\n",
    );
    assert_eq!(growth, ["1,4.0", "3,5.0"]);
}

#[test]
fn slacks_take_the_units_of_their_columns() {
    let input = "day,took,id,n\n2024-01-01T00:00,1s,1000000000000000001,3\n2024-01-01T01:00,1500ms,1000000000000000002,2\n\
                 2024-01-01T01:01,2s,1200000000000000001,1\n";
    for step in ["day=1h", "took=0.5s", "took=50%", "id=1", "id=10%"] {
        let column = step.split('=').next().unwrap();
        let left = rows(&format!("front --min {column},n --priority {step},n"), input);
        assert!(left.len() == 1 && left[0].ends_with(",2"), "{step}: {left:?}");
    }
    for (step, message) in [
        ("day=1", "holds dates"),
        ("day=5%", "holds dates"),
        ("took=1", "holds durations"),
        ("n=1h", "holds numbers"),
    ] {
        assert_refused(&format!("front --min day,took,n --priority {step}"), input, 2, message);
    }
}

#[test]
fn choices_that_make_no_sense_are_refused() {
    for (flags, message) in [
        ("front --priority c", "not compared by a column called \"c\""),
        ("front --weights c=1", "not compared by a column called \"c\""),
        ("front --priority a=-1", "the slack \"-1\" must be"),
        ("front --weights a=-1", "0 or more"),
        ("front --weights a=nan", "0 or more"),
        ("front --weights a=1,a=2", "two values"),
        ("front --priority a --top 1", "cannot be used with"),
        ("front --weights a=1 --rank", "cannot be used with"),
        ("front --weights a=1 --priority a", "cannot be used with"),
        ("front --prefer c=x,y --priority c=1", "holds categories"),
        ("front --prefer c=x,y --prefer c=z,y --weights a=1", "the weight 0"),
        ("front --violation d", "no column is called \"d\""),
        ("watch --priority a", "`watch` cannot take --priority"),
        ("hypervolume --weights a=1", "cannot take --weights"),
    ] {
        assert_refused(&format!("{flags} --min a,b"), "a,b,c\n1,2,x\n", 2, message);
    }
}
