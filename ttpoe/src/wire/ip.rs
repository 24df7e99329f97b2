//! IP headers and checksums.

use core::net::{Ipv4Addr, Ipv6Addr};

use zerocopy::IntoBytes;

use super::layout::{Ipv4, Ipv6, PROTOCOL_UDP};
use super::{Ecn, IP_PROTOCOL, ParseError};

const HOP_LIMIT: u8 = 9;

impl Ipv4 {
    const NO_OPTIONS: u8 = 0x45;
    const DONT_FRAGMENT: u16 = 0x4000;
    const FRAGMENT_BITS: u16 = 0x3FFF;

    pub fn new(
        source: Ipv4Addr,
        destination: Ipv4Addr,
        protocol: u8,
        ecn: Ecn,
        payload_len: usize,
    ) -> Self {
        let mut header = Self {
            version_and_words: Self::NO_OPTIONS,
            traffic_class: ecn as u8,
            total_len: ((size_of::<Self>() + payload_len) as u16).into(),
            identification: 0.into(),
            fragment: Self::DONT_FRAGMENT.into(),
            time_to_live: HOP_LIMIT,
            protocol,
            checksum: 0.into(),
            source: source.octets(),
            destination: destination.octets(),
        };
        header.checksum = checksum(sum(header.as_bytes())).into();
        header
    }

    pub fn check(&self) -> Result<(), ParseError> {
        if self.version_and_words != Self::NO_OPTIONS
            || self.fragment.get() & Self::FRAGMENT_BITS != 0
        {
            return Err(ParseError::NotTtp);
        }
        match checksum(sum(self.as_bytes())) {
            0 => Ok(()),
            _ => Err(ParseError::BadChecksum),
        }
    }

    /// Zero if a datagram, from its UDP header on, already holds the right checksum. If it has a
    /// `tail`, its `head` must be of even length.
    pub fn udp_checksum(&self, head: &[u8], tail: &[u8]) -> u16 {
        let pseudo_header = sum(&self.source)
            + sum(&self.destination)
            + u32::from(PROTOCOL_UDP)
            + (head.len() + tail.len()) as u32;
        checksum(pseudo_header + sum(head) + sum(tail))
    }
}

impl Ipv6 {
    pub fn new(source: Ipv6Addr, destination: Ipv6Addr, payload_len: usize) -> Self {
        Self {
            version_class_and_flow: (6 << 28).into(),
            payload_len: (payload_len as u16).into(),
            next_header: IP_PROTOCOL,
            hop_limit: HOP_LIMIT,
            source: source.octets(),
            destination: destination.octets(),
        }
    }
}

/// Cannot overflow, since a 16-bit length field bounds `bytes`.
fn sum(bytes: &[u8]) -> u32 {
    let (words, odd) = bytes.as_chunks::<2>();
    let words: u32 = words.iter().map(|&word| u32::from(u16::from_be_bytes(word))).sum();
    words + odd.first().map_or(0, |&byte| u32::from(byte) << 8)
}

fn checksum(sum: u32) -> u16 {
    let fold = |sum: u32| (sum & 0xFFFF) + (sum >> 16);
    !(fold(fold(sum)) as u16)
}
