//! Installs the workspace in each way that users do, and runs it outside the checkout.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::{env, fs};

use crate::python::Environment;
use crate::{Outcome, archives, cargo};

const PYTHON_JOB: &str = "\
import pandas, skyline
flights = pandas.DataFrame({'flight': ['UA 15', 'B6 23'], 'delay': [12, 0], 'minutes': [330, 325]})
changes = skyline.Stream(min=['delay', 'minutes'], window=10).push(flights)
print(skyline.front(flights, min=['delay', 'minutes'])['flight'].tolist(), len(changes))";

const FLIGHTS: &str = "flight,delay,minutes\nUA 15,12,330\nB6 23,0,325\n";

const CHANGES: &str = "\
_at,_diff,_reason,_row,flight,delay,minutes
1,1,arrived,1,UA 15,12,330
2,-1,dominated,1,UA 15,12,330
2,1,arrived,2,B6 23,0,325
";

pub(crate) fn check() -> Outcome<()> {
    let root = output(Command::new("git").args(["rev-parse", "--show-toplevel"]))?;
    let url = format!("file://{}", root.trim_end());
    let scratch = env::temp_dir().join(format!("skyline-install-{}", process::id()));
    fs::create_dir(&scratch)?;
    let outcome = from_git(&url, &scratch)
        .and_then(|()| from_archives(&url, &scratch))
        .and_then(|()| as_a_dependency(&url, &scratch))
        .and_then(|()| with_own_algorithm(&url, &scratch))
        .and_then(|()| in_python(&url, &scratch));
    fs::remove_dir_all(&scratch)?;
    outcome.inspect(|()| {
        println!("The program works from git and from archives, and so do a git dependency, the runner as a library and the Python package.")
    })
}

fn from_git(url: &str, scratch: &Path) -> Outcome<()> {
    output(cargo_in(scratch).args([
        "install",
        "--debug",
        "--root",
        "from-git",
        "--locked",
        "--git",
        url,
        "skyline-cli",
    ]))?;
    try_program(scratch, "from-git")
}

fn from_archives(url: &str, scratch: &Path) -> Outcome<()> {
    output(Command::new("git").current_dir(scratch).args(["clone", "--quiet", url, "clone"]))?;
    let package = "package --locked --workspace --no-verify --exclude skyline-benches --exclude skyline-fuzz --exclude skyline-python --exclude xtask";
    output(cargo_in(scratch).current_dir(scratch.join("clone")).args(package.split(' ')))?;
    fs::remove_dir_all(scratch.join("clone"))?;

    // The archives name each other as if from a registry. Patches keep cargo from fetching a namesake there.
    let (mut patches, mut program) = (String::from("[patch.crates-io]\n"), None);
    for entry in fs::read_dir(scratch.join("target/package"))? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        let Some(folder) = name.to_str().and_then(|name| name.strip_suffix(".crate")) else {
            continue;
        };
        output(Command::new("tar").current_dir(scratch).arg("xzf").arg(path))?;
        archives::check(&scratch.join(folder))?;
        match folder.rsplit_once('-') {
            Some(("skyline-cli", _)) => program = Some(folder.to_owned()),
            Some((package, _)) => writeln!(patches, "{package}.path = {:?}", scratch.join(folder))?,
            None => return Err(format!("the archive {folder} has no version").into()),
        }
    }
    fs::write(scratch.join("patches.toml"), patches)?;
    let program = program.ok_or("there is no archive of skyline-cli")?;
    output(cargo_in(scratch).args([
        "install",
        "--debug",
        "--root",
        "from-archives",
        "--config",
        "patches.toml",
        "--path",
        &program,
    ]))?;
    try_program(scratch, "from-archives")
}

/// Runs the README's example in a project whose only dependency is the engine.
fn as_a_dependency(url: &str, scratch: &Path) -> Outcome<()> {
    let example =
        include_str!("../../README.md").split("```").find_map(|block| block.strip_prefix("rust"));
    output(cargo_in(scratch).args(["new", "--vcs", "none", "user"]))?;
    let project = scratch.join("user");
    fs::write(project.join("src/main.rs"), example.ok_or("the README has no example")?)?;
    output(cargo_in(scratch).current_dir(&project).args(["add", "--git", url, "skyline-engine"]))?;
    let printed = output(cargo_in(scratch).current_dir(&project).arg("run"))?;
    expect(&printed, "UA 15 arrived\nUA 15 dominated\nB6 23 arrived\n")
}

