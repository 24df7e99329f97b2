//! The calling contract: misuse, bad frames, small buffers and bad clocks.

mod support;

use std::time::Duration;

use support::*;
use ttpoe::wire::{Body, Frame, Header, MacAddress, Opcode, Packet, PacketId};
use ttpoe::{
    BootId, Capacity, Config, Encapsulation, Endpoint, Error, Event, MAX_FRAME_LEN, SendError, Vc,
};

fn open_from_node_2(via_gateway: bool) -> Vec<u8> {
    let header = Header::new(Opcode::Open, Vc::Data, PacketId(1), PacketId(1));
    let (source, destination) = (2.into(), 1.into());
    bytes_of(Frame {
        source: MacAddress::of(if via_gateway { 0xA1.into() } else { source }),
        destination: MacAddress::of(destination),
        body: Body::Raw {
            source,
            destination,
            via_gateway,
            packet: Packet { header, payload: &[] },
        },
    })
}

fn bytes_of(frame: Frame<'_>) -> Vec<u8> {
    let mut buf = [0; MAX_FRAME_LEN];
    let len = frame.emit(&mut buf).unwrap();
    buf[..len].to_vec()
}

fn transmit(endpoint: &mut Endpoint) -> Option<Vec<u8>> {
    let mut buf = [0; MAX_FRAME_LEN];
    let transmit = endpoint.poll_transmit(secs(0), &mut buf).unwrap()?;
    Some(buf[..transmit.len].to_vec())
}

#[test]
fn a_buffer_that_is_too_small_consumes_nothing() {
    let mut script = Script::opened(101);
    script.endpoint.send(to(2), &[1; 100]).unwrap();
    script.inject(Opcode::Payload, 101, 0, b"x");
    for needed in [22, 118] {
        let mut buf = vec![0; needed];
        let error = script.endpoint.poll_transmit(secs(0), &mut buf[1..]).unwrap_err();
        assert_eq!(error.needed, needed);
        assert_eq!(script.endpoint.poll_transmit(secs(0), &mut buf).unwrap().unwrap().len, needed);
    }
}

#[test]
fn bad_frames_are_counted_by_cause() {
    let mut endpoint = Host::new(1).endpoint;
    for (offset, value) in [(12, 0x88), (41, 200), (41, 10), (42, 6), (42, 11), (43, 3), (5, 9)] {
        let mut frame = open_from_node_2(false);
        frame[offset] = value;
        endpoint.handle_event(secs(0), Event::frame(&frame)).unwrap();
    }
    let dropped = endpoint.stats().dropped;
    assert_eq!((dropped.not_ttp, dropped.truncated, dropped.bad_length), (1, 1, 2));
    assert_eq!((dropped.unknown_opcode, dropped.unknown_vc, dropped.misaddressed), (1, 1, 1));
    assert_eq!(transmit(&mut endpoint), None);
}

#[test]
fn over_ipv4_only_the_networks_own_addresses_are_used() {
    let (mac, network) = (MacAddress::of(1.into()), [10, 0, 0, 0].into());
    let ipv4 = Encapsulation::Ipv4 { mac, next_hop: mac, network, prefix_len: 24 };
    let mut endpoint = Host::with_config(1, config(|config| config.encapsulation = ipv4)).endpoint;
    assert_eq!(endpoint.send(to(256), b"x"), Err(SendError::NoAddress));

    let header = Header::new(Opcode::Open, Vc::Data, PacketId(1), PacketId(1));
    let open = |source: [u8; 4], destination: [u8; 4]| {
        let (source, destination) = (source.into(), destination.into());
        let packet = Packet { header, payload: &[] };
        let body = Body::Udp { source, destination, ecn: Default::default(), packet };
        bytes_of(Frame { source: mac, destination: mac, body })
    };
    let (sound, mut damaged) = ([10, 0, 0, 2], open([10, 0, 0, 2], [10, 0, 0, 1]));
    damaged[50] ^= 1;
    for frame in [open([10, 0, 1, 2], [10, 0, 0, 1]), open(sound, [10, 0, 0, 3]), damaged] {
        endpoint.handle_event(secs(0), Event::frame(&frame)).unwrap();
    }
    let dropped = endpoint.stats().dropped;
    assert_eq!((dropped.misaddressed, dropped.bad_checksum, endpoint.links().count()), (2, 1, 0));
    endpoint.handle_event(secs(0), Event::frame(&open(sound, [10, 0, 0, 1]))).unwrap();
    assert_eq!(transmit(&mut endpoint).unwrap()[30..34], sound);
}

