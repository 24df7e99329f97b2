//! The commonest frame, raw and from node to node, read and written a word at a time.
//!
//! The results are those of [`Frame`](super::Frame)'s methods, for a third of the instructions.

use zerocopy::network_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::layout::{Raw, Shim, Transport, put};
use super::{Data, ETHERTYPE, EmitError, MIN_FRAME_LEN, MacAddress, NodeId, Packet};

/// The Ethernet header, the raw header and the shim.
#[derive(FromBytes, IntoBytes, KnownLayout, Immutable, Unaligned)]
#[repr(C)]
struct Head {
    /// The destination MAC address and the first two bytes of the source's.
    destination: U64,
    /// The rest of the source's, the EtherType, the header's length in words, and the flags.
    source_and_type: U64,
    /// The total length, and two bytes of filler.
    total_len: U32,
    filler: [u8; 14],
    /// The source node, the destination node and the length.
    shim: U64,
}

const RAW_WORDS: u64 = size_of::<Raw>() as u64 / 4;

#[cfg_attr(not(target_os = "none"), inline(always))]
fn mac_bits(node: NodeId) -> u64 {
    let [a, b, c, ..] = MacAddress::of(node).0;
    u64::from_be_bytes([0, 0, a, b, c, 0, 0, 0]) | u64::from(node.get())
}

/// The sender and packet of a frame, if it is of this kind, valid, and for `receiver`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn parse_direct(bytes: &[u8], receiver: NodeId) -> Option<(NodeId, Packet<'_>)> {
    let (head, rest) = Head::ref_from_prefix(bytes).ok()?;
    let word = head.source_and_type.get();
    let type_and_gateway_flag = word as u32 & (0xFFFF_0000 | u32::from(Raw::VIA_GATEWAY));
    if head.destination.get() >> 16 != mac_bits(receiver)
        || type_and_gateway_flag != u32::from(ETHERTYPE) << 16
    {
        return None;
    }
    let len = usize::from(head.shim.get() as u16).checked_sub(size_of::<Shim>())?;
    Some((NodeId::from_low_bits((word >> 32) as u32), Packet::parse(rest.get(..len)?).ok()?))
}

/// Writes a frame, which goes to `gateway` if there is one, and returns how many bytes it wrote.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(crate) fn emit_direct(
    source: NodeId,
    destination: NodeId,
    gateway: Option<MacAddress>,
    packet: &Packet<'_>,
    data: Data,
    buf: &mut [u8],
) -> Result<usize, EmitError> {
    let packet_len = packet.checked_len()?;
    let needed = (size_of::<Head>() + packet_len).max(MIN_FRAME_LEN) - data.omitted(packet).len();
    let frame = buf.get_mut(..needed).ok_or(EmitError::BufferTooSmall { needed })?;
    let shim_len = size_of::<Shim>() + packet_len;
    let (next_hop, flags) = match gateway {
        Some(MacAddress([a, b, c, d, e, f])) => {
            (u64::from_be_bytes([0, 0, a, b, c, d, e, f]), Raw::VIA_GATEWAY)
        }
        None => (mac_bits(destination), 0),
    };
    let head = Head {
        destination: (next_hop << 16 | mac_bits(source) >> 32).into(),
        source_and_type: (mac_bits(source) << 32
            | u64::from(ETHERTYPE) << 16
            | RAW_WORDS << 8
            | u64::from(flags))
        .into(),
        total_len: (((size_of::<Raw>() + shim_len) as u32) << 16).into(),
        filler: [0; 14],
        shim: (u64::from(source.get()) << 40
            | u64::from(destination.get()) << 16
            | shim_len as u64)
            .into(),
    };
    packet.fill(Transport::RAW_VERSION, data, put(frame, head));
    Ok(needed)
}
