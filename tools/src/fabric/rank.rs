//! One endpoint, with its part of the workload.

use std::cell::{Cell, OnceCell};
use std::collections::VecDeque;
use std::time::Duration;

use anyhow::Result;
use scaleup_sim::Node;
use ttpoe::wire::MacAddress;
use ttpoe::{BootId, Capacity, Encapsulation, Endpoint, Event, LinkId, Message, Output, Vc};

use crate::transport::Transport;

pub(super) const PAYLOAD_LEN: usize = 1008;
/// With its headers, and Ethernet's FCS, preamble and gap.
pub(super) const WIRE_LEN: usize = PAYLOAD_LEN + 60 + 24;

/// What all the ranks have achieved.
#[derive(Debug)]
pub(super) struct Tally {
    pub unopened: Cell<usize>,
    /// By sender, and in all.
    pub due: Vec<u64>,
    pub delivered: Vec<Cell<u64>>,
    pub total: Cell<u64>,
    /// What each sender had delivered when the first was done.
    pub at_first_finish: OnceCell<Vec<u64>>,
    /// The first thing that went wrong.
    pub failure: OnceCell<String>,
}

impl Tally {
    pub fn snapshot(&self) -> Vec<u64> {
        self.delivered.iter().map(Cell::get).collect()
    }
}

struct Flow {
    link: LinkId,
    sent: u64,
    payloads: u64,
}

pub(super) struct Rank<'a> {
    pub endpoint: Endpoint,
    /// They take turns.
    flows: VecDeque<Flow>,
    /// How many more payloads it may send. It is none until the start.
    pub allowance: u64,
    /// By sender.
    expected: Vec<u64>,
    pub received: u64,
    tally: &'a Tally,
}

impl<'a> Rank<'a> {
    /// Rank N is node N + 1. Its links begin to open.
    pub fn new(
        rank: usize,
        flows: &[(usize, u64)],
        transport: Transport,
        window: usize,
        seed: u64,
        tally: &'a Tally,
    ) -> Result<Self> {
        let (mut config, mac, ranks) = (transport.config(), MacAddress([2; 6]), tally.due.len());
        let network = [10, 0, 0, 0].into();
        config.encapsulation = Encapsulation::Ipv4 { mac, next_hop: mac, network, prefix_len: 8 };
        config.initial_replay_timeout = Duration::from_millis(1);
        let node = |rank: usize| (rank as u16 + 1).into();
        let capacity = Capacity { links: ranks, replay_bytes: window, receive_bytes: window };
        let mut endpoint = Endpoint::with_capacity(node(rank), BootId(seed), config, capacity)?;
        let flow =
            |&(to, payloads)| Flow { link: LinkId::new(node(to), Vc::Data), sent: 0, payloads };
        let flows: VecDeque<_> = flows.iter().map(flow).collect();
        flows.iter().try_for_each(|flow| endpoint.open(flow.link))?;
        Ok(Self { endpoint, flows, allowance: 0, expected: vec![0; ranks], received: 0, tally })
    }

    fn read(&mut self) {
        while let Some(Message { link, payload, .. }) = self.endpoint.recv() {
            let (sender, tally) = (link.peer.get() as usize - 1, self.tally);
            if !payload.starts_with(&self.expected[sender].to_le_bytes()) {
                _ = tally.failure.set(format!("a payload from {link} came out of order"));
            }
            self.expected[sender] += 1;
            (self.received, self.allowance) = (self.received + 1, self.allowance.saturating_add(1));
            tally.total.update(|count| count + 1);
            tally.delivered[sender].update(|count| count + 1);
            if tally.delivered[sender].get() == tally.due[sender] {
                tally.at_first_finish.get_or_init(|| tally.snapshot());
            }
        }
    }

    fn write(&mut self) {
        while self.allowance > 0
            && let Some(mut flow) = self.flows.pop_front()
        {
            let mut payload = [0; PAYLOAD_LEN];
            payload[..8].copy_from_slice(&flow.sent.to_le_bytes());
            let is_taken = self.endpoint.send(flow.link, &payload).is_ok();
            flow.sent += u64::from(is_taken);
            self.flows.extend((flow.sent < flow.payloads).then_some(flow));
            if !is_taken {
                break;
            }
            self.allowance -= 1;
        }
    }
}

impl Node for Rank<'_> {
    fn handle_frame(&mut self, now: Duration, frame: &[u8]) {
        self.endpoint.handle_event(now, Event::frame(frame)).expect("it takes frames");
    }

    fn handle_timeout(&mut self, now: Duration) {
        self.endpoint.handle_event(now, Event::Timeout).expect("it takes timeouts");
    }

    fn run_application(&mut self, _: Duration) {
        self.read();
        while let Some(output) = self.endpoint.poll_output() {
            match output {
                Output::Opened(_) => self.tally.unopened.update(|count| count - 1),
                Output::Closed(closed) => _ = self.tally.failure.set(closed.to_string()),
                _ => {}
            }
        }
        self.write();
    }

    fn poll_transmit(&mut self, now: Duration, buf: &mut [u8]) -> Option<(usize, usize)> {
        let transmit = self.endpoint.poll_transmit(now, buf).expect("the buffer is long enough")?;
        Some((transmit.len, transmit.peer.get() as usize - 1))
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.endpoint.poll_timeout()
    }
}
