//! The conformance suite, which compares any algorithm with brute force after every step.

mod case;
mod columns;
mod oracle;
mod removal;
mod replay;
mod reverse;

use std::ops::RangeInclusive;

use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use skyline_core::algorithm::Algorithm;
use skyline_core::{Error, Relation, RowId, Skyline, Window};

use case::{Case, Scope};
use replay::SubWindowQuery;

/// Checks an algorithm against brute force, on seeded random cases.
///
/// The cases mix every window and [`Distribution`](crate::Distribution) with heavy ties,
/// infinities, signed zeros, groups, batches, equal times, idle stretches and restarts from a
/// checkpoint. The changes of each step must be exactly those that the definitions give. So must
/// the members after each call, their values, and the dominator reported for a row that has not
/// been pushed. Once the algorithm stops listing a row as retained, that row must never return.
///
/// ```
/// use skyline_testkit::{Naive, Suite};
///
/// Suite::new().columns(1..=3).per_row_expiry().cases(20).check(Naive::new())?;
/// # Ok::<(), skyline_testkit::Failure>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Suite {
    scope: Scope,
    sub_windows: Option<SubWindowQuery>,
    cases: u32,
    seed: u64,
}

/// A shrunk test case on which an algorithm was wrong, panicked or refused the query.
#[derive(Clone, thiserror::Error)]
#[error("{0}")]
pub struct Failure(String);

/// Prints the message unescaped, since `Debug` output is what a failed test shows.
impl std::fmt::Debug for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl Default for Suite {
    fn default() -> Self {
        Self::new()
    }
}

impl Suite {
    /// The default suite: 500 cases of up to 150 rows, which expire in arrival order. Each case has
    /// 1 to 4 columns of numbers or of totally ordered categories.
    pub fn new() -> Self {
        let scope = Scope {
            columns: 1..=4,
            rows: 150,
            per_row_expiry: false,
            windows_per_group: false,
            categories: false,
            reverse: false,
        };
        Self { scope, sub_windows: None, cases: 500, seed: 1 }
    }

    /// Sets the range of column counts to try. The start is raised to at least 1, and the end to at
    /// least the start.
    pub fn columns(mut self, columns: RangeInclusive<usize>) -> Self {
        let fewest = (*columns.start()).max(1);
        self.scope.columns = fewest..=fewest.max(*columns.end());
        self
    }

    /// Sets the maximum number of rows in a case. The oracle's time is quadratic in that number.
    pub fn rows(mut self, rows: usize) -> Self {
        self.scope.rows = rows;
        self
    }

    /// Also tries rows that bring their own expiry.
    pub fn per_row_expiry(mut self) -> Self {
        self.scope.per_row_expiry = true;
        self
    }

    /// Also tries a count window for each group.
    pub fn windows_per_group(mut self) -> Self {
        self.scope.windows_per_group = true;
        self
    }

    /// Gives every case at least one column of categories, in a random partial order.
    pub fn categories(mut self) -> Self {
        self.scope.categories = true;
        self
    }

    /// Makes every case a reverse skyline, which is checked in integer arithmetic.
    pub fn reverse(mut self) -> Self {
        self.scope.reverse = true;
        self
    }

    /// Also checks a sub-window query of your own after each call. Given `n1` and `n2`, `query`
    /// must return the skyline of the rows that arrived within the last `n1` ticks but not the last
    /// `n2`, or `None` to skip the check. Half of the time `n2` is 0.
    pub fn sub_windows(self, query: fn(&Skyline, u64, u64) -> Option<Vec<RowId>>) -> Self {
        Self { sub_windows: Some(query), ..self }
    }

    /// Sets the number of cases.
    pub fn cases(self, cases: u32) -> Self {
        Self { cases, ..self }
    }

    /// Sets the seed, which is 1 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Runs the cases on `algorithm`. Each case takes time at least quadratic in its rows.
    ///
    /// # Errors
    /// The algorithm failed a case.
    pub fn check(&self, algorithm: impl Algorithm + Clone) -> Result<(), Failure> {
        self.for_each_case(algorithm.name(), |case| {
            replay::replay(algorithm.clone(), case, self.sub_windows)
        })
    }

    /// Runs the cases on a [`SkylineMap`](skyline_core::SkylineMap). Most replacements and removals
    /// pick the hard cases: members, rows that have duplicates, and dominated rows that dominate
    /// others.
    ///
    /// # Errors
    /// The algorithm failed a case.
    pub fn check_removal(&self, algorithm: impl Algorithm + Clone) -> Result<(), Failure> {
        self.for_each_case(algorithm.name(), |case| removal::replay(algorithm.clone(), case))
    }

    /// Runs the cases on a static solver: a function that returns the positions of the skyline's
    /// rows, in ascending order. Each case takes time quadratic in its rows.
    ///
    /// # Errors
    /// The function failed a case.
    pub fn check_static(
        &self,
        solve: impl Fn(&Relation, &[f64]) -> Result<Vec<usize>, Error>,
    ) -> Result<(), Failure> {
        self.for_each_case("the function", |case| replay::solve_at_once(&solve, case))
    }

    fn for_each_case(
        &self,
        name: &str,
        check: impl Fn(&Case) -> Result<(), String>,
    ) -> Result<(), Failure> {
        let config = Config {
            cases: self.cases,
            rng_seed: RngSeed::Fixed(self.seed),
            failure_persistence: None,
            max_shrink_iters: 200,
            ..Config::default()
        };
        let outcome = TestRunner::new(config).run(&self.scope.recipes(), |recipe| {
            let case = Case::from(&recipe);
            check(&case)
                .map_err(|fault| TestCaseError::fail(format!("{fault}\n{}", case.summary())))
        });
        outcome.map_err(|error| Failure(format!("{name}: {error}")))
    }
}

/// A helper for regression tests. Pushes `rows` one by one into a count window of length `window`,
/// minimising every column, and returns the final skyline.
///
/// # Panics
/// The algorithm refuses the query or a row.
#[doc(hidden)]
pub fn members_after<V: Into<f64> + Copy, const D: usize>(
    algorithm: impl Algorithm,
    window: u64,
    rows: &[[V; D]],
) -> Vec<RowId> {
    let mut skyline = Skyline::new(algorithm, Relation::minimize(D), Window::Count(window))
        .expect("a valid query");
    for row in rows {
        skyline.push(&row.map(V::into)).expect("a valid row");
    }
    skyline.members()
}
