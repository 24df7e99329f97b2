//! Requests to the kernel over generic netlink.

use std::io;
use std::os::fd::OwnedFd;

use netlink_packet_core::{
    DecodeError, DefaultNla, EmitWriter, Emitable, EncodeError, NLM_F_REQUEST,
    NetlinkDeserializable, NetlinkHeader, NetlinkMessage, NetlinkMessagePayload, NetlinkPayload,
    Nla, Parseable,
};
use rustix::io::retry_on_intr;
use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};

/// The family that finds the others, from `linux/genetlink.h`.
const GENL_ID_CTRL: u16 = 0x10;
const CTRL_CMD_GETFAMILY: u8 = 3;
const CTRL_ATTR_FAMILY_ID: u16 = 1;
const CTRL_ATTR_FAMILY_NAME: u16 = 2;
/// It is the same for that family and for ethtool's.
const VERSION: u8 = 1;
const MAX_REPLY_LEN: usize = 8192;

#[derive(Debug)]
pub(super) struct Message {
    pub(super) family: u16,
    pub(super) command: u8,
    pub(super) attributes: Vec<DefaultNla>,
}

impl Message {
    pub(super) fn attribute(&self, kind: u16) -> Option<&[u8]> {
        self.attributes
            .iter()
            .find(|attribute| attribute.kind_bare() == kind)
            .map(DefaultNla::value)
    }
}

impl Emitable for Message {
    fn emit_value(&self, out: &mut EmitWriter<'_>) -> Result<(), EncodeError> {
        out.extend_from_slice(&[self.command, VERSION, 0, 0]);
        self.attributes.emit_nested(out)
    }
}

impl NetlinkMessagePayload for Message {
    fn message_type(&self) -> u16 {
        self.family
    }
}

impl NetlinkDeserializable for Message {
    fn deserialize(header: &NetlinkHeader, payload: &[u8]) -> Result<Self, DecodeError> {
        let (&[command, _, _, _], attributes) =
            payload.split_first_chunk().ok_or("it has no command")?;
        Ok(Self { family: header.message_type, command, attributes: Vec::parse(attributes)? })
    }
}

/// A socket that has one request under way at a time.
#[derive(Debug)]
pub(super) struct Socket {
    fd: OwnedFd,
    sequence: u32,
}

impl From<OwnedFd> for Socket {
    fn from(fd: OwnedFd) -> Self {
        Self { fd, sequence: 0 }
    }
}

impl Socket {
    pub(super) fn open() -> io::Result<Self> {
        let protocol = Some(net::netlink::GENERIC);
        Ok(net::socket_with(
            AddressFamily::NETLINK,
            SocketType::RAW,
            SocketFlags::CLOEXEC,
            protocol,
        )?
        .into())
    }

    /// A family's number.
    pub(super) fn resolve(&mut self, name: &str) -> io::Result<u16> {
        let attributes = vec![text(CTRL_ATTR_FAMILY_NAME, name)];
        let reply = self.request(Message {
            family: GENL_ID_CTRL,
            command: CTRL_CMD_GETFAMILY,
            attributes,
        })?;
        let id = reply.attribute(CTRL_ATTR_FAMILY_ID).and_then(|id| id.try_into().ok());
        id.map(u16::from_ne_bytes).ok_or(io::ErrorKind::InvalidData.into())
    }

    pub(super) fn request(&mut self, request: Message) -> io::Result<Message> {
        self.sequence = self.sequence.wrapping_add(1);
        let mut header = NetlinkHeader::default();
        header.flags = NLM_F_REQUEST;
        header.sequence_number = self.sequence;
        header.message_type = request.family;
        let bytes = encode(&NetlinkMessage::new(header, NetlinkPayload::InnerMessage(request)))?;
        retry_on_intr(|| net::send(&self.fd, &bytes, SendFlags::empty()))?;

        let mut bytes = [0; MAX_REPLY_LEN];
        loop {
            let (len, _) =
                retry_on_intr(|| net::recv(&self.fd, &mut bytes[..], RecvFlags::empty()))?;
            let reply = NetlinkMessage::deserialize(&bytes[..len]).map_err(io::Error::other)?;
            match reply.payload {
                _ if reply.header.sequence_number != self.sequence => {}
                NetlinkPayload::InnerMessage(message) => return Ok(message),
                NetlinkPayload::Error(error) => return Err(error.to_io()),
                _ => return Err(io::ErrorKind::InvalidData.into()),
            }
        }
    }
}

pub(super) fn encode(part: &impl Emitable) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    part.emit(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes)
}

pub(super) fn text(kind: u16, text: &str) -> DefaultNla {
    DefaultNla::new(kind, [text.as_bytes(), &[0]].concat())
}
