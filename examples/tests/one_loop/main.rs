//! Every state machine of the six crates, driven by exactly the loop of `docs/embedding.md`.
//!
//! A machine is woken only by its own input or its own deadline. Frames are lost, and devices are
//! sometimes full.

mod link;
mod optics;
mod traffic;

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;

const US: Duration = Duration::from_micros(1);
const MS: Duration = Duration::from_millis(1);

/// A machine with its application and its device. The three polls say whether they got anything.
trait Driven {
    fn input(&mut self, io: &mut Io<'_>, input: Input);
    fn timeout(&mut self, now: Duration);
    fn transmit(&mut self, _io: &mut Io<'_>) -> bool {
        false
    }
    fn receive(&mut self, _io: &mut Io<'_>) -> bool {
        false
    }
    fn outputs(&mut self, _io: &mut Io<'_>) -> bool {
        false
    }
    fn poll_timeout(&self) -> Option<Duration>;
}

enum Input {
    /// From a port, a path or a line.
    Frame(u8, Vec<u8>),
    /// A reminder that the machine's own application or device has set. Each gets 0 at the start.
    Alarm(u32),
}

struct World {
    now: Duration,
    rng: Rng,
    /// By time, and then in order of posting.
    inputs: BTreeMap<(Duration, u64), (usize, Input)>,
    posted: u64,
    /// Frames on port 0 are all lost during this time.
    outage: std::ops::Range<Duration>,
    /// How often each thing has happened that a scenario expects.
    seen: BTreeMap<&'static str, u32>,
}

/// What one machine can do to the world.
struct Io<'a> {
    world: &'a mut World,
    index: usize,
    now: Duration,
}

impl Io<'_> {
    fn post(&mut self, to: usize, delay: Duration, input: Input) {
        self.world.posted += 1;
        self.world.inputs.insert((self.now + delay, self.world.posted), (to, input));
    }

    fn send(&mut self, to: usize, port: u8, bytes: &[u8]) {
        let is_out = port == 0 && self.world.outage.contains(&self.now);
        if !is_out && self.world.rng.u8(..50) > 0 {
            self.post(to, 5 * US, Input::Frame(port, bytes.into()));
        }
    }

    fn send_to_peer(&mut self, port: u8, bytes: &[u8]) {
        self.send(1 - self.index, port, bytes);
    }

    fn alarm(&mut self, delay: Duration, number: u32) {
        self.post(self.index, delay, Input::Alarm(number));
    }

    fn note(&mut self, what: &'static str, has_happened: bool) {
        *self.world.seen.entry(what).or_default() += u32::from(has_happened);
    }
}

/// The loop, from waking to sleeping. Returns whether anything came out.
fn wake(machine: &mut dyn Driven, io: &mut Io<'_>, inputs: Vec<Input>, has_room: bool) -> bool {
    let now = io.now;
    let is_due = |machine: &dyn Driven| machine.poll_timeout().is_some_and(|time| time <= now);
    inputs.into_iter().for_each(|input| machine.input(io, input));
    if is_due(machine) {
        machine.timeout(now);
        assert!(!is_due(machine), "a timeout leaves a deadline in the past, at {now:?}");
    }
    let mut passes = 0;
    while (has_room && machine.transmit(io)) | machine.receive(io) | machine.outputs(io) {
        passes += 1;
        assert!(passes < 10_000, "it never runs out of work, at {now:?}");
    }
    assert!(!has_room || !is_due(machine), "it sleeps with a deadline in the past, at {now:?}");
    passes > 0
}

/// A wake-up that the loop does not call for must find nothing.
fn assert_idle(machine: &mut dyn Driven, io: &mut Io<'_>) {
    machine.timeout(io.now);
    let found = [machine.transmit(io), machine.receive(io), machine.outputs(io)];
    assert_eq!(found, [false; 3], "transmit, receive, outputs: work has waited until {:?}", io.now);
}

/// Runs a scenario of this length under a few seeds. The third eighth of it is an outage.
#[track_caller]
fn check(length: Duration, expected: &[&str], build: impl Fn() -> Vec<Box<dyn Driven>>) {
    for seed in 0..8 {
        let mut machines = build();
        let mut world = World {
            now: Duration::ZERO,
            rng: Rng::with_seed(seed),
            inputs: BTreeMap::new(),
            posted: 0,
            outage: length / 4..length * 3 / 8,
            seen: BTreeMap::new(),
        };
        for index in 0..machines.len() {
            Io { world: &mut world, index, now: Duration::ZERO }.alarm(Duration::ZERO, 0);
        }
        run(&mut world, &mut machines, length, seed % 2 == 1);
        for what in expected {
            assert!(world.seen.get(what) > Some(&0), "seed {seed}: no {what} in {:?}", world.seen);
        }
    }
}

fn run(world: &mut World, machines: &mut [Box<dyn Driven>], length: Duration, is_nervous: bool) {
    let mut full_until = vec![None; machines.len()];
    let mut wasted = vec![0; machines.len()];
    while world.now < length {
        let timers =
            machines.iter().zip(&full_until).enumerate().filter_map(|(index, (machine, &full))| {
                Some((machine.poll_timeout().into_iter().chain(full).min()?, index))
            });
        let arrival = world.inputs.first_key_value().map(|(key, input)| (key.0, input.0));
        let Some((time, index)) = arrival.into_iter().chain(timers).min() else { return };
        let (before, now) = (world.now, time.max(world.now));
        if is_nervous && now > before {
            let now =
                before + Duration::from_nanos(world.rng.u64(..(now - before).as_nanos() as u64));
            for index in (0..machines.len()).filter(|&index| full_until[index].is_none()) {
                assert_idle(&mut *machines[index], &mut Io { world, index, now });
            }
        }
        world.now = now;
        let arrived = world.inputs.extract_if(..(now, u64::MAX), |_, input| input.0 == index);
        let inputs = Vec::from_iter(arrived.map(|(_, (_, input))| input));
        if full_until[index].take_if(|time| *time <= now).is_none() && world.rng.u8(..40) == 0 {
            full_until[index].get_or_insert(now + 30 * US);
        }
        let (has_input, has_room) = (!inputs.is_empty(), full_until[index].is_none());
        let has_output =
            wake(&mut *machines[index], &mut Io { world, index, now }, inputs, has_room);
        wasted[index] = if has_input || has_output { 0 } else { wasted[index] + 1 };
        assert!(wasted[index] < 50, "machine {index} spins at {now:?}");
    }
}
