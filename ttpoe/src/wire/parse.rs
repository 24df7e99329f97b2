use zerocopy::{FromBytes, Immutable, KnownLayout};

use super::layout::{
    ETHERTYPE_IPV4, ETHERTYPE_IPV6, Ethernet, Gateway, Ipv4, Ipv6, PROTOCOL_UDP, Raw, Shim, Udp,
};
use super::{
    Body, ETHERTYPE, Ecn, Frame, GatewayNotice, Header, IP_PROTOCOL, MacAddress, NodeId, Opcode,
    Packet, ParseError, Tunnel, UDP_PORT,
};

impl<'a> Frame<'a> {
    /// Parses an Ethernet frame. Padding, and fields that the reference module leaves unset, are
    /// ignored. IPv4 and UDP checksums are checked.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ParseError> {
        Self::parse_with(bytes, tunnelled)
    }

    /// As `parse`, but gives `None` for a frame between gateways. No node is sent those, so
    /// firmware need not link their parser.
    pub(crate) fn parse_at_node(bytes: &'a [u8]) -> Result<Option<Self>, ParseError> {
        let mut is_tunnelled = false;
        let frame = Self::parse_with(bytes, |_, _| {
            is_tunnelled = true;
            Err(ParseError::NotTtp)
        });
        if is_tunnelled { Ok(None) } else { frame.map(Some) }
    }

    fn parse_with(bytes: &'a [u8], tunnelled: impl ParseTunnelled<'a>) -> Result<Self, ParseError> {
        let (ethernet, rest) = split::<Ethernet>(bytes)?;
        let body = match ethernet.ethertype.get() {
            ETHERTYPE => raw(rest)?,
            ETHERTYPE_IPV4 => ipv4(rest, tunnelled)?,
            ETHERTYPE_IPV6 => ipv6(rest, tunnelled)?,
            _ => return Err(ParseError::NotTtp),
        };
        Ok(Self {
            source: MacAddress(ethernet.source),
            destination: MacAddress(ethernet.destination),
            body,
        })
    }
}

trait ParseTunnelled<'a>: FnOnce(Tunnel, &'a [u8]) -> Result<Body<'a>, ParseError> {}

impl<'a, F: FnOnce(Tunnel, &'a [u8]) -> Result<Body<'a>, ParseError>> ParseTunnelled<'a> for F {}

fn raw(bytes: &[u8]) -> Result<Body<'_>, ParseError> {
    let (raw, rest) = split::<Raw>(bytes)?;
    if let Some(message) = gateway_message(rest) {
        return match message.kind {
            Gateway::ADVERT => {
                Ok(Body::Advert { gateway: MacAddress(message.subject), zone: message.zone })
            }
            kind => Err(ParseError::UnknownOpcode(kind)),
        };
    }
    let (source, destination, packet) = shimmed(rest)?;
    let via_gateway = raw.flags & Raw::VIA_GATEWAY != 0;
    // A real OPEN_NACK to node 0 has no payload.
    let answers_advert = via_gateway
        && destination.get() == 0
        && packet.header.opcode == Opcode::OpenNack
        && !packet.payload.is_empty();
    Ok(if answers_advert {
        Body::AdvertAnswer { node: source }
    } else {
        Body::Raw { source, destination, via_gateway, packet }
    })
}

fn ipv4<'a>(bytes: &'a [u8], tunnelled: impl ParseTunnelled<'a>) -> Result<Body<'a>, ParseError> {
    let (ip, rest) = split::<Ipv4>(bytes)?;
    let (source, destination) = (ip.source.into(), ip.destination.into());
    match ip.protocol {
        IP_PROTOCOL => {
            ip.check()?;
            tunnelled(Tunnel::V4 { source, destination }, rest)
        }
        PROTOCOL_UDP => Ok(Body::Udp {
            source,
            destination,
            ecn: Ecn::from_bits(ip.traffic_class),
            packet: udp(ip, rest)?,
        }),
        _ => Err(ParseError::NotTtp),
    }
}

fn udp<'a>(ip: &Ipv4, bytes: &'a [u8]) -> Result<Packet<'a>, ParseError> {
    let (udp, _) = split::<Udp>(bytes)?;
    if udp.destination_port != UDP_PORT {
        return Err(ParseError::NotTtp);
    }
    ip.check()?;
    let datagram = stated_part(bytes, udp.len.get())?;
    if udp.checksum != 0 && ip.udp_checksum(datagram, &[]) != 0 {
        return Err(ParseError::BadChecksum);
    }
    Packet::parse(&datagram[size_of::<Udp>()..])
}

fn ipv6<'a>(bytes: &'a [u8], tunnelled: impl ParseTunnelled<'a>) -> Result<Body<'a>, ParseError> {
    let (ip, rest) = split::<Ipv6>(bytes)?;
    if ip.next_header != IP_PROTOCOL {
        return Err(ParseError::NotTtp);
    }
    tunnelled(Tunnel::V6 { source: ip.source.into(), destination: ip.destination.into() }, rest)
}

fn tunnelled(tunnel: Tunnel, bytes: &[u8]) -> Result<Body<'_>, ParseError> {
    let Some(&Gateway { subject, kind, zone, .. }) = gateway_message(bytes) else {
        let (source, destination, packet) = shimmed(bytes)?;
        return Ok(Body::Tunnelled { tunnel, source, destination, packet });
    };
    let notice = [GatewayNotice::NodePresent, GatewayNotice::NodeGone, GatewayNotice::Gateway]
        .into_iter()
        .find(|&notice| notice as u8 == kind)
        .ok_or(ParseError::UnknownOpcode(kind))?;
    Ok(Body::GatewayControl { tunnel, notice, subject: MacAddress(subject), zone })
}

#[inline]
fn gateway_message(bytes: &[u8]) -> Option<&Gateway> {
    let (message, _) = split::<Gateway>(bytes).ok()?;
    (message.len == Gateway::LEN).then_some(message)
}

fn shimmed(bytes: &[u8]) -> Result<(NodeId, NodeId, Packet<'_>), ParseError> {
    let (shim, _) = split::<Shim>(bytes)?;
    let packet = Packet::parse(&stated_part(bytes, shim.len.get())?[size_of::<Shim>()..])?;
    Ok((NodeId::from_bytes(shim.source), NodeId::from_bytes(shim.destination), packet))
}

/// Cuts the padding off, by a length that counts the shim or the equally long UDP header.
#[inline]
fn stated_part(bytes: &[u8], len: u16) -> Result<&[u8], ParseError> {
    let len = usize::from(len);
    if len < size_of::<Shim>() + Header::LEN {
        return Err(ParseError::BadLength);
    }
    bytes.get(..len).ok_or(ParseError::Truncated)
}

#[inline]
fn split<T: FromBytes + KnownLayout + Immutable>(bytes: &[u8]) -> Result<(&T, &[u8]), ParseError> {
    T::ref_from_prefix(bytes).map_err(|_| ParseError::Truncated)
}
