//! `link-health`: from a module's readings and the FEC's counts to what the port should do.

use std::time::Duration;

use anyhow::Result;
use failover::Path;
use failover::phy::Profile;
use link_health::index::{self, Action, FecTier, Index};
use link_health::monitor::{self, Monitor, Output};
use link_health::{Event, Limits, Reading};

use super::{CODES, Coding, FULL_RATE, LANES, News, Settings};

pub struct Judge {
    monitor: Box<Monitor<LANES>>,
    index: Index<LANES>,
    action: Action,
    tier: FecTier,
    speed_up: f64,
}

impl Judge {
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut config = index::Config::default();
        // Half the true limits, so that traffic leaves in time. The index counts on the strong
        // code, so that FEC is the first remedy and the rate the second.
        let [light, strong] = CODES.map(|code| code.ber_limit() as f32 / 2.0);
        (config.tier_limits, config.fec_limit) = ([light, strong, 2.0 * strong], strong);
        Ok(Self {
            monitor: Box::new(Monitor::new(monitor::Config::default())?),
            index: Index::new(config)?,
            action: Action::FullSpeed,
            tier: FecTier::Light,
            speed_up: settings.speed_up,
        })
    }

    /// Takes a module's identity and limits. Another module gets a fresh baseline.
    pub fn meet(&mut self, now: Duration, serial: &[u8], found: cmis::Module<'_>) -> Result<()> {
        let (mut module, lane) = (link_health::Module::new(serial), found.lane(0));
        module.temperature_c = limits(found.temperature(), |celsius| Some(celsius.0));
        module.voltage_v = limits(found.voltage(), |volts| Some(volts.0));
        module.tx_bias_ma = limits(lane.tx_bias, |milliamps| Some(milliamps.0));
        module.tx_power_dbm = limits(lane.tx_power, cmis::Power::dbm);
        module.rx_power_dbm = limits(lane.rx_power, cmis::Power::dbm);
        let now = now.mul_f64(self.speed_up);
        self.monitor.handle_event(now, Event::Module(&module))?;
        Ok(self.index.handle_event(now, Event::Module(&module))?)
    }

    /// Takes a round of readings. `coding` is `None` while the line is down. That is `failover`'s
    /// business, so the index does not hear of it, and a line that comes back is not held off.
    pub fn read(
        &mut self,
        now: Duration,
        module: cmis::Module<'_>,
        mut coding: Option<&mut Coding>,
    ) -> Result<()> {
        let now = now.mul_f64(self.speed_up);
        let dbm = |power: cmis::Power| power.dbm().unwrap_or(f32::NEG_INFINITY);
        let mut reading = Reading::default();
        reading.temperature_c = module.temperature().value.ok().map(|celsius| celsius.0);
        reading.voltage_v = module.voltage().value.ok().map(|volts| volts.0);
        // Until the line has first been up, darkness is no fault.
        reading.disabled = Some(coding.is_none() && self.index.lhi().is_none());
        if let Some(coding) = &mut coding {
            reading.pre_fec_ber = coding.measure_ber().map(|ber| ber as f32);
            reading.uncorrectable = Some(coding.uncorrectable());
        }
        for (lane, number) in module.lanes().zip(0..LANES as u8) {
            reading.tx_bias_ma = lane.tx_bias.value.ok().map(|milliamps| milliamps.0);
            reading.tx_power_dbm = lane.tx_power.value.ok().map(dbm);
            reading.rx_power_dbm = lane.rx_power.value.ok().map(dbm);
            self.monitor.handle_event(now, Event::Reading(number, &reading))?;
            if let Some(baseline) = self.monitor.bias_baseline(number) {
                self.index.set_bias_baseline(number, baseline)?;
            }
            if coding.is_some() {
                self.index.handle_event(now, Event::Reading(number, &reading))?;
            }
            // The counts are the whole line's, and go with the first lane.
            (reading.pre_fec_ber, reading.uncorrectable) = (None, None);
        }
        self.follow_advice();
        Ok(())
    }

    /// A remedy hides the symptom that called for it, so none is undone while the cause remains.
    fn follow_advice(&mut self) {
        if !self.monitor.needs_maintenance() {
            (self.action, self.tier) = (Action::FullSpeed, FecTier::Light);
        }
        if let Some(advice) = self.index.advice() {
            self.action = self.action.max(advice.action);
            self.tier = self.tier.max(advice.fec.unwrap_or(FecTier::Strong));
        }
    }

    pub fn news(&mut self, path: Path) -> impl Iterator<Item = News> {
        let diagnosis = self.monitor.diagnosis();
        std::iter::from_fn(|| self.monitor.poll_output()).filter_map(move |output| match output {
            Output::Alert(alert) => Some(News::Alert(path, alert.severity, diagnosis?)),
            Output::MaintenanceCleared => Some(News::MaintenanceCleared(path)),
            _ => None,
        })
    }

    pub fn limit(&self) -> Profile {
        let gbps = if self.action >= Action::SlowDown { FULL_RATE - 100 } else { FULL_RATE };
        Profile { gbps, fec: u8::from(self.tier > FecTier::Light) }
    }

    pub fn wants_backup(&self) -> bool {
        self.action >= Action::PrepareBackup
    }

    pub fn wants_switch(&self) -> bool {
        self.action == Action::Switch
    }

    pub fn lhi(&self) -> Option<f32> {
        self.index.lhi()
    }
}

fn limits<T>(monitor: cmis::Monitor<T>, number: fn(T) -> Option<f32>) -> Limits {
    let Ok(limits) = monitor.limits else { return Limits::NONE };
    let [high_alarm, low_alarm, high_warning, low_warning] =
        limits.into_array().map(|limit| limit.and_then(number));
    Limits { low_alarm, low_warning, high_warning, high_alarm }
}
