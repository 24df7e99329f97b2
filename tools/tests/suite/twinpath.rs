//! `twinpath` as processes, with a relay on each path that can be cut.

use std::net::UdpSocket;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{sleep, spawn};
use std::time::Duration;

use crate::support::{Ended, Process, TWINPATH, random_bytes};

fn start(args: &str) -> Process {
    Process::start(Command::new(TWINPATH).args(args.split_whitespace()))
}

fn run(args: &str, input: &[u8]) -> Ended {
    start(args).finish_with(input).join().unwrap()
}

fn listener(args: &str) -> (Process, [String; 2]) {
    let mut listener = start(&format!("listen --bind 127.0.0.1:0 --bind 127.0.0.1:0 {args}"));
    let addresses = listener.await_listening();
    (listener, <[_; 2]>::from(addresses.split_once(" and ").unwrap()).map(String::from))
}

fn send_to([working, standby]: &[String; 2], args: &str) -> String {
    format!("send --peer {working} --peer {standby} {args}")
}

/// Passes datagrams between the listener and whoever else speaks, and loses one in fifty.
struct Relay {
    address: String,
    /// Towards the listener, and back.
    is_cut: Arc<[AtomicBool; 2]>,
}

impl Relay {
    fn new(listener: &str) -> Self {
        let (socket, listener) =
            (UdpSocket::bind("127.0.0.1:0").unwrap(), listener.parse().unwrap());
        let relay =
            Self { address: socket.local_addr().unwrap().to_string(), is_cut: Arc::default() };
        let is_cut = relay.is_cut.clone();
        spawn(move || {
            let (mut buf, mut sender, mut rng) = ([0; 2048], listener, fastrand::Rng::with_seed(1));
            while let Ok((len, from)) = socket.recv_from(&mut buf) {
                let is_answer = from == listener;
                sender = if is_answer { sender } else { from };
                if !is_cut[usize::from(is_answer)].load(Relaxed) && rng.u8(..50) > 0 {
                    socket.send_to(&buf[..len], if is_answer { sender } else { listener }).unwrap();
                }
            }
        });
        relay
    }

    fn cut(&self, directions: [bool; 2]) {
        self.is_cut.iter().zip(directions).for_each(|(is_cut, value)| is_cut.store(value, Relaxed));
    }
}

/// A listener and a sender with relays between them, and a first piece of the stream passed.
fn under_way(args: &str) -> (Process, Process, [Relay; 2]) {
    let (mut listener, addresses) = listener(args);
    let relays = addresses.map(|address| Relay::new(&address));
    let mut sender = start(&send_to(&relays.each_ref().map(|relay| relay.address.clone()), args));
    sender.write(b"first");
    assert_eq!(listener.read(5), b"first");
    (listener, sender, relays)
}

/// Returns both ends' logs.
#[track_caller]
fn finish(listener: Process, sender: Process, data: &[u8]) -> [String; 2] {
    let sending = sender.finish_with(data);
    let ends = [listener.wait(), sending.join().unwrap()];
    ends.iter().for_each(Ended::assert_success);
    assert!(ends[0].stdout == data);
    ends.map(|end| end.stderr)
}

#[test]
fn streams_of_any_length_arrive_whole() {
    for len in [0, 1, 1200, 1201, 5_000_000] {
        let (listener, addresses) = listener("");
        finish(listener, start(&send_to(&addresses, "")), &random_bytes(len));
    }
}

#[test]
fn a_cut_either_way_is_logged_by_both_ends_and_loses_nothing() {
    for directions in [[true, true], [true, false], [false, true]] {
        let (listener, sender, relays) = under_way("");
        relays[0].cut(directions);
        for log in finish(listener, sender, &random_bytes(2_000_000)) {
            assert!(log.contains("switched to the standby path: no answer to keepalives"), "{log}");
        }
    }
}

#[test]
fn the_stream_waits_while_both_paths_are_down() {
    let (listener, mut sender, relays) = under_way("--one-plus-one");
    relays.iter().for_each(|relay| relay.cut([true; 2]));
    sender.write(b"second");
    sleep(Duration::from_millis(300));
    relays[1].cut([false; 2]);
    let sent = sender.finish_with(b"").join().unwrap();
    sent.assert_success();
    assert!(sent.stderr.contains("down: no path works"));
    assert_eq!(listener.wait().text(), "second");
}

