//! A tokio task that reads the sockets while its runtime is idle. A frame then reaches the task that
//! waits for it with no switch of threads.

use std::future::poll_fn;
use std::os::fd::OwnedFd;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::task::AbortHandle;

use super::{BATCHES_PER_TURN, Driver, Engine, Sequel, Shared};

/// The endpoint owns the task's sockets, so that they close with it. They are added once the
/// task has started.
#[derive(Default)]
pub(super) struct Assistant {
    task: Option<AbortHandle>,
    sockets: Vec<AsyncFd<OwnedFd>>,
    /// Whether the sockets may have frames that tokio will not report again.
    has_frames: bool,
}

/// Removes the assistant when its task ends, as it does with its runtime.
struct Appointment(Weak<Shared>);

impl Drop for Appointment {
    fn drop(&mut self) {
        if let Some(shared) = self.0.upgrade() {
            dismiss(&shared);
        }
    }
}

impl<E: Engine> Driver<E> {
    /// Starts an assistant, if the caller is on a tokio runtime and there is none yet.
    pub fn enlist_runtime(&self) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        match &mut self.shared.core.lock().assistant {
            Some(_) => return,
            vacant => *vacant = Some(Assistant::default()),
        }
        let task = runtime.spawn(assist(Appointment(Arc::downgrade(&self.erased().shared))));
        if let Some(assistant) = &mut self.shared.core.lock().assistant {
            assistant.task = Some(task.abort_handle());
        }
    }
}

pub(super) fn dismiss(shared: &Shared) {
    let assistant = shared.core.lock().assistant.take();
    if let Some(task) = assistant.and_then(|assistant| assistant.task) {
        task.abort();
    }
}

async fn assist(appointment: Appointment) -> Option<()> {
    register(&*appointment.0.upgrade()?)?;
    poll_fn(|cx| match appointment.0.upgrade() {
        Some(shared) => poll_sockets(&shared, cx),
        None => Poll::Ready(None),
    })
    .await
}

fn register(shared: &Shared) -> Option<()> {
    let watch = |socket: &OwnedFd| {
        let copy = socket.try_clone().ok()?;
        #[expect(unsafe_code)]
        // SAFETY: an `OwnedFd` stays open, and keeps its number, for as long as it is owned.
        unsafe { AsyncFd::register_with_interest(copy, Interest::READABLE) }.ok()
    };
    let sockets = shared.sockets.iter().map(watch).collect::<Option<_>>()?;
    shared.core.lock().assistant.as_mut()?.sockets = sockets;
    Some(())
}

fn poll_sockets(shared: &Shared, cx: &mut Context<'_>) -> Poll<Option<()>> {
    shared.turn(|core, turn| {
        let Some(assistant) = &mut core.assistant else {
            return (Poll::Ready(None), Sequel::Unchanged);
        };
        for socket in &assistant.sockets {
            // The readiness is cleared first, so a frame that comes after the reading sets it again.
            while let Poll::Ready(readiness) = socket.poll_read_ready(cx) {
                let Ok(mut readiness) = readiness else {
                    return (Poll::Ready(None), Sequel::HandOver);
                };
                readiness.clear_ready();
                assistant.has_frames = true;
            }
        }
        if !assistant.has_frames {
            return (Poll::Pending, Sequel::Unchanged);
        }
        assistant.has_frames = core.engine.receive(turn, BATCHES_PER_TURN, None);
        if assistant.has_frames {
            turn.woken.push(cx.waker().clone());
        }
        (Poll::Pending, core.transmit_unless_delayed(turn, Sequel::Lease))
    })
}
