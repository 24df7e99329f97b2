//! Bytes, messages and payloads arrive as they were sent.

use std::io::{ErrorKind, IoSlice, Read, Write};
use std::thread::scope;
use std::time::Duration;

use scaleup_io::Bytes;

use crate::support::*;

#[test]
fn streams_of_any_length_arrive_whole() {
    for_both(|protocol| {
        for len in [0, 1, 1007, 1008, 1009, 1200, 1201, 63 * 1008 + 1, 5_000_000] {
            let [near, far] = protocol.pair();
            assert_carries(&near, &far, len);
        }
    });
}

#[test]
fn both_directions_run_at_once_under_loss() {
    for_both(|protocol| {
        let wire = Wire::default();
        wire.conditions().loss = 0.03;
        let [near, far] = protocol.pair_on(&wire);
        scope(|scope| {
            scope.spawn(|| assert_carries(&near, &far, 2_000_000));
            assert_carries(&far, &near, 3_000_000);
        });
    });
}

#[test]
fn the_sizes_of_writes_and_reads_do_not_matter() {
    for_both(|protocol| {
        let [mut near, mut far] = protocol.pair();
        let data = random_bytes(3_000_000);
        let size = |random: &mut fastrand::Rng| {
            let most = 1 << random.usize(0..18);
            random.usize(1..=most)
        };
        scope(|scope| {
            scope.spawn(|| {
                let mut random = fastrand::Rng::with_seed(1);
                let mut rest = &data[..];
                while !rest.is_empty() {
                    let piece = &rest[..size(&mut random).min(rest.len())];
                    let (head, tail) = piece.split_at(random.usize(..=piece.len()));
                    rest = &rest[near.write_vectored(&[head, tail].map(IoSlice::new)).unwrap()..];
                }
                near.finish().unwrap();
            });
            let mut random = fastrand::Rng::with_seed(2);
            let mut room = vec![0; 1 << 17];
            let mut bytes = Vec::new();
            while let len @ 1.. = far.read(&mut room[..size(&mut random)]).unwrap() {
                bytes.extend_from_slice(&room[..len]);
            }
            assert!(bytes == data);
        });
    });
}

#[test]
fn messages_keep_their_bounds() {
    for_both(|protocol| {
        let [near, far] = protocol.pair();
        let messages = [0, 1, 1004, 1005, 0, 4_000_000, 3].map(random_bytes);
        scope(|scope| {
            scope.spawn(|| {
                messages.iter().for_each(|message| near.send_message(message.clone()).unwrap());
                near.finish().unwrap();
            });
            assert!(std::iter::from_fn(|| far.recv_message().unwrap()).eq(&messages));
        });
    });
}

#[test]
fn a_message_is_its_length_and_then_its_bytes() {
    let [near, far] = Protocol::Ttp.pair();
    near.send_message("abc").unwrap();
    near.finish().unwrap();
    assert_eq!(read_all(&far).0, b"\0\0\0\x03abc");
}

#[test]
fn messages_from_several_threads_are_not_interleaved() {
    for_both(|protocol| {
        let [near, far] = protocol.pair();
        scope(|scope| {
            for sender in 0..3 {
                let near = &near;
                scope.spawn(move || {
                    (0..4).for_each(|_| near.send_message(vec![sender; 700_000]).unwrap());
                });
            }
            let mut counts = [0; 3];
            for _ in 0..12 {
                let message = far.recv_message().unwrap().unwrap();
                assert!(message == vec![message[0]; 700_000]);
                counts[usize::from(message[0])] += 1;
            }
            assert_eq!(counts, [4; 3]);
        });
    });
}

#[test]
fn a_message_over_the_limit_is_refused_before_it_is_stored() {
    let [mut near, far] = Protocol::Ttp.pair();
    near.write_all(b"GET / HTTP/1.1").unwrap();
    assert_fails(far.recv_message(), ErrorKind::InvalidData, "over the limit of 1073741824");

    near.set_max_message_len(4);
    far.send_message("four").unwrap();
    far.send_message("five!").unwrap();
    assert_eq!(near.recv_message().unwrap().unwrap(), "four");
    assert_fails(near.recv_message(), ErrorKind::InvalidData, "5 bytes is over the limit of 4");
}

#[test]
fn payloads_are_neither_joined_nor_cut() {
    for_both(|protocol| {
        let [near, far] = protocol.pair();
        let max = if protocol == Protocol::Ttp { 1008 } else { 1200 };
        assert_eq!(near.max_payload_len(), max);
        for len in [0, max + 1] {
            assert_fails(near.send_payload(&vec![0; len]), ErrorKind::InvalidInput, "from 1 to");
        }
        let payloads = [1, max, 7].map(random_bytes);
        payloads.iter().for_each(|payload| near.send_payload(payload).unwrap());
        near.finish().unwrap();
        assert!(std::iter::from_fn(|| far.recv_payload().unwrap()).eq(&payloads));
    });
}

#[test]
fn a_timeout_loses_nothing() {
    for_both(|protocol| {
        let [mut near, mut far] = protocol.pair();
        near.write_all(b"\0\0\0\x04ab").unwrap();
        far.set_read_timeout(Some(Duration::ZERO));
        assert_eq!(far.recv_message().unwrap_err().kind(), ErrorKind::WouldBlock);
        far.set_read_timeout(Some(Duration::from_millis(50)));
        assert_eq!(far.recv_message().unwrap_err().kind(), ErrorKind::WouldBlock);
        near.write_all(b"cd").unwrap();
        assert_eq!(patient(far).recv_message().unwrap().unwrap(), "abcd");
    });
}

#[test]
fn a_message_that_would_block_is_sent_again_and_arrives_once() {
    for_both(|protocol| {
        let [mut near, far] = protocol.pair();
        near.set_write_timeout(Some(Duration::ZERO));
        scope(|scope| {
            scope.spawn(|| {
                for number in 0..4 {
                    assert!(far.recv_message().unwrap().unwrap() == vec![number; 3_000_000]);
                }
            });
            for message in (0..4).map(|number| Bytes::from(vec![number; 3_000_000])) {
                wait_until(|| near.send_message(message.clone()).is_ok());
            }
            // The rest of the last goes with no further call.
        });
    });
}

#[test]
fn every_message_that_was_taken_arrives_though_its_stream_is_dropped() {
    for_both(|protocol| {
        for len in [1000, 5_000_000] {
            let [mut near, far] = protocol.pair();
            near.set_write_timeout(Some(Duration::from_millis(100)));
            let taken = std::iter::from_fn(|| near.send_message(vec![1; len]).ok()).count();
            scope(|scope| {
                scope.spawn(|| drop(near));
                assert_eq!(std::iter::from_fn(|| far.recv_message().ok()?).count(), taken);
            });
        }
    });
}

#[test]
fn a_reader_that_stops_holds_back_its_writer() {
    for_both(|protocol| {
        let [mut near, far] = protocol.pair();
        let data = random_bytes(10_000_000);
        near.set_write_timeout(Some(Duration::from_millis(300)));
        let mut written = 0;
        while let Ok(len @ 1..) = near.write(&data[written..]) {
            written += len;
        }
        assert!(written < 2_200_000, "two buffers of 1 MiB took {written} bytes");
        let near = patient(near);
        scope(|scope| {
            scope.spawn(|| send_all(&near, &data[written..]).unwrap());
            assert!(read_all(&far).0 == data);
        });
    });
}
