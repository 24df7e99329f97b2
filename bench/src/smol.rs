//! smoltcp's TCP through memory, with Nagle and delayed ACKs off. The unit is one payload.

use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet};
use smoltcp::phy::{self, ChecksumCapabilities, DeviceCapabilities, Medium};
use smoltcp::socket::tcp::{Socket, SocketBuffer};
use smoltcp::time::Instant;
use smoltcp::wire::{EthernetAddress, IpAddress, IpCidr};

use crate::Contender;
use crate::work::{NO_PEER, Ring, Slices, TIME_PER_PAYLOAD};

/// Ethernet, IPv4 and TCP.
const HEADERS: usize = 14 + 20 + 20;

struct Device<'a, const PAYLOAD: usize, const CHECKSUMS: bool> {
    incoming: &'a mut Ring,
    outgoing: &'a mut Ring,
}

struct RxToken<'a>(&'a [u8]);
struct TxToken<'a>(&'a mut Ring);

impl<const PAYLOAD: usize, const CHECKSUMS: bool> phy::Device for Device<'_, PAYLOAD, CHECKSUMS> {
    type RxToken<'a>
        = RxToken<'a>
    where
        Self: 'a;
    type TxToken<'a>
        = TxToken<'a>
    where
        Self: 'a;

    fn receive(&mut self, _now: Instant) -> Option<(RxToken<'_>, TxToken<'_>)> {
        Some((RxToken(self.incoming.pop()?.0), TxToken(self.outgoing)))
    }

    fn transmit(&mut self, _now: Instant) -> Option<TxToken<'_>> {
        Some(TxToken(self.outgoing))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        capabilities.medium = Medium::Ethernet;
        capabilities.max_transmission_unit = HEADERS + PAYLOAD;
        if !CHECKSUMS {
            capabilities.checksum = ChecksumCapabilities::ignored();
        }
        capabilities
    }
}

impl phy::RxToken for RxToken<'_> {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(self.0)
    }
}

impl phy::TxToken for TxToken<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, len: usize, write: F) -> R {
        let result = write(&mut self.0.room()[..len]);
        self.0.commit(len, NO_PEER);
        result
    }
}

struct Host<const PAYLOAD: usize, const CHECKSUMS: bool> {
    interface: Interface,
    sockets: SocketSet<'static>,
    socket: SocketHandle,
    incoming: Ring,
}

impl<const PAYLOAD: usize, const CHECKSUMS: bool> Host<PAYLOAD, CHECKSUMS> {
    fn new(number: u8, buffer_len: usize) -> Self {
        let mut incoming = Ring::default();
        let config = Config::new(EthernetAddress([2, 0, 0, 0, 0, number]).into());
        let mut device = Device::<PAYLOAD, CHECKSUMS> {
            incoming: &mut incoming,
            outgoing: &mut Ring::default(),
        };
        let mut interface = Interface::new(config, &mut device, Instant::ZERO);
        interface
            .update_ip_addrs(|addresses| addresses.push(IpCidr::new(address(number), 24)).unwrap());
        let buffer = || SocketBuffer::new(vec![0; buffer_len]);
        let mut socket = Socket::new(buffer(), buffer());
        socket.set_nagle_enabled(false);
        socket.set_ack_delay(None);
        let mut sockets = SocketSet::new(Vec::new());
        Self { socket: sockets.add(socket), interface, sockets, incoming }
    }

    fn socket(&mut self) -> &mut Socket<'static> {
        self.sockets.get_mut(self.socket)
    }

    fn poll(&mut self, now: Instant, peer: &mut Self) {
        let mut device = Device::<PAYLOAD, CHECKSUMS> {
            incoming: &mut self.incoming,
            outgoing: &mut peer.incoming,
        };
        self.interface.poll(now, &mut device, &mut self.sockets);
    }
}

fn address(number: u8) -> IpAddress {
    IpAddress::v4(10, 0, 0, number)
}

pub fn tcp<const PAYLOAD: usize, const CHECKSUMS: bool>(burst: usize) -> Contender<'static> {
    // Small buffers stay in the cache. Twice the burst keeps the window open without an update.
    let [mut sender, mut receiver] =
        [1, 2].map(|number| Host::<PAYLOAD, CHECKSUMS>::new(number, 2 * burst * PAYLOAD + 64));
    receiver.socket().listen(1).unwrap();
    let socket = sender.sockets.get_mut::<Socket>(sender.socket);
    socket.connect(sender.interface.context(), (address(2), 1), 2).unwrap();
    for second in 0..4 {
        sender.poll(Instant::from_secs(second), &mut receiver);
        receiver.poll(Instant::from_secs(second), &mut sender);
    }

    let (mut now, mut slices) = (std::time::Duration::from_secs(4), Slices::new(burst * PAYLOAD));
    Box::new(move || {
        let bursts = slices.repeat(|source, sink| {
            let (mut sent, mut received) = (0, 0);
            while received < sink.len() {
                now += TIME_PER_PAYLOAD * burst as u32;
                let now = Instant::from_micros(now.as_micros() as i64);
                sent += sender.socket().send_slice(&source[sent..]).unwrap();
                sender.poll(now, &mut receiver);
                receiver.poll(now, &mut sender);
                received += receiver.socket().recv_slice(&mut sink[received..]).unwrap();
            }
        });
        bursts * burst as u64
    })
}
