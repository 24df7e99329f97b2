use crc::{CRC_32_ISO_HDLC, Crc};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
const HEADER_LEN: usize = 18;

/// A header and a body of `rm-proto`, with the right length and a CRC.
pub fn sealed(bytes: &[u8]) -> Vec<u8> {
    let mut frame = bytes.to_vec();
    frame.resize(bytes.len().max(HEADER_LEN), 0);
    let body_len = (frame.len() - HEADER_LEN) as u16;
    frame[4..6].copy_from_slice(&body_len.to_be_bytes());
    frame.extend(CRC.checksum(&frame).to_le_bytes());
    frame
}