/// Runs the runner's example in a project of its own, and then with an algorithm that is wrong.
fn with_own_algorithm(url: &str, scratch: &Path) -> Outcome<()> {
    output(cargo_in(scratch).args(["new", "--vcs", "none", "researcher"]))?;
    let (project, example) =
        (scratch.join("researcher"), include_str!("../../benches/examples/your_own.rs"));
    output(cargo_in(scratch).current_dir(&project).args(["add", "--git", url, "skyline-benches"]))?;
    let run = |source: &str| -> Outcome<_> {
        fs::write(project.join("src/main.rs"), source)?;
        let arguments = "run -- --dims 2 --window 20 --rows 200 --algo engine,mine --out report";
        Ok(cargo_in(scratch).current_dir(&project).args(arguments.split(' ')).output()?)
    };
    let right = run(example)?;
    let other_query = "start(&{ let mut task = task.clone(); task.relation = skyline_benches::Relation::reverse([0.5; 2]); task })";
    let wrong = run(&example.replace("start(task)", other_query))?;
    if !String::from_utf8_lossy(&right.stdout).contains("gave the same checksum") {
        return Err(format!("the example did not run: {right:?}").into());
    } else if !String::from_utf8_lossy(&wrong.stderr)
        .contains("engine and mine give different answers")
    {
        return Err(format!("a wrong algorithm was not refused: {wrong:?}").into());
    }
    Ok(())
}

/// Installs the package from a wheel, from the source archive and from git, each into an environment
/// that has nothing else.
fn in_python(url: &str, scratch: &Path) -> Outcome<()> {
    let builder = Environment::at(&scratch.join("builder"))?;
    output(builder.pip_install().arg("maturin"))?;
    output(Command::new("git").current_dir(scratch).args(["clone", "--quiet", url, "clone"]))?;
    let package = scratch.join("clone/crates/skyline-python");
    let mut sources = Vec::new();
    for (kind, arguments) in [("wheel", &["build", "--locked"][..]), ("archive", &["sdist"])] {
        let mut maturin = builder.python();
        maturin.current_dir(&package).envs(quick_build(scratch)).args(["-m", "maturin"]);
        output(maturin.args(arguments).arg("--out").arg(scratch.join(kind)))?;
        let built = fs::read_dir(scratch.join(kind))?.next().ok_or("maturin built nothing")??;
        let unpacked = scratch.join(format!("unpacked-{kind}"));
        let module = if kind == "wheel" { "zipfile" } else { "tarfile" };
        output(
            builder.python().args(["-m", module, "--extract"]).arg(built.path()).arg(&unpacked),
        )?;
        archives::check(&unpacked)?;
        sources.push(built.path().into_os_string());
    }
    fs::remove_dir_all(scratch.join("clone"))?;
    sources.push(format!("git+{url}#subdirectory=crates/skyline-python").into());

    for (number, source) in sources.into_iter().enumerate() {
        let user = Environment::at(&scratch.join(format!("user-{number}")))?;
        let mut pip = user.pip_install();
        pip.envs(quick_build(scratch)).env("MATURIN_PEP517_ARGS", "--profile dev");
        output(pip.current_dir(scratch).arg("--no-cache-dir").arg(source).arg("pandas"))?;
        expect(
            &output(user.python().current_dir(scratch).args(["-c", PYTHON_JOB]))?,
            "['B6 23'] 3\n",
        )?;
    }
    Ok(())
}

fn try_program(scratch: &Path, root: &str) -> Outcome<()> {
    fs::write(scratch.join("flights.csv"), FLIGHTS)?;
    let mut program = Command::new(scratch.join(root).join("bin/skyline"));
    program.current_dir(scratch).args([
        "watch",
        "flights.csv",
        "--min",
        "delay,minutes",
        "--window",
        "10",
    ]);
    expect(&output(&mut program)?, CHANGES)
}

/// All the builds share one target folder and one profile, so most dependencies compile only once.
fn quick_build(scratch: &Path) -> [(&'static str, OsString); 4] {
    [
        ("CARGO_TARGET_DIR", scratch.join("target").into()),
        ("CARGO_PROFILE_DEV_OPT_LEVEL", "0".into()),
        ("CARGO_PROFILE_DEV_DEBUG", "false".into()),
        ("CARGO_INCREMENTAL", "0".into()),
    ]
}

fn cargo_in(scratch: &Path) -> Command {
    let mut cargo = cargo();
    cargo.current_dir(scratch).envs(quick_build(scratch));
    cargo
}

fn output(command: &mut Command) -> Outcome<String> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn expect(printed: &str, expected: &str) -> Outcome<()> {
    if printed == expected {
        Ok(())
    } else {
        Err(format!("expected\n{expected}but got\n{printed}").into())
    }
}
