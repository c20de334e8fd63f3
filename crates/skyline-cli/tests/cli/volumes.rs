//! `hypervolume --running` and `--samples`.

use std::io::{BufRead, BufReader, Write};

use crate::{Folder, assert_refused, printed, rows, run, spawn};

#[test]
fn a_running_volume_is_that_of_each_prefix_that_makes_it_grow() {
    let row = |n: u32| format!("{},{},{},{}\n", n % 2, n * 7 % 9, n * 11 % 13, 30 - n + n * 5 % 7);
    let table = |count| format!("g,a,b,c\n{}", String::from_iter((0..count).map(row)));
    let command = "hypervolume --min a,c --max b --by g";
    let chosen = run(command, table(30)).stderr.replace("reference: ", "--reference ");
    let given = "--reference a=8,b=1,c=35";
    for (flag, reference) in [(given, given), ("", &*chosen)] {
        let (mut expected, mut before) = (Vec::new(), Vec::new());
        for count in 1..=30 {
            let now = rows(&format!("{command} {reference}"), table(count));
            let grown = now.iter().filter(|it| !before.contains(*it) && !it.ends_with(",0.0"));
            expected.extend(grown.map(|it| format!("{count},{it}")));
            before = now;
        }
        let found = rows(&format!("{command} {flag} --running"), table(30));
        let folder = Folder::with(&[("in", table(30).as_bytes())]);
        assert_eq!(rows(&folder.expand(&format!("{command} {flag} --running @in")), ""), found);
        let rounded = |line: &String| {
            line.rsplit_once(',')
                .map(|(start, it)| format!("{start},{:.6}", it.parse::<f64>().unwrap()))
        };
        let [found, mut expected] =
            [found, expected].map(|lines| Vec::from_iter(lines.iter().map(rounded)));
        expected
            .dedup_by_key(|it| it.as_ref().map(|line| line.split_once(',').unwrap().1.to_owned()));
        assert!(found.len() > 8 && found == expected, "{found:?} {expected:?}");
    }
}

#[test]
fn a_pipe_is_answered_row_by_row() {
    let mut child = spawn("hypervolume --min a --reference a=9 --running");
    child.stdin.as_mut().unwrap().write_all(b"a\n7\n8\n5\n").unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.take(3).eq(["_row,hypervolume", "1,2.0", "3,4.0"]));
    drop(child.stdin.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn odd_inputs_have_a_running_volume_or_a_reason() {
    let command = "hypervolume --min a --reference a=9 --running";
    assert_eq!(printed(command, "a\n"), "_row,hypervolume\n");
    assert_eq!(
        printed(&format!("{command} --format jsonl"), "a\ninf\n8\n"),
        "{\"_row\":2,\"hypervolume\":1.0}\n"
    );
    assert!(run(command, "a\n9\n").stderr.contains("no row is better"));
    assert_refused(command, "a\n-inf\n", 1, "infinitely good");
    assert_refused(command, "n,a\nx,5\ny,6\nTotal,1\n", 1, "--doubtful skip");
    assert_refused(&format!("{command} --window 5"), "a\n1\n", 2, "no window");
    assert_refused(&format!("{command} --samples 5"), "a\n1\n", 2, "cannot be used with");
}

#[test]
fn past_the_limit_there_is_an_estimate() {
    let row = |row: usize| {
        Vec::from_iter((0..31).map(|column| if row == column { "1" } else { "0" })).join(",")
    };
    let table = Vec::from_iter((0..31).map(row)).join("\n");
    let each =
        |ending: &str| Vec::from_iter((1..=31).map(|column| format!("{column}{ending}"))).join(",");
    let command = format!("hypervolume --no-header --min {} --reference {}", each(""), each("=2"));
    assert_refused(&command, &table, 1, "--samples");
    let estimate: f64 = rows(&format!("{command} --samples 20000"), &table)[0].parse().unwrap();
    assert!((estimate / 2f64.powi(31) - 1.0).abs() < 0.02, "{estimate}");
}
