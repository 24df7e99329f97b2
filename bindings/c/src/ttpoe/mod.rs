//! `ttpoe`.

mod application;
mod config;
mod driving;
mod extensions;
mod frames;
mod ids;
mod packets;
mod stats;

use ttpoe::wire::{self, EmitError, ParseError};
use ttpoe::{Borrowed, SendError};

use crate::abi::prelude::*;

type Endpoint = ttpoe::Endpoint<Borrowed<'static>>;

machine! {
    /// One node's side of all its links.
    "ttp_endpoint" for Endpoint;
}

pub(crate) const MODULE: Module = Module {
    name: "ttpoe",
    prefix: "ttp_",
    doc: "The Tesla Transport Protocol over Ethernet: reliable, ordered payloads over a network that \
        drops frames. It has no authentication or encryption, so use it on trusted networks.",
    constants: CONSTANTS,
    statuses: STATUSES,
    sections: &[
        config::SECTION,
        driving::SECTION,
        application::SECTION,
        stats::SECTION,
        packets::SECTION,
        frames::SECTION,
        extensions::SECTION,
    ],
};

constants! {
    /// The length of an arena that holds an endpoint with the default settings.
    TTP_ENDPOINT_ARENA_LEN = config::DEFAULT_ARENA_LEN;
    /// The highest node ID.
    TTP_MAX_NODE = wire::NodeId::MAX.get() as _;
    /// The longest payload that can arrive, in bytes.
    TTP_MAX_PAYLOAD_LEN = wire::MAX_PAYLOAD_LEN;
    /// A buffer of this length holds any frame that an endpoint transmits.
    TTP_MAX_FRAME_LEN = ttpoe::MAX_FRAME_LEN;
    /// A buffer of this length holds any frame at all. The longest go between gateways over IPv6.
    TTP_MAX_TUNNEL_FRAME_LEN = ttpoe::MAX_FRAME_LEN + 20;
    /// Frames are padded to this length.
    TTP_MIN_FRAME_LEN = wire::MIN_FRAME_LEN;
    /// A buffer of this length holds any one header of a vectored transmit.
    TTP_MAX_HEADER_LEN = ttpoe::MAX_HEADER_LEN;
    /// The most frames in one vectored transmit.
    TTP_MAX_VECTORED_FRAMES = driving::MAX_VECTORED_FRAMES;
    /// The length of the transport header, without a piggybacked ACK.
    TTP_HEADER_LEN = wire::Header::LEN;
    /// The bytes that a piggybacked ACK adds to a frame.
    TTP_PIGGYBACK_LEN = wire::Piggyback::LEN;
    /// The most blocks that are written in one SACK.
    TTP_MAX_SACK_BLOCKS = wire::Report::MAX_RUNS;
    /// The length of a SACK with SCALEUP_TTP_MAX_SACK_BLOCKS blocks.
    TTP_MAX_SACK_LEN = wire::Report::MAX_LEN;
    /// The EtherType of raw TTPoE.
    TTP_ETHERTYPE = wire::ETHERTYPE as _;
    /// The source and destination port of the UDP form.
    TTP_UDP_PORT = wire::UDP_PORT as _;
    /// The IP protocol number that is used between gateways.
    TTP_IP_PROTOCOL = wire::IP_PROTOCOL as _;
}

statuses! {
    TTP_TABLE_FULL = -100, "the link table is full; try again after the output Writable";
    TTP_LINK_CLOSING = -101, "the link is closing; try again after its output Closed";
    TTP_EMPTY_PAYLOAD = -102, "the payload is empty, and the link takes no empty ones", misuse;
    TTP_PAYLOAD_TOO_LONG = -103, "the payload is too long", misuse;
    TTP_NO_ADDRESS = -104, "the peer has no address in this IPv4 network", misuse;
    TTP_WRONG_ENCAPSULATION = -105, "the event does not suit the endpoint's encapsulation", misuse;
    TTP_NOT_TTP = -110, "the frame is not TTPoE";
    TTP_TRUNCATED = -111, "the frame is cut short";
    TTP_BAD_LENGTH = -112, "the frame's length is impossible";
    TTP_BAD_CHECKSUM = -113, "the frame's IPv4 or UDP checksum is wrong";
    TTP_UNKNOWN_OPCODE = -114, "the frame's opcode is not defined";
    TTP_UNKNOWN_VC = -115, "the frame's virtual channel is not defined";
}

failures! {
    SendError {
        SendError::BufferFull => WOULD_BLOCK,
        SendError::TableFull => TTP_TABLE_FULL,
        SendError::Closing => TTP_LINK_CLOSING,
        SendError::Empty => TTP_EMPTY_PAYLOAD,
        SendError::TooLong { .. } => TTP_PAYLOAD_TOO_LONG,
        SendError::NoAddress => TTP_NO_ADDRESS,
        _ => BAD_ARGUMENT,
    }
    ttpoe::Error { ttpoe::Error::WrongEncapsulation => TTP_WRONG_ENCAPSULATION, _ => BAD_ARGUMENT }
    ttpoe::BufferTooSmall { _ => BUFFER_TOO_SMALL }
    ParseError {
        ParseError::Truncated => TTP_TRUNCATED,
        ParseError::BadLength => TTP_BAD_LENGTH,
        ParseError::BadChecksum => TTP_BAD_CHECKSUM,
        ParseError::UnknownOpcode(_) => TTP_UNKNOWN_OPCODE,
        ParseError::UnknownVc(_) => TTP_UNKNOWN_VC,
        _ => TTP_NOT_TTP,
    }
    EmitError {
        EmitError::BufferTooSmall { .. } => BUFFER_TOO_SMALL,
        EmitError::TooLong => TTP_PAYLOAD_TOO_LONG,
        _ => BAD_ARGUMENT,
    }
}
