//! Connecting, accepting, and many streams on one socket.

use std::io::ErrorKind::{
    AddrInUse, ConnectionReset, InvalidInput, QuotaExceeded, TimedOut, WouldBlock,
};
use std::io::{Read, Write};
use std::net::{SocketAddr, UdpSocket};
use std::thread::{scope, sleep};
use std::time::Duration;

use scaleup_io::BlockingStream;
use scaleup_io::ttp::{Admission, BlockingEndpoint, Config, Endpoint, NodeId, Peer, Vc};

use crate::support::*;

fn endpoint_with(change: impl FnOnce(&mut Config)) -> (BlockingEndpoint, SocketAddr) {
    let mut config = Config::default();
    change(&mut config);
    let endpoint = Endpoint::bind_with(ANY_PORT, config).unwrap().into_blocking();
    let address = endpoint.local_addr().unwrap();
    (endpoint, address)
}

fn endpoint() -> (BlockingEndpoint, SocketAddr) {
    endpoint_with(|_| {})
}

fn accept(endpoint: &BlockingEndpoint) -> BlockingStream {
    patient(endpoint.accept_timeout(PATIENCE).unwrap().0)
}

#[test]
fn the_end_that_connects_may_start_first() {
    let placeholder = UdpSocket::bind(ANY_PORT).unwrap();
    let address = placeholder.local_addr().unwrap();
    let (near, near_address) = endpoint();
    scope(|scope| {
        let connecting = scope.spawn(|| near.connect(address).unwrap());
        placeholder.recv(&mut [0; 64]).unwrap();
        drop(placeholder);
        let (far, peer) = BlockingEndpoint::bind(address).unwrap().accept().unwrap();
        assert_eq!(peer, Peer::Udp(near_address));
        assert_carries(&connecting.join().unwrap(), &far, 1000);
    });
}

#[test]
fn two_ends_that_connect_to_each_other_share_one_stream() {
    for head_start in [0, 50].map(Duration::from_millis) {
        let [(near, near_address), (far, far_address)] = [endpoint(), endpoint()];
        scope(|scope| {
            let connecting = scope.spawn(|| patient(near.connect(far_address).unwrap()));
            sleep(head_start);
            let stream = patient(far.connect(near_address).unwrap());
            assert_carries(&connecting.join().unwrap(), &stream, 1000);
        });
        for endpoint in [near, far] {
            assert_eq!(endpoint.accept_timeout(Duration::ZERO).unwrap_err().kind(), WouldBlock);
        }
    }
}

#[test]
fn each_channel_has_one_stream() {
    let [(near, _), (far, address)] = [endpoint(), endpoint()];
    let pairs = [0, 1, 2]
        .map(|vc| [near.connect_on(address, Vc::try_from(vc).unwrap()).unwrap(), accept(&far)]);
    assert_fails(near.connect(address), AddrInUse, "already a stream");
    for (index, [from, to]) in pairs.iter().enumerate() {
        assert_carries(from, to, 1000 + index);
    }
}

#[test]
fn one_stream_follows_another_between_the_same_ends() {
    let [(near, _), (far, address)] = [endpoint(), endpoint()];
    for round in 0..20 {
        let [from, to] = [patient(near.connect(address).unwrap()), accept(&far)];
        assert_carries(&from, &to, 5000 + round);
        if round % 2 == 0 {
            assert_carries(&to, &from, round);
        }
    }
}

