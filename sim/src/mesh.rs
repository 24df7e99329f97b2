//! Many devices with many ports. The work for a frame does not grow with their number.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::time::Duration;

use crate::{Wire, WireConfig};

/// The longest frame that a device may send.
const MAX_FRAME_LEN: usize = 2048;

/// A state machine with numbered ports.
pub trait Device {
    /// Takes a frame.
    fn receive(&mut self, now: Duration, port: usize, frame: &[u8]);
    /// Writes the next frame for a port that is free, and returns its length.
    fn transmit(&mut self, now: Duration, port: usize, buf: &mut [u8]) -> Option<usize>;
    /// When it wants [`time_out`](Self::time_out).
    fn timeout(&self) -> Option<Duration>;
    /// Takes the passing of time.
    fn time_out(&mut self, now: Duration);
}

/// A device's number, and one of its ports.
pub type Socket = (usize, usize);

#[derive(Debug, Clone, Copy)]
enum Due {
    Arrival,
    Timer,
    Free,
}

/// What is due where, earliest first. An entry is one number, since comparing them is most of the
/// work.
#[derive(Debug, Default)]
struct Agenda(BinaryHeap<Reverse<u128>>);

impl Agenda {
    fn push(&mut self, time: Duration, due: Due, (device, port): Socket) {
        self.0.push(Reverse(
            time.as_nanos() << 64 | (due as u128) << 62 | (device as u128) << 32 | port as u128,
        ));
    }

    fn pop(&mut self, until: Duration) -> Option<(Duration, Due, Socket)> {
        let Reverse(entry) =
            PeekMut::pop(self.0.peek_mut().filter(|first| first.0 >> 64 <= until.as_nanos())?);
        let due = [Due::Arrival, Due::Timer, Due::Free][(entry >> 62) as usize & 3];
        let socket = ((entry >> 32) as usize & 0x3fff_ffff, entry as u32 as usize);
        Some((Duration::from_nanos((entry >> 64) as u64), due, socket))
    }
}

#[derive(Debug)]
struct Cable {
    wire: Wire,
    to: Socket,
    /// The `Arrival` that is in the agenda.
    arrival_at: Option<Duration>,
}

/// Devices, and one-way wires between their ports.
#[derive(Debug)]
pub struct Mesh<D> {
    now: Duration,
    devices: Vec<D>,
    cables: Vec<Vec<Option<Cable>>>,
    timers: Vec<Option<Duration>>,
    /// Those that were reached from outside, and may have something to send.
    touched: Vec<usize>,
    agenda: Agenda,
    seeds: fastrand::Rng,
    buf: Vec<u8>,
}

