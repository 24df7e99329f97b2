use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use scaleup_tools::cli::{self, Source};
use scaleup_tools::net::Faults;
use scaleup_tools::stream::{Digest, Digested};
use scaleup_tools::ttp::Driver;
use ttpoe::{Closed, Encapsulation, LinkId, NodeId, Stats, Vc};

use crate::listen::{Listener, linger};
use crate::setup::{self, Attachment};
use crate::{args, send};

pub fn run(args: args::Loopback) -> Result<()> {
    let mut source = match &args.file {
        Some(path) => Source::open(path)?,
        None => Source::random(args.size, args.seed),
    };
    let create = |path| cli::Target::create("--out", path, &[args.file.as_deref()]);
    let out = args.out.as_deref().map(create).transpose()?;
    let (sent, arrived) = (Digest::default(), Digest::default());
    source.reader = Box::new(Digested(source.reader, sent.clone()));

    let (mut sender, _) = endpoint(1.into(), &args)?;
    let (mut receiver, address) = endpoint(2.into(), &args)?;
    sender.add_peer(2.into(), address);
    sender.capture = setup::capture(&args.endpoint, &[args.file.as_deref(), args.out.as_deref()])?;
    let out: Box<dyn Write + Send> = match out {
        Some(target) => Box::new(target.start()?),
        None => Box::new(io::sink()),
    };
    let out_name = args.out.iter().map(|path| path.display().to_string()).collect();
    let listener = Listener::new(&mut receiver, Digested(out, arrived.clone()), out_name, false);

    let start = Instant::now();
    let outcome = transfer(&mut sender, source, &mut receiver, listener);
    // A link that failed is a result to report. Any other error is a reason to have none.
    if outcome.as_ref().is_err_and(|error| !error.is::<Closed>()) {
        return outcome;
    }
    let intact = outcome.is_ok() && sent.value() == arrived.value();
    report(arrived.value().0, intact, start.elapsed(), &sender.endpoint.stats(), args.json)?;
    outcome?;
    ensure!(intact, "what arrived differs from what was sent");
    Ok(())
}

fn endpoint(node: NodeId, args: &args::Loopback) -> Result<(Driver, SocketAddr)> {
    let (attachment, address) =
        Attachment::udp((Ipv4Addr::LOCALHOST, 0).into(), Encapsulation::Datagram)?;
    let mut driver = attachment.drive(node, &args.endpoint)?;
    let seed = args.seed.rotate_left(8) ^ u64::from(node.get());
    driver.faults = Faults::new(args.loss, args.reorder, args.duplicate, seed);
    Ok((driver, address))
}

/// Runs `ttpcat send` and `ttpcat listen`, a thread each.
fn transfer(
    sender: &mut Driver,
    source: Source,
    receiver: &mut Driver,
    mut listener: Listener,
) -> Result<()> {
    let (sender_succeeded, waker) = (OnceLock::new(), receiver.waker());
    std::thread::scope(|scope| {
        let receiving = scope.spawn(|| {
            // A sender can succeed well before the receiver has read all that it acknowledged.
            let ended = listener.receive(receiver, || sender_succeeded.get() == Some(&false));
            let lingered =
                linger(receiver, || sender_succeeded.get().is_none().then_some(Duration::MAX));
            listener.finish().and(ended).and(lingered)
        });
        let sent = send::send(sender, LinkId::new(2.into(), Vc::Data), source);
        sender_succeeded.get_or_init(|| sent.is_ok());
        waker.wake();
        match receiving.join().expect("the receiver does not panic") {
            // If the receiver could not write, the sender's failure is only the consequence.
            Err(error) if error.is::<io::Error>() => Err(error),
            // Its CLOSE may have been lost. The digests tell whether all arrived.
            _ => sent,
        }
    })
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
