use std::io;

use anyhow::{Context, Result};
use scaleup_tools::cli::Source;
use scaleup_tools::net::any_port_towards;
use scaleup_tools::stream::{self, Input};
use scaleup_tools::ttp::{Audience, Driver};
use ttpoe::{CloseReason, Closed, Dialect, Encapsulation, Endpoint, LinkId, Output, SendError};

use crate::args;
use crate::setup::{self, Attachment};

pub fn run(args: args::Send) -> Result<()> {
    let source = Source::open(&args.file)?;
    let bind = args.bind.unwrap_or_else(|| any_port_towards(args.peer));
    let attachment = Attachment::open(&args.medium, bind, args.node)?;
    let destination = args.peer.map_or_else(|| attachment.name.clone(), |peer| peer.to_string());
    let mut driver = attachment.drive(args.node, &args.endpoint)?;
    driver.capture = setup::capture(&args.endpoint, &[Some(&args.file)])?;
    if let Some(peer) = args.peer {
        driver.add_peer(args.peer_node, peer);
    }
    send(&mut driver, LinkId::new(args.peer_node, args.vc), source)
        .context(format!("sending to {destination}"))
}

/// Sends all of `source`, and returns once it is acknowledged.
pub fn send(driver: &mut Driver, link: LinkId, source: Source) -> Result<()> {
    let (source, progress) = source.show_progress();
    let (for_input, for_answers) = (driver.waker(), driver.waker());
    let input = Input::spawn(source, move || for_input.wake());
    // Whatever the peer sends gets acknowledged, so it must not vanish.
    let mut answers =
        stream::Output::spawn(io::stdout(), "standard output".into(), move || for_answers.wake());
    driver.set_audience(Audience::Only(link.peer));
    let result = Sender { link, input, has_opened: false }.run(driver, &mut answers);
    progress.finish_and_clear();
    setup::abort_on_error(driver, result).and(answers.finish())
}

struct Sender {
    link: LinkId,
    input: Input,
    has_opened: bool,
}

impl Sender {
    fn run(&mut self, driver: &mut Driver, answers: &mut stream::Output) -> Result<()> {
        // A missing peer should be found even if no input comes.
        driver.endpoint.open(self.link)?;
        loop {
            let more_to_receive = driver.receive()?;
            driver.drain_into(answers)?;
            let done = self.take_news(&mut driver.endpoint)?;
            let blocked = done || !self.feed(&mut driver.endpoint)?;
            // Closing a link can end it on the spot.
            let done = done || self.take_news(&mut driver.endpoint)?;
            let more_to_send = driver.transmit()?;
            if done {
                return Ok(());
            }
            if !more_to_receive && !more_to_send {
                driver.wait(if blocked { None } else { self.input.linger() })?;
            }
        }
    }

    /// Gives the endpoint all the input that is ready. Returns false on back-pressure.
    fn feed(&mut self, endpoint: &mut Endpoint) -> Result<bool> {
        while let Some(piece) = self.input.peek(endpoint.config().max_payload_len)? {
            let len = piece.len();
            if !taken(endpoint.send(self.link, piece))? {
                return Ok(false);
            }
            self.input.consume(len);
        }
        // If the peer's idle close has been reported, it takes a new one to tell it of the end.
        if self.input.is_finished() && taken(endpoint.open(self.link))? {
            endpoint.close(self.link);
        }
        Ok(true)
    }

    /// Returns whether the transfer is complete.
    fn take_news(&mut self, endpoint: &mut Endpoint) -> Result<bool> {
        while let Some(output) = endpoint.poll_output() {
            match output {
                Output::Opened(link) if link == self.link => {
                    self.has_opened = true;
                    let dialect = endpoint.link_stats(link).map(|stats| stats.dialect);
                    let datagrams = endpoint.config().encapsulation == Encapsulation::Datagram;
                    self.input.hold_runts = datagrams && dialect == Some(Dialect::Reference);
                }
                Output::Closed(closed)
                    if closed.link == self.link && self.is_complete(closed)? =>
                {
                    return Ok(true);
                }
                _ => {}
            }
        }
        Ok(false)
    }

    fn is_complete(&self, closed: Closed) -> Result<bool> {
        use CloseReason::{Evicted, Finished, Idle, Unstated};
        match closed.reason {
            _ if self.input.hold_runts
                && (1..Input::MIN_PIECE as u64).contains(&closed.in_doubt.bytes) =>
            {
                Err(closed).context(
                    "over --encap udp, the reference module drops payloads of under 4 bytes",
                )
            }
            _ if !closed.all_acknowledged() || !self.has_opened => Err(closed.into()),
            Idle | Evicted => Ok(false),
            Finished | Unstated => Ok(self.input.is_finished()),
            CloseReason::Unreachable if self.input.is_finished() => Ok(true),
            _ => Err(closed.into()),
        }
    }
}

fn taken(result: Result<(), SendError>) -> Result<bool, SendError> {
    match result {
        Err(error) if error.is_transient() => Ok(false),
        result => result.map(|()| true),
    }
}
