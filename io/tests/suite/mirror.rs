//! Mirrors of nodes that run in this process.

use std::fs;
use std::io::ErrorKind::{
    AddrInUse, AlreadyExists, InvalidData, InvalidInput, NotConnected, NotFound, TimedOut,
};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::scope;
use std::time::Duration;

use scaleup_io::rm::{Config, EventKind, Hub, Mirror, Node, NodeId, Region};

use crate::support::*;

pub const SIZE: usize = 1 << 20;

pub fn start(hub: &Hub, id: u8, path: Option<&Path>) -> std::io::Result<Node> {
    let mut config = Config::new(NodeId(id), SIZE, hub.local_addr());
    config.path = path.map(Into::into);
    Node::start(config)
}

/// Two nodes that hear each other.
fn network() -> (Hub, [Node; 2]) {
    let hub = Hub::bind(ANY_PORT).unwrap();
    let nodes = [1, 2].map(|id| start(&hub, id, None).unwrap());
    for node in &nodes {
        node.mirror().sync(1).unwrap();
    }
    (hub, nodes)
}

pub fn read(mirror: &Mirror, address: usize, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    mirror.read(address, &mut bytes).unwrap();
    bytes
}

/// Fills two blocks that are far apart, and on no boundary, with one value.
pub fn write_cycle(mirror: &Mirror, value: u8) -> std::io::Result<()> {
    mirror.write_transaction(&[(3, &[value; 9000]), (500_001, &[value; 7000])])
}

/// The value of the last [`write_cycle`].
#[track_caller]
pub fn read_cycle(mirror: &Mirror) -> u8 {
    let mut bytes = [0; 16_000];
    let (first, second) = bytes.split_at_mut(9000);
    mirror.read_transaction(&mut [(3, first), (500_001, second)]).unwrap();
    assert!(bytes == [bytes[0]; 16_000], "the cycle is torn");
    bytes[0]
}

#[test]
fn every_mirror_equals_a_plain_array_after_random_writes() {
    let (hub, nodes) = network();
    let writer = nodes[0].mirror();
    let mut expected = vec![0; SIZE];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let most = 1 << random.usize(0..15);
        let bytes = random_bytes(random.usize(1..=most));
        let last = SIZE - bytes.len();
        let address = random.choice([0, last, random.clone().usize(..last)]).unwrap();
        writer.write(address, &bytes).unwrap();
        expected[address..][..bytes.len()].copy_from_slice(&bytes);
        assert!(read(&writer, address, bytes.len()) == bytes, "a writer must read its own write");
    }
    assert_eq!(writer.sync(1).unwrap(), [NodeId(2)]);
    let late = start(&hub, 3, None).unwrap();
    late.mirror().sync(2).unwrap();
    for node in nodes.iter().chain([&late]) {
        assert!(read(&node.mirror(), 0, SIZE) == expected);
    }
}

#[test]
fn no_reader_sees_a_part_of_a_transaction() {
    let (hub, nodes) = network();
    let is_done = AtomicBool::new(false);
    let watch = |node: &Node| {
        let mirror = node.mirror();
        while !is_done.load(Relaxed) {
            read_cycle(&mirror);
        }
        mirror.sync(1).unwrap();
        assert_eq!(read_cycle(&mirror), 255);
    };
    scope(|scope| {
        nodes.iter().for_each(|node| _ = scope.spawn(|| watch(node)));
        // This one catches up while the writes go on.
        scope.spawn(|| watch(&start(&hub, 3, None).unwrap()));
        let writer = nodes[0].mirror();
        let written = (0..8).flat_map(|_| 0..=255).try_for_each(|it| write_cycle(&writer, it));
        is_done.store(true, Relaxed);
        written.unwrap();
    });
}

#[test]
fn every_mirror_gets_each_event_after_the_writes_before_it() {
    let (_hub, [near, far]) = network();
    let readers = [far.mirror(), far.mirror()];
    scope(|scope| {
        for mut reader in readers {
            scope.spawn(move || {
                for number in 1..=2000_u32 {
                    let event = reader.wait_event(EventKind::Two, PATIENCE).unwrap().unwrap();
                    assert_eq!((event.from, event.data), (NodeId(1), number));
                    assert!(u32::from_be_bytes(read(&reader, 8, 4).try_into().unwrap()) >= number);
                }
                assert_eq!(reader.wait_event(EventKind::One, Duration::ZERO).unwrap(), None);
            });
        }
        let writer = near.mirror();
        for number in 1..=2000_u32 {
            writer.write(8, &number.to_be_bytes()).unwrap();
            writer.send_event(EventKind::Two, Some(NodeId(2)), number).unwrap();
        }
    });
}

