//! What holds whatever the readings.

use std::time::Duration;

use link_health::index::Index;
use link_health::{Event, Reading};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Watched, reading};

/// For each input, from its healthy value to one far past its limits.
fn worsened(amounts: [f32; 9]) -> Reading {
    reading(|r| {
        r.temperature_c = Some(45.0 + 50.0 * amounts[0]);
        r.voltage_v = Some(3.3 - 0.6 * amounts[1]);
        r.tx_bias_ma = Some(40.0 + 30.0 * amounts[2]);
        r.tx_power_dbm = Some(1.0 - 45.0 * amounts[3]);
        r.far_tx_power_dbm = Some(1.0 - 45.0 * amounts[4]);
        r.rx_power_dbm = Some(-3.0 - 40.0 * amounts[5]);
        r.pre_fec_ber = Some(10f32.powf(-10.0 + 9.0 * amounts[6]).min(0.49));
        r.post_fec_ber = Some(10f32.powf(-16.0 + 10.0 * amounts[7]));
        r.uncorrectable = Some((300.0 * amounts[8]) as u64);
    })
}

/// Mostly small, or the score would always be near 0.
fn amount() -> impl Strategy<Value = f32> {
    prop_oneof![6 => Just(0.0), 6 => 0.0..0.05f32, 3 => 0.0..0.4f32, 1 => 0.0..1f32]
}

fn interval() -> impl Strategy<Value = Duration> {
    proptest::sample::select(vec![1, 60, 3600, 3600, 3600, 30_000]).prop_map(Duration::from_secs)
}

fn any_reading() -> impl Strategy<Value = Reading> {
    let value = || {
        let special = proptest::sample::select(vec![
            f32::NAN,
            f32::INFINITY,
            f32::NEG_INFINITY,
            f32::MAX,
            f32::MIN,
            0.0,
            1e-44,
        ]);
        proptest::option::of(prop_oneof![special, -50.0..100f32, any::<f32>()])
    };
    (proptest::array::uniform16(value()), any::<Option<u64>>()).prop_map(|(values, count)| {
        reading(|r| {
            let (low, middle, high);
            [
                r.temperature_c,
                r.voltage_v,
                r.tx_bias_ma,
                r.tx_power_dbm,
                r.far_tx_power_dbm,
                r.rx_power_dbm,
                r.pre_fec_ber,
                r.post_fec_ber,
                r.osnr_db,
                r.dgd_ps,
                r.cd_ps_nm,
                r.tdec_db,
                r.eye_opening,
                low,
                middle,
                high,
            ] = values;
            r.probes_db =
                low.zip(middle).zip(high).map(|((low, middle), high)| [low, middle, high]);
            r.uncorrectable = count;
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_worse_reading_never_scores_higher(
        level in proptest::array::uniform9(amount()),
        past in proptest::collection::vec((interval(), 0.0..1f32), 0..60),
        input in 0..9usize,
        steps in proptest::collection::vec(0.0..0.1f32, 12),
    ) {
        let mut link = Watched::settled();
        let mut amounts = level.map(|level| level / 4.0);
        for (interval, share) in past {
            let counter = amounts[8];
            amounts = level.map(|level| level * share);
            amounts[8] = amounts[8].max(counter);
            link.every(interval, 1, |_| worsened(amounts));
        }
        let mut before = 100.0;
        for step in steps {
            let mut trial = link.clone();
            trial.send(Event::Reading(0, &worsened(amounts)));
            prop_assert!(trial.monitor.score() <= before, "{:?}", trial.monitor.findings().collect::<Vec<_>>());
            before = trial.monitor.score();
            amounts[input] += step;
        }
    }

    #[test]
    fn a_score_never_rises_while_one_input_keeps_worsening(
        input in 0..9usize,
        pace in 0.0001..0.01f32,
        interval in proptest::sample::select(vec![1, 60, 900, 3600]).prop_map(Duration::from_secs),
    ) {
        let (mut link, mut before) = (Watched::settled(), 100.0);
        for step in 0..100 {
            let mut amounts = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0 / 9.0, 0.0, 0.0];
            amounts[input] += pace * step as f32;
            link.every(interval, 1, |_| worsened(amounts));
            // A steady slope is measured a little differently each hour.
            prop_assert!(link.monitor.score() <= before + 1.0, "{step}: {:?}", link.monitor.findings().collect::<Vec<_>>());
            before = link.monitor.score().min(before);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_value_makes_a_score_that_is_no_number(
        readings in proptest::collection::vec((interval(), any_reading()), 1..80),
    ) {
        let (mut link, mut index) = (Watched::new(), Index::<1>::new(Default::default()).unwrap());
        for (interval, reading) in readings {
            index.handle_event(link.now, Event::Reading(0, &reading)).unwrap();
            link.every(interval, 1, |_| reading);
            prop_assert!((0.0..=100.0).contains(&link.monitor.score()));
            prop_assert!(index.lhi().is_none_or(|lhi| (0.0..=100.0).contains(&lhi)));
            prop_assert!(link.monitor.findings().all(|finding| (finding.value + finding.threshold).is_finite()));
            link.monitor.forecast();
        }
    }
}
