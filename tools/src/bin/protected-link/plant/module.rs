//! A made-up 400GBASE-DR4 module, which shows the optical model's readings on a 400 kHz bus.

use std::time::Duration;

use cmis::emulator::Emulator;
use cmis::paged::DataPathState;
use cmis::{Celsius, Image, LaneFlags, Milliamps, Page, Power, Volts};
use scaleup_sim::optics::Optics;

use crate::stack::{LANES, Nack};

/// Nine clocks.
const BYTE_TIME: Duration = Duration::from_nanos(22_500);
const MONITOR_INTERVAL: Duration = Duration::from_millis(10);

pub struct Module {
    pub optics: Optics,
    emulator: Emulator,
    is_laser_on: bool,
    shows_darkness: bool,
    monitor_at: Duration,
    pub is_interrupting: bool,
}

/// A transaction that is on the bus.
pub struct Transaction {
    pub ends_at: Duration,
    pub result: Result<Vec<u8>, Nack>,
}

impl Transaction {
    pub fn new(
        now: Duration,
        to: Option<&mut Module>,
        address: u8,
        write: &[u8],
        len: usize,
    ) -> Self {
        let mut read = vec![0; len];
        let is_answered = to
            .is_some_and(|module| module.emulator.transact(now, address, write, &mut read).is_ok());
        let ends_at = now + BYTE_TIME * (2 + write.len() + len) as u32;
        Self { ends_at, result: is_answered.then_some(read).ok_or(Nack) }
    }
}

impl Module {
    pub fn plug_in(now: Duration, seed: u64) -> Self {
        let mut emulator = Emulator::new(&image(seed)).expect("the image is of a CMIS module");
        emulator.behaviour.boot_time = Duration::from_millis(50);
        emulator.reset(now);
        Self {
            optics: Optics::healthy(seed),
            emulator,
            is_laser_on: false,
            shows_darkness: false,
            monitor_at: now,
            is_interrupting: false,
        }
    }

    pub fn is_laser_on(&self) -> bool {
        self.is_laser_on
    }

    /// `story` is the optical model's clock.
    pub fn update(&mut self, now: Duration, story: Duration, is_dark: bool) {
        if self.monitor_at <= now || self.shows_darkness != is_dark {
            (self.monitor_at, self.shows_darkness) = (now + MONITOR_INTERVAL, is_dark);
            let path = self.emulator.module().cmis().and_then(|cmis| cmis.data_path(0).ok());
            self.is_laser_on = path.is_some_and(|path| path.state == DataPathState::Activated);
            self.show_readings(story);
            self.is_interrupting = self.emulator.interrupt(now);
        }
    }

    fn show_readings(&mut self, story: Duration) {
        let (sample, emulator) = (self.optics.read(story), &mut self.emulator);
        let power =
            |is_lit, dbm: f64| if is_lit { Power::from_dbm(dbm as f32) } else { Power::DARK };
        let bias = if self.is_laser_on { sample.tx_bias_ma as f32 } else { 0.0 };
        let faults = if self.shows_darkness { LaneFlags::RX_LOS } else { LaneFlags::empty() };
        emulator.set_temperature(Celsius(sample.temperature_c as f32));
        emulator.set_voltage(Volts(sample.voltage_v as f32));
        for lane in 0..LANES {
            emulator.set_tx_bias(lane, Milliamps(bias));
            emulator.set_tx_power(lane, power(self.is_laser_on, sample.tx_power_dbm));
            emulator.set_rx_power(lane, power(!self.shows_darkness, sample.rx_power_dbm));
            emulator.set_lane_faults(lane, faults);
        }
    }
}

fn image(serial: u64) -> Image {
    // The high and low alarms, then the high and low warnings, in the registers' units.
    let limits =
        |values: [f32; 4]| values.map(|value| (value as i32 as u16).to_be_bytes()).concat();
    let power = |dbm: [f32; 4]| limits(dbm.map(|dbm| 1e4 * Power::from_dbm(dbm).mw()));
    let mut image = Image::new();
    image
        .set(Page::Lower, 0, &[0x18, 0x52]) // QSFP-DD, CMIS 5.2.
        .set(Page::Lower, 85, &[2, 0x11, 0x1c, 0x84, 1, 0xff]) // 400GAUI-8 to 400GBASE-DR4.
        .set(Page::upper(0), 129, b"MADE UP")
        .set(Page::upper(0), 166, format!("{serial:016X}").as_bytes())
        .set(Page::upper(0), 210, &[0xf0]) // Four lanes of eight are absent.
        .set(Page::upper(1), 158, &[0x02, 0x03, 0x0f]) // Loss of signal, and all five monitors.
        .set(Page::upper(2), 128, &limits([80.0, -5.0, 75.0, 0.0].map(|celsius| 256.0 * celsius)))
        .set(Page::upper(2), 136, &limits([3.63, 2.97, 3.465, 3.135].map(|volts| 1e4 * volts)))
        .set(Page::upper(2), 176, &power([6.0, -6.0, 4.0, -3.0]))
        .set(Page::upper(2), 184, &limits([200.0, 10.0, 180.0, 15.0].map(|ma| 250.0 * ma)))
        .set(Page::upper(2), 192, &power([6.0, -13.0, 4.0, -11.0]))
        .set(Page::upper(0x11), 128, &[0]);
    image
}
