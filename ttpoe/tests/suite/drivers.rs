//! What drivers and DMA use: readiness by link, sending in place, lent data and piggybacked ACKs.

use std::io::IoSlice;

use scaleup_sim::Node;
use ttpoe::wire::{Ecn, MacAddress, Opcode, Packet};
use ttpoe::{Capacity, Encapsulation, Endpoint, MAX_FRAME_LEN, MAX_HEADER_LEN, SendError};

use crate::support::*;

#[test]
fn a_link_is_named_once_when_it_becomes_readable() {
    let mut hosts = [Host::new(1), Host::new(2), Host::new(3)];
    let mut network = clean_network(3);
    hosts[0].stalled.extend([to(2), to(3)]);
    for senders in [&[3, 2][..], &[2], &[]] {
        for &node in senders {
            hosts[usize::from(node) - 1].queue(to(1), &payloads(1, 5));
            network.run_for(&mut hosts, millis(1));
        }
        network.run_for(&mut hosts, secs(3));
        let named = Vec::from_iter(std::iter::from_fn(|| hosts[0].endpoint.poll_readable()));
        assert_eq!(named, Vec::from_iter(senders.iter().map(|&node| to(node))));
    }
}

fn writable(endpoint: &mut Endpoint) -> Vec<u32> {
    std::iter::from_fn(|| endpoint.poll_writable()).map(|link| link.peer.get()).collect()
}

#[test]
fn a_link_is_named_when_it_becomes_writable_whoever_makes_the_room() {
    let mut hosts = [Host::new(1), Host::new(2), Host::new(3)];
    let mut network = clean_network(3);
    network.wire(0, 2).config.faults.loss = 1.0;
    for node in [2, 3] {
        while hosts[0].endpoint.send(to(node), b"x").is_ok() {}
    }
    assert_eq!(writable(&mut hosts[0].endpoint), []);
    network.run_for(&mut hosts, millis(5));
    assert_eq!(writable(&mut hosts[0].endpoint), [2, 3]);
    assert_eq!(writable(&mut hosts[0].endpoint), []);

    while hosts[0].endpoint.send(to(3), b"x").is_ok() {}
    network.run_for(&mut hosts, secs(9));
    assert_eq!(writable(&mut hosts[0].endpoint), []);
    network.run_for(&mut hosts, secs(2));
    assert_eq!(writable(&mut hosts[0].endpoint), [3], "it has ended");
}

#[test]
fn a_payload_can_be_filled_in_place_or_gathered() {
    let mut pair = Pair::new([fixed_window(); 2], 8);
    let sender = &mut pair.ends[0];
    let fill = |slot: &mut [u8]| {
        assert_eq!(slot.len(), 1008);
        slot[..2].copy_from_slice(b"ab");
        2
    };
    assert_eq!(sender.send_in_place(to(2), |_| 0), Err(SendError::Empty));
    assert_eq!(sender.send_in_place(to(2), |_| 1009), Err(SendError::TooLong { max: 1008 }));
    assert_eq!(sender.send_in_place(to(2), fill), Ok(2));
    assert_eq!(sender.send_vectored(to(2), &[&b"c"[..], b"", b"de"]), Ok(()));
    assert_eq!(sender.send_vectored(to(2), &[IoSlice::new(b"f")]), Ok(()));
    assert_eq!(sender.send_vectored(to(2), &[&b""[..]]), Err(SendError::Empty));
    assert_eq!(
        sender.send_vectored(to(2), &[&[0; 505][..]; 2]),
        Err(SendError::TooLong { max: 1008 })
    );
    let frames = pair.transmit(0);
    let data = Vec::from_iter(frames.iter().map(|frame| &frame[18..]));
    assert_eq!(data, [&b"ab"[..], b"cde", b"f"]);

    while pair.ends[0].send(to(2), b"x").is_ok() {}
    assert_eq!(pair.ends[0].send_in_place(to(2), |_| panic!()), Err(SendError::BufferFull));
}

/// Every frame of an exchange both ways, in which every seventh is lost.
fn transcript(encapsulation: Encapsulation, lends: bool) -> (Frames, usize) {
    let mut config = fixed_window();
    config.encapsulation = encapsulation;
    let mut hosts = [1, 2].map(|node| Host::with(node, 1, config, Capacity::default()));
    let lens = [1008, 1008, 1008, 500, 1, 2, 3, 4, 4, 3, 5, 1008].repeat(3);
    let data = Vec::from_iter(lens.iter().zip(1..).map(|(&len, byte)| vec![byte; len]));
    (0..2).for_each(|from| hosts[from].queue(to(2 - from as u16), &data));
    let (mut frames, mut lent, mut buf) = (Frames::new(), 0, [0; MAX_FRAME_LEN]);
    for step in 0..200 {
        let (now, from, start) = (millis(step), step as usize % 2, frames.len());
        hosts[from].handle_timeout(now);
        hosts[from].run_application(now);
        let (endpoint, mut headers) = (&mut hosts[from].endpoint, [0; MAX_HEADER_LEN]);
        while lends
            && let Some((transmit, parts)) =
                endpoint.poll_transmit_vectored(now, &mut headers, 1).unwrap()
        {
            for [header, data] in parts {
                frames.push([header, data].concat());
                lent += data.len();
                assert_eq!(transmit.len, header.len() + data.len());
            }
        }
        while let Some(transmit) = endpoint.poll_transmit(now, &mut buf).unwrap() {
            frames.push(buf[..transmit.len].to_vec());
        }
        for (_, frame) in frames.iter().enumerate().skip(start).filter(|(index, _)| index % 7 != 6)
        {
            let event = match encapsulation {
                Encapsulation::Datagram => ttpoe::Event::datagram(to(1 + from as u16).peer, frame),
                _ => ttpoe::Event::frame(frame),
            };
            hosts[1 - from].endpoint.handle_event(now, event).unwrap();
        }
    }
    assert!(hosts[0].received(to(2)) == data && hosts[1].received(to(1)) == data);
    (frames, lent)
}

