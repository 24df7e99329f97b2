//! Polling modules. Each has a thread, so one that hangs delays no other.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cmis::paged::{DataPathState, ModuleState, VdmType};
use cmis::{LaneFlags, Module, Monitor, Power};
use link_health::{Limits, Reading};
use scaleup_io::cmis::{Bus, Cage, Config, Output};
use scaleup_tools::cli::{self, Usage};

use crate::fleet::{Fleet, LANES, Round, lock, wall_time};

/// Parses `NAME=FILE`.
pub fn named_file(text: &str) -> Result<(String, PathBuf), String> {
    let parts = text.split_once('=').filter(|(name, file)| !name.is_empty() && !file.is_empty());
    parts.map(|(name, file)| (name.into(), file.into())).ok_or_else(|| "expected NAME=FILE".into())
}

#[cfg(target_os = "linux")]
pub fn start_optoe(fleet: &Arc<Fleet>, files: &[(String, PathBuf)]) -> Result<()> {
    let mut names = HashSet::new();
    for (name, path) in files {
        ensure!(names.insert(name), Usage(format!("--optoe names {name} twice")));
        path.metadata().with_context(|| format!("cannot open {}", path.display()))?;
    }
    files.iter().cloned().try_for_each(|(name, path)| {
        start(fleet, name, move || scaleup_io::cmis::Optoe::open(&path), || true)
    })
}

#[cfg(target_os = "linux")]
pub fn start_ethtool(fleet: &Arc<Fleet>) -> Result<()> {
    use scaleup_io::cmis::Ethtool;
    const IFF_UP: u32 = 1;
    let mut count = 0;
    for entry in std::fs::read_dir("/sys/class/net").context("cannot list the interfaces")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.path().join("device").exists() {
            continue;
        }
        let probe = Ethtool::open(&name)
            .and_then(|bus| Cage::new(bus, Config::default())?.next_output(Default::default()));
        match probe {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => continue,
            probe => probe.context(name.clone())?,
        };
        let flags = entry.path().join("flags");
        let is_enabled = move || {
            let flags = std::fs::read_to_string(&flags).ok().and_then(|text| {
                u32::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
            });
            flags.is_none_or(|flags| flags & IFF_UP != 0)
        };
        start(fleet, name.clone(), move || Ethtool::open(&name), is_enabled)?;
        count += 1;
    }
    ensure!(count > 0, "no interface has a pluggable module that its driver can read");
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn start_optoe(_: &Arc<Fleet>, _: &[(String, PathBuf)]) -> Result<()> {
    anyhow::bail!("real modules need Linux")
}

#[cfg(not(target_os = "linux"))]
pub fn start_ethtool(fleet: &Arc<Fleet>) -> Result<()> {
    start_optoe(fleet, &[])
}

fn start<B: Bus>(
    fleet: &Arc<Fleet>,
    name: String,
    open: impl Fn() -> io::Result<B> + Send + 'static,
    is_enabled: impl Fn() -> bool + Send + 'static,
) -> Result<()> {
    fleet.note_absence(&name, "no module has answered", false);
    let fleet = fleet.clone();
    let watch = move || {
        loop {
            let watch = |bus| cli::traced_as(&name, || poll(&fleet, &name, bus, &is_enabled));
            let Err(error) = open().and_then(watch);
            fleet.note_absence(&name, &error.to_string(), true);
            std::thread::sleep(fleet.interval);
        }
    };
    cli::spawn(watch).map(drop)
}

fn poll(
    fleet: &Fleet,
    name: &str,
    bus: impl Bus,
    is_enabled: &dyn Fn() -> bool,
) -> io::Result<std::convert::Infallible> {
    let mut config = Config::default();
    config.is_read_only = true;
    config.monitor_interval = fleet.interval;
    let mut cage = Cage::new(bus, config)?;
    // The first flags may have been raised long ago.
    let mut trusts_flags = false;
    let mut was_enabled = true;
    loop {
        match cage.next_output(fleet.interval)? {
            Some(Output::Readings) => {}
            Some(Output::Removed) => {
                fleet.note_absence(name, "the cage is empty", false);
                trusts_flags = false;
                continue;
            }
            Some(Output::Swapped | Output::Reset) => {
                trusts_flags = false;
                continue;
            }
            _ => continue,
        }
        let Ok(module) = cage.poller().module() else { continue };
        let is_on = is_enabled() && is_started(module);
        for bank in 0..module.lane_count().div_ceil(LANES).max(1) {
            let name = if bank == 0 { name.into() } else { format!("{name} bank {}", bank + 1) };
            lock(&fleet.port(&name)).judge.memory.first_lane = (1 + LANES * bank) as u8;
            // A port that has just been started needs time to find its light.
            fleet.add(&name, round(module, LANES * bank, trusts_flags, is_on && was_enabled));
        }
        trusts_flags = is_on && was_enabled;
        was_enabled = is_on;
        cage.poller_mut().clear_flags();
    }
}

