//! Bytes as a broadcast's message, as patches to a history whose checksum is then made right, and as
//! a switch's counters.

#![no_main]

use std::time::Duration;

use crc::{CRC_32_ISCSI, Crc};
use libfuzzer_sys::fuzz_target;
use link_health::broadcast::BootId;
use link_health::broadcast::wire::{Level, Message, Table};
use link_health::congestion::{self, Port};
use link_health::monitor::Monitor;
use link_health::{Event, Reading};

const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);

type Input<'a> = (u8, Vec<(u16, [u8; 2])>, Reading, Vec<Port>, &'a [u8]);

fuzz_target!(|input: Input| {
    let (links, patches, reading, ports, bytes) = input;
    for finding in congestion::diagnose(&ports, &congestion::Config::DEFAULT).unwrap() {
        assert!(finding.tier == ports[finding.port].tier && !finding.to_string().contains("NaN"));
    }
    message(bytes, links.into());
    history(*include_bytes!("../../link-health/tests/version-1.history"), &patches, &reading);
    history(*include_bytes!("../../link-health/tests/version-2.history"), &patches, &reading);
});

/// A message has one spelling.
fn message(bytes: &[u8], links: usize) {
    let mut buf = vec![0xff; bytes.len()];
    match Message::parse(bytes, links) {
        Ok(Message::Full(table)) => assert!(table.emit_full(&mut buf).is_ok() && buf == bytes),
        Ok(Message::Changes(changes)) => {
            let (before, mut after) = (vec![Level(0); links], vec![Level(0); links]);
            changes.for_each(|(link, step)| after[link].0 = step as u8);
            let table = Table { boot: BootId(0), number: 0, levels: &after };
            assert_eq!(table.emit_changes(&before, &mut buf), Some(bytes.len()));
            assert_eq!(buf[3..], bytes[3..]);
        }
        _ => {}
    }
}

fn history<const LEN: usize>(mut bytes: [u8; LEN], patches: &[(u16, [u8; 2])], reading: &Reading) {
    let mut monitor = Monitor::<1>::new(Default::default()).unwrap();
    let (body, checksum) = bytes.split_last_chunk_mut().unwrap();
    for &(place, patch) in patches {
        let place = usize::from(place) % (body.len() - 1);
        body[place..place + 2].copy_from_slice(&patch);
    }
    *checksum = CRC.checksum(body).to_le_bytes();
    if monitor.restore(&bytes).is_err() {
        return;
    }
    for _ in 0..3 {
        let now = monitor.poll_timeout().unwrap_or(Duration::MAX);
        let _ = (monitor.diagnosis(), monitor.forecast(), monitor.bias_baseline(0));
        monitor.handle_event(now, Event::Reading(0, reading)).unwrap();
        assert!((0.0..=100.0).contains(&monitor.score()));
        assert!(std::iter::from_fn(|| monitor.poll_output()).take(100).count() < 100);
    }
}