#[test]
fn a_node_that_is_still_joining_keeps_its_events() {
    let (hub, [near, _far]) = network();
    let joiner = start(&hub, 3, None).unwrap();
    let mut reader = joiner.mirror();
    let writer = near.mirror();
    writer.sync(2).unwrap();
    (0..1000).for_each(|number| writer.send_event(EventKind::One, None, number).unwrap());
    for number in 0..1000 {
        assert_eq!(reader.wait_event(EventKind::One, PATIENCE).unwrap().unwrap().data, number);
    }
}

#[test]
fn changes_name_what_was_written() {
    let (_hub, [near, far]) = network();
    let mut reader = far.mirror();
    assert_eq!(reader.wait_changes(Duration::from_millis(10)).unwrap(), []);
    near.mirror().write_transaction(&[(65_536, &[1; 64]), (4096, &[2; 128])]).unwrap();
    assert_eq!(reader.wait_changes(PATIENCE).unwrap(), [4096..4224, 65_536..65_600]);
}

#[test]
fn a_mirror_that_falls_behind_is_told() {
    let (_hub, [near, far]) = network();
    let mut reader = far.mirror();
    let mut own = near.mirror();
    let writer = near.mirror();
    for number in 0..17_000 {
        writer.write(0, &[1]).unwrap();
        writer.send_event(EventKind::One, None, number).unwrap();
    }
    writer.sync(1).unwrap();
    assert!(own.wait_changes(Duration::ZERO).unwrap().into_iter().eq(std::iter::once(0..SIZE)));
    assert_fails(reader.wait_event(EventKind::One, PATIENCE), InvalidData, "too far behind");
    let rest = std::iter::from_fn(|| reader.wait_event(EventKind::One, Duration::ZERO).unwrap());
    assert_eq!(rest.last().unwrap().data, 16_999);
}

#[test]
fn sync_tells_a_node_that_hears_nobody() {
    let hub = Hub::bind(ANY_PORT).unwrap();
    let node = start(&hub, 1, None).unwrap();
    let mut mirror = node.mirror();
    assert_eq!(mirror.sync(0).unwrap(), []);
    mirror.set_timeout(Duration::from_millis(100));
    assert_fails(mirror.sync(1), TimedOut, "it hears 0 of 1 other nodes");
}

#[test]
fn a_refused_call_changes_nothing() {
    let hub = Hub::bind(ANY_PORT).unwrap();
    let regions = [Region { start: 4096, len: 4096, owner: NodeId(9) }];
    let mut config = Config::new(NodeId(1), SIZE, hub.local_addr());
    config.protocol.regions = &regions;
    let node = Node::start(config).unwrap();
    let mirror = node.mirror();
    for address in [SIZE - 1, usize::MAX, 4096] {
        assert_fails(mirror.write_transaction(&[(0, b"a"), (address, b"bc")]), InvalidInput, "");
    }
    assert_fails(mirror.read(usize::MAX, &mut [0]), InvalidInput, "");
    assert_fails(mirror.write(0, &vec![1; 20 << 20]), InvalidInput, "past the end");
    assert_eq!(read(&mirror, 0, 1), [0]);
}

#[test]
fn a_node_that_stops_hands_over_its_writes_and_wakes_its_mirrors() {
    let (_hub, [near, far]) = network();
    let mut mirror = near.mirror();
    let data = random_bytes(SIZE);
    mirror.write(0, &data).unwrap();
    scope(|scope| {
        scope.spawn(|| assert_fails(mirror.wait_event(EventKind::One, PATIENCE), NotConnected, ""));
        near.stop().unwrap();
    });
    assert_fails(mirror.read(0, &mut [0]), NotConnected, "stopped");
    assert!(read(&far.mirror(), 0, SIZE) == data);
}

#[test]
fn a_node_takes_no_file_that_is_in_use_and_leaves_none() {
    let hub = Hub::bind(ANY_PORT).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mirror");
    assert_fails(Mirror::open(&path), NotFound, "cannot open");
    fs::write(&path, "precious").unwrap();
    assert_fails(start(&hub, 1, Some(&path)), AlreadyExists, "not a mirror's file");
    assert_fails(Mirror::open(&path), InvalidData, "not a mirror's file");
    assert_eq!(fs::read(&path).unwrap(), b"precious");

    fs::write(&path, "").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    let socket = folder.path().join("mirror.sock");
    let stranger = UnixListener::bind(&socket).unwrap();
    assert_fails(start(&hub, 1, Some(&path)), AddrInUse, "cannot bind");
    drop(stranger);
    let node = start(&hub, 1, Some(&path)).unwrap();
    assert_eq!([&path, &socket].map(|it| fs::metadata(it).unwrap().mode() & 0o777), [0o600; 2]);
    assert_fails(start(&hub, 2, Some(&path)), AlreadyExists, "another node serves it");
    assert_eq!(Mirror::open(&path).unwrap().id(), NodeId(1));
    node.stop().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