/// Whether its host has turned any of its transmitters on. One that has failed counts as started.
fn is_started(module: Module<'_>) -> bool {
    let Some(cmis) = module.cmis().filter(|cmis| !cmis.is_flat()) else { return true };
    let may_be_active =
        |lane| !cmis.data_path(lane).is_ok_and(|path| path.state != DataPathState::Activated);
    match cmis.state() {
        Ok(ModuleState::Fault) => true,
        state => state == Ok(ModuleState::Ready) && (0..module.lane_count()).any(may_be_active),
    }
}

fn round(module: Module<'_>, first_lane: usize, trusts_flags: bool, is_enabled: bool) -> Round {
    let identity = module.identity();
    let texts = [identity.vendor, identity.part, identity.serial]
        .map(|text| text.map(|text| text.to_string()).unwrap_or_default());
    let mut round = Round::new(wall_time(), texts);
    let cmis = module.cmis();
    let first = module.lane(first_lane);
    let plate = &mut round.plate.module;
    plate.temperature_c = limits(module.temperature(), |it| Some(it.0));
    plate.voltage_v = limits(module.voltage(), |it| Some(it.0));
    plate.tx_bias_ma = limits(first.tx_bias, |it| Some(it.0));
    plate.tx_power_dbm = limits(first.tx_power, Power::dbm);
    plate.rx_power_dbm = limits(first.rx_power, Power::dbm);
    plate.is_coherent = cmis.is_some_and(|cmis| cmis.is_coherent());
    plate.is_copper = is_copper(module);

    let vdm = Vec::from_iter(cmis.and_then(|cmis| cmis.vdm().ok()).into_iter().flatten());
    let dbm = |power: Power| power.dbm().unwrap_or(f32::NEG_INFINITY);
    for (slot, (index, lane)) in
        round.lanes.iter_mut().zip(module.lanes().enumerate().skip(first_lane))
    {
        let observed = |kind| {
            vdm.iter()
                .find(|it| it.kind == kind && it.lane.unwrap_or(0) == index)?
                .monitor
                .value
                .ok()
        };
        let flag =
            |flag| lane.flags.ok().filter(|_| trusts_flags).map(|flags| flags.contains(flag));
        let mut reading = Reading::default();
        reading.disabled = Some(!is_enabled);
        reading.temperature_c = module.temperature().value.ok().map(|it| it.0);
        reading.voltage_v = module.voltage().value.ok().map(|it| it.0);
        reading.tx_bias_ma = lane.tx_bias.value.ok().map(|it| it.0);
        reading.tx_power_dbm = lane.tx_power.value.ok().map(dbm);
        reading.rx_power_dbm = lane.rx_power.value.ok().map(dbm);
        reading.loss_of_signal = flag(LaneFlags::RX_LOS);
        reading.locked = flag(LaneFlags::RX_LOL).map(|is_lost| !is_lost);
        let has_failed = cmis.is_some_and(|cmis| cmis.state() == Ok(ModuleState::Fault));
        reading.tx_fault = flag(LaneFlags::TX_FAULT).map(|is_raised| is_raised || has_failed);
        reading.pre_fec_ber = observed(VdmType::MEDIA_BER);
        reading.osnr_db = observed(VdmType::OSNR);
        *slot = lane.exists.then_some(reading);
    }
    round
}

/// By the code for its technology, which each standard has in another place.
fn is_copper(module: Module<'_>) -> bool {
    let byte = |page, offset| module.bytes(page, offset, 1).map_or(0, |bytes| bytes[0]);
    match module.spec() {
        cmis::Spec::Cmis => {
            matches!(byte(cmis::Page::upper(0), 212), 0x0a..=0x0f | 0x12..=0x14)
                || byte(cmis::Page::Lower, 85) == 3
        }
        cmis::Spec::Sff8636 => byte(cmis::Page::upper(0), 147) >> 4 >= 0xa,
        _ => {
            byte(cmis::Page::Lower, 8) & 0b100 != 0
                || matches!(byte(cmis::Page::Lower, 2), 0x21 | 0x22)
        }
    }
}

fn limits<T: Copy>(monitor: Monitor<T>, number: fn(T) -> Option<f32>) -> Limits {
    monitor.limits.map_or(Limits::NONE, |it| Limits {
        low_alarm: it.low_alarm.and_then(number),
        low_warning: it.low_warning.and_then(number),
        high_warning: it.high_warning.and_then(number),
        high_alarm: it.high_alarm.and_then(number),
    })
}
