//! Simulated telemetry.

use std::fmt::Write;
use std::time::Duration;

use link_health::Reading;
use scaleup_sim::optics::{Decay, Fault, Optics, Sample, Shape};

pub const HOURS: u64 = 1000;
pub const COLUMNS: usize = 10;
/// One link in this many decays to its limit.
pub const DECAYING: u64 = 10;

/// A row an hour for each link. That is the most work for a row, since each ends an hour.
pub fn csv(links: u64) -> Vec<u8> {
    let mut optics: Vec<_> = (0..links).map(link).collect();
    let mut text = "time,link,temperature_c,voltage_v,tx_bias_ma,tx_power_dbm,far_tx_power_dbm,\
                    rx_power_dbm,pre_fec_ber,uncorrectable\n"
        .to_owned();
    for since in (0..HOURS).map(Duration::from_hours) {
        let time = jiff::Timestamp::constant(1_767_225_600, 0) + since;
        for (number, optics) in optics.iter_mut().enumerate() {
            let Sample {
                temperature_c,
                voltage_v,
                tx_bias_ma,
                tx_power_dbm,
                far_tx_power_dbm,
                rx_power_dbm,
                ber,
                ..
            } = optics.read(since);
            writeln!(
                text,
                "{time},leaf{}/Ethernet{},{temperature_c:.2},{voltage_v:.3},{tx_bias_ma:.2},\
                 {tx_power_dbm:.2},{far_tx_power_dbm:.2},{rx_power_dbm:.2},{ber:.2e},0",
                number / 64,
                number % 64
            )
            .unwrap();
        }
    }
    text.into()
}

fn link(seed: u64) -> Optics {
    let half = Duration::from_hours(HOURS / 2);
    let fault = Fault::ALL[(seed / DECAYING) as usize % Fault::ALL.len()];
    let decay = Decay { fault, shape: Shape::Linear, start: half, duration: half };
    let optics = Optics::healthy(seed);
    if seed.is_multiple_of(DECAYING) { optics.with(decay) } else { optics }
}

/// Noisy readings with every input of the index's six terms, and a BER.
pub fn readings() -> Vec<Reading> {
    let (mut optics, mut rng) = (Optics::healthy(1), fastrand::Rng::with_seed(1));
    let make = |millisecond| {
        let (sample, mut reading) =
            (optics.read(Duration::from_millis(millisecond)), Reading::default());
        reading.temperature_c = Some(sample.temperature_c as f32);
        reading.tx_bias_ma = Some(sample.tx_bias_ma as f32);
        reading.rx_power_dbm = Some(sample.rx_power_dbm as f32);
        reading.pre_fec_ber = Some(3e-5 * (1.0 + rng.f32()));
        reading.osnr_db = Some(30.0 + rng.f32());
        reading.dgd_ps = Some(9.0 + 2.0 * rng.f32());
        reading.cd_ps_nm = Some(1400.0 + 200.0 * rng.f32());
        reading.tdec_db = Some(10.0 + rng.f32());
        reading
    };
    (0..1024).map(make).collect()
}
