//! How near the worst codewords come to what the FEC can correct. Bursts show here long before they
//! show in the BER.

use super::Config;
use super::finding::Kind;
use super::scale::{Scale, WATCH};
use super::verdicts::Verdicts;

/// Enough for KP4.
pub(super) const BINS: usize = 16;
/// One codeword decides nothing.
const LEAST_CODEWORDS: u64 = 3;

/// The counts as they last were.
#[derive(Debug, Clone)]
pub(super) struct Histogram(pub Option<[u64; BINS]>);

impl Histogram {
    /// Takes the counts, and judges what is new in them. A longer list is summed into coarser bins.
    pub fn add(&mut self, counts: &[u64], verdicts: &mut Verdicts, config: &Config) {
        let width = counts.len().div_ceil(BINS).max(1);
        let mut now = [0; BINS];
        for (bin, counts) in now.iter_mut().zip(counts.chunks(width)) {
            *bin = counts.iter().copied().fold(0, u64::saturating_add);
        }
        let before = self.0.replace(now);
        let is_running_on =
            |before: &[u64; BINS]| before.iter().zip(now).all(|(&before, now)| before <= now);
        let base = before.filter(is_running_on).unwrap_or_default();
        if now == base || counts.len() < 2 {
            return;
        }
        let mut tail = 0_u64;
        let worst = (0..BINS).rev().find(|&bin| {
            tail = tail.saturating_add(now[bin] - base[bin]);
            tail >= LEAST_CODEWORDS
        });
        let symbols = (worst.unwrap_or(0) * width) as f32;
        let warning = libm::roundf(config.fec_tail_share * (counts.len() - 1) as f32).max(1.0);
        let points = Scale::within(warning / 3.0, warning).points(symbols);
        // The first counts may be from long ago, as when the link came up.
        verdicts.note(
            Kind::FecTail,
            if before.is_none() { points.max(WATCH) } else { points },
            symbols,
            warning,
        );
    }
}
