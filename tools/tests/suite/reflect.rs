//! `reflect` as processes, over UDP loopback.

use std::net::UdpSocket;
use std::process::Command;

use scaleup_io::rm::Mirror;

use crate::support::{Ended, Process, REFLECT, random_bytes};

fn start(args: &str) -> Process {
    Process::start(Command::new(REFLECT).args(args.split_whitespace()))
}

fn run(args: &str, script: &str) -> Ended {
    start(args).finish_with(script.as_bytes()).join().unwrap()
}

fn hub(args: &str) -> (Process, String) {
    let mut hub = start(&format!("hub --bind 127.0.0.1:0 {args}"));
    let address = hub.await_listening();
    (hub, address)
}

fn quiet_socket() -> (UdpSocket, String) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap().to_string();
    (socket, address)
}

#[track_caller]
fn assert_answers(node: &mut Process, script: &str, answers: &str) {
    node.write(script.as_bytes());
    assert_eq!(String::from_utf8(node.read(answers.len())).unwrap(), answers);
}

#[test]
fn writes_and_events_cross_cascaded_hubs_and_outlive_their_writer() {
    let (_root, root) = hub("");
    let (_leaf, leaf) = hub(&format!("--uplink {root}"));
    let mut keeper = start(&format!("node --hub {root} --id 0"));
    assert_answers(&mut keeper, "sync\n", "synced\n");
    let long = hex::encode(random_bytes(300_000));
    let writer = run(
        &format!("node --hub {leaf} --id 255"),
        &format!("write 0x13 c0ffee\nwrite 4097 {long}\nevent 2 0x10 0\n"),
    );
    writer.assert_success();
    assert_eq!(writer.text(), "");
    assert_answers(&mut keeper, "read 18 5\nevent\nevent\n", "00c0ffee00\n2 16 255\nnone\n");

    let late = run(&format!("node --hub {leaf} --id 7"), "sync\nread 4097 300000\nstatus\n");
    let [synced, bytes, status] = late.text().lines().collect::<Vec<_>>()[..] else {
        panic!("{}", late.stderr)
    };
    let status: serde_json::Value = serde_json::from_str(status).unwrap();
    assert!(synced == "synced" && bytes == long && status["id"] == 7 && status["peers"][0] == 0);
}

#[test]
fn a_ring_mirrors_and_can_be_checked() {
    let addresses = [(); 3].map(|()| quiet_socket()).map(|(_, address)| address);
    let [mut first, mut second, third] = [0, 1, 2].map(|id| {
        start(&format!(
            "node --id {id} --bind {} --next {}",
            addresses[id],
            addresses[(id + 1) % 3]
        ))
    });
    assert_answers(&mut second, "write 0 ab\nsync\nring\n", "synced\nintact\n");
    assert_answers(&mut first, "sync\nread 0 1\n", "synced\nab\n");
    drop(third);
    assert_answers(&mut second, "ring\n", "broken\n");
}

#[test]
fn a_pair_of_hubs_outlives_one() {
    let [(doomed, one), (_other, other)] = [hub(""), hub("")];
    let mut nodes = [0, 1]
        .map(|id| start(&format!("node --id {id} --hub {one} --hub {other} --region 0:4KiB:1")));
    nodes.iter_mut().for_each(|node| assert_answers(node, "sync\n", "synced\n"));
    drop(doomed);
    assert_answers(&mut nodes[1], "write 0 ab\nsync\n", "synced\n");
    assert_answers(&mut nodes[0], "write 0 cd\nread 0 1\n", "ab\n");
}

#[test]
fn a_bad_line_is_named_and_the_rest_go_on() {
    let (_hub, hub) = hub("");
    let script = "\u{feff}# A title\r\n\r\nWRITE\t0X10 0xAB cd\r\nwrite 4095 0000\nwrite 0 abc\nread 0\nfly \x1b[2J\nread -1 1\nevent 5 1\nread 16 2";
    let ended = run(&format!("node --hub {hub} --id 1 --size 4KiB"), script);
    assert_eq!((ended.code, &ended.stdout[..]), (Some(1), &b"abcd\n"[..]));
    for cause in [
        "4: the write reaches past",
        "5: HEX must be pairs",
        "6: expected read",
        "7: `fly`",
        "8: expected a number",
        "9: KIND",
    ] {
        assert!(ended.stderr.contains(&format!("error: line {cause}")), "{}", ended.stderr);
    }
}

#[test]
fn with_no_hub_it_works_locally_and_says_that_nothing_left() {
    let (_socket, address) = quiet_socket();
    let ended = run(
        &format!("node --hub {address} --id 1 --region 0:8:1 --timeout 1s"),
        "write 0 ab\nread 0 1\nsync\n",
    );
    assert_eq!((ended.code, &ended.stdout[..]), (Some(1), &b"ab\n"[..]));
    assert!(
        ended.stderr.contains(&format!("not in sync after 1s: nothing comes back from {address}"))
    );
    assert!(ended.stderr.contains("no other node is known to have its writes"));
}

