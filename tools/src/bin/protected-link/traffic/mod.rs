//! What the hosts say to each other: numbered messages, as fast as the link takes them.

mod ledger;
mod rm;
mod ttp;

use std::time::Duration;

use anyhow::Result;

pub use ledger::{Ledger, MESSAGE_LEN, Message};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Traffic {
    /// Payloads on a TTP link
    Ttp,
    /// Writes to reflective memory, each announced by an event
    Rm,
}

/// The layer above the link, at one host.
pub trait Transport {
    /// Whether messages can be sent.
    fn is_ready(&self) -> bool;
    /// Says whether there was room for it.
    fn send(&mut self, number: u64, message: &Message) -> Result<bool>;
    /// Takes a frame, and gives `deliver` each message that it completes.
    fn receive(
        &mut self,
        now: Duration,
        frame: &[u8],
        deliver: &mut dyn FnMut(&[u8]),
    ) -> Result<()>;
    /// Returns news of a loss, if there is any.
    fn time_out(&mut self, now: Duration) -> Result<Option<&'static str>>;
    /// Writes the next frame, and returns its length.
    fn transmit(&mut self, now: Duration, buf: &mut [u8]) -> Result<Option<usize>>;
    /// The payloads that TTP has sent again.
    fn replays(&self) -> Option<u64>;
}

impl Traffic {
    /// For host 0 or 1.
    pub fn transport(self, host: u8, boot: u64) -> Result<Box<dyn Transport>> {
        Ok(match self {
            Self::Ttp => Box::new(ttp::Ttp::new(host, boot)?),
            Self::Rm => Box::new(rm::Mirror::new(host, boot)?),
        })
    }
}
