//! Running analysis on worker threads, where a panic costs one piece of work.

use std::panic::{self, AssertUnwindSafe};
use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Failure, Status, terminal};

/// The same on every platform; a main thread may have as little as 1 MiB.
const STACK_BYTES: usize = 16 << 20;

/// Runs a command on a stack of its own.
pub fn guarded(command: impl FnOnce() -> Result<Status, Failure>) -> Result<Status, Failure> {
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        terminal::error(format_args!("bug in scenelens at {place}: {}", info.payload_as_str().unwrap_or_default()));
    }));
    _ = std::thread::Builder::new().spawn(model::Engine::prepare);
    // The hook has given the message.
    stacker::grow(STACK_BYTES, || isolated(command)).unwrap_or(Ok(Status::Failed))
}

/// Results in the order of `items`, with `None` where `work` panicked.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<Option<R>> {
    // Starting the threads takes a good part of a run on one file.
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());
    let work = |item: &T| isolated(|| work(item));
    match items.get(1).and_then(|_| POOL.as_ref()) {
        // Files differ greatly in size, so each is a job of its own.
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(work).collect()),
        None => items.iter().map(work).collect(),
    }
}

fn isolated<R>(work: impl FnOnce() -> R) -> Option<R> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_costs_one_item_and_keeps_the_order() {
        let quotients = super::map(&[1, 2, 0, 3], |divisor| 6 / divisor);
        assert_eq!(quotients, [Some(6), Some(3), None, Some(2)]);
    }
}
