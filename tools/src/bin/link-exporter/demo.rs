//! A simulated fleet, with ten days of past and some faults.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use link_health::{Limits, Reading};
use scaleup_sim::optics::{Fault, Optics};
use scaleup_tools::cli;

use crate::fleet::{Fleet, LANES, Round, lock, wall_time};

const HOUR: Duration = Duration::from_hours(1);
const PAST_HOURS: u32 = 240;
const DAY_S: f64 = 86_400.0;
const DARK: Option<f32> = Some(f32::NEG_INFINITY);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Story {
    Healthy,
    /// A fault on some lanes, which grows for eight days to this severity and then stays.
    Decay {
        fault: Fault,
        lanes: u8,
        severity: f64,
    },
    Flapping,
    RecentOutage,
    Silent,
    Shut,
    NoCable,
    Copper,
}

const STORIES: [Story; 11] = [
    Story::Healthy,
    Story::Decay { fault: Fault::Fibre, lanes: 0b100, severity: 0.93 },
    Story::Decay { fault: Fault::Laser, lanes: 0b10_0000, severity: 0.45 },
    Story::Decay { fault: Fault::Cooling, lanes: 0xff, severity: 0.5 },
    Story::Healthy,
    Story::Flapping,
    Story::RecentOutage,
    Story::Silent,
    Story::Shut,
    Story::NoCable,
    Story::Copper,
];

struct Simulated {
    name: String,
    story: Story,
    lanes: [Optics; LANES],
    /// Running counts of codewords, by the symbols corrected.
    histogram: [f64; 16],
    last_day: f64,
}

impl Simulated {
    fn new(number: usize) -> Self {
        // Strong links leave room for a decay to be seen before the module's own limits are passed.
        let is_strong = |optics: &Optics| optics.truth(Duration::ZERO).rx_power_dbm > -2.0;
        let optics =
            (1000 * number as u64..).map(Optics::healthy).find(is_strong).expect("one in six is");
        Self {
            name: format!("Ethernet{}", 8 * number),
            story: STORIES.get(number).copied().unwrap_or(Story::Healthy),
            lanes: std::array::from_fn(|_| optics.clone()),
            histogram: [0.0; 16],
            last_day: 0.0,
        }
    }

    /// `age` counts from the start of its past.
    fn round(&mut self, time: Duration, age: Duration) -> Option<Round> {
        let day = age.as_secs_f64() / DAY_S;
        let hour = age.as_secs() / 3600;
        if self.story == Story::Silent && day > 8.0 {
            return None;
        }
        let mut round =
            Round::new(time, ["Simulated".into(), "800G-DR8".into(), format!("SIM-{}", self.name)]);
        let module = &mut round.plate.module;
        module.temperature_c = Limits::new(-5.0, 0.0, 75.0, 80.0);
        module.rx_power_dbm = Limits::new(-12.0, -10.0, 4.0, 6.0);
        module.is_copper = self.story == Story::Copper;

        let mut mean_ber = 0.0;
        for (index, (slot, optics)) in round.lanes.iter_mut().zip(&mut self.lanes).enumerate() {
            if let Story::Decay { fault, lanes, severity } = self.story
                && lanes >> index & 1 == 1
            {
                optics.set_severity(fault, severity * ((day - 2.0) / 8.0).clamp(0.0, 1.0));
            }
            let sample = optics.read(age);
            let offset_db = 0.15 * ((5 * index) % LANES) as f32;
            let mut reading = Reading::default();
            reading.disabled = Some(self.story == Story::Shut);
            if self.story != Story::Copper {
                reading.temperature_c = Some(sample.temperature_c as f32);
                reading.voltage_v = Some(sample.voltage_v as f32);
                reading.tx_bias_ma = Some(sample.tx_bias_ma as f32);
                reading.tx_power_dbm = Some(sample.tx_power_dbm as f32 + offset_db);
                reading.rx_power_dbm = Some(sample.rx_power_dbm as f32 + offset_db);
                reading.pre_fec_ber = Some(sample.ber as f32);
            }
            if matches!(self.story, Story::Shut | Story::NoCable)
                || self.story == Story::RecentOutage && hour == u64::from(PAST_HOURS) - 1
            {
                reading.rx_power_dbm = DARK;
                reading.pre_fec_ber = None;
            }
            mean_ber += sample.ber / LANES as f64;
            *slot = Some(reading);
        }
        let mut counts = Reading::default();
        counts.locked = Some(
            !matches!(self.story, Story::Shut | Story::NoCable)
                && (self.story != Story::Flapping || hour % 50 != 30),
        );
        counts.uncorrectable = Some(0);
        round.counts = Some(counts);
        round.histogram = self.count_codewords(day, mean_ber);
        Some(round)
    }

    /// With independent errors, the symbols that are wrong in a codeword follow Poisson's law.
    fn count_codewords(&mut self, day: f64, ber: f64) -> Vec<u64> {
        const CODEWORD_BITS: f64 = 5440.0;
        const CODEWORDS_A_DAY: f64 = 850e9 / CODEWORD_BITS * DAY_S;
        let mean = CODEWORD_BITS * ber;
        let mut count = CODEWORDS_A_DAY
            * (day - std::mem::replace(&mut self.last_day, day)).max(0.0)
            * (-mean).exp();
        for (symbols, total) in (1..).zip(&mut self.histogram) {
            *total += count;
            count *= mean / f64::from(symbols);
        }
        self.histogram.iter().map(|&total| total as u64).collect()
    }
}

pub fn start(fleet: &Arc<Fleet>, ports: u16) -> Result<()> {
    let origin = wall_time().saturating_sub(PAST_HOURS * HOUR);
    let mut all = Vec::from_iter((0..ports.into()).map(Simulated::new));
    for port in &mut all {
        // One that comes from the state has its past already.
        let is_new = lock(&fleet.port(&port.name)).judge.memory.last_time.is_none();
        for age in (0..PAST_HOURS).map(|hour| hour * HOUR).take_while(|_| is_new) {
            port.round(origin + age, age)
                .into_iter()
                .for_each(|round| fleet.add(&port.name, round));
        }
    }
    let mut poll = move |fleet: &Fleet| {
        for port in &mut all {
            let now = wall_time();
            port.round(now, now.saturating_sub(origin))
                .into_iter()
                .for_each(|round| fleet.add(&port.name, round));
        }
    };
    poll(fleet);
    fleet.tick();
    let fleet = fleet.clone();
    let watch = move || {
        loop {
            std::thread::sleep(fleet.interval);
            poll(&fleet);
        }
    };
    cli::spawn(watch).map(drop)
}
