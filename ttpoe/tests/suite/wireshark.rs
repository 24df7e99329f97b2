//! The Wireshark dissector, run by `tshark`.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use pcap_file::pcap::{PcapPacket, PcapWriter};
use ttpoe::MAX_FRAME_LEN;
use ttpoe::wire::{Body, Ecn, Frame, MacAddress, Packet, PacketId, ParseError, Tunnel};

use crate::captures;
use crate::support::*;

/// For each frame, the fields with `|` between them.
fn dissect(frames: &[Vec<u8>], fields: &str) -> Vec<String> {
    let mut pcap = PcapWriter::new(Vec::new()).unwrap();
    for frame in frames {
        pcap.write_packet(&PcapPacket::new(Duration::ZERO, frame.len() as u32, frame).unwrap())
            .unwrap();
    }
    let script = concat!("lua_script:", env!("CARGO_MANIFEST_DIR"), "/wireshark/ttpoe.lua");
    let mut tshark = Command::new("tshark")
        .args([
            "-n",
            "-X",
            script,
            "-r",
            "-",
            "-T",
            "fields",
            "-E",
            "separator=|",
            "-e",
            "_ws.lua.error",
        ])
        .args(fields.split(' ').flat_map(|field| ["-e", field]))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("tshark is installed");
    let mut stdin = tshark.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(&pcap.into_inner()));
    let text = String::from_utf8(tshark.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(text.lines().count(), frames.len());
    text.lines().map(|line| line.strip_prefix('|').expect("no Lua error").into()).collect()
}

fn in_each_form(datagram: &[u8]) -> [Vec<u8>; 4] {
    let (packet, source, destination) = (Packet::parse(datagram).unwrap(), 1.into(), 2.into());
    let (one, two) = ([10, 0, 0, 1].into(), [10, 0, 0, 2].into());
    let tunnelled = |tunnel| Body::Tunnelled { tunnel, source, destination, packet };
    let bodies = [
        Body::Raw { source, destination, via_gateway: false, packet },
        Body::Udp { source: one, destination: two, ecn: Ecn::Capable0, packet },
        tunnelled(Tunnel::V4 { source: one, destination: two }),
        tunnelled(Tunnel::V6 { source: one.to_ipv6_mapped(), destination: two.to_ipv6_mapped() }),
    ];
    bodies.map(|body| {
        let frame = Frame {
            source: MacAddress::of(source),
            destination: MacAddress::of(destination),
            body,
        };
        let mut buf = [0; MAX_FRAME_LEN];
        let len = frame.emit(&mut buf).unwrap();
        buf[..len].to_vec()
    })
}

#[test]
#[ignore = "needs tshark"]
fn tshark_shows_the_extensions_in_every_form() {
    let mut config = fixed_window();
    config.start_id = Some(PacketId(u32::MAX - 4));
    let mut pair = Pair::new([config, config], 1024);
    let payloads = pair.send(8);
    let report = pair.deliver([0, 2, 3, 4, 7].map(|place| &payloads[place]), Ecn::Congested);
    pair.ends[0].abort(to(2));
    let close = pair.transmit(0);
    let mut pair_of_answer = Pair::new([config, config], 1024);
    let request = pair_of_answer.send(1);
    let server = &mut pair_of_answer.ends[1];
    server.handle_event(secs(0), ttpoe::Event::datagram(1.into(), &request[0])).unwrap();
    server.send(to(1), b"yes").unwrap();
    let answer = pair_of_answer.transmit(1);
    let cases = [
        (&answer[0], "PAYLOAD VC 2 tx 4294967292 rx 0, ACK 4294967292, 3 bytes|0"),
        (&pair.handshake[0], "OPEN VC 2 tx 4294967291 rx 0, offers selective replay|"),
        (&payloads[4], "PAYLOAD VC 2 tx 0 rx 4, 2 bytes|4"),
        (&report[0], "ACK VC 2 tx 7 rx 4294967292, marks 5, holds 4294967294-0 3-3|7"),
        (&close[0], "CLOSE VC 2 tx 4 rx 4294967291, aborted|"),
    ];
    let frames: Frames = cases.iter().flat_map(|(datagram, _)| in_each_form(datagram)).collect();
    let expected: Vec<_> = cases.iter().flat_map(|&(_, text)| [text; 4]).collect();
    assert_eq!(dissect(&frames, "_ws.col.Info ttpoe.serial"), expected);

    let cut_short =
        frames.iter().flat_map(|frame| (14..frame.len()).map(|len| frame[..len].to_vec()));
    let verdicts = dissect(&cut_short.collect::<Frames>(), "ttpoe.malformed");
    assert!(verdicts.iter().any(|verdict| !verdict.is_empty()));
}

#[test]
#[ignore = "needs tshark and REFERENCE_DATA"]
fn tshark_reads_the_captures_as_the_crate_does() {
    let frames: Frames = captures::names()
        .iter()
        .flat_map(|name| captures::load(name))
        .map(|frame| frame.bytes)
        .collect();
    let lines = dissect(
        &frames,
        "ttpoe.opcode ttpoe.vc ttpoe.txid ttpoe.rxid ttpoe.data ttpoe.gateway.zone ttpoe.malformed",
    );
    let mut packets = 0;
    for (frame, line) in frames.iter().zip(lines) {
        match Frame::parse(frame).map(|frame| (frame.body, frame.body.packet())) {
            Ok((_, Some(Packet { header, payload }))) => {
                let data = payload.iter().filter(|_| header.opcode as u8 == 6);
                let data: String = data.map(|byte| format!("{byte:02x}")).collect();
                let (opcode, vc) = (header.opcode as u8, header.vc as u8);
                assert_eq!(
                    line,
                    format!("{opcode}|{vc}|{}|{}|{data}||", header.tx_id.0, header.rx_id.0)
                );
                packets += 1;
            }
            Ok((Body::Advert { zone, .. } | Body::GatewayControl { zone, .. }, _)) => {
                assert_eq!(line, format!("|||||{zone}|"))
            }
            Err(ParseError::UnknownOpcode(_) | ParseError::UnknownVc(_)) => {
                assert!(!line.ends_with('|'))
            }
            _ => {}
        }
    }
    assert!(packets > 500, "{packets}");
}
