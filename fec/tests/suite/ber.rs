//! BER arithmetic against 60-digit sums, and the counters against real decoding.

use fec::{Code, Error, ReedSolomon, Stats, Target, fire};
use scaleup_sim::Noise;

use crate::support::line::CODES;

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value / expected - 1.0).abs() <= tolerance, "{value:e} is not {expected:e}");
}

#[test]
fn failure_ratios_keep_their_precision_far_down() {
    for (code, ber, words, bits) in [
        (Code::KP4, 2e-3, 7.9391e-2, 2.5411e-4),
        (Code::KP4, 2.4e-4, 8.1516e-13, 2.4121e-15),
        (Code::KP4, 1e-5, 2.1397e-34, 6.2947e-37),
        (Code::KR4, 2e-3, 8.2151e-1, 1.7957e-3),
        (Code::KR4, 1e-5, 1.3558e-15, 2.0558e-18),
    ] {
        let ratios = code.error_ratios(ber).unwrap();
        assert_near(ratios.codeword_error_ratio, words, 1e-4);
        assert_near(ratios.post_fec_ber, bits, 1e-4);
        assert_near(code.threshold(Target::CodewordErrorRatio(words)).unwrap(), ber, 1e-4);
        assert_near(code.threshold(Target::PostFecBer(bits)).unwrap(), ber, 1e-4);
    }
}

#[test]
fn each_code_reports_its_overhead_and_limit() {
    // A Fire word fails by two errors that are over ten bits apart: (2102 × 2101 / 2) p² of them.
    let fire_limit = f64::sqrt(1e-15 * 2112.0 / (2102.0 * 2101.0));
    for (code, percent, limit) in [
        (Code::KP4, 5.84, 2.26e-4),
        (Code::KR4, 2.72, 2.18e-5),
        (Code::RS272_258, 5.43, 3.92e-5),
        (Code::RS544_492, 10.57, 8.12e-4),
        (Code::RS255_239, 6.69, 8.26e-5),
        (Code::FIRE, 1.54, fire_limit),
        (Code::STAIRCASE, 14.87, 1e-2),
        (ReedSolomon::KP4.interleaved::<4>().into(), 5.84, 2.26e-4),
    ] {
        assert_near(100.0 * code.overhead(), percent, 2e-3);
        assert_near(code.ber_limit(), limit, 3e-3);
    }
}

#[test]
fn ratios_never_fall_as_the_ber_rises_from_0_to_1() {
    for code in CODES {
        let mut last = (0.0, 0.0);
        for ber in [0.0, 5e-324].into_iter().chain((0..=2000).rev().map(|i| 0.98f64.powi(i))) {
            let ratios = code.error_ratios(ber).unwrap();
            let (words, bits) = (ratios.codeword_error_ratio, ratios.post_fec_ber);
            assert!(
                words >= last.0 * (1.0 - 1e-9) && bits >= last.1 && words <= 1.0 && bits <= ber,
                "{code} at {ber}"
            );
            last = (words, bits);
        }
        assert_eq!(last, (1.0, 1.0));
        for bad in [f64::NAN, f64::INFINITY, -1e-9, 1.1] {
            assert_eq!(code.error_ratios(bad), Err(Error::NotAProbability));
            assert_eq!(code.threshold(Target::PostFecBer(bad)), Err(Error::NotAProbability));
        }
    }
}

#[test]
fn counters_of_real_decoding_match_the_theory() {
    let kp4 = |word: &mut [u8]| ReedSolomon::KP4.decode_packed(word, &[]);
    let fire = |word: &mut [u8]| fire::decode(word.try_into().unwrap());
    for (code, ber, decode) in
        [(Code::KP4, 1.7e-3, &kp4 as &dyn Fn(&mut [u8]) -> _), (Code::FIRE, 1e-4, &fire)]
    {
        let (mut noise, mut stats) = (Noise::independent(ber, 1), Stats::new());
        for _ in 0..50_000 {
            let mut word = vec![0; code.wire_len()];
            noise.corrupt(&mut word);
            stats.record(code, &decode(&mut word));
        }
        let theory = code.error_ratios(ber).unwrap();
        assert_near(stats.pre_fec_ber().unwrap(), ber, 0.03);
        assert_near(stats.uncorrectable_ratio().unwrap(), theory.codeword_error_ratio, 0.12);
        assert_near(stats.post_fec_ber().unwrap(), theory.post_fec_ber, 0.15);
        let binned = if code == Code::FIRE { 0 } else { 50_000 - stats.uncorrectable_codewords };
        assert_eq!(stats.bins().iter().sum::<u64>(), binned);
    }
}

#[test]
fn counters_keep_bits_symbols_and_codewords_apart() {
    let mut stats = Stats::new();
    let mut record = |errors: usize, len: usize| {
        let mut word = vec![0; len];
        word[..errors].fill(0b111);
        stats.record(ReedSolomon::KR4, &ReedSolomon::KR4.decode(&mut word, &[]));
        stats
    };
    assert_eq!(record(1, 527), Stats::new(), "a wrong length is no codeword");
    let earlier = record(7, 528);
    let [.., later] = [0, 2, 5, 9].map(|errors| record(errors, 528));
    let interval = later.since(&earlier);
    let corrected =
        [interval.corrected_codewords, interval.corrected_symbols, interval.corrected_bits];
    assert_eq!(
        (interval.codewords, corrected, interval.uncorrectable_codewords),
        (4, [2, 7, 21], 1)
    );
    assert_eq!(interval.bins()[..8], [1, 0, 1, 0, 0, 1, 0, 0]);
    let ratios =
        |stats: Stats| [stats.pre_fec_ber(), stats.post_fec_ber(), stats.uncorrectable_ratio()];
    assert_eq!(ratios(interval), [29.0 / 21120.0, 8.0 / 21120.0, 0.25].map(Some));
    assert_eq!(ratios(Stats::new()), [None; 3]);
}
