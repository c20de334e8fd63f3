//! Delimited text: its encoding, header, comments, quotes and fields.
#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use skyline_fuzz::{Case, choose, target};

static CASES: LazyLock<[Case; 9]> = LazyLock::new(|| {
    [
        "--min a",
        "--min a --max b --by c --missing worst --bad-lines skip",
        "--min a --comment # --missing skip --window 3",
        "--min a --delimiter space --comment % --bad-lines skip",
        "--min 1,2 --no-header --bad-lines skip",
        "--min 1 --no-header --by _run --bad-lines pad --doubtful skip",
        "--min a --comment // --bad-lines pad --missing worst --where a<5",
        "--prefer a=x,y --by b --encoding cp932 --bad-lines skip",
        "--min a --key b --where c!=x --time d --lateness 2s --late drop",
    ]
    .map(Case::new)
});

fn check(bytes: &[u8]) {
    let (case, table) = choose(&*CASES, bytes);
    // Skip input that may start with the signature of a compressed or typed format, since
    // third-party decoders read those.
    if !matches!(table, [0x1f | 0x28 | 0x50..=0x5f | 0x41 | 0x93, ..] | [0xff, 0xff, ..]) {
        case.watch(table);
    }
}

target!(check);
