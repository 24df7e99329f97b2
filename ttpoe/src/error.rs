/// [`handle_event`](crate::Endpoint::handle_event) was misused. A peer's bad frame is never an
/// error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// [`Event::datagram`](crate::Event::datagram) goes with
    /// [`Encapsulation::Datagram`](crate::Encapsulation::Datagram), and
    /// [`Event::frame`](crate::Event::frame) with the others.
    #[error("the event does not suit the endpoint's encapsulation")]
    WrongEncapsulation,
}

/// A setting or a size is out of range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("{field} {rule}")]
#[non_exhaustive]
pub struct ConfigError {
    /// The name of the field or argument.
    pub field: &'static str,
    /// The rule that it breaks, in words.
    pub rule: &'static str,
}

/// The next frame does not fit the buffer. It is kept for the next call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("the buffer must hold {needed} bytes")]
#[non_exhaustive]
pub struct BufferTooSmall {
    /// The frame's length, which is at most [`MAX_FRAME_LEN`](crate::MAX_FRAME_LEN).
    pub needed: usize,
}

/// Why a payload was not taken, or a link not opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SendError {
    /// The link has its share of the replay buffer.
    #[error("the replay buffer is full")]
    BufferFull,
    /// Every link is in use. One has been asked to close, if any could be.
    #[error("the link table is full")]
    TableFull,
    /// An application has closed the link, or it has failed. A new one can open once
    /// [`Output::Closed`](crate::Output::Closed) has been polled, so that no data follows a gap
    /// unnoticed. That output comes after the link's last payload, so keep reading.
    ///
    /// An idle close or an eviction does not cause this, unless it is that of a peer without the
    /// extensions, which cannot say why it closes.
    #[error("the link is closing")]
    Closing,
    /// The protocol has no empty payloads, unless the link is open and both ends have offered
    /// [`Config::empty_payloads`](crate::Config::empty_payloads).
    #[error("the payload is empty")]
    Empty,
    /// The payload is longer than [`Config::max_payload_len`](crate::Config::max_payload_len).
    #[error("the payload is longer than {max} bytes")]
    TooLong {
        /// The limit.
        max: usize,
    },
    /// The peer's ID does not fit the host part of an
    /// [`Encapsulation::Ipv4`](crate::Encapsulation::Ipv4) address.
    #[error("the peer has no address in this network")]
    NoAddress,
}

impl SendError {
    /// Whether this is back-pressure: try again after
    /// [`Output::Writable`](crate::Output::Writable).
    pub const fn is_transient(self) -> bool {
        matches!(self, Self::BufferFull | Self::TableFull | Self::Closing)
    }
}
