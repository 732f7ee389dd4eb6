//! Work on several cores whose results arrive in order, with bounded memory.

use crate::Result;
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError, mpsc};

/// The weight that may be started but not yet consumed. One heavier item still runs, alone.
const WEIGHT_IN_FLIGHT: usize = 192 << 20;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Maps items on `threads` threads, or one per core, and consumes the results in order on the calling one.
///
/// `weight` is the memory that an item takes until it is consumed. The first error stops the work.
pub(crate) fn map_in_order<T: Send, R: Send>(
    items: impl Iterator<Item = T> + Send,
    threads: Option<usize>,
    weight: impl Fn(&T) -> usize + Sync,
    map: impl Fn(T) -> R + Sync,
    mut consume: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let mut items = items.fuse();
    let head = [items.next(), items.next()];
    // Counting the cores reads several files, which a single small input would notice.
    let threads = if head[1].is_none() { 1 } else { threads.unwrap_or_else(cores) };
    let mut items = head.into_iter().flatten().chain(items);
    if threads <= 1 {
        return items.try_for_each(|item| consume(map(item)));
    }

    let queue = Mutex::new(items.enumerate());
    // `None` once the consumer has stopped.
    let (in_flight, consumed) = (Mutex::new(Some(0)), Condvar::new());
    let set_in_flight = |change: &dyn Fn(usize) -> Option<usize>| {
        let mut in_flight = in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        *in_flight = in_flight.and_then(change);
        consumed.notify_all();
    };
    let take = || {
        // The queue stays locked during the wait, so items start in order and the oldest never starves.
        let mut queue = queue.lock().ok()?;
        let (index, item) = queue.next()?;
        let weight = weight(&item);
        let is_full =
            |total: &mut Option<usize>| total.is_some_and(|total| total != 0 && total + weight > WEIGHT_IN_FLIGHT);
        *consumed.wait_while(in_flight.lock().ok()?, is_full).ok()?.as_mut()? += weight;
        Some((index, weight, item))
    };
    let (sender, results) = mpsc::channel();
    std::thread::scope(|scope| {
        for sender in vec![sender; threads] {
            let (take, map, set_in_flight) = (&take, &map, &set_in_flight);
            scope.spawn(move || {
                let _stop = OnPanic(|| set_in_flight(&|_| None));
                while take().is_some_and(|(index, weight, item)| sender.send((index, (weight, map(item)))).is_ok()) {}
            });
        }
        let _stop = OnPanic(|| set_in_flight(&|_| None));
        let (mut early, mut next) = (BTreeMap::new(), 0);
        let outcome = results.into_iter().try_for_each(|(index, result)| {
            early.insert(index, result);
            while let Some((weight, result)) = early.remove(&next) {
                consume(result)?;
                set_in_flight(&|total| Some(total - weight));
                next += 1;
            }
            Ok(())
        });
        set_in_flight(&|_| None);
        outcome
    })
}

/// Wakes the waiting threads, so that a panic ends the scope instead of hanging it.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}
