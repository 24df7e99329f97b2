//! Both ends over real sockets, with the working path cut silently halfway through.

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use scaleup_io::net::{Batch, Port};
use scaleup_tools::cli::{self, Source};
use scaleup_tools::digest::{Digest, Digested};
use scaleup_tools::taps::{Tap, tapped};
use scaleup_tools::transfer::Sink;

use crate::link::Link;
use crate::{args, bind};

/// It drops all that it is given, once it is cut.
#[derive(Debug)]
struct Fibre {
    is_cut: Arc<AtomicBool>,
}

impl Tap for Fibre {
    fn send(&mut self, batch: Batch<'_>, port: &mut dyn Port) -> io::Result<()> {
        if self.is_cut.load(Ordering::Relaxed) { Ok(()) } else { port.send(batch) }
    }
}

#[derive(Default)]
struct Record {
    timeline: Vec<(Instant, &'static str, String)>,
    received: u64,
    last_arrival: Option<Instant>,
    longest_pause: Duration,
}

type Shared = Arc<Mutex<Record>>;

fn log(record: &Shared, who: &'static str) -> impl Fn(&str) + use<> {
    let record = record.clone();
    move |news| record.lock().unwrap().timeline.push((Instant::now(), who, news.into()))
}

/// Times what arrives, and makes the cut.
struct Reader {
    cut_after: u64,
    is_cut: Arc<AtomicBool>,
    record: Shared,
}

impl Write for Reader {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (now, mut record) = (Instant::now(), self.record.lock().unwrap());
        let pause = now - record.last_arrival.replace(now).unwrap_or(now);
        record.longest_pause = record.longest_pause.max(pause);
        record.received += bytes.len() as u64;
        if record.received >= self.cut_after && !self.is_cut.swap(true, Ordering::Relaxed) {
            record.timeline.push((
                now,
                "demo",
                "cuts the working path, and tells neither end".into(),
            ));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn run(args: &args::Demo) -> Result<()> {
    let record = Shared::default();
    let is_cut = Arc::new(AtomicBool::new(false));
    let start = Instant::now();
    let end = |who| -> Result<_> {
        let [working, standby] = bind([(Ipv4Addr::LOCALHOST, 0).into(); 2])?;
        let addresses = [working.address(), standby.address()];
        let ports = [tapped(working, Some(Fibre { is_cut: is_cut.clone() })), Box::new(standby)];
        Ok((Link::new(ports, &args.link, log(&record, who))?, addresses))
    };
    let (listener, addresses) = end("listener")?;
    let (sender, _) = end("sender")?;
    let sent = Digest::default();
    let arrived = Digest::default();
    let mut source = Source::random(args.size, args.seed);
    source.reader = Box::new(Digested(source.reader, sent.clone()));
    let reader = Reader { cut_after: args.size / 2, is_cut, record: record.clone() };
    let writer = Box::new(Digested(reader, arrived.clone()));
    let sink = Sink { writer, name: "the copy".into(), has_reader: false };
    let listening = cli::spawn(|| listener.receive(sink))?;
    sender.send(source, addresses)?;
    listening.join().expect("the listener does not panic")?;

    ensure!(sent.value() == arrived.value(), "what arrived differs from what was sent");
    Ok(report(&record.lock().unwrap(), start, args.json)?)
}

fn report(record: &Record, start: Instant, is_json: bool) -> io::Result<()> {
    let millis = |time: Duration| time.as_micros() as f64 / 1e3;
    let (mut out, pause) = (io::stdout().lock(), millis(record.longest_pause));
    let timeline =
        record.timeline.iter().map(|(time, who, news)| (millis(*time - start), who, news));
    if is_json {
        let timeline: Vec<_> = timeline
            .map(|(ms, who, news)| serde_json::json!({ "ms": ms, "who": who, "what": news }))
            .collect();
        let json = serde_json::json!({ "bytes": record.received, "longest_pause_ms": pause, "timeline": timeline });
        return writeln!(out, "{json}");
    }
    for (ms, who, news) in timeline {
        writeln!(out, "{ms:8.1} ms  {who:8}  {news}")?;
    }
    let size = ByteSize(record.received);
    writeln!(out, "All {size} arrived, once and in order. The longest pause was {pause:.1} ms.")
}
