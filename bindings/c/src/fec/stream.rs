//! What a stream's encoder and decoder share, and the stream's wire format.

use fec::Code;
use fec::stream::wire::{Message, Segment};
use fec::stream::{self, BootId, Encoder, Event, Framing};

use super::codes::Name;
use crate::abi::prelude::*;

pub(super) struct Config {
    code: Name,
    ways: u8,
    max_frame_len: Option<usize>,
    allows_staircase: bool,
    rest: stream::Config,
}

settings! {
    /// The settings of a stream's encoder or decoder.
    "fec_stream_config" for Config, from Config::DEFAULT, {
        /// The code to start with.
        code: Name,
        /// How many of its codewords are interleaved: 1 to 16 for Reed-Solomon. Default: 1.
        ways: u8,
        /// Set this to carry frames of up to this many bytes, at most 16 MiB, each delivered whole
        /// or not at all. It must be set at both ends or at neither. Default: a stream of bytes.
        max_frame_len: Option<usize>,
        /// Bytes that can wait to be encoded, besides one longest frame, or to be decoded. From
        /// three codewords to 64 MiB. Default: 128 KiB.
        buffer_len(rest.buffer_len): usize,
        /// The encoder flushes when data waits and no codeword has gone for this long. If it is not
        /// set, flushing is left to you. Default: 1 ms.
        flush_after(rest.flush_after): Option<Duration>,
        /// The decoder loses alignment at this many failed codewords in a row that also lack their
        /// marker. At least 1. Default: 3, as in Clause 91.
        misses_to_lose_alignment(rest.misses_to_lose_alignment): u8,
        /// Whether to keep room for a change to the staircase code: 93 KiB in a decoder, and 1 KiB
        /// in an encoder. Default: true.
        allows_staircase: bool,
    }
}

impl Config {
    pub(super) const DEFAULT: Self = Self {
        code: Name::Kp4,
        ways: 1,
        max_frame_len: None,
        allows_staircase: true,
        rest: stream::Config::DEFAULT,
    };

    pub(super) fn settings(&self) -> stream::Config {
        let mut config = self.rest;
        config.framing =
            self.max_frame_len.map_or(Framing::Bytes, |max_len| Framing::Frames { max_len });
        config
    }

    /// The codes whose state needs room. Only the staircase code has any.
    pub(super) fn stateful_codes(&self) -> &'static [Code] {
        if self.allows_staircase || self.code == Name::Staircase { &[Code::STAIRCASE] } else { &[] }
    }

    /// Gives the first code, if the settings are in range. No arena is sized for ones that are not.
    pub(super) fn check(&self) -> Result<Code, Status> {
        let rule = "ways must be from 1 to 16 for a Reed-Solomon code, and 1 for any other";
        let code = self.code.interleaved(self.ways).map_err(|_| BAD_SETTING.because(rule))?;
        // The settings are checked before the storage is.
        match Encoder::with_storage(code, BootId(0), self.settings(), &mut []) {
            Err(error) if error.field != "storage" => Err(error.into()),
            _ => Ok(code),
        }
    }
}

#[derive(PartialEq)]
pub(super) enum EventKind {
    Bytes,
    End,
    Timeout,
}

choice! {
    /// An input to a stream's encoder or decoder.
    "fec_stream_event" for EventKind {
        /// Bytes came from the line, in pieces of any size. This event is for a decoder.
        Bytes = 0,
        /// The signal is lost, or the input has ended. The decoder delivers what it still holds,
        /// reports any incomplete codeword or frame as a gap, and then searches for alignment
        /// again.
        End = 1,
        /// The time from the encoder's poll_timeout has come. It is harmless at any other time.
        Timeout = 2,
    }
}

impl EventKind {
    pub(super) fn with(self, bytes: &[u8]) -> Result<Event<'_>, Status> {
        match self {
            Self::Bytes => Ok(Event::bytes(bytes)),
            _ if !bytes.is_empty() => Err(BAD_ARGUMENT.because("this event has no bytes")),
            Self::End => Ok(Event::End),
            Self::Timeout => Ok(Event::Timeout),
        }
    }
}

tagged! {
    /// An output of a stream's encoder or decoder. Repeats of one kind are merged, so polling is
    /// optional.
    "fec_stream_output" for stream::Output {
        /// The code.
        code: Name,
        /// How many of its codewords are interleaved.
        ways: u8,
    } match {
        /// The decoder has found where codewords start.
        Aligned = 0 () <= stream::Output::Aligned,
        /// The decoder no longer knows where codewords start, and is searching.
        AlignmentLost = 1 () <= stream::Output::AlignmentLost,
        /// This code is now in use.
        CodeChanged = 2 (code = Name::of(*new).0, ways = Name::of(*new).1)
            <= stream::Output::CodeChanged(new),
        /// A send that met back-pressure would now succeed.
        Writable = 3 () <= stream::Output::Writable,
    }
}

struct Header {
    number: u32,
    is_opening: bool,
    segment_count: usize,
}

struct Piece {
    starts_frame: bool,
    ends_frame: bool,
    data: Bytes,
}

record! {
    /// The message of one of a stream's codewords.
    "fec_stream_header" for Header {
        /// The codeword's number. In a damaged message, the number is effectively random.
        number: u32,
        /// Whether this is the start-of-stream codeword, which an encoder sends first and which has
        /// no data.
        is_opening: bool,
        /// How many segments it has.
        segment_count: usize,
    }

    /// A run of data within one codeword.
    "fec_stream_segment" for Piece {
        /// Whether its first byte is the first of a frame.
        starts_frame: bool,
        /// Whether its last byte is the last of a frame.
        ends_frame: bool,
        /// The data, which lies within the message.
        data: Bytes,
    }
}

functions! {
    //! A stream takes bytes or frames to codewords, and back again over a line that flips, drops and
    //! adds bits. Each codeword has a marker, a length and a check that also numbers it. The format
    //! is this library's own.

    /// Fills `config` with the defaults for `code`. Pass `sizeof *config` as `size`.
    fn scaleup_fec_stream_config_default(config[size]: Defaults<Config>, code: In<Name>) {
        config.set(&Config { code, ..Config::DEFAULT });
    }

    /// Reads the message at the start of a corrected codeword, for sniffers and test benches. For
    /// the staircase code, give a block's message.
    fn scaleup_fec_stream_parse(
        code: In<Name>,
        ways: In<u8>,
        message[len]: Slice<u8>,
        header: Out<Header>,
    ) {
        let message = Message::parse(code.interleaved(ways)?, message)?;
        let (number, is_opening) = (message.number(), message.is_opening());
        header.set(&Header { number, is_opening, segment_count: message.segments().count() });
    }

    /// Gives one segment of such a message, or SCALEUP_NONE past the last.
    fn scaleup_fec_stream_parse_segment(
        code: In<Name>,
        ways: In<u8>,
        message[len]: Slice<u8>,
        index: In<usize>,
        segment: Out<Piece>,
    ) or NONE {
        let found = Message::parse(code.interleaved(ways)?, message)?.segments().nth(index);
        let Segment { starts_frame, ends_frame, bytes, .. } = found.ok_or(NONE)?;
        segment.set(&Piece { starts_frame, ends_frame, data: Bytes::of(bytes) });
    }
}
