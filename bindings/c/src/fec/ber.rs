//! Error ratios before and after a code, and their prediction from a histogram.

use fec::{ErrorRatios, Target};

use super::codes::Name;
use crate::abi::prelude::*;

#[derive(PartialEq)]
enum Metric {
    CodewordErrorRatio,
    PostFecBer,
}

choice! {
    /// A measure of the residual errors after decoding.
    "fec_metric" for Metric {
        /// The share of codewords that fail.
        CodewordErrorRatio = 0,
        /// The share of bits that are wrong.
        PostFecBer = 1,
    }
}

/// A prediction, and the length of the frames whose loss is wanted.
struct Prediction(fec::Prediction, usize);

record! {
    /// The residual error ratios after decoding.
    "fec_error_ratios" for ErrorRatios {
        /// The share of codewords that have more errors than the code corrects.
        codeword_error_ratio: f64,
        /// The share of bits that are wrong, if those codewords are passed on as they came.
        post_fec_ber: f64,
    }

    /// A prediction from an error-bin histogram.
    "fec_prediction" for Prediction {
        /// The share of codewords that are expected to fail.
        codeword_error_ratio: f64 = |it| it.0.codeword_error_ratio,
        /// The lower bound of the likely codeword error ratio.
        codeword_error_ratio_low: f64 = |it| *it.0.codeword_error_range().start(),
        /// The upper bound of the likely codeword error ratio. It does not cover bursts that are
        /// too rare to appear in the histogram.
        codeword_error_ratio_high: f64 = |it| *it.0.codeword_error_range().end(),
        /// The share of frames that touch a block in which a codeword fails.
        frame_loss_ratio: f64 = |it| it.0.frame_loss_ratio(it.1),
        /// The lower bound of the likely frame loss ratio.
        frame_loss_ratio_low: f64 = |it| *it.0.frame_loss_range(it.1).start(),
        /// The upper bound of the likely frame loss ratio.
        frame_loss_ratio_high: f64 = |it| *it.0.frame_loss_range(it.1).end(),
        /// The pre-FEC BER that the histogram shows, at one wrong bit for each wrong symbol.
        pre_fec_ber: f64 = |it| it.0.pre_fec_ber,
        /// Whether errors are correlated, in bursts or in periods of higher BER. The link then
        /// loses more than its BER alone suggests.
        bursty: bool = |it| it.0.bursty,
        /// False if the bins fall faster than independent errors would make them. That points to bad
        /// counts, and the other figures mean little.
        plausible: bool = |it| it.0.plausible,
    }
}

functions! {
    //! The arithmetic of error ratios. Each ratio is from 0 to 1.

    /// Gives the ratios after decoding, if each bit is wrong independently, with the probability
    /// `pre_fec_ber`. The ratios are exact, except the staircase code's, which come from
    /// simulation.
    fn scaleup_fec_error_ratios_at(code: In<Name>, pre_fec_ber: In<f64>, ratios: Out<ErrorRatios>) {
        ratios.set(&code.code().error_ratios(pre_fec_ber)?);
    }

    /// Gives the highest pre-FEC BER at which `metric` is at most `target`.
    fn scaleup_fec_threshold(
        code: In<Name>,
        metric: In<Metric>,
        target: In<f64>,
        pre_fec_ber: Out<f64>,
    ) {
        pre_fec_ber.set(&code.code().threshold(match metric {
            Metric::CodewordErrorRatio => Target::CodewordErrorRatio(target),
            Metric::PostFecBer => Target::PostFecBer(target),
        })?);
    }

    /// Gives the threshold for a post-FEC BER of 1e-15. Each call runs a search, so keep the
    /// result.
    fn scaleup_fec_ber_limit(code: In<Name>, pre_fec_ber: Out<f64>) {
        pre_fec_ber.set(&code.code().ber_limit());
    }

    /// Predicts a Reed-Solomon code's failures. `bins[i]` counts the codewords in which i symbols
    /// were corrected. Bins past the end are unknown, so give the zeros too. Set `uncorrectable` if
    /// you have that count for the same interval. Each frame takes `frame_len` bytes of message:
    /// SONiC's figure is for 80.
    fn scaleup_fec_predict(
        code: In<Name>,
        ways: In<u8>,
        bins[bin_count]: Slice<u64>,
        uncorrectable: Ref<Option<u64>>,
        frame_len: In<usize>,
        prediction: Out<Prediction>,
    ) {
        if !(1..=super::codes::MAX_WAYS).contains(&ways) {
            return Err(BAD_ARGUMENT.because("ways must be from 1 to 16"));
        }
        let found = code.code().predict(bins, uncorrectable)?;
        prediction.set(&Prediction(found.with_interleaving(ways.into()), frame_len));
    }
}
