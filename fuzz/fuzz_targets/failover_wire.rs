//! Bytes as a frame, both as they are and with the length and the CRC made right.

#![no_main]

use crc::{CRC_32_ISO_HDLC, Crc};
use failover::wire::Frame;
use libfuzzer_sys::fuzz_target;

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

fuzz_target!(|bytes: &[u8]| {
    round_trip(bytes);
    if let Some(body_len) = bytes.len().checked_sub(8) {
        let mut sound = bytes.to_vec();
        sound[1] = sound[1] & !1 | (body_len >> 16) as u8 & 1;
        sound[2..4].copy_from_slice(&(body_len as u16).to_be_bytes());
        sound.extend(CRC.checksum(&sound).to_le_bytes());
        round_trip(&sound);
    }
});

fn round_trip(bytes: &[u8]) {
    let Ok(frame) = Frame::parse(bytes) else { return };
    let mut buf = vec![0; bytes.len()];
    let len = frame.emit(&mut buf).unwrap();
    assert_eq!(Frame::parse(&buf[..len]), Ok(frame));
    assert!(Frame::parse(&buf[..len - 1]).is_err());
}
