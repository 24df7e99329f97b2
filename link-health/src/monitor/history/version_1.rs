//! The records of version 1. They must never change.

use zerocopy::little_endian::{F32, U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::fields::{
    AlarmsRecord, Corrupt, HoursRecord, LatchRecord, Optional, Record, SeriesRecord, Time,
    VerdictsRecord, WindowRecord, check, choice, code, records,
};
use crate::carrier::{Carrier, LaserState};
use crate::monitor::Monitor;
use crate::monitor::alarms::AlarmTable;
use crate::monitor::clock::{Clock, SLOWEST_PACE};
use crate::monitor::errors::Errors;
use crate::monitor::lane::Lane;
use crate::monitor::laser::Laser;
use crate::monitor::series::HOURS_A_DAY;

/// How many checks it has.
pub(super) const CHECKS: usize = 29;
const LASER_STATES: [LaserState; 4] =
    [LaserState::Unknown, LaserState::NeverOn, LaserState::On, LaserState::WentOff];

records! {
    pub(super) struct PortV1 {
        pub(super) module_id: Optional<U64>,
        now: Optional<Time>,
        hour_of_day: u8,
        last_reading: Optional<Time>,
        started_at: Optional<Time>,
        behind_since: Optional<Time>,
        alarms: AlarmsRecord<0, CHECKS>,
        request: LatchRecord,
        request_is_unpolled: u8,
        request_is_known: u8,
    }

    pub(super) struct LaneV1 {
        temperature: SeriesRecord,
        voltage: SeriesRecord,
        ripple: HoursRecord,
        tx_power: SeriesRecord,
        far_tx_power: SeriesRecord,
        rx_power: SeriesRecord,
        rx_falls: WindowRecord<4>,

        bias: SeriesRecord,
        baseline_c: Optional<F32>,
        warming_squared: F32,
        warming_by_rise: F32,

        ber: SeriesRecord,
        before_jump: Optional<F32>,
        noise: F32,
        noise_samples: u8,
        counter: Optional<U64>,
        lost: U32,
        quiet_hours: U16,

        disabled: u8,
        flagged_lost: u8,
        dark: u8,
        locked: Optional<u8>,
        flagged_tx_fault: u8,
        bias_state: u8,
        tx_power_state: u8,

        verdicts: VerdictsRecord<0, CHECKS>,
    }
}

const _: () = assert!(size_of::<PortV1>() == 1264 && size_of::<LaneV1>() == 1013);

impl PortV1 {
    pub(super) fn of<const LANES: usize>(monitor: &Monitor<LANES>) -> Self {
        let Monitor { clock, alarms, .. } = monitor;
        Self {
            module_id: Record::of(&monitor.module_id),
            now: Record::of(&clock.now),
            hour_of_day: clock.hour_of_day,
            last_reading: Record::of(&clock.last_reading),
            started_at: Record::of(&clock.started_at),
            behind_since: Record::of(&clock.behind_since),
            alarms: AlarmsRecord::of(alarms),
            request: Record::of(&alarms.request),
            request_is_unpolled: alarms.request_is_unpolled.into(),
            request_is_known: alarms.request_is_known.into(),
        }
    }

    pub(super) fn read(&self, alarms: &mut AlarmTable) -> Result<Clock, Corrupt> {
        self.alarms.add_to(alarms)?;
        alarms.request = self.request.read()?;
        alarms.request_is_unpolled = self.request_is_unpolled.read()?;
        alarms.request_is_known = self.request_is_known.read()?;
        check(self.hour_of_day < HOURS_A_DAY)?;
        Ok(Clock {
            now: self.now.read()?,
            hour_of_day: self.hour_of_day,
            last_reading: self.last_reading.read()?,
            started_at: self.started_at.read()?,
            behind_since: self.behind_since.read()?,
            pace: Some(SLOWEST_PACE),
        })
    }
}

impl Record<Lane> for LaneV1 {
    fn of(lane: &Lane) -> Self {
        let Lane { laser, errors, carrier, .. } = lane;
        Self {
            temperature: Record::of(&lane.temperature),
            voltage: Record::of(&lane.voltage),
            ripple: Record::of(&lane.ripple),
            tx_power: Record::of(&lane.tx_power),
            far_tx_power: Record::of(&lane.far_tx_power),
            rx_power: Record::of(&lane.rx_power),
            rx_falls: Record::of(&lane.rx_falls),
            bias: Record::of(&laser.bias),
            baseline_c: Record::of(&laser.baseline_c),
            warming_squared: laser.warming_squared.into(),
            warming_by_rise: laser.warming_by_rise.into(),
            ber: Record::of(&errors.ber),
            before_jump: Record::of(&errors.before_jump),
            noise: errors.noise.into(),
            noise_samples: errors.noise_samples,
            counter: Record::of(&errors.counter),
            lost: errors.lost.into(),
            quiet_hours: errors.quiet_hours.into(),
            disabled: carrier.disabled.into(),
            flagged_lost: carrier.flagged_lost.into(),
            dark: carrier.dark.into(),
            locked: Record::of(&carrier.locked),
            flagged_tx_fault: carrier.flagged_tx_fault.into(),
            bias_state: code(carrier.bias, &LASER_STATES),
            tx_power_state: code(carrier.tx_power, &LASER_STATES),
            verdicts: VerdictsRecord::of(&lane.verdicts),
        }
    }

    fn read(&self) -> Result<Lane, Corrupt> {
        check(self.warming_squared.get() >= 0.0)?;
        let mut lane = Lane {
            temperature: self.temperature.read()?,
            voltage: self.voltage.read()?,
            ripple: self.ripple.read()?,
            tx_power: self.tx_power.read()?,
            far_tx_power: self.far_tx_power.read()?,
            rx_power: self.rx_power.read()?,
            rx_falls: self.rx_falls.read()?,
            laser: Laser {
                bias: self.bias.read()?,
                baseline_c: self.baseline_c.read()?,
                warming_squared: self.warming_squared.read()?,
                warming_by_rise: self.warming_by_rise.read()?,
                ..Laser::NEW
            },
            errors: Errors {
                ber: self.ber.read()?,
                before_jump: self.before_jump.read()?,
                noise: self.noise.read()?,
                noise_samples: self.noise_samples,
                counter: self.counter.read()?,
                lost: self.lost.get(),
                quiet_hours: self.quiet_hours.get(),
            },
            carrier: Carrier {
                disabled: self.disabled.read()?,
                flagged_lost: self.flagged_lost.read()?,
                dark: self.dark.read()?,
                locked: self.locked.read()?,
                flagged_tx_fault: self.flagged_tx_fault.read()?,
                bias: choice(self.bias_state, &LASER_STATES)?,
                tx_power: choice(self.tx_power_state, &LASER_STATES)?,
                ..Carrier::UNKNOWN
            },
            ..Lane::NEW
        };
        self.verdicts.add_to(&mut lane.verdicts)?;
        Ok(lane)
    }
}
