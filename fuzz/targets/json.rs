//! JSON Lines: keys, nested fields, and Python's bare `NaN` and `Infinity`.
#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use skyline_fuzz::{Case, choose, target};

static CASES: LazyLock<[Case; 3]> = LazyLock::new(|| {
    ["--min a", "--min a.b --by c --missing worst", "--max a.b.c,A --missing skip --bad-lines skip"]
        .map(Case::new)
});

fn check(bytes: &[u8]) {
    let (case, rest) = choose(&*CASES, bytes);
    case.watch(&[b"{\"a\":", rest].concat());
}

target!(check);
