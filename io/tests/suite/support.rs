//! Pairs of streams over loopback, on ports that a test can damage.

use std::fmt::Debug;
use std::io::{self, ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use scaleup_io::net::{Batch, Port, UdpPort};
use scaleup_io::{BlockingStream, failover, ttp};

pub const ANY_PORT: &str = "127.0.0.1:0";
/// Only a test that fails waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn random_bytes(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(len as u64).fill(&mut bytes);
    bytes
}

/// What happens to the frames that some ports send, and what they have sent.
#[derive(Debug, Default)]
pub struct Conditions {
    pub loss: f64,
    /// What the host says of the path.
    pub known_limit: Option<usize>,
    /// Longer frames vanish.
    pub hidden_limit: Option<usize>,
    /// Each send fails, as on an interface that is down.
    pub is_down: bool,
    pub longest_frame: usize,
    pub largest_batch: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Wire(Arc<Mutex<Conditions>>);

impl Wire {
    pub fn conditions(&self) -> MutexGuard<'_, Conditions> {
        self.0.lock().unwrap()
    }

    pub fn port(&self) -> WirePort {
        let port = UdpPort::bind(ANY_PORT).unwrap();
        WirePort { port, wire: self.clone(), random: fastrand::Rng::with_seed(1) }
    }

    pub fn ttp(&self, config: ttp::Config) -> ttp::BlockingEndpoint {
        ttp::Endpoint::with_port(self.port(), config).unwrap().into_blocking()
    }
}

#[derive(Debug)]
pub struct WirePort {
    port: UdpPort,
    wire: Wire,
    random: fastrand::Rng,
}

impl AsFd for WirePort {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.port.as_fd()
    }
}

impl Port for WirePort {
    fn local_addr(&self) -> Option<SocketAddr> {
        self.port.local_addr()
    }

    fn max_batch(&self) -> usize {
        self.port.max_batch()
    }

    fn max_frame_len(&self, remote: Option<SocketAddr>) -> io::Result<usize> {
        self.wire.conditions().known_limit.map_or_else(|| self.port.max_frame_len(remote), Ok)
    }

    fn send(&mut self, batch: Batch<'_>) -> io::Result<()> {
        let mut conditions = self.wire.conditions();
        if conditions.is_down {
            return Err(ErrorKind::NetworkDown.into());
        }
        conditions.longest_frame = conditions.longest_frame.max(batch.stride);
        conditions.largest_batch = conditions.largest_batch.max(batch.frames().len());
        if conditions.loss == 0.0 && conditions.hidden_limit.is_none() {
            return self.port.send(batch);
        }
        let limit = conditions.hidden_limit.unwrap_or(usize::MAX);
        for bytes in batch.frames() {
            if bytes.len() <= limit && self.random.f64() >= conditions.loss {
                self.port.send(Batch { bytes, ..batch })?;
            }
        }
        Ok(())
    }

    fn recv(&mut self, most: usize, deliver: &mut dyn FnMut(Batch<'_>)) -> io::Result<bool> {
        self.port.recv(most, deliver)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Ttp,
    Failover,
}

impl Protocol {
    /// The end that connected, and the end that accepted. Both have the default settings.
    pub fn pair_on(self, wire: &Wire) -> [BlockingStream; 2] {
        let streams = match self {
            Self::Ttp => {
                let [near, far] = [(); 2].map(|()| wire.ttp(ttp::Config::default()));
                [near.connect(far.local_addr().unwrap()).unwrap(), far.accept().unwrap().0]
            }
            Self::Failover => {
                let [near, far] = [(); 2].map(|()| failover_endpoint([wire; 2]));
                [near.connect(far.local_addrs().unwrap()).unwrap(), far.accept().unwrap()]
            }
        };
        streams.map(patient)
    }

    pub fn pair(self) -> [BlockingStream; 2] {
        self.pair_on(&Wire::default())
    }
}

pub fn failover_endpoint(wires: [&Wire; 2]) -> failover::BlockingEndpoint {
    let config = failover::Config::default();
    failover::Endpoint::with_ports(wires.map(Wire::port), config).unwrap().into_blocking()
}

/// Runs a test for both protocols, side by side. A failure names the protocol as its thread.
pub fn for_both(test: impl Fn(Protocol) + Sync) {
    thread::scope(|scope| {
        for protocol in [Protocol::Ttp, Protocol::Failover] {
            let test = &test;
            let builder = thread::Builder::new().name(format!("{protocol:?}"));
            builder.spawn_scoped(scope, move || test(protocol)).unwrap();
        }
    });
}

/// Turns a hang into a failure.
pub fn patient(mut stream: BlockingStream) -> BlockingStream {
    stream.set_read_timeout(Some(PATIENCE));
    stream.set_write_timeout(Some(PATIENCE));
    stream
}

pub fn send_all(mut stream: &BlockingStream, bytes: &[u8]) -> io::Result<()> {
    stream.write_all(bytes)?;
    stream.finish()
}

/// What came, and whether an end of file followed it.
pub fn read_all(mut stream: &BlockingStream) -> (Vec<u8>, io::Result<()>) {
    let mut bytes = Vec::new();
    let ending = stream.read_to_end(&mut bytes).map(drop);
    (bytes, ending)
}

/// Moves `len` random bytes and the end of file.
#[track_caller]
pub fn assert_carries(from: &BlockingStream, to: &BlockingStream, len: usize) {
    let data = random_bytes(len);
    thread::scope(|scope| {
        scope.spawn(|| send_all(from, &data).unwrap());
        let (bytes, ending) = read_all(to);
        ending.unwrap();
        assert!(bytes == data, "{} bytes came of {len}, or the wrong ones", bytes.len());
    });
}

#[track_caller]
pub fn assert_fails<T: Debug>(result: io::Result<T>, kind: ErrorKind, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
}

#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "it never became so");
        thread::sleep(Duration::from_millis(2));
    }
}
