//! The examples of the README, the manual and `--help`, run as they are written.
//!
//! In a `console` block, each command must print exactly what follows it, on standard output and
//! standard error together. A page's commands run in order, in one folder that has the sample data.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::{Folder, run};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Stands in for each file that an example of `--help` makes up.
const ANY_FILE: &str = "\
ts,expires,route,seat,a,b,x,y,price,stars,km,size,delay,air_time,id,op
1,9,JFK-LAX,aisle,1,2,3,4,90,3,50000,10,12,330,7,new
";

fn pages() -> Vec<String> {
    let root = Path::new(ROOT);
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path());
    let pages = pages.filter(|page| page.extension() == Some("md".as_ref()));
    pages.chain([root.join("README.md")]).map(|page| fs::read_to_string(page).unwrap()).collect()
}

fn help() -> String {
    let cluster = cfg!(feature = "cluster").then_some("cluster watch");
    let commands =
        ["", "front", "watch", "compare", "hypervolume", "gen"].into_iter().chain(cluster);
    commands.map(|command| run(&format!("{command} --help"), "").stdout).collect()
}

fn in_a_shell(line: &str, folder: &Folder) -> Output {
    let line = line.replace("cargo run -q --release -p skyline-cli --", "skyline");
    Command::new("sh")
        .args(["-c", &format!("exec 2>&1; skyline() {{ \"$0\" \"$@\"; }}; {line}")])
        .arg(env!("CARGO_BIN_EXE_skyline"))
        .current_dir(folder.path(""))
        .stdin(Stdio::null())
        .output()
        .unwrap()
}

/// Each command of a page's `console` blocks, with the output that is shown for it.
fn transcript(page: &str) -> Vec<(String, String)> {
    let page = page.replace("\\\n", "");
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("console\n"));
    let mut commands = Vec::<(String, String)>::new();
    for line in blocks.flat_map(|block| block.split_inclusive('\n')) {
        match line.strip_prefix("$ ") {
            Some(command) => commands.push((command.trim().into(), String::new())),
            None => commands.last_mut().unwrap().1 += line,
        }
    }
    commands
}

/// Plays a page's transcript, and returns the folder with the files that it wrote.
fn play(transcript: &[(String, String)]) -> Folder {
    let folder = Folder::with(&[]);
    fs::create_dir(folder.path("data")).unwrap();
    for name in ["data/flights.csv", "data/trials.csv", "data/nightly.csv"] {
        fs::copy(Path::new(ROOT).join(name), folder.path(name)).unwrap();
    }
    for (command, shown) in transcript {
        match command.strip_prefix("cat ").map(|name| folder.path(name)) {
            // A page introduces a file of its own by printing it.
            Some(path) if !path.exists() => fs::write(path, shown).unwrap(),
            _ if command.contains("cluster") && !cfg!(feature = "cluster") => {}
            _ => {
                let Output { stdout, status, .. } = in_a_shell(command, &folder);
                assert_eq!(String::from_utf8_lossy(&stdout), *shown, "{command}");
                assert_eq!(status.success(), !shown.starts_with("error:"), "{command}");
            }
        }
    }
    folder
}

#[test]
fn the_manuals_commands_print_and_draw_what_it_shows() {
    let transcripts: Vec<_> = pages().iter().map(|page| transcript(page)).collect();
    assert!(transcripts.iter().flatten().count() >= 30);
    let folders: Vec<_> = transcripts.iter().map(|transcript| play(transcript)).collect();
    for name in ["flights.svg", "trials.svg"] {
        let folder = folders.iter().find(|folder| folder.path(name).exists()).unwrap();
        let kept = fs::read(Path::new(ROOT).join("docs").join(name)).unwrap();
        assert!(folder.read(name) == kept, "docs/{name} is not what its command draws");
    }
}

/// The examples that show no output: those of `--help`, and the manual's endless ones. Those that
/// would call another machine are left out.
#[test]
fn every_other_example_runs() {
    let text = (help() + &pages().concat())
        .replace("\\\n", "")
        .replace(" --follow", "")
        .replace(" --clock wall", "");
    let examples: Vec<_> = (text.lines().map(str::trim))
        .filter(|line| line.starts_with("skyline "))
        .filter(|line| line.contains(" --") && !line.contains('[') && !line.contains("--hosts"))
        .filter(|line| cfg!(feature = "cluster") || !line.contains("cluster"))
        .collect();
    assert!(examples.len() >= 10, "{examples:?}");
    for line in examples {
        let folder = Folder::with(&[]);
        for name in
            line.split_whitespace().filter(|word| word.contains(".csv") && *word != "out.csv")
        {
            fs::write(folder.path(name), ANY_FILE).unwrap();
        }
        let output = in_a_shell(line, &folder);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn the_manual_names_every_flag() {
    let flags = |text: &str| -> Vec<String> {
        let words = text.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
        words.filter(|word| word.starts_with("--")).map(String::from).collect()
    };
    let documented = flags(&pages().concat());
    let mut missing = flags(&help());
    missing.retain(|flag| !documented.contains(flag) && flag != "--help" && flag != "--version");
    assert!(missing.is_empty(), "{missing:?}");
}
