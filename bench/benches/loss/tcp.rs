//! smoltcp's TCP, with no congestion control, Nagle or delayed ACKs.

use std::collections::VecDeque;
use std::time::Duration;

use scaleup_sim::Node;
use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet};
use smoltcp::phy::{self, ChecksumCapabilities, DeviceCapabilities, Medium};
use smoltcp::socket::tcp::{Socket, SocketBuffer};
use smoltcp::time::Instant;
use smoltcp::wire::{EthernetAddress, IpAddress, IpCidr};

use crate::{End, PAYLOAD, WINDOW, payload};

/// Ethernet, IPv4 and TCP.
const HEADERS: usize = 14 + 20 + 20;

/// It takes new data only while nothing waits, as a NIC's short queue would.
#[derive(Default)]
struct Nic {
    incoming: Option<Vec<u8>>,
    outgoing: VecDeque<Vec<u8>>,
}

struct RxToken(Vec<u8>);
struct TxToken<'a>(&'a mut VecDeque<Vec<u8>>);

impl phy::Device for Nic {
    type RxToken<'a> = RxToken;
    type TxToken<'a> = TxToken<'a>;

    fn receive(&mut self, _: Instant) -> Option<(RxToken, TxToken<'_>)> {
        Some((RxToken(self.incoming.take()?), TxToken(&mut self.outgoing)))
    }

    fn transmit(&mut self, _: Instant) -> Option<TxToken<'_>> {
        self.outgoing.is_empty().then_some(TxToken(&mut self.outgoing))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        (capabilities.medium, capabilities.checksum) =
            (Medium::Ethernet, ChecksumCapabilities::ignored());
        capabilities.max_transmission_unit = HEADERS + PAYLOAD;
        capabilities
    }
}

impl phy::RxToken for RxToken {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(&self.0)
    }
}

impl phy::TxToken for TxToken<'_> {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, len: usize, write: F) -> R {
        write(self.0.push_back_mut(vec![0; len]))
    }
}

pub struct Host {
    interface: Interface,
    sockets: SocketSet<'static>,
    socket: SocketHandle,
    nic: Nic,
    is_sender: bool,
    /// Sent or read.
    count: u64,
    speed_up: u32,
    now: Duration,
}

pub fn ends(speed_up: u32) -> [Host; 2] {
    let address = |number| IpAddress::v4(10, 0, 0, number);
    [1, 2].map(|number| {
        let (mut nic, mut sockets) = (Nic::default(), SocketSet::new(Vec::new()));
        let config = Config::new(EthernetAddress([2, 0, 0, 0, 0, number]).into());
        let mut interface = Interface::new(config, &mut nic, Instant::ZERO);
        interface
            .update_ip_addrs(|addresses| addresses.push(IpCidr::new(address(number), 24)).unwrap());
        let mut socket =
            Socket::new(SocketBuffer::new(vec![0; WINDOW]), SocketBuffer::new(vec![0; WINDOW]));
        socket.set_nagle_enabled(false);
        socket.set_ack_delay(None);
        match number {
            1 => socket.connect(interface.context(), (address(2), 1), 2).unwrap(),
            _ => socket.listen(1).unwrap(),
        }
        let (socket, is_sender) = (sockets.add(socket), number == 1);
        Host { interface, sockets, socket, nic, is_sender, count: 0, speed_up, now: Duration::ZERO }
    })
}

impl Host {
    fn clock(&self, now: Duration) -> Instant {
        Instant::from_micros((now * self.speed_up).as_micros() as i64)
    }
}

impl End for Host {
    fn bytes_read(&self) -> u64 {
        self.count * PAYLOAD as u64
    }
}

impl Node for Host {
    fn handle_frame(&mut self, now: Duration, frame: &[u8]) {
        self.nic.incoming = Some(frame.to_vec());
        self.interface.poll_ingress_single(self.clock(now), &mut self.nic, &mut self.sockets);
    }

    fn handle_timeout(&mut self, now: Duration) {
        self.now = now;
    }

    fn run_application(&mut self, _: Duration) {
        let (socket, mut buf) = (self.sockets.get_mut::<Socket>(self.socket), [0; PAYLOAD]);
        while self.is_sender && socket.may_send() && socket.send_queue() + PAYLOAD <= WINDOW {
            assert_eq!(socket.send_slice(&payload(self.count)), Ok(PAYLOAD));
            self.count += 1;
        }
        while socket.recv_queue() >= PAYLOAD {
            assert!(socket.recv_slice(&mut buf) == Ok(PAYLOAD) && buf == payload(self.count));
            self.count += 1;
        }
    }

    fn poll_transmit(&mut self, now: Duration, buf: &mut [u8]) -> Option<(usize, usize)> {
        self.interface.poll_egress(self.clock(now), &mut self.nic, &mut self.sockets);
        let frame = self.nic.outgoing.pop_front()?;
        buf[..frame.len()].copy_from_slice(&frame);
        Some((frame.len(), self.is_sender.into()))
    }

    fn poll_timeout(&self) -> Option<Duration> {
        Some(self.now + Duration::from_micros(1))
    }
}
