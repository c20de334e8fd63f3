//! The program, run as a user runs it.

#[cfg(feature = "cluster")]
mod admission;
mod answers;
mod bad_lines;
mod categories;
mod checkpoints;
mod choosing;
#[cfg(feature = "cluster")]
mod cluster;
mod comparing;
mod current;
mod deciding;
mod doubts;
mod feed;
mod files;
mod filters;
mod folders;
#[cfg(unix)]
mod following;
mod growing;
mod json;
mod keys;
mod kills;
#[cfg(unix)]
mod manual;
mod messy;
mod optimisers;
mod outputs;
mod plots;
mod read_back;
mod refusals;
mod reverse;
#[cfg(unix)]
mod rotations;
#[cfg(unix)]
mod signals;
mod snapshots;
mod stored;
mod strays;
mod streaming;
mod typed;
mod types;
mod values;
mod volumes;
mod workbooks;
mod written;

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

/// The secret of every cluster, unless a test names a file.
const SECRET: &str = "known to these tests alone";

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
        for (name, bytes) in files {
            std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            std::fs::write(folder.path(name), bytes).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names of all its files, in order.
    fn names(&self) -> Vec<String> {
        let files = std::fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> =
            files.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A file that is not there yet has length 0.
    fn length(&self, name: &str) -> u64 {
        std::fs::metadata(self.path(name)).map_or(0, |about| about.len())
    }

    /// Adds to a file, or makes it.
    fn append(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let mut file =
            std::fs::File::options().append(true).create(true).open(self.path(name)).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    fn start(&self, arguments: &str) -> Running {
        Running(spawn(&self.expand(arguments)))
    }

    fn expand(&self, arguments: &str) -> String {
        arguments.replace('@', &format!("{}/", self.0.path().display()))
    }
}

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_skyline"));
    command
        .args(arguments.split_whitespace())
        .env("SKYLINE_SECRET", SECRET)
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn spawn(arguments: &str) -> Child {
    command(arguments).spawn().unwrap()
}

/// A watch that runs until it is dropped, and then is killed.
struct Running(Child);

impl Running {
    /// Ends it with SIGTERM, and returns what it has said on standard error.
    #[cfg(unix)]
    #[track_caller]
    fn stop(mut self) -> String {
        assert!(Command::new("kill").arg(self.0.id().to_string()).status().unwrap().success());
        let (status, said) = self.end();
        assert_eq!(status, Some(0), "{said}");
        said
    }

    /// Waits for its end, and returns its status and what it has said on standard error.
    fn end(&mut self) -> (Option<i32>, String) {
        wait_until(|| self.0.try_wait().unwrap().is_some());
        let said = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        (self.0.wait().unwrap().code(), said)
    }

    /// Waits until a file holds some text.
    #[track_caller]
    fn await_text(&mut self, folder: &Folder, name: &str, text: &str) {
        wait_until(|| {
            let has_ended = self.0.try_wait().unwrap().is_some();
            let is_there = folder.length(name) > 0 && folder.text(name).contains(text);
            assert!(is_there || !has_ended, "{:?}", self.end());
            is_there
        });
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// Runs the program where no file may grow past a block, as on a disk that is nearly full.
#[cfg(unix)]
fn status_on_full_disk(arguments: &str) -> Option<i32> {
    let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {arguments}");
    Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_skyline")])
        .output()
        .unwrap()
        .status
        .code()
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

#[track_caller]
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
