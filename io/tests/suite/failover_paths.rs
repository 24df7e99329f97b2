//! Cuts, strangers and mismatches on a stream over two paths.

use std::io::ErrorKind::{AddrInUse, InvalidData, TimedOut};
use std::io::{Read, Write};
use std::thread::{scope, sleep};
use std::time::Duration;

use scaleup_io::failover::{BlockingEndpoint, Config, Endpoint, Output, Path};

use crate::support::*;

fn endpoint_with(change: impl FnOnce(&mut Config)) -> BlockingEndpoint {
    let mut config = Config::default();
    change(&mut config);
    Endpoint::bind_with([ANY_PORT; 2], config).unwrap().into_blocking()
}

#[test]
fn a_cut_is_reported_and_loses_nothing() {
    let wires = [Wire::default(), Wire::default()];
    let [near, far] = [(); 2].map(|()| failover_endpoint(wires.each_ref()));
    let reports = far.reports();
    let from = patient(near.connect(far.local_addrs().unwrap()).unwrap());
    let mut to = patient(far.accept().unwrap());
    let data = random_bytes(4_000_000);
    scope(|scope| {
        scope.spawn(|| send_all(&from, &data).unwrap());
        let mut start = vec![0; 1_000_000];
        to.read_exact(&mut start).unwrap();
        wires[0].conditions().loss = 1.0;
        assert!([start, read_all(&to).0].concat() == data);
    });
    let mut switches = reports.try_iter().filter(|it| matches!(it.output, Output::Switched(_)));
    assert!(switches.any(|report| report.active == Path::Standby));
}

#[test]
fn one_path_is_enough_to_start() {
    for dead in 0..2 {
        let wires = [Wire::default(), Wire::default()];
        wires[dead].conditions().is_down = true;
        let [near, far] = [(); 2].map(|()| failover_endpoint(wires.each_ref()));
        let from = patient(near.connect(far.local_addrs().unwrap()).unwrap());
        assert_carries(&from, &patient(far.accept().unwrap()), 500_000);
    }
}

#[test]
fn both_ends_may_connect_and_either_may_be_first() {
    let [near, far] = [(); 2].map(|()| endpoint_with(|_| {}));
    scope(|scope| {
        let connecting = scope.spawn(|| patient(near.connect(far.local_addrs().unwrap()).unwrap()));
        sleep(Duration::from_millis(50));
        let to = patient(far.connect(near.local_addrs().unwrap()).unwrap());
        assert_carries(&connecting.join().unwrap(), &to, 1000);
    });
}

#[test]
fn an_endpoint_has_one_stream_and_ignores_a_second_peer() {
    let [near, far] = [(); 2].map(|()| endpoint_with(|_| {}));
    let addresses = far.local_addrs().unwrap();
    let mut from = patient(near.connect(addresses).unwrap());
    let mut to = patient(far.accept().unwrap());
    from.write_all(b"first").unwrap();
    to.read_exact(&mut [0; 5]).unwrap();
    let second = endpoint_with(|config| config.connect_timeout = Duration::from_millis(200));
    assert_fails(second.connect(addresses), TimedOut, "no answer");
    assert_fails(far.accept(), AddrInUse, "one stream");
    assert_carries(&from, &to, 100_000);
}

#[test]
fn a_peer_with_another_format_is_named() {
    let far = endpoint_with(|config| config.protocol.retry.link_id = 0);
    let attempt = endpoint_with(|_| {}).connect(far.local_addrs().unwrap());
    assert_fails(attempt, InvalidData, "another format");
}
