//! The raw Ethernet form of a frame, byte by byte.

/// The most a node puts in one PAYLOAD.
pub const MAX_PAYLOAD: usize = 1008;
/// The module pads to this length, and drops anything shorter.
pub const MIN_FRAME: usize = 64;
pub const VCS: usize = 3;

const TESLA_OUI: [u8; 3] = [0x98, 0xed, 0x5c];
const ETHERTYPE: [u8; 2] = [0x9a, 0xc6];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Open = 0,
    OpenAck = 1,
    OpenNack = 2,
    Close = 3,
    CloseAck = 4,
    CloseNack = 5,
    Payload = 6,
    Ack = 7,
    Nack = 8,
    NackFull = 9,
    NackNoLink = 10,
}

impl Opcode {
    fn from_byte(byte: u8) -> Option<Self> {
        use Opcode::*;
        [
            Open, OpenAck, OpenNack, Close, CloseAck, CloseNack, Payload, Ack, Nack, NackFull,
            NackNoLink,
        ]
        .into_iter()
        .find(|&opcode| opcode as u8 == byte & 0x3f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub opcode: Opcode,
    pub vc: u8,
    pub tx_id: u32,
    pub rx_id: u32,
    pub payload: Vec<u8>,
}

impl Frame {
    pub fn control(opcode: Opcode, vc: u8, tx_id: u32, rx_id: u32) -> Self {
        Self { opcode, vc, tx_id, rx_id, payload: Vec::new() }
    }

    pub fn data(vc: u8, id: u32, payload: &[u8]) -> Self {
        Self { opcode: Opcode::Payload, vc, tx_id: id, rx_id: 0, payload: payload.to_vec() }
    }

    /// Reads a frame with a known opcode and VC. Payload bytes that the length field promises but
    /// the frame lacks come out as zeros; [`is_truncated`] tells when that happens.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        if bytes.len() < 60 || bytes[12..14] != ETHERTYPE || usize::from(bytes[43]) >= VCS {
            return None;
        }
        let mut payload = bytes[60..].to_vec();
        payload.resize(payload_len(bytes), 0);
        Some(Self {
            opcode: Opcode::from_byte(bytes[42])?,
            vc: bytes[43],
            tx_id: big_endian(&bytes[52..56]),
            rx_id: big_endian(&bytes[56..60]),
            payload,
        })
    }

    pub fn encode(&self, from: u32, to: u32) -> Vec<u8> {
        let n = self.payload.len();
        let length = |headers| u16::try_from(headers + n).expect("payload too long").to_be_bytes();
        let mut bytes = vec![0; MIN_FRAME.max(60 + n)];
        bytes[0..6].copy_from_slice(&mac(to));
        bytes[6..12].copy_from_slice(&mac(from));
        bytes[12..14].copy_from_slice(&ETHERTYPE);
        bytes[14] = 0x05;
        bytes[16..18].copy_from_slice(&length(46));
        bytes[34..37].copy_from_slice(&mac(from)[3..]);
        bytes[37..40].copy_from_slice(&mac(to)[3..]);
        bytes[40..42].copy_from_slice(&length(26));
        bytes[42] = self.opcode as u8;
        bytes[43] = self.vc;
        bytes[52..56].copy_from_slice(&self.tx_id.to_be_bytes());
        bytes[56..60].copy_from_slice(&self.rx_id.to_be_bytes());
        bytes[60..60 + n].copy_from_slice(&self.payload);
        bytes
    }
}

/// Whether `bytes` is addressed to node `to` and comes from node `from`, whatever the sender's OUI.
pub fn travels(bytes: &[u8], from: u32, to: u32) -> bool {
    if bytes.len() < 60 {
        return false;
    }
    let via_gateway = bytes[15] & 0x80 != 0;
    let source = if via_gateway { &bytes[34..37] } else { &bytes[9..12] };
    bytes[0..6] == mac(to) && big_endian(source) == from
}

pub fn is_truncated(bytes: &[u8]) -> bool {
    bytes.len() < 60 || bytes.len() < 60 + payload_len(bytes)
}

/// Overwrites every bit of an encoded frame that the module never sets.
pub fn fill_unset(bytes: &mut [u8], mut filler: impl FnMut() -> u8) {
    bytes[42] = bytes[42] & 0x3f | filler() & 0xc0;
    let padding = 60 + payload_len(bytes)..bytes.len();
    for offset in (18..34).chain(44..52).chain(padding) {
        bytes[offset] = filler();
    }
}

fn payload_len(bytes: &[u8]) -> usize {
    usize::from(u16::from_be_bytes([bytes[40], bytes[41]])).saturating_sub(26)
}

fn mac(node: u32) -> [u8; 6] {
    let [x, y, z] = TESLA_OUI;
    let [_, a, b, c] = node.to_be_bytes();
    [x, y, z, a, b, c]
}

fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
