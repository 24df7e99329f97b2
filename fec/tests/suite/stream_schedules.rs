//! Random schedules of faults, restarts and changes of code, all at once.

use fastrand::Rng;
use fec::Code;
use fec::stream::{BootId, Decoder, Encoder};

use crate::support::line::*;
use crate::support::random_bytes;

const MIX: [Code; 5] = [Code::FIRE, Code::KP4, Code::RS255_239, Code::STAIRCASE, Code::STAIRCASE];

fn spoil(word: &mut Vec<u8>, rng: &mut Rng) {
    let place = rng.usize(..word.len());
    match rng.u8(..6) {
        0 => word.clear(),
        1 => word.truncate(place),
        2 => drop(word.drain(..place)),
        3 => word.fill(0),
        4 => word.resize(word.len() + 3 * place, 0),
        _ => rng.fill(&mut word[place / 2..place]),
    }
}

fn run(seed: u64) {
    let (mut rng, mut config) = (Rng::with_seed(seed), frames(3000));
    config.misses_to_lose_alignment = rng.u8(1..5);
    let (first_code, faulty) = (rng.choice(MIX).unwrap(), !seed.is_multiple_of(4));
    let mut encoder = Encoder::new(first_code, BootId(seed), config).unwrap();
    let mut decoder = Decoder::new(first_code, config).unwrap();
    // The decoder cannot miss an encoder that it has never heard.
    let mut opening = vec![0; first_code.wire_len()];
    encoder.transmit_or_idle(NOW, &mut opening).unwrap();
    let (mut sent, mut got) = (Vec::new(), decode(&mut decoder, &opening));
    for step in 0..160 {
        let (settling, stormy) = (step >= 80, faulty && step < 80);
        match rng.u8(..20) {
            0 | 1 if !settling && decoder.code() == encoder.code() => {
                let (code, at) = (
                    rng.choice(MIX).unwrap(),
                    encoder.earliest_change().wrapping_add(rng.u32(..3)),
                );
                if encoder.change_code(code, at).is_ok() {
                    decoder.cancel_change();
                    let mistake = if stormy { rng.i32(-8..=8) * i32::from(rng.bool()) } else { 0 };
                    decoder.change_code(code, at.wrapping_add_signed(mistake)).unwrap();
                }
            }
            2 if !settling && encoder.cancel_change() => assert!(decoder.cancel_change() || faulty),
            3 if stormy && rng.bool() => {
                encoder = Encoder::new(first_code, BootId(rng.u64(..)), config).unwrap();
                decoder.cancel_change();
                decoder.change_code(first_code, 0).unwrap();
            }
            4 if stormy => got.extend(end(&mut decoder)),
            5..9 => encoder.flush(),
            _ => {
                let len = rng.usize(..2990);
                let body = if rng.bool() { vec![0; len] } else { random_bytes(&mut rng, len) };
                sent.push([&rng.u64(..).to_le_bytes()[..], &body].concat());
                encoder.send(sent.last().unwrap()).unwrap();
            }
        }
        if step == 159 {
            encoder.flush();
        }
        for mut word in transmit(&mut encoder) {
            if stormy && rng.u8(..8) == 0 {
                spoil(&mut word, &mut rng);
            }
            got.extend(decode(&mut decoder, &word));
        }
    }
    assert_recovers(&sent, &got, &format!("seed {seed}"));
    assert!(faulty || !got.contains(&Got::Gap), "seed {seed}");
}

#[test]
fn what_arrives_is_whole_and_in_order_and_every_loss_is_marked() {
    (0..400).for_each(run);
}
