//! The monitor's settings.

use link_health::Limits;
use link_health::monitor::{Change, Config};

use crate::abi::prelude::*;

input! {
    /// How far a quantity may move from its baseline before a warning. A finding enters the watch band at
    /// three quarters of either distance.
    "health_change" for Change, from Change { average: 0.0, sudden: 0.0 }, {
        /// For the 24-hour average, which is free of noise and daily swings.
        average: f32,
        /// For a single reading.
        sudden: f32,
    }
}

settings! {
    /// A monitor's thresholds. Each is where a warning begins, unless it says otherwise. A
    /// threshold lies between 0.001 and 1000, unless it is a limit, a BER, a count or a time.
    "health_monitor_config" for Config, from Config::DEFAULT, {
        /// The limits of temperature for a module without usable ones. Default: warnings at 0 and 70 C,
        /// and alarms 5 C beyond.
        temperature_c: Limits,
        /// The limits of the supply for such a module. Default: warnings 5% from 3.3 V, and alarms 10%
        /// from it.
        voltage_v: Limits,
        /// The limits of receive power for such a module. Default: a low alarm at -12 dBm, a high
        /// warning at 5 and an alarm at 6. A coherent module's low alarm is -20 dBm at most.
        rx_power_dbm: Limits,
        /// The limits of transmit power for such a module, unless it is coherent. Default: warnings at
        /// -11 and 7 dBm, and alarms at -14 and 8.
        tx_power_dbm: Limits,
        /// The low receive warning is at least this far inside the alarm. Default: 2 dB.
        rx_warning_margin_db: f32,
        /// The loss budget, for a module that states none. If the low receive alarm is under -12
        /// dBm, the difference is added. Default: 6.5 dB, which covers the modules for up to 10 km.
        path_loss_db: f32,
        /// Added to the loss budget, to allow for the error of the two ends' power readings.
        /// Default: 3 dB.
        monitor_error_db: f32,
        /// A lane's receive or transmit power under the others of its group of four. Default: 5 dB.
        lane_imbalance_db: f32,
        /// A fall in OSNR. Default: 2 dB on average, or 3 dB at once.
        osnr_loss_db: Change,
        /// TDECQ. It is critical 1 dB higher. Default: 3.4 dB, the limit of IEEE 802.3.
        tdecq_db: f32,
        /// A fall in receive power within 24 hours. Default: 1 dB.
        rx_drift_db: f32,
        /// A fall in receive or transmit power. Default: 1.5 dB on average, or 2.5 dB at once.
        power_loss_db: Change,
        /// A rise in temperature. Default: 10 C on average, or 20 C at once.
        temperature_rise_c: Change,
        /// A change in the supply, either way. Default: 0.1 V on average, or 0.15 V at once.
        voltage_drift_v: Change,
        /// The supply's mean change from one reading to the next. Default: 0.04 V.
        voltage_noise_v: f32,
        /// Bias over its temperature-corrected baseline. Default: 15%.
        bias_ageing_percent: f32,
        /// The bias ageing that is critical. Default: 25%.
        bias_replace_percent: f32,
        /// A climb in corrected bias within 7 days. Default: 5%.
        bias_climb_percent: f32,
        /// A slope of bias that lasts for `bias_surge_time`. Default: 0.05% a second.
        bias_surge_percent_per_s: f32,
        /// How long that slope must last. Over 0. Default: 10 s.
        bias_surge_time: Duration,
        /// How bias follows temperature, until the laser's own figure is learned. From 0 to 3. Default:
        /// 0.5% a degree.
        bias_percent_per_c: f32,
        /// The pre-FEC BER that defeats the FEC in use, and is critical. From 1e-11 to 0.5. Default:
        /// 2.4e-4, for KP4.
        fec_limit: f32,
        /// The FEC limit of a coherent link, used while `fec_limit` is at its default. Default:
        /// 2e-2, for oFEC.
        coherent_fec_limit: f32,
        /// Pre-FEC BER as a share of `fec_limit`, under 1. Default: 0.4166, which is 1e-4 for KP4.
        ber_warning_share: f32,
        /// A rise in log BER, as a share of the distance from its baseline to `fec_limit`. Default:
        /// 0.35 on average, or 0.7 at once.
        ber_rise_share: Change,
        /// The least distance that `ber_rise_share` is applied to. Default: 1.5 decades.
        ber_rise_least_decades: f32,
        /// A BER over its 24-hour average. A noisy BER must jump further. Default: 1 decade.
        ber_jump_decades: f32,
        /// A jump is measured from this BER if the average is lower. A BER under this may also fall
        /// to zero without a warning, and so may one under 100 times this while light arrives.
        /// Default: 1e-9.
        ber_floor: f32,
        /// Post-FEC BER. Default: 1e-12.
        post_fec_warning: f32,
        /// The post-FEC BER that is critical. Default: 1e-9.
        post_fec_critical: f32,
        /// The first uncorrectable codeword is a warning. This many, with no `quiet_time` between any
        /// two, are critical. At least 2. Default: 100.
        uncorrectable_critical: u32,
        /// The symbols corrected in the worst codewords, as a share of what the code can correct.
        /// Default: 0.8, which is 12 for KP4.
        fec_tail_share: f32,
        /// This many outages within 14 days are flapping. At least 2. Default: 3.
        flaps_warning: u16,
        /// The number of such outages that is critical. Default: 8.
        flaps_critical: u16,
        /// A link is stale after this long without a reading, or after three of its usual intervals if
        /// that is longer. Default: 15 minutes.
        stale_after: Duration,
        /// The first readings of a module, for this long, are judged by the limits alone, and make no
        /// baseline. Default: 10 s.
        start_up_time: Duration,
        /// A score falls at once, and climbs back, hour by hour, at this pace. Default: 100 points a
        /// day.
        recovery_points_per_day: f32,
        /// An alert or a maintenance request is raised again only after this long without its reason.
        /// From an hour to 30 days, in whole hours. Default: 24 hours.
        quiet_time: Duration,
    }
}

functions! {
    //! The settings of a link's monitor.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_health_monitor_config_default(config[size]: Defaults<Config>) {
        config.set(&Config::DEFAULT);
    }
}
