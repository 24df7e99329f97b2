//! Carries out the commands on stdin, one at a time, while the node goes on mirroring.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use rm_proto::node::{EventKind, Node, Output, WriteError};
use scaleup_tools::cli::{check_memory, note};
use scaleup_tools::net::Waker;
use scaleup_tools::stream;

use crate::args;
use crate::command::{Command, parse};
use crate::node::Station;

/// A write of 2 MiB fits, even with a space after each byte.
const MAX_LINE: usize = 8 << 20;
/// So many in a row are the wrong file.
const MAX_BAD_LINES: u32 = 100;
/// How long the first command waits for a hub that is still starting.
const GRACE: Duration = Duration::from_secs(2);

fn read_line(input: &mut impl BufRead) -> Result<Option<String>> {
    let mut line = Vec::new();
    let len = input.take(MAX_LINE as u64 + 1).read_until(b'\n', &mut line)?;
    ensure!(len <= MAX_LINE, "it is longer than 8 MiB");
    Ok((len > 0).then(|| String::from_utf8_lossy(&line).into()))
}

/// Each command, with its line's number.
fn read_commands(waker: Waker) -> Receiver<(u64, Result<Command>)> {
    let (commands, receiver) = sync_channel(16);
    std::thread::spawn(move || {
        let (mut stdin, mut bad_in_a_row) = (io::stdin().lock(), 0);
        for number in 1.. {
            let command = match read_line(&mut stdin) {
                Ok(None) => break,
                Ok(Some(line)) => parse(&line),
                Err(error) => {
                    _ = commands.send((number, Err(error.context("the rest is not read"))));
                    break;
                }
            };
            bad_in_a_row = if command.is_ok() { 0 } else { bad_in_a_row + 1 };
            if bad_in_a_row == MAX_BAD_LINES {
                let error = anyhow!("the rest is not read: {MAX_BAD_LINES} bad lines in a row");
                _ = commands.send((number, Err(error)));
                break;
            }
            if command.transpose().is_some_and(|command| commands.send((number, command)).is_err())
            {
                break;
            }
            waker.wake();
        }
        drop(commands);
        waker.wake();
    });
    receiver
}

struct Shell<'a> {
    args: &'a args::Node,
    station: Station,
    has_waited_to_join: bool,
    /// Whether it has written since the last barrier.
    is_dirty: bool,
}

pub fn run(args: &args::Node) -> Result<()> {
    let station = Station::new(args)?;
    let waker = station.sockets.waker();
    let mut answers =
        stream::Output::spawn(io::stdout(), "standard output".into(), move || waker.wake());
    let mut shell = Shell { args, station, has_waited_to_join: false, is_dirty: false };
    let failures = shell.serve(&mut answers);
    // Even if nobody reads the answers.
    let handed_over = if shell.is_dirty { shell.hand_over() } else { Ok(()) };
    let failures = handed_over.and(answers.finish()).and(failures)?;
    ensure!(failures == 0, "{failures} of the commands failed");
    Ok(())
}

