//! Spreading a list of jobs over the processor's cores.

use std::sync::{Mutex, mpsc};
use std::thread;

/// As much as a main thread has, since a job may compile Lua.
const STACK_BYTES: usize = 8 << 20;

/// Does `work` for each job on threads of its own. `take` gets the results on this thread, in the
/// order of the jobs and as soon as they are ready. Jobs that it does not wait for are not begun.
pub fn on_all_cores<J: Send, T: Send, R>(
    jobs: Vec<J>,
    work: impl Fn(J) -> T + Sync,
    take: impl FnOnce(&mut dyn Iterator<Item = T>) -> R,
) -> R {
    let threads = thread::available_parallelism().map_or(1, usize::from).min(jobs.len());
    let (senders, results): (Vec<_>, Vec<_>) = jobs.iter().map(|_| mpsc::channel()).unzip();
    let queue = Mutex::new(jobs.into_iter().zip(senders));
    let next = || queue.lock().ok()?.next();
    let serve = || while next().is_some_and(|(job, done)| done.send(work(job)).is_ok()) {};
    thread::scope(|scope| {
        for _ in 0..threads {
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, serve).expect("the system has a thread for each core");
        }
        // A job that panics ends the results, and the scope then passes its panic on.
        take(&mut results.into_iter().map_while(|result| result.recv().ok()))
    })
}
