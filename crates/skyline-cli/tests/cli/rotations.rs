//! Logs that are rotated, while their watch runs and while it is down.

use std::fs;
use std::io::Write;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use flate2::write::GzEncoder;

use crate::{Folder, assert_refused, printed, run, wait_until};

const WATCH: &str = "watch @log.csv --min a -o @out --checkpoint @state";

impl Folder {
    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    /// Compresses a file as `gzip` does, except that the new file does not get the old one's time.
    fn gzip(&self, name: &str) {
        let file = fs::File::create(self.path(&format!("{name}.gz"))).unwrap();
        let mut encoder = GzEncoder::new(file, Default::default());
        encoder.write_all(&self.read(name)).and_then(|()| encoder.finish()).unwrap();
        fs::remove_file(self.path(name)).unwrap();
    }

    /// Rotates as logrotate does, with numbers that grow with age.
    fn rotate(&self, copies: bool) {
        for (number, ending) in (1..99).rev().flat_map(|number| [(number, ""), (number, ".gz")]) {
            let name = |number| self.path(&format!("log.csv.{number}{ending}"));
            let _ = fs::rename(name(number), name(number + 1));
        }
        if copies {
            fs::copy(self.path("log.csv"), self.path("log.csv.1")).unwrap();
        } else {
            self.rename("log.csv", "log.csv.1");
        }
        fs::File::create(self.path("log.csv")).unwrap();
    }

    /// Runs the watch to the log's end.
    #[track_caller]
    fn catch_up(&self, flags: &str) -> String {
        let outcome = run(&self.expand(&format!("{WATCH} {flags}")), "");
        assert_eq!(outcome.status, 0, "{outcome:?}");
        outcome.stderr
    }

    #[track_caller]
    fn assert_watched(&self, whole: &str) {
        assert_eq!(self.text("out"), printed("watch --min a", whole));
    }
}

/// A log that is written in these pieces, with a rotation after each, holds this table.
const PIECES: [(&[&str], &str); 12] = [
    (&["a,b\n9,x\n", "a,b\n8,y\n", "7,z\n"], "a,b\n9,x\n8,y\n7,z\n"),
    (&["a,b\n", "", "9,x\n", "a,b\n", "a,b\n8,z\n"], "a,b\n9,x\n8,z\n"),
    (&["a,b\n99,x\n8", "8,y", "y\n7,z\n"], "a,b\n99,x\n88,yy\n7,z\n"),
    (&["a,b\n9,x\n8,y", "a,b\ny\n7,z\n"], "a,b\n9,x\n8,yy\n7,z\n"),
    (&["a,b\n9,x", "8,y", "a,b\n7,z\n"], "a,b\n9,x\n8,y\n7,z\n"),
    (&["a,b\n9,x\n8,z", "\n"], "a,b\n9,x\n8,z\n"),
    (&["a,b\n9,x\n8,\"y\n", "y\"\n7,z\n"], "a,b\n9,x\n8,\"y\ny\"\n7,z\n"),
    (&["\u{feff}a,b\r\n9,x\r\n8,y", "\u{feff}a,b\r\ny\r", "\n7,z\r\n"], "a,b\n9,x\n8,yy\n7,z\n"),
    (&["Monday\na,b\n9,x\n", "Tuesday\n\"a\",\"b\"\n8,z\n"], "a,b\n9,x\n8,z\n"),
    (&["a,b\n9,x\n", "\0\0\0\0\0\0\0\08,z\n"], "a,b\n9,x\n8,z\n"),
    (
        &["a,b\n9,x\n5,y\n", "a,b\n9,x\n4,y\n", "a,b\n9,x\n3,z\n"],
        "a,b\n9,x\n5,y\n9,x\n4,y\n9,x\n3,z\n",
    ),
    (
        &["{\"a\":9,\"b\":1}\n{\"a\":8", "}\n{\"a\":7}", "{\"b\":\"z\",\"a\":6}\n"],
        "{\"a\":9,\"b\":1}\n{\"a\":8}\n{\"a\":7}\n{\"b\":\"z\",\"a\":6}\n",
    ),
];

