//! The codec, against bytes written out from the format's tables.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ttpoe::wire::*;

const HELLO: Packet<'static> = Packet {
    header: Header::new(Opcode::Payload, Vc::LowPriority, PacketId(2), PacketId(0)),
    payload: b"hello",
};

fn hex(text: &str) -> Vec<u8> {
    let digits: String = text.split_whitespace().collect();
    (0..digits.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap())
        .collect()
}

fn frame(body: Body<'_>) -> Frame<'_> {
    Frame { source: MacAddress::of(1.into()), destination: MacAddress::of(2.into()), body }
}

fn emit(body: Body<'_>) -> Vec<u8> {
    let mut buf = [0xEE; 1200];
    let len = frame(body).emit(&mut buf).unwrap();
    buf[..len].to_vec()
}

fn raw(packet: Packet<'_>) -> Body<'_> {
    Body::Raw { source: 1.into(), destination: 2.into(), via_gateway: false, packet }
}

fn udp(packet: Packet<'_>) -> Body<'_> {
    Body::Udp {
        source: [10, 0, 0, 1].into(),
        destination: [10, 0, 0, 2].into(),
        ecn: Default::default(),
        packet,
    }
}

fn every_form(packet: Packet<'_>) -> Vec<Body<'_>> {
    let tunnels = [
        Tunnel::V4 { source: [10, 1, 0, 1].into(), destination: [10, 1, 0, 2].into() },
        Tunnel::V6 { source: [1; 16].into(), destination: [2; 16].into() },
    ];
    let subject = MacAddress([9; 6]);
    let mut forms = vec![
        raw(packet),
        udp(packet),
        Body::Advert { gateway: subject, zone: 1 },
        Body::AdvertAnswer { node: 1.into() },
    ];
    for tunnel in tunnels {
        forms.push(Body::Tunnelled { tunnel, source: NodeId::MAX, destination: 2.into(), packet });
        forms.push(Body::GatewayControl {
            tunnel,
            notice: GatewayNotice::NodeGone,
            subject,
            zone: 3,
        });
    }
    forms
}

#[test]
fn raw_layout() {
    let expected = "98ed5c000002 98ed5c000001 9ac6  05 00 0033 00000000000000000000000000000000
        000001 000002 001f  06 00 000000000000 00 00 00000002 00000000  68656c6c6f";
    assert_eq!(emit(raw(HELLO)), hex(expected));
}

#[test]
fn udp_layout() {
    // The UDP checksum is the one that tshark computes for this frame.
    let expected = "98ed5c000002 98ed5c000001 0800  4500 0033 0000 4000 0911 5db8 0a000001 0a000002
        01a4 01a4 001f 7e91  06 00 000000000000 20 00 00000002 00000000  68656c6c6f";
    assert_eq!(emit(udp(HELLO)), hex(expected));
}

#[test]
fn extension_layout() {
    let mut header = Header::new(Opcode::OpenAck, Vc::Data, PacketId(7), PacketId(9));
    header.tag = Some(Tag::new(0x0102_0304_0506));
    let offer = Offer::new(Tag::new(0xA1A2_A3A4_A5A6));
    let mut buf = [0; 30];
    Packet { header, payload: &offer.to_bytes() }.emit(&mut buf).unwrap();
    assert_eq!(
        buf[..],
        hex("01 02 010203040506 20 a7 00000007 00000009  54545058 a1a2a3a4a5a6 0000")
    );
    assert_eq!(Offer::parse(&hex("54545058 a1a2a3a4a5a6 fff0 0102")), Some(offer));
    assert!(Offer::parse(&hex("54545058 a1a2a3a4a5a6 0001")).unwrap().selective_replay);
    let features = Offer::parse(&hex("54545058 a1a2a3a4a5a6 0002")).unwrap();
    assert!(features.piggyback && !features.handover && !features.selective_replay);
    assert!(Offer::parse(&hex("54545058 a1a2a3a4a5a6 0004")).unwrap().handover);
    assert!(Offer::parse(&hex("54545058 a1a2a3a4a5a6 0008")).unwrap().empty_payloads);
    assert_eq!(Offer::parse(&[0; 12]), None);
    assert_eq!(CloseNotice::Evicted.to_bytes(), [3, 0, 0, 0]);
}

#[test]
fn piggyback_layout() {
    let mut header = Header::new(Opcode::Payload, Vc::Data, PacketId(7), PacketId(9));
    header.tag = Some(Tag::new(0x0102_0304_0506));
    header.ack = Some(Piggyback::new(PacketId(0x11), PacketId(0x22), 0x33));
    let mut bytes =
        hex("20 02 010203040506 20 a7 00000007 00000009  00000022 00000011 0033 0000  6869");
    let (packet, mut buf) = (Packet { header, payload: b"hi" }, [0; 2000]);
    assert_eq!((packet.emit(&mut buf), &buf[..32]), (Ok(32), &bytes[..]));
    assert_eq!(Packet::parse(&bytes), Ok(packet));
    assert_eq!(Packet::parse(&bytes[..29]), Err(ParseError::Truncated));
    assert_eq!(Packet { header, payload: &[0; 1013] }.emit(&mut buf), Err(EmitError::TooLong));
    bytes[9] = 0;
    assert_eq!(Packet::parse(&bytes), Err(ParseError::UnknownOpcode(32)), "it needs a tag");
}

#[test]
fn opcodes_have_their_numbers() {
    use Opcode::*;
    let in_order = [
        Open, OpenAck, OpenNack, Close, CloseAck, CloseNack, Payload, Ack, Nack, NackFull,
        NackNoLink,
    ];
    for (code, opcode) in (0..).zip(in_order) {
        assert_eq!((Opcode::try_from(code), opcode as u8), (Ok(opcode), code));
    }
}

#[test]
fn short_frames_and_control_datagrams_are_padded_with_zeros() {
    let ack = Packet {
        header: Header::new(Opcode::Ack, Vc::Data, PacketId(0), PacketId(1)),
        payload: &[],
    };
    assert_eq!(emit(raw(ack))[60..], [0; 4]);
    assert_eq!(ack.emit(&mut [0; 64]), Ok(22));
    assert_eq!(Packet { payload: b"x", ..HELLO }.emit(&mut [0; 64]), Ok(19));
}

#[test]
fn bits_that_the_module_leaves_unset_are_ignored() {
    let mut bytes = emit(raw(HELLO));
    bytes[16..34].fill(0xC3);
    bytes[44..52].fill(0xC3);
    bytes[42] |= 0xC0;
    bytes.extend([0xC3; 9]);
    assert_eq!(Frame::parse(&bytes), Ok(frame(raw(HELLO))));
}

#[test]
fn checksums_are_checked_unless_absent() {
    for offset in [22, 40, 62] {
        let mut bytes = emit(udp(HELLO));
        bytes[offset] ^= 1;
        assert_eq!(Frame::parse(&bytes), Err(ParseError::BadChecksum));
    }
    let mut bytes = emit(udp(HELLO));
    bytes[40..42].fill(0);
    assert_eq!(Frame::parse(&bytes), Ok(frame(udp(HELLO))));
}

#[test]
fn a_checksum_that_comes_to_zero_is_sent_as_all_ones() {
    // Adding a datagram's checksum to one of its words makes the next checksum zero.
    let checksum = |payload| emit(udp(Packet { payload, ..HELLO }))[40..42].to_vec();
    let payload = checksum(&[0, 0]);
    assert_eq!(checksum(&payload), [0xff, 0xff]);
    let body = udp(Packet { payload: &payload, ..HELLO });
    assert_eq!(Frame::parse(&emit(body)), Ok(frame(body)));
}

#[test]
fn ip_options_fragments_other_protocols_and_other_ports_are_not_ttp() {
    for (offset, value) in [(14, 0x46), (20, 0x20), (21, 1), (23, 6), (37, 53)] {
        let mut bytes = emit(udp(HELLO));
        bytes[offset] = value;
        assert_eq!(Frame::parse(&bytes), Err(ParseError::NotTtp), "byte {offset}");
    }
}

#[test]
fn a_payload_of_1025_bytes_is_neither_written_nor_read() {
    let mut buf = [0; 1100];
    assert_eq!(Packet { payload: &[0; 1025], ..HELLO }.emit(&mut buf), Err(EmitError::TooLong));
    let len = Packet { payload: &[0; 1024], ..HELLO }.emit(&mut buf).unwrap();
    assert_eq!(Packet::parse(&buf[..len + 1]), Err(ParseError::BadLength));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_form_survives_the_wire_but_not_being_cut(
        (opcode, vc, tx_id, rx_id, tag) in (0..11_u8, 0..3_u8, any::<u32>(), any::<u32>(), any::<Option<u64>>()),
        payload in prop_oneof![vec(any::<u8>(), 0..8), vec(any::<u8>(), 1000..=MAX_PAYLOAD_LEN)],
    ) {
        let mut header = Header::new(opcode.try_into()?, vc.try_into()?, PacketId(tx_id), PacketId(rx_id));
        header.tag = tag.map(Tag::new);
        for body in every_form(Packet { header, payload: &payload }) {
            let bytes = emit(body);
            prop_assert_eq!(Frame::parse(&bytes), Ok(frame(body)));
            let needed = bytes.len();
            prop_assert_eq!(frame(body).emit(&mut vec![0; needed - 1]), Err(EmitError::BufferTooSmall { needed }));
            if needed > MIN_FRAME_LEN && body.packet().is_some() {
                prop_assert_eq!(Frame::parse(&bytes[..needed - 1]), Err(ParseError::Truncated));
            }
        }
    }
}
