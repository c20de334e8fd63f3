//! The rules of docs/architecture.md and CONTRIBUTING.md that a program can check.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

struct Package {
    name: String,
    folder: PathBuf,
    /// The workspace's crates that its library or program needs.
    dependencies: BTreeSet<String>,
    test_dependencies: BTreeSet<String>,
}

fn packages() -> Vec<Package> {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let package = |package: &Value| {
        let dependencies = |of_tests: bool| {
            let all = package["dependencies"].as_array().unwrap().iter();
            let own = all.filter(|it| it["path"].is_string() && (it["kind"] == "dev") == of_tests);
            own.map(|it| text(&it["name"])).collect()
        };
        Package {
            name: text(&package["name"]),
            folder: Path::new(&text(&package["manifest_path"])).parent().unwrap().into(),
            dependencies: dependencies(false),
            test_dependencies: dependencies(true),
        }
    };
    metadata["packages"].as_array().unwrap().iter().map(package).collect()
}

/// The path and the text of each file below a folder that has this extension.
fn files(folder: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    let paths = xtask::files_below(folder).unwrap().into_iter();
    let wanted = paths.filter(|path| path.extension() == Some(extension.as_ref()));
    wanted.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// The files of a crate's `src` in which some line of code, not of comment, holds one of the words.
fn sources_with(folder: &Path, words: &[&str]) -> Vec<PathBuf> {
    let has_word = |line: &str| {
        !line.trim_start().starts_with("//")
            && words.iter().any(|word| line.to_lowercase().contains(word))
    };
    let sources = files(&folder.join("src"), "rs").into_iter();
    sources.filter(|(_, text)| text.lines().any(has_word)).map(|(path, _)| path).collect()
}

fn in_backticks(text: &str) -> impl Iterator<Item = String> {
    text.split('`').skip(1).step_by(2).map(String::from)
}

#[test]
fn each_crate_depends_on_exactly_what_the_architecture_page_says() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Crate | Job | Depends on |"));
    let mut stated = BTreeMap::new();
    for row in table.skip(2).take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').collect();
        let full_name = |name: String| match &*name {
            "tao-papadias" => name,
            _ => format!("skyline-{name}"),
        };
        let dependencies: BTreeSet<String> = in_backticks(cells[3]).map(full_name).collect();
        let is_below = |name: &String| stated.contains_key(name);
        assert!(dependencies.iter().all(is_below), "a crate imports upward: {row}");
        stated.extend(in_backticks(cells[1]).map(|name| (name, dependencies.clone())));
    }
    let actual = packages().into_iter().map(|package| (package.name, package.dependencies));
    assert_eq!(stated, BTreeMap::from_iter(actual));
}

#[test]
fn no_algorithm_depends_on_another_even_in_its_tests() {
    let shared = ["skyline-core", "skyline-rtree", "skyline-testkit"];
    let packages = packages();
    let catalog = packages.iter().find(|package| package.name == "skyline-catalog").unwrap();
    for name in catalog.dependencies.iter().filter(|name| !shared.contains(&name.as_str())) {
        let package = packages.iter().find(|package| package.name == *name).unwrap();
        for used in package.dependencies.union(&package.test_dependencies) {
            assert!(shared.contains(&&**used), "{name} depends on {used}");
        }
    }
}

#[test]
fn only_the_front_ends_and_the_formats_touch_the_outside_world() {
    let (console, files, clock) =
        (["print!", "println!", "stderr("], ["fs::", "stdout(", "stdin("], ["::now(", "std::time"]);
    for Package { name, folder, .. } in packages() {
        let forbidden = match &*name {
            "skyline-cli" | "skyline-flags" | "skyline-benches" | "skyline-fuzz" | "xtask" => {
                continue;
            }
            "skyline-io" => console.to_vec(),
            "skyline-cluster" => [&console[..], &files].concat(),
            _ => [&console[..], &files, &clock].concat(),
        };
        assert_eq!(sources_with(&folder, &forbidden), [] as [PathBuf; 0], "{forbidden:?}");
    }
}

#[test]
fn the_core_names_no_other_algorithm() {
    let core = root().join("crates/skyline-core");
    let names = ["engine", "sdrs", "dcrs", "eager", "lazy", "lookout", "stars"];
    assert_eq!(sources_with(&core, &names), [] as [PathBuf; 0]);
}

/// An outside algorithm can use whatever ours use. The hidden items only word error messages.
#[test]
fn the_crates_below_the_algorithms_hide_nothing_from_their_docs() {
    let folders = ["skyline-core", "skyline-rtree"].map(|name| root().join("crates").join(name));
    let sources = folders.iter().flat_map(|folder| files(&folder.join("src"), "rs"));
    let text: String = sources.map(|(_, text)| text).collect();
    let hidden: Vec<_> = text.split("doc(hidden)").skip(1).map(|it| it.lines().nth(1)).collect();
    assert_eq!(hidden, [Some("pub use names::{fold_name, nearest_name};")]);
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let anchor = |heading: &str| {
        let letters = heading.trim_start_matches('#').trim().chars();
        let kept = letters.filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
        kept.collect::<String>().replace(' ', "-").to_lowercase()
    };
    let mut pages = files(&root().join("docs"), "md");
    for name in ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "data/README.md"] {
        pages.push((root().join(name), fs::read_to_string(root().join(name)).unwrap()));
    }
    for (page, text) in pages {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            assert!(target.exists() && (section.is_empty() || has_section()), "{page:?}: {link}");
        }
    }
}
