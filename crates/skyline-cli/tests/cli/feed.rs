//! Tie-heavy tables, and the definitions of who beats whom and which rows are live.

use skyline_testkit::{Distribution, Stream};

pub(crate) const HEADER: &str = "n,a,b,g,id,op,ts,until\n";

/// A line of [`HEADER`].
pub(crate) type Row = [i64; 8];

pub(crate) fn feed(seed: u64, count: usize) -> Vec<Row> {
    let values = Stream::new(Distribution::Ties, 6, seed).rows(count);
    let row = |(ties, n): (&[f64], i64)| {
        let [a, b, g, id, op, life] = std::array::from_fn(|column| ties[column] as i64);
        [n, a + 1, b + 1, g % 3, id + 12 * (life % 4), op, n / 3, n / 3 + 1 + 2 * life]
    };
    values.chunks(6).zip(0..).map(row).collect()
}

pub(crate) fn line(row: &Row) -> String {
    row.map(|field| field.to_string()).join(",")
}

pub(crate) fn table(rows: &[Row]) -> String {
    rows.iter().fold(HEADER.into(), |table, row| table + &line(row) + "\n")
}

/// With `--min a --max b --by g`.
pub(crate) fn beats(x: &Row, y: &Row) -> bool {
    x[3] == y[3] && x[1] <= y[1] && x[2] >= y[2] && x[1..3] != y[1..3]
}

/// Each row's rank under a relation.
pub(crate) fn ranks(rows: &[Row], beats: impl Fn(&Row, &Row) -> bool) -> Vec<usize> {
    let mut ranks = vec![0; rows.len()];
    for rank in 1..=rows.len() {
        let left = Vec::from_iter((0..rows.len()).filter(|&row| ranks[row] == 0));
        let is_unbeaten = |y: &&usize| !left.iter().any(|&x| beats(&rows[x], &rows[**y]));
        left.iter().filter(is_unbeaten).for_each(|&row| ranks[row] = rank);
    }
    ranks
}

/// Flags, each with whether a row is live, given the rows after it.
pub(crate) type Scope = (&'static str, fn(&Row, &[Row]) -> bool);

pub(crate) const SCOPES: [Scope; 8] = [
    ("", |_, _| true),
    ("--stats --algo naive --where op>2", |row, _| row[5] > 2),
    ("--time ts --lateness 2s", |_, _| true),
    ("--window 50", |_, later| later.len() < 50),
    ("--window 15 --per-group", |row, later| {
        later.iter().filter(|it| it[3] == row[3]).count() < 15
    }),
    ("--window 20s --time ts --where op>2", |row, later| {
        row[5] > 2 && later.iter().all(|it| it[6] < row[6] + 20)
    }),
    ("--time ts --until until", |row, later| later.iter().all(|it| it[6] < row[7])),
    ("--key id --where op>2", |row, later| row[5] > 2 && later.iter().all(|it| it[4] != row[4])),
];

pub(crate) fn live(all: &[Row], (_, is_live): Scope) -> Vec<Row> {
    all.iter().filter(|row| is_live(row, &all[row[0] as usize + 1..])).copied().collect()
}
