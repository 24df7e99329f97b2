//! A trace of a transmitter's stages, and the errors that wait for its codewords.

use fec::pcs::{self, Block, Rate, Transcoded, Transmit};

use super::config::{codeword_len, flows, stripe_blocks};
use super::transmitter::Transmitter;
use super::{columns, ensure};
use crate::abi::prelude::*;

const MAX_STRIPES: usize = 1 << 16;

struct Trace<T: 'static> {
    items: &'static mut [T],
    len: usize,
}

impl<T: Copy> Trace<T> {
    fn new(arena: &mut Arena, capacity: usize, blank: T) -> Result<Self, Status> {
        Ok(Self { items: arena.slice(capacity, || blank)?, len: 0 })
    }

    /// There is always room, since no call writes more stripes than the probe holds.
    fn push(&mut self, item: T) {
        self.items[self.len] = item;
        self.len += 1;
    }

    fn items(&self) -> &[T] {
        &self.items[..self.len]
    }
}

struct Probe {
    rate: Rate,
    stripes: usize,
    /// Before and after the scrambler.
    blocks: [Trace<Block>; 2],
    /// Before and after the scrambler, each with its flow.
    transcoded: [Trace<(u8, Transcoded)>; 2],
    /// Whole codewords, one after another.
    symbols: Trace<u16>,
    /// What to XOR into the coming codewords. It is a ring, and the next codeword is at `next_error`.
    errors: &'static mut [u16],
    next_error: usize,
}

impl Probe {
    /// Empties the trace, and cuts `buf` to the stripes that the trace can hold.
    fn start<'a>(&mut self, rate: Rate, buf: &'a mut [u8]) -> Result<&'a mut [u8], Status> {
        ensure(rate == self.rate, "the probe is for another rate")?;
        self.blocks.iter_mut().for_each(|trace| trace.len = 0);
        self.transcoded.iter_mut().for_each(|trace| trace.len = 0);
        self.symbols.len = 0;
        let len = buf.len().min(self.stripes * rate.lanes() * rate.stripe_len());
        Ok(&mut buf[..len])
    }
}

impl pcs::Probe for Probe {
    fn block(&mut self, block: Block) {
        self.blocks[0].push(block);
    }

    fn scrambled(&mut self, block: Block) {
        self.blocks[1].push(block);
    }

    fn transcoded(&mut self, flow: usize, block: Transcoded) {
        self.transcoded[0].push((flow as u8, block));
    }

    fn scrambled_transcoded(&mut self, flow: usize, block: Transcoded) {
        self.transcoded[1].push((flow as u8, block));
    }

    fn codewords(&mut self, _: usize, woven: &mut [u16]) {
        let len = codeword_len(self.rate);
        let ways = woven.len() / len;
        for way in 0..ways {
            let errors = &mut self.errors[self.next_error..][..len];
            for (symbol, error) in woven[way..].iter_mut().step_by(ways).zip(errors) {
                *symbol ^= core::mem::take(error);
                self.symbols.push(*symbol);
            }
            self.next_error = (self.next_error + len) % self.errors.len();
        }
    }
}

machine! {
    /// Holds each stage of what a transmitter last wrote, and the errors for its coming codewords.
    "pcs_probe" for Probe;
}

/// How many 66-bit blocks, 257-bit blocks and symbols a trace holds.
fn capacities(rate: Rate, stripes: usize) -> [usize; 3] {
    let blocks = stripes * stripe_blocks(rate);
    let transcoded = if rate.code().is_some() { blocks / 4 } else { 0 };
    [blocks, transcoded, stripes * rate.interleaving() * codeword_len(rate)]
}

pub(super) fn arena_len(rate: Rate, stripes: usize) -> usize {
    let [blocks, transcoded, symbols] = capacities(rate, stripes);
    Arena::len_for::<Probe>(&[
        2 * Arena::len_of::<Block>(blocks),
        2 * Arena::len_of::<(u8, Transcoded)>(transcoded),
        2 * Arena::len_of::<u16>(symbols),
    ])
}

fn check_stripes(stripes: usize) -> Result<usize, Status> {
    let bad = || BAD_SETTING.because("stripes must be from 1 to 65,536");
    (1..=MAX_STRIPES).contains(&stripes).then_some(stripes).ok_or_else(bad)
}