impl<D: Device> Mesh<D> {
    /// An empty mesh whose faults follow from `seed`.
    pub fn new(seed: u64) -> Self {
        Self {
            now: Duration::ZERO,
            devices: Vec::new(),
            cables: Vec::new(),
            timers: Vec::new(),
            touched: Vec::new(),
            agenda: Agenda::default(),
            seeds: fastrand::Rng::with_seed(seed),
            buf: vec![0; MAX_FRAME_LEN],
        }
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Returns the device's number, which counts from 0.
    pub fn add(&mut self, device: D) -> usize {
        self.devices.push(device);
        self.cables.push(Vec::new());
        self.timers.push(None);
        self.devices.len() - 1
    }

    /// In order of number.
    pub fn devices(&self) -> &[D] {
        &self.devices
    }

    /// A device, which is polled when the mesh next runs.
    pub fn device_mut(&mut self, device: usize) -> &mut D {
        self.touched.push(device);
        &mut self.devices[device]
    }

    /// Lays a wire, in place of any that left that port. What was in the old one is lost.
    pub fn connect(&mut self, from: Socket, to: Socket, config: WireConfig) {
        let cables = &mut self.cables[from.0];
        cables.resize_with(cables.len().max(from.1 + 1), || None);
        cables[from.1] =
            Some(Cable { wire: Wire::new(config, self.seeds.u64(..)), to, arrival_at: None });
        self.touched.push(from.0);
    }

    /// Lays a wire each way.
    pub fn join(&mut self, one: Socket, other: Socket, config: WireConfig) {
        self.connect(one, other, config);
        self.connect(other, one, config);
    }

    /// Joins ports through as few new hubs as can take them, and returns the hubs' numbers. The
    /// root is the last.
    pub fn join_by_hubs(
        &mut self,
        mut leaves: Vec<Socket>,
        hub_ports: usize,
        config: WireConfig,
        mut new_hub: impl FnMut() -> D,
    ) -> Vec<usize> {
        let mut hubs = Vec::new();
        while !leaves.is_empty() {
            let (hub, is_root) = (self.add(new_hub()), leaves.len() <= hub_ports);
            let count = if is_root { leaves.len() } else { hub_ports - 1 };
            for (port, leaf) in leaves.drain(..count).enumerate() {
                self.join(leaf, (hub, port), config);
            }
            leaves.extend((!is_root).then_some((hub, count)));
            hubs.push(hub);
        }
        hubs
    }

    /// Each wire's two ends, and its settings.
    pub fn wires(&mut self) -> impl Iterator<Item = (Socket, Socket, &mut WireConfig)> {
        self.cables.iter_mut().enumerate().flat_map(|(device, cables)| {
            cables.iter_mut().enumerate().filter_map(move |(port, cable)| {
                cable.as_mut().map(|cable| ((device, port), cable.to, &mut cable.wire.config))
            })
        })
    }

    /// Lets time pass.
    ///
    /// # Panics
    /// If a device's timeout does not move on.
    pub fn run(&mut self, duration: Duration) {
        let end = self.now + duration;
        while let Some(device) = self.touched.pop() {
            self.poll(device);
        }
        while let Some((time, due, from @ (device, _))) = self.agenda.pop(end) {
            self.now = self.now.max(time);
            match due {
                Due::Arrival => self.deliver(from, time),
                Due::Free => self.poll_port(from),
                Due::Timer if self.timers[device] == Some(time) => self.time_out(device),
                Due::Timer => {}
            }
        }
        self.now = end;
    }

    fn deliver(&mut self, from: Socket, time: Duration) {
        let cable = self.cables[from.0][from.1].as_mut().expect("wires are only replaced");
        if cable.arrival_at.take_if(|arrival| *arrival == time).is_some() {
            let (device, port) = cable.to;
            while let Some(frame) = cable.wire.recv(self.now) {
                self.devices[device].receive(self.now, port, &frame);
            }
            self.expect_arrival(from);
            self.poll(device);
        }
    }

    fn time_out(&mut self, number: usize) {
        let (now, device) = (self.now, &mut self.devices[number]);
        if device.timeout().is_some_and(|time| time <= now) {
            device.time_out(now);
            assert!(
                device.timeout().is_none_or(|time| time > now),
                "device {number} spins at {now:?}"
            );
        }
        self.timers[number] = None;
        self.poll(number);
    }

    fn poll(&mut self, device: usize) {
        (0..self.cables[device].len()).for_each(|port| self.poll_port((device, port)));
        self.expect_timeout(device);
    }

    fn poll_port(&mut self, from @ (device, port): Socket) {
        while let Some(Cable { wire, .. }) = &mut self.cables[device][port]
            && wire.free_at() <= self.now
            && let Some(len) = self.devices[device].transmit(self.now, port, &mut self.buf)
        {
            wire.send(self.now, &self.buf[..len]);
            if wire.free_at() > self.now {
                self.agenda.push(wire.free_at(), Due::Free, from);
            }
            self.expect_arrival(from);
            self.expect_timeout(device);
        }
    }

    fn expect_arrival(&mut self, from: Socket) {
        if let Some(cable) = &mut self.cables[from.0][from.1]
            && let Some(time) = bring_forward(&mut cable.arrival_at, cable.wire.next_arrival())
        {
            self.agenda.push(time, Due::Arrival, from);
        }
    }

    fn expect_timeout(&mut self, device: usize) {
        if let Some(time) = bring_forward(&mut self.timers[device], self.devices[device].timeout())
        {
            self.agenda.push(time, Due::Timer, (device, 0));
        }
    }
}

/// Returns the wanted time, if it is earlier than the one that was booked.
fn bring_forward(booked: &mut Option<Duration>, wanted: Option<Duration>) -> Option<Duration> {
    let time = wanted.filter(|&wanted| booked.is_none_or(|booked| wanted < booked))?;
    *booked = Some(time);
    Some(time)
}
