use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser, ValueEnum, value_parser};
use scaleup_tools::cli::{probability, size};
use scaleup_tools::fabric::{Hardware, Placement, Workload};
use scaleup_tools::transport::Transport;

/// Plans a leaf-spine for GPUs, and runs real TTP endpoints on a simulated one.
#[derive(Debug, Parser)]
#[command(
    name = "fabric",
    version,
    after_help = "Examples:
  fabric plan --ports 64 --uplinks 16 --reserved 3
  fabric plan --gpus 2048 --hot-gpus 512
  fabric run --workload incast --transport plain"
)]
pub enum Command {
    /// Share out one switch's ports, or compare designs for a whole cluster
    #[command(
        after_help = "Examples:\n  fabric plan --uplinks 16\n  fabric plan --gpus 2048 --json"
    )]
    Plan(Plan),
    /// Simulate a workload, and say what holds it back
    #[command(
        after_help = "Example:\n  fabric run --workload incast --senders 64 --svg incast.svg"
    )]
    Run(Run),
}

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("question").required(true).args(["uplinks", "gpus"])))]
pub struct Plan {
    /// Links from each ToR to the spines, after any breakout
    #[arg(long, value_name = "S")]
    pub uplinks: Option<u32>,
    /// Compare designs near 3:1, 2:1 and 1:1 for so many GPUs
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000_000))]
    pub gpus: Option<u32>,
    /// Add a design with so many of them at 1:1, and the rest at 2:1
    #[arg(long, value_name = "N", conflicts_with = "uplinks", value_parser = value_parser!(u32).range(1..))]
    pub hot_gpus: Option<u32>,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten, next_help_heading = "Hardware")]
    pub hardware: Hardware,
}

#[derive(Debug, Args)]
pub struct Run {
    /// The pattern of traffic
    #[arg(long)]
    pub workload: Workload,
    /// How many endpoints send, up to 1024 [default: 64 for incast, else 128]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub senders: Option<u16>,
    /// The bytes that each starts with [default: 1MiB for incast, else 4MiB]
    #[arg(long, value_name = "N", value_parser = some_bytes)]
    pub size: Option<u64>,
    /// How TTP deals with loss
    #[arg(long, default_value = "adaptive")]
    pub transport: Transport,
    /// Each endpoint's replay buffer, and its receive buffer
    #[arg(long, value_name = "N", default_value = "1MiB", value_parser = buffer)]
    pub window: usize,
    /// Which rack each endpoint is in
    #[arg(long, default_value = "spread")]
    pub placement: Placement,
    /// Seeds the hashes, the cables' lengths and any corruption
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Plot goodput, queues, drops, marks and pauses
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,

    /// Links from each ToR to the spines
    #[arg(long, value_name = "S", default_value_t = 16, help_heading = "Switches")]
    pub uplinks: u32,
    /// How a switch chooses among equal paths
    #[arg(long, default_value = "ecmp", help_heading = "Switches")]
    pub routing: Routing,
    /// Each port's buffer
    #[arg(long, value_name = "N", default_value = "4MiB", value_parser = buffer, help_heading = "Switches")]
    pub buffer: usize,
    /// Pause neighbours before a buffer overflows
    #[arg(long, help_heading = "Switches")]
    pub pfc: bool,
    /// Mark frames that find a longer queue
    #[arg(long, value_name = "N", default_value = "128KiB", value_parser = buffer, help_heading = "Switches")]
    pub ecn_threshold: usize,
    /// Mark none
    #[arg(long, conflicts_with = "ecn_threshold", help_heading = "Switches")]
    pub no_ecn: bool,
    /// Plant a fault
    #[arg(long, help_heading = "Switches")]
    pub fault: Option<Fault>,
    /// The chance that the bad port gets a frame corrupted
    #[arg(long, value_name = "P", default_value = "1%", value_parser = probability, requires = "fault", help_heading = "Switches")]
    pub corruption: f64,
    #[command(flatten, next_help_heading = "Hardware")]
    pub hardware: Hardware,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Routing {
    /// By a hash of the two endpoints, so each flow keeps to one path
    Ecmp,
    /// Frame by frame, to the shortest queue
    Adaptive,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Fault {
    /// The first NIC receives corrupted frames
    BadNic,
    /// The first ToR does, from that NIC
    BadDownlink,
    /// It does, from the first spine
    BadUplink,
    /// That spine does, from it
    BadSpine,
    /// The first ToR sends everything up one uplink
    PolarisedHash,
}

fn some_bytes(text: &str) -> Result<u64, String> {
    Some(size(text)?).filter(|&bytes| bytes > 0).ok_or_else(|| "expected more than 0".into())
}

fn buffer(text: &str) -> Result<usize, String> {
    match size(text)? {
        bytes @ 2048..=0x1000_0000 => Ok(bytes as usize),
        _ => Err("expected a size from 2KiB to 256MiB".into()),
    }
}
