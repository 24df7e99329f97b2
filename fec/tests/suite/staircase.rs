//! The staircase code.

use fastrand::Rng;
use fec::staircase::{BLOCK_LEN, DELAY, Decoder, Encoder, MESSAGE_LEN};
use fec::{Code, Error};
use scaleup_sim::Noise;

use crate::support::{bit, flip};

type Block = [u8; BLOCK_LEN];

fn chain(len: usize) -> Vec<Block> {
    let (mut rng, mut encoder, mut message) = (Rng::with_seed(1), Encoder::new(), [0; MESSAGE_LEN]);
    let mut blocks = vec![[0xff; BLOCK_LEN]; len];
    for block in &mut blocks {
        rng.fill(&mut message);
        encoder.encode(&message, block);
    }
    blocks
}

/// Each block as it comes out, and the positions corrected in it unless it failed.
fn decode(blocks: &[Block]) -> Vec<(Block, Option<Vec<usize>>)> {
    let (mut decoder, mut results) = (Box::new(Decoder::new()), Vec::new());
    for index in 0..blocks.len() + DELAY {
        let decoded = match blocks.get(index) {
            Some(block) => decoder.push(block),
            None => decoder.drain(),
        };
        results.extend(decoded.map(|decoded| {
            let positions = Vec::from_iter(decoded.corrected_positions());
            let bits = decoded.corrected_bits();
            assert!(
                bits == Ok(positions.len())
                    || bits == Err(Error::Uncorrectable) && positions.is_empty()
            );
            (*decoded.block(), bits.ok().map(|_| positions))
        }));
    }
    assert_eq!((results.len(), decoder.drain().is_none()), (blocks.len(), true));
    results
}

/// Which blocks failed. They must be as received, and the others as sent.
fn failures(sent: &[Block], received: &[Block]) -> Vec<usize> {
    let results = decode(received);
    for (index, (block, positions)) in results.iter().enumerate() {
        let wrong =
            (0..8 * BLOCK_LEN).filter(|&i| bit(&sent[index], i) != bit(&received[index], i));
        match positions {
            Some(positions) => {
                assert!(*block == sent[index] && wrong.eq(positions.iter().copied()))
            }
            None => assert!(*block == received[index]),
        }
    }
    (0..results.len()).filter(|&index| results[index].1.is_none()).collect()
}

#[test]
fn each_column_and_the_next_blocks_row_is_a_multiple_of_the_generator() {
    let (mut rng, mut encoder, mut previous) = (Rng::with_seed(2), Encoder::new(), [0; BLOCK_LEN]);
    for _ in 0..3 {
        let (mut message, mut block) = ([0; MESSAGE_LEN], [0xff; BLOCK_LEN]);
        rng.fill(&mut message);
        encoder.encode(&message, &mut block);
        for i in 0..224 {
            assert!((0..195).all(|j| bit(&block, 224 * i + j) == bit(&message, 195 * i + j)));
            let column = (0..224).map(|j| bit(&previous, 224 * j + i));
            let word = column.chain((0..224).map(|j| bit(&block, 224 * i + j)));
            let step = |rest: u32, bit| {
                (rest << 1 | u32::from(bit)).min((rest << 1 | u32::from(bit)) ^ 0x38e5_869d)
            };
            assert_eq!(word.fold(0, step), 0);
        }
        previous = block;
    }
}

#[test]
fn a_billion_bits_at_a_ber_of_1_percent_have_no_error() {
    let (mut encoder, mut decoder) = (Encoder::new(), Box::new(Decoder::new()));
    let (mut source, mut copy) = (Rng::with_seed(3), Rng::with_seed(3));
    let (mut noise, mut stats) = (Noise::independent(1e-2, 3), fec::Stats::new());
    let (mut message, mut expected, mut block) =
        ([0; MESSAGE_LEN], [0; MESSAGE_LEN], [0; BLOCK_LEN]);
    while stats.codewords * (Code::STAIRCASE.message_bits() as u64) < 1_000_000_000 {
        source.fill(&mut message);
        encoder.encode(&message, &mut block);
        noise.corrupt(&mut block);
        if let Some(decoded) = decoder.push(&block) {
            stats.record_block(&decoded);
            decoded.message(&mut message);
            copy.fill(&mut expected);
            assert!(message == expected, "block {}", stats.codewords);
        }
    }
    assert_eq!(stats.uncorrectable_codewords, 0);
    assert!((stats.pre_fec_ber().unwrap() / 1e-2 - 1.0).abs() < 0.002);
}

#[test]
fn a_lone_block_has_three_errors_corrected_in_each_row() {
    let (sent, mut rng) = (chain(1), Rng::with_seed(4));
    for _ in 0..50 {
        let mut received = sent.clone();
        for row in 0..224 {
            let columns = rng.choose_multiple(0..224, 1 + row % 3);
            columns.into_iter().for_each(|column| flip(&mut received[0], 224 * row + column));
        }
        assert_eq!(failures(&sent, &received), []);
    }
}

#[test]
fn a_pattern_that_stalls_the_decoder_fails_its_block_and_both_neighbours() {
    let sent = chain(12);
    let mut received = sent.clone();
    for (row, column) in (0..16).map(|i| (10 + 50 * (i / 4), 3 + 60 * (i % 4))) {
        flip(&mut received[4], 224 * row + column);
    }
    // The block before shares the words through its rows, and the next those through its columns.
    assert_eq!(failures(&sent, &received), [3, 4, 5]);
}

#[test]
fn the_chain_recovers_from_a_block_of_noise_even_at_its_limit() {
    let sent = chain(40);
    let mut received = sent.clone();
    Noise::independent(1e-2, 5).corrupt(received[..34].as_flattened_mut());
    Noise::independent(0.5, 5).corrupt(&mut received[15]);
    let failed = failures(&sent, &received);
    assert!(
        failed.contains(&15) && failed.iter().all(|index| (11..22).contains(index)),
        "{failed:?}"
    );
}

#[test]
fn past_its_limit_no_wrong_block_passes() {
    let sent = chain(150);
    let mut received = sent.clone();
    Noise::independent(1.15e-2, 6).corrupt(received.as_flattened_mut());
    assert!(failures(&sent, &received).len() > 20);
}

#[test]
fn joining_a_chain_costs_one_block() {
    let sent = chain(12);
    assert_eq!(failures(&sent[3..], &sent[3..]), [0]);
}

#[test]
fn a_restarted_decoder_forgets_its_chain() {
    let (sent, mut decoder) = (chain(9), Box::new(Decoder::new()));
    sent.iter().for_each(|block| _ = decoder.push(block));
    decoder.restart();
    assert!(decoder.push(&sent[0]).is_none());
    let decoded = decoder.drain().unwrap();
    assert!(decoded.corrected_bits() == Ok(0) && *decoded.block() == sent[0]);
}
