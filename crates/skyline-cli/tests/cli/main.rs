//! The program, run as a user runs it.

mod answers;
mod bad_lines;
mod categories;
mod checkpoints;
mod choosing;
#[cfg(feature = "cluster")]
mod cluster;
mod files;
mod growing;
mod json;
mod keys;
#[cfg(unix)]
mod manual;
mod messy;
mod optimisers;
mod outputs;
mod plots;
mod refusals;
mod reverse;
#[cfg(unix)]
mod signals;
mod snapshots;
mod stored;
mod streaming;
mod typed;
mod values;

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

#[derive(Debug, PartialEq)]
struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

/// A folder for a test's files. In arguments, `@` stands for it.
struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path(name), bytes).unwrap());
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// A file that is not there yet has length 0.
    fn length(&self, name: &str) -> u64 {
        std::fs::metadata(self.path(name)).map_or(0, |about| about.len())
    }

    fn expand(&self, arguments: &str) -> String {
        arguments.replace('@', &format!("{}/", self.0.path().display()))
    }
}

fn spawn(arguments: &str) -> Child {
    Command::new(env!("CARGO_BIN_EXE_skyline"))
        .args(arguments.split_whitespace())
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn run(arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
    let mut child = spawn(arguments);
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    // The program may rightly stop reading early.
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// The output of a run that must succeed.
#[track_caller]
fn printed(arguments: &str, input: impl AsRef<[u8]>) -> String {
    let outcome = run(arguments, input);
    assert_eq!(outcome.status, 0, "{arguments}: {outcome:?}");
    outcome.stdout
}

/// The lines after the header, of a run that must succeed.
#[track_caller]
fn rows(arguments: &str, input: impl AsRef<[u8]>) -> Vec<String> {
    printed(arguments, input).lines().skip(1).map(String::from).collect()
}

fn wait_until(mut ready: impl FnMut() -> bool) {
    // The limit only turns a hang into a failure.
    assert!((0..60_000).any(|_| ready() || {
        sleep(Duration::from_millis(1));
        false
    }));
}

#[track_caller]
fn assert_refused(arguments: &str, input: impl AsRef<[u8]>, status: i32, message: &str) {
    let outcome = run(arguments, input);
    assert!(
        outcome.status == status && outcome.stderr.contains(message),
        "{arguments}: {outcome:?}"
    );
}
