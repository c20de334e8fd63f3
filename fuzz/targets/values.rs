//! Numbers, dates and durations in fields, and the values of flags.
#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use skyline_fuzz::{Case, choose, target};
use skyline_table::{Filter, Length, Target, Tolerance};

static CASES: LazyLock<[Case; 7]> = LazyLock::new(|| {
    [
        "--min a --missing skip --bad-lines skip",
        "--near a=2024-03-01 --decimal comma --date-order dmy",
        "--reverse a=1.5s",
        "--min a --where a<1500 --na x",
        "--prefer b=x --time a --window 1w --lateness 1h --late drop",
        "--prefer b=x --time a --time-unit ms",
        "--prefer b=x --time c --until a",
    ]
    .map(Case::new)
});

fn check(bytes: &[u8]) {
    let (case, fields) = choose(&*CASES, bytes);
    let text = String::from_utf8_lossy(fields);
    let _ = (text.parse::<Filter>(), text.parse::<Length>(), text.parse::<Target>());
    let _ = (text.parse::<Tolerance>(), skyline_io::split_list(&text));
    let rows: String = text.lines().map(|field| format!("x\t1970-01-02\t{field}\n")).collect();
    case.watch(format!("b\tc\ta\n{rows}").as_bytes());
}

target!(check);
