//! The congestion response, a round trip at a time.

use ttpoe::wire::{Body, Ecn, Frame, MacAddress};
use ttpoe::{BootId, Config, Encapsulation, Endpoint, Event, MAX_FRAME_LEN};

use crate::support::*;

fn responsive() -> Config {
    config(|config| (config.congestion_response, config.initial_window) = (true, 8))
}

/// Answers each frame by itself, and returns the next round trip's.
fn round(pair: &mut Pair, frames: &Frames, ecn: Ecn) -> Frames {
    let answers: Frames = frames.iter().flat_map(|frame| pair.deliver([frame], ecn)).collect();
    answers.chunks(1).flat_map(|answer| pair.answer(answer)).collect()
}

#[test]
fn the_window_doubles_until_a_loss_halves_it_and_then_grows_by_one() {
    for (receiver, replayed) in [(Config::default(), 2), (go_back_n(), 32)] {
        let mut sender = responsive();
        sender.reorder_wait = Some(micros(0));
        let mut pair = Pair::new([sender, receiver], 1024);
        let mut frames = pair.send(900);
        for expected in [8, 16] {
            assert_eq!(frames.len(), expected);
            frames = round(&mut pair, &frames, Ecn::Capable0);
        }
        assert_eq!(frames.len(), 32);
        frames = pair.carry(&frames, (1..32).filter(|&place| place != 5));
        assert_eq!((frames.len(), pair.stats().window), (16, Some(16)));
        for _ in 0..5 {
            frames = round(&mut pair, &frames, Ecn::Capable0);
        }
        assert!((19..=21).contains(&frames.len()), "{}", frames.len());
        assert_eq!(pair.stats().replays, replayed);
    }
}

#[test]
fn marks_trim_it_by_their_share_and_lose_nothing() {
    let mut pair = Pair::new([responsive(), Config::default()], 4096);
    let mut frames = pair.send(900);
    frames = round(&mut pair, &frames, Ecn::Congested);
    assert_eq!(pair.stats().window, Some(4));
    // After 30 clean round trips the share is (15/16)^30 = 0.14, so a mark costs 7%.
    for _ in 0..30 {
        frames = round(&mut pair, &frames, Ecn::Capable0);
    }
    let before = pair.stats().window.unwrap();
    round(&mut pair, &frames[..1].to_vec(), Ecn::Congested);
    assert!(before > 30 && (2..=3).contains(&(before - pair.stats().window.unwrap())));
    assert_eq!(pair.stats().replays, 0);
}

#[test]
fn silence_and_a_pause_start_it_afresh() {
    let mut pair = Pair::new([responsive(), Config::default()], 1024);
    let mut frames = pair.send(100);
    while !frames.is_empty() {
        frames = round(&mut pair, &frames, Ecn::Capable0);
    }
    assert!(pair.stats().window > Some(32));
    pair.wait(millis(1));
    assert_eq!(pair.send(100).len(), 8);
    assert_eq!((pair.wait(millis(1)).len(), pair.stats().window), (1, Some(2)));
}

#[test]
fn only_payloads_whose_marks_would_be_answered_are_markable() {
    for (responds, is_selective, expected) in [
        (true, true, Ecn::Capable0),
        (true, false, Ecn::NotCapable),
        (false, true, Ecn::NotCapable),
    ] {
        let mut ends = [1, 2].map(|node: u16| {
            let (mac, network) = (MacAddress([2; 6]), [10, 0, 0, 0].into());
            let config = config(|config| {
                config.encapsulation =
                    Encapsulation::Ipv4 { mac, next_hop: mac, network, prefix_len: 24 };
                (config.congestion_response, config.selective_replay) = (responds, is_selective);
            });
            Endpoint::new(node.into(), BootId(1), config).unwrap()
        });
        ends[0].send(to(2), b"data").unwrap();
        let (mut buf, none) = ([0; MAX_FRAME_LEN], Ecn::NotCapable);
        for (from, expected) in [(0, none), (1, none), (0, expected), (1, none)] {
            let transmit = ends[from].poll_transmit(micros(0), &mut buf).unwrap().unwrap();
            let frame = &buf[..transmit.len];
            assert!(
                matches!(Frame::parse(frame).unwrap().body, Body::Udp { ecn, .. } if ecn == expected)
            );
            assert_eq!((transmit.ecn, frame[15]), (expected, expected as u8));
            ends[1 - from].handle_event(micros(0), Event::frame(frame)).unwrap();
        }
    }
}
