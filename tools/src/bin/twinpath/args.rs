use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser};
use scaleup_tools::cli::{address, duration, size, timeout};

/// Moves a byte stream over two UDP paths, and loses nothing when one is cut.
///
/// The protocol has no authentication or encryption: use it on trusted networks only.
#[derive(Debug, Parser)]
#[command(
    name = "twinpath",
    version,
    after_help = "Examples:
  twinpath demo
  twinpath listen --bind 127.0.0.1:4300 --bind 127.0.0.1:4301 > copy
  twinpath send --peer 127.0.0.1:4300 --peer 127.0.0.1:4301 original"
)]
pub enum Command {
    /// Run both ends over UDP loopback, cut the working path halfway, and say what happened
    #[command(after_help = "Example:\n  twinpath demo --size 256MiB --json")]
    Demo(Demo),
    /// Write what a sender sends to stdout
    #[command(
        after_help = "Example:\n  twinpath listen --bind 127.0.0.1:4300 --bind 127.0.0.1:4301 > copy"
    )]
    Listen(Listen),
    /// Send a file, and succeed once the listener has it all
    #[command(
        after_help = "Example:\n  twinpath send --peer 127.0.0.1:4300 --peer 127.0.0.1:4301 original"
    )]
    Send(Send),
}

#[derive(Debug, Args)]
pub struct Demo {
    /// How many random bytes to send, at least 4MiB
    #[arg(long, value_name = "N", default_value = "64MiB", value_parser = demo_size)]
    pub size: u64,
    /// Seeds the random bytes
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Debug, Args)]
pub struct Listen {
    /// A UDP address to listen on. Give it twice: the working path, then the standby
    #[arg(long, value_name = "ADDR", value_parser = address, default_values = ["127.0.0.1:4300", "127.0.0.1:4301"])]
    pub bind: Vec<SocketAddr>,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Debug, Args)]
pub struct Send {
    /// What to send; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// The listener's UDP address. Give it twice: the working path, then the standby
    #[arg(long, value_name = "ADDR", value_parser = address, default_values = ["127.0.0.1:4300", "127.0.0.1:4301"])]
    pub peer: Vec<SocketAddr>,
    #[command(flatten)]
    pub link: Link,
}

#[derive(Debug, Args)]
pub struct Link {
    /// Send on both paths (1+1), so that a cut needs no replay
    #[arg(long)]
    pub one_plus_one: bool,
    /// Go back to the working path once it has been healthy for this long
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration)]
    pub wait_to_restore: Duration,
    /// Give up once both paths have been down for this long
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = timeout)]
    pub timeout: Duration,
}

/// With less, the whole stream could be past the path before the cut.
fn demo_size(text: &str) -> Result<u64, String> {
    Some(size(text)?)
        .filter(|&bytes| bytes >= 4 << 20)
        .ok_or_else(|| "expected at least 4MiB".into())
}
