//! Reads and manages an optical module.

mod control;
mod dump;
mod firmware;
mod prbs;
mod session;
mod values;
mod watch;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use cmis::poller::Config;
use scaleup_tools::cli::{self, Usage};
use scaleup_tools::optics::{json, report};

use self::session::Session;

/// Reads and manages an optical module: its monitors, ports, laser, tests and firmware.
///
/// Reading clears the module's flags, so stop any other program that manages it, such as SONiC's xcvrd,
/// before you change anything. Lanes count from 1.
#[derive(Debug, Parser)]
#[command(
    name = "cmis-ctl",
    version,
    after_help = "Examples:
  cmis-ctl --emulate examples/samples/400g-zr.txt tune --frequency 193.7THz
  sudo cmis-ctl --interface eth0 watch
  sudo cmis-ctl --optoe /sys/bus/i2c/devices/25-0050/eeprom firmware update image.bin"
)]
struct Args {
    #[command(flatten)]
    device: Device,
    /// Do not ask before interrupting traffic
    #[arg(long, short, global = true)]
    yes: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
#[command(next_help_heading = "The module (give one)")]
struct Device {
    /// The optoe driver's file, such as /sys/bus/i2c/devices/25-0050/eeprom
    #[arg(long, global = true, value_name = "FILE")]
    optoe: Option<PathBuf>,
    /// A network interface, whose module can only be read
    #[arg(long, global = true, value_name = "NAME")]
    interface: Option<String>,
    /// An I2C adapter, such as /dev/i2c-3
    #[arg(long, global = true, value_name = "DEVICE")]
    i2c: Option<PathBuf>,
    /// A dump to make an emulated module of. Changes are not saved.
    #[arg(long, global = true, value_name = "DUMP")]
    emulate: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Print the module's identity, monitors and applications
    Show {
        /// Print JSON, with the keys of cmis-dump
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print its memory in hex, as cmis-dump and --emulate read it
    Dump(Reading),
    /// Print a line for each round of monitors, and for each event
    Watch(watch::Args),
    /// Power it up, and start ports such as 800G or 2x400G
    BringUp(control::BringUp),
    /// Set its laser's frequency or power
    Tune(control::Tune),
    /// Turn a loopback on, or all of them off
    Loopback(control::Loopback),
    /// Send a test pattern, and count the errors in what comes back
    Prbs(prbs::Args),
    /// List its firmware images, or change them
    Firmware(firmware::Args),
}

#[derive(Debug, clap::Args)]
struct Reading {
    /// Also read VDM statistics and coherent performance. That writes to the module, and restarts the
    /// period that they cover.
    #[arg(long)]
    statistics: bool,
}

fn main() -> ExitCode {
    cli::run(|args: Args| {
        let mut config = Config::default();
        config.is_read_only = match &args.command {
            Command::Show { reading, .. } | Command::Dump(reading) => !reading.statistics,
            Command::Watch(watch) => !watch.reading.statistics,
            _ => false,
        };
        if args.device.interface.is_some() && !config.is_read_only {
            let cause = "this must write to the module, and --interface can only read; use --optoe or --i2c";
            return Err(Usage(cause.into()).into());
        }
        // A swap while the user is asked is then noticed before anything is written.
        config.identity_interval = config.monitor_interval;
        let is_watching = matches!(args.command, Command::Watch(_));
        if let Command::Watch(watch) = &args.command {
            config.monitor_interval = watch.interval;
        }
        let session = &mut Session::open(&args.device, config, is_watching, args.yes)?;
        let out = &mut io::stdout().lock();
        run(out, session, &args.command)?;
        Ok(out.flush()?)
    })
}

fn run(out: &mut impl Write, session: &mut Session, command: &Command) -> Result<()> {
    match command {
        Command::Show { json: false, reading } => {
            let module = session.monitored()?;
            report::print(out, module)?;
            let mut vdm = module.cmis().and_then(|cmis| cmis.vdm().ok()).into_iter().flatten();
            if !reading.statistics && vdm.any(|one| one.kind.is_statistic()) {
                writeln!(out, "\nFor the statistics that are not captured, add --statistics.")?;
            }
            Ok(())
        }
        Command::Show { json: true, .. } => {
            let module = session.monitored()?;
            Ok(writeln!(out, "{}", json::describe(module, &dump::copy(module)))?)
        }
        Command::Dump(_) => dump::run(out, session),
        Command::Watch(args) => watch::run(out, session, args),
        Command::BringUp(args) => control::bring_up(out, session, args),
        Command::Tune(args) => control::tune(out, session, args),
        Command::Loopback(args) => control::loopback(out, session, args),
        Command::Prbs(args) => prbs::run(out, session, args),
        Command::Firmware(args) => firmware::run(out, session, args),
    }
}
