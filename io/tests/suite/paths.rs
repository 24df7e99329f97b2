//! Paths that are narrow, or go down for a moment.

use std::io::ErrorKind::TimedOut;
use std::os::fd::AsFd;
use std::thread::{scope, sleep};
use std::time::Duration;

use scaleup_io::ttp::{BlockingEndpoint, Config, Endpoint};

use crate::support::*;

#[test]
fn frames_are_cut_to_fit_the_mtu() {
    for_both(|protocol| {
        for mtu in [1200, 1000, 576] {
            let limit = mtu - 20 - 8;
            let wire = Wire::default();
            wire.conditions().known_limit = Some(limit);
            let [near, far] = protocol.pair_on(&wire);
            // With data both ways, ACKs ride on payloads and make them longer.
            scope(|scope| {
                scope.spawn(|| assert_carries(&near, &far, 500_000));
                assert_carries(&far, &near, 500_000);
            });
            let longest = wire.conditions().longest_frame;
            assert!((limit.min(1026) - 12..=limit).contains(&longest), "{longest} for {mtu}");
        }
    });
}

#[test]
fn a_hop_that_drops_long_frames_is_named() {
    for_both(|protocol| {
        let wire = Wire::default();
        wire.conditions().hidden_limit = Some(900);
        let [near, far] = protocol.pair_on(&wire);
        assert_fails(send_all(&near, &[0; 100_000]), TimedOut, "check the MTU");
        read_all(&far).1.unwrap_err();
    });
}

#[test]
fn an_interface_may_go_down_for_a_moment() {
    for_both(|protocol| {
        let wire = Wire::default();
        let [near, far] = protocol.pair_on(&wire);
        wire.conditions().is_down = true;
        scope(|scope| {
            scope.spawn(|| assert_carries(&near, &far, 2_000_000));
            sleep(Duration::from_millis(100));
            wire.conditions().is_down = false;
        });
    });
}

#[test]
fn an_interface_that_stays_down_is_named() {
    let wire = Wire::default();
    wire.conditions().is_down = true;
    let mut config = Config::default();
    config.connect_timeout = Duration::from_millis(100);
    let far = BlockingEndpoint::bind(ANY_PORT).unwrap();
    let attempt = wire.ttp(config).connect(far.local_addr().unwrap());
    assert_fails(attempt, TimedOut, "cannot send: network down");
}

/// Without privileges, Linux gives no more than this by default.
#[test]
fn many_senders_get_through_a_small_socket_buffer() {
    let port = Wire::default().port();
    socket2::SockRef::from(&port.as_fd()).set_recv_buffer_size(212_992).unwrap();
    let server = Endpoint::with_port(port, Config::default()).unwrap().into_blocking();
    let address = server.local_addr().unwrap();
    let data = &random_bytes(5_000_000);
    scope(|scope| {
        for _ in 0..8 {
            scope.spawn(move || {
                let stream = BlockingEndpoint::bind(ANY_PORT).unwrap().connect(address).unwrap();
                send_all(&patient(stream), data).unwrap();
            });
            let stream = patient(server.accept().unwrap().0);
            scope.spawn(move || assert!(read_all(&stream).0 == *data));
        }
    });
}
