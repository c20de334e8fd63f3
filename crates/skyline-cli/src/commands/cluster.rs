//! `skyline cluster`: `front` and `watch` on sharded input.

mod payload;
mod report;
mod secret;
mod shard;

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use clap::{Args, Subcommand, value_parser};
use skyline_cluster::{Cluster, ClusterError, Outcome, Secret};
use skyline_flags::{Failure, tell};
use skyline_io::{Format, Printer, Printing, Reading, check_overwrites, data_files};
use skyline_table::Query;

use super::flags::{OutputFlags, QuestionFlags, hide_if_picking};
use report::Report;
use shard::{FileShard, open};

const EXAMPLES: &str = "\
Each file is a shard, in time order, and all have the same header. Process 0 prints. With --hosts,
every process needs the same secret, in the file of --secret-file or in SKYLINE_SECRET.

Examples:
  Two shards on two threads:
    skyline cluster front a.csv b.csv --min x,y --time ts --threads 2
  The same on two machines:
    skyline cluster watch a.csv --min x,y --time ts --hosts one:7001,two:7001 --process 0
    skyline cluster watch b.csv --min x,y --time ts --hosts one:7001,two:7001 --process 1";

#[derive(Debug, Subcommand)]
pub(crate) enum Sharded {
    /// Print the skyline when all the shards have ended
    #[command(after_help = EXAMPLES, mut_args = hide_if_picking)]
    Front(Flags),
    /// Print the changes, netted for each time, once every shard has passed it
    #[command(after_help = EXAMPLES, mut_args = hide_if_picking)]
    Watch(Flags),
}

#[derive(Debug, Args)]
pub(crate) struct Flags {
    /// This process's shards
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The workers in each process, which divide its files among them
    #[arg(long, value_name = "T", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,

    /// The address of every process, in order. Each listens only on its own
    #[arg(long, value_name = "HOST:PORT,...", value_delimiter = ',', requires = "process")]
    hosts: Vec<String>,

    /// This process's position in --hosts, from 0
    #[arg(long, value_name = "I", requires = "hosts")]
    process: Option<usize>,

    /// A file with the secret that admits peers and encrypts the links
    #[arg(long, value_name = "FILE", requires = "hosts")]
    secret_file: Option<PathBuf>,

    /// How long a peer may take to come up, or stay silent
    #[arg(long, value_name = "DURATION", default_value = "20s", value_parser = skyline_flags::duration)]
    timeout: u64,

    /// At the end, print on standard error how many rows this process read and forwarded
    #[arg(long)]
    stats: bool,

    #[command(flatten)]
    question: QuestionFlags,

    #[command(flatten)]
    output: OutputFlags,
}

impl Sharded {
    pub(super) fn run(self) -> Result<(), Failure> {
        match self {
            Self::Front(flags) => flags.run(false),
            Self::Watch(flags) => flags.run(true),
        }
    }
}

impl Flags {
    fn run(self, watching: bool) -> Result<(), Failure> {
        self.question.refuse_picking("cluster", &[], |flag| {
            format!(
                "shards forget their beaten rows, so give all the files to `skyline front {flag}`"
            )
        })?;
        let (paths, process) = (
            self.files.iter().map(|path| &**path).collect::<Vec<&Path>>(),
            self.process.unwrap_or(0),
        );
        let query = Query::new(
            self.question.question(&paths, &[("--output", self.output.file.as_deref())])?,
        )?;
        if !query.question().violation.is_empty() {
            return Err(Failure::Usage(
                "a cluster cannot take --violation; leave the infeasible rows out with --where, or use `skyline front` or `skyline watch`".into(),
            ));
        } else if !query.question().key.is_empty() {
            return Err(Failure::Usage(
                "a cluster cannot take --key, since one key's rows may lie in several shards, and each shard \
                 forgets its beaten rows; use `skyline front` or `skyline watch`".into(),
            ));
        } else if query.question().per_group {
            return Err(Failure::Usage(
                "a cluster cannot take --per-group, since shards have no common order to count a group's rows \
                 in; use a window of time, or `skyline front` or `skyline watch`".into(),
            ));
        }
        let plan =
            |query: &Query| Cluster::new(query.relation().clone(), query.window()).map_err(failure);
        // A query that no cluster can take must not wait for a pipe.
        drop(plan(&query)?);
        if watching && query.question().time.is_none() {
            return Err(Failure::Usage(
                "shards have no common order, so `cluster watch` needs --time".into(),
            ));
        } else if paths.iter().filter(|path| **path == "-").count() > 1 {
            return Err(Failure::Usage("standard input can be only one shard".into()));
        } else if process != 0 && self.output.file.is_some() {
            return Err(Failure::Usage("only process 0 prints; give --output there".into()));
        } else if self.timeout < 1_000_000_000 {
            return Err(Failure::Usage("--timeout must be at least 1s".into()));
        }
        self.output.output().check_name()?;
        let secret = self.secret()?;
        let shards = self.open_in_time(&query, watching)?;
        let (query, layout) = (shards[0].input.query(), shards[0].input.layouts()[0].clone());
        let output = self.output.output();
        if watching {
            output.check_room_for_changes(&layout)?;
        }
        let agreement = format!(
            "{:?} {:?} {}",
            query.fingerprint(),
            self.question.dialect(),
            layout.signature()
        );

        let cluster = plan(query)?.threads(self.threads.into());
        let cluster = match secret {
            Some(secret) => cluster.hosts(&self.hosts, process, secret),
            None => cluster,
        };
        let cluster = cluster.timeout(Duration::from_nanos(self.timeout)).agreement(agreement);
        // A path that cannot be written must be reported before the work is done.
        let printing = if watching { Printing::Changes } else { Printing::Rows };
        let printer = (process == 0).then(|| Printer::new(&output, &shards[0].input, printing));
        let report = printer.transpose()?.map(Report);

        let Outcome { rows_read, rows_exchanged, .. } =
            if watching { watch(cluster, shards, report) } else { front(cluster, shards, report) }?;
        if self.stats {
            tell(format_args!("rows accepted: {rows_read}"));
            tell(format_args!("rows exchanged: {rows_exchanged}"));
        }
        Ok(())
    }

