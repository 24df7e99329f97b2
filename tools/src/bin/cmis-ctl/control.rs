//! Ports, the laser and loopbacks.

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use cmis::paged::{Cmis, DataPathState, Loopbacks};
use cmis::poller::{BringUpError, Grid, ManageError, Output, Ports, Tuning};
use scaleup_tools::optics::input;

use crate::session::Session;
use crate::values::{self, LaneList};

#[derive(Debug, clap::Args)]
pub struct BringUp {
    /// Such as 800G or 2x400G
    #[arg(value_parser = input::ports)]
    ports: Ports,
    /// The first host lane of the ports
    #[arg(long, value_name = "LANE", default_value = "1", value_parser = values::lane)]
    first_lane: usize,
    /// The application's number, as `show` lists it [default: the first with that speed]
    #[arg(long, value_name = "NUMBER")]
    application: Option<u8>,
}

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("setting").args(["frequency", "power"]).required(true).multiple(true))]
pub struct Tune {
    /// Such as 193.7THz
    #[arg(long, value_parser = values::frequency)]
    frequency: Option<u32>,
    /// The spacing of channels, in GHz [default: one that has the frequency]
    #[arg(long, requires = "frequency", value_parser = values::grid)]
    grid: Option<Grid>,
    /// The output power, such as -9.5dBm
    #[arg(long, allow_hyphen_values = true, value_parser = values::power)]
    power: Option<f32>,
    /// The media lane
    #[arg(long, default_value = "1", value_parser = values::lane)]
    lane: usize,
}

#[derive(Debug, clap::Args)]
pub struct Loopback {
    #[arg(ignore_case = true)]
    kind: Kind,
    /// Such as 1-4 or 1,3 [default: all]
    #[arg(long, value_parser = values::lanes)]
    lanes: Option<LaneList>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Kind {
    /// What comes from the host returns to it
    HostInput,
    /// What would go to the host returns to the fibre
    HostOutput,
    /// What comes from the fibre returns to it
    MediaInput,
    /// What would go to the fibre returns to the host
    MediaOutput,
    /// End all loopbacks
    Off,
}

fn has_traffic(session: &Session) -> Result<bool> {
    let cmis = session.cmis()?;
    let is_up =
        |lane| cmis.data_path(lane).is_ok_and(|path| path.state != DataPathState::Deactivated);
    Ok((0..session.module()?.lane_count()).any(is_up))
}

fn applications(cmis: Cmis<'_>) -> String {
    Vec::from_iter(cmis.applications().map(|it| format!("{} ({})", it.number, it.host))).join(", ")
}

pub fn bring_up(out: &mut impl Write, session: &mut Session, args: &BringUp) -> Result<()> {
    let mut ports = args.ports;
    ports.first_lane = args.first_lane as u8;
    ports.application = args.application;
    if has_traffic(session)? {
        session.confirm("interrupts traffic of the ports that it changes")?;
    }
    session.catch_signals()?;
    session.cage.poller_mut().bring_up(ports)?;
    let outcome =
        session.outcome(
            |_, output| if let Some(Output::BringUp(it)) = output { Some(it) } else { None },
        )?;
    if outcome == Err(BringUpError::NoApplication) {
        bail!("{}; it has {}", BringUpError::NoApplication, applications(session.cmis()?));
    }
    match outcome? {
        Some(number) => {
            let application = session.cmis()?.applications().find(|it| it.number == number);
            let application = application.context("the module has changed its applications")?;
            writeln!(
                out,
                "up with application {number}: {} to {}",
                application.host, application.media
            )?;
        }
        None => writeln!(out, "this is a plain cable, which needs no bring-up")?,
    }
    Ok(())
}

pub fn tune(out: &mut impl Write, session: &mut Session, args: &Tune) -> Result<()> {
    ensure!(
        session.cmis()?.advertisements().is_ok_and(|it| it.tunable),
        "the module has no tunable laser"
    );
    ensure!(
        session.module()?.lane(args.lane).exists,
        "the module has no media lane {}",
        args.lane + 1
    );
    if has_traffic(session)? {
        session.confirm(if args.frequency.is_some() {
            "interrupts traffic"
        } else {
            "may interrupt traffic"
        })?;
    }
    session.catch_signals()?;
    let mut tuning = Tuning::default();
    tuning.frequency_mhz = args.frequency;
    tuning.grid = args.grid;
    tuning.power_dbm = args.power;
    if let Err(error) = session.manage(|poller| poller.tune(args.lane, tuning)) {
        match error.downcast_ref() {
            Some(ManageError::OutOfRange) => {
                bail!("the laser does not offer that frequency, grid or power; nothing was changed")
            }
            Some(ManageError::NotSupported) => bail!(
                "the module shows no page 04h, or its power cannot be set; nothing was changed"
            ),
            Some(ManageError::TuningRefused(_) | ManageError::NotTaken)
                if !has_traffic(session)? =>
            {
                bail!("{error}; its ports are left down, so tune it again and use bring-up")
            }
            _ => return Err(error),
        }
    }
    if let Some(mhz) = args.frequency {
        writeln!(out, "frequency set to {} THz", f64::from(mhz) / 1e6)?;
    }
    if let Some(dbm) = args.power {
        writeln!(out, "power set to {dbm} dBm")?;
    }
    if !has_traffic(session)? {
        writeln!(out, "the laser is off until bring-up")?;
    }
    Ok(())
}

pub fn loopback(out: &mut impl Write, session: &mut Session, args: &Loopback) -> Result<()> {
    let offered = session.cmis()?.loopbacks().unwrap_or(Loopbacks::empty());
    ensure!(!offered.is_empty(), "the module has no loopbacks");
    let banks = LaneList::banks(args.lanes.as_ref(), session.module()?)?;
    let (kinds, is_on) = match args.kind {
        Kind::HostInput => (Loopbacks::HOST_INPUT, true),
        Kind::HostOutput => (Loopbacks::HOST_OUTPUT, true),
        Kind::MediaInput => (Loopbacks::MEDIA_INPUT, true),
        Kind::MediaOutput => (Loopbacks::MEDIA_OUTPUT, true),
        Kind::Off => (offered, false),
    };
    let names = |kinds: Loopbacks| {
        Vec::from_iter(kinds.iter_names().map(|it| it.0.to_lowercase().replace('_', "-")))
            .join(", ")
    };
    ensure!(offered.contains(kinds), "the module has only these loopbacks: {}", names(offered));
    if is_on {
        session.confirm("interrupts traffic, until `loopback off`,")?;
    }
    session.catch_signals()?;
    for lanes in banks {
        session.manage(|poller| poller.set_loopback(kinds, lanes, is_on))?;
    }
    Ok(writeln!(out, "{}: {}", if is_on { "on" } else { "off" }, names(kinds))?)
}