#[test]
fn rotations_while_the_watch_is_down() {
    for ((pieces, whole), way) in PIECES.iter().flat_map(|case| (0..8).map(move |way| (case, way)))
    {
        let [copies, compresses, runs_between] = [1, 2, 4].map(|bit| way & bit > 0);
        let folder =
            Folder::with(&[("log.csv.1", b"a,b\n0,old\n"), ("log.csv", pieces[0].as_bytes())]);
        folder.catch_up("");
        for piece in &pieces[1..] {
            folder.rotate(copies);
            folder.append("log.csv", piece);
            compresses.then(|| folder.gzip("log.csv.1"));
            runs_between.then(|| folder.catch_up(""));
        }
        folder.catch_up("");
        assert_eq!(folder.text("out"), printed("watch --min a", whole), "{pieces:?} {way}");
    }
}

#[test]
fn rotations_while_the_watch_runs() {
    for ((pieces, whole), way) in PIECES.iter().flat_map(|case| (0..4).map(move |way| (case, way)))
    {
        let folder = Folder::with(&[("log.csv", pieces[0].as_bytes())]);
        let mut watch = folder.start(&format!("{WATCH} --follow"));
        wait_until(|| folder.length("state") > 0);
        for piece in &pieces[1..] {
            sleep(Duration::from_millis(way / 2 * 60));
            folder.rotate(way % 2 == 1);
            folder.append("log.csv", piece);
        }
        watch.await_text(&folder, "out", "z");
        watch.stop();
        assert_eq!(folder.text("out"), printed("watch --min a", whole), "{pieces:?} {way}");
    }
}

#[test]
fn old_files_may_have_any_usual_names() {
    let names = [
        ["log.csv.7", "log.csv.8", "log.csv.9"],
        ["log.3.csv", "log.2.csv", "log.1.csv"],
        ["log.csv-20250228", "log.csv-20250301", "log.csv-20250309"],
        ["log-2025-03-01.csv", "log-2025-03-02.csv", "log-2025-03-03.csv"],
        ["log.csv.x", "log.csv.y", "log.csv.z"],
        ["archive1", "archive2", "archive3"],
    ];
    for names in names {
        let folder = Folder::with(&[("log.csv", b"a\n9\n"), ("log-2.csv", b"a\n")]);
        folder.catch_up("--current @log.csv.best");
        for (name, value) in names.iter().zip([8, 7, 6]) {
            folder.rename("log.csv", name);
            sleep(Duration::from_millis(20));
            folder.append("log.csv", format!("a\n{value}\n"));
        }
        for other in ["log-2.csv", "other.csv", "log.csv.best"] {
            folder.append(other, "0\n");
        }
        folder.catch_up("--current @log.csv.best");
        folder.assert_watched("a\n9\n8\n7\n6\n");
    }
}

#[test]
fn a_renamed_file_is_read_until_the_new_one_has_a_row() {
    let folder = Folder::with(&[("log.csv", b"a\n9\n")]);
    let mut watch = folder.start(&format!("{WATCH} --follow"));
    watch.await_text(&folder, "out", ",9");
    folder.rotate(false);
    folder.append("log.csv", "a\n");
    for (name, value) in [("log.csv.1", 8), ("log.csv.1", 7), ("log.csv", 6)] {
        folder.append(name, format!("{value}\n"));
        watch.await_text(&folder, "out", &format!(",{value}\n"));
    }
    folder.append("log.csv.1", "5\n");
    let mut said = std::io::BufReader::new(watch.0.stderr.take().unwrap());
    let mut line = String::new();
    std::io::BufRead::read_line(&mut said, &mut line).unwrap();
    assert!(line.contains("got rows after the next one had begun"), "{line}");
}

