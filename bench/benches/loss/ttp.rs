use std::time::Duration;

use scaleup_sim::Node;
use scaleup_tools::transport::Transport;
use ttpoe::{BootId, Endpoint, Event, LinkId, Vc};

use crate::{End, PAYLOAD, payload};

pub struct Ttp {
    endpoint: Endpoint,
    /// Sent or read.
    count: u64,
}

pub fn ends(transport: Transport) -> [Ttp; 2] {
    [0, 1].map(|node: u16| Ttp {
        endpoint: Endpoint::new(node.into(), BootId(1), transport.config()).unwrap(),
        count: 0,
    })
}

impl End for Ttp {
    fn bytes_read(&self) -> u64 {
        self.count * PAYLOAD as u64
    }
}

impl Node for Ttp {
    fn handle_frame(&mut self, now: Duration, frame: &[u8]) {
        self.endpoint.handle_event(now, Event::frame(frame)).unwrap();
    }

    fn handle_timeout(&mut self, now: Duration) {
        self.endpoint.handle_event(now, Event::Timeout).unwrap();
    }

    fn run_application(&mut self, _: Duration) {
        let (is_sender, link) = (self.endpoint.node().get() == 0, LinkId::new(1.into(), Vc::Data));
        while is_sender && self.endpoint.send(link, &payload(self.count)).is_ok() {
            self.count += 1;
        }
        while let Some(message) = self.endpoint.recv() {
            assert!(message.payload == payload(self.count));
            self.count += 1;
        }
    }

    fn poll_transmit(&mut self, now: Duration, buf: &mut [u8]) -> Option<(usize, usize)> {
        let transmit = self.endpoint.poll_transmit(now, buf).unwrap()?;
        Some((transmit.len, transmit.peer.get() as usize))
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.endpoint.poll_timeout()
    }
}
