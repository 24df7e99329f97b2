//! Any Reed-Solomon code with its interleaving, and what helps to debug a decoder.

use fec::{AnyTables, Backend, Parameters, ReedSolomon, Steps, Tables};

use super::codes::{MAX_WAYS, Name};
use super::words::MAX_PARITY;
use crate::abi::prelude::*;

pub(super) struct Codec {
    pub(super) code: ReedSolomon,
    pub(super) ways: u8,
}

impl Codec {
    pub(super) fn block_len(&self) -> usize {
        usize::from(self.ways) * self.code.n()
    }

    pub(super) fn message_len(&self) -> usize {
        usize::from(self.ways) * self.code.k()
    }

    pub(super) fn packed_len(&self) -> usize {
        (self.block_len() * self.code.symbol_bits()).div_ceil(8)
    }
}

machine! {
    /// A Reed-Solomon code and its interleaving. No call changes it.
    "rs_codec" for Codec;
}

pub(super) struct Config {
    parameters: Parameters,
    ways: u8,
    portable: bool,
}

impl Config {
    pub(super) const DEFAULT: Self =
        Self { parameters: ReedSolomon::KP4.parameters(), ways: 1, portable: false };

    /// The code, if its tables are in the library.
    fn named(&self) -> Option<ReedSolomon> {
        let mut codes = Name::REED_SOLOMON.into_iter().filter_map(Name::tables);
        codes.find(|code| code.parameters() == self.parameters)
    }
}

settings! {
    /// The definition of a Reed-Solomon code. With a = 2, the generator's roots are
    /// a^(root_step * (first_root + i)) for i below n - k. The defaults are those of a named code.
    "rs_config" for Config, from Config::DEFAULT, {
        /// Symbols in a codeword: fewer than the field has elements.
        n(parameters.n): usize,
        /// Symbols in a message: from 1 to 64 fewer than `n`.
        k(parameters.k): usize,
        /// The field's primitive polynomial, of degree 2 to 10, with its leading term.
        polynomial(parameters.polynomial): u16,
        /// Default: 0, as in IEEE 802.3 and G.709.
        first_root(parameters.first_root): usize,
        /// It must share no factor with the number of non-zero field elements. Default: 1.
        root_step(parameters.root_step): usize,
        /// Codewords in a block, from 1 to 16. Symbol i of a block belongs to codeword i mod `ways`.
        /// Default: 1.
        ways: u8,
        /// Whether to use no vector instructions. The results are the same. Default: false.
        portable: bool,
    }
}

choice! {
    /// The instructions that a Reed-Solomon code runs on.
    "rs_backend" for Backend {
        /// No vector instructions.
        Portable = 0,
        /// x86-64 with AVX2.
        Avx2 = 1,
        /// AArch64.
        Neon = 2,
    }
}

record! {
    /// The parameters of a Reed-Solomon codec.
    "rs_info" for Codec {
        /// Symbols in a codeword.
        n: usize = |codec| codec.code.n(),
        /// Symbols of message in a codeword.
        k: usize = |codec| codec.code.k(),
        /// How many symbol errors it corrects in a codeword.
        t: usize = |codec| codec.code.t(),
        /// Bits in a symbol.
        symbol_bits: usize = |codec| codec.code.symbol_bits(),
        /// Codewords in a block.
        ways: u8,
        /// Symbols in a block.
        block_len: usize = |codec| codec.block_len(),
        /// Symbols of message, which come first in a block.
        message_len: usize = |codec| codec.message_len(),
        /// Bytes in a packed block.
        packed_len: usize = |codec| codec.packed_len(),
        /// The instructions that the codec uses on this processor.
        backend: Backend = |codec| codec.code.backend(),
    }
}

/// Its coefficients from x^0 up.
type Polynomial = List<u16, { MAX_PARITY + 1 }>;

record! {
    /// The results of a decoder's first stages. Each lists its coefficients from x^0 up. With
    /// b = a^root_step, the symbol at position p has the locator X = b^(n - 1 - p).
    "rs_steps" for Steps {
        /// S(x), whose coefficient i is the word's value at b^(first_root + i).
        syndromes: Polynomial = |steps| List::of(steps.syndromes.iter().copied()),
        /// The product of 1 + Xx over the errors and erasures, as Berlekamp-Massey finds it.
        locator: Polynomial = |steps| List::of(steps.locator.iter().copied()),
        /// The syndromes times the locator, modulo x^(n - k).
        evaluator: Polynomial = |steps| List::of(steps.evaluator.iter().copied()),
    }
}

