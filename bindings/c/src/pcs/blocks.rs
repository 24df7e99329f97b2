//! 64B/66B, the scrambler and 256B/257B.

use fec::pcs::{Block, BlockDecoder, BlockEncoder, BlockTypes, Descrambler, Scrambler, Transcoded};

use super::columns::{self, Item};
use super::{build_stage, ensure, stage_arena_len};
use crate::abi::prelude::*;

machine! {
    /// The transmit state machine of 64B/66B.
    "pcs_encoder" for BlockEncoder;
    /// The receive state machine of 64B/66B.
    "pcs_decoder" for BlockDecoder;
}

/// The scrambler's state after these bits of the line.
fn seed_after(seed: u64, scrambled: &[u64]) -> u64 {
    scrambled.last().map_or(seed << 6, |&bits| bits) >> 6
}

/// Restores the four blocks of each 257-bit block.
fn untranscode(
    firsts: &[u8],
    bits: &mut [u64],
    syncs: &mut [u8],
    mut restore: impl FnMut(Transcoded) -> [Block; 4],
) -> Result<(), Status> {
    columns::check::<Transcoded>(firsts, bits)?;
    ensure(syncs.len() == bits.len(), "each first bit must have four sync headers")?;
    let fours = bits.chunks_exact_mut(4).zip(syncs.as_chunks_mut().0);
    for (&first, (bits, syncs)) in firsts.iter().zip(fours) {
        let blocks = restore(Transcoded::join(first, bits));
        bits.copy_from_slice(&blocks.map(Block::payload));
        *syncs = blocks.map(Block::sync);
    }
    Ok(())
}

