//! The algorithms that can run a workload.

use anyhow::Result;
use skyline_catalog::Listing;
use skyline_core::algorithm::Algorithm;
use skyline_core::{Error, Relation, Skyline};

use crate::usage;
use crate::workload::{Kind, Workload};

type Solver = fn(Relation, &[f64]) -> Result<Vec<usize>, Error>;

/// Algorithms that answer for all rows at once. Streaming ones can too, with no window.
const SOLVERS: &[(&str, Solver)] = &[
    ("engine", |relation, rows| skyline_engine::skyline(relation, rows)),
    ("bbs", |relation, rows| skyline_catalog::bbs(relation, rows)),
];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Contender {
    Streaming(Listing),
    Static(Solver),
}

impl Contender {
    pub(crate) fn named(name: &str, kind: Kind) -> Result<Self> {
        let solver = SOLVERS.iter().find(|(known, _)| *known == name);
        match (solver, skyline_catalog::find(name)) {
            (Some(&(_, solver)), _) if kind == Kind::Static => Ok(Self::Static(solver)),
            (_, Some(listing)) => Ok(Self::Streaming(listing)),
            (Some(_), None) => Err(usage(format!("{name} does not follow a stream; add --static"))),
            (None, None) => {
                let (streaming, whole) =
                    (all(Kind::Stream).join(", "), all(Kind::Static).join(", "));
                Err(usage(format!(
                    "no algorithm is called {name:?}; choose from {streaming}, or with --static from {whole}"
                )))
            }
        }
    }

    /// The names that were asked for, which must all fit, or else all that do.
    pub(crate) fn names_for(workload: &Workload, asked: &[String]) -> Result<Vec<String>> {
        let check =
            |name: &String| Self::named(name, workload.kind)?.check(workload).map_err(usage);
        if !asked.is_empty() {
            return asked.iter().try_for_each(check).map(|()| asked.to_vec());
        }
        let names = all(workload.kind);
        let fitting: Vec<String> =
            names.iter().filter(|name| check(name).is_ok()).cloned().collect();
        if fitting.is_empty() {
            check(&names[0])?;
        }
        Ok(fitting)
    }

    fn check(self, workload: &Workload) -> Result<(), Error> {
        match self {
            Self::Streaming(_) => self.start(workload).map(drop),
            Self::Static(solve) => solve(workload.relation.clone(), &[]).map(drop),
        }
    }

    pub(crate) fn start(self, workload: &Workload) -> Result<Skyline, Error> {
        let Self::Streaming(listing) = self else {
            unreachable!("only static workloads get solvers")
        };
        Skyline::new(listing, workload.relation.clone(), workload.window)
    }

    /// The positions of the rows on the skyline of them all.
    pub(crate) fn solve(self, workload: &Workload, rows: &[f64]) -> Result<Vec<usize>, Error> {
        if let Self::Static(solve) = self {
            return solve(workload.relation.clone(), rows);
        }
        let mut skyline = self.start(workload)?;
        skyline.push_batch(rows)?;
        Ok(skyline.members().into_iter().map(|id| id as usize - 1).collect())
    }
}

fn all(kind: Kind) -> Vec<String> {
    match kind {
        Kind::Static => SOLVERS.iter().map(|(name, _)| name.to_string()).collect(),
        Kind::Stream => {
            skyline_catalog::ALL.iter().map(|listing| listing.name().to_owned()).collect()
        }
    }
}