#[test]
fn a_stalled_reader_outlasts_the_timeout() {
    let (listener, addresses) = listener("--timeout 1s");
    let data = random_bytes(12_000_000);
    let sending = start(&send_to(&addresses, "--timeout 1s")).finish_with(&data);
    sleep(Duration::from_millis(1500));
    assert!(!sending.is_finished() && listener.wait().stdout == data);
    sending.join().unwrap().assert_success();
}

#[test]
fn each_end_fails_if_the_other_dies() {
    for survivor in 0..2 {
        let (listener, sender, _relays) = under_way("--timeout 1s");
        let survivor = [listener, sender].into_iter().nth(survivor).unwrap();
        let ended = survivor.wait();
        assert!(ended.code == Some(1) && ended.stderr.contains("no answer on either path for 1s"));
    }
}

#[test]
fn a_sender_that_is_replaced_is_not_spliced_on() {
    let (listener, sender, relays) = under_way("");
    drop(sender);
    let second = run(&send_to(&relays.map(|relay| relay.address), "--timeout 1s"), b"other");
    let listened = listener.wait();
    assert_eq!((second.code, listened.code, &listened.stdout[..]), (Some(1), Some(1), &b""[..]));
    assert!(listened.stderr.contains("the other end was replaced"));
}

#[test]
fn a_stream_that_was_acknowledged_is_written_though_another_sender_follows() {
    let (listener, addresses) = listener("");
    let (relays, data) = (addresses.map(|address| Relay::new(&address)), random_bytes(150_000));
    let send = send_to(&relays.map(|relay| relay.address), "--timeout 1s");
    run(&send, &data).assert_success();
    assert_eq!(run(&send, b"other").code, Some(1));
    let listened = listener.wait();
    listened.assert_success();
    assert!(listened.stdout == data);
}

#[test]
fn a_sender_that_dies_before_its_first_byte_is_missed() {
    let (listener, addresses) = listener("--timeout 300ms");
    let sender = start(&send_to(&addresses, ""));
    sleep(Duration::from_secs(1));
    drop(sender);
    let ended = listener.wait();
    assert!(ended.code == Some(1) && ended.stderr.contains("no answer on either path"));
}

#[test]
fn a_listener_that_is_replaced_is_named() {
    let (mut first, [working, standby]) = listener("");
    let mut sender = start(&format!("send --peer {working} --peer {standby}"));
    sender.write(b"first");
    first.read(5);
    drop(first);
    let _second = start(&format!("listen --bind {working} --bind {standby}"));
    assert!(sender.wait().stderr.contains("the other end was replaced"));
}

#[test]
fn noise_and_a_second_sender_do_not_disturb_a_stream() {
    let (mut listener, addresses) = listener("");
    let mut sender = start(&send_to(&addresses, ""));
    sender.write(b"first");
    listener.read(5);
    let noise = UdpSocket::bind("127.0.0.1:0").unwrap();
    (0..100).for_each(|len| _ = noise.send_to(&random_bytes(len), &addresses[len % 2]).unwrap());
    run(&send_to(&addresses, "--timeout 300ms"), b"other").assert_failure(1, "no answer");
    finish(listener, sender, b"second");
}

#[test]
fn the_demo_cuts_a_path_and_says_what_happened() {
    let ended = run("demo --size 8MiB --json", b"");
    let json: serde_json::Value = serde_json::from_str(ended.text()).unwrap();
    assert_eq!(json["bytes"], 8 << 20);
    assert!(json["timeline"].to_string().contains("switched to the standby path"));
    assert!(run("demo --size 4MiB", b"").text().contains("All 4.0 MiB arrived"));
}

#[test]
fn bad_usage_is_named() {
    run("listen --bind 127.0.0.1:0", b"").assert_failure(2, "--bind must be given twice");
    run("send --peer 127.0.0.1:9 --peer 127.0.0.1:9", b"").assert_failure(2, "different address");
    run("demo --timeout 5", b"").assert_failure(2, "such as 200ms");
    run("demo --timeout 0s", b"").assert_failure(2, "more than 0");
    run("send no-such-file", b"").assert_failure(1, "cannot open no-such-file");
}
