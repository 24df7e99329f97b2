//! Checks that the specification double can hold a conversation with itself, so that a failure
//! against it points at the other side.

use std::time::Duration;

use crate::doubles::{Double, Spec};

const VC: u8 = 2;
const TICK: Duration = Duration::from_millis(10);
const PATIENCE: Duration = Duration::from_secs(120);

#[test]
fn two_doubles_exchange_data_and_close_under_loss() {
    let variants: [(&str, Configure); 6] = [
        ("defaults", |_| {}),
        ("single ACKs", |spec| spec.cumulative_acks = false),
        ("silent after NACK", |spec| spec.silent_after_nack = true),
        ("early close", |spec| spec.closes_early = true),
        ("little room", |spec| spec.receive_slots = 2),
        ("across the wrap", |spec| spec.start_id = u32::MAX - 10),
    ];
    for (variant, configure) in variants {
        for closers in [&[0][..], &[1], &[0, 1]] {
            for seed in 0..20 {
                let case = format!("{variant}, closed by {closers:?}, seed {seed}");
                converse(Network::new(configure, seed), closers, &case);
            }
        }
    }
}

fn converse(mut network: Network, closers: &[usize], case: &str) {
    let messages = [0, 1].map(|side| Vec::from_iter((0..30).map(|n| vec![side, n])));
    let send_all = |network: &mut Network, side: usize| {
        messages[side].iter().for_each(|data| network.nodes[side].send(network.now, VC, data));
    };

    // The responder speaks second: data that overtakes a lost OPEN_ACK would fail the link.
    send_all(&mut network, 0);
    network.run_until(case, |network| !network.delivered[1].is_empty());
    send_all(&mut network, 1);
    for &side in closers {
        network.nodes[side].close(network.now, VC);
    }
    network.run_until(case, |network| network.nodes.iter().all(|node| node.is_closed(VC)));

    assert!(network.lost > 0, "{case}");
    for (side, node) in network.nodes.iter().enumerate() {
        assert_eq!(network.delivered[side], messages[1 - side], "{case}");
        assert_eq!(node.violations, [""; 0], "{case}");
        assert!(!node.failed, "{case}");
        assert_eq!((node.unacknowledged(VC), node.poll_timeout()), (0, None), "{case}");
    }
}

type Configure = fn(&mut Spec);

/// Two nodes on a wire that loses one frame in five, the same ones on every run.
struct Network {
    nodes: [Spec; 2],
    delivered: [Vec<Vec<u8>>; 2],
    now: Duration,
    dice: u32,
    lost: usize,
}

impl Network {
    fn new(configure: Configure, seed: u32) -> Self {
        let mut nodes = [Spec::new(1, 2), Spec::new(2, 1)];
        nodes[1].start_id = 7000;
        nodes.iter_mut().for_each(configure);
        Self { nodes, delivered: Default::default(), now: Duration::ZERO, dice: seed, lost: 0 }
    }

    fn run_until(&mut self, case: &str, done: impl Fn(&Self) -> bool) {
        while !done(self) {
            assert!(self.now < PATIENCE, "{case}: stalled");
            self.now += TICK;
            self.transmit(0, 1);
            self.transmit(1, 0);
        }
    }

    fn transmit(&mut self, from: usize, to: usize) {
        self.nodes[from].handle_timeout(self.now);
        while let Some(frame) = self.nodes[from].poll_transmit(self.now) {
            self.dice = self.dice.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            if self.dice < u32::MAX / 5 {
                self.lost += 1;
            } else {
                self.nodes[to].handle_frame(self.now, &frame);
            }
        }
        self.delivered[to].extend(self.nodes[to].read());
    }
}
