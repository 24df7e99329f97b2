//! Ranks optical links by their health, from a CSV file of readings.

mod json;
mod plot;
mod report;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use link_health::index::{self, Weights};
use link_health::monitor;
use scaleup_tools::cli::{self, Source, Usage};
use scaleup_tools::telemetry::{self, Options, Scorer};

/// Ranks optical links worst first, with the likely cause, the remedy and the time left.
#[derive(Debug, Parser)]
#[command(
    name = "link-score",
    version,
    after_help = "Columns, all but the first optional:
  time, link, serial, temperature_c, voltage_v, tx_bias_ma, tx_power_dbm, far_tx_power_dbm,
  rx_power_dbm (powers also as _mw), pre_fec_ber, post_fec_ber, uncorrectable, locked, osnr_db,
  dgd_ps, cd_ps_nm, tdec_db

Examples:
  link-score examples/samples/links.csv --svg links.svg
  link-score ber.csv --fec-limit 3.7e-2 --column link=och+side --column pre_fec_ber=value \\
    --where stats_type=avg"
)]
struct Args {
    /// Readings, a row for each link and time, in any order; - is standard input
    file: PathBuf,
    /// The pre-FEC BER that defeats the links' FEC; the default is for KP4
    #[arg(long, value_name = "BER", default_value = "2.4e-4")]
    fec_limit: f64,
    /// The modules' low alarm for receive power; a warning comes 2 dB over it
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
        let (mut monitor, mut index) = (monitor::Config::default(), index::Config::default());
        (monitor.fec_limit, index.fec_limit) = (self.fec_limit as f32, self.fec_limit as f32);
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
}

fn main() -> ExitCode {
    cli::run(|args: Args| {
        let scorer = args.scorer()?;
        let (Source { reader, name, .. }, progress) = Source::open(&args.file)?.show_progress();
        let table = telemetry::read(reader, &args.options).context(name)?;
        progress.finish_and_clear();
        let reports = scorer.rank(&table.links)?;

        if let Some(path) = &args.svg {
            let svg = plot::draw(&scorer, &reports, args.fec_limit)?;
            cli::Target::create("--svg", path, &[Some(&args.file)])?.write(&svg)?;
        }
        table.notes.iter().for_each(|note| cli::note(format_args!("note: {note}")));
        let out = &mut io::BufWriter::new(io::stdout().lock());
        if args.json { json::print(out, &reports) } else { report::print(out, &reports) }?;
        Ok(out.flush()?)
    })
}

/// Rounds down, so that what is shown stays within its band.
fn tenths(points: f32) -> f64 {
    (f64::from(points) * 10.0 + 1e-4).floor() / 10.0
}

fn timestamp(time: std::time::Duration) -> jiff::Timestamp {
    jiff::Timestamp::UNIX_EPOCH.saturating_add(time).unwrap_or(jiff::Timestamp::MAX)
}
