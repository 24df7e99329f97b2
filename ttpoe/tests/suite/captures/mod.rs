//! Packet captures of Tesla's reference module, kept in `$REFERENCE_DATA/ttpoe/captures`.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use pcap_file::pcap::PcapReader;

pub struct Captured {
    /// Time since the first frame of the capture.
    pub at: Duration,
    /// The whole Ethernet frame, without the FCS.
    pub bytes: Vec<u8>,
}

/// The frames of the capture called `name`, such as `raw_hello`.
pub fn load(name: &str) -> Vec<Captured> {
    let path = directory().join(format!("{name}.pcap"));
    let shown = path.display();
    let file = File::open(&path).unwrap_or_else(|error| panic!("cannot open {shown}: {error}"));
    let mut reader =
        PcapReader::new(file).unwrap_or_else(|error| panic!("{shown} is not a pcap: {error}"));

    let mut frames = Vec::new();
    let mut start = None;
    while let Some(packet) = reader.next_packet() {
        let packet = packet.unwrap_or_else(|error| panic!("{shown} is damaged: {error}"));
        let at = packet.timestamp().saturating_sub(*start.get_or_insert(packet.timestamp()));
        frames.push(Captured { at, bytes: packet.data().to_vec() });
    }
    assert!(!frames.is_empty(), "{shown} holds no frames");
    frames
}

/// The names of all captures, sorted.
pub fn names() -> Vec<String> {
    let directory = directory();
    let shown = directory.display();
    let mut names: Vec<String> = fs::read_dir(&directory)
        .unwrap_or_else(|error| panic!("cannot list {shown}: {error}"))
        .map(|entry| entry.unwrap_or_else(|error| panic!("cannot list {shown}: {error}")))
        .filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".pcap")?.to_owned()))
        .collect();
    assert!(!names.is_empty(), "no .pcap files in {shown}");
    names.sort();
    names
}

/// The bulk data sent in the captures: byte `i` is `i` mod 251.
pub fn pattern(len: usize) -> Vec<u8> {
    (0..251).cycle().take(len).collect()
}

fn directory() -> PathBuf {
    let root = std::env::var_os("REFERENCE_DATA")
        .expect("set REFERENCE_DATA to the directory that holds ttpoe/captures");
    PathBuf::from(root).join("ttpoe/captures")
}
