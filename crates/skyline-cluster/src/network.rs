//! Connects the processes, within a time limit, and checks that they run the same query. Timely's
//! own start-up waits for ever and checks nothing.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use skyline_core::{Naive, Skyline};

use crate::{Cluster, ClusterError};

const MAGIC: [u8; 8] = *b"skyline1";
const LONGEST_MESSAGE: u32 = 1 << 16;
const RETRY: Duration = Duration::from_millis(20);

/// The read timeout for an incoming connection's greeting, so that a silent client that is not a
/// peer cannot stall the start-up.
const GREETING_TIME: Duration = Duration::from_secs(2);

/// The two connections to another process. Timely uses `data`, and `control` carries heartbeats and
/// the final status.
#[derive(Debug)]
pub(crate) struct Peer {
    pub(crate) data: TcpStream,
    pub(crate) control: TcpStream,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Hello {
    magic: [u8; 8],
    process: usize,
    shards: usize,
    /// The name and the CRC-32 of each setting that must be the same in every process.
    terms: Vec<(String, u32)>,
}

pub(crate) fn send(mut stream: &TcpStream, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_allocvec(message).map_err(io::Error::other)?;
    stream.write_all(&[&(bytes.len() as u32).to_le_bytes(), &bytes[..]].concat())
}

pub(crate) fn receive<T: DeserializeOwned>(mut stream: &TcpStream) -> io::Result<T> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let mut bytes = vec![0; u32::from_le_bytes(length).min(LONGEST_MESSAGE) as usize];
    stream.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

/// Connects to every other process. Returns the peers indexed by process, with `None` for this one,
/// and the global number of this process's first shard.
pub(crate) fn connect(
    cluster: &Cluster,
    shards: usize,
    watching: bool,
) -> Result<(Vec<Option<Peer>>, usize), ClusterError> {
    let Cluster { hosts, process, timeout, .. } = cluster;
    if *process >= hosts.len().max(1) {
        return Err(ClusterError::NoSuchProcess { process: *process });
    } else if hosts.len() <= 1 {
        return Ok((Vec::new(), 0));
    }
    // An empty checkpoint describes the query in full. Its last four bytes are its own checksum,
    // and are cut off below: with them, every checkpoint would have the same CRC.
    let query =
        Skyline::new(Naive::new(), cluster.relation.clone(), cluster.window)?.checkpoint(&[]);
    let terms: [(&str, &[u8]); 5] = [
        ("version", env!("CARGO_PKG_VERSION").as_bytes()),
        (
            "number of hosts or threads",
            &[hosts.len(), cluster.threads].map(|count| (count as u64).to_le_bytes()).concat(),
        ),
        ("command", &[watching.into()]),
        ("query", &query[..query.len() - 4]),
        ("query or header", &cluster.agreement),
    ];
    let terms = terms.map(|(name, bytes)| (name.to_owned(), crc32fast::hash(bytes))).into();
    let own = Hello { magic: MAGIC, process: *process, shards, terms };

    let (deadline, address) = (Instant::now() + *timeout, &hosts[*process]);
    let listener = TcpListener::bind(address)
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener));
    let listener =
        listener.map_err(|cause| ClusterError::Listen { address: address.clone(), cause })?;
    let mut streams: Vec<Vec<TcpStream>> = hosts.iter().map(|_| Vec::new()).collect();
    let mut shards_of = vec![0; hosts.len()];
    // Each process connects to the lower-numbered processes, and accepts the higher-numbered ones.
    while let Some(missing) =
        (0..hosts.len()).find(|&other| other != *process && streams[other].len() < 2)
    {
        let left = deadline.saturating_duration_since(Instant::now());
        let (calls, patience) = (missing < *process, left.max(RETRY));
        let stream = if calls {
            call(&hosts[missing], patience)
        } else {
            listener.accept().map(|(stream, _)| stream)
        };
        match stream
            .and_then(|stream| greet(stream, &own, if calls { patience } else { GREETING_TIME }))
        {
            Ok((stream, hello)) => {
                if let Some((term, _)) = own.terms.iter().find(|term| !hello.terms.contains(term)) {
                    let other = hello.process;
                    return Err(ClusterError::Mismatch {
                        problem: format!(
                            "process {other} has another {term}; give every process the same"
                        ),
                    });
                }
                let fits = if calls { hello.process == missing } else { hello.process > *process };
                let place =
                    streams.get_mut(hello.process).filter(|streams| fits && streams.len() < 2);
                place
                    .ok_or_else(|| ClusterError::Mismatch {
                        problem: format!(
                            "two processes have the number {}, or the hosts differ",
                            hello.process
                        ),
                    })?
                    .push(stream);
                shards_of[hello.process] = hello.shards;
            }
            Err(error) if left.is_zero() => {
                let cause = if calls { format!(" ({error})") } else { String::new() };
                return Err(ClusterError::Peer {
                    problem: format!(
                        "process {missing} at {} did not come up within {timeout:?}{cause}; start them all together",
                        hosts[missing]
                    ),
                });
            }
            Err(_) => sleep(RETRY),
        }
    }
    let peer =
        |mut streams: Vec<TcpStream>| Some(Peer { data: streams.pop()?, control: streams.pop()? });
    Ok((streams.into_iter().map(peer).collect(), shards_of[..*process].iter().sum()))
}

fn call(address: &str, patience: Duration) -> io::Result<TcpStream> {
    let mut attempts =
        address.to_socket_addrs()?.map(|address| TcpStream::connect_timeout(&address, patience));
    let first = attempts.next().ok_or(io::ErrorKind::NotFound)?;
    first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))
}

fn greet(stream: TcpStream, own: &Hello, patience: Duration) -> io::Result<(TcpStream, Hello)> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(patience))?;
    send(&stream, own)?;
    let hello = Some(receive::<Hello>(&stream)?)
        .filter(|hello| hello.magic == MAGIC)
        .ok_or(io::ErrorKind::InvalidData)?;
    stream.set_read_timeout(None)?;
    Ok((stream, hello))
}
