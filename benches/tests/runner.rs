//! The runner, run as a user runs it. No test looks at how long anything took.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::{TempDir, tempdir};

fn bench(folder: &TempDir, arguments: &str) -> Output {
    let mut runner = Command::new(env!("CARGO_BIN_EXE_skyline-bench"));
    runner
        .args(["--out", "."])
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .output()
        .unwrap()
}

fn results(folder: &TempDir, arguments: &str) -> Vec<Value> {
    let output = bench(folder, &format!("{arguments} --json"));
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

fn npy(folder: &TempDir, name: &str, (kind, fortran, shape): (&str, &str, &str), values: &[f64]) {
    let header = format!("{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}}}\n");
    let mut bytes =
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()]
            .concat();
    bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    fs::write(folder.path().join(name), bytes).unwrap();
}

#[test]
fn every_algorithm_that_fits_runs_and_they_agree() {
    let folder = tempdir().unwrap();
    let all = results(&folder, "--dist ties --dims 2,3 --window 20,50 --rows 300");
    assert_eq!(all.len(), 4 * 5);
    assert_eq!(all[0]["checksum"], all[4]["checksum"]);
    assert_ne!(all[0]["checksum"], all[5]["checksum"]);
    assert_eq!((&all[4]["algo"], &all[4]["retained"]), (&"naive".into(), &20.into()));
    assert!(
        all.iter()
            .all(|result| result["ns_per_row"].is_number()
                && result["heap_bytes"].as_u64() > Some(0))
    );

    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    for measure in ["tests", "visits", "retained", "heap"] {
        assert!(
            page.contains(&format!("<dt>{measure}</dt>"))
                && page.contains(&format!("{measure}, against window"))
        );
    }
    assert!(page.contains("a row (time), against dimension") && page.contains("best in "));
    assert!(page.contains("all that finished gave the same checksum"));
    let csv = fs::read_to_string(folder.path().join("results.csv")).unwrap();
    assert!(csv.starts_with("algo,workload,") && csv.lines().count() == 1 + all.len());
    let saved: Value =
        fs::read_to_string(folder.path().join("results.json")).unwrap().parse().unwrap();
    assert_eq!(saved["results"], Value::from(all));
}

#[test]
fn a_suite_in_a_file_sweeps_settings_over_seeds() {
    let folder = tempdir().unwrap();
    let suite = r#"
        [[grid]]
        algos = [{ name = "sdrs", recent = [0, 1000] }, "sdrs:as_published", "dcrs"]
        dists = ["indep"]
        dims = [3]
        reverse = 0.5
        windows = [200]
        rows = 500
    "#;
    fs::write(folder.path().join("own.toml"), suite).unwrap();
    let all = results(&folder, "--suite own.toml --seed 4,5");
    let names = ["sdrs:recent=0", "sdrs:recent=1000", "sdrs:as_published", "dcrs"];
    assert!(all.iter().map(|result| &result["algo"]).eq(names.iter().chain(&names)));
    assert!(
        (&all[0]["seed"], &all[4]["seed"]) == (&4.into(), &5.into())
            && all[0]["checksum"] != all[4]["checksum"]
    );
    // When SDRS's list of recent rows holds the whole window, there are no tree nodes to visit.
    let has_visits = all[..4].iter().map(|result| result["visits"].is_number());
    assert!(
        has_visits.eq([true, false, true, true])
            && all.iter().all(|result| result["tests"].is_number())
    );
    let plot = fs::read_to_string(folder.path().join("plot.svg")).unwrap();
    assert!(plot.contains("against recent") && plot.contains("\n1000\n"), "{plot}");
    assert!(plot.contains(" dcrs</text>"), "the baseline is not drawn: {plot}");
}

#[test]
fn a_stronger_anti_correlation_makes_a_larger_skyline() {
    let folder = tempdir().unwrap();
    let all = results(&folder, "--algo engine --strength 0,0.9,1 --dims 2 --window 300 --rows 600");
    let sizes = Vec::from_iter(all.iter().map(|result| result["skyline"].as_u64().unwrap()));
    assert!(sizes[0] < sizes[1] && sizes[2] == 300, "{sizes:?}");
    assert_eq!(all[1]["strength"], 0.9);
}

