//! Selective retransmission, frame by frame.

use ttpoe::wire::Ecn;
use ttpoe::{Config, Inbound, Output};

use crate::support::*;

fn pair() -> Pair {
    Pair::new([fixed_window(); 2], 1024)
}

#[test]
fn only_the_holes_go_again_after_a_sixteenth_of_the_round_trip() {
    let mut pair = pair();
    let frames = pair.send(10);
    pair.now += micros(40);
    let answers = pair.deliver([0, 2, 3, 6, 7, 8, 9].map(|place| &frames[place]), Ecn::NotCapable);
    assert_eq!(answers[0][18..], [0, 0, 2, 0, 0, 1, 0, 2, 0, 5, 0, 4]);
    assert!(pair.answer(&answers).is_empty() && pair.wait(micros(2)).is_empty());
    let replays = pair.wait(micros(1));
    assert_eq!((numbers(&replays), pair.read()), (vec![1, 4, 5], vec![0]));

    assert!(pair.carry(&replays, 0..3).is_empty());
    assert_eq!(pair.read(), Vec::from_iter(1..10));
    let stats = pair.stats();
    assert_eq!((stats.acknowledged.bytes, stats.replays, stats.timeouts), (20, 3, 0));
}

#[test]
fn a_lost_replay_is_noticed_without_a_timeout() {
    let mut pair = pair();
    let frames = pair.send(2);
    pair.carry(&frames, [1]);
    assert_eq!(numbers(&pair.wait(micros(10))), [0]);
    let later = pair.send(1);
    pair.carry(&later, [0]);
    assert_eq!((numbers(&pair.wait(micros(10))), pair.stats().timeouts), (vec![0], 0));
}

#[test]
fn a_timeouts_probe_uncovers_a_lost_tail() {
    let mut pair = pair();
    let frames = pair.send(6);
    pair.deliver([&frames[2], &frames[3]], Ecn::NotCapable);
    let probe = pair.wait(millis(1));
    assert_eq!(numbers(&probe), [0]);
    pair.carry(&probe, [0]);
    assert_eq!(numbers(&pair.wait(micros(10))), [1, 4, 5]);
}

#[test]
fn lateness_that_has_been_seen_is_waited_for() {
    let mut pair = pair();
    for needless_replays in [1, 0] {
        let frames = pair.send(2);
        pair.carry(&frames, [1]);
        assert_eq!(pair.wait(micros(25)).len(), needless_replays);
        pair.carry(&frames, [0]);
    }
    assert_eq!(pair.read(), [0, 1, 2, 3]);
}

#[test]
fn past_what_a_report_or_the_list_can_hold_the_sender_goes_back() {
    let mut pair = pair();
    let frames = pair.send(140);
    assert!(pair.carry(&frames, (1..140).step_by(2)).is_empty(), "it may be only reordering");
    let expected = (0..128).step_by(2).chain(128..140);
    assert_eq!(numbers(&pair.wait(micros(10))), Vec::from_iter(expected));

    let mut pair = self::pair();
    let frames = pair.send(400);
    pair.carry(&frames, [399]);
    let replays = pair.wait(micros(10));
    assert_eq!(numbers(&replays), Vec::from_iter(0..400));
    pair.carry(&replays, 0..400);
    assert_eq!(pair.read(), Vec::from_iter(0..400));
}

#[test]
fn held_payloads_leave_room_for_the_one_that_is_missing() {
    let mut pair = Pair::new([fixed_window(); 2], 8);
    let frames = pair.send(12);
    let mut replays = pair.carry(&frames, 1..12);
    assert_eq!(numbers(&replays), [0, 8, 9, 10, 11]);

    assert!(pair.carry(&replays, 0..5).is_empty(), "a full receiver pauses the sender");
    assert_eq!(pair.read(), Vec::from_iter(0..8));
    let resume = pair.transmit(1);
    replays = pair.answer(&resume);
    pair.carry(&replays, 0..replays.len());
    assert_eq!((pair.read(), pair.stats().timeouts), (vec![8, 9, 10, 11], 0));
}

#[test]
fn a_link_that_ends_with_a_gap_says_so_and_frees_what_it_held() {
    let mut pair = Pair::new([fixed_window(); 2], 8);
    for _ in 0..3 {
        let mut frames = pair.send(6);
        if frames.len() == 1 {
            frames = pair.carry(&frames, [0]);
        }
        pair.carry(&frames, [1, 2, 4, 5]);
        assert_eq!(pair.ends[1].link_stats(to(1)).unwrap().discarded, 0);
        pair.ends[0].abort(to(2));
        let close = pair.transmit(0);
        pair.carry(&close, [0]);
        let [_, Some(Output::Closed(closed))] =
            [0, 1].map(|end| std::iter::from_fn(|| pair.ends[end].poll_output()).last())
        else {
            panic!("it has not closed")
        };
        assert_eq!((closed.received.packets, closed.inbound), (0, Inbound::CutShort));
    }
}

#[test]
fn with_a_peer_that_does_not_offer_it_the_frames_are_those_of_go_back_n() {
    let transcript = |configs: [Config; 2]| {
        let mut pair = Pair::new(configs, 1024);
        let frames = pair.send(5);
        let answers = pair.deliver([0, 2, 3].map(|place| &frames[place]), Ecn::Congested);
        let replays = pair.answer(&answers);
        assert_eq!((numbers(&replays), pair.stats().selective_replay), (vec![1, 2, 3, 4], false));
        [pair.handshake, frames, answers, replays].concat()
    };
    let plain = transcript([go_back_n(), go_back_n()]);
    assert_eq!(transcript([go_back_n(), fixed_window()]), plain);
    let mut offered = transcript([fixed_window(), go_back_n()]);
    offered[0][18 + 11] ^= 1; // The offer itself.
    assert_eq!(offered, plain);
}
