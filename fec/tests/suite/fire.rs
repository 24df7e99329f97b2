//! The Fire code of Clause 74.

use fastrand::Rng;
use fec::fire::{self, Block66, WORD_LEN};

use crate::support::{bit, flip, random_bytes};

/// Long division by x^32 + x^23 + x^21 + x^11 + x^2 + 1.
fn is_codeword(word: &[u8; WORD_LEN]) -> bool {
    let generator = [32, 23, 21, 11, 2, 0].iter().map(|power| 1 << power).sum::<u64>();
    let step = |rest: u64, index| {
        let rest = rest << 1 | u64::from(bit(word, index));
        rest.min(rest ^ generator)
    };
    (0..2112).fold(0, step) == 0
}

fn codeword(rng: &mut Rng) -> [u8; WORD_LEN] {
    let mut word = random_bytes(rng, WORD_LEN).try_into().unwrap();
    fire::encode(&mut word);
    assert!(is_codeword(&word));
    word
}

#[test]
fn every_burst_of_up_to_11_bits_is_corrected() {
    let (sent, mut bursts) = (codeword(&mut Rng::with_seed(1)), 0);
    let mut word = sent;
    for start in 0..2112 {
        for pattern in (1..1 << (2112 - start).min(11)).step_by(2) {
            let errors = (0..11).filter(|i| pattern >> i & 1 == 1).map(|i| start + i);
            errors.clone().for_each(|position| flip(&mut word, position));
            let corrections = fire::decode(&mut word).unwrap();
            assert!(word == sent && corrections.iter().map(|one| one.position()).eq(errors));
            bursts += 1;
        }
    }
    assert_eq!(bursts, 2_153_471);
}

#[test]
fn two_far_errors_fail_untouched_or_give_a_codeword() {
    let (mut rng, mut miscorrected) = (Rng::with_seed(2), 0);
    let sent = codeword(&mut rng);
    for _ in 0..10_000 {
        let (mut word, first) = (sent, rng.usize(..2112));
        flip(&mut word, first);
        flip(&mut word, (first + rng.usize(11..2102)) % 2112);
        let received = word;
        match fire::decode(&mut word) {
            Ok(_) if is_codeword(&word) => miscorrected += 1,
            result => assert_eq!((result, word), (Err(fec::Error::Uncorrectable), received)),
        }
    }
    // Such a pair always passes x^21 + 1, and then lands in the word 2112 times in 42,987.
    assert!((350..650).contains(&miscorrected), "{miscorrected}");
}

#[test]
fn the_scrambler_begins_as_published() {
    let mut word = [0; WORD_LEN];
    fire::scramble(&mut word);
    let first = u64::from_le_bytes(*word.first_chunk().unwrap()).reverse_bits();
    assert_eq!(first, 0xffff_ffff_ff55_5540);
}

#[test]
fn blocks_keep_their_second_sync_bit_masked_by_payload_bit_8() {
    let mut rng = Rng::with_seed(3);
    let blocks = std::array::from_fn(|_| Block66 { control: rng.bool(), payload: rng.u64(..) });
    let mut word = [0xa5; WORD_LEN];
    fire::pack_blocks(&blocks, &mut word);
    let bits = blocks.iter().flat_map(|block| {
        let payload = (0..64).map(|i| block.payload >> i & 1 == 1);
        std::iter::once(!block.control ^ (block.payload & 0x100 != 0)).chain(payload)
    });
    assert_eq!(word[..], [crate::support::bytes_of(bits), vec![0xa5; 4]].concat());
    assert_eq!(fire::unpack_blocks(&word), blocks);
}
