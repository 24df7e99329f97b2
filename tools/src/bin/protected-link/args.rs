use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, value_parser};
use scaleup_tools::cli::{probability, timeout};

use crate::stack::Layer;
use crate::traffic::Traffic;

/// Two hosts on two simulated optical paths, with every layer of protection, under faults.
///
/// With no command, it gives a tour of a few seconds over UDP loopback.
#[derive(Debug, Parser)]
#[command(
    name = "protected-link",
    version,
    args_conflicts_with_subcommands = true,
    after_help = "Examples:
  protected-link
  protected-link run --scenario cut --without retry
  protected-link year --links 10000"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub tour: Options,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run a scenario in virtual time
    #[command(after_help = "Example:\n  protected-link run --scenario attenuation --svg plot.svg")]
    Run {
        /// A built-in scenario's name, or a TOML file; - is standard input
        #[arg(long, value_name = "NAME")]
        scenario: String,
        #[command(flatten)]
        options: Options,
    },
    /// List the built-in scenarios, or print the file of one
    #[command(after_help = "Example:\n  protected-link scenarios flap > mine.toml")]
    Scenarios {
        /// The one to print
        #[arg(value_parser = crate::scenario::BUILT_IN.map(|(name, _)| name))]
        name: Option<String>,
    },
    /// Draw a year of faults and repairs, and report the availability
    #[command(after_help = "Example:\n  protected-link year --links 10000 --both-paths 1%")]
    Year(Year),
}

#[derive(Debug, Args)]
pub struct Options {
    /// Remove a layer. It may be given more than once
    #[arg(long, value_name = "LAYER", value_delimiter = ',')]
    pub without: Vec<Layer>,
    /// What the link carries
    #[arg(long, value_name = "KIND", default_value = "ttp")]
    pub traffic: Traffic,
    /// Seeds the modules, the errors and the timing
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Plot power, BER, LHI, goodput and the actions
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Year {
    /// How many links, up to a million
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub links: u32,
    /// The share of paths that fail in a month, and stay dark until they are repaired
    #[arg(long, value_name = "P", default_value = "0.057%", value_parser = probability)]
    pub failures_per_month: f64,
    /// How often each path goes dark and comes back by itself, up to 100
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = flap_rate)]
    pub flaps_per_day: f64,
    /// How long a flap lasts
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = timeout)]
    pub flap_lasts: Duration,
    /// How long a repair takes
    #[arg(long, value_name = "TIME", default_value = "2d", value_parser = timeout)]
    pub repair: Duration,
    /// The share of repairs that need a second visit, and so take twice as long
    #[arg(long, value_name = "P", default_value = "20%", value_parser = probability)]
    pub second_visits: f64,
    /// The shares of faults that hit both paths: a row for each, up to 10. The first is the headline
    #[arg(long, value_name = "P", default_value = "0%,1%,10%", value_delimiter = ',', value_parser = probability)]
    pub both_paths: Vec<f64>,
    /// Seeds the faults, and the runs of the stack
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

fn flap_rate(text: &str) -> Result<f64, String> {
    let rate = text.parse().ok().filter(|rate| (0.0..=100.0).contains(rate));
    rate.ok_or_else(|| "expected a number from 0 to 100".into())
}
