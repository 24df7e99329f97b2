//! For `--without retry`, and not for copying: frames go round the port, once, on whichever line it
//! has chosen.

use std::collections::VecDeque;
use std::time::Duration;

use failover::port::Port;
use failover::wire::{Body, Frame};
use failover::{BufferTooSmall, Line};

use super::settings::WINDOW;

/// Frames wait this long after each mark of a change of rate or FEC, as the port's own would.
const HOLD: Duration = Duration::from_millis(1);

/// A check of its own, which none of the port's frames pass.
fn check(frame: &[u8]) -> [u8; 4] {
    (!crc32fast::hash(frame)).to_le_bytes()
}

#[derive(Default)]
pub struct Bare {
    outgoing: VecDeque<Vec<u8>>,
    incoming: VecDeque<Vec<u8>>,
    lent: Vec<u8>,
    held_until: Duration,
}

impl Bare {
    pub fn has_room(&self) -> bool {
        self.outgoing.len() < WINDOW
    }

    pub fn send(&mut self, frame: &[u8]) {
        self.outgoing.push_back([frame, &check(frame)].concat());
    }

    /// The port's frames go first. Returns the length, and whether it is for the low-speed channel.
    pub fn poll_transmit(
        &mut self,
        now: Duration,
        port: &mut Port,
        line: Line,
        buf: &mut [u8],
    ) -> Result<Option<(usize, bool)>, BufferTooSmall> {
        if let Some(transmit) = port.poll_transmit(now, line, buf)? {
            let body = Frame::parse(&buf[..transmit.len]).map(|frame| frame.body);
            if matches!(body, Ok(Body::Shift(_))) && port.active() == line {
                self.held_until = now + HOLD;
            }
            return Ok(Some((transmit.len, transmit.is_low_speed)));
        }
        let is_open =
            port.active() == line && port.profile(line).is_some() && self.held_until <= now;
        Ok(self.outgoing.pop_front_if(|_| is_open).map(|frame| {
            buf[..frame.len()].copy_from_slice(&frame);
            (frame.len(), false)
        }))
    }

    /// Keeps a frame if it is an intact one of its own.
    pub fn take(&mut self, bytes: &[u8]) -> bool {
        let intact = bytes.split_last_chunk().filter(|&(frame, &given)| check(frame) == given);
        intact.map(|(frame, _)| self.incoming.push_back(frame.to_vec())).is_some()
    }

    pub fn recv(&mut self) -> Option<&[u8]> {
        self.lent = self.incoming.pop_front()?;
        Some(&self.lent)
    }
}
