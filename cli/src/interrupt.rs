//! Ends a command promptly on a signal, and removes what it has not finished.
//!
//! A command that only prints leaves nothing behind, so it keeps the system's own handling.

use std::io;

/// Starts a thread that waits for a signal. It acts even while the main thread is blocked on a
/// pipe.
#[cfg(unix)]
pub fn clean_up_on_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        if signals.forever().next().is_some() {
            stop();
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn clean_up_on_signal() -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
fn stop() -> ! {
    use std::io::Write;
    const LONGEST_WAIT: std::time::Duration = std::time::Duration::from_millis(100);
    zebin::output::abandon_work();
    // Standard error may be a blocked pipe too, so the message gets only a moment.
    let (done, finished) = std::sync::mpsc::channel();
    std::thread::spawn(move || done.send(io::stderr().write_all(b"error: interrupted\n")));
    let _ = finished.recv_timeout(LONGEST_WAIT);
    signal_hook::low_level::exit(crate::Status::Trouble as i32)
}
