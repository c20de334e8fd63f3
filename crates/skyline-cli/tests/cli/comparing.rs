//! `skyline compare`.

use crate::feed::{Row, SCOPES, beats, feed, line, live, table};
use crate::{Folder, Outcome, assert_refused, printed, run, spawn};

fn compare(old: &str, new: &str, flags: &str) -> Outcome {
    let folder = Folder::with(&[("old", old.as_bytes()), ("new", new.as_bytes())]);
    let mut outcome = run(&folder.expand(&format!("compare @old @new {flags}")), "");
    outcome.stderr = outcome.stderr.replace(&folder.expand("@"), "");
    outcome
}

#[test]
fn each_row_of_both_skylines_has_the_status_of_its_definition() {
    for (scoping @ (scope, _), seed) in SCOPES.into_iter().cycle().zip(1..25) {
        // Some groups are on one side only.
        let side = |seed, count| {
            Vec::from_iter(feed(seed, count).into_iter().map(|mut row| {
                (row[2], row[3]) = (row[1] + row[2] % 4, row[3] + seed as i64 % 3 / 2);
                row
            }))
        };
        let (old, new, (units, percent)) =
            (side(seed, 90), side(seed + 100, 70), [(0, 0), (1, 0), (1, 25)][seed as usize % 3]);
        let [olds, news] = [&old, &new].map(|all| {
            let live = live(all, scoping);
            Vec::from_iter(live.iter().filter(|y| !live.iter().any(|x| beats(x, y))).copied())
        });
        let covers = |x: &Row, y: &Row| {
            x[3] == y[3] && x[1] <= y[1] + units && 100 * x[2] >= (100 - percent) * y[2]
        };
        let lines = |side: &str, rows: &[Row], others: &[Row], uncovered| -> String {
            let status =
                |y| match others.iter().filter(|x| covers(x, y)).map(|x| covers(y, x)).max() {
                    Some(is_mutual) => ["beaten", "matched"][usize::from(is_mutual)],
                    None => uncovered,
                };
            rows.iter().map(|row| format!("{side},{},{}\n", status(row), line(row))).collect()
        };
        let expected = lines("old", &olds, &news, "lost") + &lines("new", &news, &olds, "gained");
        let flags =
            format!("--min a --max b --by g --tolerance a={units},b={percent}% --check {scope}");
        let outcome = compare(&table(&old), &table(&new), &flags);
        assert_eq!(outcome.stdout, format!("_side,_status,{}{expected}", table(&[])), "{flags}");
        assert_eq!(outcome.status, if expected.contains("lost") { 3 } else { 0 });
    }
}

#[test]
fn the_summary_has_the_counts_the_volumes_and_a_verdict() {
    let (old, flags) = ("a,b\n1,4\n4,1\n", "--min a,b --reference a=5,b=5");
    let outcome = compare(old, "a,b\n1,3\n", flags);
    let said = "old (old): 2 rows on the skyline: 0 matched, 1 beaten, 1 lost\n\
                new (new): 1 row on the skyline: 0 matched, 0 beaten, 1 gained\n\
                hypervolume: 7 to 8 (+14%)\n\
                Mixed: the new skyline has lost 1 of 2 old rows, and gained 1.\n";
    assert_eq!((outcome.status, &*outcome.stderr), (0, said));
    for (new, verdict) in
        [(old, "No change"), ("a,b\n1,1\n", "Better"), ("a,b\n1,4\n", "Worse"), ("a,b\n", "Worse")]
    {
        assert!(compare(old, new, flags).stderr.lines().last().unwrap().starts_with(verdict));
    }
    let grouped = compare("g,a\nx,1\ny,1\n", "g,a\nx,1\nz,0\n", "--min a --by g").stderr;
    assert!(
        grouped.contains("lost 1 of 2 old rows in 1 of 3 groups (\"y\"), and gained 1"),
        "{grouped}"
    );
}

