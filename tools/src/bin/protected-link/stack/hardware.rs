//! What the stack needs of one line's hardware.

use std::io;
use std::time::Duration;

use failover::phy::{Order, Report};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channel {
    /// Whole frames, which cross even before the line is trained.
    LowSpeed,
    /// Codewords.
    HighSpeed,
}

/// An I2C transaction was not acknowledged.
#[derive(Debug, Clone, Copy)]
pub struct Nack;

/// A module's cage and the PHY behind it. No call blocks.
pub trait Hardware {
    /// The presence pin.
    fn is_present(&self) -> bool;
    /// The interrupt pin.
    fn is_interrupting(&mut self) -> bool;
    /// Starts to write, and then to read so many bytes.
    fn start_i2c(&mut self, now: Duration, address: u8, write: &[u8], read_len: usize);
    /// What was read, once the transaction has ended.
    fn poll_i2c(&mut self, now: Duration) -> Option<Result<&[u8], Nack>>;

    /// Gives the PHY an order.
    fn obey(&mut self, order: Order);
    /// Tells `listener` what the PHY has found since the last call.
    fn report<E>(
        &mut self,
        now: Duration,
        listener: impl FnMut(Report<'_>) -> Result<(), E>,
    ) -> Result<(), E>;

    /// Whether the transmitter is running short of bits.
    fn is_free(&self, now: Duration) -> bool;
    fn send(&mut self, now: Duration, channel: Channel, bytes: &[u8]) -> io::Result<()>;
    fn recv(&mut self) -> io::Result<Option<(Channel, &[u8])>>;
}
