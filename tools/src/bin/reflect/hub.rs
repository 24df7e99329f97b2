//! A hub on one UDP socket. Each address that sends a sound frame becomes a port.

use std::time::Duration;

use anyhow::Result;
use rm_proto::Port;
use rm_proto::hub::{Config, Event, Hub, Output, Signal, Status};
use rm_proto::wire::Frame;
use scaleup_tools::cli::note;
use scaleup_tools::net::Path;

use crate::args;
use crate::sockets::Sockets;

/// All 256 nodes, with room for hubs and for nodes that restart at new addresses.
const PORTS: u16 = 512;
/// UDP has no light to lose, so a peer that is quiet for this long is unplugged.
const UNPLUG_AFTER: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
struct Peer {
    path: Path,
    heard_at: Duration,
}

struct Switchboard {
    hub: Hub,
    /// By port.
    peers: Vec<Option<Peer>>,
}

pub fn run(args: &args::Hub) -> Result<()> {
    let mut config = Config::default();
    (config.ports, config.idle_interval) = (PORTS.into(), Duration::from_millis(20));
    let mut board = Switchboard { hub: Hub::new(config)?, peers: Vec::new() };
    (0..PORTS).for_each(|port| board.give(Duration::ZERO, Event::Signal(Port(port), Signal::Lost)));
    while board.hub.poll_output().is_some() {}
    let mut sockets = Sockets::bind(&[args.bind])?;
    if let Some(remote) = args.uplink {
        board.plug(Duration::ZERO, Path { remote, local: None });
    }
    loop {
        let now = sockets.now();
        sockets.receive(0, |from, frame| board.hear(now, from, frame))?;
        board.give(now, Event::Timeout);
        board.log_news();
        for port in (0..board.peers.len() as u16).map(Port) {
            let Some(Peer { path, heard_at }) = board.peers[usize::from(port.0)] else { continue };
            if now - heard_at > UNPLUG_AFTER && Some(path.remote) != args.uplink {
                board.give(now, Event::Signal(port, Signal::Lost));
                board.log_news();
                board.peers[usize::from(port.0)] = None;
            }
            sockets.transmit(0, path, |buf| board.hub.poll_transmit(now, port, buf))?;
        }
        sockets.wait(board.hub.poll_timeout())?;
    }
}

impl Switchboard {
    fn give(&mut self, now: Duration, event: Event<'_>) {
        self.hub.handle_event(now, event).expect("the port exists");
    }

    fn plug(&mut self, now: Duration, path: Path) -> Option<usize> {
        if self.peers.len() < PORTS.into() && self.peers.iter().all(Option::is_some) {
            self.peers.push(None);
        }
        let port = self.peers.iter().position(Option::is_none)?;
        self.peers[port] = Some(Peer { path, heard_at: now });
        self.give(now, Event::Signal(Port(port as u16), Signal::Healthy));
        Some(port)
    }

    fn hear(&mut self, now: Duration, path: Path, frame: &[u8]) {
        let known = self
            .peers
            .iter()
            .position(|peer| peer.is_some_and(|peer| peer.path.remote == path.remote));
        if let Some(port) =
            known.or_else(|| Frame::parse(frame).ok().and_then(|_| self.plug(now, path)))
        {
            self.peers[port] = Some(Peer { path, heard_at: now });
            self.give(now, Event::Frame(Port(port as u16), frame));
        }
    }

    fn log_news(&mut self) {
        while let Some(output) = self.hub.poll_output() {
            let (port, news) = match output {
                Output::Status(port, Status::Active) => (port, "active".into()),
                Output::Status(port, status) => {
                    let stats = self.hub.port_stats(port).unwrap_or_default();
                    (
                        port,
                        format!(
                            "{status}; {} frames in, {} corrupt",
                            stats.received, stats.damaged
                        ),
                    )
                }
                Output::Loop(port) => {
                    (port, "part of a cabling loop, whose copies are dropped".into())
                }
                _ => continue,
            };
            if let Some(peer) = self.peers[usize::from(port.0)] {
                note(format_args!("port {port} ({}): {news}", peer.path.remote));
            }
        }
    }
}