#[test]
fn the_work_is_the_same_in_every_run_and_shows_what_pruning_saves() {
    let folder = tempdir().unwrap();
    let tests = || {
        let all =
            results(&folder, "--dims 4 --window 500 --rows 2000 --algo lazy,lazy:as_published");
        [0, 1].map(|number| all[number]["tests"].as_u64().unwrap())
    };
    let [ours, published] = tests();
    assert!(tests() == [ours, published] && ours < published);
}

#[test]
fn categories_can_be_generated_for_any_algorithm_that_takes_them() {
    let all =
        results(&tempdir().unwrap(), "--categories 30,3,0.3,wall --dims 2 --window 50 --rows 200");
    assert!(all.iter().map(|result| &result["algo"]).eq(["engine", "stars", "naive"]));
}

#[test]
fn a_hierarchy_of_aggregators_keeps_the_bound_and_pays_for_its_feeds() {
    let folder = tempdir().unwrap();
    let suite = r#"
        [[grid]]
        kind = "incoherency"
        algos = ["max-gain"]
        settings = { items = 4, bound = 3.0, correlation = 0.0, random = 2, levels = 2, size = 3 }
    "#;
    fs::write(folder.path().join("own.toml"), suite).unwrap();
    let result = &results(&folder, "--suite own.toml")[0];
    let [messages, all, baseline] =
        ["messages", "all_messages", "baseline_messages"].map(|it| result[it].as_f64().unwrap());
    assert!(messages < baseline && messages < all, "{result}");
    assert!(
        fs::read_to_string(folder.path().join("report.html")).unwrap().contains("<dt>to per-item")
    );
}

#[test]
fn a_run_past_its_limit_has_no_number() {
    let folder = tempdir().unwrap();
    let endless = "--algo naive --window 1000000 --rows 1000000000 --limit 0.05";
    let result = &results(&folder, endless)[0];
    assert!(result["timed_out"] == true && result["ns_per_row"].is_null(), "{result}");
    assert!(String::from_utf8(bench(&folder, endless).stdout).unwrap().contains("timed out"));
}

#[test]
fn a_csv_file_takes_the_programs_query_and_its_name_stays_text() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("<b>&.csv"), "t,u,g,a\n1,9,x,1\n2,3,x,0\n4,,y,5\n5,,y,\n")
        .unwrap();
    let query = "--input <b>&.csv --min a --by g --missing skip --time t";
    let all = results(&folder, &format!("{query} --until u"));
    assert!(all.iter().map(|result| &result["algo"]).eq(["engine", "lookout", "naive"]));
    assert_eq!(all[0]["skyline"], 2);

    results(&folder, &format!("{query} --window 1,2,3s --algo engine"));
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("<figcaption>&lt;b&gt;&amp;.csv") && !page.contains("<b>&."));
    let picture = fs::read_to_string(folder.path().join("plot.svg")).unwrap();
    assert!(picture.contains(">&lt;b&gt;&amp;.csv") && picture.contains("</tspan> engine</text>"));
    results(&folder, &format!("{query} --window 1 --algo engine"));
    assert!(!folder.path().join("plot.svg").exists(), "one point makes no plot");
}

#[test]
fn npy_files_read_the_same_in_either_order() {
    let folder = tempdir().unwrap();
    npy(&folder, "c.npy", ("<f8", "False", "(3, 2)"), &[1.0, 5.0, 2.0, 6.0, 3.0, 4.0]);
    npy(&folder, "f.npy", ("<f8", "True", "(3, 2)"), &[1.0, 2.0, 3.0, 5.0, 6.0, 4.0]);
    let [c, f] = ["c", "f"].map(|name| {
        results(&folder, &format!("--input {name}.npy --static --algo engine,bbs,eager"))
    });
    assert_eq!((&c[0]["skyline"], &c[0]["checksum"]), (&2.into(), &f[0]["checksum"]));
    assert_eq!(
        results(&folder, "--input c.npy --static --algo bbs --max a1 --min a2")[0]["skyline"],
        1
    );
}

