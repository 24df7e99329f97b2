//! Messages in reflective memory: each host writes round a ring of slots in its own region, and
//! follows each write with an event.

use std::time::Duration;

use anyhow::Result;
use rm_proto::node::{Config, Event, EventKind, Node, Output, Region};
use rm_proto::{BootId, NodeId, Port};

use super::{MESSAGE_LEN, Message, Transport};

const LOG_FRAMES: usize = 2048;
/// A slot is not written again while its last write can still be replayed.
const SLOTS: usize = 2 * LOG_FRAMES;
const SLOT_LEN: usize = 1024;
const REGION_LEN: usize = SLOTS * SLOT_LEN;

pub struct Mirror {
    node: Node,
    id: NodeId,
    /// The message whose write was taken, but whose event was not yet.
    written: Option<u64>,
}

fn address(owner: NodeId, number: u32) -> usize {
    usize::from(owner.0) * REGION_LEN + number as usize % SLOTS * SLOT_LEN
}

impl Mirror {
    pub fn new(host: u8, boot: u64) -> Result<Self> {
        let (id, ms) = (NodeId(host), Duration::from_millis);
        let regions = [NodeId(0), NodeId(1)].map(|owner| Region {
            start: address(owner, 0),
            len: REGION_LEN,
            owner,
        });
        let mut config = Config::new(id, 2 * REGION_LEN);
        (config.regions, config.nodes, config.log_frames) = (&regions, 2, LOG_FRAMES);
        // As with TTP, the link must have its chance to recover before a peer counts as silent.
        (config.repair_interval, config.beacon_interval) = (ms(20), ms(20));
        (config.keep_for, config.silent_after) = (ms(60), ms(800));
        Ok(Self { node: Node::new(BootId(boot), config)?, id, written: None })
    }
}

impl Transport for Mirror {
    fn is_ready(&self) -> bool {
        self.node.is_synced() && self.node.peers().next().is_some()
    }

    fn send(&mut self, number: u64, message: &Message) -> Result<bool> {
        if self.written != Some(number) {
            match self.node.write(address(self.id, number as u32), message) {
                Err(error) if error.is_transient() => return Ok(false),
                result => result?,
            }
            self.written = Some(number);
        }
        match self.node.send_event(EventKind::One, None, number as u32) {
            Err(error) if error.is_transient() => Ok(false),
            result => Ok(result.map(|()| true)?),
        }
    }

    fn receive(
        &mut self,
        now: Duration,
        frame: &[u8],
        deliver: &mut dyn FnMut(&[u8]),
    ) -> Result<()> {
        self.node.handle_event(now, Event::Frame(Port(0), frame))?;
        while let Some(event) = self.node.recv_event(EventKind::One) {
            deliver(self.node.read(address(event.from, event.data), MESSAGE_LEN).unwrap_or(&[]));
        }
        Ok(())
    }

    fn time_out(&mut self, now: Duration) -> Result<Option<&'static str>> {
        if self.node.poll_timeout().is_some_and(|time| time <= now) {
            self.node.handle_event(now, Event::Timeout)?;
        }
        let has_missed = matches!(self.node.poll_output(), Some(Output::Missed(_)));
        Ok(has_missed.then_some("a mirror reports missed events, and copies the memory instead"))
    }

    fn transmit(&mut self, now: Duration, buf: &mut [u8]) -> Result<Option<usize>> {
        Ok(self.node.poll_transmit(now, Port(0), buf)?.map(|transmit| transmit.len))
    }

    fn replays(&self) -> Option<u64> {
        None
    }
}
