//! The Python package's tests, and the environments that they and the install check run in.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{Outcome, run};

/// A virtual environment.
pub(crate) struct Environment(PathBuf);

impl Environment {
    /// Makes the environment, unless it is there already.
    pub(crate) fn at(folder: &Path) -> Outcome<Self> {
        let interpreter =
            folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
        if !interpreter.exists() {
            run(Command::new(if cfg!(windows) { "python" } else { "python3" })
                .args(["-m", "venv"])
                .arg(folder))?;
        }
        Ok(Self(interpreter))
    }

    pub(crate) fn python(&self) -> Command {
        Command::new(&self.0)
    }

    pub(crate) fn pip_install(&self) -> Command {
        let mut pip = self.python();
        pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
        pip
    }
}

/// The extension module and the program must have been built, in the dev profile.
pub(crate) fn test() -> Outcome<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let target = std::path::absolute(
        env::var_os("CARGO_TARGET_DIR").map_or(root.join("target"), PathBuf::from),
    )?;
    let package = root.join("crates/skyline-python");
    let module = package.join("python/skyline").join(if cfg!(windows) {
        "_core.pyd"
    } else {
        "_core.abi3.so"
    });
    // Writing into a library that some process has loaded would crash that process.
    let _ = fs::remove_file(&module);
    fs::copy(target.join(format!("debug/{DLL_PREFIX}skyline_python{DLL_SUFFIX}")), module)?;

    let environment = Environment::at(&target.join("python"))?;
    run(environment.pip_install().arg("--requirement").arg(package.join("requirements-dev.txt")))?;
    run(environment
        .python()
        .current_dir(&package)
        .env("PYTHONPATH", package.join("python"))
        .env("SKYLINE", target.join(format!("debug/skyline{EXE_SUFFIX}")))
        .args(["-m", "pytest"]))
}
