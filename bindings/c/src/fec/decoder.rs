//! A stream's decoder.

use fec::Stats;
use fec::stream::{self, Losses, Output, Received};

use super::codes::Name;
use super::stream::{Config, EventKind};
use crate::abi::prelude::*;

type Decoder = stream::Decoder<&'static mut [u8]>;

machine! {
    /// Turns the bytes of a line back into the bytes or frames that were sent.
    "fec_decoder" for Decoder;
}

enum Part {
    Data(Bytes),
    Damaged(Bytes),
    Gap,
}

tagged! {
    /// The next part of a stream.
    "fec_received" for Part {
        /// The bytes.
        data: Bytes,
    } match {
        /// Bytes as they were sent, or one whole frame.
        Data = 0 (data) <= Part::Data(data),
        /// The uncorrected payload of a codeword that failed. Its length is the code's
        /// `payload_len`. A stream of frames gives a gap instead.
        Damaged = 1 (data) <= Part::Damaged(data),
        /// Something may be missing here, or the encoder has started again.
        Gap = 2 () <= Part::Gap,
    }
}

record! {
    /// What a stream's decoder has lost, beyond the failed codewords in its statistics.
    "fec_losses" for Losses {
        /// Codewords that were sent and never delivered intact, as shown by the numbers of later
        /// ones.
        codewords: u64,
        /// Codewords that came again or too late, and were dropped.
        duplicates: u64,
        /// Times that alignment was lost.
        alignments: u64,
        /// Times that a codeword was found away from where the last one ended.
        slips: u64,
        /// Miscorrections: codewords that the code accepted, but whose CRC or sequence number was
        /// wrong. They also count as uncorrectable. The first codeword after a long outage is
        /// counted here too.
        failed_checks: u64,
        /// Frames that were dropped for being longer than `max_frame_len`.
        oversized_frames: u64,
        /// Orphaned fragments: bytes that arrived intact, but whose frame had no start. If all
        /// bytes are counted here, the encoder sends a byte stream and not frames.
        stray_bytes: u64,
    }
}

fn storage_len(config: &Config) -> usize {
    Decoder::storage_len(config.stateful_codes(), &config.settings())
}

pub(super) fn arena_len(config: &Config) -> usize {
    Arena::len_for::<Decoder>(&[storage_len(config)])
}

functions! {
    //! A stream's decoder. It has no timer. handle_event only stores its input, and recv does the
    //! decoding, so that is when the counters move and outputs are produced.

    /// Checks the settings, and gives the length of the arena that a decoder needs.
    fn scaleup_fec_decoder_arena_len(config: Ref<Config>, len: Out<usize>) {
        config.check()?;
        len.set(&arena_len(&config));
    }

    /// Builds a decoder in `arena`.
    fn scaleup_fec_decoder_init(arena[len]: Memory, config: Ref<Config>, decoder: New<Decoder>) {
        let code = config.check()?;
        decoder.build(arena, arena_len(&config), |arena| {
            let storage = arena.bytes(storage_len(&config))?;
            Ok(Decoder::init(arena.place()?, code, config.settings(), storage)?)
        })?;
    }

    /// Takes bytes from the line, all of them or none, or else an event with no bytes. After
    /// SCALEUP_WOULD_BLOCK, call recv until it has nothing, and offer the bytes again.
    fn scaleup_fec_decoder_handle_event(
        decoder: Mut<Decoder>,
        now: In<Duration>,
        event: In<EventKind>,
        bytes[len]: Slice<u8>,
    ) {
        decoder.handle_event(now, event.with(bytes)?)?;
    }

    /// Gives how many bytes can be taken now. Once recv has nothing, that is at least half of
    /// `buffer_len`.
    fn scaleup_fec_decoder_room(decoder: Const<Decoder>, room: Out<usize>) {
        room.set(&decoder.room());
    }

    /// Decodes until there is something to lend, or the input runs out.
    fn scaleup_fec_decoder_recv(decoder: Mut<Decoder>, received: Out<Part>) or NONE {
        received.set(&match decoder.recv().ok_or(NONE)? {
            Received::Data(bytes) => Part::Data(Bytes::of(bytes)),
            Received::Damaged(bytes) => Part::Damaged(Bytes::of(bytes)),
            Received::Gap => Part::Gap,
        });
    }

    /// Gives the next output: ALIGNED, ALIGNMENT_LOST or CODE_CHANGED.
    fn scaleup_fec_decoder_poll_output(decoder: Mut<Decoder>, output: Out<Output>) or NONE {
        output.set(&decoder.poll_output().ok_or(NONE)?);
    }

    /// Gives the code in use.
    fn scaleup_fec_decoder_code(decoder: Const<Decoder>, code: Out<Name>, ways: Out<u8>) {
        let (name, count) = Name::of(decoder.code());
        code.set(&name);
        ways.set(&count);
    }

    /// Says whether the decoder has found the codeword boundaries. It counts no failures while it
    /// is not aligned.
    fn scaleup_fec_decoder_is_aligned(decoder: Const<Decoder>, is_aligned: Out<bool>) {
        is_aligned.set(&decoder.is_aligned());
    }

    /// Gives the counters, over all the codes that the decoder has used.
    fn scaleup_fec_decoder_stats(decoder: Const<Decoder>, stats: Out<Stats>) {
        stats.set(&decoder.stats());
    }

    /// Gives the decoder's counts of losses.
    fn scaleup_fec_decoder_losses(decoder: Const<Decoder>, losses: Out<Losses>) {
        losses.set(&decoder.losses());
    }

    /// Expects `code` from codeword `at` on, as the encoder was told. Until then both codes are
    /// tried, so a decoder that is told late catches up.
    fn scaleup_fec_decoder_change_code(
        decoder: Mut<Decoder>,
        code: In<Name>,
        ways: In<u8>,
        at: In<u32>,
    ) {
        decoder.change_code(code.interleaved(ways)?, at)?;
    }

    /// Forgets a change that has not happened yet, or gives SCALEUP_NONE if there is none.
    fn scaleup_fec_decoder_cancel_change(decoder: Mut<Decoder>) or NONE {
        decoder.cancel_change().then_some(()).ok_or(NONE)?;
    }
}
