//! Writes that never pause, under faults at any moment. Every read that succeeds is checked.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use fastrand::Rng;
use rm_proto::node::{EventKind, Node, Output, Topology};
use scaleup_sim::Faults;

use crate::support::*;

/// Each of these lies across the edge of a block.
const CONTESTED: Range<usize> = 400..1200;
const RECORD: Range<usize> = 516..1540;
const FLAG: usize = 4000;

fn filled(len: usize, value: u32) -> Vec<u8> {
    value.to_be_bytes().repeat(len / 4)
}

/// The value that bytes are filled with, or `None` if they are torn.
fn value_of(bytes: &[u8]) -> Option<u32> {
    (bytes[4..] == bytes[..bytes.len() - 4])
        .then(|| u32::from_be_bytes(*bytes.first_chunk().unwrap()))
}

/// A writer fills its record, then sets its flag, then sends an event, each with a rising number.
/// Returns a writer that is seen to break that order, or `None` for torn shared memory.
fn find_fault(node: &mut Node, regions: &[usize], seen: &mut [u32]) -> Result<(), Option<usize>> {
    if let Ok(bytes) = node.read(CONTESTED.start, CONTESTED.len()) {
        value_of(bytes).ok_or(None)?;
    }
    for (writer, &start) in regions.iter().enumerate() {
        if let Ok(region) = node.read(start, 4096) {
            let (record, flag) = (value_of(&region[RECORD]), value_of(&region[FLAG..][..4]));
            let record = record.filter(|&record| Some(record) >= flag && record >= seen[writer]);
            seen[writer] = record.ok_or(Some(writer))?;
        }
    }
    while let Some(event) = node.recv_event(EventKind::One) {
        let writer = usize::from(event.from.0);
        if value_of(&node.memory()[regions[writer] + FLAG..][..4]) < Some(event.data) {
            return Err(Some(writer));
        }
    }
    Ok(())
}

#[derive(Debug, Default)]
struct Tally {
    runs: u32,
    runs_with_reported_loss: u32,
    blocks_copied: u64,
}

fn run(topology: Topology, seed: u64, tally: &mut Tally) {
    let mut rng = Rng::with_seed(seed);
    let count = rng.usize(2..7);
    let mut net = Net::cold(topology, count, seed, |config| {
        (config.log_frames, config.early_frames) = (1 << rng.u8(1..7), 1 << rng.u8(..6));
        config.keep_for = US * rng.u32(..400);
    });
    let regions: Vec<_> = (0..count).map(|node| net.own(node)).collect();
    let faults = Rc::new(RefCell::new(Vec::new()));
    let watch = |net: &mut Net, reader: usize| {
        let (regions, faults, mut seen) = (regions.clone(), faults.clone(), vec![0; count]);
        net.host(reader).watch = Box::new(move |now, node| {
            if let Err(writer) = find_fault(node, &regions, &mut seen) {
                faults.borrow_mut().push((now, reader, writer));
            }
        });
    };
    (0..count).for_each(|node| watch(&mut net, node));
    let (mut number, mut lost) = (0, Vec::new());
    let mut note_losses = |net: &mut Net| {
        for node in net.live() {
            let news = net.host(node).news.drain(..);
            lost.extend(news.filter_map(|news| {
                if let Output::Lost(id) = news { Some(usize::from(id.0)) } else { None }
            }));
        }
    };
    net.run(20 * MS);
    for _ in 0..rng.u32(3..12) {
        let node = rng.usize(..count);
        match rng.u8(..8) {
            0 => net.kill(node),
            1 | 2 => {
                net.start(node);
                watch(&mut net, node);
            }
            3 => net.unplug(node, true),
            4 => net.set_loss(0.0),
            _ => {
                let (loss, max_hold) = (rng.choice([0.01, 0.1]).unwrap(), US * rng.u32(..300));
                let faults = Faults {
                    loss,
                    burst: 0.002,
                    burst_len: 30,
                    reorder: 0.03,
                    duplicate: 0.03,
                    max_hold,
                };
                net.mesh.wires().for_each(|(.., wire)| wire.faults = faults);
            }
        }
        for _ in 0..rng.choice([5, 50, 400]).unwrap() {
            if let Some(writer) = rng.choice(net.live()) {
                let (node, start) = (&mut net.host(writer).node, regions[writer]);
                number += 1;
                _ = (node.write(start + RECORD.start, &filled(RECORD.len(), number)))
                    .and_then(|()| node.write(start + FLAG, &filled(4, number)))
                    .and_then(|()| node.send_event(EventKind::One, None, number))
                    .and_then(|()| node.write(CONTESTED.start, &filled(CONTESTED.len(), number)));
            }
            net.run(US * rng.u32(..150));
        }
        note_losses(&mut net);
    }
    net.mesh.wires().for_each(|(.., wire)| wire.faults = Faults::default());
    if !net.live().is_empty() {
        net.run(5 * net.config.silent_after);
        net.assert_converges();
    }
    note_losses(&mut net);

    // The promises are off only for a writer whose writes were reported as lost.
    let is_excused =
        |writer: Option<usize>| writer.map_or(!lost.is_empty(), |writer| lost.contains(&writer));
    assert_eq!(faults.borrow().iter().find(|fault| !is_excused(fault.2)), None);
    tally.runs += 1;
    tally.runs_with_reported_loss += u32::from(!lost.is_empty());
    tally.blocks_copied +=
        net.live().iter().map(|&node| net.node(node).stats().blocks_copied).sum::<u64>();
}

fn run_all(seeds: Range<u64>) {
    let mut tally = Tally::default();
    for (seed, topology) in seeds.zip([Ring, Star, Dual].into_iter().cycle()) {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            run(topology, seed, &mut tally)
        }));
        assert!(outcome.is_ok(), "seed {seed}, {topology:?}");
    }
    println!("{tally:?}");
    assert!(tally.blocks_copied > 0 && tally.runs_with_reported_loss < tally.runs / 2);
}

#[test]
fn a_quick_subset() {
    run_all(0..150);
}

#[test]
#[ignore = "takes minutes"]
fn at_length() {
    run_all(0..10_000);
}