#[test]
fn a_file_is_not_needed_once_its_rotation_has_been_saved() {
    let folder = Folder::with(&[("log.csv", b"a,b\n99,x\n8")]);
    let mut watch = folder.start(&format!("{WATCH} --follow --checkpoint-every 1h"));
    watch.await_text(&folder, "out", "99,x");
    let saved = folder.read("state");
    folder.rotate(false);
    wait_until(|| folder.read("state") != saved);
    drop(watch);
    fs::remove_file(folder.path("log.csv.1")).unwrap();
    folder.append("log.csv", "8,y\n");
    assert!(folder.catch_up("").contains("was read last is gone"));
    folder.assert_watched("a,b\n99,x\n88,y\n");
}

#[test]
fn a_log_that_is_replaced_by_a_longer_copy_has_only_grown() {
    let folder = Folder::with(&[("log.csv", b"a\n9\n"), ("next", b"a\n9\n8\n")]);
    let mut watch = folder.start(&format!("{WATCH} --follow"));
    watch.await_text(&folder, "out", ",9");
    folder.rename("next", "log.csv");
    watch.await_text(&folder, "out", ",8");
    folder.assert_watched("a\n9\n8\n");
}

#[test]
fn a_gap_is_an_error_that_keeps_the_state() {
    let cases = [
        ("log.csv.3", None, "no file in its folder", "a\n9\n7\n6\n5\n"),
        ("log.csv.2", None, "next after", "a\n9\n8\n6\n5\n"),
        ("log.csv.1", None, "next after", "a\n9\n8\n7\n5\n"),
        ("log.csv.1", Some(b"\xfd7zXZ\0\n"), "neither text, gzip nor zstd", "a\n9\n8\n7\n5\n"),
    ];
    let check = |(missing, stand_in, message, without): (_, Option<&[u8; 7]>, _, _), puts_back| {
        let folder = Folder::with(&[("log.csv", b"a\n9\n")]);
        folder.catch_up("");
        folder.append("log.csv", "8\n");
        for value in [7, 6, 5] {
            folder.rotate(false);
            folder.append("log.csv", format!("a\n{value}\n"));
        }
        let bytes = folder.read(missing);
        fs::remove_file(folder.path(missing)).unwrap();
        stand_in.iter().for_each(|bytes| folder.append(missing, bytes));
        let (status, said) = folder.start(&format!("{WATCH} --follow")).end();
        assert!(
            status == Some(1) && said.contains(message) && said.contains("--skip-gap"),
            "{said}"
        );
        if puts_back {
            fs::write(folder.path(missing), bytes).unwrap();
        } else {
            assert!(folder.catch_up("--skip-gap").contains("going on without some rows"));
        }
        folder.catch_up("");
        folder.assert_watched(if puts_back { "a\n9\n8\n7\n6\n5\n" } else { without });
    };
    std::thread::scope(|scope| {
        for (case, puts_back) in cases.into_iter().flat_map(|case| [(case, true), (case, false)]) {
            scope.spawn(move || check(case, puts_back));
        }
    });
}

#[test]
fn other_columns_are_refused_and_a_bad_row_is_named_by_its_own_file() {
    let folder = Folder::with(&[("log.csv", b"a,b\n9,1\n")]);
    folder.catch_up("");
    folder.rotate(false);
    folder.append("log.csv", "b,a\n1,8\n");
    assert_refused(&folder.expand(&format!("{WATCH} --bad-lines skip")), "", 1, "another header");
    fs::write(folder.path("log.csv"), "a,b\n8,1\nx,1\n").unwrap();
    folder.rotate(false);
    assert_refused(&folder.expand(WATCH), "", 1, "log.csv.1, line 3");
}

#[test]
fn copies_and_exports_beside_the_log_are_not_read() {
    let folder = Folder::with(&[("log.csv", b"a\n9\n")]);
    folder.catch_up("");
    folder.append("log.csv.20250301", folder.read("log.csv"));
    folder.append("log.csv.1", folder.read("log.csv"));
    folder.append("log.csv", "8\n");
    folder.rotate(false);
    folder.append("log.csv", "7\n");
    folder.append("log-2025-03-02.csv", "a\n0\n");
    assert!(folder.catch_up("").contains("log-2025-03-02.csv is not read"));
    folder.assert_watched("a\n9\n8\n7\n");
}

