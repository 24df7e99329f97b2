//! Frames as MII words.

use fec::pcs::{self, BlockTypes, FrameError, Framer};

use super::{build_stage, columns, stage_arena_len};
use crate::abi::prelude::*;

const FCS_LEN: usize = 4;

struct Deframer {
    inner: pcs::Deframer,
    frame: &'static mut [u8],
}

machine! {
    /// Turns frames into MII words, as a MAC at full load does.
    "pcs_framer" for Framer;
    /// Turns MII words back into frames, and checks each FCS.
    "pcs_deframer" for Deframer;
}

choice! {
    /// Why a deframer dropped a frame.
    "pcs_frame_error" for FrameError {
        /// The frame arrived whole, but its frame check sequence is wrong.
        BadFcs = 0,
        /// The frame lacks its start or its end, or holds an error character.
        Broken = 1,
        /// The frame is longer than `max_frame_len`.
        TooLong = 2,
    }
}

struct Deframed {
    taken: usize,
    frame: Option<Bytes>,
    error: Option<FrameError>,
}

record! {
    /// The result of giving words to a deframer. If there is neither a frame nor an error, the
    /// deframer took all the words.
    "pcs_deframed" for Deframed {
        /// How many words the deframer took.
        taken: usize,
        /// The frame that the last word ended, without preamble or FCS. It is lent until the next
        /// call that changes the deframer.
        frame: Option<Bytes>,
        /// Why a frame was dropped at the last word.
        error: Option<FrameError>,
    }
}

pub(super) fn deframer_arena_len(max_frame_len: usize) -> usize {
    Arena::len_for::<Deframer>(&[max_frame_len, FCS_LEN])
}

fn check_frame_len(len: usize) -> Result<usize, Status> {
    let bad = || BAD_SETTING.because("max_frame_len must be at most 16 MiB");
    (len <= 16 << 20).then_some(len).ok_or_else(bad)
}

functions! {
    //! Frames and MII words: the preamble, padding, FCS and gap that a MAC adds.

    /// Gives the length of the arena that a framer needs.
    fn scaleup_pcs_framer_arena_len(len: Out<usize>) {
        len.set(&stage_arena_len::<Framer>());
    }

    /// Builds a framer in `arena`. With Clause 49's types a frame may also start in lane 4.
    fn scaleup_pcs_framer_init(arena[len]: Memory, types: In<BlockTypes>, framer: New<Framer>) {
        build_stage(framer, arena, Framer::new(types))?;
    }

    /// Writes the gap after the last frame, and then `frame` with its preamble, zeros up to 60 bytes,
    /// and its FCS. A deficit idle count keeps the gaps at a mean of 12 bytes. Room for
    /// `len / 8 + SCALEUP_PCS_FRAME_EXTRA_WORDS` words is always enough.
    fn scaleup_pcs_framer_words(
        framer: Mut<Framer>,
        frame[len]: Slice<u8>,
        controls[control_capacity]: SliceMut<u8>,
        data[data_capacity]: SliceMut<u64>,
        count: Out<usize>,
    ) {
        // The framer moves on only if the words fit.
        let mut next = framer.clone();
        count.set(&columns::write(controls, data, next.words(frame))?);
        *framer = next;
    }

    /// Gives the length of the arena for a deframer whose frames have up to `max_frame_len` bytes
    /// without preamble or FCS: at most 16 MiB.
    fn scaleup_pcs_deframer_arena_len(max_frame_len: In<usize>, len: Out<usize>) {
        len.set(&deframer_arena_len(check_frame_len(max_frame_len)?));
    }

    /// Builds a deframer in `arena`. It starts between frames.
    fn scaleup_pcs_deframer_init(
        arena[len]: Memory,
        max_frame_len: In<usize>,
        deframer: New<Deframer>,
    ) {
        deframer.build(arena, deframer_arena_len(check_frame_len(max_frame_len)?), |arena| {
            let frame = arena.bytes(max_frame_len + FCS_LEN)?;
            Ok(arena.place()?.write(Deframer { inner: pcs::Deframer::new(), frame }))
        })?;
    }

    /// Takes words up to the first that ends a frame or causes a frame to be dropped. A frame whose
    /// FCS is right passes, even with another preamble or with under 60 bytes.
    fn scaleup_pcs_deframer_push(
        deframer: Mut<Deframer>,
        controls[control_count]: Slice<u8>,
        data[data_count]: Slice<u64>,
        deframed: Out<Deframed>,
    ) {
        let (Deframer { inner, frame }, mut taken) = (deframer, 0);
        let outcome = columns::read(controls, data)?.find_map(|word| {
            taken += 1;
            inner.push(word, frame)
        });
        let frame = outcome.and_then(Result::ok).map(|len| Bytes::of(&frame[..len]));
        deframed.set(&Deframed { taken, frame, error: outcome.and_then(Result::err) });
    }

    /// Gives how many frames had another preamble or start frame delimiter than the usual one.
    fn scaleup_pcs_deframer_bad_preambles(deframer: Const<Deframer>, count: Out<u64>) {
        count.set(&deframer.inner.bad_preambles());
    }
}
