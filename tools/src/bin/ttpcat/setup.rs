//! From flags to an endpoint.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use scaleup_io::net::{Port, UdpPort};
use scaleup_io::ttp::{self, Admission, BlockingEndpoint, Config, Encapsulation, NodeId};
use scaleup_tools::cli;
use scaleup_tools::taps::Capture;

use crate::args::{Encap, Endpoint, Medium};

/// Enough to ride out a few milliseconds in which the output is not written.
const RECEIVE_BYTES: usize = 8 << 20;
/// The most that all of a listener's streams may reserve together.
const RESERVED_BYTES: usize = 1 << 30;
/// A listener sends only its confirmation.
const ANSWER_BYTES: usize = 4 << 10;

pub struct Attachment {
    pub port: Box<dyn Port>,
    pub encapsulation: Encapsulation,
    /// The address or the interface.
    pub name: String,
}

impl Attachment {
    pub fn udp(address: SocketAddr, encapsulation: Encapsulation) -> Result<Self> {
        let port = UdpPort::bind(address).with_context(|| format!("cannot bind {address}"))?;
        Ok(Self { name: port.address().to_string(), port: Box::new(port), encapsulation })
    }

    pub fn open(medium: &Medium, bind: SocketAddr, node: NodeId) -> Result<Self> {
        let Some(name) = medium.interface.clone() else {
            let encapsulation = match medium.encap {
                None | Some(Encap::Udp) => Encapsulation::Datagram,
                Some(Encap::Ethernet) => Encapsulation::Ethernet,
            };
            return Self::udp(bind, encapsulation);
        };
        ensure!(
            medium.encap != Some(Encap::Udp),
            cli::Usage("--interface sends Ethernet frames; for --encap udp, use an address".into())
        );
        let port =
            interface(&name, node).with_context(|| format!("cannot use interface {name}"))?;
        Ok(Self { port, encapsulation: Encapsulation::Ethernet, name })
    }

    /// Records its frames, if `--pcap` asks for that. `nodes` are this end and its first peer.
    pub fn record(
        mut self,
        args: &Endpoint,
        nodes: [NodeId; 2],
        in_use: &[Option<&Path>],
    ) -> Result<(Self, Option<Capture>)> {
        let Some(path) = &args.pcap else { return Ok((self, None)) };
        let file = cli::Target::create("--pcap", path, in_use)?.start()?;
        let nodes = (self.encapsulation == Encapsulation::Datagram).then_some(nodes);
        let capture = Capture::new(file, path.display().to_string(), nodes)?;
        self.port = scaleup_tools::taps::tapped(self.port, Some(capture.clone()));
        Ok((self, Some(capture)))
    }

    pub fn sender(self, node: NodeId, args: &Endpoint) -> Result<BlockingEndpoint> {
        let mut config = Config::default();
        config.admission = Admission::Nobody;
        config.connect_timeout = Duration::from_secs(10);
        config.max_streams = 1;
        config.send_buffer = args.window;
        self.start(node, args, config)
    }

    pub fn listener(
        self,
        node: NodeId,
        args: &Endpoint,
        keep_open: bool,
    ) -> Result<BlockingEndpoint> {
        let mut config = Config::default();
        config.admission = if keep_open { Admission::Anyone } else { Admission::FirstSender };
        config.send_buffer = ANSWER_BYTES;
        config.receive_buffer = args.window.max(RECEIVE_BYTES);
        // Until one sends data, a few peers may be connected, or one on each of its three channels.
        let wanted = if keep_open { 64 } else { 4 };
        config.max_streams = (RESERVED_BYTES / config.receive_buffer).clamp(1, wanted);
        self.start(node, args, config)
    }

    fn start(self, node: NodeId, args: &Endpoint, mut config: Config) -> Result<BlockingEndpoint> {
        config.node = node;
        config.protocol.encapsulation = self.encapsulation;
        args.transport.apply(&mut config.protocol);
        let buffers = config.max_streams * (config.send_buffer + config.receive_buffer);
        cli::check_memory(buffers + buffers / 4, "--window")?;
        Ok(ttp::Endpoint::with_port(self.port, config)?.into_blocking())
    }
}

#[cfg(target_os = "linux")]
fn interface(name: &str, node: NodeId) -> Result<Box<dyn Port>> {
    Ok(Box::new(ttp::ethernet_port(name, node)?))
}

#[cfg(not(target_os = "linux"))]
fn interface(_name: &str, _node: NodeId) -> Result<Box<dyn Port>> {
    anyhow::bail!("raw Ethernet needs Linux")
}

/// A capture that cannot be written stops the endpoint, so its error is the cause of any other.
pub fn conclude(capture: Option<Capture>, result: Result<()>) -> Result<()> {
    capture.iter().try_for_each(Capture::check).and(result)
}
