//! Only `finish` gives the peer an end of file, and it succeeds only if all has arrived.

use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof};
use std::io::{Read, Write};
use std::thread::{scope, sleep};
use std::time::Duration;

use crate::support::*;

#[test]
fn one_direction_goes_on_after_the_other_has_ended() {
    for_both(|protocol| {
        let [mut near, far] = protocol.pair();
        assert!(near.has_half_close());
        assert_carries(&near, &far, 10);
        assert_fails(near.write(b"more"), BrokenPipe, "shut down for writing");
        near.finish().unwrap();
        assert_carries(&far, &near, 3_000_000);
    });
}

#[test]
fn a_finished_stream_can_be_read_after_its_sender_has_gone() {
    for_both(|protocol| {
        let [near, far] = protocol.pair();
        let data = random_bytes(100_000);
        send_all(&near, &data).unwrap();
        drop(near);
        let (bytes, ending) = read_all(&far);
        ending.unwrap();
        assert!(bytes == data);
    });
}

#[test]
fn a_dropped_stream_delivers_its_bytes_and_then_an_error() {
    for_both(|protocol| {
        for has_read_the_end in [false, true] {
            let [mut near, far] = protocol.pair();
            if has_read_the_end {
                assert_carries(&far, &near, 1);
            }
            let data = random_bytes(100_000);
            near.write_all(&data).unwrap();
            drop(near);
            let (bytes, ending) = read_all(&far);
            assert!(bytes == data);
            let kind = if has_read_the_end { UnexpectedEof } else { ConnectionReset };
            assert_eq!(ending.unwrap_err().kind(), kind);
            assert_eq!(read_all(&far).1.unwrap_err().kind(), kind, "the error must stay");
        }
    });
}

#[test]
fn an_end_inside_a_message_is_an_error() {
    for part in [&b"\0\0"[..], b"\0\0\0\x05", b"\0\0\0\x05abcd"] {
        let [near, far] = Protocol::Ttp.pair();
        send_all(&near, part).unwrap();
        assert_fails(far.recv_message(), UnexpectedEof, "inside a message");
    }
}

#[test]
fn an_abort_ends_the_calls_that_wait_at_both_ends() {
    for_both(|protocol| {
        let [near, far] = protocol.pair();
        scope(|scope| {
            scope.spawn(|| {
                assert_fails(send_all(&near, &vec![0; 10_000_000]), ConnectionReset, "aborted");
            });
            scope.spawn(|| {
                assert_fails(send_all(&far, &vec![0; 10_000_000]), ConnectionAborted, "aborted")
            });
            sleep(Duration::from_millis(100));
            far.abort();
        });
        assert_fails(read_all(&near).1, ConnectionReset, "aborted");
        assert_fails(read_all(&far).1, ConnectionAborted, "aborted");
    });
}

#[test]
fn a_writer_fails_if_its_reader_leaves_early() {
    for_both(|protocol| {
        let [near, mut far] = protocol.pair();
        scope(|scope| {
            scope
                .spawn(|| assert_fails(send_all(&near, &vec![0; 50_000_000]), ConnectionReset, ""));
            far.read_exact(&mut [0; 10]).unwrap();
            drop(far);
        });
    });
}

/// Each case waits out a long timer, so they run side by side.
#[test]
fn a_lost_peer_is_an_error_and_a_quiet_one_is_not() {
    for_both(|protocol| {
        scope(|scope| {
            scope.spawn(|| {
                let [near, far] = protocol.pair();
                sleep(Duration::from_secs(12));
                assert_carries(&near, &far, 10);
            });
            let wire = Wire::default();
            let [mut near, mut far] = protocol.pair_on(&wire);
            near.write_all(b"first").unwrap();
            far.read_exact(&mut [0; 5]).unwrap();
            wire.conditions().loss = 1.0;
            let cause = if protocol == Protocol::Ttp { "127.0.0.1" } else { "no answer" };
            assert_fails(send_all(&near, b"second"), TimedOut, cause);
            assert_fails(far.read(&mut [0]), TimedOut, cause);
        });
    });
}
