//! What a job reports.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// All that a job has measured so far.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Figures {
    pub(crate) metrics: BTreeMap<String, f64>,
    /// The checksum of the answer: the whole change stream, or the static skyline.
    pub(crate) checksum: Option<u64>,
}

impl Figures {
    pub(crate) fn set(&mut self, name: &str, value: f64) {
        self.metrics.insert(name.into(), value);
    }

    pub(crate) fn get(&self, name: &str) -> Option<f64> {
        self.metrics.get(name).copied()
    }

    /// Sends the figures to the parent process as a line of JSON, which also restarts the job's
    /// time limit.
    pub(crate) fn send(&self) -> Result<()> {
        Ok(writeln!(io::stdout(), "{}", serde_json::to_string(self)?)?)
    }
}
