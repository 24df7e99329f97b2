//! Peers without half-close: a program on `ttpoe` alone, and a mock of Tesla's module.

use std::io::ErrorKind::{ConnectionReset, InvalidInput};
use std::io::{Read, Write};
use std::net::UdpSocket;
use std::thread::scope;
use std::time::{Duration, Instant};

use scaleup_io::BlockingStream;
use scaleup_io::ttp::{BlockingEndpoint, Config};
use ttpoe::{Event, Output};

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

/// A program on `ttpoe` alone sends two words, and closes its link as idle between them.
fn read_across_an_idle_close(has_half_close: bool) -> (Vec<u8>, std::io::Result<()>) {
    let reader = BlockingEndpoint::bind(ANY_PORT).unwrap();
    let socket = UdpSocket::bind(ANY_PORT).unwrap();
    socket.connect(reader.local_addr().unwrap()).unwrap();
    socket.set_read_timeout(Some(Duration::from_millis(5))).unwrap();
    let reading = std::thread::spawn(move || read_all(&patient(reader.accept().unwrap().0)));

    let mut config = ttpoe::Config::default();
    config.encapsulation = ttpoe::Encapsulation::Datagram;
    config.idle_timeout = Some(Duration::from_millis(30));
    config.empty_payloads = has_half_close;
    let mut peer = ttpoe::Endpoint::new(1.into(), ttpoe::BootId(1), config).unwrap();
    let link = ttpoe::LinkId::new(2.into(), ttpoe::Vc::Data);
    peer.send(link, b"one").unwrap();
    let start = Instant::now();
    let mut frame = [0; 2048];
    while !reading.is_finished() {
        while let Some(transmit) = peer.poll_transmit(start.elapsed(), &mut frame).unwrap() {
            _ = socket.send(&frame[..transmit.len]);
        }
        let len = socket.recv(&mut frame);
        let event = len.map_or(Event::Timeout, |len| Event::datagram(link.peer, &frame[..len]));
        peer.handle_event(start.elapsed(), event).unwrap();
        while let Some(output) = peer.poll_output() {
            if matches!(output, Output::Closed(closed) if closed.is_housekeeping()) {
                peer.send(link, b"two").unwrap();
                peer.close(link);
            }
        }
    }
    reading.join().unwrap()
}

#[test]
fn an_idle_close_is_never_the_end_of_the_file() {
    let (bytes, ending) = read_across_an_idle_close(false);
    assert_eq!(bytes, b"onetwo");
    ending.unwrap();

    let (bytes, ending) = read_across_an_idle_close(true);
    assert_eq!(bytes, b"one");
    assert_fails(ending, ConnectionReset, "idle");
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
