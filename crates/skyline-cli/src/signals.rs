//! Lets SIGINT or SIGTERM end a wait for input, so that the state can be saved.

use std::fs::File;
use std::io;

use skyline_io::Pipe;

/// With no file, it is standard input. Once a signal has come, reads fail with `Failure::Stopped`.
#[cfg(unix)]
pub(crate) fn interruptible(file: Option<File>) -> io::Result<Pipe> {
    use std::io::Read;
    use std::os::fd::AsFd;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::flag;

    struct Interruptible(File, Arc<AtomicBool>);

    impl Read for Interruptible {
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
            Err(io::Error::other(skyline_flags::Failure::Stopped))
        }
    }

    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // A second signal ends the process at once.
        flag::register_conditional_default(signal, stop.clone())?;
        flag::register(signal, stop.clone())?;
    }
    let file = file.map_or_else(|| io::stdin().as_fd().try_clone_to_owned().map(File::from), Ok)?;
    Ok(Box::new(Interruptible(file, stop)))
}

#[cfg(not(unix))]
pub(crate) fn interruptible(file: Option<File>) -> io::Result<Pipe> {
    Ok(file.map_or_else(|| Box::new(io::stdin()) as Pipe, |file| Box::new(file)))
}