#[test]
fn the_sides_may_differ_in_format_notation_and_first_value() {
    let old = "day;price\n01.03.2024;1,5\n13.03.2024;0,5\n";
    let new = "{\"price\":0.5,\"day\":\"2024-03-14\",\"shop\":\"x\"}\n{\"price\":1.5,\"day\":\"2024-03-01\"}\n";
    let outcome = compare(old, new, "--min day,price");
    let statuses =
        |outcome: &Outcome| outcome.stdout.lines().skip(1).map(|it| &it[4..5]).collect::<String>();
    assert_eq!(statuses(&outcome), "mlbm", "{outcome:?}");
    assert!(
        outcome.stderr.contains("\"shop\", are not printed")
            && outcome.stderr.contains("holds dates")
    );
    assert_eq!(statuses(&compare(old, new, "--min day,price --tolerance day=1d")), "mmmm");

    let folder = Folder::with(&[("old.csv", old.as_bytes())]);
    printed(&folder.expand("compare @old.csv - --min day,price -o @both.parquet"), new);
    let lost = printed(
        &folder.expand("front @both.parquet --min price --where _status=lost --format jsonl"),
        "",
    );
    assert!(
        lost.starts_with("{\"_side\":\"old\",\"_status\":\"lost\",\"day\":\"2024-03-13\""),
        "{lost}"
    );
}

#[test]
fn groups_pair_up_however_a_format_spells_them() {
    let (old, new) =
        ("g,h,a\n1.0,True,1\n2024-01-01,x,1\n", "g,h,a\n1,true,1\n2024-01-01T00:00:00,x,1\n");
    assert_eq!(compare(old, new, "--min a --by g,h").stdout.matches("matched").count(), 4);
    let outcome = compare("g,a\n01,1\n001,1\n", "g,a\n1,1\n", "--min a --by g");
    assert!(!outcome.stdout.contains("matched"), "{outcome:?}");
}

#[test]
fn a_side_with_less_violation_covers_the_other() {
    let outcome = compare("a,c\n9,0\n", "a,c\n1,2\n", "--min a --violation c --check");
    assert_eq!(
        (outcome.status, &*outcome.stdout),
        (3, "_side,_status,a,c\nold,lost,9,0\nnew,beaten,1,2\n")
    );
    assert!(
        outcome.stderr.contains("no row is feasible") && outcome.stderr.contains("1 to 0"),
        "{outcome:?}"
    );
}

#[test]
fn a_closed_output_does_not_make_the_check_pass() {
    let folder = Folder::with(&[("new.csv", b"a\n2\n")]);
    let mut child = spawn(&folder.expand("compare - @new.csv --min a --check"));
    drop(child.stdout.take());
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), b"a\n1\n").unwrap();
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(3));
}

#[test]
fn the_plot_marks_the_lost_rows() {
    let folder =
        Folder::with(&[("old", b"n,a,b,secret\np,1,4,x\nq,4,1,x\n"), ("new", b"b,a,n\n3,1,r\n")]);
    printed(&folder.expand("compare @old @new --min a,b --label n --plot @p.svg"), "");
    let svg = folder.text("p.svg");
    assert!(
        svg.contains("<title>old, lost\nn: q") && svg.contains("<title>new, gained\nn: r\na: 1"),
        "{svg}"
    );
    assert!(svg.contains("1 lost, 1 gained") && !svg.contains("secret"));
}

#[test]
fn faults_name_their_side() {
    for (old, new, flags, status, message) in [
        ("a\n1\n", "a\nx\n", "", 1, "new, line 2"),
        ("b\n1\n", "a\n1\n", "", 2, "old, no column is called"),
        ("a\n$1\n", "a\n€1\n", "", 1, "currency"),
        ("a\n1\n", "a\n1\nNA\n", "--missing skip", 0, "new: skipped 1 row"),
        ("a\n1\n", "a\n1\n", "--top 1", 2, "`compare` cannot take --top"),
        ("a\n1\n", "a\n1\n", "--tolerance b=1", 2, "not compared by"),
        ("a\n1\n", "a\n1\n", "--reference b=1", 2, "not compared by"),
    ] {
        let outcome = compare(old, new, &format!("--min a {flags}"));
        assert!(outcome.status == status && outcome.stderr.contains(message), "{outcome:?}");
    }
    assert_refused("compare - - --min a", "", 2, "only one of OLD and NEW");
    assert_refused("compare - --min a", "", 2, "takes two inputs");
}