/// A function of its own, so that its copies are not on the stack while the steps are worked out.
#[inline(never)]
fn hand_over(result: &Result<Steps, fec::Error>, out: Out<Steps>) -> Result<(), fec::Error> {
    result.as_ref().map(|steps| out.set(steps)).map_err(|error| *error)
}

pub(super) fn arena_len(config: &Config) -> usize {
    let tables = if config.named().is_some() { 0 } else { Arena::len_of::<AnyTables>(1) };
    Arena::len_for::<Codec>(&[tables])
}

functions! {
    //! A Reed-Solomon codec is for batches, interleaving, and codes that you define.

    /// Fills `config` with a named code. Pass `sizeof *config` as `size`.
    fn scaleup_rs_config_default(config[size]: Defaults<Config>, code: In<Name>) {
        config.set(&Config { parameters: code.reed_solomon()?.parameters(), ..Config::DEFAULT });
    }

    /// Gives the length of the arena that a codec needs. The tables of a code that has no name add
    /// 22 KiB, or 426 KiB in a build with vector instructions.
    fn scaleup_rs_codec_arena_len(config: Ref<Config>, len: Out<usize>) {
        len.set(&arena_len(&config));
    }

    /// Builds a codec in `arena`.
    fn scaleup_rs_codec_init(arena[len]: Memory, config: Ref<Config>, codec: New<Codec>) {
        if !(1..=MAX_WAYS).contains(&config.ways) {
            return Err(BAD_SETTING.because("ways must be from 1 to 16"));
        }
        codec.build(arena, arena_len(&config), |arena| {
            let code = match config.named() {
                Some(code) => code,
                None => Tables::init(arena.place()?, config.parameters)?.code(),
            };
            let code = if config.portable { code.portable() } else { code };
            Ok(arena.place()?.write(Codec { code, ways: config.ways }))
        })?;
    }

    /// Gives the codec's sizes.
    fn scaleup_rs_codec_info(codec: Const<Codec>, info: Out<Codec>) {
        info.set(codec);
    }

    /// Gives the generator polynomial's coefficients, from x^0 up.
    fn scaleup_rs_codec_generator(codec: Const<Codec>, generator: Out<Polynomial>) {
        generator.set(&List::of(codec.code.generator().iter().copied()));
    }

    /// Gives the syndromes, error locator and error evaluator of one codeword that is not
    /// interleaved. They are given for an uncorrectable word too, unless it has over n − k erasures.
    fn scaleup_rs_codec_steps(
        codec: Const<Codec>,
        word[len]: Slice<u16>,
        erasures[erasure_count]: Slice<usize>,
        steps: Out<Steps>,
    ) {
        hand_over(&codec.code.steps(word, erasures), steps)?;
    }

    /// Packs any number of symbols into just enough bytes. Spare bits in the last are left alone.
    fn scaleup_rs_codec_pack(
        codec: Const<Codec>,
        symbols[count]: Slice<u16>,
        bytes[len]: SliceMut<u8>,
    ) {
        codec.code.pack(symbols, bytes)?;
    }

    /// Unpacks bytes into symbols.
    fn scaleup_rs_codec_unpack(
        codec: Const<Codec>,
        bytes[len]: Slice<u8>,
        symbols[count]: SliceMut<u16>,
    ) {
        codec.code.unpack(bytes, symbols)?;
    }

    /// Distributes a block to lanes, which `lanes` holds one after another. The number of lanes
    /// must be a multiple of `ways` that divides the block. With two ways, the order is that of
    /// Clause 119.
    fn scaleup_rs_codec_to_lanes(
        codec: Const<Codec>,
        block[len]: Slice<u16>,
        lane_count: In<usize>,
        lanes[lanes_len]: SliceMut<u16>,
    ) {
        let code = codec.code;
        with_ways!(codec.ways, |WAYS| code.interleaved::<WAYS>().to_lanes(block, lane_count, lanes))?;
    }

    /// Collects a block from its lanes. This is the reverse of scaleup_rs_codec_to_lanes.
    fn scaleup_rs_codec_from_lanes(
        codec: Const<Codec>,
        lanes[lanes_len]: Slice<u16>,
        lane_count: In<usize>,
        block[len]: SliceMut<u16>,
    ) {
        let code = codec.code;
        with_ways!(codec.ways, |WAYS| code.interleaved::<WAYS>().from_lanes(lanes, lane_count, block))?;
    }
}