    /// The secret, if there are hosts.
    fn secret(&self) -> Result<Option<Secret>, Failure> {
        let file = self.secret_file.as_deref();
        check_overwrites(file.as_slice(), &[("--output", self.output.file.as_deref())])?;
        (!self.hosts.is_empty()).then(|| secret::read(file, &data_files(&self.files)?)).transpose()
    }

    /// Peers wait only for `--timeout`, so a pipe that gives no header must not hold this process for ever.
    fn open_in_time(&self, query: &Query, watching: bool) -> Result<Vec<FileShard>, Failure> {
        let (files, query, flags) =
            (data_files(&self.files)?, query.clone(), self.question.clone());
        let keeps_every_key = self.output.output().format() == Format::Jsonl;
        let mut reading = Reading::default();
        (reading.dialect, reading.measures_from_zero) = (flags.dialect(), true);
        (reading.is_patient, reading.is_partition) =
            (!watching, files != self.files || files.len() > 1 || self.hosts.len() > 1);
        let open = move || open(&files, (&query, reading), &flags, keeps_every_key);
        if self.hosts.is_empty() {
            return open();
        }
        let (opened, shards) = mpsc::channel();
        thread::spawn(move || drop(opened.send(open())));
        shards.recv_timeout(Duration::from_nanos(self.timeout)).map_err(|_| {
            Failure::Data(
                "a shard gave no header in time; start its writer first, or raise --timeout".into(),
            )
        })?
    }
}

fn front(
    cluster: Cluster,
    shards: Vec<FileShard>,
    report: Option<Report>,
) -> Result<Outcome, Failure> {
    let outcome = cluster.front(shards).map_err(failure)?;
    if let Some(mut report) = report {
        report.members(&outcome.members)?;
        report.finish(false)?;
    }
    Ok(outcome)
}

fn watch(
    cluster: Cluster,
    shards: Vec<FileShard>,
    mut report: Option<Report>,
) -> Result<Outcome, Failure> {
    let mut show = |changes: &[_]| report.as_mut().map_or(Ok(()), |report| report.changes(changes));
    show(&[])?;
    let outcome = cluster.watch(shards, |changes| Ok(show(changes)?)).map_err(failure);
    // The changes before a failure stand, so the output is finished whatever the outcome.
    let finished = report.map_or(Ok(()), |report| report.finish(outcome.is_err()));
    outcome.and_then(|outcome| finished.map(|()| outcome))
}

fn failure(error: ClusterError) -> Failure {
    match error {
        ClusterError::Output { cause, .. } => {
            cause.downcast().map_or_else(|other| Failure::Data(other.to_string()), |own| *own)
        }
        ClusterError::Query(_)
        | ClusterError::CountWindow
        | ClusterError::Reverse
        | ClusterError::NoSuchProcess { .. } => Failure::Usage(error.to_string()),
        _ => Failure::Data(format!("{error}. The answer is not complete")),
    }
}
