use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use scaleup_io::ttp::{BlockingEndpoint, Encapsulation, Stats};
use scaleup_tools::cli::{self, Source};
use scaleup_tools::digest::{Digest, Digested};
use scaleup_tools::taps::{Faults, tapped};
use scaleup_tools::transfer::{self, Sink, StreamError};

use crate::args;
use crate::setup::{Attachment, conclude};

pub fn run(args: args::Loopback) -> Result<()> {
    let mut source = match &args.file {
        Some(path) => Source::open(path)?,
        None => Source::random(args.size, args.seed),
    };
    let create = |path| cli::Target::create("--out", path, &[args.file.as_deref()]);
    let out = args.out.as_deref().map(create).transpose()?;
    let sent = Digest::default();
    let arrived = Digest::default();
    source.reader = Box::new(Digested(source.reader, sent.clone()));

    let bind = || Attachment::udp((Ipv4Addr::LOCALHOST, 0).into(), Encapsulation::Datagram);
    let in_use = [args.file.as_deref(), args.out.as_deref()];
    let (near, capture) = bind()?.record(&args.endpoint, [1.into(), 2.into()], &in_use)?;
    let sender = Arc::new(with_faults(near, 1, &args).sender(1.into(), &args.endpoint)?);
    let listener = with_faults(bind()?, 2, &args).listener(2.into(), &args.endpoint, false)?;
    let out: Box<dyn Write + Send> = match out {
        Some(target) => Box::new(target.start()?),
        None => Box::new(io::sink()),
    };
    let sink = Sink {
        writer: Box::new(Digested(out, arrived.clone())),
        name: args.out.iter().map(|path| path.display().to_string()).collect(),
        has_reader: false,
    };

    let start = Instant::now();
    let outcome = conclude(capture, exchange(sender.clone(), source, &listener, sink));
    // A stream that failed is a result to report. Any other error is a reason to have none.
    if outcome.as_ref().is_err_and(|error| !error.is::<StreamError>()) {
        return outcome;
    }
    let intact = outcome.is_ok() && sent.value() == arrived.value();
    report(arrived.value().0, intact, start.elapsed(), &sender.stats(), args.json)?;
    outcome?;
    ensure!(intact, "what arrived differs from what was sent");
    Ok(())
}

fn with_faults(mut attachment: Attachment, node: u64, args: &args::Loopback) -> Attachment {
    let faults =
        Faults::new(args.loss, args.reorder, args.duplicate, args.seed.rotate_left(8) ^ node);
    attachment.port = tapped(attachment.port, faults);
    attachment
}

/// Runs `ttpcat send` and `ttpcat listen` side by side.
fn exchange(
    sender: Arc<BlockingEndpoint>,
    source: Source,
    listener: &BlockingEndpoint,
    sink: Sink,
) -> Result<()> {
    let address = listener.local_addr()?;
    let sending = cli::spawn(move || transfer::send(source, move || sender.connect(address)))?;
    let received = loop {
        match listener.accept_timeout(Duration::from_millis(100)) {
            Ok((stream, _)) => break transfer::receive(stream, sink),
            Err(_) if sending.is_finished() => break Ok(()),
            Err(_) => {}
        }
    };
    let sent = sending.join().expect("the sender does not panic");
    match received {
        // If the listener could not write, the sender's failure is only the consequence.
        Err(error) if !error.is::<StreamError>() => Err(error),
        received => sent.and(received),
    }
}

fn report(
    bytes: u64,
    intact: bool,
    elapsed: Duration,
    stats: &Stats,
    json: bool,
) -> io::Result<()> {
    let Stats { frames_sent, replays, .. } = *stats;
    let seconds = elapsed.as_secs_f64();
    let mut stdout = io::stdout();
    if json {
        let object = serde_json::json!({
            "bytes": bytes,
            "intact": intact,
            "seconds": seconds,
            "frames_sent": frames_sent,
            "frames_replayed": replays,
        });
        return writeln!(stdout, "{object}");
    }
    let verdict = if intact { "arrived intact" } else { "arrived, NOT INTACT," };
    let gigabits = bytes as f64 * 8e-9 / seconds;
    writeln!(stdout, "{} {verdict} in {seconds:.3} s ({gigabits:.2} Gb/s)", ByteSize(bytes))?;
    writeln!(stdout, "{frames_sent} frames sent, {replays} of them replays")
}
