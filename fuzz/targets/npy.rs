//! NumPy's `.npy`: its header's dictionary, and the array's bytes.
#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use skyline_fuzz::{Case, choose, target};

static CASES: LazyLock<[Case; 3]> = LazyLock::new(|| {
    ["--min a1", "--max a1 --min a2 --missing skip", "--min a1 --by a2 --missing worst"]
        .map(Case::new)
});

/// Chance seldom finds a whole header, so the input may be set into one of these, at the `@`.
const HEADERS: [&str; 6] = [
    "@",
    "{'descr': '@', 'fortran_order': False, 'shape': (3, 2)}",
    "{'descr': '@', 'fortran_order': True, 'shape': (3, 2)}",
    "{'descr': '<f4', 'fortran_order': True, 'shape': (@)}",
    "{'descr': [('a1', '>i2'), ('a2', '@')], 'fortran_order': False, 'shape': (2,)}",
    "{'descr': [('a1', '<f8'), @], 'fortran_order': False, 'shape': (2,)}",
];

/// The input's first line goes into the header, and the rest is the array.
fn check(bytes: &[u8]) {
    let (case, rest) = choose(&*CASES, bytes);
    let (header, rest) = choose(&HEADERS, rest);
    let mut parts = rest.splitn(2, |&byte| byte == b'\n');
    let header = header.replace('@', &String::from_utf8_lossy(parts.next().unwrap_or_default()));
    let length = (header.len() as u32).to_le_bytes();
    case.watch(
        &[b"\x93NUMPY\x03\x00", &length[..], header.as_bytes(), parts.next().unwrap_or_default()]
            .concat(),
    );
}

target!(check);
