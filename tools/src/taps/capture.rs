use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail};
use pcap_file::pcap::{PcapPacket, PcapWriter};
use scaleup_io::net::{Batch, Port};
use ttpoe::wire::{Body, Ecn, Frame, MacAddress, Packet};
use ttpoe::{MAX_FRAME_LEN, NodeId};

use super::Tap;

/// Writes TTPoE frames to a pcap file. Its clones write to the same one.
#[derive(Debug, Clone)]
pub struct Capture(Arc<Mutex<Recorder>>);

#[derive(Debug)]
struct Recorder {
    writer: PcapWriter<BufWriter<File>>,
    name: String,
    /// Bare datagrams name no nodes, so they are recorded with these.
    nodes: Option<Nodes>,
    failure: Option<String>,
}

#[derive(Debug)]
struct Nodes {
    own: NodeId,
    next: u32,
    peers: HashMap<SocketAddr, NodeId>,
}

impl Capture {
    /// Starts a capture in `file`, which errors call `name`. For bare datagrams, `nodes` has this end's
    /// ID and the first peer's. Later peers get the IDs after it.
    pub fn new(file: File, name: String, nodes: Option<[NodeId; 2]>) -> Result<Self> {
        let writer = PcapWriter::new(BufWriter::new(file))
            .with_context(|| format!("cannot write {name}"))?;
        let nodes = nodes.map(|[own, peer]| Nodes { own, next: peer.get(), peers: HashMap::new() });
        Ok(Self(Arc::new(Mutex::new(Recorder { writer, name, nodes, failure: None }))))
    }

    /// Fails if any frame could not be written.
    pub fn check(&self) -> Result<()> {
        match &self.0.lock().expect("recording does not panic").failure {
            Some(failure) => bail!("{failure}"),
            None => Ok(()),
        }
    }

    fn record(&self, batch: Batch<'_>, is_outgoing: bool) {
        let recorder = &mut *self.0.lock().expect("recording does not panic");
        if let Err(error) = recorder.write(batch, is_outgoing) {
            recorder.failure.get_or_insert(format!("cannot write {}: {error:#}", recorder.name));
        }
    }
}

impl Tap for Capture {
    fn send(&mut self, batch: Batch<'_>, port: &mut dyn Port) -> io::Result<()> {
        port.send(batch).map(|()| self.record(batch, true))
    }

    fn recv(
        &mut self,
        most: usize,
        deliver: &mut dyn FnMut(Batch<'_>),
        port: &mut dyn Port,
    ) -> io::Result<bool> {
        let has_more = port.recv(most, &mut |batch| {
            self.record(batch, false);
            deliver(batch);
        });
        self.check().map_err(io::Error::other).and(has_more)
    }
}

impl Recorder {
    fn write(&mut self, batch: Batch<'_>, is_outgoing: bool) -> Result<()> {
        let mut buf = [0; MAX_FRAME_LEN];
        for mut frame in batch.frames() {
            if let Some((nodes, path)) = self.nodes.as_mut().zip(batch.path) {
                let Ok(packet) = Packet::parse(frame) else { continue };
                let peer = nodes.at(path.remote);
                let (from, to) = if is_outgoing { (nodes.own, peer) } else { (peer, nodes.own) };
                let len = as_the_module_would(from, to, Ecn::from_bits(batch.ecn), packet)
                    .emit(&mut buf)?;
                frame = &buf[..len];
            }
            self.writer.write_packet(&PcapPacket::new(
                UNIX_EPOCH.elapsed()?,
                frame.len() as u32,
                frame,
            )?)?;
        }
        Ok(self.writer.flush()?)
    }
}

impl Nodes {
    fn at(&mut self, address: SocketAddr) -> NodeId {
        *self.peers.entry(address).or_insert_with(|| {
            self.next += u32::from(self.next == self.own.get()) + 1;
            NodeId::new(self.next - 1).unwrap_or(NodeId::MAX)
        })
    }
}

/// The frame that the reference module would use, with node N at 10.0.0.N.
fn as_the_module_would(from: NodeId, to: NodeId, ecn: Ecn, packet: Packet<'_>) -> Frame<'_> {
    let address = |node: NodeId| Ipv4Addr::from_bits(10 << 24 | node.get());
    let body = Body::Udp { source: address(from), destination: address(to), ecn, packet };
    Frame { source: MacAddress::of(from), destination: MacAddress::of(to), body }
}
