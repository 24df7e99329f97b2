use super::MAX_PAYLOAD_LEN;

/// Why bytes are not a valid frame or packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ParseError {
    /// Another EtherType, IP protocol or port, an IP fragment, or IP with options.
    #[error("the frame is not TTPoE")]
    NotTtp,
    /// The bytes end inside a header, or before the stated length.
    #[error("the frame is cut short")]
    Truncated,
    /// The stated length is less than the headers need, or the payload is too long.
    #[error("the length is impossible")]
    BadLength,
    /// The IPv4 or UDP checksum is wrong.
    #[error("the checksum is wrong")]
    BadChecksum,
    /// The opcode, or the kind of a gateway message, is not defined.
    #[error("opcode {0} is not defined")]
    UnknownOpcode(u8),
    /// The virtual channel is not 0, 1 or 2.
    #[error("virtual channel {0} is not defined")]
    UnknownVc(u8),
}

/// Why a frame or packet was not written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum EmitError {
    /// The buffer is too short, and is unchanged.
    #[error("the buffer must hold {needed} bytes")]
    BufferTooSmall {
        /// The length that would do.
        needed: usize,
    },
    /// The payload, with any piggybacked ACK, is longer than [`MAX_PAYLOAD_LEN`].
    #[error("the payload is longer than {MAX_PAYLOAD_LEN} bytes")]
    TooLong,
}
