//! An endpoint with a simple application on top, as a node of the simulator.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use scaleup_sim::Node;
use ttpoe::{BootId, Capacity, Closed, Config, Endpoint, Event, LinkId, Output};

pub struct Host {
    pub endpoint: Endpoint,
    /// Payloads that the endpoint has yet to take.
    pub outbox: BTreeMap<LinkId, VecDeque<Vec<u8>>>,
    /// Links to close once their outbox is empty.
    pub to_close: BTreeSet<LinkId>,
    /// Links that the application does not read.
    pub stalled: BTreeSet<LinkId>,
    pub inbox: BTreeMap<LinkId, Vec<Vec<u8>>>,
    pub opened: Vec<LinkId>,
    pub closed: Vec<Closed>,
    /// Set by back-pressure and cleared only by `Writable`, so a lost wake-up hangs the test.
    blocked: BTreeSet<LinkId>,
}

impl Host {
    pub fn new(node: u16) -> Self {
        Self::with_config(node, Config::default())
    }

    pub fn with_config(node: u16, config: Config) -> Self {
        Self::with(node, 1, config, Capacity { links: 16, ..Capacity::default() })
    }

    pub fn with(node: u16, boot: u64, config: Config, capacity: Capacity) -> Self {
        Self {
            endpoint: Endpoint::with_capacity(node.into(), BootId(boot), config, capacity).unwrap(),
            outbox: BTreeMap::new(),
            to_close: BTreeSet::new(),
            stalled: BTreeSet::new(),
            inbox: BTreeMap::new(),
            opened: Vec::new(),
            closed: Vec::new(),
            blocked: BTreeSet::new(),
        }
    }

    pub fn queue(&mut self, link: LinkId, payloads: &[Vec<u8>]) {
        self.outbox.entry(link).or_default().extend(payloads.iter().cloned());
    }

    pub fn queue_and_close(&mut self, link: LinkId, payloads: &[Vec<u8>]) {
        self.queue(link, payloads);
        self.to_close.insert(link);
    }

    pub fn received(&self, link: LinkId) -> &[Vec<u8>] {
        self.inbox.get(&link).map_or(&[], Vec::as_slice)
    }

    fn read(&mut self) {
        if self.stalled.is_empty() {
            while let Some(message) = self.endpoint.recv() {
                self.inbox.entry(message.link).or_default().push(message.payload.to_vec());
            }
            return;
        }
        let links: Vec<_> =
            self.endpoint.links().filter(|link| !self.stalled.contains(link)).collect();
        for link in links {
            while let Some(payload) = self.endpoint.recv_from(link) {
                self.inbox.entry(link).or_default().push(payload.to_vec());
            }
        }
    }

    fn write(&mut self) {
        for (&link, payloads) in &mut self.outbox {
            while let Some(payload) = payloads.front().filter(|_| !self.blocked.contains(&link)) {
                match self.endpoint.send(link, payload) {
                    Ok(()) => drop(payloads.pop_front()),
                    Err(error) if error.is_transient() => drop(self.blocked.insert(link)),
                    Err(error) => panic!("{error}"),
                }
            }
            if payloads.is_empty() && self.to_close.remove(&link) {
                self.endpoint.close(link);
            }
        }
    }

    fn take_outputs(&mut self) {
        while let Some(output) = self.endpoint.poll_output() {
            match output {
                Output::Opened(link) => self.opened.push(link),
                Output::Closed(closed) => {
                    if !closed.all_acknowledged() {
                        self.outbox.remove(&closed.link);
                    }
                    self.closed.push(closed);
                }
                Output::Writable => self.blocked.clear(),
                other => panic!("{other:?}"),
            }
        }
    }
}

impl Node for Host {
    fn handle_frame(&mut self, now: Duration, frame: &[u8]) {
        self.endpoint.handle_event(now, Event::frame(frame)).unwrap();
    }

    fn handle_timeout(&mut self, now: Duration) {
        self.endpoint.handle_event(now, Event::Timeout).unwrap();
        assert!(self.poll_timeout().is_none_or(|deadline| deadline > now));
    }

    fn run_application(&mut self, _now: Duration) {
        self.read();
        self.take_outputs();
        self.write();
        self.take_outputs();
    }

    fn poll_transmit(&mut self, now: Duration, buf: &mut [u8]) -> Option<(usize, usize)> {
        let transmit = self.endpoint.poll_transmit(now, buf).unwrap()?;
        Some((transmit.len, transmit.peer.get() as usize - 1))
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.endpoint.poll_timeout()
    }
}