#[test]
fn counters_may_start_anywhere() {
    let folder = Folder::with(&[("log.csv", b"a\n9\n")]);
    let mut watch = folder.start(&format!("{WATCH} --follow --current @now"));
    // By the time that this is published, the log has been idle.
    watch.await_text(&folder, "now", "9");
    folder.rename("log.csv", "log.csv.5");
    folder.append("log.csv", "8\n");
    watch.await_text(&folder, "out", ",8");
    watch.stop();
    folder.rename("log.csv.5", "log.csv.6");
    folder.rename("log.csv", "log.csv.5");
    folder.append("log.csv", "7\n");
    folder.catch_up("");
    folder.assert_watched("a\n9\n8\n7\n");

    let folder = Folder::with(&[("log.csv", b"a\n9\n"), ("log.csv.0", b"a\n1\n")]);
    folder.catch_up("");
    folder.rename("log.csv.0", "log.csv.2");
    folder.rotate(false);
    assert_refused(&folder.expand(WATCH), "", 1, "next after");
}

#[test]
fn a_link_may_be_moved_on_to_a_new_file() {
    for names in [["a.csv", "b.csv"], ["old/a.csv", "old/b.csv"]] {
        let folder = Folder::with(&[(names[0], b"a\n9\n"), (names[1], b"a\n8\n")]);
        std::os::unix::fs::symlink(names[0], folder.path("log.csv")).unwrap();
        let mut watch = folder.start(&format!("{WATCH} --follow"));
        watch.await_text(&folder, "out", ",9");
        std::os::unix::fs::symlink(names[1], folder.path("link")).unwrap();
        folder.rename("link", "log.csv");
        watch.await_text(&folder, "out", ",8");
    }
}

#[test]
fn a_compressed_output_waits_for_the_first_save() {
    let folder = Folder::with(&[("log.csv", format!("a,{}\n9,x\n", "b".repeat(2000)).as_bytes())]);
    let command = folder.expand("watch @log.csv --min a -o @out.gz --checkpoint @state");
    assert_eq!(crate::status_on_full_disk(&command), Some(1));
    printed(&command, "");
}

#[test]
fn a_header_may_change_until_it_has_a_row() {
    let folder = Folder::with(&[("log.csv", b"a\n")]);
    folder.catch_up("");
    fs::write(folder.path("log.csv"), "b,a\nx,9\n").unwrap();
    folder.catch_up("");
    folder.assert_watched("b,a\nx,9\n");
}

