//! Runs an [`Engine`] on the real clock, whatever the application is doing.
//!
//! Each endpoint has a thread that watches its sockets and timers. To pass every frame through that
//! thread would cost a context switch each way. So a caller that finds nothing to do reads the
//! sockets itself, and takes a *lease* on them: the thread stands by, and takes over when the lease
//! is no longer renewed.
//!
//! ```text
//!                a caller reads the sockets
//!    Watching  ------------------------------>  Standby
//!              <------------------------------
//!                the lease runs out or is ended
//! ```
//!
//! A caller that must wait keeps its lease only if something watches the sockets for it: itself, in
//! `park`, or a task on its runtime, in `assistant`. Nothing but speed depends on either.

#[cfg(feature = "tokio")]
mod assistant;
mod background;
mod calls;
mod engine;
mod lease;
mod park;
mod remainder;

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::task::Waker;
use std::time::{Duration, Instant};

use background::{Background, Duty};
pub(crate) use engine::{BATCHES_PER_TURN, Engine, Key, Turn, WaitList};
use lease::Lease;
pub(crate) use park::Urgency;
use parking_lot::Mutex;
use rustix::event::PollFlags;

use crate::signal::Signal;

/// A handle on a running engine. The engine stops when the last is dropped.
pub(crate) struct Driver<E: ?Sized = dyn Engine> {
    shared: Arc<Shared<E>>,
    background: Arc<Background>,
}

struct Shared<E: ?Sized = dyn Engine> {
    origin: Instant,
    /// It changes only under the lock, and the thread waits for its end without.
    lease: Lease,
    /// Copies of the engine's sockets, to wait on without the lock.
    sockets: Vec<OwnedFd>,
    thread_signal: Signal,
    caller_signal: Arc<Signal>,
    core: Mutex<Core<E>>,
}

struct Core<E: ?Sized> {
    duty: Duty,
    callers: park::Callers,
    #[cfg(feature = "tokio")]
    assistant: Option<assistant::Assistant>,
    /// When the sockets were last read in full.
    drained_at: Duration,
    /// Set once the last handle is dropped.
    stop_by: Option<Duration>,
    remainders: BTreeMap<Key, remainder::Remainder>,
    engine: E,
}

/// What a turn leaves to be done.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Sequel {
    /// Whoever was watching the sockets goes on.
    Unchanged,
    /// The caller has read the sockets, and is likely to do so again.
    Lease,
    /// Only the thread is sure to do what remains.
    HandOver,
}

impl<E: Engine> Driver<E> {
    pub fn spawn(engine: E, name: &str) -> io::Result<Self> {
        let sockets =
            engine.outlets().iter().map(|outlet| outlet.port.as_fd().try_clone_to_owned());
        let shared = Arc::new(Shared {
            origin: Instant::now(),
            lease: Lease::new()?,
            sockets: sockets.collect::<io::Result<_>>()?,
            thread_signal: Signal::new()?,
            caller_signal: Arc::new(Signal::new()?),
            core: Mutex::new(Core {
                duty: Duty::Standby,
                callers: park::Callers::default(),
                #[cfg(feature = "tokio")]
                assistant: None,
                drained_at: Duration::ZERO,
                stop_by: None,
                remainders: BTreeMap::new(),
                engine,
            }),
        });
        let background = Arc::new(Background::spawn(shared.clone(), name)?);
        Ok(Self { shared, background })
    }

    /// Another handle, for a stream.
    pub fn erased(&self) -> Driver {
        Driver { shared: self.shared.clone(), background: self.background.clone() }
    }
}

#[cfg(not(feature = "tokio"))]
impl<E> Driver<E> {
    pub fn enlist_runtime(&self) {}
}

impl<E: Engine + ?Sized> Shared<E> {
    fn now(&self) -> Duration {
        self.origin.elapsed()
    }

    /// Does `work` under the lock, and then wakes whoever needs it.
    fn turn<'a, T>(&self, work: impl FnOnce(&mut Core<E>, &mut Turn<'a>) -> (T, Sequel)) -> T {
        let mut core = self.core.lock();
        let mut turn = Turn { now: self.now(), waker: None, woken: Vec::new() };
        let (result, sequel) = work(&mut core, &mut turn);
        let must_signal = self.reassign(&mut core, turn.now, sequel);
        drop(core);
        if must_signal {
            self.thread_signal.raise();
        }
        turn.woken.into_iter().for_each(Waker::wake);
        result
    }

    /// Updates the lease. Returns whether the thread must wake and look again.
    fn reassign(&self, core: &mut Core<E>, now: Duration, sequel: Sequel) -> bool {
        let is_socket_full =
            core.engine.outlets().iter().any(|outlet| outlet.interest().contains(PollFlags::OUT));
        let mut is_revoked = false;
        if is_socket_full || sequel == Sequel::HandOver {
            is_revoked = self.lease.revoke();
        } else if sequel == Sequel::Lease && core.callers.allow_lease() {
            self.lease.renew(now);
        }
        let must_signal = match core.duty {
            Duty::Signalled => false,
            Duty::Standby => is_revoked,
            Duty::Watching { until, for_room } => {
                let deadline = core.engine.deadline().unwrap_or(Duration::MAX);
                self.lease.is_held(now)
                    || deadline < until
                    || sequel == Sequel::HandOver
                    || (is_socket_full && !for_room)
            }
        };
        if must_signal {
            core.duty = Duty::Signalled;
        }
        must_signal
    }
}

impl<E: Engine + ?Sized> Core<E> {
    /// Transmits, and says what follows a turn that would otherwise end in `sequel`.
    fn transmit(&mut self, turn: &mut Turn<'_>, sequel: Sequel) -> Sequel {
        self.write_remainders(turn);
        if self.engine.transmit(turn) { Sequel::HandOver } else { sequel }
    }

    /// As `transmit`, after a turn that gave the application something to answer.
    fn transmit_unless_delayed(&mut self, turn: &mut Turn<'_>, sequel: Sequel) -> Sequel {
        // With a lease, the thread sends the ACKs if the application does not come back.
        match self.callers.allow_lease() && self.engine.may_delay_acks(turn.now) {
            true => sequel,
            false => self.transmit(turn, sequel),
        }
    }

    /// Whether something will watch the sockets while the owner of `waker` waits.
    fn is_watched_for(&self, waker: &Waker) -> bool {
        #[cfg(feature = "tokio")]
        if self.assistant.is_some() {
            return true;
        }
        park::is_own(waker)
    }
}
