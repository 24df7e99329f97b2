//! Ranks optical links by their health, from files of readings or from Prometheus.

mod json;
mod plot;
mod report;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use link_health::index::{self, Weights};
use link_health::monitor;
use scaleup_tools::cli::{self, Source, Usage};
use scaleup_tools::health::StateDir;
use scaleup_tools::telemetry::{
    Cabling, Collector, Options, Range, Report, Scorer, Service, Table,
};

/// Room for a million cables.
const MAX_CABLING_LEN: u64 = 256 << 20;

/// Ranks optical links worst first, with the likely cause, the remedy and the time left.
#[derive(Debug, Parser)]
#[command(
    name = "link-score",
    version,
    after_help = "Columns, all but the first optional:
  time, host, link (or port), lane, serial, admin_status, media, temperature_c, voltage_v, tx_bias_ma,
  tx_power_dbm, far_tx_power_dbm, rx_power_dbm (powers also as _mw), pre_fec_ber, post_fec_ber,
  uncorrectable, fec_bin_0 to fec_bin_15, locked, osnr_db, dgd_ps, cd_ps_nm, tdec_db, tdecq_db, fec_limit,
  and limits such as rx_low_alarm_dbm

Examples:
  link-score examples/samples/links.csv --svg links.svg
  link-score --prometheus http://localhost:9090 --state state --top 20
  link-score ber.csv --fec-limit 3.7e-2 --column link=och+side --column pre_fec_ber=value \\
    --where stats_type=avg"
)]
struct Args {
    /// CSV, or the JSON of a Prometheus range query, perhaps in gzip; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "prometheus")]
    files: Vec<PathBuf>,
    /// Ask this Prometheus server, such as http://localhost:9090
    #[arg(long, value_name = "URL")]
    prometheus: Option<String>,
    /// How far back to ask it
    #[arg(long, default_value = "14d", value_parser = cli::timeout, requires = "prometheus")]
    range: Duration,
    /// The time between its samples [default: 1/336 of the range, which is 1 h of 14 days]
    #[arg(long, value_parser = cli::timeout, requires = "prometheus")]
    step: Option<Duration>,
    /// Keep what is learned in this folder, from one run to the next
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// CSV with a row for each cable: the names of its two ends, or the host and the port of each
    #[arg(long, value_name = "FILE")]
    cabling: Option<PathBuf>,
    /// Accept a link's state as its new normal, from a time such as 2026-01-31, or else from its last row
    #[arg(long, value_name = "LINK[@TIME]")]
    serviced: Vec<Service>,
    /// Show only so many links
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// The pre-FEC BER that defeats the links' FEC [default: 2.4e-4, or 2e-2 for a coherent link]
    #[arg(long, value_name = "BER")]
    fec_limit: Option<f32>,
    /// The low alarm for receive power, where no column gives it; a warning comes 2 dB over it
    #[arg(long, value_name = "DBM", default_value_t = -12.0, allow_negative_numbers = true)]
    rx_alarm: f32,
    /// The weights of the Link Health Index
    #[arg(long, default_value = "default", ignore_case = true)]
    weights: Preset,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Plot the worst links
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Preset {
    Default,
    InRack,
    #[value(name = "80km")]
    Reach80Km,
    LiquidCooled,
}

impl Args {
    fn scorer(&self) -> Result<Scorer> {
        let mut monitor = monitor::Config::default();
        let mut index = index::Config::default();
        if let Some(limit) = self.fec_limit {
            monitor.fec_limit = limit;
            monitor.coherent_fec_limit = limit;
            index.fec_limit = limit;
            index.coherent_fec_limit = limit;
        }
        monitor.rx_power_dbm.low_alarm = Some(self.rx_alarm);
        index.weights = match self.weights {
            Preset::Default => Weights::DEFAULT,
            Preset::InRack => Weights::IN_RACK,
            Preset::Reach80Km => Weights::REACH_80_KM,
            Preset::LiquidCooled => Weights::LIQUID_COOLED,
        };
        let scorer = Scorer::new(monitor, index).map_err(|error| match error.field {
            "fec_limit" => format!("--fec-limit {}", error.rule),
            _ => "--rx-alarm must be from -35 to -1".into(),
        });
        Ok(scorer.map_err(Usage)?)
    }

    fn read(&self) -> Result<Table> {
        let mut collector = Collector::new(&self.options);
        let mut names = Vec::new();
        for path in &self.files {
            let (Source { reader, name, .. }, progress) = Source::open(path)?.show_progress();
            collector.read(reader).context(name.clone())?;
            progress.finish_and_clear();
            names.push(name);
        }
        if let Some(url) = &self.prometheus {
            let step = self.step.unwrap_or(self.range / 336).max(Duration::from_secs(1));
            let now = Duration::from_secs(UNIX_EPOCH.elapsed()?.as_secs());
            // The URL may hold a password.
            let name = "the Prometheus server";
            collector.ask(url, Range { end: now, length: self.range, step }).context(name)?;
            names.push(name.into());
        }
        collector.finish().with_context(|| format!("{:.200}", names.join(", ")))
    }
}

/// A BER that defeats KP4 is normal for a coherent link, and nothing else may show that it is one.
fn doubt_the_limit(reports: &[Report]) -> Option<String> {
    let mut doubtful = reports.iter().filter(|report| report.is_over_assumed_limit);
    let first = doubtful.next()?;
    Some(format!(
        "links with a BER that is always over the assumed limit of KP4: {}, such as {}; if they \
         are coherent, add a column fec_limit, or give --fec-limit if all links are",
        1 + doubtful.count(),
        first.name
    ))
}

fn main() -> ExitCode {
    cli::run(|args: Args| {
        let mut scorer = args.scorer()?;
        let (state, ports) = args
            .state
            .as_ref()
            .map(|folder| StateDir::open(folder, "link-score"))
            .transpose()?
            .unzip();
        scorer.state = ports;
        scorer.services.clone_from(&args.serviced);
        let mut table = args.read()?;
        if let Some(path) = &args.cabling {
            let cabling = Cabling::read(&Source::open(path)?.read_text(MAX_CABLING_LEN)?, &table);
            scorer.cabling = cabling.with_context(|| path.display().to_string())?;
            table.notes.extend(scorer.cabling.note.take());
        }
        let reports = scorer.rank(&mut table)?;
        if args.fec_limit.is_none() {
            table.notes.extend(doubt_the_limit(&reports));
        }

        if let Some(path) = &args.svg {
            let svg = plot::draw(&scorer, &table, &reports)?;
            let inputs = Vec::from_iter(
                args.files.iter().chain(&args.cabling).map(|path| Some(path.as_path())),
            );
            cli::Target::create("--svg", path, &inputs)?.write(&svg)?;
        }
        table.notes.iter().for_each(|note| cli::note(format_args!("note: {note}")));
        // The report is worth having even if the state cannot be saved.
        let ports =
            reports.iter().filter_map(|report| Some((report.name.key(), report.saved.as_ref()?)));
        let saved = state.map_or(Ok(()), |state| state.save(ports));
        let top = args.top.unwrap_or(usize::MAX).min(reports.len());
        let out = &mut io::BufWriter::new(io::stdout().lock());
        if args.json {
            json::print(out, &reports[..top])
        } else {
            report::print(out, &reports, top, table.end)
        }?;
        out.flush()?;
        saved
    })
}
