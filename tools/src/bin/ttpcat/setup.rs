//! From flags to a driver.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use scaleup_tools::cli;
use scaleup_tools::net::{Port, UdpPort};
use scaleup_tools::ttp::{Capture, Driver};
use ttpoe::{Capacity, Encapsulation, NodeId, PacketSlot};

use crate::args::{Encap, Endpoint, Medium};

/// Enough to ride out a few milliseconds in which the output is not written.
const RECEIVE_BYTES: usize = 8 << 20;

pub struct Attachment {
    port: Box<dyn Port>,
    encapsulation: Encapsulation,
    /// The address or the interface.
    pub name: String,
}

impl Attachment {
    pub fn udp(address: SocketAddr, encapsulation: Encapsulation) -> Result<(Self, SocketAddr)> {
        let port = UdpPort::bind(address).with_context(|| format!("cannot bind {address}"))?;
        let address = port.address();
        Ok((Self { port: Box::new(port), encapsulation, name: address.to_string() }, address))
    }

    pub fn open(medium: &Medium, bind: SocketAddr, node: NodeId) -> Result<Self> {
        let Some(name) = medium.interface.clone() else {
            let encapsulation = match medium.encap {
                None | Some(Encap::Udp) => Encapsulation::Datagram,
                Some(Encap::Ethernet) => Encapsulation::Ethernet,
            };
            return Ok(Self::udp(bind, encapsulation)?.0);
        };
        ensure!(
            medium.encap != Some(Encap::Udp),
            cli::Usage("--interface sends Ethernet frames; for --encap udp, use an address".into())
        );
        let port =
            interface(&name, node).with_context(|| format!("cannot use interface {name}"))?;
        Ok(Self { port, encapsulation: Encapsulation::Ethernet, name })
    }

    pub fn drive(self, node: NodeId, args: &Endpoint) -> Result<Driver> {
        let (mut config, window) = (args.transport.config(), args.window);
        config.encapsulation = self.encapsulation;
        // The input may pause for any time, so only keepalives can tell that a peer has gone.
        config.idle_timeout = None;
        // A thread that loses its turn on the processor is not a lost frame.
        config.min_replay_timeout = Duration::from_millis(5);
        let receive_bytes = window.max(RECEIVE_BYTES);
        let slots = PacketSlot::count_for(window) + PacketSlot::count_for(receive_bytes);
        cli::check_memory(slots * size_of::<PacketSlot>(), "--window")?;
        Driver::new(
            self.port,
            node,
            config,
            Capacity { links: 64, replay_bytes: window, receive_bytes },
        )
    }
}

#[cfg(target_os = "linux")]
fn interface(name: &str, node: NodeId) -> Result<Box<dyn Port>> {
    use ttpoe::wire::{ETHERTYPE, MacAddress};
    let addresses = [MacAddress::of(node).0, MacAddress::GATEWAY_ADVERTS.0];
    Ok(Box::new(scaleup_tools::net::EthernetPort::open(name, ETHERTYPE, &addresses)?))
}

#[cfg(not(target_os = "linux"))]
fn interface(_name: &str, _node: NodeId) -> Result<Box<dyn Port>> {
    anyhow::bail!("raw Ethernet needs Linux")
}

pub fn capture(args: &Endpoint, in_use: &[Option<&Path>]) -> Result<Option<Capture>> {
    let start = |path: &Path| {
        Capture::new(
            cli::Target::create("--pcap", path, in_use)?.start()?,
            path.display().to_string(),
        )
    };
    args.pcap.as_deref().map(start).transpose()
}

/// Passes `result` on. If it is an error, peers are first told, so that they need not time out.
pub fn abort_on_error<T>(driver: &mut Driver, result: Result<T>) -> Result<T> {
    if result.is_err() {
        for link in driver.endpoint.links().collect::<Vec<_>>() {
            driver.endpoint.abort(link);
        }
        // The first error is the one to report.
        let _ = driver.transmit();
    }
    result
}
