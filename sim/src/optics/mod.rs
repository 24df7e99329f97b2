//! An optical link seen from one end: its power budget, its surroundings, and the ways it decays.
//!
//! The figures are plausible for a short-reach module with KP4, and are fitted to no measurements.

mod budget;
mod decay;
mod wander;

use std::time::Duration;

use fastrand::Rng;

use budget::Receiver;
pub use decay::{Decay, Fault, Shape};
pub use wander::gaussian;
use wander::{Wander, between};

const DAY: f64 = 86_400.0;

/// One seeded link. [`truth`](Self::truth) depends on the time alone, and [`read`](Self::read) adds
/// the noise of the monitors.
#[derive(Debug, Clone)]
pub struct Optics {
    noise: Rng,
    receiver: Receiver,
    nominal: Nominal,
    weather: Weather,
    harm: Harm,
    decay: Option<Decay>,
    /// By fault, on top of the decay.
    severities: [f64; Fault::ALL.len()],
    rate_share: f64,
}

/// The state of a link, or a reading of it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "each name is a quantity and its unit")]
pub struct Sample {
    pub temperature_c: f64,
    pub voltage_v: f64,
    pub tx_bias_ma: f64,
    pub tx_power_dbm: f64,
    pub far_tx_power_dbm: f64,
    pub rx_power_dbm: f64,
    /// The pre-FEC BER at this end.
    pub ber: f64,
    /// The pre-FEC BER at the far end, which is where this end's laser shows.
    pub far_ber: f64,
}

#[derive(Debug, Clone)]
struct Nominal {
    temperature_c: f64,
    voltage_v: f64,
    voltage_noise_v: f64,
    bias_ma: f64,
    /// The power loop raises the bias by this share for each degree.
    bias_per_c: f64,
    /// And by this share a day, in a sound laser.
    bias_per_day: f64,
    tx_power_dbm: f64,
    rx_power_dbm: f64,
    /// The error of the power loop.
    power_db_per_c: f64,
    penalty_db_per_c: f64,
}

/// What a healthy link goes through.
#[derive(Debug, Clone)]
struct Weather {
    daily_c: Wander,
    room_c: Wander,
    voltage_v: Wander,
    loss_db: Wander,
    penalty_db: Wander,
    /// Someone reseats a connector: the day, and the change in its loss.
    repatch: (f64, f64),
}

/// What each fault has done by the time the link reaches the FEC limit.
#[derive(Debug, Clone)]
struct Harm {
    bias_share: f64,
    heat_c: f64,
    sag_v: f64,
    ripple_v: f64,
    /// The eye closes as the severity to this power.
    exponent: f64,
}

impl Optics {
    /// The pre-FEC BER at which the link has failed.
    pub const FEC_LIMIT: f64 = 2.4e-4;

    /// A healthy link, drawn from a varied population.
    pub fn healthy(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let sensitivity_dbm = between(rng, -12.0, -10.0);
        let receiver = Receiver::new(sensitivity_dbm, 10f64.powf(between(rng, -11.0, -7.0)));
        let nominal = Nominal {
            temperature_c: between(rng, 35.0, 55.0),
            voltage_v: between(rng, 3.26, 3.34),
            voltage_noise_v: between(rng, 0.002, 0.01),
            bias_ma: between(rng, 30.0, 80.0),
            bias_per_c: between(rng, 0.0, 0.015),
            bias_per_day: between(rng, 0.0, 0.03) / 365.0,
            tx_power_dbm: between(rng, 0.0, 2.0),
            rx_power_dbm: between(rng, -7.0, -1.0),
            power_db_per_c: between(rng, -0.03, 0.03),
            penalty_db_per_c: between(rng, 0.0, 0.01),
        };
        let repatched = f64::from(rng.f64() < 0.2);
        let weather = Weather {
            daily_c: Wander::daily(rng, 5.0),
            room_c: Wander::slow(rng, 3.0),
            voltage_v: Wander::slow(rng, 0.015),
            loss_db: Wander::slow(rng, 0.2),
            penalty_db: Wander::slow(rng, 0.06),
            repatch: (between(rng, 0.0, 60.0), repatched * between(rng, -0.5, 0.5)),
        };
        let sags = rng.bool();
        let harm = Harm {
            bias_share: between(rng, 0.2, 0.6),
            heat_c: between(rng, 20.0, 40.0),
            sag_v: f64::from(sags) * between(rng, 0.2, 0.35),
            ripple_v: f64::from(!sags) * between(rng, 0.08, 0.16),
            exponent: between(rng, 1.0, 2.0),
        };
        let (noise, severities) = (rng.fork(), [0.0; _]);
        Self { noise, receiver, nominal, weather, harm, decay: None, severities, rate_share: 1.0 }
    }

    /// The same link, with a fault.
    pub fn with(self, decay: Decay) -> Self {
        Self { decay: Some(decay), ..self }
    }

