//! Frames with a right CRC, and the right session, that no sound peer would send.

use failover::Stats;
use failover::switchover::Event;
use failover::wire::{Body, Data, Frame, Status};

use crate::support::*;

/// Gives `B` one of `A`'s frames with another body, and returns its counts from before and after.
fn forge(body: Body<'_>) -> [Stats; 2] {
    let mut bench = Bench::usual();
    bench.meddle(|_, _, body| if let Body::Data(_) = body { Fate::Hold } else { Fate::Pass });
    bench.ends[A].backlog = 1;
    bench.run(US);
    bench.meddle(|_, _, _| Fate::Pass);
    let (_, path, genuine) = bench.held.pop().unwrap();
    let mut buf = [0; 200];
    let len = Frame { body, ..Frame::parse(&genuine).unwrap() }.emit(&mut buf).unwrap();

    let before = bench.ends[B].link.stats();
    bench.give(B, Event::Frame(path, &buf[..len]));
    let after = bench.ends[B].link.stats();
    bench.send_both_ways(300);
    bench.assert_lossless();
    [before, after]
}

#[test]
fn data_past_the_window_or_too_long_is_counted_and_never_delivered() {
    let retry = config(|_| ()).retry;
    let too_long = vec![0; retry.max_frame_len + 1];
    for (number, payload) in [(retry.window as u32, &[0; 16][..]), (0, &too_long)] {
        let [before, after] = forge(Body::Data(Data { number, wants_ack: true, payload }));
        assert_eq!((before.out_of_window, after.out_of_window), (0, 1));
    }
}

#[test]
fn an_acknowledgement_of_what_was_never_sent_is_counted_and_frees_nothing() {
    let status = Status { next: 1, unread: 0, echo: None, is_survey: false, gaps: &[] };
    let [before, after] = forge(Body::Status(status));
    assert_eq!((before.out_of_window, after.out_of_window), (0, 1));
}
