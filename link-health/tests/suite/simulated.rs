//! Warning time, causes and false warnings on simulated links. `--nocapture` prints the table that
//! the manual quotes.

use std::time::Duration;

use fastrand::Rng;
use link_health::Event;
use link_health::index::{Action, Index};
use link_health::monitor::{Cause, Severity};
use scaleup_sim::optics::{Decay, Fault, Optics, Sample, Shape};

use crate::support::{DAY, HOUR, START, Watched, from_sample};

/// The defaults were tuned on seeds under 100,000. These must stay unused for that.
const FIRST_SEED: u64 = 2_000_000;
const DECAYING_LINKS: u64 = 1800;
const HEALTHY_LINKS: u64 = 1000;
const HEALTHY_DAYS: u32 = 60;

/// About hourly, with one reading in 20 missing and an outage of the collector.
fn times(rng: &mut Rng, end: Duration) -> Vec<Duration> {
    let outage_start = end.mul_f64(rng.f64());
    let outage = outage_start..outage_start + 12 * HOUR;
    let jittered = (0..).map(|hour| hour * HOUR + HOUR.mul_f64(rng.f64() / 2.0));
    let times: Vec<_> = jittered.take_while(|&time| time < end).collect();
    times.into_iter().filter(|time| rng.u8(..20) > 0 && !outage.contains(time)).collect()
}

/// A typical module's own warning limits.
fn past_module_limits(sample: &Sample) -> bool {
    sample.rx_power_dbm <= -10.0
        || sample.temperature_c >= 70.0
        || !(3.135..=3.465).contains(&sample.voltage_v)
        || sample.tx_bias_ma >= 100.0
}

fn past_fixed_limits(sample: &Sample) -> bool {
    past_module_limits(sample) || sample.ber >= 1e-4
}

#[derive(Debug)]
struct Outcome {
    decay: Decay,
    /// How long before the failure the monitor warned, the module's limits did, and those did with
    /// a BER of 1e-4 added.
    leads: [Duration; 3],
    /// The cause at the first warning.
    is_explained: bool,
    /// Two days before the failure, the forecast over the truth.
    forecast_ratio: Option<f64>,
}

fn decaying(seed: u64) -> Outcome {
    let rng = &mut Rng::with_seed(!seed);
    let decay = Decay {
        fault: Fault::ALL[seed as usize % 6],
        shape: [Shape::Linear, Shape::Accelerating, Shape::Stepped(rng.u8(2..=6))]
            [seed as usize / 6 % 3],
        start: DAY.mul_f64(14.0 * rng.f64()),
        duration: DAY.mul_f64(7.0 + 23.0 * rng.f64()),
    };
    let expected = match decay.fault {
        Fault::Fibre => Cause::Fibre,
        Fault::Laser | Fault::FarLaser => Cause::Laser,
        Fault::Cooling => Cause::Cooling,
        Fault::Supply => Cause::Supply,
        Fault::Signal => Cause::Signal,
    };
    let mut optics = Optics::healthy(seed).with(decay);
    // Good weather may put the failure off, which must not count as warning time.
    let failure = optics.fails_at().unwrap().min(decay.start + decay.duration);
    let mut outcome =
        Outcome { decay, leads: [Duration::ZERO; 3], is_explained: false, forecast_ratio: None };
    let mut link = Watched::new();
    for time in times(rng, failure) {
        let (sample, left) = (optics.read(time), failure - time);
        link.now = START + time;
        link.send(Event::Reading(0, &from_sample(sample)));
        // A warning before the decay would be luck.
        let warns = link.monitor.needs_maintenance() && time >= decay.start;
        if warns && outcome.leads[0].is_zero() {
            outcome.is_explained = link.cause() == Some(expected);
        }
        let warnings = [warns, past_module_limits(&sample), past_fixed_limits(&sample)];
        for (lead, _) in outcome.leads.iter_mut().zip(warnings).filter(|(_, warns)| *warns) {
            *lead = left.max(*lead);
        }
        if left >= 2 * DAY {
            let forecast = link.monitor.forecast();
            outcome.forecast_ratio =
                forecast.map(|forecast| forecast.time_left.div_duration_f64(left));
        }
    }
    outcome
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints a row, and returns the percentages warned a day ahead and explained, and the forecast.
fn row<'a>(name: &str, outcomes: impl Iterator<Item = &'a Outcome> + Clone) -> (f64, f64, f64) {
    let percent = |holds: &dyn Fn(&Outcome) -> bool| {
        let count = outcomes.clone().filter(|outcome| holds(outcome)).count();
        100.0 * count as f64 / outcomes.clone().count() as f64
    };
    let [ours, module, fixed] = [0, 1, 2].map(|by| percent(&|outcome| outcome.leads[by] >= DAY));
    let explained = percent(&|outcome| outcome.is_explained);
    let lead = median(outcomes.clone().map(|outcome| outcome.leads[0].div_duration_f64(DAY)));
    let forecast =
        median(outcomes.clone().map(|outcome| outcome.forecast_ratio.unwrap_or(f64::INFINITY)));
    println!(
        "| {name:<12} | {ours:5.1}% | {explained:5.1}% | {lead:4.1} | {forecast:3.1} | {module:5.1}% | {fixed:5.1}% |"
    );
    (ours, explained, forecast)
}

