//! Messages as TTP payloads.

use std::time::Duration;

use anyhow::Result;
use ttpoe::{BootId, Capacity, Config, Endpoint, Event, LinkId, Output, Vc};

use super::{Message, Transport};

/// Longer than the link takes to recover, even by retraining. A replay before then would only queue
/// behind the frames that the link still holds.
const MIN_REPLAY_TIMEOUT: Duration = Duration::from_millis(200);

pub struct Ttp {
    endpoint: Endpoint,
    link: LinkId,
    has_opened: bool,
}

impl Ttp {
    pub fn new(host: u8, boot: u64) -> Result<Self> {
        let mut config = Config::default();
        config.min_replay_timeout = MIN_REPLAY_TIMEOUT;
        config.initial_replay_timeout = MIN_REPLAY_TIMEOUT;
        // No switch lies between the ends. Delay here is the link's own retry, and not a queue.
        config.congestion_response = false;
        let capacity = Capacity { links: 2, replay_bytes: 64 << 10, receive_bytes: 64 << 10 };
        let [own, peer] = [host, 1 - host].map(|host| (1 + u16::from(host)).into());
        let mut endpoint = Endpoint::with_capacity(own, BootId(boot), config, capacity)?;
        let link = LinkId::new(peer, Vc::Data);
        if host == 0 {
            endpoint.open(link)?;
        }
        Ok(Self { endpoint, link, has_opened: false })
    }
}

impl Transport for Ttp {
    fn is_ready(&self) -> bool {
        self.has_opened
    }

    /// After a link has given up, this opens another.
    fn send(&mut self, _: u64, message: &Message) -> Result<bool> {
        Ok(self.endpoint.send(self.link, message).is_ok())
    }

    fn receive(
        &mut self,
        now: Duration,
        frame: &[u8],
        deliver: &mut dyn FnMut(&[u8]),
    ) -> Result<()> {
        self.endpoint.handle_event(now, Event::frame(frame))?;
        while let Some(message) = self.endpoint.recv() {
            deliver(message.payload);
        }
        Ok(())
    }

    fn time_out(&mut self, now: Duration) -> Result<Option<&'static str>> {
        self.endpoint.handle_event(now, Event::Timeout)?;
        let output = self.endpoint.poll_output();
        self.has_opened |= matches!(output, Some(Output::Opened(_)));
        let has_given_up =
            matches!(output, Some(Output::Closed(closed)) if !closed.all_acknowledged());
        Ok(has_given_up
            .then_some("TTP gives up, reports the messages that it held, and opens anew"))
    }

    fn transmit(&mut self, now: Duration, buf: &mut [u8]) -> Result<Option<usize>> {
        Ok(self.endpoint.poll_transmit(now, buf)?.map(|transmit| transmit.len))
    }

    fn replays(&self) -> Option<u64> {
        Some(self.endpoint.stats().replays)
    }
}