impl Shell<'_> {
    /// Returns how many commands failed.
    fn serve(&mut self, answers: &mut stream::Output) -> Result<u64> {
        let commands = read_commands(self.station.sockets.waker());
        let (mut failures, mut turned_at) = (0, Duration::ZERO);
        loop {
            answers.flush()?;
            let next =
                if answers.has_room() { commands.try_recv() } else { Err(TryRecvError::Empty) };
            match next {
                Ok((line, command)) => {
                    match command.and_then(|command| self.obey(command)) {
                        Ok(answer) => answer
                            .iter()
                            .for_each(|answer| answers.push(format!("{answer}\n").as_bytes())),
                        Err(error) => {
                            note(format_args!("error: line {line}: {error:#}"));
                            failures += 1;
                        }
                    }
                    // A long script must not keep the node from its peers.
                    if self.station.sockets.now() - turned_at < self.args.silent_after / 100 {
                        continue;
                    }
                    self.station.sockets.waker().wake();
                }
                Err(TryRecvError::Disconnected) if !self.args.stay => return Ok(failures),
                Err(_) => {}
            }
            self.station.turn()?;
            turned_at = self.station.sockets.now();
        }
    }

    fn obey(&mut self, command: Command) -> Result<Option<String>> {
        Ok(Some(match command {
            Command::Write { address, bytes } => {
                return self.send(|node| node.write(address, &bytes));
            }
            Command::SendEvent { kind, data, to } => {
                return self.send(|node| node.send_event(kind, to, data));
            }
            Command::Read { address, len } => self.read(address, len)?,
            Command::Sync => self.barrier().map(|()| "synced".into())?,
            Command::TakeEvent => {
                // Events are held back for as long as reads are.
                self.read(0, 1)?;
                let mut kinds = EventKind::ALL.into_iter();
                let event =
                    kinds.find_map(|kind| Some((kind as u8, self.station.node.recv_event(kind)?)));
                event.map_or("none".into(), |(kind, event)| {
                    format!("{kind} {} {}", event.data, event.from)
                })
            }
            Command::Ring => {
                self.station.node.check_ring(self.station.sockets.now());
                let answer = self.wait(|station| {
                    station.answer.take_if(|answer| *answer != Output::BarrierPassed)
                })?;
                if answer == Output::RingChecked(true) { "intact" } else { "broken" }.into()
            }
            Command::Status => self.status(),
        }))
    }

    fn wait<T>(&mut self, attempt: impl FnMut(&mut Station) -> Option<T>) -> Result<T> {
        let (timeout, station) = (self.args.timeout, &mut self.station);
        station
            .until(timeout, attempt)?
            .ok_or_else(|| anyhow!("not in sync after {timeout:?}: {}", station.trouble()))
    }

    fn join(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.has_waited_to_join, true) {
            let is_connected = |station: &mut Station| station.node.is_connected().then_some(());
            if self.station.until(GRACE.min(self.args.timeout), is_connected)?.is_none() {
                note(format_args!(
                    "going on alone, so reads may be stale: {}",
                    self.station.trouble()
                ));
            }
        }
        Ok(())
    }

    fn read(&mut self, address: usize, len: usize) -> Result<String> {
        self.join()?;
        let bytes = self.wait(|station| match station.node.read(address, len) {
            Err(error) if error.is_transient() => None,
            Err(error) => Some(Err(error.into())),
            // Its hex is copied twice on the way out.
            Ok(bytes) => Some(check_memory(6 * len, "the answer").map(|()| hex::encode(bytes))),
        });
        bytes?
    }

    fn send(
        &mut self,
        send: impl Fn(&mut Node) -> Result<(), WriteError>,
    ) -> Result<Option<String>> {
        self.join()?;
        self.wait(|station| {
            Some(send(&mut station.node))
                .filter(|result| !result.is_err_and(WriteError::is_transient))
        })??;
        self.is_dirty = true;
        Ok(None)
    }

    fn barrier(&mut self) -> Result<()> {
        self.station.answer = None;
        self.station.node.barrier();
        self.wait(|station| station.answer.take_if(|answer| *answer == Output::BarrierPassed))?;
        self.is_dirty = false;
        Ok(())
    }

    /// The memory dies with the process, so its writes must be elsewhere by then.
    fn hand_over(&mut self) -> Result<()> {
        self.station.answer = None;
        self.station.node.barrier();
        let has_passed = self.wait(|station| {
            let has_passed = station.answer == Some(Output::BarrierPassed);
            (has_passed || !station.node.is_connected()).then_some(has_passed)
        })?;
        ensure!(
            has_passed,
            "no other node is known to have its writes: {}",
            self.station.trouble()
        );
        if self.station.node.peers().next().is_none() {
            note("warning: no other node is there, so the writes end with this one");
        }
        if self.args.next.is_some() {
            // Others that are finishing need the ring a moment longer.
            self.station.until(self.args.silent_after, |_| None::<()>)?;
        }
        Ok(())
    }

    fn status(&self) -> String {
        let (node, stats) = (&self.station.node, self.station.node.stats());
        let status = serde_json::json!({
            "id": self.args.id,
            "size": self.args.size,
            "connected": node.is_connected(),
            "synced": node.is_synced(),
            "peers": node.peers().map(|peer| peer.0).collect::<Vec<_>>(),
            "replays": stats.replays,
            "corrupt": stats.damaged,
            "refused_writes": stats.refused_writes,
            "blocks_copied": stats.blocks_copied,
        });
        status.to_string()
    }
}
