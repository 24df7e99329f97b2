//! The staircase code.

use fec::Error;
use fec::staircase::{BLOCK_LEN, Decoded, Decoder, Encoder, MESSAGE_LEN};

use super::{array, array_mut};
use crate::abi::prelude::*;

pub(super) const ENCODER_LEN: usize = Arena::len_for::<Encoder>(&[]);
pub(super) const DECODER_LEN: usize = Arena::len_for::<Decoder>(&[]);

machine! {
    /// Encodes a chain of staircase blocks.
    "staircase_encoder" for Encoder;
    /// Decodes a chain of staircase blocks, over a window of seven.
    "staircase_decoder" for Decoder;
}

struct Outcome {
    block: Bytes,
    corrected_bits: Option<u16>,
}

record! {
    /// A block that has left the decoder's window.
    "staircase_decoded" for Outcome {
        /// The whole block: corrected, or else exactly as it was received.
        block: Bytes,
        /// How many bits were corrected. It is not set if the block is uncorrectable.
        corrected_bits: Option<u16>,
    }
}

/// The caller's room for a block's parts. It is checked before a block is taken.
struct Parts<'a> {
    message: Option<&'a mut [u8; MESSAGE_LEN]>,
    errors: Option<&'a mut [u8; BLOCK_LEN]>,
}

impl<'a> Parts<'a> {
    fn new(message: &'a mut [u8], errors: &'a mut [u8]) -> Result<Self, Error> {
        Ok(Self {
            message: if message.is_empty() { None } else { Some(array_mut(message)?) },
            errors: if errors.is_empty() { None } else { Some(array_mut(errors)?) },
        })
    }

    fn fill(self, block: Decoded<'_>, decoded: Out<Outcome>) {
        if let Some(message) = self.message {
            block.message(message);
        }
        if let Some(errors) = self.errors {
            errors.fill(0);
            block.corrected_positions().for_each(|bit| errors[bit / 8] |= 1 << (bit % 8));
        }
        let corrected_bits = block.corrected_bits().ok().map(|bits| bits as u16);
        decoded.set(&Outcome { block: Bytes::of(block.block()), corrected_bits });
    }
}

functions! {
    //! A staircase code with 14.87% overhead, for bit error ratios up to 1%. It follows no standard.
    //! Blocks form a chain, and the decoder gives each back SCALEUP_STAIRCASE_DELAY blocks late.

    /// Gives the length of the arena that an encoder needs.
    fn scaleup_staircase_encoder_arena_len(len: Out<usize>) {
        len.set(&ENCODER_LEN);
    }

    /// Builds an encoder in `arena`, at the start of a chain.
    fn scaleup_staircase_encoder_init(arena[len]: Memory, encoder: New<Encoder>) {
        encoder.build(arena, ENCODER_LEN, |arena| Ok(Encoder::init(arena.place()?)))?;
    }

    /// Writes the next block.
    fn scaleup_staircase_encoder_encode(
        encoder: Mut<Encoder>,
        message[message_len]: Slice<u8>,
        block[len]: SliceMut<u8>,
    ) {
        encoder.encode(array(message)?, array_mut(block)?);
    }

    /// Gives the length of the arena that a decoder needs.
    fn scaleup_staircase_decoder_arena_len(len: Out<usize>) {
        len.set(&DECODER_LEN);
    }

    /// Builds a decoder in `arena`. It can join a chain at any block, but that block fails.
    fn scaleup_staircase_decoder_init(arena[len]: Memory, decoder: New<Decoder>) {
        decoder.build(arena, DECODER_LEN, |arena| Ok(Decoder::init(arena.place()?)))?;
    }

    /// Takes the next block, and gives back an earlier one once the window is full. `message` gets
    /// that block's message. `errors` is as long as a block, and gets a 1 for each corrected bit.
    /// Either array may be empty.
    fn scaleup_staircase_decoder_push(
        decoder: Mut<Decoder>,
        block[len]: Slice<u8>,
        message[message_len]: SliceMut<u8>,
        errors[errors_len]: SliceMut<u8>,
        decoded: Out<Outcome>,
    ) or NONE {
        let parts = Parts::new(message, errors)?;
        parts.fill(decoder.push(array(block)?).ok_or(NONE)?, decoded);
    }

    /// Gives back the oldest block without waiting for more, at the end of a chain. The fewer blocks
    /// follow one, the weaker its protection. To keep full strength, end a chain with padding.
    fn scaleup_staircase_decoder_drain(
        decoder: Mut<Decoder>,
        message[message_len]: SliceMut<u8>,
        errors[errors_len]: SliceMut<u8>,
        decoded: Out<Outcome>,
    ) or NONE {
        let parts = Parts::new(message, errors)?;
        parts.fill(decoder.drain().ok_or(NONE)?, decoded);
    }

    /// Drops the blocks that are held, and expects the start of a chain.
    fn scaleup_staircase_decoder_restart(decoder: Mut<Decoder>) {
        decoder.restart();
    }
}
