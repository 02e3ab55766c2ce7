//! Runs sandboxes side by side. They wait on other processes, so they get threads of their own and not a pool's.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use taskwright_model::{Job, Result};

/// `work` on each item, started in order, `width` at a time. The first error stops the rest.
pub fn map<T: Sync, R: Send + Sync>(
    items: &[T],
    width: usize,
    label: &str,
    job: &Job,
    work: impl Fn(&T, &Job) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let (next, done, failure) = (AtomicUsize::new(0), AtomicUsize::new(0), OnceLock::new());
    let part = job.child();
    if !items.is_empty() {
        job.count(label, 0, items.len());
    }
    let worker = || {
        while !part.is_cancelled() {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            match work(item, &part) {
                Ok(result) => drop(results[index].set(result)),
                Err(error) => {
                    let _ = failure.set(error);
                    part.cancel();
                }
            }
            job.count(label, done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
        }
    };
    thread::scope(|scope| {
        for _ in 0..width.max(1).min(items.len()) {
            scope.spawn(worker);
        }
    });
    job.go_on()?;
    failure.into_inner().map_or_else(|| Ok(results.into_iter().filter_map(OnceLock::into_inner).collect()), Err)
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use taskwright_model::Error;

    use super::*;

    #[test]
    fn items_run_side_by_side_and_come_back_in_order() {
        let together = Barrier::new(3);
        let doubled = map(&[1, 2, 3], 3, "", &Job::silent(), |number, _| {
            together.wait();
            Ok(number * 2)
        });
        assert_eq!(doubled, Ok(vec![2, 4, 6]));
    }

    #[test]
    fn the_first_error_stops_the_rest() {
        let started = AtomicUsize::new(0);
        let result = map(&[1, 2, 3], 1, "", &Job::silent(), |number, _| {
            started.fetch_add(1, Ordering::Relaxed);
            if *number == 2 { Err(Error::invalid("two")) } else { Ok(()) }
        });
        assert_eq!((result, started.into_inner()), (Err(Error::invalid("two")), 2));
    }
}
