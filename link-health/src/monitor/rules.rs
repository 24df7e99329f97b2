//! What the checks compare with.

use super::Config;
use super::bounds::AllBounds;
use super::scale::Scale;
use crate::limit::FecLimit;
use crate::math::log10;

pub(super) struct Rules<'a> {
    pub config: &'a Config,
    pub bounds: &'a AllBounds,
    pub logs: &'a LogThresholds,
    /// Whether the module is so new that only its limits are judged.
    pub is_starting: bool,
    /// Whether the link was down, or not yet up, before this reading.
    pub was_down: bool,
}

/// The thresholds that are compared as base-10 logarithms.
#[derive(Debug, Clone, Copy)]
pub(super) struct LogThresholds {
    pub pre_fec: Scale,
    /// The same warning, as a BER.
    pub pre_fec_warning: f32,
    pub post_fec: Scale,
    pub floor: f32,
}

impl LogThresholds {
    pub fn new(config: &Config, limit: FecLimit) -> Self {
        let scale = |warning: f32, critical: f32, approach: f32| Scale {
            critical: log10(critical),
            ..Scale::within(approach, log10(warning))
        };
        let pre_fec_warning = limit.ber * config.ber_warning_share;
        Self {
            pre_fec: scale(pre_fec_warning, limit.ber, if limit.is_coherent { 0.2 } else { 0.8 }),
            pre_fec_warning,
            post_fec: scale(config.post_fec_warning, config.post_fec_critical, 2.0),
            floor: log10(config.ber_floor),
        }
    }
}