#[test]
fn a_header_and_its_lent_data_make_the_frame_that_would_have_been_copied() {
    let (mac, network) = (MacAddress([2; 6]), [10, 0, 0, 0].into());
    let ipv4 = Encapsulation::Ipv4 { mac, next_hop: mac, network, prefix_len: 24 };
    for form in [Encapsulation::Ethernet, Encapsulation::Datagram, ipv4] {
        let ((copied, _), (gathered, lent)) = (transcript(form, false), transcript(form, true));
        assert!(copied == gathered, "{form:?}");
        // All payloads of four bytes or more.
        assert!(lent >= 2 * 3 * 4545, "{form:?}: {lent}");
    }
}

#[test]
fn a_lent_batch_holds_frames_of_one_length_and_perhaps_a_shorter_last() {
    let [mut sender, _] = Pair::new([fixed_window(); 2], 8).ends;
    for (byte, len) in (0..).zip([100, 100, 50, 50, 3, 100, 100, 100, 100]) {
        sender.send(to(2), &vec![byte; len]).unwrap();
    }
    let batches = [200, 200, 200, 40, 200].map(|room| {
        let mut headers = vec![0; room];
        let (transmit, parts) =
            sender.poll_transmit_vectored(secs(1), &mut headers, 9).unwrap().unwrap();
        let frames = parts.map(|parts| parts.concat());
        (transmit.len, transmit.stride, Vec::from_iter(frames.map(|frame| frame[18])))
    });
    let expected = [
        (304, 118, vec![0, 1, 2]),
        (68, 68, vec![3]),
        (21, 21, vec![4]),
        (236, 118, vec![5, 6]),
        (236, 118, vec![7, 8]),
    ];
    assert_eq!(batches, expected);
}

#[test]
fn an_ack_rides_on_the_answer() {
    let config = config(|config| config.start_id = Some(ttpoe::wire::PacketId(0x100)));
    let mut pair = Pair::new([config; 2], 8);
    let request = pair.send(1);
    let event = ttpoe::Event::datagram(1.into(), &request[0]).with_ecn(Ecn::Congested);
    pair.ends[1].handle_event(pair.now, event).unwrap();
    pair.ends[1].send(to(1), &[9; 1008]).unwrap();
    let answer = pair.transmit(1);
    // Opcode 32, then serial number 0, ID 0x101 and one mark before the data.
    assert_eq!((answer.len(), answer[0][0], answer[0].len()), (1, 32, 18 + 12 + 1008));
    assert_eq!(answer[0][18..31], [0, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0, 0, 9]);

    pair.answer(&answer);
    assert_eq!(pair.stats().acknowledged.packets, 1);
    assert_eq!(pair.ends[0].recv().unwrap().payload, [9; 1008]);
}

#[test]
fn an_ack_goes_by_itself_where_it_cannot_ride() {
    let opcodes = |max_payload_len, len, features: u8, is_gap: bool| {
        let mut config = fixed_window();
        config.max_payload_len = max_payload_len;
        let mut pair = Pair::with_features([config; 2], 8, features);
        let requests = pair.send(2);
        let event = ttpoe::Event::datagram(1.into(), &requests[usize::from(is_gap)]);
        pair.ends[1].handle_event(pair.now, event).unwrap();
        pair.ends[1].send(to(1), &vec![0; len]).unwrap();
        Vec::from_iter(
            pair.transmit(1).iter().map(|frame| Packet::parse(frame).unwrap().header.opcode),
        )
    };
    let apart = [Opcode::Ack, Opcode::Payload];
    assert_eq!(opcodes(1024, 1012, 7, false), [Opcode::Payload]);
    assert_eq!(opcodes(1024, 1013, 7, false), apart);
    assert_eq!(opcodes(500, 488, 7, false), [Opcode::Payload]);
    assert_eq!(opcodes(500, 489, 7, false), apart, "the limit may be an MTU's");
    assert_eq!(opcodes(1008, 8, 1, false), apart, "the peer has not offered it");
    assert_eq!(opcodes(1008, 8, 7, true), apart, "it has a SACK");
}
