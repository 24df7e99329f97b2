//! A process that is stopped or killed at any point harms no other.

use std::io::ErrorKind::{InvalidData, NotConnected};
use std::io::{BufRead, BufReader, Write};
use std::net::UdpSocket;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use scaleup_io::rm::{Config, EventKind, Hub, Mirror, Node, NodeId};

use crate::mirror::{SIZE, read, read_cycle, start, write_cycle};
use crate::support::*;

/// This program again, in another part. It is killed when it is dropped.
struct Actor(Child);

impl Actor {
    /// Runs the calling test with `MIRROR` and `HUB` set, and waits until that is [`ready`].
    fn start(path: &Path, hub: &Hub) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]);
        command.env("MIRROR", path).env("HUB", hub.local_addr().to_string());
        let mut actor = Self(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(actor.0.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().ends_with("ready")));
        actor
    }

    fn pause(&self) {
        let script = format!("kill -STOP {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }
}

impl Drop for Actor {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn ready() {
    println!("ready");
}

#[test]
fn clients_that_are_paused_or_killed_tear_nothing_and_block_nobody() {
    if let Some(path) = std::env::var_os("MIRROR") {
        let mirror = Mirror::open(path).unwrap();
        write_cycle(&mirror, 1).unwrap();
        ready();
        for value in (1..200).cycle() {
            write_cycle(&mirror, value).unwrap();
            read_cycle(&mirror);
        }
    }
    let hub = Hub::bind(ANY_PORT).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mirror");
    let nodes = [start(&hub, 1, Some(&path)).unwrap(), start(&hub, 2, None).unwrap()];
    let mirrors = [Mirror::open(&path).unwrap(), nodes[1].mirror()];
    let mut random = fastrand::Rng::with_seed(1);
    let mut paused = Vec::new();
    for round in 0..20 {
        let actor = Actor::start(&path, &hub);
        sleep(Duration::from_micros(random.u64(..5000)));
        if round % 4 == 0 {
            actor.pause();
            paused.push(actor);
        } else {
            drop(actor);
        }
        mirrors[0].write(900_000, &[round]).unwrap();
        mirrors[0].sync(1).unwrap();
        for mirror in &mirrors {
            assert_ne!(read_cycle(mirror), 0);
            assert_eq!(read(mirror, 900_000, 1), [round]);
        }
    }
}

#[test]
fn a_killed_node_is_noticed_and_its_file_can_be_served_again() {
    if let Some(path) = std::env::var_os("MIRROR") {
        let hub = std::env::var("HUB").unwrap().parse().unwrap();
        let mut config = Config::new(NodeId(1), SIZE, hub);
        config.path = Some(path.into());
        let _node = Node::start(config).unwrap();
        ready();
        return sleep(PATIENCE);
    }
    let hub = Hub::bind(ANY_PORT).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mirror");
    let _keeper = start(&hub, 2, None).unwrap();
    let actor = Actor::start(&path, &hub);
    let mut old = Mirror::open(&path).unwrap();
    write_cycle(&old, 7).unwrap();
    old.sync(1).unwrap();
    drop(actor);
    assert_fails(old.wait_event(EventKind::One, PATIENCE), NotConnected, "stopped");
    assert_fails(old.read(0, &mut [0]), NotConnected, "stopped");
    assert_fails(Mirror::open(&path), NotConnected, "stopped");

    let _node = start(&hub, 1, Some(&path)).unwrap();
    assert_fails(write_cycle(&old, 8), NotConnected, "stopped");
    let new = Mirror::open(&path).unwrap();
    wait_until(|| new.status().unwrap().peers == [2]);
    assert_eq!(read_cycle(&new), 7);
}

#[test]
fn a_client_that_sends_half_a_request_or_noise_harms_nobody() {
    let hub = Hub::bind(ANY_PORT).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mirror");
    let _node = start(&hub, 1, Some(&path)).unwrap();
    let _clients = [1, 3, 4, 5, 100, 5000].map(|len| {
        let mut socket = UnixStream::connect(folder.path().join("mirror.sock")).unwrap();
        socket.write_all(&random_bytes(len)).unwrap();
        socket
    });
    let mirror = Mirror::open(&path).unwrap();
    write_cycle(&mirror, 5).unwrap();
    assert_eq!(read_cycle(&mirror), 5);
}

/// The writer's frames pass a relay that lets only a part of a long write through. The reader has no
/// room to hold that part back.
#[test]
fn a_write_that_dies_with_its_node_fails_one_read_of_each_mirror() {
    let relay = UdpSocket::bind(ANY_PORT).unwrap();
    relay.set_read_timeout(Some(PATIENCE)).unwrap();
    let nodes = [1, 2].map(|id| {
        let mut config = Config::new(NodeId(id), SIZE, relay.local_addr().unwrap());
        config.protocol.early_frames = 2;
        Node::start(config).unwrap()
    });
    let [writer, reader] = nodes.each_ref().map(|node| node.local_addrs()[0]);
    let relaying = std::thread::spawn(move || {
        let mut frame = [0; 2048];
        let mut long_frames = 0;
        while long_frames < 10 {
            let (len, from) = relay.recv_from(&mut frame).unwrap();
            long_frames += usize::from(frame[..len].windows(64).any(|part| part == [7; 64]));
            relay.send_to(&frame[..len], if from == writer { reader } else { writer }).unwrap();
        }
    });
    let mirrors = [nodes[1].mirror(), nodes[1].mirror()];
    mirrors[0].sync(1).unwrap();
    nodes[0].mirror().write(0, &[7; 60_000]).unwrap();
    relaying.join().unwrap();
    wait_until(|| mirrors[0].status().unwrap().losses > 0);
    for mirror in &mirrors {
        assert_fails(mirror.read(0, &mut [0; 60_000]), InvalidData, "may show in part");
        assert_eq!(read(mirror, 59_999, 1), [0]);
    }
}
