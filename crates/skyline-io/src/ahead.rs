//! Runs tasks on several threads, a few ahead of a caller that takes their results in order.
//!
//! Threads take turns to draw the next task, which is where a file is read, and then run it at the
//! same time. The caller runs tasks too whenever it would otherwise wait, so N threads keep N cores
//! busy, whether parsing or the caller's own work is the slower.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

/// Beyond this many threads, the serial steps (reading the file and consuming the results) are the
/// bottleneck.
const MOST_THREADS: usize = 16;

pub(crate) type Task<T> = Box<dyn FnOnce() -> T + Send>;
pub(crate) type Tasks<T> = Box<dyn Iterator<Item = Task<T>> + Send>;

/// A task's result, or its panic. `Ok(None)` means that there are no more tasks.
type Outcome<T> = thread::Result<Option<T>>;

pub(crate) struct Ahead<T> {
    shared: Arc<Shared<T>>,
    helpers: Vec<JoinHandle<()>>,
}

struct Shared<T> {
    /// The tasks still to be drawn, and the sequence number of the next task.
    tasks: Mutex<(std::iter::Fuse<Tasks<T>>, usize)>,
    queue: Mutex<Queue<T>>,
    changed: Condvar,
    /// The most tasks that may be running, or finished but not yet taken by the caller.
    lead: usize,
}

struct Queue<T> {
    /// One slot, in task order, for each task that has been claimed and whose result the caller has
    /// not taken. A slot is `None` while its task runs.
    outcomes: VecDeque<Option<Outcome<T>>>,
    taken: usize,
    is_closed: bool,
}

/// Locks a mutex and ignores poisoning: a task's panic is caught and passed on to the caller
/// anyway.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Send + 'static> Ahead<T> {
    /// `threads` includes the caller's thread. With only that thread, no task is drawn before its
    /// result is asked for.
    pub(crate) fn new(tasks: Tasks<T>, threads: usize) -> Self {
        let threads = threads.clamp(1, MOST_THREADS);
        let shared = Arc::new(Shared {
            tasks: Mutex::new((tasks.fuse(), 0)),
            queue: Mutex::new(Queue { outcomes: VecDeque::new(), taken: 0, is_closed: false }),
            changed: Condvar::new(),
            lead: threads + 2,
        });
        let spawn = |_| {
            let shared = shared.clone();
            // If a thread cannot be started, the others do its share.
            thread::Builder::new().spawn(move || shared.help()).ok()
        };
        Self { helpers: (1..threads).filter_map(spawn).collect(), shared }
    }
}

impl<T> Shared<T> {
    fn help(&self) {
        let mut queue = lock(&self.queue);
        while !queue.is_closed {
            queue = self.work_or_wait(queue);
        }
    }

    fn work_or_wait<'a>(&'a self, mut queue: MutexGuard<'a, Queue<T>>) -> MutexGuard<'a, Queue<T>> {
        if queue.is_closed || queue.outcomes.len() >= self.lead {
            return self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
        queue.outcomes.push_back(None);
        drop(queue);

        let mut tasks = lock(&self.tasks);
        let number = tasks.1;
        tasks.1 += 1;
        let outcome = catch_unwind(AssertUnwindSafe(move || {
            let task = tasks.0.next();
            drop(tasks);
            task.map(|task| task())
        }));

        let mut queue = lock(&self.queue);
        queue.is_closed |= !matches!(outcome, Ok(Some(_)));
        let place = number - queue.taken;
        queue.outcomes[place] = Some(outcome);
        self.changed.notify_all();
        queue
    }
}

impl<T> Iterator for Ahead<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        let mut queue = lock(&self.shared.queue);
        loop {
            if let Some(Some(outcome)) = queue.outcomes.pop_front_if(|first| first.is_some()) {
                queue.taken += 1;
                drop(queue);
                self.shared.changed.notify_all();
                return outcome.unwrap_or_else(|panic| resume_unwind(panic));
            } else if queue.is_closed && queue.outcomes.is_empty() {
                return None;
            }
            queue = self.shared.work_or_wait(queue);
        }
    }
}

impl<T> Drop for Ahead<T> {
    fn drop(&mut self) {
        lock(&self.shared.queue).is_closed = true;
        self.shared.changed.notify_all();
        self.helpers.drain(..).for_each(|helper| drop(helper.join()));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn counting(drawn: &Arc<AtomicUsize>, work: fn(usize) -> usize) -> Tasks<usize> {
        let drawn = drawn.clone();
        Box::new((0..500).map(move |number| {
            drawn.fetch_add(1, Ordering::SeqCst);
            Box::new(move || work(number)) as Task<usize>
        }))
    }

    #[test]
    fn results_come_in_order_and_few_tasks_are_drawn_ahead() {
        for (threads, lead) in [(1, 0), (2, 4), (7, 9)] {
            let drawn = Arc::default();
            let uneven = |number| {
                (0..number % 7).for_each(|_| thread::yield_now());
                number
            };
            let mut results = Ahead::new(counting(&drawn, uneven), threads);
            for number in 0..500 {
                assert_eq!(results.next(), Some(number));
                assert!(drawn.load(Ordering::SeqCst) <= number + 1 + lead);
            }
            assert_eq!((results.next(), results.next()), (None, None));
        }
    }

    #[test]
    #[should_panic = "task 9"]
    fn a_panic_reaches_the_caller() {
        let failing = |number| if number == 9 { panic!("task 9") } else { number };
        Ahead::new(counting(&Arc::default(), failing), 3).for_each(drop);
    }
}
