//! Encoding and decoding with a Reed-Solomon codec.

use fec::{Correction, Corrections, Error};

use super::check_len;
use super::codec::Codec;
use super::codes::MAX_WAYS;
use super::words::MAX_PARITY;
use crate::abi::prelude::*;

/// Blocks that are copied and then encoded, while they are still in the cache.
const BLOCKS_AT_ONCE: usize = 32;

/// The corrections of all the codewords in a block.
type Fixes = List<Correction, { MAX_PARITY * MAX_WAYS as usize }>;

fn encode(codec: &Codec, blocks: &mut [u16]) -> Result<Result<(), Error>, Status> {
    Ok(with_ways!(codec.ways, |WAYS| codec.code.interleaved::<WAYS>().encode_batch(blocks)))
}

fn count_of(len: usize, word_len: usize) -> Result<usize, Error> {
    let is_whole = len.is_multiple_of(word_len);
    is_whole.then(|| len / word_len).ok_or(Error::PartialWord { word_len, actual: len })
}

/// Puts the counts of each codeword of a batch in those of the two arrays that are not empty.
fn tally<'a>(
    codewords: usize,
    symbols: &'a mut [i8],
    bits: &'a mut [u16],
) -> Result<impl FnMut(usize, Result<Corrections, Error>) + 'a, Error> {
    for len in [symbols.len(), bits.len()].into_iter().filter(|&len| len > 0) {
        check_len(len, codewords)?;
    }
    Ok(|index: usize, result: Result<Corrections, Error>| {
        if let Some(symbols) = symbols.get_mut(index) {
            *symbols = result.as_ref().map_or(-1, |found| found.symbols() as i8);
        }
        if let Some(bits) = bits.get_mut(index) {
            *bits = result.as_ref().map_or(0, |found| found.bits() as u16);
        }
    })
}

/// Gathers the results of a block's codewords. The outputs are written only once there is a result.
fn gather(
    corrections: Out<Fixes>,
    failed_ways: Out<u16>,
) -> impl FnMut(usize, Result<Corrections, Error>) {
    let (mut unwritten, mut outputs) = (Some((corrections, failed_ways)), None);
    move |way, result| {
        if let Some((corrections, failed_ways)) = unwritten.take() {
            outputs = Some((corrections.blank(), failed_ways.blank()));
        }
        if let Some((corrections, failed_ways)) = &mut outputs {
            result.iter().flatten().for_each(|correction| corrections.push(correction));
            **failed_ways |= u16::from(result.is_err()) << way;
        }
    }
}

functions! {
    //! A block is `ways` codewords, interleaved symbol by symbol, so with one way it is a codeword.
    //! A batch is any number of blocks, one after another. On AVX2 and NEON, a batch of Ethernet's
    //! codes runs about twice as fast as single words, and takes 48 KiB of stack.

    /// Overwrites the parity of each block in a batch. On an error, no block is changed.
    fn scaleup_rs_codec_encode(codec: Const<Codec>, blocks[len]: SliceMut<u16>) {
        encode(codec, blocks)??;
    }

    /// As scaleup_rs_codec_encode, for packed blocks.
    fn scaleup_rs_codec_encode_packed(codec: Const<Codec>, blocks[len]: SliceMut<u8>) {
        with_ways!(codec.ways, |WAYS| codec.code.interleaved::<WAYS>().encode_batch_packed(blocks))?;
    }

    /// Writes a block for each of `messages`. If a symbol is out of range, some blocks may already
    /// have been written.
    fn scaleup_rs_codec_encode_messages(
        codec: Const<Codec>,
        messages[messages_len]: Slice<u16>,
        blocks[len]: SliceMut<u16>,
    ) {
        let (k, n) = (codec.message_len(), codec.block_len());
        check_len(blocks.len(), count_of(messages.len(), k)?.saturating_mul(n))?;
        let groups = messages.chunks(BLOCKS_AT_ONCE * k).zip(blocks.chunks_mut(BLOCKS_AT_ONCE * n));
        for (group, (messages, blocks)) in groups.enumerate() {
            for (message, block) in messages.chunks_exact(k).zip(blocks.chunks_exact_mut(n)) {
                block[..k].copy_from_slice(message);
            }
            encode(codec, blocks)?.map_err(|error| match error {
                Error::SymbolOutOfRange { position, value } => {
                    let position = (group * BLOCKS_AT_ONCE + position / n) * k + position % n;
                    Error::SymbolOutOfRange { position, value }
                }
                other => other,
            })?;
        }
    }

    /// Corrects a batch in place, and counts the codewords that are uncorrectable and so unchanged.
    /// For each codeword, `symbols` gets how many were corrected, or -1 if it failed, and `bits`
    /// how many bits. Either array may be empty. Block b has the entries from b * `ways` on.
    fn scaleup_rs_codec_decode(
        codec: Const<Codec>,
        blocks[len]: SliceMut<u16>,
        symbols[symbols_len]: SliceMut<i8>,
        bits[bits_len]: SliceMut<u16>,
        failures: Out<usize>,
    ) {
        let codewords = count_of(blocks.len(), codec.block_len())? * usize::from(codec.ways);
        let (code, report) = (codec.code, &mut tally(codewords, symbols, bits)?);
        let failed = with_ways!(codec.ways, |WAYS| {
            code.interleaved::<WAYS>().decode_batch(blocks, report)
        });
        failures.set(&failed?);
    }

    /// As scaleup_rs_codec_decode, for packed blocks.
    fn scaleup_rs_codec_decode_packed(
        codec: Const<Codec>,
        blocks[len]: SliceMut<u8>,
        symbols[symbols_len]: SliceMut<i8>,
        bits[bits_len]: SliceMut<u16>,
        failures: Out<usize>,
    ) {
        let codewords = count_of(blocks.len(), codec.packed_len())?.saturating_mul(codec.ways.into());
        let (code, report) = (codec.code, &mut tally(codewords, symbols, bits)?);
        let failed = with_ways!(codec.ways, |WAYS| {
            code.interleaved::<WAYS>().decode_batch_packed(blocks, report)
        });
        failures.set(&failed?);
    }

    /// Corrects one block in place. `erasures` lists the positions that are known to be bad, and all
    /// positions count from the start of the block. The corrections come codeword by codeword. Bit i
    /// of `failed_ways` is set if codeword i is uncorrectable and so unchanged, which is no error.
    fn scaleup_rs_codec_correct(
        codec: Const<Codec>,
        block[len]: SliceMut<u16>,
        erasures[erasure_count]: Slice<usize>,
        corrections: Out<Fixes>,
        failed_ways: Out<u16>,
    ) {
        let (code, report) = (codec.code, &mut gather(corrections, failed_ways));
        with_ways!(codec.ways, |WAYS| code.interleaved::<WAYS>().decode_each(block, erasures, report))?;
    }

    /// As scaleup_rs_codec_correct, for a packed block. Positions still count symbols.
    fn scaleup_rs_codec_correct_packed(
        codec: Const<Codec>,
        block[len]: SliceMut<u8>,
        erasures[erasure_count]: Slice<usize>,
        corrections: Out<Fixes>,
        failed_ways: Out<u16>,
    ) {
        let (code, report) = (codec.code, &mut gather(corrections, failed_ways));
        with_ways!(codec.ways, |WAYS| {
            code.interleaved::<WAYS>().decode_each_packed(block, erasures, report)
        })?;
    }
}
