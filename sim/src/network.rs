use std::time::Duration;

use crate::{Wire, WireConfig};

/// Long enough for a jumbo frame with any encapsulation.
const FRAME_BUFFER_LEN: usize = 1 << 17;

/// So many steps with the clock standing still mean that a node spins.
const MAX_STEPS_AT_ONE_TIME: u32 = 100_000;

/// A state machine together with the application on top of it.
pub trait Node {
    /// A frame has arrived.
    fn handle_frame(&mut self, now: Duration, frame: &[u8]);
    /// The time from `poll_timeout` has come.
    fn handle_timeout(&mut self, now: Duration);
    /// Lets the application act. Called at each step, after frames and timeouts.
    fn run_application(&mut self, _now: Duration) {}
    /// Writes the next frame. Returns its length and the index of the node that it is for.
    fn poll_transmit(&mut self, now: Duration, buf: &mut [u8]) -> Option<(usize, usize)>;
    /// When the node next needs `handle_timeout`.
    fn poll_timeout(&self) -> Option<Duration>;
}

/// Nodes joined by a wire from each to every other, and the virtual clock.
///
/// A node is polled for frames only while all its wires are free, as a NIC with one port would be.
#[derive(Debug)]
pub struct Network {
    now: Duration,
    /// Indexed by sender, then by receiver.
    wires: Vec<Vec<Wire>>,
    buf: Vec<u8>,
}

impl Network {
    /// A network for `nodes` nodes, at time zero.
    pub fn new(nodes: usize, config: WireConfig, seed: u64) -> Self {
        let mut seeds = fastrand::Rng::with_seed(seed);
        let wires =
            (0..nodes).map(|_| (0..nodes).map(|_| Wire::new(config, seeds.u64(..))).collect());
        Self { now: Duration::ZERO, wires: wires.collect(), buf: vec![0; FRAME_BUFFER_LEN] }
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The wire from one node to another.
    pub fn wire(&mut self, from: usize, to: usize) -> &mut Wire {
        &mut self.wires[from][to]
    }

    /// Runs for `duration`.
    pub fn run_for<N: Node>(&mut self, nodes: &mut [N], duration: Duration) {
        self.run_until(nodes, duration, |_| false);
    }

    /// Runs until `done`, but for no longer than `limit`. Returns whether `done` came true.
    ///
    /// # Panics
    /// If a node keeps the clock from advancing.
    pub fn run_until<N: Node>(
        &mut self,
        nodes: &mut [N],
        limit: Duration,
        mut done: impl FnMut(&[N]) -> bool,
    ) -> bool {
        let end = self.now + limit;
        let mut steps_at_this_time = 0;
        loop {
            for (index, node) in nodes.iter_mut().enumerate() {
                self.step(index, node);
            }
            if done(nodes) {
                return true;
            }
            let Some(next) = self.next_event(nodes).filter(|&next| next <= end) else {
                self.now = end;
                return false;
            };
            steps_at_this_time = if next > self.now { 0 } else { steps_at_this_time + 1 };
            assert!(steps_at_this_time < MAX_STEPS_AT_ONE_TIME, "a node spins at {:?}", self.now);
            self.now = self.now.max(next);
        }
    }

    fn step(&mut self, index: usize, node: &mut impl Node) {
        let now = self.now;
        for wires in &mut self.wires {
            while let Some(frame) = wires[index].recv(now) {
                node.handle_frame(now, &frame);
            }
        }
        if node.poll_timeout().is_some_and(|deadline| deadline <= now) {
            node.handle_timeout(now);
        }
        node.run_application(now);
        let wires = &mut self.wires[index];
        while wires.iter().all(|wire| wire.free_at() <= now)
            && let Some((len, to)) = node.poll_transmit(now, &mut self.buf)
        {
            wires[to].send(now, &self.buf[..len]);
        }
    }

    fn next_event(&self, nodes: &[impl Node]) -> Option<Duration> {
        let wires = || self.wires.iter().flatten();
        let freed = wires().map(Wire::free_at).filter(|&at| at > self.now);
        let arrivals = wires().filter_map(Wire::next_arrival);
        freed.chain(arrivals).chain(nodes.iter().filter_map(Node::poll_timeout)).min()
    }
}
