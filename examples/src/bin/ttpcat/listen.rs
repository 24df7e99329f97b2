use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use scaleup_examples::cli::note;
use scaleup_examples::stream;
use scaleup_examples::ttp::Driver;
use ttpoe::{CloseReason, Closed, Endpoint, Inbound, Message, NodeId, Output};

use crate::args;
use crate::setup::{self, Attachment};

/// How long to stay after the end, in case our CLOSE_ACK was lost. Our own sender repeats its CLOSE
/// within a few round trips, and the reference module after half a second.
const LINGER: Duration = Duration::from_millis(100);
const LINGER_FOR_OTHERS: Duration = Duration::from_millis(600);

pub fn run(args: args::Listen) -> Result<()> {
    let attachment = Attachment::open(&args.medium, args.bind, args.node)?;
    let place = attachment.name.clone();
    let mut driver = attachment.drive(args.node, args.endpoint.window)?;
    driver.capture = setup::capture(&args.endpoint, &[])?;
    note(format_args!("listening on {place}"));

    let mut listener =
        Listener::new(&driver, io::stdout(), "standard output".into(), args.keep_open);
    let ended = listener.receive(&mut driver, || false).and_then(|reason| {
        let until = Instant::now()
            + if reason == CloseReason::Finished { LINGER } else { LINGER_FOR_OTHERS };
        linger(&mut driver, || until.checked_duration_since(Instant::now()))
    });
    // What did arrive is written even if the stream was cut short.
    let written = listener.finish();
    ended.and(written)
}

pub struct Listener {
    output: stream::Output,
    keep_open: bool,
    /// Without `keep_open`, the one node that is served: the first to send data.
    sender: Option<NodeId>,
    /// Data from another has slipped in before the driver could be told.
    mixed: bool,
}

impl Listener {
    pub fn new(
        driver: &Driver,
        writer: impl Write + Send + 'static,
        name: String,
        keep_open: bool,
    ) -> Self {
        let waker = driver.waker();
        Self {
            output: stream::Output::spawn(writer, name, move || waker.wake()),
            keep_open,
            sender: None,
            mixed: false,
        }
    }

    /// Receives until the stream ends, and returns why it did. `abandoned` is asked at each wake-up.
    pub fn receive(
        &mut self,
        driver: &mut Driver,
        abandoned: impl Fn() -> bool,
    ) -> Result<CloseReason> {
        let result = (|| loop {
            let more_to_receive = self.pump(driver)?;
            let end = self.take_news(&mut driver.endpoint)?;
            while driver.transmit()? {}
            if let Some(reason) = end {
                return Ok(reason);
            }
            ensure!(!abandoned(), "the sender stopped before the end");
            if !more_to_receive {
                driver.wait(None)?;
            }
        })();
        setup::abort_on_error(driver, result)
    }

    /// Waits until everything received is written.
    pub fn finish(self) -> Result<()> {
        self.output.finish()
    }

    /// Moves data from the socket to the output. What that has no room for stays in the endpoint,
    /// which in turn holds the sender back. Returns whether more may be waiting in the socket.
    fn pump(&mut self, driver: &mut Driver) -> Result<bool> {
        self.output.flush()?;
        let more = match self.output.has_room() {
            true => driver.receive_into(|message| self.take(message))?,
            false => driver.receive()?,
        };
        self.output.flush()?;
        while self.output.has_room()
            && let Some(message) = driver.endpoint.recv()
        {
            self.take(message);
            if !self.output.has_room() {
                self.output.flush()?;
            }
        }
        ensure!(!self.mixed, "two peers began to send at the same moment");
        self.sender.inspect(|&sender| driver.restrict_to(sender));
        self.output.flush().map(|()| more)
    }

    fn take(&mut self, message: Message<'_>) {
        let peer = message.link.peer;
        self.mixed |= !self.keep_open && *self.sender.get_or_insert(peer) != peer;
        self.output.push(message.payload);
    }

    /// Returns the reason, once the stream has ended well.
    fn take_news(&mut self, endpoint: &mut Endpoint) -> Result<Option<CloseReason>, Closed> {
        while let Some(output) = endpoint.poll_output() {
            let Output::Closed(closed) = output else { continue };
            match self.ends_stream(closed) {
                Err(closed) if self.keep_open => note(format_args!("warning: {closed}")),
                Err(closed) => return Err(closed),
                Ok(true) if !self.keep_open && !is_receiving(endpoint) => {
                    return Ok(Some(closed.reason));
                }
                Ok(_) => {}
            }
        }
        Ok(None)
    }

    fn ends_stream(&self, closed: Closed) -> Result<bool, Closed> {
        use CloseReason::{Evicted, Finished, Idle, Reset, Unreachable, Unstated};
        let brought_data = closed.received.packets > 0;
        match closed.reason {
            _ if self.sender.is_some_and(|sender| sender != closed.link.peer) => Ok(false),
            _ if closed.inbound == Inbound::CutShort => Err(closed),
            Finished | Unstated => Ok(true),
            // The sender opens another link when it has more to say.
            Idle | Evicted => Ok(false),
            // An old OPEN, or a false start.
            Unreachable | Reset if !brought_data => Ok(false),
            _ => Err(closed),
        }
    }
}

/// Whether a link on another channel still has a stream under way.
fn is_receiving(endpoint: &Endpoint) -> bool {
    endpoint
        .links()
        .filter_map(|link| endpoint.link_stats(link))
        .any(|stats| stats.received.packets > 0)
}

/// Answers repeats of the last CLOSE for as long as `time_left` says.
pub fn linger(driver: &mut Driver, time_left: impl Fn() -> Option<Duration>) -> Result<()> {
    while let Some(limit) = time_left() {
        driver.wait(Some(limit))?;
        driver.receive()?;
        // Nobody would read a new link's data, so it must not even be answered.
        if driver.endpoint.links().next().is_some() {
            break;
        }
        driver.transmit()?;
    }
    Ok(())
}
