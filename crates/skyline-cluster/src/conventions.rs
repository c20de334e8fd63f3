//! Checks that all shards are parsed with the same conventions, such as a column's unit, so that
//! their values can be compared.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::ClusterError;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Convention {
    pub(crate) shard: usize,
    pub(crate) topic: String,
    pub(crate) value: String,
}

/// The first convention that any shard stated for each topic. Later ones must match it.
#[derive(Debug, Default)]
pub(crate) struct Conventions(HashMap<String, Convention>);

impl Conventions {
    pub(crate) fn check(&mut self, new: &Convention) -> Result<(), ClusterError> {
        let first = self.0.entry(new.topic.clone()).or_insert_with(|| new.clone());
        if first.value == new.value {
            return Ok(());
        }
        let problem = format!(
            "{} is {} in shard {} but {} in shard {}; write all shards one way",
            new.topic, first.value, first.shard, new.value, new.shard
        );
        Err(ClusterError::Mismatch { problem })
    }
}
