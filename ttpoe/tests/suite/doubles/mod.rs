//! Stand-ins for the peers this crate has to talk to: Tesla's Linux reference module, faults
//! included, and a node that follows the specification to the letter.
//!
//! They share no code with the crate, not even a frame codec, so that a misreading of the protocol
//! cannot hide by being made on both ends of a link.

mod audit;
pub mod frame;
mod module;
mod spec;
mod spec_link;

use std::time::Duration;

pub use module::Module;
pub use spec::Spec;

/// A node that talks to one peer node, with a link of its own on each of VCs 0, 1 and 2.
///
/// It does no I/O and reads no clock: `now` is the time since any fixed moment.
pub trait Double {
    /// Takes a whole Ethernet frame. Frames between other nodes are ignored.
    fn handle_frame(&mut self, now: Duration, frame: &[u8]);

    /// Fires the timers that are due, if any.
    fn handle_timeout(&mut self, now: Duration);

    /// The next whole Ethernet frame to put on the wire.
    fn poll_transmit(&mut self, now: Duration) -> Option<Vec<u8>>;

    /// When the next timer is due.
    fn poll_timeout(&self) -> Option<Duration>;

    fn open(&mut self, now: Duration, vc: u8);

    /// Queues `payload` without bound, in packets of up to 1008 bytes, and opens the link if
    /// needed.
    fn send(&mut self, now: Duration, vc: u8, payload: &[u8]);

    fn close(&mut self, now: Duration, vc: u8);

    /// The payloads delivered since the last read. Reading frees the receive buffer.
    fn read(&mut self) -> Vec<Vec<u8>>;

    /// How many packets are queued or in flight.
    fn unacknowledged(&self, vc: u8) -> usize;

    fn is_closed(&self, vc: u8) -> bool;

    /// Forgets all links and data, as a reboot would. Options stay as they are.
    fn restart(&mut self);
}
