//! Lets SIGINT or SIGTERM end a wait for input, so that the state can be saved.

use std::fs::File;
use std::io;

use super::source::Bytes;

/// What a read fails with once a signal has come.
#[derive(Debug, thiserror::Error)]
#[error("stopped by a signal")]
pub(crate) struct Stopped;

/// With no file, it is standard input.
#[cfg(unix)]
pub(super) fn interruptible(file: Option<File>) -> io::Result<Bytes> {
    use std::io::Read;
    use std::os::fd::AsFd;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::flag;

    struct Pipe(File, Arc<AtomicBool>);

    impl Read for Pipe {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            // Nothing is read unless it will be used. The timeout covers a signal just before the wait.
            let timeout = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };
            let mut ready = false;
            while !self.1.load(Ordering::SeqCst) {
                if ready {
                    return self.0.read(buffer);
                }
                ready = match poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&timeout)) {
                    Err(rustix::io::Errno::INTR) => false,
                    outcome => outcome? > 0,
                };
            }
            Err(io::Error::other(Stopped))
        }
    }

    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // A second signal ends the process at once.
        flag::register_conditional_default(signal, stop.clone())?;
        flag::register(signal, stop.clone())?;
    }
    let file = file.map_or_else(|| io::stdin().as_fd().try_clone_to_owned().map(File::from), Ok)?;
    Ok(Box::new(Pipe(file, stop)))
}

#[cfg(not(unix))]
pub(super) fn interruptible(file: Option<File>) -> io::Result<Bytes> {
    Ok(file.map_or_else(|| Box::new(io::stdin()) as Bytes, |file| Box::new(file)))
}
