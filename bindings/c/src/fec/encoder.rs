//! A stream's encoder.

use fec::stream::{self, BootId, Output, Transmit};

use super::codes::Name;
use super::stream::{Config, EventKind};
use crate::abi::prelude::*;

type Encoder = stream::Encoder<&'static mut [u8]>;

machine! {
    /// Turns bytes or frames into codewords. The first codeword marks the start of the stream, and
    /// carries no data.
    "fec_encoder" for Encoder;
}

record! {
    /// What an encoder wrote: one codeword, or for a batch, several.
    "fec_stream_transmit" for Transmit {
        /// How many bytes of the buffer to send.
        len: usize,
        /// The number of the first codeword.
        number: u32,
    }
}

fn storage_len(config: &Config) -> usize {
    Encoder::storage_len(config.stateful_codes(), &config.settings())
}

pub(super) fn arena_len(config: &Config) -> usize {
    Arena::len_for::<Encoder>(&[storage_len(config)])
}

functions! {
    //! A stream's encoder.

    /// Checks the settings, and gives the length of the arena that an encoder needs.
    fn scaleup_fec_encoder_arena_len(config: Ref<Config>, len: Out<usize>) {
        config.check()?;
        len.set(&arena_len(&config));
    }

    /// Builds an encoder in `arena`. `boot_id` must differ each time that an encoder starts: use a
    /// boot counter, the time or a random number.
    fn scaleup_fec_encoder_init(
        arena[len]: Memory,
        config: Ref<Config>,
        boot_id: In<u64>,
        encoder: New<Encoder>,
    ) {
        let code = config.check()?;
        encoder.build(arena, arena_len(&config), |arena| {
            let storage = arena.bytes(storage_len(&config))?;
            let encoder = Encoder::with_storage(code, BootId(boot_id), config.settings(), storage)?;
            Ok(arena.place()?.write(encoder))
        })?;
    }

    /// Queues one frame, or a piece of a byte stream of up to half of `buffer_len`: all of it or
    /// none. After SCALEUP_WOULD_BLOCK, the output WRITABLE says when to try again.
    fn scaleup_fec_encoder_send(encoder: Mut<Encoder>, bytes[len]: Slice<u8>) {
        encoder.send(bytes)?;
    }

    /// Makes poll_transmit send all that is queued, without waiting for full codewords.
    fn scaleup_fec_encoder_flush(encoder: Mut<Encoder>) {
        encoder.flush();
    }

    /// Takes a timeout, with no bytes. The other events are for a decoder.
    fn scaleup_fec_encoder_handle_event(
        encoder: Mut<Encoder>,
        now: In<Duration>,
        event: In<EventKind>,
        bytes[len]: Slice<u8>,
    ) {
        encoder.handle_event(now, event.with(bytes)?)?;
    }

    /// Writes the next codeword, if one is full or flushed. `buf` must hold the code's `wire_len`.
    fn scaleup_fec_encoder_poll_transmit(
        encoder: Mut<Encoder>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&encoder.poll_transmit(now, buf)?.ok_or(NONE)?);
    }

    /// Writes as many codewords of one code as are ready and fit `buf`, which is quicker.
    fn scaleup_fec_encoder_poll_transmit_batch(
        encoder: Mut<Encoder>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&encoder.poll_transmit_batch(now, buf)?.ok_or(NONE)?);
    }

    /// Writes the next codeword whatever is queued, with idle fill: for a line that never pauses.
    fn scaleup_fec_encoder_transmit_or_idle(
        encoder: Mut<Encoder>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) {
        transmit.set(&encoder.transmit_or_idle(now, buf)?);
    }

    /// Gives the next output: CODE_CHANGED or WRITABLE.
    fn scaleup_fec_encoder_poll_output(encoder: Mut<Encoder>, output: Out<Output>) or NONE {
        output.set(&encoder.poll_output().ok_or(NONE)?);
    }

    /// Gives the time for the next timeout, which flushes waiting data.
    fn scaleup_fec_encoder_poll_timeout(encoder: Const<Encoder>, deadline: Out<Duration>) or NONE {
        deadline.set(&encoder.poll_timeout().ok_or(NONE)?);
    }

    /// Gives the code of the last codeword that was written. Before any is written, it gives the
    /// initial code.
    fn scaleup_fec_encoder_code(encoder: Const<Encoder>, code: Out<Name>, ways: Out<u8>) {
        let (name, count) = Name::of(encoder.code());
        code.set(&name);
        ways.set(&count);
    }

    /// Gives the number of the first codeword that can be in another code. Numbers wrap.
    fn scaleup_fec_encoder_earliest_change(encoder: Const<Encoder>, number: Out<u32>) {
        number.set(&encoder.earliest_change());
    }

    /// Uses `code` from codeword `at` on, which may be up to 2^31 past the earliest possible
    /// change. Give the decoder the same code and number. No data is lost.
    fn scaleup_fec_encoder_change_code(
        encoder: Mut<Encoder>,
        code: In<Name>,
        ways: In<u8>,
        at: In<u32>,
    ) {
        encoder.change_code(code.interleaved(ways)?, at)?;
    }

    /// Forgets a change that has not happened yet, or gives SCALEUP_NONE if there is none.
    fn scaleup_fec_encoder_cancel_change(encoder: Mut<Encoder>) or NONE {
        encoder.cancel_change().then_some(()).ok_or(NONE)?;
    }
}
