use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use scaleup_tools::cli::note;
use scaleup_tools::stream;
use scaleup_tools::ttp::{Audience, Driver};
use ttpoe::{CloseReason, Closed, Dialect, Inbound, LinkStats, Output};

use crate::args;
use crate::setup::{self, Attachment};

/// How long to stay after the end, in case our CLOSE_ACK was lost. Our own sender repeats its CLOSE
/// within a few round trips, and the reference module after half a second.
const LINGER: Duration = Duration::from_millis(100);
const LINGER_FOR_OTHERS: Duration = Duration::from_millis(600);

pub fn run(args: args::Listen) -> Result<()> {
    let attachment = Attachment::open(&args.medium, args.bind, args.node)?;
    let place = attachment.name.clone();
    let mut driver = attachment.drive(args.node, &args.endpoint)?;
    driver.capture = setup::capture(&args.endpoint, &[])?;
    note(format_args!("listening on {place}"));

    let mut listener =
        Listener::new(&mut driver, io::stdout(), "standard output".into(), args.keep_open);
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
}

impl Listener {
    pub fn new(
        driver: &mut Driver,
        writer: impl Write + Send + 'static,
        name: String,
        keep_open: bool,
    ) -> Self {
        driver.set_audience(if keep_open { Audience::Anyone } else { Audience::FirstSender });
        let waker = driver.waker();
        Self { output: stream::Output::spawn(writer, name, move || waker.wake()), keep_open }
    }

    /// Receives until the stream ends, and returns why it did. `abandoned` is asked at each
    /// wake-up.
    pub fn receive(
        &mut self,
        driver: &mut Driver,
        abandoned: impl Fn() -> bool,
    ) -> Result<CloseReason> {
        let result = (|| loop {
            let more_to_receive = self.pump(driver)?;
            let end = self.take_news(driver)?;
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
            true => driver.receive_into(|message| self.output.push(message.payload))?,
            false => driver.receive()?,
        };
        driver.drain_into(&mut self.output)?;
        Ok(more)
    }

    /// Returns the reason, once the stream has ended well.
    fn take_news(&mut self, driver: &mut Driver) -> Result<Option<CloseReason>> {
        while let Some(output) = driver.endpoint.poll_output() {
            let Output::Closed(closed) = output else { continue };
            if !self.keep_open && is_bystander(&closed, driver) {
                continue;
            }
            let address = driver.address_of(closed.link.peer);
            let origin =
                address.map_or("receiving".into(), |address| format!("receiving from {address}"));
            match ends_stream(&closed) {
                None if self.keep_open => note(format_args!("warning: {origin}: {closed}")),
                None => return Err(closed).context(origin),
                Some(true)
                    if !self.keep_open && !any_link(driver, |link| link.received.packets > 0) =>
                {
                    return Ok(Some(closed.reason));
                }
                Some(_) => {}
            }
        }
        if let Audience::Only(node) = driver.audience()
            && !self.output.has_had_data()
            && driver.endpoint.links().all(|link| link.peer != node)
        {
            // What looked like the first data was an old frame.
            driver.set_audience(Audience::FirstSender);
        }
        Ok(None)
    }
}

/// Whether a link that closed is not the one that this listener is there for.
fn is_bystander(closed: &Closed, driver: &Driver) -> bool {
    match driver.audience() {
        Audience::Only(sender) => sender != closed.link.peer,
        // Keepalives vouch for an extended link. Any other may be left over from an old OPEN.
        _ => any_link(driver, |link| link.dialect == Dialect::Extended),
    }
}

fn any_link(driver: &Driver, test: impl Fn(LinkStats) -> bool) -> bool {
    driver.endpoint.links().filter_map(|link| driver.endpoint.link_stats(link)).any(test)
}

/// `None` if the stream has failed.
fn ends_stream(closed: &Closed) -> Option<bool> {
    use CloseReason::{Reset, Unreachable};
    match closed.reason {
        // The sender opens another link when it has more to say.
        _ if closed.is_clean() => Some(!closed.is_housekeeping()),
        // An old OPEN, or a false start.
        Unreachable | Reset
            if closed.received.packets == 0 && closed.inbound != Inbound::CutShort =>
        {
            Some(false)
        }
        _ => None,
    }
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
