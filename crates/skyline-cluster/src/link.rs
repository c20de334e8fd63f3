//! Detects a peer that fails, dies or falls silent, and hides the failure from timely, which would
//! panic.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Duration;

use timely::communication::allocator::zero_copy::stream::Stream;

use crate::channel::Channel;
use crate::network::Peer;
use crate::news::News;
use crate::{Cluster, ClusterError};

const HEARTBEAT: Duration = Duration::from_millis(250);

const ALTERED: &str =
    "sent bytes that were altered on the way; check the network, and run every process again";

/// A message on a control connection. `None` is a heartbeat. `Some` is the sender's final status:
/// it has finished, or has failed for the given reason.
type Word = Option<Result<(), String>>;

pub(crate) fn sleep_for_good() -> ! {
    loop {
        thread::park();
    }
}

/// The control connections to all peers. Heartbeats are sent until this value is dropped.
pub(crate) struct Watch {
    controls: Arc<Mutex<Vec<Channel>>>,
    peers: usize,
}

impl Watch {
    pub(crate) fn start(
        peers: Vec<Option<Peer>>,
        cluster: &Cluster,
        news: &SyncSender<News>,
    ) -> (Self, Vec<Option<Link>>) {
        let mut controls = Vec::new();
        let mut link = |process: usize, Peer { data, control }: Peer| {
            let (done, news, timeout) = (Arc::new(OnceLock::new()), news.clone(), cluster.timeout);
            let name = format!("process {process} at {}", cluster.hosts[process]);
            let link = Link {
                channel: data,
                peer_done: done.clone(),
                name: name.clone(),
                news: news.clone(),
            };
            controls.push(control.clone());
            thread::spawn(move || {
                let outcome = listen(&control, timeout).inspect(|()| *done.get_or_init(|| ()));
                news.send(outcome.map_or_else(
                    |problem| {
                        News::Failed(ClusterError::Peer { problem: format!("{name} {problem}") })
                    },
                    |()| News::PeerDone,
                ))
            });
            link
        };
        let links: Vec<Option<Link>> = peers
            .into_iter()
            .enumerate()
            .map(|(process, peer)| Some(link(process, peer?)))
            .collect();

        let watch = Self {
            controls: Arc::new(Mutex::new(controls)),
            peers: links.iter().flatten().count(),
        };
        let controls = Arc::downgrade(&watch.controls);
        thread::spawn(move || {
            while controls.upgrade().is_some_and(|controls| broadcast(&controls, &None)) {
                thread::sleep(HEARTBEAT);
            }
        });
        (watch, links)
    }

    pub(crate) fn peers(&self) -> usize {
        self.peers
    }

    /// Sends this process's final status to every peer, and closes the control connections for
    /// writing.
    pub(crate) fn say(&self, word: Result<(), String>) {
        broadcast(
            &self.controls,
            &Some(word.map_err(|reason| reason.chars().take(2000).collect())),
        );
        self.controls.lock().into_iter().for_each(|mut controls| {
            controls.iter_mut().for_each(|control| drop(control.stream().shutdown(Shutdown::Write)))
        });
    }
}

/// Sends `word` to every peer, and returns whether any send succeeded. A failed send is ignored,
/// since the thread that listens to that peer will detect the failure.
fn broadcast(controls: &Mutex<Vec<Channel>>, word: &Word) -> bool {
    controls.lock().is_ok_and(|controls| {
        controls.iter().filter(|control| control.send(word).is_ok()).count() > 0
    })
}

fn listen(control: &Channel, timeout: Duration) -> Result<(), String> {
    control.stream().set_read_timeout(Some(timeout)).map_err(|error| error.to_string())?;
    loop {
        match control.receive::<Word>() {
            Ok(None) => {}
            Ok(Some(word)) => return word.map_err(|reason| format!("failed: {reason}")),
            Err(error)
                if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut) =>
            {
                return Err(format!("has been silent for {timeout:?}; run every process again"));
            }
            Err(error) if error.kind() == io::ErrorKind::InvalidData => return Err(ALTERED.into()),
            Err(_) => return Err("has gone away; run every process again".into()),
        }
    }
}

/// Timely's data connection to a peer. On an I/O error, timely's thread is parked for ever, because
/// timely would panic if it saw the error.
#[derive(Clone)]
pub(crate) struct Link {
    channel: Channel,
    peer_done: Arc<OnceLock<()>>,
    name: String,
    news: SyncSender<News>,
}

impl Link {
    fn or_sleep<T>(&self, mut attempt: impl FnMut(&Channel) -> io::Result<T>) -> io::Result<T> {
        loop {
            match attempt(&self.channel) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    // The control connection shows any other failure, and knows more of its cause.
                    if error.kind() == io::ErrorKind::InvalidData {
                        let problem = format!("{} {ALTERED}", self.name);
                        let _ = self.news.send(News::Failed(ClusterError::Peer { problem }));
                    }
                    sleep_for_good()
                }
                done => return done,
            }
        }
    }
}

impl Read for Link {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.or_sleep(|mut channel| channel.read(buffer))?;
        if read == 0 {
            // End of stream is valid only from a peer that has finished, so block until the peer
            // says that it has.
            self.peer_done.wait();
        }
        Ok(read)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.or_sleep(|mut channel| channel.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.channel.stream().set_nonblocking(nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.or_sleep(|channel| channel.stream().shutdown(how))
    }
}