#[test]
fn a_stream_that_is_left_unread_does_not_hold_up_the_next() {
    let [(near, _), (far, address)] = [endpoint(), endpoint()];
    for text in ["one", "two", "three"] {
        send_all(&patient(near.connect(address).unwrap()), text.as_bytes()).unwrap();
    }
    for text in ["one", "two", "three"] {
        assert_eq!(std::io::read_to_string(accept(&far)).unwrap(), text);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_call_to_a_second_address_of_the_peer_leaves_the_first_stream_alone() {
    let far = BlockingEndpoint::bind("0.0.0.0:0").unwrap();
    let address = |host| SocketAddr::from(([127, 0, 0, host], far.local_addr().unwrap().port()));
    let (near, _) = endpoint_with(|config| config.connect_timeout = Duration::from_secs(1));
    let [from, to] = [patient(near.connect(address(1)).unwrap()), accept(&far)];
    assert_fails(near.connect(address(2)), TimedOut, "got no answer");
    assert_carries(&from, &to, 1000);
}

#[test]
fn a_peer_that_restarts_is_not_spliced_on() {
    let (far, address) = endpoint();
    let wire = Wire::default();
    let first = wire.ttp(Config::default());
    let own_address = first.local_addr().unwrap();
    let mut stream = first.connect(address).unwrap();
    stream.write_all(b"first, unread").unwrap();
    let mut accepted = accept(&far);
    accepted.read_exact(&mut [0; 5]).unwrap();
    wire.conditions().loss = 1.0;
    stream.abort();
    drop((first, stream));

    let second = patient(BlockingEndpoint::bind(own_address).unwrap().connect(address).unwrap());
    assert_carries(&second, &accept(&far), 1000);
    let (rest, ending) = read_all(&accepted);
    assert_eq!(rest, b", unread");
    assert_fails(ending, ConnectionReset, "");
}

#[test]
fn streams_that_are_not_read_slow_no_other() {
    let (server, address) = endpoint();
    let mut stuck = Vec::new();
    for _ in 0..12 {
        let (client, _) = endpoint();
        let mut stream = client.connect(address).unwrap();
        stream.set_write_timeout(Some(Duration::from_millis(50)));
        assert_eq!(stream.write_all(&vec![0; 5_000_000]).unwrap_err().kind(), WouldBlock);
        stuck.push([stream, accept(&server)]);
    }
    let (client, _) = endpoint();
    let mut stream = patient(client.connect(address).unwrap());
    // Nothing is read yet, so the server must have room for all of it.
    stream.write_all(&vec![1; 1_000_000]).unwrap();
    stream.finish().unwrap();
    assert!(read_all(&accept(&server)).0 == vec![1; 1_000_000]);
    stuck.iter().flatten().for_each(BlockingStream::abort);
}

#[test]
fn only_the_first_sender_is_acknowledged() {
    let (server, address) = endpoint_with(|config| config.admission = Admission::FirstSender);
    let [early, first] = [(); 2].map(|()| patient(endpoint().0.connect(address).unwrap()));
    send_all(&first, b"first").unwrap();
    send_all(&early, b"early").unwrap_err();
    let (late, _) = endpoint_with(|config| config.connect_timeout = Duration::from_millis(200));
    assert_fails(late.connect(address), TimedOut, "got no answer");
    assert_eq!(read_all(&accept(&server)).0, b"first");
    assert_eq!(server.accept_timeout(Duration::ZERO).unwrap_err().kind(), WouldBlock);
}

#[test]
fn a_full_endpoint_evicts_no_stream_and_takes_the_next_when_there_is_room() {
    let (server, address) = endpoint_with(|config| config.max_streams = 1);
    let first = [patient(endpoint().0.connect(address).unwrap()), accept(&server)];
    assert_fails(server.connect(endpoint().1), QuotaExceeded, "its most streams, 1");
    scope(|scope| {
        let waiting = scope.spawn(|| patient(endpoint().0.connect(address).unwrap()));
        sleep(Duration::from_millis(300));
        assert!(!waiting.is_finished());
        assert_carries(&first[0], &first[1], 100_000);
        drop(first);
        assert_carries(&waiting.join().unwrap(), &accept(&server), 1000);
    });
}

#[test]
fn noise_disturbs_no_stream_and_opens_none() {
    let (server, address) = endpoint();
    let [near, far] = [patient(endpoint().0.connect(address).unwrap()), accept(&server)];
    let noise = UdpSocket::bind(ANY_PORT).unwrap();
    (0..2000).for_each(|len| _ = noise.send_to(&random_bytes(len), address).unwrap());
    assert_carries(&near, &far, 100_000);
    assert_eq!(server.accept_timeout(Duration::ZERO).unwrap_err().kind(), WouldBlock);
}

#[test]
fn bad_settings_and_peers_are_named() {
    let bind = |change: fn(&mut Config)| {
        let mut config = Config::default();
        change(&mut config);
        Endpoint::bind_with(ANY_PORT, config)
    };
    assert_fails(bind(|config| config.max_streams = 0), InvalidInput, "max_streams");
    assert_fails(bind(|config| config.send_buffer = 0), InvalidInput, "send_buffer");
    assert_fails(bind(|config| config.protocol.initial_window = 0), InvalidInput, "initial_window");
    assert_fails(
        bind(|config| config.protocol.idle_timeout = Some(PATIENCE)),
        InvalidInput,
        "idle",
    );
    let (near, _) = endpoint();
    assert_fails(near.connect(NodeId::from(2)), InvalidInput, "Peer::Udp");
    let no_port: SocketAddr = ANY_PORT.parse().unwrap();
    assert_fails(near.connect(no_port), InvalidInput, "not the address of a peer");
}
