//! From received power to BER.

use super::Optics;

/// A receiver with Gaussian noise from two sources: its own, which is constant, and the
/// transmitter's, which grows with the power and so puts a floor under the BER.
#[derive(Debug, Clone)]
pub(super) struct Receiver {
    /// The power at which an open eye reaches the FEC limit.
    pub sensitivity_dbm: f64,
    limit_q: f64,
    floor_q: f64,
}

impl Receiver {
    pub fn new(sensitivity_dbm: f64, floor_ber: f64) -> Self {
        Self { sensitivity_dbm, limit_q: q_of(Optics::FEC_LIMIT), floor_q: q_of(floor_ber) }
    }

    pub fn ber(&self, power_dbm: f64, eye_closure_db: f64) -> f64 {
        ber_of(self.q(power_dbm) / ratio(eye_closure_db))
    }

    /// The eye closure that takes this power to the FEC limit.
    pub fn eye_margin_db(&self, power_dbm: f64) -> f64 {
        10.0 * (self.q(power_dbm) / self.limit_q).log10()
    }

    fn q(&self, power_dbm: f64) -> f64 {
        let transmitter = self.floor_q.powi(-2);
        let own_at_sensitivity = self.limit_q.powi(-2) - transmitter;
        let own = own_at_sensitivity / ratio(power_dbm - self.sensitivity_dbm).powi(2);
        (own + transmitter).sqrt().recip()
    }
}

fn ratio(db: f64) -> f64 {
    10f64.powf(db / 10.0)
}

fn ber_of(q: f64) -> f64 {
    0.5 * libm::erfc(q / std::f64::consts::SQRT_2)
}

fn q_of(ber: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = f64::midpoint(low, high);
        if ber_of(middle) > ber { (middle, high) } else { (low, middle) }
    };
    (0..48).fold((0.0, 10.0), halve).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn q_matches_the_normal_table() {
        for (ber, q) in [(1e-3, 3.0902), (1e-9, 5.9978), (1e-12, 7.0345)] {
            assert!((q_of(ber) - q).abs() < 1e-4, "{ber}");
        }
    }

    #[test]
    fn ber_runs_from_the_limit_at_sensitivity_to_the_floor() {
        let receiver = Receiver::new(-11.0, 1e-9);
        assert!((receiver.ber(-11.0, 0.0) / 2.4e-4 - 1.0).abs() < 1e-6);
        assert!((receiver.ber(30.0, 0.0) / 1e-9 - 1.0).abs() < 1e-3);
        assert!((receiver.ber(-5.0, receiver.eye_margin_db(-5.0)) / 2.4e-4 - 1.0).abs() < 1e-6);
    }
}
