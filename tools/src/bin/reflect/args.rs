use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum, value_parser};
use rm_proto::NodeId;
use rm_proto::node::Region;
use scaleup_tools::cli::{address, duration, probability, size, timeout};

use crate::command::number;

/// Reflective memory: a write at one node appears at every other.
///
/// The protocol has no authentication or encryption: use it on trusted networks only.
#[derive(Debug, Parser)]
#[command(
    name = "reflect",
    version,
    after_help = "Examples:
  reflect demo --nodes 16 --topology dual --loss 1%
  reflect hub --bind 127.0.0.1:4400
  reflect node --hub 127.0.0.1:4400 --id 1"
)]
pub enum Command {
    /// Simulate concurrent writers, a node that fails and one that joins late
    #[command(after_help = "Example:\n  reflect demo --nodes 16 --topology ring --loss 1% --json")]
    Demo(Demo),
    /// Pass each UDP peer's frames to all the others
    #[command(after_help = "Example:\n  reflect hub --bind 127.0.0.1:4401 --uplink 127.0.0.1:4400")]
    Hub(Hub),
    /// Keep a mirror, and take commands from stdin
    #[command(after_help = "Commands, one a line. Numbers are decimal, or hex after 0x:
  write OFFSET HEX        Write bytes
  read OFFSET LEN         Print bytes as one line of hex
  sync [PEERS]            Print `synced` once this node and those that it hears have each other's
                          writes. With PEERS, it must hear at least that many
  event KIND DATA [NODE]  Send an event of kind 1 to 4, to one node or all
  event                   Print a waiting event as KIND DATA SENDER, or `none`
  ring                    Print `intact` or `broken`
  status                  Print one line of JSON

Example:
  printf 'write 0x10 c0ffee\\nsync\\nread 0x10 3\\n' | reflect node --hub 127.0.0.1:4400 --id 1")]
    Node(Node),
}

#[derive(Debug, Args)]
pub struct Demo {
    /// How many nodes, from 2 to 256
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u16).range(2..=256))]
    pub nodes: u16,
    /// How they are cabled
    #[arg(long, value_enum, default_value_t = Topology::Star, ignore_case = true)]
    pub topology: Topology,
    /// The chance that a frame is lost, on each wire
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability, allow_negative_numbers = true)]
    pub loss: f64,
    /// Seeds the writes and the losses
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Topology {
    /// Each node passes frames to the next
    Ring,
    /// A tree of 8-port hubs
    Star,
    /// Two such trees, of which one fails
    Dual,
}

#[derive(Debug, Args)]
pub struct Hub {
    /// The UDP address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4400", value_parser = address)]
    pub bind: SocketAddr,
    /// Another hub, to become a port of
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub uplink: Option<SocketAddr>,
}

#[derive(Debug, Args)]
pub struct Node {
    /// This node's own number, from 0 to 255
    #[arg(long, value_name = "N")]
    pub id: u8,
    /// The hub's UDP address. Give it twice for a redundant pair
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4400", value_parser = address)]
    pub hub: Vec<SocketAddr>,
    /// The UDP address to listen on, as in a ring
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub bind: Option<SocketAddr>,
    /// The next node in a ring
    #[arg(long, value_name = "ADDR", value_parser = address, requires = "bind", conflicts_with = "hub")]
    pub next: Option<SocketAddr>,
    /// The bytes of memory, from 4KiB to 256MiB
    #[arg(long, value_name = "N", default_value = "1MiB", value_parser = bytes)]
    pub size: usize,
    /// A region that only one node may write. Repeat it, and give the same at every node
    #[arg(long, value_name = "OFFSET:LEN:NODE", value_parser = region)]
    pub region: Vec<Region>,
    /// A node that is not heard for this long is silent. The other timers follow from it
    #[arg(long, value_name = "TIME", default_value = "250ms", value_parser = silent_after)]
    pub silent_after: Duration,
    /// A command fails once it has waited this long
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = timeout)]
    pub timeout: Duration,
    /// Go on mirroring after the end of stdin
    #[arg(long)]
    pub stay: bool,
    /// Serve the memory in this file, such as /dev/shm/reflect, for other processes to map. Implies
    /// --stay
    #[arg(long, value_name = "FILE")]
    pub mirror: Option<PathBuf>,
}

fn bytes(text: &str) -> Result<usize, String> {
    number(text).or_else(|_| size(text).map(|size| size.try_into().unwrap_or(usize::MAX)))
}

fn region(text: &str) -> Result<Region, String> {
    let [start, len, owner] = text.split(':').collect::<Vec<_>>()[..] else {
        return Err("expected OFFSET:LEN:NODE, such as 0x1000:4KiB:3".into());
    };
    let owner = NodeId(number(owner).map_err(|_| "expected a node from 0 to 255")?);
    Ok(Region { start: bytes(start)?, len: bytes(len)?, owner })
}

fn silent_after(text: &str) -> Result<Duration, String> {
    let range = Duration::from_millis(10)..=Duration::from_hours(1);
    Some(duration(text)?)
        .filter(|time| range.contains(time))
        .ok_or_else(|| "expected from 10ms to 1h".into())
}
