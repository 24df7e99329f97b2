//! The codec, against bytes written out from `docs/rm-wire.md`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rm_proto::wire::*;
use rm_proto::{BootId, NodeId};

const HEADER: Header = Header { source: NodeId(1), hops: 2, serial: 3, boot: BootId(4) };

fn frame(header: Header, body: Body<'_>) -> Vec<u8> {
    let mut buf = [0; MAX_FRAME_LEN];
    Frame::emit(header, body, &mut buf).map(|len| buf[..len].into()).unwrap()
}

/// Ethernet's CRC-32, bit by bit.
fn sealed(bytes: &[u8]) -> Vec<u8> {
    let step = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
    let crc = bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
    [bytes, &(!crc).to_le_bytes()].concat()
}

fn unhex(text: &str) -> Vec<u8> {
    let digits: Vec<_> = text.chars().filter_map(|digit| digit.to_digit(16)).collect();
    digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect()
}

fn with_body(kind: u8, body: &[u8]) -> Vec<u8> {
    sealed(
        &[
            &[kind, 1, 2, 0][..],
            &(body.len() as u16).to_be_bytes(),
            &unhex("00000003 0000000000000004"),
            body,
        ]
        .concat(),
    )
}

#[track_caller]
fn assert_layout(kind: u8, body: Body<'_>, hex: &str) {
    let bytes = with_body(kind, &unhex(hex));
    assert_eq!(frame(HEADER, body), bytes);
    let parsed = Frame::parse(&bytes).unwrap();
    assert_eq!((parsed.header, parsed.body()), (HEADER, Ok(body)));
}

#[test]
fn records() {
    let hex = "01 0002 00000005 aabb  02 0010 00000008 0000000000000301 0707070707070707  03 0003 0000002a 04 01 09";
    let records = [
        Record::Owned { address: 5, bytes: &[0xaa, 0xbb] },
        Record::Shared { address: 8, stamp: 0x301, words: &[[7; 8]] },
        Record::Event { kind: EventKind::Four, to: Some(NodeId(9)), data: 42 },
    ];
    let (mut buf, bytes) = ([0; 100], unhex(hex));
    let len = records.iter().fold(0, |len, record| len + record.emit(&mut buf[len..]).unwrap());
    let parsed = Records::parse(&bytes).unwrap();
    assert!(buf[..len] == bytes && parsed.iter().eq(records));
    assert_layout(
        0xe1,
        Body::Data(Data { number: 6, records: parsed }),
        &format!("0000000000000006 {hex}"),
    );
}

#[test]
fn the_other_kinds() {
    let (to, token) = (NodeId(5), 6);
    let position = Position { generation: 7, boot: BootId(8), next: 9 };
    let place = "00000007 0000000000000008 0000000000000009";
    let holding = Holding::new(NodeId(10), position, HoldingState::Exact);
    let beacon = Beacon {
        size: 4096,
        regions: 11,
        base: Some(position),
        oldest: 12,
        sent: 13,
        queued: 14,
        positions: 15,
        content: 16,
        strays: 17,
        is_whole: false,
        wants_holdings: true,
        holdings: &[holding],
    };
    let numbers =
        "000000000000000c 000000000000000d 000000000000000e 000000000000000f 0000000000000010";
    assert_layout(
        0xe2,
        Body::Beacon(beacon),
        &format!("05 11 00001000 0000000b {place} {numbers} 01 0a 02 {place}"),
    );

    let gap = Gap::new(to, 6, 0b101);
    assert!(gap.numbers().eq([6, 8]));
    assert_layout(0xe3, Body::Nack(&[gap]), "05 0000000000000006 0000000000000005");
    let query =
        Query { to, token, scope: Scope::Owned(NodeId(7)), start: 8, wanted: 4, hashes: &[[9; 8]] };
    assert_layout(
        0xe4,
        Body::Query(query),
        "05 00000006 02 07 00000008 0000000000000004 0909090909090909",
    );
    assert_layout(
        0xe5,
        Body::Holdings(Holdings { to, token, holdings: &[holding] }),
        &format!("05 00000006 0a 02 {place}"),
    );
    let block = Block { to, token, same: 7, index: 8, is_last: true, holding, bytes: &[0xff] };
    assert_layout(
        0xe6,
        Body::Block(block),
        &format!("05 00000006 0000000000000007 08 01 0a 02 {place} ff"),
    );
    assert_layout(0xe7, Body::Idle, "");
}

#[test]
fn each_fault_has_its_error() {
    let error = |bytes: &[u8]| Frame::parse(bytes).and_then(|frame| frame.body()).err();
    let idle = with_body(0xe7, &[]);
    assert!((0..idle.len()).all(|len| error(&idle[..len]) == Some(ParseError::BadLength)));
    assert_eq!(
        [1178, 1179].map(|len| error(&with_body(0xe7, &vec![0; len]))),
        [None, Some(ParseError::BadLength)]
    );
    assert_eq!(error(&[&idle[..21], &[!idle[21]]].concat()), Some(ParseError::BadCrc));
    assert_eq!(error(&with_body(0xef, &[])), Some(ParseError::UnknownKind(0xef)));
    for record in [
        "01 0002 00000000 aa",
        "02 0008 00000004 0000000000000001",
        "03 0003 00000000 05 00 00",
        "04 0000 00000000",
    ] {
        assert_eq!(
            error(&with_body(0xe1, &unhex(&format!("0000000000000000 {record}")))),
            Some(ParseError::Malformed)
        );
    }
    assert!(Frame::emit(HEADER, Body::Idle, &mut [0; 21]).is_err());
    assert!(
        Frame::emit(HEADER, Body::Nack(&[Gap::new(NodeId(0), 0, 0); 70]), &mut [0; 2000]).is_err()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_parses_is_written_back_to_the_same(kind in 0xe1_u8..=0xe7, body in prop::collection::vec(0_u8..4, 0..120)) {
        let bytes = with_body(kind, &body);
        if let Ok(body) = Frame::parse(&bytes).unwrap().body() {
            let again = frame(HEADER, body);
            prop_assert_eq!(Frame::parse(&again).unwrap().body(), Ok(body));
        }
    }
}
