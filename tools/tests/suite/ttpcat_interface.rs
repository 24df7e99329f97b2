//! `ttpcat --interface` over a veth pair, in a network namespace that ends with the test.

#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::*;

#[test]
#[ignore = "needs root and iproute2"]
fn raw_ethernet_over_veth() {
    let setup = "ip link add va type veth peer name vb; ip link set va up; ip link set vb up";
    let script = format!("{setup}; exec \"$0\" listen --interface vb");
    let mut listener =
        Process::start(Command::new("unshare").args(["--net", "sh", "-ec", &script, TTPCAT]));
    assert_eq!(listener.await_listening(), "vb");
    let namespace = format!("--net=/proc/{}/ns/net", listener.0.id());
    let listener = listener.finish_with(&[]);

    let data = random_bytes(3_000_001);
    let sender = Process::start(Command::new("nsenter").args([
        &namespace,
        TTPCAT,
        "send",
        "--interface",
        "va",
    ]));
    sender.finish_with(&data).join().unwrap().assert_success();
    let listener = listener.join().unwrap();
    listener.assert_success();
    assert!(listener.stdout == data);
}
