//! Keeps track of unfinished work, so that a program that is told to stop can remove it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

/// Other threads may still be adding files to a folder while it is removed.
const REMOVAL_ATTEMPTS: usize = 100;

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    next_id: 0,
    leftovers: BTreeMap::new(),
});

struct Registry {
    next_id: u64,
    leftovers: BTreeMap<u64, Leftover>,
}

/// Something that must not outlive an interrupted job.
pub(crate) enum Leftover {
    /// A file, or a folder with everything in it.
    Path(PathBuf),
    /// A process that leads a group of its own.
    #[cfg(feature = "ocloc")]
    ProcessGroup(u32),
}

/// A value that is registered as a leftover until it is finished or dropped.
pub(crate) struct Unfinished<T> {
    value: Option<T>,
    id: u64,
}

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Unfinished<T> {
    /// Makes the value and registers it in one step, so that no interrupt can come between the two.
    pub fn begin(
        make: impl FnOnce() -> io::Result<T>,
        describe: impl FnOnce(&T) -> Leftover,
    ) -> io::Result<Self> {
        let mut registry = registry();
        let value = make()?;
        let id = registry.next_id;
        registry.next_id += 1;
        registry.leftovers.insert(id, describe(&value));
        Ok(Self {
            value: Some(value),
            id,
        })
    }

    /// Runs the last step, which an interrupt waits for.
    pub fn finish<R>(mut self, last_step: impl FnOnce(T) -> R) -> R {
        let mut registry = registry();
        registry.leftovers.remove(&self.id);
        last_step(self.value.take().expect("only `finish` takes the value"))
    }

    pub fn get(&self) -> &T {
        self.value.as_ref().expect("only `finish` takes the value")
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("only `finish` takes the value")
    }
}

impl<T> Drop for Unfinished<T> {
    fn drop(&mut self) {
        // A temporary removes itself, and has to do so while it is still registered.
        if self.value.take().is_some() {
            registry().leftovers.remove(&self.id);
        }
    }
}

/// Ends the tools that are running, and removes every temporary and every unfinished output.
///
/// Call it when the process is about to exit, as after a signal. Any thread that then starts or
/// finishes an output waits forever, so the process must not go on.
pub fn abandon_work() {
    let registry = registry();
    for leftover in registry.leftovers.values().rev() {
        match leftover {
            Leftover::Path(path) => remove(path),
            #[cfg(feature = "ocloc")]
            Leftover::ProcessGroup(leader) => Leftover::kill_group(*leader),
        }
    }
    std::mem::forget(registry);
}

#[cfg(feature = "ocloc")]
impl Leftover {
    /// Ends a program and whatever it started, since `ocloc` is often a wrapper script.
    pub fn kill_group(#[cfg_attr(not(unix), expect(unused))] leader: u32) {
        #[cfg(unix)]
        if let Some(leader) = rustix::process::Pid::from_raw(leader as i32) {
            // The group may have ended by itself.
            let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        }
    }
}

/// There is nobody left to tell about a failure.
fn remove(path: &Path) {
    for _ in 0..REMOVAL_ATTEMPTS {
        let _ = if path.is_dir() {
            fs::remove_dir_all(path)
        } else {
            fs::remove_file(path)
        };
        if !path.exists() {
            return;
        }
    }
}
