use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr};

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use scaleup_examples::cli::{self, Source};
use scaleup_examples::net::Faults;
use scaleup_examples::ttp::Driver;
use ttpoe::{Closed, Encapsulation, LinkId, NodeId, Stats, Vc};
use xxhash_rust::xxh3::Xxh3;

use crate::listen::{Listener, linger};
use crate::setup::{self, Attachment};
use crate::{args, send};

pub fn run(args: args::Loopback) -> Result<()> {
    let mut source = match &args.file {
        Some(path) => Source::open(path)?,
        None => random_bytes(args.size, args.seed),
    };
    let (out, out_name): (Box<dyn Write + Send>, _) = match &args.out {
        Some(path) => (
            Box::new(cli::create("--out", path, &[args.file.as_deref()])?),
            path.display().to_string(),
        ),
        None => (Box::new(io::sink()), String::new()),
    };
    let (sent, arrived) = (Digest::default(), Digest::default());
    source.reader = Box::new(Digested(source.reader, sent.clone()));

    let (mut sender, _) = endpoint(1.into(), &args)?;
    let (mut receiver, address) = endpoint(2.into(), &args)?;
    sender.add_peer(2.into(), address);
    sender.capture = setup::capture(&args.endpoint, &[args.file.as_deref(), args.out.as_deref()])?;
    let listener = Listener::new(&mut receiver, Digested(out, arrived.clone()), out_name, false);

    let start = Instant::now();
    let outcome = transfer(&mut sender, source, &mut receiver, listener);
    // A link that failed is a result to report. Any other error is a reason to have none.
    if outcome.as_ref().is_err_and(|error| !error.is::<Closed>()) {
        return outcome;
    }
    let intact = outcome.is_ok() && sent.value() == arrived.value();
    report(arrived.value().0, intact, start.elapsed(), sender.endpoint.stats(), args.json)?;
    outcome?;
    ensure!(intact, "what arrived differs from what was sent");
    Ok(())
}

fn endpoint(node: NodeId, args: &args::Loopback) -> Result<(Driver, SocketAddr)> {
    let (attachment, address) =
        Attachment::udp((Ipv4Addr::LOCALHOST, 0).into(), Encapsulation::Datagram)?;
    let mut driver = attachment.drive(node, args.endpoint.window)?;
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
    let Stats { frames_sent, frames_replayed, .. } = *stats;
    let seconds = elapsed.as_secs_f64();
    let mut stdout = io::stdout();
    if json {
        let object = serde_json::json!({
            "bytes": bytes,
            "intact": intact,
            "seconds": seconds,
            "frames_sent": frames_sent,
            "frames_replayed": frames_replayed,
        });
        return writeln!(stdout, "{object}");
    }
    let verdict = if intact { "arrived intact" } else { "arrived, NOT INTACT," };
    let gigabits = bytes as f64 * 8e-9 / seconds;
    writeln!(stdout, "{} {verdict} in {seconds:.3} s ({gigabits:.2} Gb/s)", ByteSize(bytes))?;
    writeln!(stdout, "{frames_sent} frames sent, {frames_replayed} of them replays")
}

fn random_bytes(len: u64, seed: u64) -> Source {
    struct Random(fastrand::Rng);

    impl Read for Random {
        fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
            self.0.fill(buf);
            Ok(buf.len())
        }
    }

    let reader = Box::new(Random(fastrand::Rng::with_seed(seed)).take(len));
    Source { reader, name: "random bytes".into(), len: Some(len) }
}

/// The length and 128-bit hash of a stream, taken on another thread.
#[derive(Clone, Default)]
struct Digest(Arc<Mutex<(u64, Xxh3)>>);

impl Digest {
    fn add(&self, bytes: &[u8]) -> usize {
        let (len, hash) = &mut *self.0.lock().expect("hashing does not panic");
        *len += bytes.len() as u64;
        hash.update(bytes);
        bytes.len()
    }

    fn value(&self) -> (u64, u128) {
        let (len, hash) = &*self.0.lock().expect("hashing does not panic");
        (*len, hash.digest128())
    }
}

struct Digested<T>(T, Digest);

impl<R: Read> Read for Digested<R> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        self.0.read(buf).map(|len| self.1.add(&buf[..len]))
    }
}

impl<W: Write> Write for Digested<W> {
    fn write(&mut self, buf: &[u8]) -> io::Result<usize> {
        self.0.write(buf).map(|len| self.1.add(&buf[..len]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
