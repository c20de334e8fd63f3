//! The columns of JSON Lines, and which of the query's keys have been seen.

use skyline_core::nearest_name;
use skyline_table::{Error as TableError, Header, Problem};

use super::buffer::Buffer;
use super::json;
use crate::error::Error;

/// At most this many objects are searched for the spelling of a key that the first one lacks.
const MOST_SEARCHED: usize = 100;

#[derive(Debug, Default)]
pub(super) struct Keys {
    /// The query's keys that no object has had so far, each with its position in the header.
    pub(super) unseen: Vec<(usize, String)>,
    /// Keys and paths that some object has, from which to suggest the nearest.
    known: Vec<String>,
    /// A key that some object has and the header lacks.
    pub(super) unknown: Option<String>,
}

impl Keys {
    /// Builds the header: the first object's keys, and then any `wanted` names that are nested
    /// fields or that the first object lacks.
    pub(super) fn find(buffer: &mut Buffer, wanted: &[&str]) -> Result<(Self, Header), Error> {
        let length = buffer.frame(None)?.unwrap_or(0);
        let first = &buffer.ahead()[..length];
        let mut header = Header::new(json::keys(first).map_err(|it| it.at(buffer.point.line))?);
        let mut keys = Self::default();
        if wanted.iter().all(|name| !header.matches(name).is_empty()) {
            return Ok((keys, header));
        }
        keys.known =
            json::paths([first].into_iter().chain(buffer.lines_ahead().take(MOST_SEARCHED)));
        let (known, in_first) = (Header::new(keys.known.clone()), json::paths([first].into_iter()));
        for &name in wanted {
            if header.matches(name).is_empty() {
                let name = match known.position(name) {
                    Err(TableError::NoSuchColumn { .. }) => name.to_owned(),
                    position => keys.known[position?].clone(),
                };
                if !in_first.contains(&name) {
                    keys.unseen.push((header.names().len(), name.clone()));
                }
                header = Header::new([header.names(), &[name]].concat());
            }
        }
        Ok((keys, header))
    }

    fn candidates(&self) -> Vec<String> {
        self.known
            .iter()
            .chain(self.unknown.iter().filter(|it| !self.known.contains(it)))
            .cloned()
            .collect()
    }

    /// Turns a missing-value error into `Error::AbsentKey` if no object has had that key, since the
    /// name is then more likely mistyped.
    pub(super) fn explain(&self, error: Error) -> Error {
        if let Error::Table(TableError::Field(field)) = &error
            && let Problem::MissingValue { .. } | Problem::MissingTime | Problem::MissingKey =
                field.problem
            && self.unseen.iter().any(|(_, key)| *key == field.column)
            && !self.known.contains(&field.column)
        {
            let nearest = nearest_name(&field.column, &self.candidates()).0.into();
            return Error::AbsentKey { place: field.place, key: field.column.clone(), nearest };
        }
        error
    }

    /// At the end of the input, fails if no object had one of the query's keys. That is taken for a
    /// mistyped name even if missing values are allowed.
    pub(super) fn check_all_seen(&self) -> Result<(), Error> {
        let Some((_, key)) = self.unseen.first() else { return Ok(()) };
        // The error comes from looking the key up among the known keys. That lookup ignores case,
        // so first remove the keys that differ from this one only in case.
        let mut others = self.candidates();
        let nearest = nearest_name(key, &others).0.to_owned();
        others.retain(|other| Header::new(vec![other.clone()]).matches(key).is_empty());
        let mut outcome = Header::new(others).position(key);
        if let Err(TableError::NoSuchColumn { nearest: suggested, .. }) = &mut outcome {
            *suggested = nearest;
        }
        Ok(outcome.map(drop)?)
    }
}
