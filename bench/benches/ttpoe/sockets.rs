//! Contenders over loopback sockets. The unit is one byte in bulk, or one round trip.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use scaleup_bench::Contender;
use scaleup_bench::work::Slices;
use scaleup_tools::net::{Batch, Path, Port, UdpPort};
use scaleup_tools::ttp::Driver;
use socket2::SockRef;
use ttpoe::{Capacity, Config, Encapsulation, LinkId, Message, Vc};

use crate::PAYLOAD;

const TCP_WRITE: usize = 128 << 10;
const PING: usize = 64;

fn ports() -> [UdpPort; 2] {
    [(); 2].map(|()| UdpPort::bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap())
}

/// Two of ttpcat's drivers, each with its link to the other.
fn drivers() -> [(Driver, LinkId); 2] {
    let ports = ports();
    let addresses = [ports[1].address(), ports[0].address()];
    let mut ends = [(1_u16, 2_u16), (2, 1)].into_iter().zip(addresses);
    ports.map(|port| {
        let ((node, peer), address) = ends.next().unwrap();
        let mut config = Config::default();
        config.encapsulation = Encapsulation::Datagram;
        let mut driver =
            Driver::new(Box::new(port), node.into(), config, Capacity::default()).unwrap();
        driver.add_peer(peer.into(), address);
        (driver, LinkId::new(peer.into(), Vc::Data))
    })
}

/// The sender makes `writes` writes for each turn of the receiver.
pub fn ttpoe_bulk(writes: usize) -> Contender<'static> {
    // The nearest to TCP's write that is a whole number of full batches.
    let len = 2 * 63 * PAYLOAD;
    let ([(mut sender, link), (mut receiver, _)], mut slices) = (drivers(), Slices::new(len));
    Box::new(move || {
        let transfers = slices.repeat(|source, sink| {
            for _ in 0..writes {
                for batch in source.chunks(63 * PAYLOAD) {
                    batch
                        .chunks(PAYLOAD)
                        .for_each(|payload| sender.endpoint.send(link, payload).unwrap());
                    sender.transmit().unwrap();
                }
            }
            let (mut received, mut at) = (0, 0);
            while received < writes * len {
                let mut take = |message: Message<'_>| {
                    sink[at..][..PAYLOAD].copy_from_slice(message.payload);
                    at = if at + PAYLOAD < len { at + PAYLOAD } else { 0 };
                    received += PAYLOAD;
                };
                receiver.receive_into(&mut take).unwrap();
                while let Some(message) = receiver.endpoint.recv() {
                    take(message);
                }
                receiver.transmit().unwrap();
                sender.receive().unwrap();
                sender.transmit().unwrap();
            }
        });
        transfers * (writes * len) as u64
    })
}

/// The same batches with no protocol: straight from the source, and copied once, to the sink.
pub fn bare_udp_bulk() -> Contender<'static> {
    let [mut sender, mut receiver] = ports();
    let path = Some(Path { remote: receiver.address(), local: None });
    let mut slices = Slices::new(2 * 63 * PAYLOAD);
    Box::new(move || {
        let transfers = slices.repeat(|source, sink| {
            for bytes in source.chunks(63 * PAYLOAD) {
                sender
                    .send(Batch { bytes, stride: PAYLOAD, path, ecn: Default::default() })
                    .unwrap();
            }
            let mut received = 0;
            for _ in 0..1000 {
                receiver
                    .recv(&mut |batch| {
                        sink[received..][..batch.bytes.len()].copy_from_slice(batch.bytes);
                        received += batch.bytes.len();
                    })
                    .unwrap();
                if received == sink.len() {
                    break;
                }
            }
        });
        transfers * 2 * 63 * PAYLOAD as u64
    })
}

pub fn ttpoe_ping() -> Contender<'static> {
    let (mut ends, mut slices) = (drivers(), Slices::new(PING));
    Box::new(move || {
        slices.repeat(|source, sink| {
            sink.copy_from_slice(source);
            for _ in 0..2 {
                let [(from, link), (to, _)] = &mut ends;
                from.endpoint.send(*link, sink).unwrap();
                sink.fill(0);
                loop {
                    from.transmit().unwrap();
                    to.receive().unwrap();
                    if let Some(message) = to.endpoint.recv() {
                        break sink.copy_from_slice(message.payload);
                    }
                    to.transmit().unwrap();
                    from.receive().unwrap();
                }
                ends.swap(0, 1);
            }
        })
    })
}

fn streams() -> [TcpStream; 2] {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let streams =
        [TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0];
    for stream in &streams {
        stream.set_nodelay(true).unwrap();
        stream.set_nonblocking(true).unwrap();
        SockRef::from(stream).set_send_buffer_size(4 << 20).unwrap();
    }
    streams
}

/// Writes `source` `writes` times over, and reads each time into `sink`.
fn carry(mut from: &TcpStream, mut to: &TcpStream, writes: usize, source: &[u8], sink: &mut [u8]) {
    let moved = |result: std::io::Result<usize>| match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
        result => result.unwrap(),
    };
    let (len, mut sent, mut received) = (source.len(), 0, 0);
    while received < writes * len {
        while sent < writes * len
            && let more @ 1.. = moved(from.write(&source[sent % len..]))
        {
            sent += more;
        }
        received += moved(to.read(&mut sink[received % len..]));
    }
}

pub fn tcp_bulk(writes: usize) -> Contender<'static> {
    let ([sender, receiver], mut slices) = (streams(), Slices::new(TCP_WRITE));
    Box::new(move || {
        let transfers =
            slices.repeat(|source, sink| carry(&sender, &receiver, writes, source, sink));
        transfers * (writes * TCP_WRITE) as u64
    })
}

pub fn tcp_ping() -> Contender<'static> {
    let ([near, far], mut slices) = (streams(), Slices::new(PING));
    Box::new(move || {
        slices.repeat(|source, sink| {
            let mut echo = [0; PING];
            carry(&near, &far, 1, source, &mut echo);
            carry(&far, &near, 1, &echo, sink);
        })
    })
}
