//! Each message lost, and each end restarted after each message, in each story. The ends must come
//! up with the same rate and FEC. Run with `--nocapture` for the number of cases.

use std::cell::Cell;
use std::rc::Rc;

use failover::Line;
use failover::shift::Request;
use failover::wire::Body;

use crate::rig::*;

/// It starts what is to be tried.
type Story = fn() -> Rig;

/// A short search keeps the stories short. The protocol is the same.
fn cold() -> Rig {
    let short = |fec| {
        config(|config| {
            (config.training.max_gain, config.training.window, config.shift.preferred_fec) =
                (9, 2, fec)
        })
    };
    let mut rig = Rig::cold([short(0), short(1)]);
    rig.unplug(1, true);
    rig
}

fn live(requests: &[(usize, Request)]) -> Rig {
    let mut rig = cold().settled();
    rig.send_both_ways(40);
    requests.iter().for_each(|&(end, request)| rig.request(end, request));
    rig
}

const STORIES: [(&str, Story); 5] = [
    ("full training", cold),
    ("a step down", || live(&[(A, Request::Down)])),
    ("crossing requests", || live(&[(A, Request::Down), (B, Request::Fec(2))])),
    ("a command to retrain", || live(&[(B, Request::Retrain)])),
    ("fast retraining", || {
        let mut rig = live(&[]);
        [true, false].into_iter().for_each(|is_out| rig.unplug(0, is_out));
        rig
    }),
];

/// Loses the messages with these numbers, and returns the count so far.
fn lose(rig: &mut Rig, is_lost: impl Fn(usize) -> bool + 'static) -> Rc<Cell<usize>> {
    let count = Rc::new(Cell::new(0));
    let counter = count.clone();
    rig.lose(move |_, line, frame| {
        let is_message =
            matches!(frame.body, Body::Training(_) | Body::Shift(_) | Body::Admission(_))
                || frame.step != Default::default();
        line == Line(0) && is_message && is_lost(counter.replace(counter.get() + 1))
    });
    count
}

fn play(story: Story, is_lost: impl Fn(usize) -> bool + 'static) -> (Rig, usize) {
    let mut rig = story();
    let count = lose(&mut rig, is_lost);
    rig.assert_settles();
    rig.assert_lossless();
    (rig, count.get())
}

#[test]
fn any_one_message_lost_changes_nothing() {
    for (name, story) in STORIES {
        let (clean, messages) = play(story, |_| false);
        println!("{name}: {messages} messages");
        for lost in 0..messages {
            let (rig, _) = play(story, move |number| number == lost);
            let outcome = |rig: &Rig| (rig.profiles(0), rig.hosts[A].trainings(0).len());
            assert_eq!(outcome(&rig), outcome(&clean), "{name}, without message {lost}");
        }
    }
}

#[test]
fn any_run_of_messages_lost_is_survived() {
    for (_, story) in STORIES {
        for first in 0..play(story, |_| false).1 {
            for len in [3, 200] {
                play(story, move |number| (first..first + len).contains(&number));
            }
        }
    }
}

#[test]
fn any_set_of_a_change_s_first_marks_lost_is_survived() {
    for set in 0..1_u32 << 10 {
        let (mut rig, mut count) = (live(&[(A, Request::Down), (B, Request::Fec(2))]), 0);
        rig.lose(move |_, _, frame| {
            count += u32::from(matches!(frame.body, Body::Shift(_)));
            matches!(frame.body, Body::Shift(_)) && count <= 10 && set >> (count - 1) & 1 != 0
        });
        rig.assert_settles();
        rig.assert_lossless();
    }
}

#[test]
fn either_end_may_restart_after_any_message() {
    for (name, story) in STORIES {
        for after in 0..=play(story, |_| false).1 {
            for end in [A, B] {
                let mut rig = story();
                let count = lose(&mut rig, |_| false);
                rig.run_until(100 * MS, |_| count.get() >= after);
                rig.restart(end);
                rig.assert_settles();
                assert_eq!(rig.profiles(0), [profile(400, 1); 2], "{name}, after {after}");
            }
        }
    }
}
