//! Works on several cores, and delivers the results in order with bounded memory.

use crate::Result;
use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// The weight of the items that may be started but not yet consumed. One heavier item still runs,
/// alone.
const WEIGHT_IN_FLIGHT: usize = 192 << 20;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Maps items on `threads` threads, or on one per core, and consumes the results in order on the
/// calling thread.
///
/// `weight` gives the memory that an item takes until it is consumed. The first error stops the
/// work.
pub(crate) fn map_in_order<T: Send, R: Send>(
    items: impl Iterator<Item = T> + Send,
    threads: Option<usize>,
    weight: impl Fn(&T) -> usize + Sync,
    map: impl Fn(T) -> R + Sync,
    mut consume: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let mut rest = items.fuse();
    let first_two: Vec<T> = rest.by_ref().take(2).collect();
    // Counting the cores reads several files, which a single small input would notice.
    let threads = if first_two.len() < 2 {
        1
    } else {
        threads.unwrap_or_else(cores)
    };
    let items = first_two.into_iter().chain(rest);
    if threads <= 1 {
        for item in items {
            consume(map(item))?;
        }
        return Ok(());
    }

    let pool = Pool {
        queue: Mutex::new(items.enumerate()),
        gate: Gate::default(),
        weight,
        map,
    };
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        for sender in vec![sender; threads] {
            scope.spawn(|| pool.work(sender));
        }
        let _closer = Closer {
            gate: &pool.gate,
            only_on_panic: false,
        };
        consume_in_order(receiver, &pool.gate, consume)
    })
}

/// An item or its result, on its way through the pool.
struct Numbered<T> {
    index: usize,
    weight: usize,
    value: T,
}

struct Pool<Queue, Weight, Map> {
    queue: Mutex<Queue>,
    gate: Gate,
    weight: Weight,
    map: Map,
}

impl<T, R, Queue, Weight, Map> Pool<Queue, Weight, Map>
where
    Queue: Iterator<Item = (usize, T)>,
    Weight: Fn(&T) -> usize,
    Map: Fn(T) -> R,
{
    fn work(&self, results: Sender<Numbered<R>>) {
        let _closer = Closer {
            gate: &self.gate,
            only_on_panic: true,
        };
        while let Some(Numbered {
            index,
            weight,
            value,
        }) = self.take()
        {
            let value = (self.map)(value);
            if results
                .send(Numbered {
                    index,
                    weight,
                    value,
                })
                .is_err()
            {
                return;
            }
        }
    }

    /// The queue stays locked during the wait, so items start in order and the oldest never
    /// starves.
    fn take(&self) -> Option<Numbered<T>> {
        let mut queue = self.queue.lock().ok()?;
        let (index, value) = queue.next()?;
        let weight = (self.weight)(&value);
        let may_start = self.gate.enter(weight);
        may_start.then_some(Numbered {
            index,
            weight,
            value,
        })
    }
}

fn consume_in_order<R>(
    results: Receiver<Numbered<R>>,
    gate: &Gate,
    mut consume: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let mut early = BTreeMap::new();
    let mut next = 0;
    for result in results {
        early.insert(result.index, result);
        while let Some(result) = early.remove(&next) {
            consume(result.value)?;
            gate.leave(result.weight);
            next += 1;
        }
    }
    Ok(())
}

/// Makes the workers wait while too much is in flight.
#[derive(Default)]
struct Gate {
    state: Mutex<GateState>,
    changed: Condvar,
}

#[derive(Default)]
struct GateState {
    in_flight: usize,
    is_closed: bool,
}

impl Gate {
    fn lock(&self) -> MutexGuard<'_, GateState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until there is room. It returns false if the work has stopped.
    fn enter(&self, weight: usize) -> bool {
        let mut state = self.lock();
        while !state.is_closed
            && state.in_flight != 0
            && state.in_flight.saturating_add(weight) > WEIGHT_IN_FLIGHT
        {
            state = self
                .changed
                .wait(state)
                .unwrap_or_else(PoisonError::into_inner);
        }
        state.in_flight = state.in_flight.saturating_add(weight);
        !state.is_closed
    }

    fn leave(&self, weight: usize) {
        self.lock().in_flight -= weight;
        self.changed.notify_all();
    }

    fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_all();
    }
}

/// Wakes the waiting threads when it is dropped, so that an error or a panic ends the work instead
/// of hanging it.
struct Closer<'g> {
    gate: &'g Gate,
    only_on_panic: bool,
}

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        if !self.only_on_panic || std::thread::panicking() {
            self.gate.close();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    #[test]
    fn results_arrive_in_order_and_only_a_bounded_weight_is_ahead() {
        let started = AtomicUsize::new(0);
        let mut consumed = Vec::new();
        let start = |item| {
            started.fetch_add(1, SeqCst);
            item
        };
        map_in_order(
            0..500,
            Some(4),
            |_| WEIGHT_IN_FLIGHT / 3,
            start,
            |item| {
                assert!(started.load(SeqCst) <= consumed.len() + 3);
                consumed.push(item);
                Ok(())
            },
        )
        .unwrap();
        assert_eq!(consumed, Vec::from_iter(0..500));
    }

    #[test]
    fn an_error_stops_endless_work() {
        let refuse_ten = |item| {
            if item == 10 {
                Err(error!(Refused, "ten"))
            } else {
                Ok(())
            }
        };
        let outcome = map_in_order(
            0u64..,
            Some(3),
            |_| 2 * WEIGHT_IN_FLIGHT,
            |item| item,
            refuse_ten,
        );
        assert_eq!(outcome.unwrap_err().to_string(), "ten");
    }

    #[test]
    #[should_panic]
    fn a_panic_in_a_worker_does_not_hang() {
        let _ = map_in_order(
            0u64..,
            Some(3),
            |_| WEIGHT_IN_FLIGHT,
            |item| assert!(item < 5),
            |()| Ok(()),
        );
    }
}