#[cfg(unix)]
#[test]
fn a_program_that_prints_a_wrong_answer_gets_no_timing() {
    use std::os::unix::fs::symlink;

    let folder = tempdir().unwrap();
    // `echo` stands in for the program: it prints one line, which passes for a header, and no rows.
    symlink("/bin/echo", folder.path().join("skyline")).unwrap();
    let output = bench(&folder, "--suite end-to-end --rows 100 --program ./skyline");
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.stdout.is_empty() && complaint.contains("different answers"), "{output:?}");
}

#[test]
fn bad_input_is_refused_with_the_way_out() {
    let folder = tempdir().unwrap();
    npy(&folder, "nan.npy", ("<f8", "False", "(2, 2)"), &[1.0, 2.0, f64::NAN, 4.0]);
    npy(&folder, "short.npy", ("<f8", "False", "(1000000000000, 2)"), &[1.0]);
    npy(&folder, "complex.npy", ("<c8", "False", "(1, 1)"), &[1.0]);
    npy(&folder, "flat.npy", ("<f8", "False", "(1,)"), &[1.0]);
    fs::write(folder.path().join("text.csv"), "a\nx\n").unwrap();
    fs::write(folder.path().join("typo.toml"), "[[grid]]\ndim = [2]").unwrap();
    fs::write(folder.path().join("bare.toml"), "[[grid]]\ndims = [2]").unwrap();
    let lost = "[[grid]]\ndists = ['indep']\ndims = [2]\nthreads = 2\nalgos = ['engine', 'eager']";
    fs::write(folder.path().join("lost.toml"), lost).unwrap();
    let metric = "columns = [{ title = 't', metric = 'ns_a_row' }]\n[[grid]]\ndists = ['indep']\ndims = [2]\nrows = 9\nalgos = ['engine']";
    fs::write(folder.path().join("metric.toml"), metric).unwrap();
    for (arguments, status, message) in [
        ("--input nan.npy", 1, "row 2, column \"a1\": \"NaN\" is a missing value"),
        ("--input short.npy", 1, "cut short"),
        ("--input complex.npy", 1, "cannot be read; cast it"),
        ("--input flat.npy", 1, "save a 2-D array"),
        ("--input absent.npy", 1, "cannot open absent.npy"),
        ("--input text.csv --min a", 1, "line 2, column \"a\""),
        ("--input text.csv --min b", 2, "the nearest is \"a\""),
        ("--input text.csv", 2, "name at least one with --min"),
        ("--algo eager --dims 17", 2, "use engine"),
        ("--algo bbs", 2, "add --static"),
        ("--algo quick", 2, "choose from engine"),
        ("--window 0", 2, "length 0"),
        ("--window 7d", 2, "need a CSV file"),
        ("--suite none", 2, "--list"),
        ("--suite absent.toml", 1, "cannot read absent.toml"),
        ("--suite typo.toml", 2, "unknown field `dim`"),
        ("--suite bare.toml", 2, "grid 1: give dists and dims"),
        ("--algo lazy:prune", 2, "it has as_published"),
        ("--algo lazy:as_published=7", 2, "no value for the as_published"),
        ("--algo eager:fast", 2, "has no settings"),
        ("--seed 1,1", 2, "given twice"),
        ("--suite lost.toml", 2, "eager cannot run"),
        ("--suite metric.toml", 2, "no run has the metric \"ns_a_row\""),
        ("--strength 2", 2, "from 0 to 1"),
        ("--strength 0.5 --dist indep", 2, "only anti has a strength"),
        ("--categories 500", 2, "500,8,0.3,tree"),
    ] {
        let output = bench(&folder, arguments);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && complaint.contains(message),
            "{arguments}: {output:?}"
        );
    }
}
