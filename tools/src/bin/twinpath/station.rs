//! One end of the link, with its two sockets and its clock.

use std::fmt;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use failover::switchover::{Config, Event, Mode, Output, Switchover};
use failover::wire::{Body, Frame};
use failover::{Alarms, BootId, Path};
use scaleup_tools::net::{self, Outbox, Port, Ports, Waker, random_boot_id};

use crate::args;

/// With its headers, a frame fits the smallest packet that IPv6 must carry.
pub const FRAME_LEN: usize = 1200;

const CONFIG: Config = {
    let mut config = Config::for_hosted();
    config.retry.max_frame_len = FRAME_LEN;
    config.retry.window = 128;
    config
};

/// The peer has restarted, or another has taken its place.
#[derive(Debug)]
pub struct Replaced {
    /// How many frames from the first are still to be read.
    pub unread: usize,
}

impl fmt::Display for Replaced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the other end was replaced, so the stream is incomplete")
    }
}

/// The loop around it is: [`receive`](Self::receive), the application's work on `link`, and
/// [`transmit_and_wait`](Self::transmit_and_wait).
pub struct Station {
    pub link: Switchover,
    /// How long both paths may be down.
    pub timeout: Duration,
    /// Set once there has been a peer. From then on, no other will do.
    pub has_met: bool,
    log: Box<dyn Fn(&str) + Send>,
    ports: Ports,
    peers: [Option<net::Path>; 2],
    outbox: Outbox,
    origin: Instant,
    down_since: Option<Instant>,
    send_error: Option<std::io::Error>,
    has_more_to_receive: bool,
}

impl Station {
    /// Without `peers`, it answers each path where that path's frames come from.
    pub fn new(
        ports: [impl Port + 'static; 2],
        peers: Option<[SocketAddr; 2]>,
        args: &args::Link,
        log: impl Fn(&str) + Send + 'static,
    ) -> Result<Self> {
        let mut config = CONFIG;
        config.mode = if args.one_plus_one { Mode::OnePlusOne } else { Mode::OneForOne };
        config.wait_to_restore = args.wait_to_restore;
        Ok(Self {
            link: Switchover::new(BootId(random_boot_id()), config)?,
            timeout: args.timeout,
            has_met: false,
            log: Box::new(log),
            ports: Ports::new(ports.map(|port| Box::new(port) as _))?,
            peers: Path::BOTH
                .map(|path| peers.map(|peers| net::Path { remote: peers[path], local: None })),
            outbox: Outbox::default(),
            origin: Instant::now(),
            down_since: Some(Instant::now()),
            send_error: None,
            has_more_to_receive: false,
        })
    }

    pub fn waker(&self) -> Waker {
        self.ports.waker()
    }

    /// Hands the link what has arrived, then a due timeout, and logs its news.
    pub fn receive(&mut self) -> Result<()> {
        let now = self.origin.elapsed();
        self.has_more_to_receive = false;
        for path in Path::BOTH {
            let is_taken = self.has_met;
            let (link, peer) = (&mut self.link, &mut self.peers[path]);
            let deliver = |batch: net::Batch<'_>| {
                for frame in batch.frames() {
                    if batch.path == *peer {
                        give(link, now, Event::Frame(path, frame));
                    } else if may_join(frame, is_taken)
                        && (is_accepted(link, now, path, frame) || !is_taken)
                    {
                        *peer = batch.path;
                    }
                }
            };
            self.has_more_to_receive |=
                self.ports.recv(path as usize, deliver).context("cannot receive")?;
        }
        if self.link.poll_timeout().is_some_and(|deadline| deadline <= now) {
            give(&mut self.link, now, Event::Timeout);
        }
        self.take_news()
    }

    fn take_news(&mut self) -> Result<()> {
        while let Some(output) = self.link.poll_output() {
            let news = match output {
                Output::PeerRestarted(restart) if self.has_met || restart.unread > 0 => {
                    bail!(Replaced { unread: restart.unread })
                }
                Output::Up => {
                    (self.down_since, self.has_met) = (None, true);
                    let active = self.link.active();
                    let other = self.link.condition(active.other());
                    format!("up, on the {active} path; the other is {other}")
                }
                Output::Down => {
                    self.down_since = Some(Instant::now());
                    "down: no path works".into()
                }
                Output::Switched(switch) => {
                    format!("switched to the {} path: {}", switch.to, switch.cause)
                }
                Output::Condition(path, condition) => format!("{path} path: {condition}"),
                Output::Alarms(alarms) if alarms.contains(Alarms::CROSSED) => {
                    format!("alarms: {alarms}. Nothing switches until --peer is in --bind's order")
                }
                Output::Alarms(alarms) => format!("alarms: {alarms}"),
                _ => continue,
            };
            (self.log)(&news);
        }
        Ok(())
    }

    /// Fails if both paths have been down for too long.
    pub fn check_outage(&mut self) -> Result<()> {
        if self.down_since.is_none_or(|since| since.elapsed() < self.timeout) {
            return Ok(());
        }
        let outage = format!("no answer on either path for {:?}", self.timeout);
        match self.send_error.take() {
            Some(error) => Err(error).context(outage),
            None => bail!(outage),
        }
    }

    /// Sends a batch on each path. Then, unless there is more to do, it sleeps until something
    /// happens or `limit` has passed.
    pub fn transmit_and_wait(&mut self, limit: Option<Duration>) -> Result<()> {
        let (now, mut has_more) = (self.origin.elapsed(), self.has_more_to_receive);
        for path in Path::BOTH {
            has_more |= self.outbox.fill(CONFIG.wire_len(), |buf| {
                self.link.poll_transmit(now, path, buf).map(|sent| sent.map(|sent| sent.len))
            })?;
            for batch in self.outbox.batches(self.peers[path], self.ports.max_batch(path as usize))
            {
                // A socket that is full or fails is a lossy path, and must not hold up the other.
                let error = self.ports.try_send(path as usize, batch).err();
                self.send_error = error
                    .filter(|error| error.kind() != ErrorKind::WouldBlock)
                    .or(self.send_error.take());
            }
        }
        if !has_more {
            let timer =
                self.link.poll_timeout().map(|time| time.saturating_sub(self.origin.elapsed()));
            self.ports.wait(timer.into_iter().chain(limit).min())?;
        }
        Ok(())
    }
}

fn give(link: &mut Switchover, now: Duration, event: Event<'_>) {
    link.handle_event(now, event).expect("no event is a misuse");
}

/// Whether to try a frame from a new address. Noise and a second sender must not disturb the first.
fn may_join(frame: &[u8], is_taken: bool) -> bool {
    Frame::parse(frame).is_ok_and(|frame| !(is_taken && matches!(frame.body, Body::Hello(_))))
}

fn is_accepted(link: &mut Switchover, now: Duration, path: Path, frame: &[u8]) -> bool {
    let foreign = link.stats().foreign;
    give(link, now, Event::Frame(path, frame));
    link.stats().foreign == foreign
}
