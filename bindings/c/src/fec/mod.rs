//! `fec`, but for its PCS.

/// Evaluates `$body` with a count from 1 to 16 as the constant `$name`, or fails.
macro_rules! with_ways {
    ($ways:expr, |$name:ident| $body:expr) => {
        with_ways!(@ $ways, $name, $body, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
    };
    (@ $ways:expr, $name:ident, $body:expr, $($count:literal)*) => {
        match $ways {
            $($count => {
                const $name: usize = $count;
                $body
            })*
            _ => return Err(BAD_ARGUMENT.because("ways must be from 1 to 16")),
        }
    };
}

mod ber;
mod blocks;
mod codec;
mod codes;
mod decoder;
mod encoder;
mod fire;
mod staircase;
mod stats;
mod stream;
mod words;

use fec::Error;
use fec::stream::wire::ParseError;
use fec::stream::{ChangeError, SendError};

use crate::abi::prelude::*;

pub(crate) const MODULE: Module = Module {
    name: "fec",
    prefix: "fec_",
    doc: "Forward error correction.",
    constants: CONSTANTS,
    statuses: STATUSES,
    sections: &[
        codes::SECTION,
        words::SECTION,
        codec::SECTION,
        blocks::SECTION,
        fire::SECTION,
        staircase::SECTION,
        stats::SECTION,
        ber::SECTION,
        stream::SECTION,
        encoder::SECTION,
        decoder::SECTION,
    ],
};

constants! {
    /// The most Reed-Solomon codewords in an interleaved block.
    RS_MAX_WAYS = codes::MAX_WAYS.into();
    /// The most symbols of parity in a Reed-Solomon codeword.
    RS_MAX_PARITY = words::MAX_PARITY;
    /// The length of an arena that holds a Reed-Solomon codec for any named code.
    RS_CODEC_ARENA_LEN = codec::arena_len(&codec::Config::DEFAULT).next_multiple_of(1024);
    /// Bytes in a codeword of the Fire code.
    FIRE_WORD_LEN = fec::fire::WORD_LEN;
    /// Bytes in a message of the Fire code.
    FIRE_MESSAGE_LEN = fec::fire::MESSAGE_LEN;
    /// The longest burst that the Fire code corrects, in bits.
    FIRE_MAX_BURST = fec::fire::MAX_BURST;
    /// Bytes in a block of the staircase code.
    STAIRCASE_BLOCK_LEN = fec::staircase::BLOCK_LEN;
    /// Bytes of message in a block of the staircase code.
    STAIRCASE_MESSAGE_LEN = fec::staircase::MESSAGE_LEN;
    /// How many staircase blocks must follow one before it is decoded.
    STAIRCASE_DELAY = fec::staircase::DELAY;
    /// The length of an arena that holds a staircase encoder.
    STAIRCASE_ENCODER_ARENA_LEN = staircase::ENCODER_LEN.next_multiple_of(1024);
    /// The length of an arena that holds a staircase decoder.
    STAIRCASE_DECODER_ARENA_LEN = staircase::DECODER_LEN.next_multiple_of(1024);
    /// The length of an arena that holds a set of FEC counters.
    FEC_COUNTERS_ARENA_LEN = stats::ARENA_LEN.next_multiple_of(1024);
    /// The length of an arena that holds a stream encoder of any code, with the default settings.
    FEC_ENCODER_ARENA_LEN = encoder::arena_len(&stream::Config::DEFAULT).next_multiple_of(1024);
    /// The length of an arena that holds a stream decoder of any code, with the default settings.
    FEC_DECODER_ARENA_LEN = decoder::arena_len(&stream::Config::DEFAULT).next_multiple_of(1024);
}

statuses! {
    FEC_UNCORRECTABLE = -300, "the word has too many errors to correct, and is unchanged";
    FEC_WRONG_LENGTH = -301, "an array has the wrong length for the code", misuse;
    FEC_SYMBOL_OUT_OF_RANGE = -302, "a symbol does not fit the code's symbol size", misuse;
    FEC_ERASURE_OUT_OF_RANGE = -303, "an erasure is past the end of the word", misuse;
    FEC_REPEATED_ERASURE = -304, "an erasure is listed twice", misuse;
    FEC_UNEVEN_LANES = -305, "the block cannot be dealt evenly to so many lanes", misuse;
    FEC_NOT_REED_SOLOMON = -306, "the call needs a Reed-Solomon code", misuse;
    FEC_EMPTY_HISTOGRAM = -307, "the histogram counts no codewords", misuse;
    FEC_BIN_OUT_OF_RANGE = -308, "a bin counts more errors than the code corrects", misuse;
    FEC_STREAM_DATA_TOO_LONG = -320, "so many bytes may never fit the stream's buffer", misuse;
    FEC_CODE_CHANGE_TOO_SOON = -321, "the code cannot change at so early a codeword", misuse;
    FEC_CODE_CHANGE_PENDING = -322, "another change of code is pending";
    FEC_STREAM_MESSAGE_TRUNCATED = -323, "the bytes are fewer than the code's message";
    FEC_STREAM_MARKER_WRONG = -324, "the message does not start with the code's marker";
    FEC_STREAM_MESSAGE_MALFORMED = -325, "the message's segments are not followed by zeros";
}

failures! {
    Error {
        Error::Uncorrectable => FEC_UNCORRECTABLE,
        Error::WrongLength { .. } | Error::PartialWord { .. } => FEC_WRONG_LENGTH,
        Error::SymbolOutOfRange { .. } => FEC_SYMBOL_OUT_OF_RANGE,
        Error::ErasureOutOfRange { .. } => FEC_ERASURE_OUT_OF_RANGE,
        Error::RepeatedErasure { .. } => FEC_REPEATED_ERASURE,
        Error::UnevenLanes { .. } => FEC_UNEVEN_LANES,
        Error::NoCode | Error::NoHistogram => FEC_NOT_REED_SOLOMON,
        Error::InvalidCode { .. } => BAD_SETTING,
        Error::EmptyHistogram => FEC_EMPTY_HISTOGRAM,
        Error::BinOutOfRange { .. } => FEC_BIN_OUT_OF_RANGE,
        _ => BAD_ARGUMENT,
    }
    fec::stream::ConfigError { _ => BAD_SETTING }
    fec::stream::BufferTooSmall { _ => BUFFER_TOO_SMALL }
    fec::stream::Error {
        fec::stream::Error::BufferFull { .. } => WOULD_BLOCK,
        fec::stream::Error::TooLong { .. } => FEC_STREAM_DATA_TOO_LONG,
        _ => BAD_ARGUMENT,
    }
    SendError {
        SendError::BufferFull => WOULD_BLOCK,
        SendError::TooLong { .. } => FEC_STREAM_DATA_TOO_LONG,
        _ => BAD_ARGUMENT,
    }
    ChangeError {
        ChangeError::TooSoon { .. } => FEC_CODE_CHANGE_TOO_SOON,
        ChangeError::Pending => FEC_CODE_CHANGE_PENDING,
        _ => BAD_SETTING,
    }
    ParseError {
        ParseError::Truncated => FEC_STREAM_MESSAGE_TRUNCATED,
        ParseError::BadMarker => FEC_STREAM_MARKER_WRONG,
        _ => FEC_STREAM_MESSAGE_MALFORMED,
    }
}

fn check_len(actual: usize, expected: usize) -> Result<(), Error> {
    if actual == expected { Ok(()) } else { Err(Error::WrongLength { expected, actual }) }
}

/// A slice as the array that it must be.
fn array<const LEN: usize>(bytes: &[u8]) -> Result<&[u8; LEN], Error> {
    bytes.as_array().ok_or(Error::WrongLength { expected: LEN, actual: bytes.len() })
}

fn array_mut<const LEN: usize>(bytes: &mut [u8]) -> Result<&mut [u8; LEN], Error> {
    let actual = bytes.len();
    bytes.as_mut_array().ok_or(Error::WrongLength { expected: LEN, actual })
}