    /// Gives it a fault from now on. At a severity of 1 it is at the FEC limit, at the full rate.
    pub fn set_severity(&mut self, fault: Fault, severity: f64) {
        self.severities[fault as usize] = severity;
    }

    /// Runs it at a share of the full rate. The power of the noise falls in proportion.
    pub fn set_rate_share(&mut self, share: f64) {
        self.rate_share = share;
    }

    /// The link as it really is.
    pub fn truth(&self, now: Duration) -> Sample {
        let Self { receiver, nominal, weather, harm, .. } = self;
        let day = now.as_secs_f64() / DAY;
        let severity = |fault| self.severity(fault, now);
        let eye_margin_db = receiver.eye_margin_db(nominal.rx_power_dbm);
        let closure_db = |fault| eye_margin_db * severity(fault).powf(harm.exponent);
        let power_margin_db = nominal.rx_power_dbm - receiver.sensitivity_dbm;

        let ambient_c = weather.daily_c.at(day) + weather.room_c.at(day);
        let warming_c = ambient_c + harm.heat_c * severity(Fault::Cooling);
        let wear = 1.0 + nominal.bias_per_day * day + harm.bias_share * severity(Fault::Laser);
        let tx_db = nominal.power_db_per_c * warming_c;
        let far_tx_db =
            nominal.power_db_per_c * ambient_c - power_margin_db * severity(Fault::FarLaser);
        let repatch_db = if day >= weather.repatch.0 { weather.repatch.1 } else { 0.0 };
        let path_db = weather.loss_db.at(day) + repatch_db;
        let rx_power_dbm =
            nominal.rx_power_dbm + far_tx_db - path_db - power_margin_db * severity(Fault::Fibre);
        let both_ways_db = weather.penalty_db.at(day)
            + nominal.penalty_db_per_c * ambient_c
            + closure_db(Fault::Cooling)
            + closure_db(Fault::Supply)
            + 5.0 * self.rate_share.log10();

        Sample {
            temperature_c: nominal.temperature_c + warming_c,
            voltage_v: nominal.voltage_v + weather.voltage_v.at(day)
                - harm.sag_v * severity(Fault::Supply),
            tx_bias_ma: nominal.bias_ma * wear * (nominal.bias_per_c * warming_c).exp(),
            tx_power_dbm: nominal.tx_power_dbm + tx_db,
            far_tx_power_dbm: nominal.tx_power_dbm + far_tx_db,
            rx_power_dbm,
            ber: receiver.ber(rx_power_dbm, both_ways_db + closure_db(Fault::Signal)),
            far_ber: receiver.ber(
                nominal.rx_power_dbm + tx_db - path_db,
                both_ways_db + closure_db(Fault::Laser),
            ),
        }
    }

    /// What the monitors show. The noise's standard deviation is 0.2 dB on power, 1% on bias, 0.3
    /// °C, up to 10 mV, and 0.1 decades on BER.
    pub fn read(&mut self, now: Duration) -> Sample {
        let truth = self.truth(now);
        let ripple_v = self.harm.ripple_v * self.severity(Fault::Supply, now);
        let voltage_noise_v = self.nominal.voltage_noise_v.hypot(ripple_v);
        let mut noise = |deviation: f64| deviation * gaussian(&mut self.noise);
        Sample {
            temperature_c: truth.temperature_c + noise(0.3),
            voltage_v: truth.voltage_v + noise(voltage_noise_v),
            tx_bias_ma: truth.tx_bias_ma * (1.0 + noise(0.01)),
            tx_power_dbm: truth.tx_power_dbm + noise(0.2),
            far_tx_power_dbm: truth.far_tx_power_dbm + noise(0.2),
            rx_power_dbm: truth.rx_power_dbm + noise(0.2),
            ber: (truth.ber * 10f64.powf(noise(0.1))).min(0.5),
            far_ber: (truth.far_ber * 10f64.powf(noise(0.1))).min(0.5),
        }
    }

    /// When either direction first reaches [`FEC_LIMIT`](Self::FEC_LIMIT), to a quarter of an hour.
    /// The weather makes that a little earlier or later than the decay's end.
    pub fn fails_at(&self) -> Option<Duration> {
        let decay = self.decay?;
        let times = (0..).map(|step| decay.start + Duration::from_mins(15) * step);
        times.take_while(|&time| time < decay.start + 3 * decay.duration).find(|&time| {
            let truth = self.truth(time);
            truth.ber.max(truth.far_ber) >= Self::FEC_LIMIT
        })
    }

    fn severity(&self, fault: Fault, now: Duration) -> f64 {
        let decay = self.decay.filter(|decay| decay.fault == fault);
        self.severities[fault as usize] + decay.map_or(0.0, |decay| decay.severity(now))
    }
}
