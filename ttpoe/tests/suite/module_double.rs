//! Checks the module double against captures of the real module: given the same frames and the
//! same application, it has to send the same bytes at the same times and deliver the same data.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use Action::*;

use crate::captures::{Captured, pattern};
use crate::doubles::frame::{self, Frame};
use crate::doubles::{Double, Module};

/// How long the real module may lag behind the double. Its timers ran up to 45 ms late.
const LAG: Duration = Duration::from_millis(50);

const LEFT_OUT: [(&str, &str); 3] = [
    ("probe_ways", "needs several peers, and the double has one"),
    ("probe_udp_checks", "is in the UDP form"),
    ("probe_udp_socket_style", "is in the UDP form"),
];

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn matches_both_ends_of_two_real_modules() {
    between_modules().iter().for_each(Case::check);
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn matches_the_real_module_under_a_scripted_peer() {
    against_a_script().iter().for_each(Case::check);
}

#[test]
#[ignore = "needs REFERENCE_DATA"]
fn every_capture_is_matched_or_left_out_for_a_reason() {
    let matched = between_modules().into_iter().chain(against_a_script()).map(|case| case.capture);
    let accounted_for: BTreeSet<&str> = matched.chain(LEFT_OUT.map(|(name, _)| name)).collect();
    let mut names = crate::captures::names();
    names.retain(|name| name.starts_with("raw_") || name.starts_with("probe_"));
    assert_eq!(names, Vec::from_iter(accounted_for));
}

fn between_modules() -> Vec<Case> {
    let hello = |capture| opener(capture).at(3, send("hello")).at(5, Close);
    let lost = [8, 23, 33, 34, 37, 61];
    let near_the_wrap = |module: &mut Module| module.start_id = 0xffff_fffc;
    vec![
        hello("raw_hello"),
        node_2("raw_hello").delivers("hello"),
        hello("raw_vc1_hello").on_vc(1),
        node_2("raw_vc1_hello").delivers("hello"),
        hello("raw_lost_close_ack"),
        node_2("raw_lost_close_ack").at(6, LoseOutput(2)).delivers("hello"),
        opener("raw_vc2_bulk").on_vc(2).at(3, send(pattern(4000))).at(11, Close),
        node_2("raw_vc2_bulk").delivers(pattern(4000)),
        opener("raw_both_ways")
            .at(3, send(pattern(2500)))
            .at(17, send("bye"))
            .delivers("pong")
            .delivers(pattern(1500)),
        node_2("raw_both_ways")
            .at(9, Open)
            .at(11, send("pong"))
            .at(13, send(pattern(1500)))
            .at(19, Close)
            .delivers(pattern(2500))
            .delivers("bye"),
        opener("raw_loss").at(3, send_in_pieces(3000, 100)).at(72, Close).never_receives(&lost),
        node_2("raw_loss").never_receives(&lost).delivers(pattern(3000)),
        opener("raw_sizes")
            .at(3, send("a"))
            .at(5, send("bb"))
            .at(5, send("ccc"))
            .at(7, send("dddd"))
            .at(9, send("eeeee"))
            .at(11, send(pattern(1024)))
            .at(15, Close),
        node_2("raw_sizes").delivers("acccddddeeeee").delivers(pattern(1024)),
        opener("raw_full").at(3, send(pattern(4000))).at(11, send("overflow")).at(23, Close),
        node_2("raw_full").at(21, Read).delivers(pattern(4000)).delivers("overflow"),
        opener("raw_peer_restart")
            .at(3, send("one"))
            .at(5, send("two"))
            .at(11, send("three"))
            .at(13, Close),
        node_2("raw_peer_restart").at(5, Read).at(5, Restart).delivers("onetwothree"),
        opener("raw_stale_payload")
            .at(3, send("old-data"))
            .at(5, Close)
            .at(8, Open)
            .injected(10)
            .at(12, send("new-data"))
            .at(14, Close),
        node_2("raw_stale_payload").delivers("old-dataold-data"),
        opener("raw_wrap").with(near_the_wrap).at(3, send_in_pieces(600, 100)).at(15, Close),
        node_2("raw_wrap").with(near_the_wrap).delivers(pattern(600)),
    ]
}

fn against_a_script() -> Vec<Case> {
    vec![
        node_1("probe_spec_client").delivers("helloworld"),
        node_1("probe_pipeline").delivers(pattern(3200)),
        node_1("probe_pipeline_hole").delivers(pattern(800)),
        node_1("probe_gap").delivers("AAAABBBBCCCCDDDD"),
        node_1("probe_dup_payload").delivers("AAAABBBBCCCCDDDD"),
        node_1("probe_dup_open").delivers("AAAABBBBAAAA"),
        node_1("probe_rewind_repair").delivers("AAAABBBBCCCC"),
        node_1("probe_no_link"),
        opener("probe_open_ack_ids").delivers("ref!spec"),
        opener("probe_open_nack"),
        opener("probe_sim_open").at(7, send("data")).delivers("early"),
        node_1("probe_responder_sends")
            .at(3, Open)
            .at(5, send("data"))
            .at(9, Close)
            .delivers("back"),
        opener("probe_responder_no_open")
            .with(|module| module.announces = false)
            .at(8, send("idle"))
            .at(10, send("data")),
        opener("probe_ack_skip").at(3, send_in_pieces(48, 16)),
        opener("probe_nack_kinds").at(3, send("data")),
        opener("probe_nolink_to_sender").at(3, send("one!")).at(5, send("two!")),
        opener("probe_timers").at(7, send("data")).at(13, Close),
        opener("probe_payload_kills_timer").at(3, send("data")).delivers("back"),
        opener("probe_close_outstanding").at(3, send_in_pieces(48, 16)),
        node_1("probe_close_missing_data").delivers("AAAA"),
        node_1("probe_close_rx_high").delivers("AAAA"),
        opener("probe_local_close_unacked").at(3, send(pattern(16))).at(4, Close).delivers("late"),
        opener("probe_sim_close").at(3, send("data")).at(5, Close),
        opener("probe_open_while_closing").at(3, Close),
        node_1("probe_short_and_padded").delivers("abbccceeee").delivers(pattern(1024)),
        node_1("probe_len_overrun").delivers("AAAA").delivers([0; 16]),
        node_1("probe_ignored_fields")
            .at(13, Open)
            .at(15, send("data"))
            .delivers("AAAABBBBCCCCDDDD"),
        node_1("probe_trailer_open").delivers("helloworld"),
        node_1("probe_unknown").delivers("AAAA"),
        unset_fields(),
        node_1("probe_wrap_rx").delivers("AAAABBBBCCCCDDDD"),
        node_1("probe_foreign_oui"),
    ]
}

fn unset_fields() -> Case {
    let mut case = node_1("probe_unset_fields").with(|module| module.junk = true).at(3, Open);
    let sizes = [5, 40, 150, 300, 700, 1008].repeat(2);
    for (frame, size) in (5..).step_by(4).zip(sizes) {
        case = case.at(frame, send(pattern(size)));
    }
    case.delivers([b'Z'; 48])
}

/// Something that a capture implies but does not show.
enum Action {
    Open,
    Send(Vec<Vec<u8>>),
    Close,
    Read,
    Restart,
    /// This many frames were lost before they reached the recorder.
    LoseOutput(usize),
}

fn send(payload: impl AsRef<[u8]>) -> Action {
    Send(vec![payload.as_ref().to_vec()])
}

fn send_in_pieces(len: usize, piece: usize) -> Action {
    Send(pattern(len).chunks(piece).map(<[u8]>::to_vec).collect())
}

/// One node's part in one capture. Frames are numbered from 1.
struct Case {
    capture: &'static str,
    node: u8,
    vc: u8,
    configure: fn(&mut Module),
    actions: Vec<(usize, Action)>,
    never_received: Vec<usize>,
    injected: Option<usize>,
    delivered: Vec<u8>,
}

fn node_1(capture: &'static str) -> Case {
    Case {
        capture,
        node: 1,
        vc: 0,
        configure: |_| {},
        actions: Vec::new(),
        never_received: Vec::new(),
        injected: None,
        delivered: Vec::new(),
    }
}

fn node_2(capture: &'static str) -> Case {
    Case { node: 2, ..node_1(capture) }
}

fn opener(capture: &'static str) -> Case {
    node_1(capture).at(1, Open)
}

impl Case {
    fn on_vc(self, vc: u8) -> Self {
        Self { vc, ..self }
    }

    fn with(self, configure: fn(&mut Module)) -> Self {
        Self { configure, ..self }
    }

    /// Performs `action` just before `frame`.
    fn at(mut self, frame: usize, action: Action) -> Self {
        self.actions.push((frame, action));
        self
    }

    fn never_receives(self, frames: &[usize]) -> Self {
        Self { never_received: frames.to_vec(), ..self }
    }

    /// `frame` bears this node's address but was put on the wire by someone else.
    fn injected(self, frame: usize) -> Self {
        Self { injected: Some(frame), ..self }
    }

    fn delivers(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.delivered.extend(bytes.as_ref());
        self
    }

    fn check(&self) {
        let peer = if self.node == 1 { 2 } else { 1 };
        let mut replay = Replay::new(Module::new(self.node.into(), peer));
        (self.configure)(&mut replay.module);
        let who = format!("{}, node {}", self.capture, self.node);

        for (number, captured) in (1..).zip(crate::captures::load(self.capture)) {
            let place = format!("{who}, frame {number}");
            let overdue = replay.module.poll_timeout().filter(|&due| due + LAG < captured.at);
            assert_eq!(overdue, None, "{place}: the real module ran no such timer");

            for (_, action) in self.actions.iter().filter(|(frame, _)| *frame == number) {
                replay.perform(captured.at, self.vc, action);
            }
            let is_ours = captured.bytes[9..12] == [0, 0, self.node];
            if is_ours && self.injected != Some(number) {
                replay.expect(&captured, &place);
            } else if !is_ours && !self.never_received.contains(&number) {
                replay.receive(&captured);
            }
        }

        replay.read();
        assert_eq!(replay.delivered, self.delivered, "{who}: delivered data");
        assert_eq!(replay.output.len(), 0, "{who}: frames the real module did not send");
        assert_eq!(replay.module.poll_timeout(), None, "{who}: a timer is still running");
    }
}

struct Replay {
    module: Module,
    /// What the double has sent and the capture has yet to show.
    output: VecDeque<Captured>,
    delivered: Vec<u8>,
}

impl Replay {
    fn new(module: Module) -> Self {
        Self { module, output: VecDeque::new(), delivered: Vec::new() }
    }

    fn perform(&mut self, now: Duration, vc: u8, action: &Action) {
        match action {
            Open => self.module.open(now, vc),
            Send(writes) => writes.iter().for_each(|write| self.module.send(now, vc, write)),
            Close => self.module.close(now, vc),
            Read => self.read(),
            Restart => self.module.restart(),
            LoseOutput(count) => drop(self.output.drain(..count)),
        }
        self.collect_output(now);
    }

    fn read(&mut self) {
        self.delivered.extend(self.module.read().concat());
    }

    fn receive(&mut self, captured: &Captured) {
        self.module.handle_frame(captured.at, &captured.bytes);
        self.collect_output(captured.at);
    }

    fn expect(&mut self, real: &Captured, place: &str) {
        // Timers fire when the real ones did, so that their lateness does not add up.
        if self.output.is_empty() {
            self.module.handle_timeout(real.at);
            self.collect_output(real.at);
        }
        let mut ours = self.output.pop_front().unwrap_or_else(|| panic!("{place}: nothing sent"));
        assert_eq!(Frame::decode(&ours.bytes), Frame::decode(&real.bytes), "{place}");
        assert!(real.at <= ours.at + LAG, "{place}: sent at {:?}, not {:?}", ours.at, real.at);

        let mut real_bytes = real.bytes.clone();
        if self.module.junk {
            frame::fill_unset(&mut ours.bytes, || 0);
            frame::fill_unset(&mut real_bytes, || 0);
        }
        assert_eq!(ours.bytes, real_bytes, "{place}: layout");
    }

    fn collect_output(&mut self, now: Duration) {
        while let Some(bytes) = self.module.poll_transmit(now) {
            self.output.push_back(Captured { at: now, bytes });
        }
    }
}
