//! `ttpcat send` and `ttpcat listen` as separate processes, with each other and with other peers.

use std::net::{SocketAddr, UdpSocket};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use ttpoe::{BootId, CloseReason, Config, Encapsulation, Endpoint, Event, LinkId, Output, Vc};

use crate::support::*;

/// Longer than a link waits for a silent peer.
const LONG_PAUSE: Duration = Duration::from_secs(12);

#[test]
fn both_encapsulations_carry_a_stream_or_nothing() {
    for (encap, len) in [("udp", 3_000_000), ("udp", 0), ("udp", 1), ("ethernet", 3_000_000)] {
        let (listener, address) = Process::listener(&["--encap", encap, "--node", "0x123456"]);
        let (listener, data) = (listener.finish_with(&[]), random_bytes(len));
        ttpcat(
            &["send", "--peer", &address, "--encap", encap, "--peer-node", "1193046", "--vc", "1"],
            &data,
        )
        .assert_success();
        let listener = listener.join().unwrap();
        listener.assert_success();
        assert!(listener.stdout == data);
    }
}

#[test]
fn keep_open_serves_one_sender_after_another() {
    for encap in ["udp", "ethernet"] {
        let (mut listener, address) = Process::listener(&["--keep-open", "--encap", encap]);
        for text in [b"one", b"two"] {
            ttpcat(&["send", "--peer", &address, "--encap", encap], text).assert_success();
            assert_eq!(listener.read(3), text);
        }
    }
}

/// A transfer whose first five bytes have arrived.
fn under_way() -> (Process, Process, String) {
    under_way_over("udp")
}

fn under_way_over(encap: &str) -> (Process, Process, String) {
    let (mut listener, address) = Process::listener(&["--encap", encap]);
    let mut sender = Process::ttpcat(&["send", "--peer", &address, "--encap", encap]);
    sender.write(b"first");
    assert_eq!(listener.read(5), b"first");
    (sender, listener, address)
}

/// Each case waits out a long timer, so they run side by side.
#[test]
fn pauses_are_waited_for_and_absences_are_not() {
    scope(|scope| {
        scope.spawn(|| {
            let (sender, listener, _) = under_way();
            sleep(LONG_PAUSE);
            sender.finish_with(b"second").join().unwrap().assert_success();
            assert_eq!(listener.wait().stdout, b"second");
        });
        scope.spawn(|| {
            let (sender, listener, _) = under_way();
            let data = random_bytes(30_000_000);
            let sender = sender.finish_with(&data);
            sleep(LONG_PAUSE);
            assert!(!sender.is_finished(), "the listener must not buffer without bound");
            assert!(listener.wait().stdout == data);
            sender.join().unwrap().assert_success();
        });
        scope.spawn(|| {
            let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
            ttpcat(&["send", "--peer", &silent.local_addr().unwrap().to_string()], &[])
                .assert_failure(1, "got no answer");
        });
        scope.spawn(|| {
            let (sender, listener, _) = under_way();
            drop(listener);
            sender.wait().assert_failure(1, "timed out");
        });
        scope.spawn(|| {
            let (sender, listener, _) = under_way();
            drop(sender);
            listener.wait().assert_failure(1, "timed out");
        });
        for encap in ["udp", "ethernet"] {
            scope.spawn(move || {
                let (sender, listener, address) = under_way_over(encap);
                ttpcat(&["send", "--peer", &address, "--encap", encap], b"intruder")
                    .assert_failure(1, "got no answer");
                sender.finish_with(b"second").join().unwrap().assert_success();
                assert_eq!(listener.wait().stdout, b"second");
            });
        }
    });
}

#[test]
fn a_closed_pipe_ends_the_listener_quietly_and_fails_the_sender() {
    let (sender, mut listener, _) = under_way();
    listener.0.stdout = None;
    let sender = sender.finish_with(&random_bytes(30_000_000));
    let listener = listener.wait();
    assert_eq!((listener.code, &*listener.stderr), (Some(1), ""));
    sender.join().unwrap().assert_failure(1, "aborted by the peer");
}

/// A program on `ttpoe` alone, which closes links after 50 ms of idleness.
struct Impatient {
    endpoint: Endpoint,
    link: LinkId,
    socket: UdpSocket,
    peer: Option<SocketAddr>,
    start: Instant,
}

impl Impatient {
    fn new(peer: Option<&str>) -> Self {
        let mut config = Config::default();
        config.encapsulation = Encapsulation::Datagram;
        config.idle_timeout = Some(Duration::from_millis(50));
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(5))).unwrap();
        Self {
            endpoint: Endpoint::new(7.into(), BootId(7), config).unwrap(),
            link: LinkId::new(2.into(), Vc::Data),
            socket,
            peer: peer.map(|address| address.parse().unwrap()),
            start: Instant::now(),
        }
    }

    fn transmit(&mut self) {
        let mut frame = [0; 2048];
        let now = self.start.elapsed();
        while let Some(transmit) = self.endpoint.poll_transmit(now, &mut frame).unwrap() {
            self.socket.send_to(&frame[..transmit.len], self.peer.unwrap()).unwrap();
        }
    }

    fn run_until_closed(&mut self) -> (Vec<u8>, CloseReason) {
        let mut received = Vec::new();
        let mut frame = [0; 2048];
        loop {
            assert!(self.start.elapsed() < Duration::from_secs(60), "the link stays open");
            self.transmit();
            let event = match self.socket.recv_from(&mut frame) {
                Ok((len, from)) => {
                    self.peer = Some(from);
                    Event::datagram(self.link.peer, &frame[..len])
                }
                Err(_) => Event::Timeout,
            };
            self.endpoint.handle_event(self.start.elapsed(), event).unwrap();
            while let Some(message) = self.endpoint.recv() {
                received.extend(message.payload);
            }
            while let Some(output) = self.endpoint.poll_output() {
                if let Output::Closed(closed) = output {
                    self.transmit();
                    return (received, closed.reason);
                }
            }
        }
    }

    fn finish_with(mut self, payload: &[u8]) {
        self.endpoint.send(self.link, payload).unwrap();
        self.endpoint.close(self.link);
        self.run_until_closed();
    }
}

