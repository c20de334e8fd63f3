//! Checkpoints that have been mutated and then given a valid checksum. Each must be refused or
//! resumed, without a panic.
#![cfg_attr(fuzzing, no_main)]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use skyline_fuzz::{Case, choose, target};
use skyline_io::{Checkpoint, Output};
use skyline_table::Snapshots;

const FIRST: &str =
    "t,u,a,d,g\n1,9,5,2024-03-01,x\n4,30,7,2024-03-02,y\n3,8,6,2024-03-03,x\n7,20,8,2024-03-04,x\n";
const REST: &str = "t,u,a,d,g\n6,50,1,2024-03-01,y\n30,99,9,2024-03-09,x\n60,99,2,2024-03-01,z\n";

/// Each case's flags, and its interval between snapshots, which is empty if it prints changes.
const FLAGS: [(&str, &str); 7] = [
    ("--min a --max d --window 3", ""),
    ("--min a --max d --by g --time t --window 10s --lateness 2s", ""),
    ("--near a=6 --prefer g=x,y --prefer g=z --time t --until u --lateness 2s", ""),
    ("--reverse a=6,u=10 --window 3", ""),
    ("--min a --key g --where a<8 --time t --lateness 2s --window 9s", ""),
    ("--min a --by g --time t --lateness 1s --window 5s", "2s"),
    ("--min a,u", "2"),
];

static STATE: LazyLock<PathBuf> =
    LazyLock::new(|| tempfile::tempdir().unwrap().keep().join("state"));

static SAVED: LazyLock<[(Case, &str, Vec<u8>); 7]> = LazyLock::new(|| {
    FLAGS.map(|(flags, every)| {
        let (case, _) = (Case::new(flags), fs::remove_file(&*STATE));
        run(&case, every, FIRST).unwrap();
        (case, every, fs::read(&*STATE).unwrap())
    })
});

/// Resumes from the checkpoint file, if there is one, and runs over `table`. It saves a checkpoint
/// only if `table` is `FIRST`.
fn run(case: &Case, every: &str, table: &str) -> Result<(), skyline_io::Error> {
    let (mut input, mut watch) = case.open(table.as_bytes()).unwrap();
    let mut snapshots = every.parse().ok().map(|it| Snapshots::new(input.query(), it).unwrap());
    let mut checkpoint = Checkpoint::new(&STATE, &Output::new(None, None));
    checkpoint.open(&mut Default::default())?;
    let mut printer = checkpoint.resume(&mut watch, snapshots.as_mut(), &mut input)?;
    // A mutated time can legitimately call for an endless run of snapshots, so cap their output.
    let mut room = 1000u32;
    while let Some(batch) = input.next_batch(usize::MAX)? {
        match &mut snapshots {
            Some(snapshots) => snapshots.push(&mut watch, &batch, |_, _| {
                room = room.checked_sub(1).ok_or(skyline_table::Error::ZeroCount)?;
                Ok::<_, skyline_io::Error>(())
            })?,
            None => watch.push(batch)?.for_each(drop),
        }
    }
    if table == FIRST {
        checkpoint.save(&mut watch, snapshots.as_ref(), &mut input, &mut printer)?;
    }
    Ok(())
}

fn check(bytes: &[u8]) {
    let ((case, every, saved), edits) = choose(&*SAVED, bytes);
    let mut state = saved[..saved.len() - 4].to_vec();
    for &[low, kind, byte] in edits.as_chunks().0 {
        let at = (usize::from(low) + 256 * usize::from(kind >> 2)) % state.len();
        match kind & 3 {
            0 => state.insert(at, byte),
            1 if state.len() > 1 => _ = state.remove(at),
            _ => state[at] = byte,
        }
    }
    state.extend(crc32fast::hash(&state).to_le_bytes());
    fs::write(&*STATE, state).unwrap();
    let _ = run(case, every, REST);
}

target!(check);
