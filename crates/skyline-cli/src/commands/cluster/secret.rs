//! Finds the cluster's secret. No flag takes it, since other users of a machine can read a program's arguments.

use std::path::{Path, PathBuf};
use std::{env, fs};

use skyline_cluster::Secret;
use skyline_flags::{Failure, tell};

const VARIABLE: &str = "SKYLINE_SECRET";
const HOW: &str = "make one with `openssl rand -hex 32`, and give every process the same";

/// A secret of fewer bytes is seldom random enough to withstand guessing.
const SHORT: usize = 16;

/// The secret in a file, or else in the environment. Space around it does not count, so that the two agree.
pub(super) fn read(file: Option<&Path>, shards: &[PathBuf]) -> Result<Secret, Failure> {
    let bytes = match (file, env::var_os(VARIABLE)) {
        // An error about a shard quotes its text.
        (Some(file), _) if is_among(file, shards) => {
            return Err(Failure::Usage(
                "the file of --secret-file is among the shards; keep it elsewhere".into(),
            ));
        }
        // The message leaves the name out, in case the secret itself was given in its place.
        (Some(file), _) => fs::read(file).map_err(|cause| {
            Failure::Usage(format!("cannot read the file that --secret-file names: {cause}"))
        })?,
        (None, Some(text)) => text.into_encoded_bytes(),
        (None, None) => {
            return Err(Failure::Usage(format!(
                "--hosts needs a shared secret, in the file of --secret-file or in {VARIABLE}; {HOW}"
            )));
        }
    };
    match bytes.trim_ascii() {
        [] => Err(Failure::Usage(format!("the secret is empty; {HOW}"))),
        secret => {
            if secret.len() < SHORT {
                tell(format_args!(
                    "the secret is short, so whoever sees the traffic may guess it; {HOW}"
                ));
            }
            Ok(Secret::new(secret))
        }
    }
}

fn is_among(file: &Path, others: &[PathBuf]) -> bool {
    file.canonicalize()
        .is_ok_and(|file| others.iter().any(|it| it.canonicalize().is_ok_and(|it| it == file)))
}
