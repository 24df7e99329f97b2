//! Streams over a line that the code can cope with, and the calling contract.

use std::time::Duration;

use fastrand::Rng;
use fec::stream::wire::{Message, ParseError};
use fec::stream::{Config, Decoder, Encoder, Error, Event, Output, SendError};
use fec::{Code, Parameters, reed_solomon};
use proptest::prelude::*;
use scaleup_sim::Noise;

use crate::support::line::*;
use crate::support::{random_bytes, seeded};

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn bytes_and_frames_cross_a_noisy_line(
        code in prop::sample::select(&CODES[..]),
        pieces in prop::collection::vec((prop_oneof![0..12usize, 0..700usize, 0..20_000usize], any::<bool>()), 0..20),
        framed: bool,
        seed: u64,
    ) {
        let config = if framed { frames(20_000) } else { Config::default() };
        let (mut encoder, mut decoder) = (Encoder::new(code, BOOT, config)?, Decoder::new(code, config)?);
        let (mut rng, mut noise) = (Rng::with_seed(seed), Noise::independent(code.ber_limit(), seed));
        let (mut sent, mut got, mut flipped) = (Vec::new(), Vec::new(), 0);
        for (len, flush) in pieces.into_iter().chain([(1, true)]) {
            sent.push(random_bytes(&mut rng, len));
            encoder.send(sent.last().unwrap())?;
            if flush {
                encoder.flush();
            }
            let mut line = transmit(&mut encoder).concat();
            flipped += noise.corrupt(&mut line);
            got.extend(data(decode(&mut decoder, &line)));
            prop_assert!(!flush || got.concat() == sent.concat() && (!framed || got == sent));
        }
        prop_assert_eq!(outputs(&mut decoder), [Output::Aligned]);
        prop_assert!(code == Code::STAIRCASE || decoder.stats().corrected_bits == flipped as u64);
        prop_assert_eq!((end(&mut decoder), decoder.losses().codewords), (vec![], 0));
    }
}

#[test]
fn the_wire_format_is_as_documented() {
    let mut encoder = Encoder::new(Code::FIRE, BOOT, frames(300)).unwrap();
    let words = encode(&mut encoder, [&b"hi"[..], &[], &[9; 250]]);
    let crc32c = |bytes: &[u8]| {
        let bits = bytes.iter().flat_map(|byte| (0..8).map(move |bit| u32::from(byte >> bit & 1)));
        !bits.fold(!0, |crc, bit| crc >> 1 ^ (((crc ^ bit) & 1) * 0x82f6_3b78))
    };
    let first = [&[0xd7, 0x09, 2, 0xc0, b'h', b'i', 0, 0xc0, 246, 0x40][..], &[9; 246]].concat();
    let second = [&[0xd7, 0x09, 4, 0x80, 9, 9, 9, 9][..], &[0; 248]].concat();
    let opening = [&[0xd7, 0x09][..], &[0; 249], &[1], &FIRST.to_le_bytes()].concat();
    assert_eq!(words.len(), 3);
    for (number, (word, expected)) in (FIRST..).zip(words.iter().zip([opening, first, second])) {
        assert_eq!(
            word[..260],
            [&expected[..], &(crc32c(&expected) ^ number).to_le_bytes()].concat()
        );
        let message = Message::parse(Code::FIRE, word).unwrap();
        assert_eq!((message.number(), message.is_opening()), (number, number == FIRST));
    }
    let segments = Message::parse(Code::FIRE, &words[1]).unwrap().segments();
    let shapes =
        segments.map(|segment| (segment.starts_frame, segment.bytes.len(), segment.ends_frame));
    assert_eq!(Vec::from_iter(shapes), [(true, 2, true), (true, 0, true), (true, 246, false)]);
    assert_eq!(Message::parse(Code::FIRE, &words[0][..259]), Err(ParseError::Truncated));
    assert_eq!(Message::parse(Code::FIRE, &words.concat()[1..]), Err(ParseError::BadMarker));
    assert_eq!(Message::parse(Code::KP4, &words.concat()), Err(ParseError::Malformed));

    let block = &Sent::new(Code::STAIRCASE, 1).words[0];
    assert_eq!(block[..10], [0x35, 0x6b, 0xd0, 0xe8, 0xb2, 0x17, 0x4e, 0x9c, 0x46, 0x15]);
    assert_eq!(CODES.map(Code::payload_len), [634, 634, 314, 607, 231, 252, 5446, 1277, 3816]);
}

#[test]
fn waiting_data_is_flushed_by_the_timer() {
    let ms = Duration::from_millis;
    for (code, len, at_once, flushed) in [
        (Code::KP4, 1, 0, 1),
        (Code::KP4, 634, 1, 0),
        (Code::STAIRCASE, 1, 0, 7),
        (Code::STAIRCASE, 5446, 1, 6),
    ] {
        let mut encoder = Encoder::new(code, BOOT, Config::default()).unwrap();
        assert_eq!((transmit(&mut encoder).len(), encoder.poll_timeout()), (0, None));
        assert_eq!(encoder.transmit_or_idle(NOW, &mut [0; 6272]).unwrap().number, FIRST);
        encoder.send(&vec![1; len]).unwrap();
        assert_eq!(transmit(&mut encoder).len(), at_once);
        assert_eq!(encoder.poll_timeout(), (flushed > 0).then_some(ms(1)));
        encoder.handle_event(ms(1) / 2, Event::Timeout).unwrap();
        assert_eq!(transmit(&mut encoder).len(), 0);
        encoder.handle_event(ms(1), Event::Timeout).unwrap();
        assert_eq!((transmit(&mut encoder).len(), encoder.poll_timeout()), (flushed, None));
    }
}