#[test]
fn writes_are_handed_over_though_stdout_is_closed_and_a_lone_writer_is_warned() {
    let (_hub, hub) = hub("");
    assert!(
        run(&format!("node --hub {hub} --id 2"), "write 8 01\n")
            .stderr
            .contains("warning: no other node")
    );
    let [mut keeper, mut writer] = [0, 1].map(|id| start(&format!("node --hub {hub} --id {id}")));
    assert_answers(&mut keeper, "sync\n", "synced\n");
    assert_answers(&mut writer, "sync\n", "synced\n");
    drop(writer.0.stdout.take());
    assert_eq!(writer.finish_with(b"write 0 77\nread 0 1\n").join().unwrap().code, Some(1));
    assert_answers(&mut keeper, "read 0 1\n", "77\n");
}

#[test]
fn a_duplicate_id_is_named_and_noise_is_harmless() {
    let (_hub, hub) = hub("");
    let mut first = start(&format!("node --hub {hub} --id 1"));
    assert_answers(&mut first, "write 0 ab\nsync\n", "synced\n");
    let (noise, _) = quiet_socket();
    (0..600).for_each(|len| _ = noise.send_to(&random_bytes(3 * len), &hub).unwrap());
    let second = run(&format!("node --hub {hub} --id 1 --timeout 1s"), "write 0 cd\n");
    assert!(second.code == Some(1) && second.stderr.contains("not in sync after 1s: duplicate ID"));
    assert_answers(&mut first, "sync\nread 0 1\n", "synced\nab\n");
}

#[test]
fn the_demo_ends_identical_and_one_hub_has_no_spread() {
    // A frame of 66 bytes and Ethernet's 24 takes 423 ns at 1.7 Gb/s, and the fibre 50.
    for (topology, wires) in [("ring", [1, 7]), ("star", [2, 2]), ("dual", [2, 2])] {
        let ended = run(&format!("demo --nodes 8 --topology {topology} --loss 2% --json"), "");
        let json: serde_json::Value = serde_json::from_str(ended.text()).unwrap();
        assert!(
            json["nodes"] == 8 && json["identical"] == true && json["writes"].as_u64() > Some(100)
        );
        assert_eq!(
            [&json["latency_ns_min"], &json["latency_ns_max"]],
            wires.map(|wires| 473 * wires)
        );
    }
    assert!(run("demo --nodes 2", "").text().contains("all 2 mirrors are byte-identical"));
}

#[test]
fn bad_usage_is_named() {
    for (args, cause) in [
        ("demo --nodes 257", "--nodes"),
        ("demo --loss 1", "--loss must be at most"),
        ("node --id 256", "--id"),
        ("node --id 1 --size 100", "--size must be from 4 KiB"),
        ("node --id 1 --region 4:8:1", "--region must start and end"),
        ("node --id 1 --next 127.0.0.1:9", "--bind"),
    ] {
        run(args, "").assert_failure(2, cause);
    }
}

#[test]
fn input_that_is_no_script_is_given_up_on() {
    let (_socket, hub) = quiet_socket();
    for (input, cause, errors) in [
        ("# setup\rwrite 0 00\r".into(), "line 1: lines must end with LF or CRLF", 2),
        ("y".repeat(9 << 20), "line 1: the rest is not read: it is longer than 8 MiB", 2),
        ("y\n".repeat(1000), "line 100: the rest is not read", 101),
    ] {
        let ended = run(&format!("node --id 1 --hub {hub}"), &input);
        assert!(ended.stderr.contains(cause), "{}", ended.stderr);
        assert_eq!((ended.code, ended.stderr.matches("error: ").count()), (Some(1), errors));
    }
}

#[test]
fn sync_says_when_nobody_is_heard() {
    let (_hub, hub) = hub("");
    let alone = run(&format!("node --hub {hub} --id 1"), "sync\n");
    assert!(alone.text() == "synced\n" && alone.stderr.contains("synced with no other node"));
    let strict = run(&format!("node --hub {hub} --id 2 --timeout 2s"), "sync 1\n");
    assert_eq!((strict.code, &strict.stdout[..]), (Some(1), &b""[..]));
    assert!(strict.stderr.contains("it hears 0 of 1 other nodes"), "{}", strict.stderr);
}

#[test]
fn a_node_serves_a_mirror_until_it_is_interrupted() {
    let (_hub, hub) = hub("");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mirror");
    let mut server = start(&format!("node --hub {hub} --id 1 --mirror {}", path.display()));
    assert_answers(&mut server, "write 0 ab\nread 0 1\n", "ab\n");
    drop(server.0.stdin.take());
    let mirror = Mirror::open(&path).unwrap();
    mirror.write(1, &[0xcd]).unwrap();
    let other = run(&format!("node --hub {hub} --id 2"), "sync 1\nread 0 2\n");
    assert_eq!(other.text(), "synced\nabcd\n");
    server.signal("TERM");
    server.wait();
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}
