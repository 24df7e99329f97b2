//! A byte stream in frames. An empty frame is its end, and a second says that the sender knows that
//! all has arrived.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Result;
use failover::SendError;
use scaleup_tools::cli::Source;
use scaleup_tools::stream::{Input, Output};

use crate::station::{FRAME_LEN, Replaced, Station};

const FAREWELL: Duration = Duration::from_millis(20);

/// Returns once all of `source` is acknowledged.
pub fn send(mut station: Station, source: Source) -> Result<()> {
    let waker = station.waker();
    let mut input = Input::spawn(source, move || waker.wake());
    let mut has_sent_end = false;
    loop {
        station.receive()?;
        if has_sent_end && station.link.unacknowledged() == 0 {
            return take_leave(&mut station);
        }
        station.check_outage()?;
        let mut has_room = true;
        while has_room && let Some(piece) = input.peek(FRAME_LEN)? {
            let len = piece.len();
            has_room = offer(&mut station, piece)?;
            input.consume(if has_room { len } else { 0 });
        }
        if input.is_finished() && !has_sent_end {
            has_sent_end = offer(&mut station, &[])?;
        }
        station.transmit_and_wait(input.linger().filter(|_| has_room))?;
    }
}

/// A listener that misses the farewell waits out its timeout, so it is given a few chances.
fn take_leave(station: &mut Station) -> Result<()> {
    let start = Instant::now();
    station.link.send(&[])?;
    while station.link.unacknowledged() > 0 && start.elapsed() < FAREWELL {
        station.transmit_and_wait(None)?;
        if station.receive().is_err() {
            break;
        }
    }
    Ok(())
}

/// Returns whether there was room.
fn offer(station: &mut Station, frame: &[u8]) -> Result<bool, SendError> {
    match station.link.send(frame) {
        Err(SendError::BufferFull) => Ok(false),
        result => result.map(|_| true),
    }
}

/// Returns once one whole stream is written. After a failure, what did arrive is still written.
pub fn receive(
    mut station: Station,
    writer: impl Write + Send + 'static,
    name: &str,
) -> Result<()> {
    let waker = station.waker();
    let mut output = Output::spawn(writer, name.into(), move || waker.wake());
    let result = copy(&mut station, &mut output);
    result.and(output.finish())
}

fn copy(station: &mut Station, output: &mut Output) -> Result<()> {
    loop {
        if let Err(error) = station.receive() {
            return salvage(station, output, error);
        }
        output.flush()?;
        while output.has_room() {
            match station.link.recv() {
                Some([]) => return see_off(station, output),
                Some(frame) => output.push(frame),
                None if station.has_met => {
                    station.check_outage()?;
                    break;
                }
                None => break,
            }
            if !output.has_room() {
                output.flush()?;
            }
        }
        output.flush()?;
        station.transmit_and_wait(None)?;
    }
}

/// What the first sender has had acknowledged is still written, and may be all of its stream.
fn salvage(station: &mut Station, output: &mut Output, error: anyhow::Error) -> Result<()> {
    for _ in 0..error.downcast_ref().map_or(0, |replaced: &Replaced| replaced.unread) {
        match station.link.recv() {
            Some([]) => return Ok(()),
            frame => output.push(frame.unwrap_or_default()),
        }
    }
    Err(error)
}

/// The last acknowledgement may be lost, and be asked for again.
fn see_off(station: &mut Station, output: &mut Output) -> Result<()> {
    let start = Instant::now();
    while station.link.recv().is_none() && start.elapsed() < station.timeout {
        output.flush()?;
        station.transmit_and_wait(None)?;
        if station.receive().is_err() {
            break;
        }
    }
    Ok(())
}