#[test]
fn idle_fill_pushes_data_out_and_delivers_nothing_itself() {
    for code in CODES {
        let mut config = Config::default();
        config.flush_after = None;
        let (mut encoder, mut decoder) =
            (Encoder::new(code, BOOT, config).unwrap(), Decoder::new(code, config).unwrap());
        encoder.send(b"last words").unwrap();
        assert_eq!((transmit(&mut encoder).len(), encoder.poll_timeout()), (0, None));
        let mut line = vec![0; 10 * code.wire_len()];
        for word in line.chunks_mut(code.wire_len()) {
            assert_eq!(encoder.transmit_or_idle(NOW, word).unwrap().len, word.len());
        }
        assert_eq!(data(decode(&mut decoder, &line)), [b"last words"]);
    }
}

#[test]
fn small_borrowed_buffers_push_back_and_lose_nothing() {
    for (code, framed) in CODES.into_iter().flat_map(|code| [(code, false), (code, true)]) {
        let mut config = if framed { frames(1000) } else { Config::default() };
        config.buffer_len = 3 * code.wire_len();
        let mut storage =
            [Encoder::storage_len(&[code], &config), Decoder::storage_len(&[code], &config)]
                .map(|len| vec![0xee; len]);
        let [for_encoder, for_decoder] = &mut storage;
        let mut encoder = Encoder::with_storage(code, BOOT, config, for_encoder).unwrap();
        let mut decoder = Decoder::with_storage(code, config, for_decoder).unwrap();
        let (mut rng, mut got, mut refusals) = (Rng::with_seed(1), Vec::new(), [0; 2]);
        let longest = if framed { 1000 } else { config.buffer_len / 2 };
        let sent = Vec::from_iter(
            (0..400).map(|index| random_bytes(&mut rng, [0, 1, longest][index % 3])),
        );
        let mut carry = |encoder: &mut Encoder<_>, refusals: &mut u32| {
            let mut word = vec![0; code.wire_len()];
            encoder.poll_transmit(NOW, &mut word).unwrap()?;
            while let Err(Error::BufferFull { room, .. }) =
                decoder.handle_event(NOW, Event::bytes(&word))
            {
                assert!(room < word.len());
                got.extend(data(receive(&mut decoder)));
                assert!(decoder.room() >= config.buffer_len / 2);
                *refusals += 1;
            }
            Some(())
        };
        for piece in &sent {
            if encoder.send(piece) == Err(SendError::BufferFull) {
                while encoder.poll_output() != Some(Output::Writable) {
                    carry(&mut encoder, &mut refusals[1]).expect("a full buffer has a codeword");
                }
                encoder.send(piece).unwrap();
                refusals[0] += 1;
            }
        }
        encoder.flush();
        while carry(&mut encoder, &mut refusals[1]).is_some() {}
        got.extend(data(receive(&mut decoder)));
        assert!(
            got.concat() == sent.concat() && (!framed || got == sent) && !refusals.contains(&0),
            "{code}"
        );
    }
}

#[test]
fn a_short_buffer_consumes_nothing() {
    let mut encoder = Encoder::new(Code::KP4, BOOT, Config::default()).unwrap();
    assert_eq!(encoder.poll_transmit(NOW, &mut []), Ok(None));
    encoder.send(&[3; 634]).unwrap();
    assert_eq!(encoder.poll_transmit(NOW, &mut [0; 679]).unwrap_err().needed, 680);
    let mut decoder = Decoder::new(Code::KP4, Config::default()).unwrap();
    assert_eq!(data(decode(&mut decoder, &transmit(&mut encoder).concat())), [[3; 634]]);
}

#[test]
fn misuse_is_named() {
    let refusal = |code, change: fn(&mut Config)| {
        let mut config = Config::default();
        change(&mut config);
        let error = Decoder::new(code, config).unwrap_err();
        assert_eq!(Encoder::new(code, BOOT, config).unwrap_err(), error);
        error.field
    };
    assert_eq!(refusal(Code::KP4, |config| config.buffer_len = 2039), "buffer_len");
    assert_eq!(refusal(Code::KP4, |config| config.buffer_len = usize::MAX), "buffer_len");
    assert_eq!(refusal(Code::KP4, |config| *config = frames(usize::MAX)), "max_len");
    assert_eq!(
        refusal(Code::KP4, |config| config.misses_to_lose_alignment = 0),
        "misses_to_lose_alignment"
    );
    assert_eq!(refusal(reed_solomon!(Parameters::new(10, 8, 0x11d)).into(), |_| ()), "code");
    assert_eq!(
        Decoder::with_storage(Code::KP4, Config::default(), &mut []).unwrap_err().field,
        "storage"
    );

    let mut encoder = Encoder::new(Code::KP4, BOOT, frames(10)).unwrap();
    assert_eq!(encoder.send(&[0; 11]), Err(SendError::TooLong { max: 10 }));
    assert_eq!(encoder.handle_event(NOW, Event::bytes(b"data")), Err(Error::NotForEncoder));
}

#[test]
fn bytes_that_may_never_fit_are_not_a_transient_error() {
    let config = Config::default();
    let (mut decoder, half) = (Decoder::new(Code::KP4, config).unwrap(), config.buffer_len / 2);
    let mut offer = |len| decoder.handle_event(NOW, Event::bytes(&vec![0; len]));
    let error = offer(config.buffer_len + 1).unwrap_err();
    assert_eq!((error, error.is_transient()), (Error::TooLong { max: half }, false));
    offer(config.buffer_len).unwrap();
    assert!(offer(half).unwrap_err().is_transient());
}
