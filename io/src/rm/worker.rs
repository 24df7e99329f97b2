//! The thread of a node or a hub.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use crate::signal::Signal;

/// How many reports wait to be read.
pub(super) const QUEUED_REPORTS: usize = 1024;

#[derive(Debug)]
pub(super) struct Control {
    pub signal: Signal,
    must_stop: AtomicBool,
}

impl Control {
    pub fn must_stop(&self) -> bool {
        self.must_stop.load(Relaxed)
    }
}

/// Dropping it stops the thread.
#[derive(Debug)]
pub(super) struct Worker {
    pub control: Arc<Control>,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl Worker {
    pub fn spawn(
        name: &str,
        run: impl FnOnce(&Control) -> io::Result<()> + Send + 'static,
    ) -> io::Result<Self> {
        let control = Arc::new(Control { signal: Signal::new()?, must_stop: false.into() });
        let own = control.clone();
        let thread = thread::Builder::new().name(name.into()).spawn(move || run(&own))?;
        Ok(Self { control, thread: Some(thread) })
    }

    pub fn stop(&mut self) -> io::Result<()> {
        self.control.must_stop.store(true, Relaxed);
        self.control.signal.raise();
        let Some(thread) = self.thread.take() else { return Ok(()) };
        thread.join().unwrap_or_else(|_| Err(io::Error::other("the thread has panicked")))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // A caller that wants the result calls `stop`.
        _ = self.stop();
    }
}
