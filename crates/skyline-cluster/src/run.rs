//! Starts the threads of one process, and handles their messages until all have finished or
//! anything fails.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use timely::WorkerConfig;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{AllocatorBuilder, ProcessBuilder};
use timely::communication::{Config, Hooks};
use timely::worker::Worker;

use crate::link::{Link, Watch};
use crate::news::News;
use crate::reader::{self, Outbox};
use crate::{
    BoxError, Cluster, ClusterError, Member, Outcome, Shard, ShardChange, network, worker,
};

/// How long to wait for the connections to close. Every process has reported success by then, so a
/// slow close is not worth waiting for.
const FAREWELL: Duration = Duration::from_secs(2);

type Show<'a> = &'a mut dyn FnMut(&[ShardChange]) -> Result<(), BoxError>;

pub(crate) fn run(
    cluster: &Cluster,
    shards: Vec<Box<dyn Shard>>,
    mut show: Option<Show<'_>>,
) -> Result<Outcome, ClusterError> {
    let (tell, news) = mpsc::sync_channel(4);
    let watching = show.is_some();
    let (peers, first_shard) = network::connect(cluster, shards.len(), watching)?;
    let (watch, links) = Watch::start(peers, cluster, &tell);
    let (builders, connections) = channels(cluster, links).map_err(thread_failed)?;

    let mut shares: Vec<Vec<_>> = (0..cluster.threads).map(|_| Vec::new()).collect();
    for (index, shard) in shards.into_iter().enumerate() {
        shares[index % cluster.threads].push((first_shard + index, shard));
    }
    let (shares, settings) = (Mutex::new(shares), cluster.clone());
    let work = move |worker: &mut Worker| {
        let share = shares.lock().ok().and_then(|mut shares| shares.pop()).unwrap_or_default();
        let (epochs, from_reader) = mpsc::sync_channel(2);
        let (outbox, cluster, news) =
            (Outbox { epochs, worker: thread::current() }, settings.clone(), tell.clone());
        thread::spawn(move || guarded(&news, || reader::read(&cluster, share, &outbox)));
        let outcome =
            guarded(&tell, || worker::work(worker, &settings, watching, &from_reader, &tell));
        let _ = tell.send(News::WorkerDone(outcome));
    };
    let threads =
        timely::execute::execute_from(builders, Box::new(()), WorkerConfig::default(), work)
            .map_err(thread_failed)?;

    let (mut outcome, mut workers, mut peers) =
        (Outcome::default(), cluster.threads, watch.peers());
    let mut hear = || {
        while workers + peers > 0 {
            match news.recv().map_err(|_| thread_failed("a worker has stopped"))? {
                News::Changes(changes) => show
                    .as_mut()
                    .map_or(Ok(()), |show| show(&changes))
                    .map_err(|cause| ClusterError::Output { cause })?,
                News::WorkerDone(part) => {
                    outcome.members.extend(part.members);
                    outcome.rows_read += part.rows_read;
                    outcome.rows_exchanged += part.rows_exchanged;
                    workers -= 1;
                    if workers == 0 {
                        watch.say(Ok(()));
                    }
                }
                News::PeerDone => peers -= 1,
                News::Failed(error) => return Err(error),
            }
        }
        Ok(())
    };
    if let Err(error) = hear() {
        watch.say(Err(error.to_string()));
        // Dropping these guards would join threads that will never end.
        std::mem::forget((threads, connections));
        return Err(error);
    }
    threads.join();
    let (closed, wait) = mpsc::channel::<()>();
    thread::spawn(move || drop((connections, closed)));
    let _ = wait.recv_timeout(FAREWELL);
    outcome.members.sort_by_key(Member::row);
    Ok(outcome)
}

fn thread_failed(problem: impl Into<String>) -> ClusterError {
    ClusterError::Thread { problem: problem.into() }
}

/// Runs `work`. If it fails or panics, reports the error and parks the thread for ever. Returning
/// would close the thread's inputs, and the other workers would mistake a truncated stream for a
/// complete one.
fn guarded<T>(news: &SyncSender<News>, work: impl FnOnce() -> Result<T, ClusterError>) -> T {
    let problem = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(result)) => return result,
        Ok(Err(error)) => error,
        Err(_) => thread_failed("a thread panicked"),
    };
    let _ = news.send(News::Failed(problem));
    crate::link::sleep_for_good()
}

fn channels(
    cluster: &Cluster,
    links: Vec<Option<Link>>,
) -> Result<(Vec<AllocatorBuilder>, Box<dyn Any + Send>), String> {
    if links.len() <= 1 {
        return Config::Process(cluster.threads).try_build();
    }
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(cluster.threads, hooks.refill.clone(), None);
    let (builders, guard) =
        initialize_networking_from_sockets(local, links, cluster.process, cluster.threads, hooks)
            .map_err(|error| format!("cannot start the connections: {error}"))?;
    Ok((builders.into_iter().map(AllocatorBuilder::Tcp).collect(), Box::new(guard)))
}