#[test]
fn an_advert_is_answered_and_refuses_no_link() {
    let mut endpoint =
        Host::with_config(1, config(|config| config.encapsulation = Encapsulation::Gateway))
            .endpoint;
    let gateway = MacAddress::of(0xA1.into());
    let body = Body::Advert { gateway, zone: 2 };
    let advert =
        bytes_of(Frame { source: gateway, destination: MacAddress::GATEWAY_ADVERTS, body });
    endpoint.open(to(2)).unwrap();
    endpoint.handle_event(secs(0), Event::frame(&advert)).unwrap();

    let (answer, open) = (transmit(&mut endpoint).unwrap(), transmit(&mut endpoint).unwrap());
    assert_eq!(Frame::parse(&answer).unwrap().body, Body::AdvertAnswer { node: 1.into() });
    assert_eq!((&open[..6], open[15], open[42]), (&gateway.0[..], 0x80, 0));
    assert_eq!(endpoint.stats().dropped, Default::default());
}

#[test]
fn a_peer_behind_a_gateway_is_answered_through_it() {
    let mut endpoint = Host::new(1).endpoint;
    endpoint.handle_event(secs(0), Event::frame(&open_from_node_2(true))).unwrap();
    let answer = transmit(&mut endpoint).unwrap();
    assert_eq!((answer[5], answer[15], answer[39]), (0xA1, 0x80, 2));
}

#[test]
fn misuse_is_an_error() {
    let mut endpoint = Host::new(1).endpoint;
    assert_eq!(
        endpoint.handle_event(secs(0), Event::datagram(2.into(), &[])),
        Err(Error::WrongEncapsulation)
    );
    assert_eq!(endpoint.send(to(2), &[]), Err(SendError::Empty));
    assert_eq!(endpoint.send(to(2), &[0; 1009]), Err(SendError::TooLong { max: 1008 }));
    assert!(!endpoint.close(to(2)) && !endpoint.abort(to(2)));
    assert_eq!(endpoint.links().count(), 0);
}

#[test]
fn bad_settings_are_named() {
    let error = |config, capacity| {
        Endpoint::with_capacity(1.into(), BootId(1), config, capacity).unwrap_err().to_string()
    };
    assert_eq!(
        error(config(|config| config.min_replay_timeout = secs(1)), Capacity::default()),
        "max_replay_timeout must be at least min_replay_timeout"
    );
    assert_eq!(
        error(Config::default(), Capacity { replay_bytes: usize::MAX, ..Capacity::default() }),
        match usize::BITS {
            32 => "replay must fit the address space",
            _ => "replay must have from 1 to 16,777,216 slots",
        }
    );
}

#[test]
fn the_clock_may_step_back_or_reach_its_end() {
    let mut script = Script::new();
    script.now = secs(100);
    script.send(1);
    script.endpoint.handle_event(secs(5), Event::Timeout).unwrap();
    assert_eq!(script.endpoint.stats().time_steps_back, 1);
    assert_eq!(script.endpoint.poll_timeout(), Some(millis(100_100)));

    script.now = Duration::MAX;
    script.endpoint.handle_event(Duration::MAX, Event::Timeout).unwrap();
    assert!(script.closed().is_some());
    script.send(1);
    assert_eq!(script.endpoint.poll_timeout(), None);
}

#[test]
fn deadlines_of_many_links_come_in_order() {
    let mut endpoint = Host::with(
        1,
        1,
        config(|config| config.give_up_timeout = millis(900)),
        Capacity::default(),
    )
    .endpoint;
    let mut buf = [0; MAX_FRAME_LEN];
    for node in 0..500 {
        endpoint.open(to(node)).unwrap();
        endpoint.poll_transmit(micros(node.into()), &mut buf).unwrap();
    }
    (0..500).filter(|node| node % 3 == 1).for_each(|node| assert!(endpoint.abort(to(node))));
    for node in (0..500).filter(|node| node % 3 != 1) {
        let deadline = millis(100) + micros(node.into());
        assert_eq!(endpoint.poll_timeout(), Some(deadline));
        endpoint.handle_event(deadline, Event::Timeout).unwrap();
        assert_eq!(endpoint.poll_transmit(deadline, &mut buf).unwrap().unwrap().peer, node.into());
    }
}

