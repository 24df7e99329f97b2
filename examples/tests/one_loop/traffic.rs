//! `ttpoe`, `rm-proto` and `fec`.

use std::time::Duration;

use fec::stream::{self, Decoder, Encoder};
use rm_proto::hub::{self, Hub};
use rm_proto::node::{self, EventKind, Node};
use rm_proto::{NodeId, Port};
use ttpoe::{Endpoint, LinkId, Vc};

use super::{Driven, Input, Io, MS, check};

/// An application that sends in bursts, and after back-pressure only when it is told to.
struct Transport {
    endpoint: Endpoint,
    link: LinkId,
    backlog: u32,
}

impl Transport {
    fn send(&mut self) {
        while self.backlog > 0 && self.endpoint.send(self.link, &[7; 500]).is_ok() {
            self.backlog -= 1;
        }
    }
}

impl Driven for Transport {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        match input {
            Input::Frame(_, bytes) => {
                let event = ttpoe::Event::datagram(self.link.peer, &bytes);
                self.endpoint.handle_event(io.now, event).unwrap();
            }
            Input::Alarm(number) if number % 2 == 1 => {
                self.endpoint.close(self.link);
                io.alarm(2300 * MS, number + 1);
            }
            Input::Alarm(number) => {
                self.backlog += [1500, 3][io.index];
                self.send();
                io.alarm(2100 * MS, number + 1);
            }
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.endpoint.handle_event(now, ttpoe::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; ttpoe::MAX_FRAME_LEN];
        let sent = self.endpoint.poll_transmit(io.now, &mut buf).unwrap();
        sent.map(|sent| io.send_to_peer(0, &buf[..sent.len])).is_some()
    }

    fn receive(&mut self, io: &mut Io<'_>) -> bool {
        self.endpoint.recv().map(|_| io.note("payload", true)).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        let Some(output) = self.endpoint.poll_output() else { return false };
        io.note("Writable", matches!(output, ttpoe::Output::Writable));
        io.note("Closed", matches!(output, ttpoe::Output::Closed(_)));
        self.send();
        true
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.endpoint.poll_timeout()
    }
}

#[test]
fn endpoint() {
    let end = |own: u16| -> Box<dyn Driven> {
        let mut config = ttpoe::Config::default();
        config.encapsulation = ttpoe::Encapsulation::Datagram;
        let endpoint = Endpoint::new(own.into(), ttpoe::BootId(own.into()), config).unwrap();
        Box::new(Transport { endpoint, link: LinkId::new((3 - own).into(), Vc::Data), backlog: 0 })
    };
    check(16_000 * MS, &["payload", "Writable", "Closed"], || vec![end(1), end(2)]);
}

const HUB: usize = 3;

impl Driven for Node {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        match input {
            Input::Frame(_, bytes) => {
                self.handle_event(io.now, node::Event::Frame(Port(0), &bytes)).unwrap()
            }
            Input::Alarm(number) => {
                if self.write(8 * io.index, &vec![number as u8; 9000]).is_ok() {
                    io.note("write", self.send_event(EventKind::One, None, 0).is_ok());
                }
                if number % 9 == 0 {
                    self.barrier();
                }
                io.alarm(7 * MS, number + 1);
            }
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, node::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; rm_proto::wire::MAX_FRAME_LEN];
        let sent = self.poll_transmit(io.now, Port(0), &mut buf).unwrap();
        sent.map(|sent| io.send(HUB, io.index as u8, &buf[..sent.len])).is_some()
    }

    fn receive(&mut self, io: &mut Io<'_>) -> bool {
        self.recv_event(EventKind::One).map(|_| io.note("event", true)).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        let Some(output) = self.poll_output() else { return false };
        io.note("BarrierPassed", output == node::Output::BarrierPassed);
        io.note("Silent", matches!(output, node::Output::Silent(_)));
        true
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

impl Driven for Hub {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        if let Input::Frame(port, bytes) = input {
            self.handle_event(io.now, hub::Event::Frame(Port(port.into()), &bytes)).unwrap();
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, hub::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; rm_proto::wire::MAX_FRAME_LEN];
        // A cable joins the two ports after the nodes'.
        (0..5).any(|port| {
            let (to, far_port) = if port < 3 { (port.into(), port) } else { (HUB, 7 - port) };
            let sent = self.poll_transmit(io.now, Port(port.into()), &mut buf).unwrap();
            sent.map(|sent| io.send(to, far_port, &buf[..sent.len])).is_some()
        })
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        self.poll_output().map(|_| io.note("Loop", true)).is_some()
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

#[test]
fn node_and_hub() {
    let node = |id: u8| -> Box<dyn Driven> {
        let config = [node::Config::new, node::Config::for_hosted][usize::from(id % 2)];
        Box::new(Node::new(rm_proto::BootId(id.into()), config(NodeId(id), 16 << 10)).unwrap())
    };
    check(2000 * MS, &["write", "event", "BarrierPassed", "Silent", "Loop"], || {
        vec![node(0), node(1), node(2), Box::new(Hub::new(hub::Config::default()).unwrap())]
    });
}

impl Driven for Encoder {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        let Input::Alarm(number) = input else { return };
        self.send(&vec![7; io.world.rng.usize(..3000)]).unwrap();
        if number == 40 {
            self.change_code(fec::Code::STAIRCASE, self.earliest_change()).unwrap();
        }
        let pause = MS.mul_f64(3.0 * io.world.rng.f64());
        io.alarm(pause, number + 1);
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, stream::Event::Timeout).unwrap();
    }

    fn transmit(&mut self, io: &mut Io<'_>) -> bool {
        let mut buf = [0; fec::Code::STAIRCASE.wire_len()];
        let sent = self.poll_transmit(io.now, &mut buf).unwrap();
        sent.map(|sent| io.send_to_peer(0, &buf[..sent.len])).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        self.poll_output().map(|_| io.note("the encoder's change", true)).is_some()
    }

    fn poll_timeout(&self) -> Option<Duration> {
        self.poll_timeout()
    }
}

impl Driven for Decoder {
    fn input(&mut self, io: &mut Io<'_>, input: Input) {
        match input {
            Input::Frame(_, bytes) => {
                self.handle_event(io.now, stream::Event::bytes(&bytes)).unwrap()
            }
            Input::Alarm(_) => self.change_code(fec::Code::STAIRCASE, 0).unwrap(),
        }
    }

    fn timeout(&mut self, now: Duration) {
        self.handle_event(now, stream::Event::Timeout).unwrap();
    }

    fn receive(&mut self, io: &mut Io<'_>) -> bool {
        self.recv().map(|received| io.note("Gap", received == stream::Received::Gap)).is_some()
    }

    fn outputs(&mut self, io: &mut Io<'_>) -> bool {
        let is_change = |output| matches!(output, stream::Output::CodeChanged(_));
        self.poll_output()
            .map(|output| io.note("the decoder's change", is_change(output)))
            .is_some()
    }

    fn poll_timeout(&self) -> Option<Duration> {
        None
    }
}

#[test]
fn encoder_and_decoder() {
    let (code, config) = (fec::Code::KP4, stream::Config::default());
    check(120 * MS, &["Gap", "the encoder's change", "the decoder's change"], || {
        vec![
            Box::new(Encoder::new(code, stream::BootId(1), config).unwrap()),
            Box::new(Decoder::new(code, config).unwrap()),
        ]
    });
}
