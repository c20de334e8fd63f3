//! Lets SIGINT, SIGTERM or SIGHUP end a run in good order. A second SIGINT or SIGTERM ends the process
//! at once.

#[cfg(not(unix))]
pub(crate) use elsewhere::*;
#[cfg(unix)]
pub(crate) use unix::*;

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::io::{self, Read};
    use std::os::fd::AsFd;
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
    use std::sync::{Arc, LazyLock, Once};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::{flag, low_level};
    use skyline_flags::Failure;
    use skyline_io::Pipe;

    /// The number of the signal that has come, or 0.
    static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
    static IS_NEXT_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
    static IS_RELEASED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

    /// From now on, the first signal is only noted.
    pub(crate) fn catch() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            for signal in [SIGINT, SIGTERM] {
                flag::register_conditional_default(signal, IS_NEXT_FATAL.clone())
                    .and_then(|_| flag::register(signal, IS_NEXT_FATAL.clone()))
                    .and_then(|_| flag::register_usize(signal, CAUGHT.clone(), signal as usize))
                    .expect("these two signals can be caught");
            }
            // A terminal that closes may send its hang-up twice, so a second one is not fatal.
            if !is_ignored(SIGHUP) {
                flag::register_conditional_default(SIGHUP, IS_RELEASED.clone())
                    .and_then(|_| flag::register_usize(SIGHUP, CAUGHT.clone(), SIGHUP as usize))
                    .expect("a hang-up can be caught");
            }
        });
    }

    /// Whether the process was started with a signal ignored, as `nohup` starts it.
    #[expect(
        unsafe_code,
        reason = "no safe wrapper asks for a signal's action without setting one"
    )]
    fn is_ignored(signal: i32) -> bool {
        // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills that in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }

    pub(crate) fn has_caught() -> bool {
        CAUGHT.load(Ordering::SeqCst) != 0
    }

    /// From now on a signal ends the process, and so does one that was caught. A shell then knows
    /// that the run was cut short.
    pub(crate) fn release() {
        IS_NEXT_FATAL.store(true, Ordering::SeqCst);
        IS_RELEASED.store(true, Ordering::SeqCst);
        if let signal @ 1.. = CAUGHT.load(Ordering::SeqCst) {
            let _ = low_level::emulate_default_handler(signal as i32);
        }
    }

    /// Reads a file or, given none, standard input. Once a signal has come, reads fail with
    /// [`Failure::Stopped`].
    pub(crate) fn interruptible(file: Option<File>) -> io::Result<Pipe> {
        catch();
        let stdin = || io::stdin().as_fd().try_clone_to_owned().map(File::from);
        Ok(Box::new(Interruptible(file.map_or_else(stdin, Ok)?)))
    }

    struct Interruptible(File);

    impl Read for Interruptible {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            // Nothing is read unless it will be used. The timeout covers a signal just before the wait.
            let timeout = Timespec { tv_sec: 0, tv_nsec: 200_000_000 };
            let mut ready = false;
            while !has_caught() {
                if ready {
                    return self.0.read(buffer);
                }
                ready = match poll(&mut [PollFd::new(&self.0, PollFlags::IN)], Some(&timeout)) {
                    Err(rustix::io::Errno::INTR) => false,
                    outcome => outcome? > 0,
                };
            }
            Err(io::Error::other(Failure::Stopped))
        }
    }
}

/// No signal is caught.
#[cfg(not(unix))]
mod elsewhere {
    use std::fs::File;
    use std::io;

    use skyline_io::Pipe;

    pub(crate) fn catch() {}

    pub(crate) fn has_caught() -> bool {
        false
    }

    pub(crate) fn release() {}

    pub(crate) fn interruptible(file: Option<File>) -> io::Result<Pipe> {
        Ok(file.map_or_else(|| Box::new(io::stdin()) as Pipe, |file| Box::new(file)))
    }
}
