//! Connects the processes, within a time limit, and checks that they run the same query. Timely's
//! own start-up waits for ever and checks nothing.
//!
//! Each process calls the lower-numbered processes, and answers the higher-numbered ones. Every connection is
//! greeted on a thread of its own, so that one which is no peer holds up nothing.

use std::io;
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use skyline_core::{Naive, Skyline};

use crate::channel::{Channel, Secret};
use crate::{Cluster, ClusterError};

const RETRY: Duration = Duration::from_millis(20);
/// The pause before a process is called again that has turned a call away.
const RETRY_AFTER_REFUSAL: Duration = Duration::from_millis(500);

/// How long a caller may stay silent before its thread is taken back.
const GREETING_TIME: Duration = Duration::from_secs(5);

/// The two connections to another process. Timely uses `data`, and `control` carries heartbeats and
/// the final status.
pub(crate) struct Peer {
    pub(crate) data: Channel,
    pub(crate) control: Channel,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Hello {
    process: usize,
    /// Which of a pair's two connections this is. The caller decides.
    is_control: bool,
    shards: usize,
    /// The name and the CRC-32 of each setting that must be the same in every process.
    terms: Vec<(String, u32)>,
}

/// How a connection has fared, with the process that was called, unless the connection came in.
type Greeting = (Option<usize>, Result<(Channel, Hello), Miss>);

enum Miss {
    Unreachable(io::Error),
    /// The other side is there, but has not shown that it knows the secret.
    TurnedAway,
}

/// What is known of the other processes so far.
#[derive(Default)]
struct Roll {
    /// The data and the control connection.
    channels: [Option<Channel>; 2],
    shards: usize,
    last_miss: Option<Miss>,
}

/// Connects to every other process. Returns the peers indexed by process, with `None` for this one,
/// and the global number of this process's first shard.
pub(crate) fn connect(
    cluster: &Cluster,
    shards: usize,
    watching: bool,
) -> Result<(Vec<Option<Peer>>, usize), ClusterError> {
    let (Cluster { hosts, timeout, .. }, process) = (cluster, cluster.process);
    if process >= hosts.len().max(1) {
        return Err(ClusterError::NoSuchProcess { process });
    }
    let Some(secret) = cluster.secret.as_ref().filter(|_| hosts.len() > 1) else {
        return Ok((Vec::new(), 0));
    };
    let own = Hello { process, is_control: false, shards, terms: terms(cluster, watching)? };
    let (deadline, address) = (Instant::now() + *timeout, &hosts[process]);
    let listener = TcpListener::bind(address).and_then(|it| it.set_nonblocking(true).map(|()| it));
    let listener =
        listener.map_err(|cause| ClusterError::Listen { address: address.clone(), cause })?;

    let (tell, greetings) = mpsc::channel();
    for (other, address) in hosts.iter().cloned().enumerate().take(process) {
        let (secret, own, tell) = (secret.clone(), own.clone(), tell.clone());
        thread::spawn(move || call_twice((other, &address), &secret, own, deadline, &tell));
    }
    let (mut rolls, mut strays) = (Vec::from_iter(hosts.iter().map(|_| Roll::default())), 0);
    while let Some(missing) =
        (0..hosts.len()).find(|&it| it != process && rolls[it].channels.iter().any(Option::is_none))
    {
        if Instant::now() > deadline {
            return Err(absence(cluster, missing, rolls[missing].last_miss.take(), strays));
        }
        let incoming = listener.accept().map(|(stream, _)| {
            let (secret, own, tell) = (secret.clone(), own.clone(), tell.clone());
            // If no thread can be had, the connection is dropped, and a peer calls again.
            thread::Builder::new().spawn(move || {
                drop(tell.send((None, answer(stream, &secret, own).map_err(|_| Miss::TurnedAway))))
            })
        });
        match greetings.recv_timeout(if incoming.is_ok() { Duration::ZERO } else { RETRY }) {
            Ok((called, Ok((channel, hello)))) => admit(&own, &mut rolls, called, channel, &hello)?,
            Ok((Some(called), Err(miss))) => rolls[called].last_miss = Some(miss),
            Ok((None, Err(_))) => strays += 1,
            Err(_) => {}
        }
    }
    let first_shard = rolls[..process].iter().map(|roll| roll.shards).sum();
    let peer =
        |Roll { channels: [data, control], .. }| Some(Peer { data: data?, control: control? });
    Ok((rolls.into_iter().map(peer).collect(), first_shard))
}

fn terms(cluster: &Cluster, watching: bool) -> Result<Vec<(String, u32)>, ClusterError> {
    // An empty checkpoint describes the query in full. Its last four bytes are its own checksum,
    // and are cut off below: with them, every checkpoint would have the same CRC.
    let query =
        Skyline::new(Naive::new(), cluster.relation.clone(), cluster.window)?.checkpoint(&[]);
    let terms: [(&str, &[u8]); 5] = [
        ("version", env!("CARGO_PKG_VERSION").as_bytes()),
        (
            "number of hosts or threads",
            &[cluster.hosts.len(), cluster.threads]
                .map(|count| (count as u64).to_le_bytes())
                .concat(),
        ),
        ("command", &[watching.into()]),
        ("query", &query[..query.len() - 4]),
        ("query or header", &cluster.agreement),
    ];
    Ok(terms.map(|(name, bytes)| (name.to_owned(), crc32fast::hash(bytes))).into())
}

/// Takes a connection to a process that knows the secret. Such a process can end the run, by disagreeing.
fn admit(
    own: &Hello,
    rolls: &mut [Roll],
    called: Option<usize>,
    channel: Channel,
    hello: &Hello,
) -> Result<(), ClusterError> {
    let (other, place) = (hello.process, usize::from(hello.is_control));
    let fits = called.map_or(other > own.process, |called| other == called);
    let problem =
        match (own.terms.iter().find(|term| !hello.terms.contains(term)), rolls.get_mut(other)) {
            (Some((term, _)), _) => {
                format!("process {other} has another {term}; give every process the same")
            }
            (None, Some(roll)) if fits && roll.channels[place].is_none() => {
                (roll.channels[place], roll.shards) = (Some(channel), hello.shards);
                return Ok(());
            }
            _ => format!("two processes have the number {other}, or the hosts differ"),
        };
    Err(ClusterError::Mismatch { problem })
}

fn absence(
    cluster: &Cluster,
    process: usize,
    last_miss: Option<Miss>,
    strays: usize,
) -> ClusterError {
    let same = "give every process the same secret and version";
    let cause = match last_miss {
        Some(Miss::TurnedAway) => format!(": what answers there turned this process away; {same}"),
        Some(Miss::Unreachable(error)) => format!(" ({error}); start them all together"),
        None if strays > 0 => format!(
            ", and callers without the secret were turned away; start them all together, and {same}"
        ),
        None => "; start them all together".into(),
    };
    let (address, timeout) = (&cluster.hosts[process], cluster.timeout);
    ClusterError::Peer {
        problem: format!(
            "process {process} at {address} did not come up within {timeout:?}{cause}"
        ),
    }
}

/// Opens both connections to a process. A refusal is not final, since it may come from another program that holds
/// the address for a moment.
fn call_twice(
    (process, address): (usize, &str),
    secret: &Secret,
    mut own: Hello,
    deadline: Instant,
    tell: &Sender<Greeting>,
) {
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        let greeting = reach(address, left.max(RETRY)).map_err(Miss::Unreachable);
        let greeting =
            greeting.and_then(|stream| call(stream, secret, &own).map_err(|_| Miss::TurnedAway));
        let pause = greeting
            .as_ref()
            .err()
            .map(|miss| if matches!(miss, Miss::TurnedAway) { RETRY_AFTER_REFUSAL } else { RETRY });
        if tell.send((Some(process), greeting)).is_err() {
            return;
        }
        match pause {
            Some(pause) => sleep(pause),
            None if own.is_control => return,
            None => own.is_control = true,
        }
    }
}

fn reach(address: &str, patience: Duration) -> io::Result<TcpStream> {
    let mut attempts =
        address.to_socket_addrs()?.map(|address| TcpStream::connect_timeout(&address, patience));
    let first = attempts.next().ok_or(io::ErrorKind::NotFound)?;
    first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
}

fn call(stream: TcpStream, secret: &Secret, own: &Hello) -> io::Result<(Channel, Hello)> {
    let channel = open(stream, secret, true)?;
    channel.send(own)?;
    // The answer may have admitted this call, so the call must not give up on it and call again.
    channel.stream().set_read_timeout(None)?;
    channel.receive().map(|hello| (channel, hello))
}

fn answer(stream: TcpStream, secret: &Secret, own: Hello) -> io::Result<(Channel, Hello)> {
    let channel = open(stream, secret, false)?;
    let hello: Hello = channel.receive()?;
    channel.stream().set_read_timeout(None)?;
    channel.send(&Hello { is_control: hello.is_control, ..own }).map(|()| (channel, hello))
}

fn open(stream: TcpStream, secret: &Secret, calls: bool) -> io::Result<Channel> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(GREETING_TIME))?;
    Channel::open(stream, secret, calls)
}
