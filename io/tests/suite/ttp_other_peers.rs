//! Peers without half-close: a program on `ttpoe` alone, and a mock of Tesla's module.

use std::io::ErrorKind::{ConnectionReset, InvalidInput};
use std::io::{Read, Write};
use std::net::UdpSocket;
use std::thread::{scope, sleep};
use std::time::Duration;

use scaleup_io::BlockingStream;
use scaleup_io::ttp::{BlockingEndpoint, Config};

use crate::support::*;

/// A stream with the defaults, and one whose peer offers nothing that `ttpoe`'s defaults do not.
fn pair_with(change: impl FnOnce(&mut ttpoe::Config)) -> [BlockingStream; 2] {
    let mut config = Config::default();
    config.protocol.empty_payloads = false;
    change(&mut config.protocol);
    let near = BlockingEndpoint::bind(ANY_PORT).unwrap();
    let far = Wire::default().ttp(config);
    [near.connect(far.local_addr().unwrap()).unwrap(), far.accept().unwrap().0].map(patient)
}

#[test]
fn a_clean_close_ends_both_directions() {
    for extensions in [true, false] {
        let [near, far] = pair_with(|config| config.extensions = extensions);
        assert!(!near.has_half_close());
        assert_carries(&near, &far, 1_000_000);
        assert_eq!((&near).read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn a_dropped_stream_is_no_clean_close() {
    let [mut near, far] = pair_with(|_| {});
    near.write_all(b"half").unwrap();
    drop(near);
    let (bytes, ending) = read_all(&far);
    assert_eq!(bytes, b"half");
    assert_fails(ending, ConnectionReset, "aborted");
}

#[test]
fn an_idle_close_is_not_the_end() {
    let [mut near, far] = pair_with(|config| config.idle_timeout = Some(Duration::from_millis(30)));
    let writer = std::thread::spawn(move || {
        for word in [b"one", b"two"] {
            near.write_all(word).unwrap();
            sleep(Duration::from_millis(200));
        }
        near.finish().unwrap();
    });
    let (bytes, ending) = read_all(&far);
    ending.unwrap();
    writer.join().unwrap();
    assert_eq!(bytes, b"onetwo");
}

/// Answers as Tesla's module does, with TxID 0 and no extensions. Returns the payloads.
fn play_module(socket: &UdpSocket) -> Vec<Vec<u8>> {
    const OPEN: u8 = 0;
    const CLOSE: u8 = 3;
    const PAYLOAD: u8 = 6;
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut payloads = std::collections::BTreeMap::new();
    loop {
        let mut frame = [0; 2048];
        let (len, from) = socket.recv_from(&mut frame).unwrap();
        let tx_id = &frame[10..14];
        if [OPEN, CLOSE, PAYLOAD].contains(&frame[0]) {
            socket.send_to(&[&[frame[0] + 1, 2][..], &[0; 12], tx_id].concat(), from).unwrap();
        }
        match frame[0] {
            PAYLOAD => _ = payloads.insert(tx_id.to_vec(), frame[18..len].to_vec()),
            CLOSE => return payloads.into_values().collect(),
            _ => {}
        }
    }
}

/// Returns the payloads that the module got from `send`.
fn send_to_module(wire: &Wire, send: impl FnOnce(&BlockingStream)) -> Vec<Vec<u8>> {
    let socket = UdpSocket::bind(ANY_PORT).unwrap();
    scope(|scope| {
        let module = scope.spawn(|| play_module(&socket));
        let mut config = Config::default();
        // The IDs then sort in order.
        config.protocol.start_id = Some(ttpoe::wire::PacketId(1));
        let stream = patient(wire.ttp(config).connect(socket.local_addr().unwrap()).unwrap());
        send(&stream);
        drop(stream);
        module.join().unwrap()
    })
}

#[test]
fn the_module_gets_no_batch_and_no_payload_under_four_bytes() {
    for len in [4, 1008, 1009, 1011, 1012, 122_881] {
        let wire = Wire::default();
        let data = random_bytes(len);
        let payloads = send_to_module(&wire, |stream| send_all(stream, &data).unwrap());
        assert!(payloads.concat() == data);
        assert!(payloads.iter().all(|payload| (4..=1008).contains(&payload.len())), "{len}");
        assert_eq!(wire.conditions().largest_batch, 1);
    }
}

#[test]
fn what_the_module_would_drop_is_refused() {
    let payloads = send_to_module(&Wire::default(), |stream| {
        assert_fails(stream.send_payload(b"abc"), InvalidInput, "under 4 bytes");
        stream.send_payload(b"abcd").unwrap();
        assert_fails(send_all(stream, b"e"), InvalidInput, "under 4 bytes");
    });
    assert_eq!(payloads, [b"abcd"]);
}
