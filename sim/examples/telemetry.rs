//! Prints `examples/samples/links.csv`: two weeks of six simulated links, four of them decaying.

use std::time::Duration;

use scaleup_sim::optics::{Decay, Fault, Optics, Sample, Shape};

fn main() {
    let day = Duration::from_hours(24);
    let decay =
        |fault, shape, days| Some(Decay { fault, shape, start: 3 * day, duration: days * day });
    let decays = [
        None,
        decay(Fault::Laser, Shape::Linear, 28),
        decay(Fault::Fibre, Shape::Accelerating, 12),
        None,
        decay(Fault::Signal, Shape::Stepped(4), 16),
        decay(Fault::Cooling, Shape::Linear, 30),
    ];
    let mut links: Vec<_> = (1..)
        .zip(decays)
        .map(|(seed, decay)| decay.into_iter().fold(Optics::healthy(seed), Optics::with))
        .collect();

    println!(
        "time,link,temperature_c,voltage_v,tx_bias_ma,tx_power_dbm,far_tx_power_dbm,rx_power_dbm,pre_fec_ber"
    );
    for hour in (0..14 * 24).step_by(2) {
        for (port, link) in (1..).zip(&mut links) {
            let Sample {
                temperature_c,
                voltage_v,
                tx_bias_ma,
                tx_power_dbm,
                far_tx_power_dbm,
                rx_power_dbm,
                ber,
                ..
            } = link.read(Duration::from_hours(hour));
            println!(
                "2026-01-{:02}T{:02}:00:00Z,simulated/{port},{temperature_c:.1},{voltage_v:.3},\
                 {tx_bias_ma:.1},{tx_power_dbm:.2},{far_tx_power_dbm:.2},{rx_power_dbm:.2},{ber:.1e}",
                1 + hour / 24,
                hour % 24
            );
        }
    }
}
