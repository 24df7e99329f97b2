//! The codec and the endpoint against captures of Tesla's reference module.

use std::time::Duration;

use scaleup_sim::Node;
use ttpoe::wire::{Body, Frame, MacAddress, Opcode, PacketId, ParseError};
use ttpoe::{Encapsulation, LinkId};

use crate::captures::pattern;
use crate::support::*;

/// Frames that a scripted peer broke on purpose.
fn expected_errors(name: &str) -> Vec<ParseError> {
    use ParseError::*;
    match name {
        "probe_len_overrun" => vec![Truncated],
        "probe_short_and_padded" => vec![BadLength],
        "probe_trailer_open" => vec![UnknownOpcode(11)],
        "probe_udp_checks" => vec![BadChecksum; 2],
        "probe_unknown" => [11, 12, 0x20, 0x3F, 0x3F]
            .map(UnknownOpcode)
            .into_iter()
            .chain([3, 4, 255].map(UnknownVc))
            .collect(),
        _ => vec![],
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn every_capture_decodes() {
    for name in crate::captures::names() {
        let (mut errors, mut packets) = (Vec::new(), 0);
        for captured in crate::captures::load(&name) {
            let bytes = &captured.bytes;
            match Frame::parse(bytes) {
                Ok(frame) => packets += usize::from(frame.body.packet().is_some()),
                Err(ParseError::NotTtp) => {
                    let (arp, icmp) = (bytes[12..14] == [8, 6], bytes[23] == 1);
                    assert!(arp || icmp || name == "probe_udp_checks", "{name}: {bytes:02x?}");
                }
                Err(error) => errors.push(error),
            }
        }
        assert_eq!(errors, expected_errors(&name), "{name}");
        assert!(packets > 0, "{name}");
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn the_modules_frames_are_written_back_byte_for_byte() {
    let mut gateway_messages = 0;
    for name in crate::captures::names().iter().filter(|name| !name.starts_with("probe_")) {
        for mut captured in crate::captures::load(name) {
            let Ok(frame) = Frame::parse(&captured.bytes) else { continue };
            let mut buf = [0; 2048];
            let len = frame.emit(&mut buf).unwrap();
            gateway_messages += usize::from(frame.body.packet().is_none());
            match frame.body {
                // The module sends no UDP checksum.
                Body::Udp { .. } => buf[40..42].fill(0),
                // A gateway leaves the remains of its IP header here.
                Body::Raw { via_gateway: true, .. } => {
                    captured.bytes[16..34].copy_from_slice(&buf[16..34])
                }
                _ => {}
            }
            assert_eq!(buf[..len], captured.bytes, "{name}");
        }
    }
    assert!(gateway_messages > 20);
}

/// Plays the frames addressed to `node` into an endpoint, and returns what that delivers.
fn delivered_at(node: u16, name: &str) -> Vec<u8> {
    let own = MacAddress::of(node.into());
    let captured = crate::captures::load(name);
    let mut config = config(|config| config.start_id = Some(PacketId(1)));
    if name.contains("udp") {
        config.encapsulation = Encapsulation::Ipv4 {
            mac: own,
            next_hop: own,
            network: [10, 0, 0, 0].into(),
            prefix_len: 24,
        };
    }
    // Where the recorded node opened the link, so does the endpoint, with the same ID.
    let first = captured
        .iter()
        .filter_map(|captured| Frame::parse(&captured.bytes).ok())
        .find_map(|frame| Some((frame.source, frame.body.packet()?.header)));
    let opening = first.filter(|(source, header)| *source == own && header.opcode == Opcode::Open);
    config.start_id = opening.map(|(_, header)| header.tx_id).or(config.start_id);
    let mut host = Host::with_config(node, config);
    if let Some((_, header)) = opening {
        host.endpoint.open(LinkId::new((3 - node).into(), header.vc)).unwrap();
    }

    let step = |host: &mut Host, now: Duration| {
        host.handle_timeout(now);
        host.run_application(now);
        while host.poll_transmit(now, &mut [0; 2048]).is_some() {}
    };
    step(&mut host, Duration::ZERO);
    for captured in captured.iter().filter(|captured| captured.bytes[6..12] != own.0) {
        host.handle_frame(captured.at, &captured.bytes);
        step(&mut host, captured.at);
    }
    host.inbox.into_values().flatten().flatten().collect()
}

fn text(text: &str) -> Vec<u8> {
    text.into()
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn a_modules_side_delivers_the_listed_bytes() {
    let (pong, bye) =
        ([text("pong"), pattern(1500)].concat(), [pattern(2500), text("bye")].concat());
    let unset_fields =
        [5, 40, 150, 300, 700, 1008].repeat(2).into_iter().flat_map(pattern).collect();
    let cases = [
        ("raw_hello", 2, text("hello")),
        ("raw_vc1_hello", 2, text("hello")),
        ("raw_vc2_bulk", 2, pattern(4000)),
        ("raw_both_ways", 1, pong.clone()),
        ("raw_both_ways", 2, bye.clone()),
        ("raw_loss", 2, pattern(3000)),
        ("raw_sizes", 2, [text("acccddddeeeee"), pattern(1024)].concat()),
        ("raw_full", 2, [pattern(4000), text("overflow")].concat()),
        ("raw_peer_restart", 2, text("onetwothree")),
        // The fault that no peer of the module can prevent once the quiet time has passed.
        ("raw_stale_payload", 2, text("old-dataold-data")),
        ("raw_lost_close_ack", 2, text("hello")),
        ("raw_wrap", 2, pattern(600)),
        ("udp_hello", 2, text("hello")),
        ("udp_both_ways", 1, pong),
        ("udp_both_ways", 2, bye),
        ("gw_hello_far", 2, text("hello")),
        ("probe_ack_skip", 2, pattern(48)),
        ("probe_nack_kinds", 2, text("data")),
        ("probe_nolink_to_sender", 2, text("one!two!")),
        ("probe_responder_sends", 2, text("data")),
        ("probe_sim_open", 2, text("data")),
        ("probe_timers", 2, text("data")),
        ("probe_unset_fields", 2, unset_fields),
    ];
    for (name, node, expected) in cases {
        assert!(delivered_at(node, name) == expected, "{name} at node {node}");
    }
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn a_scripted_peers_side_delivers_what_it_did_to_the_module_but_for_its_faults() {
    let four = text("AAAABBBBCCCCDDDD");
    let cases = [
        ("probe_spec_client", text("helloworld")),
        ("probe_pipeline", pattern(3200)),
        ("probe_pipeline_hole", pattern(800)),
        ("probe_gap", four.clone()),
        ("probe_dup_payload", four.clone()),
        ("probe_ignored_fields", four.clone()),
        ("probe_wrap_rx", four),
        ("probe_rewind_repair", text("AAAABBBBCCCC")),
        ("probe_no_link", text("")),
        ("probe_sim_open", text("early")),
        ("probe_responder_sends", text("back")),
        ("probe_payload_kills_timer", text("back")),
        ("probe_close_rx_high", text("AAAA")),
        ("probe_short_and_padded", [text("abbccceeee"), pattern(1024)].concat()),
        ("probe_trailer_open", text("helloworld")),
        ("probe_unknown", text("AAAA")),
        ("probe_unset_fields", text(&"Z".repeat(48))),
        // The module delivers the first packet twice here, where the late OPEN makes us reset, and
        // it invents 16 bytes there.
        ("probe_dup_open", text("AAAABBBB")),
        ("probe_len_overrun", text("")),
    ];
    for (name, expected) in cases {
        assert_eq!(
            String::from_utf8_lossy(&delivered_at(1, name)),
            String::from_utf8_lossy(&expected),
            "{name}"
        );
    }
}