#[test]
fn decays_are_warned_of_a_day_ahead_with_their_cause() {
    let outcomes: Vec<_> = (FIRST_SEED..).take(DECAYING_LINKS as usize).map(decaying).collect();
    println!("Simulated: {DECAYING_LINKS} decaying links");
    println!(
        "| Decay | Warned 24 h ahead | Right cause | Median days ahead | Median forecast over truth \
         | Module's limits, 24 h ahead | With BER 1e-4 too |"
    );
    for fault in Fault::ALL {
        row(&format!("{fault:?}"), outcomes.iter().filter(|outcome| outcome.decay.fault == fault));
    }
    for shape in ["Linear", "Accelerating", "Stepped"] {
        let has_shape =
            |outcome: &&Outcome| format!("{:?}", outcome.decay.shape).starts_with(shape);
        row(shape, outcomes.iter().filter(has_shape));
    }
    let (warned, explained, forecast) = row("All", outcomes.iter());
    assert_eq!(format!("{warned:.1} {explained:.1} {forecast:.1}"), "100.0 96.6 1.2");
}

#[test]
fn healthy_links_are_not_warned_of() {
    let (mut warnings, mut notes, mut fixed) = (0, 0, 0);
    for seed in (FIRST_SEED + DECAYING_LINKS..).take(HEALTHY_LINKS as usize) {
        let (mut optics, mut link) = (Optics::healthy(seed), Watched::new());
        let mut index = Index::<1>::new(Default::default()).unwrap();
        for time in times(&mut Rng::with_seed(!seed), HEALTHY_DAYS * DAY) {
            let sample = optics.read(time);
            fixed += usize::from(past_fixed_limits(&sample));
            link.now = START + time;
            link.send(Event::Reading(0, &from_sample(sample)));
            index.handle_event(time, Event::Reading(0, &from_sample(sample))).unwrap();
            assert_eq!(index.advice().unwrap().action, Action::FullSpeed, "seed {seed}");
        }
        for alert in link.alerts() {
            warnings += usize::from(alert.severity > Severity::Info);
            notes += usize::from(alert.severity == Severity::Info);
        }
    }
    let thousands = (HEALTHY_LINKS * u64::from(HEALTHY_DAYS)) as f64 / 1000.0;
    println!(
        "Simulated: for each 1,000 healthy link-days, {:.2} warnings, {:.1} info alerts, and {:.2} \
         readings past the fixed limits",
        warnings as f64 / thousands,
        notes as f64 / thousands,
        fixed as f64 / thousands
    );
    assert_eq!((warnings, format!("{:.1}", notes as f64 / thousands)), (0, "0.2".into()));
}
