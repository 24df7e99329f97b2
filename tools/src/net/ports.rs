use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use polling::{Event, Events, Poller};

use super::{Batch, Port};

/// How long to wait for room in a full socket, and how often, before the frames count as lost.
const SEND_PAUSE: Duration = Duration::from_micros(50);
const SEND_TRIES: usize = 1000;

/// Sockets that one thread waits on together. Each is named by its place in the list.
#[derive(Debug)]
pub struct Ports {
    ports: Vec<Box<dyn Port>>,
    poller: Arc<Poller>,
    events: Events,
}

/// Ends a [`Ports::wait`] from another thread.
#[derive(Debug, Clone)]
pub struct Waker(Arc<Poller>);

impl Waker {
    /// Ends the present wait, or else the next.
    pub fn wake(&self) {
        self.0.notify().expect("the poller's own descriptor is writable");
    }
}

impl Ports {
    /// Takes the sockets.
    pub fn new(ports: impl IntoIterator<Item = Box<dyn Port>>) -> io::Result<Self> {
        let (poller, events) = (Arc::new(Poller::new()?), Events::new());
        let this = Self { ports: ports.into_iter().collect(), poller, events };
        for port in &this.ports {
            #[expect(unsafe_code)]
            // SAFETY: `drop` takes the socket out of the poller before the socket closes.
            unsafe {
                this.poller.add(port.socket(), Event::none(0))?;
            }
        }
        Ok(this)
    }

    /// A handle that ends a wait.
    pub fn waker(&self) -> Waker {
        Waker(self.poller.clone())
    }

    /// As [`Port::max_batch`].
    pub fn max_batch(&self, port: usize) -> usize {
        self.ports[port].max_batch()
    }

    /// As [`Port::recv`].
    pub fn recv(&mut self, port: usize, mut deliver: impl FnMut(Batch<'_>)) -> io::Result<bool> {
        self.ports[port].recv(&mut deliver)
    }

    /// Sends a batch, waiting a little if the socket is full.
    pub fn send(&mut self, port: usize, batch: Batch<'_>) -> io::Result<()> {
        for _ in 0..SEND_TRIES {
            match self.try_send(port, batch) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    std::thread::sleep(SEND_PAUSE)
                }
                result => return result,
            }
        }
        Ok(())
    }

    /// As [`Port::send`].
    pub fn try_send(&mut self, port: usize, batch: Batch<'_>) -> io::Result<()> {
        self.ports[port].send(batch)
    }

    /// Sleeps until a frame arrives, a [`Waker`] calls or `limit` has passed.
    pub fn wait(&mut self, limit: Option<Duration>) -> io::Result<()> {
        for port in &self.ports {
            self.poller.modify(port.socket(), Event::readable(0))?;
        }
        self.events.clear();
        self.poller.wait(&mut self.events, limit).map(drop)
    }
}

impl Drop for Ports {
    fn drop(&mut self) {
        for port in &self.ports {
            // It fails only if the socket is not in the poller.
            let _ = self.poller.delete(port.socket());
        }
    }
}