functions! {
    //! 64B/66B, the scrambler and 256B/257B. These work in place: `headers` holds the control flags of
    //! words or the sync headers of blocks, and `bits` holds their data or payloads.
    //!
    //! Up to 100G, blocks are scrambled and then transcoded. From 200G up, they are transcoded and then
    //! scrambled. The scrambler's state is a `seed`: the last 58 bits of the line, of which bit 57 is
    //! the newest. Pass each call's `next_seed` to the next.

    /// Turns each MII word into its block, or into an error block if no type fits it. It does not
    /// check their order.
    fn scaleup_pcs_encode_words(
        types: In<BlockTypes>,
        headers[header_count]: SliceMut<u8>,
        bits[bits_count]: SliceMut<u64>,
    ) {
        columns::map(headers, bits, |word| Block::encode(word, types))?;
    }

    /// Turns each block into its MII word, or into an error word if its header, type or a code is
    /// invalid. It does not check their order.
    fn scaleup_pcs_decode_blocks(
        types: In<BlockTypes>,
        headers[header_count]: SliceMut<u8>,
        bits[bits_count]: SliceMut<u64>,
    ) {
        columns::map(headers, bits, |block: Block| block.decode(types))?;
    }

    /// Gives the ordered set that a receiver gives when it loses alignment.
    fn scaleup_pcs_local_fault(types: In<BlockTypes>, control: Out<u8>, data: Out<u64>) {
        columns::give(types.local_fault(), control, data);
    }

    /// Gives the length of the arena that an encoder needs.
    fn scaleup_pcs_encoder_arena_len(len: Out<usize>) {
        len.set(&stage_arena_len::<BlockEncoder>());
    }

    /// Builds an encoder in `arena`. It starts between frames.
    fn scaleup_pcs_encoder_init(
        arena[len]: Memory,
        types: In<BlockTypes>,
        encoder: New<BlockEncoder>,
    ) {
        build_stage(encoder, arena, BlockEncoder::new(types))?;
    }

    /// Turns the next MII words into blocks. One that is out of order, such as data with no start,
    /// becomes an error block.
    fn scaleup_pcs_encoder_encode(
        encoder: Mut<BlockEncoder>,
        headers[header_count]: SliceMut<u8>,
        bits[bits_count]: SliceMut<u64>,
    ) {
        columns::map(headers, bits, |word| encoder.encode(word))?;
    }

    /// Gives the length of the arena that a decoder needs.
    fn scaleup_pcs_decoder_arena_len(len: Out<usize>) {
        len.set(&stage_arena_len::<BlockDecoder>());
    }

    /// Builds a decoder in `arena`. It starts between frames.
    fn scaleup_pcs_decoder_init(
        arena[len]: Memory,
        types: In<BlockTypes>,
        decoder: New<BlockDecoder>,
    ) {
        build_stage(decoder, arena, BlockDecoder::new(types))?;
    }

    /// Turns the next blocks into MII words. One that is out of order becomes an error word. The
    /// block after the last is needed too, because a terminate counts only if a control block or a
    /// start follows. That block is only looked at, so it comes first in the next call.
    fn scaleup_pcs_decoder_decode(
        decoder: Mut<BlockDecoder>,
        headers[header_count]: SliceMut<u8>,
        bits[bits_count]: SliceMut<u64>,
        next_sync: In<u8>,
        next_payload: In<u64>,
    ) {
        let after = columns::one(next_sync, next_payload)?;
        columns::check::<Block>(headers, bits)?;
        for index in 0..headers.len() {
            let block = |index: usize| Some(Block::new(*headers.get(index)?, bits[index]));
            let [this, next] = [index, index + 1].map(|index| block(index).unwrap_or(after));
            headers[index] = decoder.decode(this, next).split(&mut bits[index..]);
        }
    }

    /// Scrambles payloads with 1 + x^39 + x^58, as up to 100G.
    fn scaleup_pcs_scramble(seed: In<u64>, bits[count]: SliceMut<u64>, next_seed: Out<u64>) {
        let mut scrambler = Scrambler::new(seed);
        bits.iter_mut().for_each(|bits| *bits = scrambler.word(*bits));
        next_seed.set(&seed_after(seed, bits));
    }

    /// Descrambles payloads. A wrong seed corrupts only the first 58 bits.
    fn scaleup_pcs_descramble(seed: In<u64>, bits[count]: SliceMut<u64>, next_seed: Out<u64>) {
        next_seed.set(&seed_after(seed, bits));
        let mut descrambler = Descrambler::new(seed);
        bits.iter_mut().for_each(|bits| *bits = descrambler.word(*bits));
    }

    /// Scrambles all the bits of 257-bit blocks, as from 200G up.
    fn scaleup_pcs_scramble_transcoded(
        seed: In<u64>,
        firsts[first_count]: SliceMut<u8>,
        rests[rest_count]: SliceMut<u64>,
        next_seed: Out<u64>,
    ) {
        let mut scrambler = Scrambler::new(seed);
        columns::map(firsts, rests, |block| scrambler.transcoded(block))?;
        next_seed.set(&seed_after(seed, rests));
    }

    /// Descrambles all the bits of 257-bit blocks.
    fn scaleup_pcs_descramble_transcoded(
        seed: In<u64>,
        firsts[first_count]: SliceMut<u8>,
        rests[rest_count]: SliceMut<u64>,
        next_seed: Out<u64>,
    ) {
        let (mut descrambler, after) = (Descrambler::new(seed), seed_after(seed, rests));
        columns::map(firsts, rests, |block| descrambler.transcoded(block))?;
        next_seed.set(&after);
    }

    /// Turns each four blocks, scrambled or not, into a 257-bit block. Their payloads in `bits`
    /// become its other 256 bits. If any has an invalid sync header, all four will be received with
    /// one.
    fn scaleup_pcs_transcode(
        syncs[sync_count]: Slice<u8>,
        bits[bits_count]: SliceMut<u64>,
        firsts[first_count]: SliceMut<u8>,
    ) {
        columns::check::<Block>(syncs, bits)?;
        let are_fours = firsts.len().checked_mul(4) == Some(syncs.len());
        ensure(are_fours, "each 257-bit block takes four blocks")?;
        let fours = syncs.chunks_exact(4).zip(bits.chunks_exact_mut(4));
        for (first, (syncs, bits)) in firsts.iter_mut().zip(fours) {
            let blocks = core::array::from_fn(|index| Block::new(syncs[index], bits[index]));
            *first = Transcoded::new(blocks).split(bits);
        }
    }

    /// Turns each 257-bit block into four blocks that were not scrambled, as from 200G up. Its
    /// other 256 bits, in `bits`, become their payloads. If its flags or type are invalid, they
    /// have the sync header 11.
    fn scaleup_pcs_untranscode(
        firsts[first_count]: Slice<u8>,
        bits[bits_count]: SliceMut<u64>,
        syncs[sync_count]: SliceMut<u8>,
    ) {
        untranscode(firsts, bits, syncs, Transcoded::blocks)?;
    }

    /// As scaleup_pcs_untranscode, for blocks that were scrambled, as at 25G and 100G. They stay
    /// scrambled. `seed` is the descrambler's state before them, which is needed to find their
    /// types.
    fn scaleup_pcs_untranscode_scrambled(
        seed: In<u64>,
        firsts[first_count]: Slice<u8>,
        bits[bits_count]: SliceMut<u64>,
        syncs[sync_count]: SliceMut<u8>,
    ) {
        let mut history = seed << 6;
        untranscode(firsts, bits, syncs, |transcoded| {
            let blocks = transcoded.scrambled_blocks(history);
            history = blocks[3].payload();
            blocks
        })?;
    }

    /// XORs bits 8 to 12 of each 257-bit block into its bits 0 to 4, as Clauses 91 and 108 do after
    /// transcoding. Doing it again undoes it.
    fn scaleup_pcs_scramble_headers(
        firsts[first_count]: SliceMut<u8>,
        rests[rest_count]: SliceMut<u64>,
    ) {
        columns::map(firsts, rests, Transcoded::scramble_header)?;
    }
}
