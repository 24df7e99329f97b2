//! Endpoints round one switch. Node 1 is a server, and the others send it bulk data.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use scaleup_sim::Node;
use scaleup_sim::fabric::{Defect, Fabric, Role, Routing, Settings, Topology};
use ttpoe::wire::MacAddress;
use ttpoe::{BootId, Capacity, Config, Encapsulation, Endpoint, Event, LinkId, Output, Vc};

use super::{micros, to};

/// A 1008-byte payload, 60 bytes of headers, and Ethernet's FCS, preamble and gap.
const FRAME_BITS: f64 = 8.0 * (1008.0 + 60.0 + 24.0);

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub senders: usize,
    pub gbps: u64,
    pub buffer_kib: usize,
    /// Whether the switch marks frames that find its queue a quarter full, or over 128 KiB.
    pub ecn: bool,
    /// With no queue. Each cable's part varies by a tenth.
    pub round_trip: Duration,
    /// The chance that a frame to the server is lost after the queue.
    pub corruption: f64,
    pub delay_exempt_window: u16,
    pub seed: u64,
}

impl Shape {
    pub fn new(senders: usize, gbps: u64, buffer_kib: usize) -> Self {
        let round_trip = micros(10);
        Self {
            senders,
            gbps,
            buffer_kib,
            ecn: false,
            round_trip,
            corruption: 0.0,
            delay_exempt_window: 0,
            seed: 1,
        }
    }

    /// How long the port takes for so many full payloads.
    pub fn time_for(&self, payloads: u64) -> Duration {
        Duration::from_secs_f64(payloads as f64 * FRAME_BITS / (self.gbps as f64 * 1e9))
    }

    pub fn payloads_in(&self, time: Duration) -> u64 {
        (time.as_secs_f64() * self.gbps as f64 * 1e9 / FRAME_BITS) as u64
    }

    /// How long the port takes to empty its buffer.
    pub fn full_queue(&self) -> Duration {
        Duration::from_nanos(self.buffer_kib as u64 * 1024 * 8 / self.gbps)
    }
}

pub struct Station {
    pub endpoint: Endpoint,
    /// How many more bulk payloads it is to send.
    pub to_send: u64,
    /// Whether it keeps one request under way on VC 1, and how long each has taken.
    pub pings: bool,
    pub round_trips: Vec<Duration>,
    asked_at: Option<Duration>,
    /// The bulk payloads that the server has read, by sender.
    delivered: Rc<[Cell<u64>]>,
}

impl Node for Station {
    fn handle_frame(&mut self, now: Duration, frame: &[u8]) {
        self.endpoint.handle_event(now, Event::frame(frame)).unwrap();
    }

    fn handle_timeout(&mut self, now: Duration) {
        self.endpoint.handle_event(now, Event::Timeout).unwrap();
    }

    fn run_application(&mut self, now: Duration) {
        while let Some(link) = self.endpoint.recv().map(|message| message.link) {
            match (link.vc, self.asked_at.take()) {
                (Vc::Data, _) => self.delivered[link.peer.get() as usize - 2].update(|n| n + 1),
                (_, Some(asked_at)) => self.round_trips.push(now - asked_at),
                (_, None) => self.endpoint.send(link, b"pong").unwrap(),
            }
        }
        while let Some(output) = self.endpoint.poll_output() {
            if let Output::Closed(closed) = output {
                assert!(closed.is_clean(), "a healthy link has failed: {closed}");
            }
        }
        if self.pings && self.asked_at.is_none() {
            self.endpoint.send(LinkId::new(1.into(), Vc::HighPriority), b"ping").unwrap();
            self.asked_at = Some(now);
        }
        while self.to_send > 0 && self.endpoint.send_in_place(to(1), |slot| slot.len()).is_ok() {
            self.to_send -= 1;
        }
    }

    fn poll_transmit(&mut self, now: Duration, buf: &mut [u8]) -> Option<(usize, usize)> {
        let transmit = self.endpoint.poll_transmit(now, buf).unwrap()?;
        Some((transmit.len, transmit.peer.get() as usize - 1))
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.endpoint.poll_timeout()
    }
}

pub struct Star {
    pub fabric: Fabric,
    /// The server, and then the senders.
    pub stations: Vec<Station>,
    delivered: Rc<[Cell<u64>]>,
}

impl Star {
    /// The settings and the buffers are the defaults. Only a switch that marks gets IPv4.
    pub fn new(shape: Shape) -> Self {
        let mut config = Config::default();
        config.delay_exempt_window = shape.delay_exempt_window;
        if shape.ecn {
            let (mac, network) = (MacAddress([2; 6]), [10, 0, 0, 0].into());
            config.encapsulation =
                Encapsulation::Ipv4 { mac, next_hop: mac, network, prefix_len: 8 };
        }
        let delivered: Rc<[_]> = vec![Cell::new(0); shape.senders].into();
        let station = |node: u16| {
            // This leaves out only memory that a sender would never touch.
            let sender = Capacity { links: 2, receive_bytes: 1024, ..Capacity::default() };
            let capacity = if node == 1 { Capacity::default() } else { sender };
            let boot = BootId(shape.seed);
            Station {
                endpoint: Endpoint::with_capacity(node.into(), boot, config, capacity).unwrap(),
                to_send: 0,
                pings: false,
                round_trips: Vec::new(),
                asked_at: None,
                delivered: delivered.clone(),
            }
        };
        let topology = Topology {
            rack_count: 1,
            racks: vec![0; shape.senders + 1],
            spines: 1,
            links_per_spine: 1,
            node_gbps: shape.gbps,
            uplink_gbps: shape.gbps,
        };
        let settings = Settings {
            buffer_bytes: shape.buffer_kib << 10,
            ecn_threshold: shape.ecn.then_some((shape.buffer_kib / 4).min(128) << 10),
            pfc: false,
            routing: Routing::Ecmp,
            delay: shape.round_trip / 4,
            defect: Some(Defect::Corruption(Role::Nic, shape.corruption)),
        };
        let stations = (1..=shape.senders as u16 + 1).map(station).collect();
        Self { fabric: Fabric::new(topology, settings, shape.seed), stations, delivered }
    }

    pub fn delivered(&self) -> Vec<u64> {
        self.delivered.iter().map(Cell::get).collect()
    }

    /// Returns what each sender has delivered in that time.
    pub fn run_for(&mut self, time: Duration) -> Vec<u64> {
        let before = self.delivered();
        self.fabric.run_until(&mut self.stations, time, || false);
        self.delivered().iter().zip(before).map(|(after, before)| after - before).collect()
    }

    pub fn drops(&self) -> u64 {
        self.fabric.ports().iter().map(|port| port.counters.drops).sum()
    }
}

/// Jain's index: 1 if all shares are equal, and 1/N if one of N has everything.
pub fn jain(shares: &[u64]) -> f64 {
    let sum = |power| shares.iter().map(|&share| (share as f64).powi(power)).sum::<f64>();
    sum(1).powi(2) / (shares.len() as f64 * sum(2))
}
