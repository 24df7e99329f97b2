//! `rm_proto`.

mod config;
mod frame;
mod hub;
mod items;
mod memory;
mod node;
mod version;

use rm_proto::node::{EVENT_QUEUE_LEN, EventKind, MAX_ATOMIC_WRITE, ReadError, WriteError};
use rm_proto::wire::{self, EmitError, ParseError};
use rm_proto::{BootId, ConfigError, NodeId, Port, Transmit};

use crate::abi::prelude::*;

pub(crate) const MODULE: Module = Module {
    name: "rm",
    prefix: "rm_",
    doc: "Reflective memory. A write to one node's memory appears in every other node's copy. \
          There is no authentication, so use it on trusted links.",
    constants: CONSTANTS,
    statuses: STATUSES,
    sections: &[
        config::SECTION,
        node::SECTION,
        memory::SECTION,
        hub::SECTION,
        frame::SECTION,
        items::SECTION,
        version::SECTION,
    ],
};

constants! {
    /// The length of an arena that holds a node with the default settings, no regions, and up to 64
    /// KiB of memory. Most of it is for log_frames and early_frames, so a small device lowers
    /// those.
    RM_NODE_ARENA_LEN = config::default_arena_len();
    /// The length of an arena that holds a hub with the default settings. Most of it is for
    /// queue_frames.
    RM_HUB_ARENA_LEN = hub::default_arena_len();
    /// The longest frame, in bytes. A buffer for poll_transmit must hold this many.
    RM_MAX_FRAME_LEN = wire::MAX_FRAME_LEN;
    /// The longest write that is sure to fit one frame, in bytes.
    RM_MAX_WHOLE_WRITE = wire::MAX_WHOLE_WRITE;
    /// The longest write that every reader sees whole, in bytes. A transaction can be longer.
    RM_MAX_ATOMIC_WRITE = MAX_ATOMIC_WRITE;
    /// How many network events of each kind can wait at a node.
    RM_EVENT_QUEUE_LEN = EVENT_QUEUE_LEN;
    /// The size of the memory and the edges of its regions are multiples of this many bytes.
    RM_WORD_LEN = wire::WORD;
    /// The most bytes in a block of shared memory.
    RM_SHARED_BLOCK_LEN = wire::SHARED_BLOCK_LEN;
    /// The most bytes in a block of a region.
    RM_OWNED_BLOCK_LEN = wire::OWNED_BLOCK_LEN;
}

statuses! {
    RM_JOINING = -200, "the node is not yet in sync; try again after the output Writable";
    RM_CATCHING_UP = -201, "the memory is catching up; try again once the node is in sync";
    RM_OUT_OF_RANGE = -202, "the bytes reach past the end of the memory", misuse;
    RM_NOT_OWNER = -203, "the region belongs to another node", misuse;
    RM_CROSSES_REGIONS = -204, "the write crosses the edge of a region", misuse;
    RM_TOO_LONG = -205, "it is too long for the transmit queue or the wire format", misuse;
    RM_TO_SELF = -206, "an event cannot be sent to its sender", misuse;
    RM_NO_SUCH_PORT = -207, "the port does not exist", misuse;
    RM_BAD_LENGTH = -220, "the frame's length is wrong";
    RM_BAD_CRC = -221, "the frame's CRC is wrong";
    RM_UNKNOWN_KIND = -222, "the frame is of an unknown kind";
    RM_MALFORMED = -223, "a frame's body or one of its items is malformed";
    RM_OTHER_FORMAT = -224, "the frame is a beacon of another version of the wire format";
}

failures! {
    rm_proto::BufferTooSmall { _ => BUFFER_TOO_SMALL }
    rm_proto::Error { rm_proto::Error::NoSuchPort(_) => RM_NO_SUCH_PORT, _ => BAD_ARGUMENT }
    WriteError {
        WriteError::BufferFull => WOULD_BLOCK,
        WriteError::Joining => RM_JOINING,
        WriteError::OutOfRange => RM_OUT_OF_RANGE,
        WriteError::NotOwner(_) => RM_NOT_OWNER,
        WriteError::CrossesRegions => RM_CROSSES_REGIONS,
        WriteError::TooLong { .. } => RM_TOO_LONG,
        WriteError::ToSelf => RM_TO_SELF,
        _ => BAD_ARGUMENT,
    }
    ReadError {
        ReadError::CatchingUp => RM_CATCHING_UP,
        ReadError::OutOfRange => RM_OUT_OF_RANGE,
        _ => BAD_ARGUMENT,
    }
    ParseError {
        ParseError::BadLength => RM_BAD_LENGTH,
        ParseError::BadCrc => RM_BAD_CRC,
        ParseError::UnknownKind(_) => RM_UNKNOWN_KIND,
        ParseError::OtherFormat { .. } => RM_OTHER_FORMAT,
        _ => RM_MALFORMED,
    }
    EmitError { EmitError::BufferTooSmall { .. } => BUFFER_TOO_SMALL, _ => RM_TOO_LONG }
}

/// A setting is named as C spells it.
impl From<ConfigError> for Status {
    fn from(error: ConfigError) -> Self {
        let field = match error.field {
            "size" => "memory_size",
            "damaged_to_bypass" => "errors_to_bypass",
            "sound_to_return" => "valid_to_return",
            field => field,
        };
        BAD_SETTING.because(format_args!("{field} {}", error.rule))
    }
}

scalar! {
    NodeId as u8, |id| id.0, |number| Some(NodeId(number));
    BootId as u64, |id| id.0, |number| Some(BootId(number));
    Port as u16, |port| port.0, |number| Some(Port(number));
    EventKind as u8, |kind| *kind as u8, |number| EventKind::ALL.into_iter().find(|&kind| kind as u8 == number);
}

record! {
    /// What poll_transmit wrote: one frame.
    "rm_transmit" for Transmit {
        /// How many bytes of the buffer to send.
        len: usize,
    }
}

/// The values of an array whose type has no invalid ones.
fn values<T: FromC>(items: &[T::C]) -> impl Iterator<Item = T> + Clone {
    items.iter().filter_map(|item| T::from_c(item).ok())
}
