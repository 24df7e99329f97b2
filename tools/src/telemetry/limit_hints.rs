//! Whether a link that is judged by KP4's limit may really have a stronger FEC.

use link_health::Reading;
use link_health::monitor::{Config, Monitor, Quantity};

use crate::health::{Plate, Summary};

const KP4: f32 = Config::DEFAULT.fec_limit;
/// No optical link's FEC corrects a higher BER.
const BEST_LIMIT: f32 = 0.1;

/// What a link's rows say of its FEC.
pub(super) struct LimitHints {
    least_ber: f32,
    /// Only a direct-detect link has a TDECQ.
    has_tdecq: bool,
}

impl LimitHints {
    /// Starts from what `monitor` has learned in earlier runs.
    pub fn new<const LANES: usize>(monitor: &Monitor<LANES>) -> Self {
        let trends = (0..LANES as u8).filter_map(|lane| monitor.trend(lane, Quantity::PreFecBer));
        let bers = trends.flat_map(|trend| [trend.baseline, trend.day_average]).flatten();
        Self { least_ber: bers.fold(f32::INFINITY, f32::min), has_tdecq: false }
    }

    #[inline]
    pub fn add(&mut self, reading: &Reading) {
        // The monitor does not believe a zero without lock either.
        if let Some(ber) =
            reading.pre_fec_ber.filter(|&ber| ber > 0.0 || reading.locked == Some(true))
        {
            self.least_ber = self.least_ber.min(ber);
        }
        self.has_tdecq |= reading.tdecq_db.is_some();
    }

    /// Whether KP4's limit was only assumed, and every BER lies between it and the best limit.
    pub fn cast_doubt(&self, summary: &Summary, plate: Option<&Plate>) -> bool {
        let is_known =
            plate.is_some_and(|plate| plate.module.fec_limit.is_some() || plate.module.is_copper);
        summary.status.is_ranked()
            && summary.fec_limit == KP4
            && !(is_known || self.has_tdecq)
            && (KP4..BEST_LIMIT).contains(&self.least_ber)
    }
}
