//! A cluster admits only the processes that know its secret, and hides what they send.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use crate::{Folder, Outcome, SECRET, assert_refused, command, run, wait_until};

const ANSWER: &str = "name,x,y\nfirst-row,1,4\nprivate-row,4,1\n";

fn shards() -> Folder {
    let with_line_end = format!("{SECRET}\r\n");
    Folder::with(&[
        ("0", b"name,x,y\nfirst-row,1,4\n"),
        ("1", b"name,x,y\nprivate-row,4,1\n"),
        ("false", b"name,x,y\nfalse-row,0,0\n"),
        ("right", with_line_end.as_bytes()),
        ("wrong", b"known to somebody else"),
        ("empty", b"\n"),
    ])
}

fn free_addresses<const N: usize>() -> [SocketAddr; N] {
    [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|it| it.local_addr().unwrap())
}

fn start(folder: &Folder, [first, second]: [SocketAddr; 2], flags: &str) -> JoinHandle<Outcome> {
    let arguments =
        folder.expand(&format!("cluster front --min x,y --hosts {first},{second} {flags}"));
    thread::spawn(move || run(&arguments, ""))
}

fn connect(address: SocketAddr) -> TcpStream {
    let mut stream = None;
    wait_until(|| {
        stream = TcpStream::connect(address).ok();
        stream.is_some()
    });
    stream.unwrap()
}

#[test]
fn a_wrong_secret_and_strays_are_turned_away_and_the_run_goes_on() {
    let (folder, [first, second, third]) = (shards(), free_addresses());
    let listener = start(&folder, [first, second], "@0 --process 0 --timeout 60s");
    // Were these greeted one after another, their silences would outlast the timeout.
    let silent = Vec::from_iter((0..40).map(|_| connect(first)));
    for noise in [&b"GET / HTTP/1.1\r\n\r\n"[..], &[0xff; 5000], b""] {
        // The listener may hang up before it has had all the noise.
        let _ = connect(first).write_all(noise);
    }
    let intruder =
        start(&folder, [first, third], "@false --process 1 --secret-file @wrong --timeout 1s")
            .join()
            .unwrap();
    assert!(intruder.status == 1 && intruder.stderr.contains("the same secret"), "{intruder:?}");

    let peer =
        start(&folder, [first, second], "@1 --process 1 --secret-file @right").join().unwrap();
    let listener = listener.join().unwrap();
    assert_eq!((listener.status, peer.status, &*listener.stdout), (0, 0, ANSWER), "{listener:?}");
    assert!(!intruder.stderr.contains("known to") && silent.len() == 40);
}

#[test]
fn a_process_that_only_strangers_call_says_so() {
    let (folder, hosts) = (shards(), free_addresses());
    let outcomes =
        ["@0 --process 0 --timeout 3s", "@1 --process 1 --secret-file @wrong --timeout 3s"]
            .map(|it| start(&folder, hosts, it));
    for outcome in outcomes.map(|it| it.join().unwrap()) {
        assert!(
            outcome.status == 1
                && outcome.stdout.is_empty()
                && outcome.stderr.contains("the same secret"),
            "{outcome:?}"
        );
    }
}

/// Runs a cluster whose second process reaches the first through a relay. Returns the outcomes, and the bytes that
/// the second sent. `alter` gets each piece, with the number of its connection and of the bytes before it.
fn relayed(alter: fn(usize, usize, &mut [u8])) -> ([Outcome; 2], Vec<u8>) {
    let (folder, [first, second]) = (shards(), free_addresses());
    let (relay, seen) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Vec::new())));
    let (address, record) = (relay.local_addr().unwrap(), seen.clone());
    thread::spawn(move || {
        for (number, caller) in relay.incoming().take(2).enumerate() {
            let (mut caller, mut called, record) =
                (caller.unwrap(), connect(first), record.clone());
            let (mut back, mut from) = (caller.try_clone().unwrap(), called.try_clone().unwrap());
            thread::spawn(move || {
                (std::io::copy(&mut from, &mut back), back.shutdown(Shutdown::Write))
            });
            thread::spawn(move || {
                let (mut piece, mut before) = ([0; 4096], 0);
                while let Ok(length @ 1..) = caller.read(&mut piece) {
                    record.lock().unwrap().extend(&piece[..length]);
                    alter(number, before, &mut piece[..length]);
                    let _ = called.write_all(&piece[..length]);
                    before += length;
                }
                called.shutdown(Shutdown::Write)
            });
        }
    });
    let processes = [
        start(&folder, [first, second], "@0 --process 0"),
        start(&folder, [address, second], "@1 --process 1"),
    ];
    let outcomes = processes.map(|it| it.join().unwrap());
    (outcomes, seen.lock().unwrap().clone())
}

#[test]
fn rows_cannot_be_read_on_the_way() {
    let ([first, _], seen) = relayed(|_, _, _| {});
    assert_eq!(first.stdout, ANSWER);
    for text in ["private-row", "known to", "query or header"] {
        assert!(
            seen.len() > 300 && !seen.windows(text.len()).any(|it| it == text.as_bytes()),
            "{text}"
        );
    }
}

#[test]
fn bytes_that_are_altered_on_the_way_end_the_run() {
    // The first connection carries the rows, after a greeting of under 200 bytes.
    let ([first, second], _) = relayed(|number, before, piece| {
        piece[piece.len() - 1] ^= u8::from(number == 0 && before + piece.len() > 200)
    });
    assert!(first.stdout.is_empty() && first.stderr.contains("altered on the way"), "{first:?}");
    assert_eq!((first.status, second.status), (1, 1));
}

#[test]
fn hosts_need_a_secret_that_no_message_shows() {
    let (folder, [first, second]) = (shards(), free_addresses());
    let front = format!("cluster front @0 --min x --hosts {first},{second} --process 0");
    let without = command(&folder.expand(&front)).env_remove("SKYLINE_SECRET").output().unwrap();
    assert!(
        without.status.code() == Some(2)
            && String::from_utf8_lossy(&without.stderr).contains("needs a shared secret")
    );
    for (flags, message) in [
        ("--secret-file @empty", "the secret is empty"),
        ("--secret-file @right @right", "among the shards"),
        ("--secret-file @right --output @right", "--output"),
    ] {
        assert_refused(&folder.expand(&format!("{front} {flags}")), "", 2, message);
    }
    let mistaken = run(&folder.expand(&format!("{front} --secret-file hunter2")), "");
    assert!(mistaken.status == 2 && !mistaken.stderr.contains("hunter2"), "{mistaken:?}");
    assert!(!run("cluster front --help", "").stdout.contains(SECRET));
    assert_eq!(format!("{:?}", skyline_cluster::Secret::new(SECRET)), "Secret(..)");
}
