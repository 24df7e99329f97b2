//! Ends whose frames are passed by hand: a cable that is moved to a third and back, and a host that
//! pauses.

use std::time::Duration;

use failover::retry::{Config, Event, Output, Retry};
use failover::{Alarms, BootId};

use crate::support::{A, B, MS, US, config};

const C: usize = 2;

struct Room {
    now: Duration,
    ends: [Retry; 3],
}

impl Room {
    /// A and B are up.
    fn new(change_c: fn(&mut Config)) -> Self {
        let mut configs = [config(|_| ()).retry; 3];
        change_c(&mut configs[C]);
        let ends = [A, B, C].map(|end| Retry::new(BootId(end as u64), configs[end]).unwrap());
        let mut room = Self { now: MS, ends };
        room.talk(A, B, 20);
        room
    }

    fn take(&mut self, from: usize) -> Vec<Vec<u8>> {
        let (end, mut buf) = (&mut self.ends[from], [0; 200]);
        end.handle_event(self.now, Event::Timeout).unwrap();
        let next = || {
            Some(end.poll_transmit(self.now, &mut buf).unwrap()?.len).map(|len| buf[..len].to_vec())
        };
        std::iter::from_fn(next).collect()
    }

    fn pass(&mut self, from: usize, to: usize) {
        for frame in self.take(from) {
            self.ends[to].handle_event(self.now, Event::Frame(&frame)).unwrap();
        }
    }

    fn talk(&mut self, one: usize, other: usize, rounds: u32) {
        for _ in 0..rounds {
            self.pass(one, other);
            self.pass(other, one);
            self.now += 10 * US;
        }
    }

    fn read(&mut self, end: usize) -> Vec<u8> {
        std::iter::from_fn(|| self.ends[end].recv().map(|frame| frame[0])).collect()
    }

    fn news(&mut self, end: usize) -> Vec<Output> {
        std::iter::from_fn(|| self.ends[end].poll_output()).collect()
    }
}

#[test]
fn the_first_peer_is_told_of_its_frames_in_doubt_and_none_is_read_twice() {
    // The stranger leaves halfway through the handshake, or after it.
    for rounds in [2, 3, 20] {
        let mut room = Room::new(|_| ());
        (0..3).for_each(|number| _ = room.ends[B].send(&[number]).unwrap());
        room.pass(B, A);
        room.take(A);
        room.talk(C, A, rounds);
        room.talk(A, B, 1000);
        let is_told = |news: &Output| matches!(news, Output::PeerRestarted(restart) if restart.in_doubt == (0..3));
        assert!(room.news(B).iter().any(is_told));
        [A, B].into_iter().for_each(|end| _ = room.ends[end].send(&[9]).unwrap());
        room.talk(A, B, 1000);
        assert_eq!((room.read(A), room.read(B)), (vec![0, 1, 2, 9], vec![9]));
    }
}

#[test]
fn an_idle_link_is_found_again_by_the_next_frame() {
    for (from, to) in [(A, B), (B, A)] {
        let mut room = Room::new(|_| ());
        room.talk(A, C, 20);
        for number in 0..2 {
            room.ends[from].send(&[number]).unwrap();
            room.talk(A, B, 1000);
        }
        // The first went out in the old session, and is in doubt.
        assert_eq!(room.read(to), [1]);
    }
}

#[test]
fn the_alarm_for_a_refused_end_is_over_when_the_peer_is_back() {
    let mut room = Room::new(|config| config.link_id = 9);
    room.talk(A, C, 300);
    assert!(room.news(A).contains(&Output::Alarms(Alarms::LINK_ID)));
    room.ends[B].send(&[1]).unwrap();
    room.talk(A, B, 1000);
    assert_eq!((room.read(A), room.news(A)), (vec![1], vec![Output::Alarms(Alarms::empty())]));
}

#[test]
fn one_pause_of_the_host_does_not_slow_later_repairs() {
    let mut room = Room::new(|_| ());
    room.ends[A].send(&[0]).unwrap();
    room.pass(A, B);
    room.now += 50 * US;
    room.pass(A, B);
    room.now += 100 * MS;
    room.pass(B, A);
    room.ends[A].send(&[1]).unwrap();
    room.take(A);
    room.talk(A, B, 100);
    assert_eq!(room.read(B), [0, 1]);
}
