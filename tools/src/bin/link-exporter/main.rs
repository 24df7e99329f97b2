//! Watches a host's optical links, and serves their health to Prometheus and to people.

mod demo;
mod fleet;
mod metrics;
mod modules;
mod page;
mod requests;
mod server;
mod sonic;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::Parser;
use scaleup_tools::cli::{self, Usage};
use scaleup_tools::health::StateDir;

use self::fleet::Fleet;

/// How often silence is judged, and requests are looked for.
const TICK: Duration = Duration::from_secs(1);

/// Watches a host's optical links, and serves their health at /metrics for Prometheus and at / for people.
///
/// It changes no setting of a module.
#[derive(Debug, Parser)]
#[command(
    name = "link-exporter",
    version,
    after_help = "Examples:
  link-exporter --demo
  sudo link-exporter --ethtool --state /var/lib/link-exporter --listen 0.0.0.0:9886
  link-exporter --sonic redis://127.0.0.1:6379 --state /var/lib/link-exporter"
)]
struct Args {
    #[command(flatten)]
    source: Source,
    /// Where to serve
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:9886", value_parser = cli::address)]
    listen: SocketAddr,
    /// Keep what is learned in this folder, so that a restart does not clear a fault
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// The time from one reading of a port to the next
    #[arg(long, default_value = "10s", value_parser = cli::timeout)]
    interval: Duration,
    /// The time from one save of the state to the next
    #[arg(long, default_value = "5m", value_parser = cli::timeout, requires = "state")]
    save_interval: Duration,
    /// How many simulated ports of eight lanes there are
    #[arg(long, value_name = "N", default_value_t = 16, requires = "demo", value_parser = clap::value_parser!(u16).range(1..=4096))]
    demo_ports: u16,
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
struct Source {
    /// Poll these files of the optoe driver
    #[arg(long, value_name = "NAME=FILE", num_args = 1.., value_parser = modules::named_file)]
    optoe: Vec<(String, PathBuf)>,
    /// Poll the module of every network interface
    #[arg(long)]
    ethtool: bool,
    /// Read SONiC's databases, such as at redis://127.0.0.1:6379 or unix:///var/run/redis/redis.sock
    #[arg(long, value_name = "REDIS_URL")]
    sonic: Option<String>,
    /// Serve a simulated fleet with faults
    #[arg(long)]
    demo: bool,
    /// Tell the exporter that runs with this --state to accept a port's state as its new normal, and exit
    #[arg(long, value_name = "PORT", requires = "state")]
    serviced: Option<String>,
}

fn main() -> ExitCode {
    cli::run(|args: Args| {
        if let (Some(port), Some(folder)) = (&args.source.serviced, &args.state) {
            return requests::ask_for_service(folder, port);
        }
        ensure!(
            args.interval <= Duration::from_hours(24),
            Usage("--interval must be a day at most".into())
        );
        let state = args
            .state
            .as_ref()
            .map(|folder| StateDir::open(folder, "link-exporter"))
            .transpose()?;
        let (state, saved) = state.unzip();
        let fleet = Arc::new(Fleet::new(args.interval, saved.unwrap_or_default(), state)?);
        let server = server::bind(args.listen)?;
        match &args.source {
            Source { demo: true, .. } => demo::start(&fleet, args.demo_ports)?,
            Source { sonic: Some(url), .. } => sonic::start(&fleet, url)?,
            Source { ethtool: true, .. } => modules::start_ethtool(&fleet)?,
            Source { optoe, .. } => modules::start_optoe(&fleet, optoe)?,
        }
        let last = fleet.clone();
        cli::on_interrupt(move || last.save())?;
        cli::note(format_args!("listening on {}", server.server_addr()));
        server::start(server, &fleet)?;

        let mut saved_at = Instant::now();
        loop {
            std::thread::sleep(TICK.min(args.save_interval));
            fleet.tick();
            let is_serviced =
                args.state.as_ref().is_some_and(|folder| requests::carry_out(folder, &fleet));
            if is_serviced || saved_at.elapsed() >= args.save_interval {
                saved_at = Instant::now();
                fleet.save();
            }
        }
    })
}
