use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use scaleup_tools::cli::{address, probability, size};
use scaleup_tools::transport::Transport;
use ttpoe::{NodeId, Vc};

/// Moves a byte stream over the Tesla Transport Protocol.
///
/// The protocol has no authentication or encryption: use it on trusted networks only.
#[derive(Debug, Parser)]
#[command(
    name = "ttpcat",
    version,
    after_help = "Examples:
  ttpcat loopback --loss 1%
  ttpcat listen --bind 127.0.0.1:4200 > copy
  ttpcat send --peer 127.0.0.1:4200 original"
)]
pub enum Command {
    /// Send data between two endpoints over UDP loopback, and check that it arrives intact
    #[command(after_help = "Example:\n  ttpcat loopback --size 1GiB --loss 1% --json")]
    Loopback(Loopback),
    /// Write what a peer sends to stdout
    #[command(after_help = "Example:\n  ttpcat listen --bind 127.0.0.1:4200 > copy")]
    Listen(Listen),
    /// Send a file to a peer, and succeed once the peer has it all
    #[command(after_help = "Example:\n  ttpcat send --peer 127.0.0.1:4200 original")]
    Send(Send),
}

#[derive(Debug, Args)]
pub struct Loopback {
    /// What to send; - is standard input [default: random bytes]
    pub file: Option<PathBuf>,
    /// How many random bytes to send
    #[arg(long, value_name = "N", default_value = "64MiB", value_parser = size, conflicts_with = "file")]
    pub size: u64,
    /// Save what arrives
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// The chance that a frame is lost, in each direction: 0.01 or 1%
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability)]
    pub loss: f64,
    /// The chance that a frame is passed by the next
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability)]
    pub reorder: f64,
    /// The chance that a frame is sent twice
    #[arg(long, value_name = "P", default_value = "0", value_parser = probability)]
    pub duplicate: f64,
    /// Seeds the random bytes and the faults
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub endpoint: Endpoint,
}

#[derive(Debug, Args)]
pub struct Listen {
    /// The UDP address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4200", value_parser = address, conflicts_with = "interface")]
    pub bind: SocketAddr,
    /// Carry on after a link closes. Streams that overlap are written as they arrive
    #[arg(long)]
    pub keep_open: bool,
    /// This node's ID
    #[arg(long, value_name = "N", default_value = "2", value_parser = node)]
    pub node: NodeId,
    #[command(flatten)]
    pub medium: Medium,
    #[command(flatten)]
    pub endpoint: Endpoint,
}

#[derive(Debug, Args)]
pub struct Send {
    /// What to send; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// The peer's UDP address
    #[arg(long, value_name = "ADDR", value_parser = address, required_unless_present = "interface", conflicts_with = "interface")]
    pub peer: Option<SocketAddr>,
    /// The UDP address to send from [default: any port]
    #[arg(long, value_name = "ADDR", value_parser = address, conflicts_with = "interface")]
    pub bind: Option<SocketAddr>,
    /// The virtual channel: 0 and 1 are for requests, 2 for bulk data
    #[arg(long, value_name = "N", default_value = "2", value_parser = vc)]
    pub vc: Vc,
    /// This node's ID
    #[arg(long, value_name = "N", default_value = "1", value_parser = node)]
    pub node: NodeId,
    /// The peer's node ID
    #[arg(long, value_name = "N", default_value = "2", value_parser = node)]
    pub peer_node: NodeId,
    #[command(flatten)]
    pub medium: Medium,
    #[command(flatten)]
    pub endpoint: Endpoint,
}

#[derive(Debug, Args)]
pub struct Medium {
    /// What each UDP datagram holds [default: udp]
    #[arg(long, value_enum)]
    pub encap: Option<Encap>,
    /// Send Ethernet frames on this network interface in place of UDP (Linux, with CAP_NET_RAW)
    #[arg(long, value_name = "NAME")]
    pub interface: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Encap {
    /// The transport header and the data, as in the reference module's UDP form
    Udp,
    /// A whole Ethernet frame, as QEMU's socket network sends
    Ethernet,
}

#[derive(Debug, Args)]
pub struct Endpoint {
    /// Record the frames sent and received
    #[arg(long, value_name = "FILE")]
    pub pcap: Option<PathBuf>,
    /// The size of the replay buffer, which limits the data in flight, from 1KiB to 1GiB
    #[arg(long, value_name = "N", default_value = "256KiB", value_parser = window)]
    pub window: usize,
    /// How to deal with loss and congestion
    #[arg(long, value_enum, default_value = "adaptive")]
    pub transport: Transport,
}

fn node(text: &str) -> Result<NodeId, &'static str> {
    let number = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    };
    number.ok().and_then(NodeId::new).ok_or("expected a number from 0 to 16777215 (0xffffff)")
}

fn vc(text: &str) -> Result<Vc, &'static str> {
    text.parse::<u8>().ok().and_then(|number| number.try_into().ok()).ok_or("expected 0, 1 or 2")
}

fn window(text: &str) -> Result<usize, String> {
    match size(text)? {
        bytes @ 1024..=0x4000_0000 => Ok(bytes as usize),
        _ => Err("expected a size from 1KiB to 1GiB".into()),
    }
}
