//! Contenders with `Read` and `Write`, over loopback. The unit is one byte in bulk, or one round trip.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use scaleup_bench::Contender;
use scaleup_bench::work::{REPEATS, Slices};
use scaleup_io::BlockingStream;
use scaleup_io::net::{Batch, Path, Port, UdpPort};
use scaleup_io::ttp::BlockingEndpoint;
use socket2::SockRef;

use crate::PAYLOAD;

pub const WRITE: usize = 128 << 10;
/// The nearest to that which is a whole number of full batches.
pub const BATCHES_WRITE: usize = 2 * 63 * PAYLOAD;
pub const PING: usize = 64;
pub const ANY_PORT: &str = "127.0.0.1:0";

pub fn ttp(may_block: bool) -> [BlockingStream; 2] {
    let [near, far] = [ANY_PORT; 2].map(|address| BlockingEndpoint::bind(address).unwrap());
    let streams = [near.connect(far.local_addr().unwrap()).unwrap(), far.accept().unwrap().0];
    streams.map(|mut stream| {
        stream.set_read_timeout((!may_block).then_some(Duration::ZERO));
        stream.set_write_timeout((!may_block).then_some(Duration::ZERO));
        stream
    })
}

pub fn tcp(may_block: bool) -> [TcpStream; 2] {
    let listener = TcpListener::bind(ANY_PORT).unwrap();
    let streams =
        [TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0];
    for stream in &streams {
        stream.set_nodelay(true).unwrap();
        stream.set_nonblocking(!may_block).unwrap();
        SockRef::from(stream).set_send_buffer_size(4 << 20).unwrap();
    }
    streams
}

/// Writes `source` `writes` times over, and reads each time into `sink`. Neither end blocks.
fn carry<S: Read + Write>([from, to]: [&mut S; 2], writes: usize, source: &[u8], sink: &mut [u8]) {
    let moved = |result: std::io::Result<usize>| match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
        result => result.unwrap(),
    };
    let len = source.len();
    let mut sent = 0;
    let mut received = 0;
    while received < writes * len {
        while sent < writes * len
            && let more @ 1.. = moved(from.write(&source[sent % len..]))
        {
            sent += more;
        }
        match moved(to.read(&mut sink[received % len..])) {
            // The sender's side is given a turn too, as a loop over many sockets would give it.
            0 => assert_eq!(moved(from.read(&mut [0])), 0),
            more => received += more,
        }
    }
}

/// The sender makes `writes` writes for each turn of the receiver.
pub fn bulk<S: Read + Write + 'static>(
    mut ends: [S; 2],
    len: usize,
    writes: usize,
) -> Contender<'static> {
    let mut slices = Slices::new(len);
    Box::new(move || {
        slices.repeat(|source, sink| carry(ends.each_mut(), writes, source, sink))
            * (writes * len) as u64
    })
}

pub fn ping<S: Read + Write + 'static>([mut near, mut far]: [S; 2]) -> Contender<'static> {
    let mut slices = Slices::new(PING);
    Box::new(move || {
        slices.repeat(|source, sink| {
            let mut echo = [0; PING];
            carry([&mut near, &mut far], 1, source, &mut echo);
            carry([&mut far, &mut near], 1, &echo, sink);
        })
    })
}

/// The far end compares the last write of each call, and answers it with one byte.
pub fn threaded_bulk<S>([mut near, mut far]: [S; 2], len: usize) -> Contender<'static>
where
    S: Read + Write + Send + 'static,
{
    thread::spawn(move || -> std::io::Result<()> {
        let Slices { source, mut sink } = Slices::new(len);
        loop {
            sink.fill(0);
            (0..REPEATS).try_for_each(|_| far.read_exact(&mut sink))?;
            far.write_all(&[u8::from(sink == source)])?;
        }
    });
    let source = Slices::new(len).source;
    Box::new(move || {
        (0..REPEATS).for_each(|_| near.write_all(&source).unwrap());
        let mut verdict = [0];
        near.read_exact(&mut verdict).unwrap();
        assert_eq!(verdict, [1]);
        REPEATS * len as u64
    })
}

pub fn threaded_ping<S>([mut near, mut far]: [S; 2]) -> Contender<'static>
where
    S: Read + Write + Send + 'static,
{
    thread::spawn(move || -> std::io::Result<()> {
        let mut echo = [0; PING];
        loop {
            far.read_exact(&mut echo)?;
            far.write_all(&echo)?;
        }
    });
    let mut slices = Slices::new(PING);
    Box::new(move || {
        slices.repeat(|source, sink| {
            near.write_all(source).unwrap();
            near.read_exact(sink).unwrap();
        })
    })
}

/// The same batches with no protocol: straight from the source, and copied once, to the sink.
pub fn bare_udp_bulk() -> Contender<'static> {
    let [mut sender, mut receiver] = [ANY_PORT; 2].map(|address| UdpPort::bind(address).unwrap());
    let path = Some(Path { remote: receiver.address(), local: None });
    let mut slices = Slices::new(BATCHES_WRITE);
    Box::new(move || {
        let transfers = slices.repeat(|source, sink| {
            for bytes in source.chunks(63 * PAYLOAD) {
                sender.send(Batch { bytes, stride: PAYLOAD, path, ecn: 0 }).unwrap();
            }
            let mut received = 0;
            for _ in 0..1000 {
                let mut copy = |batch: Batch<'_>| {
                    // As a protocol would. One long copy is far slower on some processors.
                    for datagram in batch.bytes.chunks(PAYLOAD) {
                        sink[received..][..datagram.len()].copy_from_slice(datagram);
                        received += datagram.len();
                    }
                };
                receiver.recv(2, &mut copy).unwrap();
                if received == sink.len() {
                    break;
                }
            }
        });
        transfers * BATCHES_WRITE as u64
    })
}
