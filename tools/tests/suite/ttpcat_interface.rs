//! `ttpcat --interface` over a narrow veth pair that flaps, in a namespace that ends with the test.

#![cfg(target_os = "linux")]

use std::process::Command;

use crate::support::*;

#[test]
#[ignore = "needs root and iproute2"]
fn raw_ethernet_over_veth() {
    let setup = "ip link add va mtu 1000 type veth peer name vb mtu 1000
        ip link set va up; ip link set vb up";
    let script = format!("{setup}; exec \"$0\" listen --interface vb");
    let mut listener =
        Process::start(Command::new("unshare").args(["--net", "sh", "-ec", &script, TTPCAT]));
    assert_eq!(listener.await_listening(), "vb");
    let namespace = format!("--net=/proc/{}/ns/net", listener.0.id());

    let data = random_bytes(3_000_001);
    let mut sender = Process::start(Command::new("nsenter").args([
        &namespace,
        TTPCAT,
        "send",
        "--interface",
        "va",
    ]));
    sender.write(b"first");
    assert_eq!(listener.read(5), b"first");
    let listener = listener.finish_with(&[]);
    let flap = "for end in va vb; do ip link set $end down; sleep 0.1; ip link set $end up; done";
    let flapped = Command::new("nsenter").args([&namespace, "sh", "-ec", flap]).status();
    assert!(flapped.unwrap().success());
    sender.finish_with(&data).join().unwrap().assert_success();
    let listener = listener.join().unwrap();
    listener.assert_success();
    assert!(listener.stdout == data);
}