#[test]
fn the_listener_does_not_take_an_idle_close_for_the_end() {
    let (listener, address) = Process::listener(&[]);
    let mut peer = Impatient::new(Some(&address));
    peer.endpoint.send(peer.link, b"one").unwrap();
    assert_eq!(peer.run_until_closed().1, CloseReason::Idle);
    peer.finish_with(b"two");
    assert_eq!(listener.wait().text(), "onetwo");
}

#[test]
fn the_sender_marks_the_end_even_after_an_idle_close() {
    let mut peer = Impatient::new(None);
    let address = peer.socket.local_addr().unwrap().to_string();
    let mut sender = Process::ttpcat(&["send", "--peer", &address]);
    sender.write(b"data");
    while peer.run_until_closed() != (b"data".into(), CloseReason::Idle) {}
    let sender = sender.finish_with(&[]);
    while peer.run_until_closed().1 != CloseReason::Finished {}
    sender.join().unwrap().assert_success();
}

/// Plays a peer without the extensions. Each frame is an opcode, a TxID and an RxID.
fn listen_to(frames: &[(u8, u32, u32)]) -> Ended {
    let (listener, address) = Process::listener(&[]);
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    for &(opcode, tx_id, rx_id) in frames {
        let header = [
            &[opcode, 0, 0, 0, 0, 0, 0, 0, 0x20, 0][..],
            &tx_id.to_be_bytes(),
            &rx_id.to_be_bytes(),
        ]
        .concat();
        socket.send_to(&[&header[..], b"data"].concat(), &address).unwrap();
        socket.recv(&mut [0; 64]).unwrap();
    }
    listener.wait()
}

#[test]
fn the_listener_tells_a_plain_close_from_one_over_missing_data() {
    const OPEN: u8 = 0;
    const CLOSE: u8 = 3;
    const PAYLOAD: u8 = 6;
    let module = listen_to(&[(OPEN, 1, 1), (PAYLOAD, 2, 0), (CLOSE, 0, 0)]);
    let cut_short = listen_to(&[(OPEN, 100, 0), (PAYLOAD, 101, 0), (CLOSE, 104, 0)]);
    module.assert_success();
    cut_short.assert_failure(1, "data is missing");
    assert_eq!([module.stdout, cut_short.stdout], [b"data"; 2]);
}

#[test]
fn an_empty_stream_does_not_end_the_listener_while_another_sender_is_connected() {
    let (listener, address) = Process::listener(&[]);
    let mut peer = Impatient::new(Some(&address));
    peer.endpoint.open(peer.link).unwrap();
    peer.transmit();
    ttpcat(&["send", "--peer", &address], &[]).assert_success();
    peer.finish_with(b"real");
    assert_eq!(listener.wait().stdout, b"real");
}

#[test]
fn a_runt_waits_for_more_input_if_the_peer_is_the_reference_module() {
    let module = UdpSocket::bind("127.0.0.1:0").unwrap();
    module.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    let mut sender =
        Process::ttpcat(&["send", "--peer", &module.local_addr().unwrap().to_string()]);
    // Answers the next OPEN or PAYLOAD in the module's way, with TxID 0, and returns its payload.
    let answer = |opcode: u8| loop {
        let mut frame = [0; 2048];
        let (len, from) = module.recv_from(&mut frame).unwrap();
        if frame[0] == opcode {
            module
                .send_to(&[&[opcode + 1, 2][..], &[0; 12], &frame[10..14]].concat(), from)
                .unwrap();
            break frame[18..len].to_vec();
        }
    };
    answer(0);
    sender.write(b"hello");
    assert_eq!(answer(6), b"hello");
    sender.write(b"\n");
    sleep(Duration::from_millis(200));
    sender.write(b"world");
    assert_eq!(
        std::iter::repeat_with(|| answer(6)).find(|payload| payload != b"hello").unwrap(),
        b"\nworld"
    );
}

#[test]
fn a_sender_that_connected_first_and_sends_second_is_not_spliced_in() {
    let (mut listener, address) = Process::listener(&[]);
    let early = Process::ttpcat(&["send", "--peer", &address]);
    sleep(Duration::from_millis(300));
    let mut sender = Process::ttpcat(&["send", "--peer", &address]);
    sender.write(b"first");
    assert_eq!(listener.read(5), b"first");
    assert_eq!(early.finish_with(b"intruder").join().unwrap().code, Some(1));
    sender.finish_with(b"second").join().unwrap().assert_success();
    assert_eq!(listener.wait().text(), "second");
}
