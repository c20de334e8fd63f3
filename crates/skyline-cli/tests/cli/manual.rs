//! The examples of the README, the manual and `--help`, run as they are written.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{Folder, run};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Stands in for each file that an example makes up.
const ANY_FILE: &str = "\
ts,expires,route,seat,a,b,x,y,price,stars,km,size,delay,air_time,id,op
1,9,JFK-LAX,aisle,1,2,3,4,90,3,50000,10,12,330,7,new
";

fn manual() -> String {
    let root = Path::new(ROOT);
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path());
    let pages = pages.filter(|page| page.extension() == Some("md".as_ref()));
    pages.chain([root.join("README.md")]).map(|page| fs::read_to_string(page).unwrap()).collect()
}

fn help() -> String {
    let cluster = cfg!(feature = "cluster").then_some("cluster watch");
    let commands = ["", "front", "watch", "hypervolume", "gen"].into_iter().chain(cluster);
    commands.map(|command| run(&format!("{command} --help"), "").stdout).collect()
}

/// Whole command lines, but no synopses, and none that would call another machine.
fn examples(text: &str) -> Vec<String> {
    let text = text
        .replace("\\\n", "")
        .replace("cargo run --release -p skyline-cli --", "skyline")
        .replace("+1 -f", "+1");
    let lines = text.split(['\n', '`']).map(str::trim);
    lines
        .filter(|line| line.starts_with("skyline ") || line.contains("| skyline "))
        .filter(|line| line.contains(" --") && !line.contains('[') && !line.contains("--hosts"))
        .filter(|line| cfg!(feature = "cluster") || !line.contains("cluster"))
        .map(String::from)
        .collect()
}

/// Runs a command line in a new folder, which has every file that it reads.
fn in_a_shell(line: &str) -> Folder {
    let folder = Folder::with(&[]);
    for name in line.split_whitespace().filter(|word| word.contains(".csv")) {
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        let content = fs::read(Path::new(ROOT).join(name)).unwrap_or(ANY_FILE.into());
        fs::write(folder.path(name), content).unwrap();
    }
    let output = Command::new("sh")
        .args(["-c", &format!("skyline() {{ \"$0\" \"$@\"; }}; {line}")])
        .arg(env!("CARGO_BIN_EXE_skyline"))
        .current_dir(folder.path(""))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    folder
}

#[test]
fn every_example_runs() {
    for (text, at_least) in [(manual(), 3), (help(), 10)] {
        let examples = examples(&text);
        assert!(examples.len() >= at_least, "{examples:?}");
        examples.iter().for_each(|line| drop(in_a_shell(line)));
    }
}

#[test]
fn each_picture_is_what_its_command_draws() {
    for (name, kept) in [("out.svg", "docs/flights.svg"), ("trials.svg", "docs/trials.svg")] {
        let line =
            examples(&manual()).into_iter().find(|line| line.ends_with(&format!("--plot {name}")));
        assert!(
            in_a_shell(&line.unwrap()).read(name) == fs::read(Path::new(ROOT).join(kept)).unwrap()
        );
    }
}

#[test]
fn the_marketplace_feed_prints_what_its_page_shows() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/rows-that-change.md")).unwrap();
    let blocks: Vec<_> =
        page.split("```").filter_map(|block| block.strip_prefix("text\n")).collect();
    let command =
        examples(&page)[0].replace("skyline ", "").replace("feed.csv", "").replace('\'', "");
    assert_eq!(run(&command, blocks[0]).stdout, blocks[1]);
}

#[test]
fn the_trials_lead_where_their_page_says() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/deciding.md")).unwrap();
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("console\n$ skyline "));
    let shown: Vec<_> = blocks.map(|block| block.split_once('\n').unwrap()).collect();
    assert!(shown.len() >= 5);
    shown.into_iter().for_each(|(command, output)| {
        assert_eq!(run(&command.replace('\'', ""), "").stdout, output)
    });
}

#[test]
fn the_manual_names_every_flag() {
    let flags = |text: &str| -> Vec<String> {
        let words = text.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
        words.filter(|word| word.starts_with("--")).map(String::from).collect()
    };
    let documented = flags(&manual());
    let mut missing = flags(&help());
    missing.retain(|flag| !documented.contains(flag) && flag != "--help" && flag != "--version");
    assert!(missing.is_empty(), "{missing:?}");
}
