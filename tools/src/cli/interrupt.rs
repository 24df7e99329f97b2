//! Cleaning up after Ctrl-C.

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Calls `clean_up` on SIGINT or SIGTERM. The process then ends by that signal, as a shell expects.
pub fn on_interrupt(clean_up: impl FnOnce() + Send + 'static) -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM]).context("cannot handle signals")?;
    super::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // The main thread may fail because of the cleaning, and must not end the process first.
            let _stay = super::EXIT.lock();
            clean_up();
            _ = emulate_default_handler(signal);
        }
    })
    .map(drop)
}