#[cfg(feature = "bytes")]
#[test]
fn buffers_of_the_bytes_crate() {
    use bytes::{Buf, BufMut, BytesMut};

    let mut script = Script::opened(101);
    let mut data = [1_u8; 1000].chain(&[2_u8; 20][..]);
    assert_eq!(script.endpoint.send_buf(to(2), &mut data), Ok(1008));
    assert_eq!(data.remaining(), 12);

    let mut frames = BytesMut::new();
    assert!(script.endpoint.poll_transmit_buf(secs(0), &mut (&mut frames).limit(100)).is_err());
    script.endpoint.poll_transmit_buf(secs(0), &mut frames).unwrap();
    assert_eq!(Packet::parse(&frames).unwrap().payload, [&[1; 1000][..], &[2; 8]].concat());
}

#[test]
fn a_batch_holds_frames_of_one_length_and_perhaps_a_shorter_last() {
    let [mut sender, _] = Pair::new([fixed_window(); 2], 8).ends;
    for len in [100, 100, 50, 50, 100, 100, 100, 100, 100, 100] {
        sender.send(to(2), &vec![0; len]).unwrap();
    }
    let batches =
        [(2000, 9), (2000, 9), (2000, 3), (300, 9), (2000, 0)].map(|(room, max_frames)| {
            let transmit = sender.poll_transmit_batch(secs(1), &mut vec![0; room], max_frames);
            transmit.unwrap().map(|transmit| (transmit.len, transmit.stride)).unwrap()
        });
    assert_eq!(batches, [(304, 118), (68, 68), (354, 118), (236, 118), (118, 118)]);
}

#[test]
fn a_payload_is_lent_in_place_only_when_that_keeps_the_order() {
    let [mut sender, mut receiver] =
        [1, 2].map(|node| Host::with_config(node, fixed_window()).endpoint);
    (0..4).for_each(|index| sender.send(to(2), &[index]).unwrap());
    receiver.handle_event(secs(0), Event::frame(&transmit(&mut sender).unwrap())).unwrap();
    sender.handle_event(secs(0), Event::frame(&transmit(&mut receiver).unwrap())).unwrap();
    let frames = [(); 4].map(|()| transmit(&mut sender).unwrap());
    let lend = |receiver: &mut Endpoint, index: usize| {
        let (event, mut lent) = (Event::frame(&frames[index]), None);
        receiver
            .handle_event_in_place(secs(0), event, |message| lent = Some(message.payload[0]))
            .unwrap();
        lent
    };

    receiver.handle_event(secs(0), Event::frame(&frames[0])).unwrap();
    assert_eq!(lend(&mut receiver, 1), None);
    assert_eq!([0, 1].map(|_| receiver.recv().unwrap().payload[0]), [0, 1]);
    assert_eq!([2, 2, 3].map(|index| lend(&mut receiver, index)), [Some(2), None, Some(3)]);
    assert_eq!(receiver.recv(), None);
    sender.handle_event(secs(0), Event::frame(&transmit(&mut receiver).unwrap())).unwrap();
    assert_eq!(sender.link_stats(to(2)).unwrap().acknowledged.packets, 4);
}

#[test]
fn an_endpoint_writes_frames_as_the_codec_does() {
    let mut endpoint = Host::new(1).endpoint;
    let peer = ttpoe::NodeId::new(0xAB_CDEF).unwrap();
    endpoint.open(ttpoe::LinkId::new(peer, Vc::HighPriority)).unwrap();
    endpoint.handle_event(secs(0), Event::frame(&open_from_node_2(false))).unwrap();
    for destination in [peer, 2.into()] {
        let bytes = transmit(&mut endpoint).unwrap();
        let packet = Frame::parse(&bytes).unwrap().body.packet().unwrap();
        let body = Body::Raw { source: 1.into(), destination, via_gateway: false, packet };
        let expected = Frame {
            source: MacAddress::of(1.into()),
            destination: MacAddress::of(destination),
            body,
        };
        assert_eq!(bytes, bytes_of(expected));
    }
}

#[test]
fn a_link_fills_eleven_cache_lines() {
    assert!(size_of::<ttpoe::LinkSlot>() <= 11 * 64);
}
