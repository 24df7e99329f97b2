//! The headers as they lie in a frame.

use zerocopy::network_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

pub(super) const ETHERTYPE_IPV4: u16 = 0x0800;
pub(super) const ETHERTYPE_IPV6: u16 = 0x86DD;
pub(super) const PROTOCOL_UDP: u8 = 17;

/// Writes a header at the start of `buf`, which must hold it, and returns the rest.
#[inline]
pub(super) fn put<T: IntoBytes + Immutable>(buf: &mut [u8], header: T) -> &mut [u8] {
    let (bytes, rest) = buf.split_at_mut(size_of::<T>());
    bytes.copy_from_slice(header.as_bytes());
    rest
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Ethernet {
    pub destination: [u8; 6],
    pub source: [u8; 6],
    pub ethertype: U16,
}

/// Stands where the IPv4 header would, and is as long.
#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Raw {
    pub header_words: u8,
    pub flags: u8,
    pub total_len: U16,
    pub filler: [u8; 16],
}

impl Raw {
    pub const VIA_GATEWAY: u8 = 0x80;
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Ipv4 {
    pub version_and_words: u8,
    pub traffic_class: u8,
    pub total_len: U16,
    pub identification: U16,
    pub fragment: U16,
    pub time_to_live: u8,
    pub protocol: u8,
    pub checksum: U16,
    pub source: [u8; 4],
    pub destination: [u8; 4],
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Ipv6 {
    pub version_class_and_flow: U32,
    pub payload_len: U16,
    pub next_header: u8,
    pub hop_limit: u8,
    pub source: [u8; 16],
    pub destination: [u8; 16],
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Udp {
    pub source_port: U16,
    pub destination_port: U16,
    pub len: U16,
    pub checksum: U16,
}

/// Stands where the UDP header would. Its length counts from its own first byte.
#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Shim {
    pub source: [u8; 3],
    pub destination: [u8; 3],
    pub len: U16,
}

/// Replaces the shim and transport header in a gateway's own messages.
#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Gateway {
    pub subject: [u8; 6],
    pub len: U16,
    pub kind: u8,
    pub zone: u8,
}

impl Gateway {
    /// Too short for link traffic, which is how the two are told apart.
    pub const LEN: u16 = 2;
    pub const ADVERT: u8 = 2;
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Transport {
    pub opcode: u8,
    pub vc: u8,
    /// Six bytes that the reference module never sets, where the tag goes; the version; and the
    /// byte that says whether there is a tag.
    pub tag_version_mark: U64,
    pub tx_id: U32,
    pub rx_id: U32,
}

impl Transport {
    /// The reference module leaves old memory in the two bits above the opcode.
    pub const OPCODE_MASK: u8 = 0x3F;
    /// A PAYLOAD in which [`Ack`] comes before the data.
    pub const PAYLOAD_WITH_ACK: u8 = 32;
    pub const TAGGED: u8 = 0xA7;
    pub const RAW_VERSION: u8 = 0;
    pub const UDP_VERSION: u8 = 0x20;
}

#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
pub(super) struct Ack {
    pub serial: U32,
    pub id: U32,
    pub marks: U16,
    pub zero: u8,
    pub window: u8,
}