functions! {
    //! A probe shows each stage of a running transmitter, and injects errors into its codewords.
    //! Transmit through one of the two probed functions, and then read the stages of what that call
    //! wrote. The next probed call replaces them.
    //!
    //! Codewords are in the order of their stripes. Within a stripe, codeword A comes before B, and
    //! flow 0 before flow 1.

    /// Gives the length of the arena for a probe that holds the given number of `stripes`, from 1
    /// to 65,536.
    fn scaleup_pcs_probe_arena_len(rate: In<Rate>, stripes: In<usize>, len: Out<usize>) {
        len.set(&arena_len(rate, check_stripes(stripes)?));
    }

    /// Builds a probe in `arena`.
    fn scaleup_pcs_probe_init(
        arena[len]: Memory,
        rate: In<Rate>,
        stripes: In<usize>,
        probe: New<Probe>,
    ) {
        let [blocks, transcoded, symbols] = capacities(rate, check_stripes(stripes)?);
        let blank = (0, Transcoded { first: false, rest: [0; 4] });
        probe.build(arena, arena_len(rate, stripes), |arena| {
            Ok(arena.place()?.write(Probe {
                rate,
                stripes,
                blocks: [
                    Trace::new(arena, blocks, Block::IDLE)?,
                    Trace::new(arena, blocks, Block::IDLE)?,
                ],
                transcoded: [
                    Trace::new(arena, transcoded, blank)?,
                    Trace::new(arena, transcoded, blank)?,
                ],
                symbols: Trace::new(arena, symbols, 0)?,
                errors: arena.slice(symbols, || 0)?,
                next_error: 0,
            }))
        })?;
    }

    /// As `scaleup_pcs_transmitter_poll_transmit`, but through `probe`, and writes no more stripes
    /// than the probe holds.
    fn scaleup_pcs_transmitter_poll_transmit_probed(
        transmitter: Mut<Transmitter>,
        probe: Mut<Probe>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        let buf = probe.start(transmitter.config().rate, buf)?;
        transmit.set(&transmitter.poll_transmit_probed(buf, probe)?.ok_or(NONE)?);
    }

    /// As `scaleup_pcs_transmitter_transmit_or_idle`, but through `probe`, and writes no more
    /// stripes than the probe holds.
    fn scaleup_pcs_transmitter_transmit_or_idle_probed(
        transmitter: Mut<Transmitter>,
        probe: Mut<Probe>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) {
        let buf = probe.start(transmitter.config().rate, buf)?;
        transmit.set(&transmitter.transmit_or_idle_probed(buf, probe)?);
    }

    /// XORs `masks`, each under 1,024, into the symbols at `positions` of a coming codeword, once it
    /// has its parity. `codeword` is 0 for the next that passes the probe, and must be within as many
    /// stripes as the probe holds.
    fn scaleup_pcs_probe_inject(
        probe: Mut<Probe>,
        codeword: In<usize>,
        positions[position_count]: Slice<u16>,
        masks[mask_count]: Slice<u16>,
    ) {
        let len = codeword_len(probe.rate);
        ensure(len > 0, "the rate has no codewords")?;
        ensure(codeword < probe.errors.len() / len, "the codeword is beyond the probe's stripes")?;
        ensure(positions.len() == masks.len(), "each position must have one mask")?;
        ensure(positions.iter().all(|&at| usize::from(at) < len), "a position is past the end")?;
        ensure(masks.iter().all(|&mask| mask < 1024), "a mask must be under 1,024")?;
        let start = (probe.next_error + codeword * len) % probe.errors.len();
        for (&position, mask) in positions.iter().zip(masks) {
            probe.errors[start + usize::from(position)] ^= mask;
        }
    }

    /// Copies the blocks from the 64B/66B encoder or, if `scrambled`, those from the scrambler.
    /// From 200G up there are no scrambled 66-bit blocks. Each stripe has up to the rate's
    /// `stripe_blocks`.
    fn scaleup_pcs_probe_blocks(
        probe: Const<Probe>,
        scrambled: In<bool>,
        syncs[sync_capacity]: SliceMut<u8>,
        payloads[payload_capacity]: SliceMut<u64>,
        count: Out<usize>,
    ) {
        let blocks = probe.blocks[usize::from(scrambled)].items();
        count.set(&columns::write(syncs, payloads, blocks.iter().copied())?);
    }

    /// Copies one flow's blocks from the transcoder or, if `scrambled`, those from the scrambler.
    /// Up to 100G there are no blocks from the scrambler, and the transcoder's blocks have their
    /// headers scrambled already. `flow` is 0, or 1 for the second flow of 800G.
    fn scaleup_pcs_probe_transcoded(
        probe: Const<Probe>,
        scrambled: In<bool>,
        flow: In<usize>,
        firsts[first_capacity]: SliceMut<u8>,
        rests[rest_capacity]: SliceMut<u64>,
        count: Out<usize>,
    ) {
        ensure(flow < flows(probe.rate), "the rate has no such flow")?;
        let all = probe.transcoded[usize::from(scrambled)].items();
        let own = all.iter().filter(|item| usize::from(item.0) == flow).map(|item| item.1);
        count.set(&columns::write(firsts, rests, own)?);
    }

    /// Copies the codewords as they went to the lanes, injected errors included, and gives how many
    /// they are. They lie one after another, and are not interleaved.
    fn scaleup_pcs_probe_codewords(
        probe: Const<Probe>,
        symbols[capacity]: SliceMut<u16>,
        count: Out<usize>,
    ) {
        let seen = probe.symbols.items();
        symbols.get_mut(..seen.len()).ok_or(BUFFER_TOO_SMALL)?.copy_from_slice(seen);
        count.set(&seen.len().checked_div(codeword_len(probe.rate)).unwrap_or(0));
    }
}
