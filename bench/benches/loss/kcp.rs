//! kcp with no congestion window, flushed whenever the wire is free.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Duration;

use kcp::{KCP_OVERHEAD, Kcp};
use scaleup_sim::Node;

use crate::{End, PAYLOAD, WINDOW, payload};

/// Ethernet, IPv4 and UDP.
const HEADERS: usize = 14 + 20 + 8;
const SEGMENTS: usize = WINDOW / 1024;

#[derive(Clone, Default)]
struct Queue(Rc<RefCell<VecDeque<Vec<u8>>>>);

impl Write for Queue {
    fn write(&mut self, datagram: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().push_back(datagram.to_vec());
        Ok(datagram.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Host {
    kcp: Kcp<Queue>,
    queue: Queue,
    is_sender: bool,
    /// Sent or read.
    count: u64,
    speed_up: u32,
    now: Duration,
}

/// `resend` is how many later acknowledgements bring a fast replay, or 0 for none.
pub fn ends(speed_up: u32, resend: i32) -> [Host; 2] {
    [true, false].map(|is_sender| {
        let queue = Queue::default();
        let mut kcp = Kcp::new(1, queue.clone());
        kcp.set_nodelay(true, 10, resend, true);
        kcp.set_wndsize(SEGMENTS as u16, SEGMENTS as u16);
        kcp.set_mtu(PAYLOAD + KCP_OVERHEAD).unwrap();
        Host { kcp, queue, is_sender, count: 0, speed_up, now: Duration::ZERO }
    })
}

impl Host {
    fn set_clock(&mut self, now: Duration) {
        self.kcp.update((now * self.speed_up).as_millis() as u32).unwrap();
    }
}

impl End for Host {
    fn bytes_read(&self) -> u64 {
        self.count * PAYLOAD as u64
    }
}

impl Node for Host {
    fn handle_frame(&mut self, now: Duration, frame: &[u8]) {
        self.set_clock(now);
        self.kcp.input(&frame[HEADERS..]).unwrap();
        let mut buf = [0; PAYLOAD];
        while self.kcp.recv(&mut buf).is_ok() {
            assert!(buf == payload(self.count));
            self.count += 1;
        }
    }

    fn handle_timeout(&mut self, now: Duration) {
        self.now = now;
    }

    /// New data is given only to an idle wire, so that no replay queues behind it.
    fn poll_transmit(&mut self, now: Duration, buf: &mut [u8]) -> Option<(usize, usize)> {
        if self.queue.0.borrow().is_empty() {
            self.set_clock(now);
            if self.is_sender && self.kcp.wait_snd() < SEGMENTS {
                self.kcp.send(&payload(self.count)).unwrap();
                self.count += 1;
            }
            self.kcp.flush().unwrap();
        }
        let datagram = self.queue.0.borrow_mut().pop_front()?;
        buf[HEADERS..][..datagram.len()].copy_from_slice(&datagram);
        Some((HEADERS + datagram.len(), self.is_sender.into()))
    }

    fn poll_timeout(&self) -> Option<Duration> {
        Some(self.now + Duration::from_micros(1))
    }
}