#[test]
fn a_released_checkpoint_survives_a_rotation() {
    let stored = |ending| {
        fs::read(format!("{}/tests/cli/stored/file.{ending}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let (first, rest) = (stored("first"), stored("rest"));
    let header = &b"name,price,size\n"[..];
    let folder = Folder::with(&[
        ("state", &stored("checkpoint")),
        ("out", &stored("output")),
        ("in.2", &[header, &rest].concat()),
        ("in.1", &first),
        ("in", &[header, &rest].concat()),
    ]);
    let query = "@in --min price --max size --window 3 --missing skip";
    printed(&folder.expand(&format!("watch {query} --checkpoint @state -o @out")), "");
    assert_eq!(folder.read("out"), stored("expected"));
}

/// A seeded series of numbers below a bound.
fn dice(mut state: u64) -> impl FnMut(u64) -> u64 {
    move |bound| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % bound
    }
}

/// Writes a log in torn pieces, while its watch is killed and the log is rotated at random.
fn survive(kills: u64, rotations: u64, mut rotate: impl FnMut(&Folder, u64)) {
    const HEADER: &str = "t,id,a,b\n";
    let query = "--min a,b --time t --window 40s --lateness 3s --key id";
    let (folder, mut roll) = (Folder::with(&[("log.csv", HEADER.as_bytes())]), dice(kills));
    let command = format!(
        "watch @log.csv {query} --follow -o @out --checkpoint @state --checkpoint-every 7ms"
    );
    let mut watch = folder.start(&command);
    wait_until(|| folder.length("state") > 0);
    let (mut whole, mut written, mut rows) = (String::from(HEADER), HEADER.len(), 0);
    for kill in 0..kills {
        let steps = 1 + roll(6);
        let rotates_at = (kill % (kills / rotations) == 0).then(|| roll(steps));
        for step in 0..steps {
            for _ in 0..=roll(9) {
                rows += 1;
                whole +=
                    &format!("{},k{},{},{}\n", 9 + rows - roll(3), roll(50), roll(9), roll(900));
            }
            let end = whole.len() - roll(12) as usize;
            folder.append("log.csv", &whole[written..end]);
            written = end;
            if rotates_at == Some(step) {
                rotate(&folder, roll(4));
                // Under a header, the rest of a line's first field could as well start a new line.
                let is_in_first_field = matches!(whole[..end].rsplit('\n').next(), Some(torn) if !torn.is_empty() && !torn.contains(','));
                (roll(2) == 0 && !is_in_first_field).then(|| folder.append("log.csv", HEADER));
            }
            sleep(Duration::from_millis(roll(if kill % 5 == 0 { 40 } else { 6 })));
        }
        assert!(watch.0.try_wait().unwrap().is_none(), "kill {kill}: {:?}", watch.end());
        drop(watch);
        watch = folder.start(&command);
    }
    whole += &format!("{},end,0,-1\n{},flush,9,999\n", rows + 20, rows + 23);
    folder.append("log.csv", &whole[written..]);
    watch.await_text(&folder, "out", ",end,");
    watch.stop();
    assert!(folder.text("out") == printed(&format!("watch {query}"), &whole));
    assert!(
        folder
            .names()
            .iter()
            .all(|name| name.starts_with("log") || name == "out" || name == "state")
    );
}

#[test]
fn five_hundred_kills_and_fifty_rotations_end_as_one_unbroken_run() {
    survive(500, 50, |folder, way| {
        folder.rotate(way % 2 == 0);
        (way < 2).then(|| folder.gzip("log.csv.1"));
    });
}

#[test]
#[ignore = "needs logrotate"]
fn logrotate_itself_loses_nothing() {
    survive(100, 25, |folder, way| {
        let way = ["create", "copytruncate", "nocreate\ncompress", "copytruncate\ncompress"]
            [way as usize];
        // logrotate takes only compressed files, or only plain ones, for its own.
        let way = if way.ends_with("compress") {
            way.into()
        } else {
            format!("{way}\ncompress\ndelaycompress")
        };
        let rules = folder.expand(&format!("@log.csv {{\nrotate 99\n{way}\n}}\n"));
        fs::write(folder.path("logrotate.conf"), rules).unwrap();
        let arguments = folder.expand("--force --state @logrotate.state @logrotate.conf");
        folder.path("log.csv.1").exists().then(|| folder.gzip("log.csv.1"));
        assert!(Command::new("logrotate").args(arguments.split(' ')).status().unwrap().success());
    });
}

#[test]
fn a_full_disk_costs_nothing_once_there_is_room() {
    let rows = String::from_iter((0..3000).map(|n| format!("{},{}\n", n % 61, 5000 - n)));
    let folder = Folder::with(&[("log.csv", format!("a,b\n{rows}").as_bytes())]);
    let command = folder
        .expand(&format!("{WATCH} --min b --window 99 --current @now --checkpoint-every 100"));
    for blocks in [0, 1, 2, 9, 40] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {command} --follow");
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_skyline")])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        if blocks > 2 {
            folder.rotate(false);
        }
    }
    printed(&command, "");
    let whole = format!("a,b\n{rows}");
    assert!(folder.text("out") == printed("watch --min a,b --window 99", &whole));
    assert_eq!(folder.text("now"), printed("front --min a,b --window 99", &whole));
    assert_eq!(folder.names(), ["log.csv", "log.csv.1", "log.csv.2", "now", "out", "state"]);
}
