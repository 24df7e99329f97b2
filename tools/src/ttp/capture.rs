use std::fs::File;
use std::io::BufWriter;
use std::net::Ipv4Addr;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use pcap_file::pcap::{PcapPacket, PcapWriter};
use ttpoe::wire::{Body, Ecn, Frame, MacAddress, Packet};
use ttpoe::{MAX_FRAME_LEN, NodeId};

/// Writes frames to a pcap file.
#[derive(Debug)]
pub struct Capture {
    writer: PcapWriter<BufWriter<File>>,
    name: String,
}

impl Capture {
    /// Starts a capture in `file`, which errors call `name`.
    pub fn new(file: File, name: String) -> Result<Self> {
        let writer = PcapWriter::new(BufWriter::new(file))
            .with_context(|| format!("cannot write {name}"))?;
        Ok(Self { writer, name })
    }

    pub(super) fn frame(&mut self, frame: &[u8]) -> Result<()> {
        let packet = PcapPacket::new(UNIX_EPOCH.elapsed()?, frame.len() as u32, frame)?;
        self.writer.write_packet(&packet).with_context(|| format!("cannot write {}", self.name))?;
        Ok(())
    }

    /// Records a datagram in the frame that the reference module would use, with node N at
    /// 10.0.0.N. One that is not TTPoE is left out.
    pub(super) fn datagram(
        &mut self,
        from: NodeId,
        to: NodeId,
        ecn: Ecn,
        datagram: &[u8],
    ) -> Result<()> {
        let Ok(packet) = Packet::parse(datagram) else { return Ok(()) };
        let address = |node: NodeId| Ipv4Addr::from_bits(10 << 24 | node.get());
        let body = Body::Udp { source: address(from), destination: address(to), ecn, packet };
        let mut buf = [0; MAX_FRAME_LEN];
        let len = Frame { source: MacAddress::of(from), destination: MacAddress::of(to), body }
            .emit(&mut buf)?;
        self.frame(&buf[..len])
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.writer.flush().with_context(|| format!("cannot write {}", self.name))
    }
}
