//! Monitors and events, as they come.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use cmis::poller::Output;
use cmis::{Alarms, Module, Reading};
use jiff::Timestamp;
use scaleup_tools::cli;
use scaleup_tools::optics::json;
use serde_json::json;

use crate::dump;
use crate::session::Session;

/// A module has answered by then, unless the cage is empty.
const START_TIME: Duration = Duration::from_secs(5);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The time from one round to the next
    #[arg(long, default_value = "1s", value_parser = cli::timeout)]
    pub interval: Duration,
    /// End after so many rounds [default: never]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Print JSON, an object a line: `time`, `event`, and for a round the keys of cmis-dump
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub reading: crate::Reading,
}

pub fn run(out: &mut impl Write, session: &mut Session, args: &Args) -> Result<()> {
    let mut rounds = 0;
    let mut has_spoken = false;
    while Some(rounds) != args.count {
        let event = match session.work()? {
            Some(Output::Readings) => "readings",
            Some(Output::Inserted) => "found",
            Some(Output::Removed) => "removed",
            Some(Output::Swapped) => "swapped",
            Some(Output::Reset) => "reset",
            None if !has_spoken && session.cage.now() > START_TIME => "waiting",
            _ => continue,
        };
        has_spoken = true;
        let time = Timestamp::now().strftime("%FT%T%.3fZ").to_string();
        let module = session.module().ok();
        if args.json {
            let mut object =
                module.map_or(json!({}), |module| json::describe(module, &dump::copy(module)));
            object["time"] = time.into();
            object["event"] = event.into();
            writeln!(out, "{object}")?;
        } else {
            let text = match module {
                Some(module) if event == "readings" => readings(module),
                Some(module) => format!("{event}: {}", name(module)),
                None if event == "waiting" => "waiting for a module".into(),
                None => event.into(),
            };
            writeln!(out, "{time}  {text}")?;
        }
        if event == "readings" {
            rounds += 1;
            session.cage.poller_mut().clear_flags();
        }
    }
    Ok(())
}

fn name(module: Module<'_>) -> String {
    let identity = module.identity();
    let parts = [identity.vendor, identity.part, identity.serial].into_iter().flatten();
    Vec::from_iter(parts.map(|text| text.to_string())).join(", ")
}

fn readings(module: Module<'_>) -> String {
    if !module.has_monitors() {
        return "no monitors".into();
    }
    let mut line = module.temperature().value.map_or_else(|_| "- °C".into(), |it| it.to_string());
    line += "  Rx dBm";
    for lane in module.lanes().filter(|lane| lane.exists) {
        let power = lane.rx_power.value.map(|power| power.dbm());
        line += &match power {
            Ok(Some(dbm)) => format!(" {dbm:6.2}"),
            Ok(None) => "   dark".into(),
            Err(_) => "      -".into(),
        };
    }
    let mut add = |place: &str, flags: Vec<&str>| {
        if !flags.is_empty() {
            line += &format!("  {place}: {}", flags.join(" "));
        }
    };
    let alarms = |flags: Reading<Alarms>| {
        Vec::from_iter(flags.unwrap_or_default().iter_names().map(|it| it.0))
    };
    add("module", module.flags().iter().flat_map(|it| it.iter_names()).map(|it| it.0).collect());
    add("temperature", alarms(module.temperature().flags));
    add("voltage", alarms(module.voltage().flags));
    for (number, lane) in (1..).zip(module.lanes()) {
        let shown = scaleup_tools::optics::report::real_flags(&lane);
        add(&format!("lane {number}"), shown.iter_names().map(|it| it.0).collect());
        for (what, flags) in [
            ("Tx bias", lane.tx_bias.flags),
            ("Tx power", lane.tx_power.flags),
            ("Rx power", lane.rx_power.flags),
        ] {
            add(
                &format!("lane {number} {what}"),
                alarms(flags.map(|it| if lane.exists { it } else { Alarms::empty() })),
            );
        }
    }
    line
}
