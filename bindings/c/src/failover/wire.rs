//! The frames, for sniffers and test benches.

use failover::phy::{Capabilities, Profile};
use failover::wire::{
    self, Admission, Binding, Candidates, Cause, Challenge, Command, Condition, Data, Hello,
    MAX_GAPS, Mode, Notice, Poll, Position, Shift, ShiftStage, Status as Ack, Step, Test, Training,
    Verdict,
};
use failover::{BootId, Path};

use super::FAILOVER_UNKNOWN_KIND;
use crate::abi::prelude::*;

struct Gap {
    start: u16,
    end: u16,
}

/// A body that borrows nothing. Its payload is a separate argument, and its gaps are in the list.
enum Body {
    Data(Data<'static>),
    Status(Ack<'static>, List<Gap, MAX_GAPS>),
    Test(Test<'static>),
    Fixed(wire::Body<'static>),
}

struct Frame {
    path: Path,
    step: Step,
    session: u32,
    body: Body,
}

const BLANK_FRAME: Frame = Frame {
    path: Path::Working,
    step: Step::Hold,
    session: 0,
    body: Body::Data(Data { number: 0, wants_ack: false, payload: &[] }),
};

const BLANK_POSITION: Position = Position {
    switch_number: 0,
    active: Path::Working,
    cause: Cause::Restored,
    command: Command::Clear,
    conditions: [Condition::Healthy; 2],
    suspects: [false; 2],
    holds: false,
};

const BLANK_SETTINGS: wire::Settings =
    wire::Settings { link_id: 0, max_frame_len: 0, window: 0, mode: None, is_revertive: false };

/// A parsed body, and its payload.
fn split(body: wire::Body<'_>) -> Result<(Body, &[u8]), Status> {
    let fixed = match body {
        wire::Body::Data(Data { number, wants_ack, payload }) => {
            return Ok((Body::Data(Data { number, wants_ack, payload: &[] }), payload));
        }
        wire::Body::Test(Test { number, stamp, payload }) => {
            return Ok((Body::Test(Test { number, stamp, payload: &[] }), payload));
        }
        wire::Body::Status(Ack { next, unread, echo, is_survey, gaps }) => {
            let gap = |gap: &wire::Gap| Gap { start: gap.offsets().start, end: gap.offsets().end };
            let ack = Ack { next, unread, echo, is_survey, gaps: &[] };
            return Ok((Body::Status(ack, List::of(gaps.iter().map(gap))), &[]));
        }
        wire::Body::Poll(poll) => wire::Body::Poll(poll),
        wire::Body::Notice(notice) => wire::Body::Notice(notice),
        wire::Body::Hello(hello) => wire::Body::Hello(hello),
        wire::Body::Training(training) => wire::Body::Training(training),
        wire::Body::Shift(shift) => wire::Body::Shift(shift),
        wire::Body::Verdict(verdict) => wire::Body::Verdict(verdict),
        wire::Body::Admission(admission) => wire::Body::Admission(admission),
        wire::Body::Candidates(candidates) => wire::Body::Candidates(candidates),
        wire::Body::Binding { binding, wants_answer } => {
            wire::Body::Binding { binding, wants_answer }
        }
        _ => return Err(FAILOVER_UNKNOWN_KIND),
    };
    Ok((Body::Fixed(fixed), &[]))
}

/// The reverse of `split`.
fn join<'a>(
    body: &Body,
    payload: &'a [u8],
    room: &'a mut [wire::Gap; MAX_GAPS],
) -> Result<wire::Body<'a>, Status> {
    Ok(match body {
        Body::Data(data) => wire::Body::Data(Data { payload, ..*data }),
        Body::Test(test) => wire::Body::Test(Test { payload, ..*test }),
        _ if !payload.is_empty() => {
            return Err(BAD_ARGUMENT.because("only data and tests have a payload"));
        }
        Body::Status(ack, gaps) => {
            for (place, gap) in room.iter_mut().zip(gaps.as_slice()) {
                let Gap { start, end } = Gap::from_c(gap)?;
                *place = wire::Gap::new(start..end);
            }
            wire::Body::Status(Ack { gaps: &room[..gaps.as_slice().len()], ..*ack })
        }
        Body::Fixed(body) => *body,
    })
}

choice! {
    /// How far an end has got with a change of rate or FEC.
    "failover_change_stage" for ShiftStage {
        /// The sender has stopped: no ordinary frame follows under the old profile.
        Stopped = 0,
        /// The sender has stopped, and has seen the peer stop with the same target.
        Agreed = 1,
        /// The sender runs the new profile, and has not yet received from the peer under it.
        Changed = 2,
        /// The sender has received from the peer under the new profile.
        Resumed = 3,
    }
}

input! {
    /// A run of missing frames, as offsets from a status's `next`.
    "failover_gap" for Gap, from Gap { start: 0, end: 0 }, {
        /// The first that is missing.
        start: u16,
        /// One past the last.
        end: u16,
    }

    /// A nonce: a value that an end has never used before.
    "failover_challenge" for Challenge, from Challenge { boot: BootId(0), count: 0 }, {
        /// The end's boot ID.
        boot_id(boot): BootId,
        /// The count starts at 1, and goes up for each peer that the end has accepted. 0 means no
        /// challenge.
        count: u32,
    }

    /// What an end tells the other of its configuration.
    "failover_hello_settings" for wire::Settings, from BLANK_SETTINGS, {
        /// The link ID, which must be the same at both ends.
        link_id: u32,
        /// The maximum frame length, which must be the same at both ends.
        max_frame_len: u32,
        /// How many frames the end can hold.
        window: u16,
        /// Whether the end would go back to the working path.
        is_revertive: bool,
        /// Its mode, or none for retry alone.
        mode: Option<Mode>,
    }

    /// The APS state: an end's view of the paths, and its request. Each pair has the working path
    /// first.
    "failover_aps_state" for Position, from BLANK_POSITION, {
        /// This number goes up with each switch that either end decides, and wraps. The later
        /// number wins.
        switch_number: u16,
        /// The path of that switch.
        active: Path,
        /// The reason for it.
        cause: Cause,
        /// The command in force at this end.
        command: Command,
        /// The paths as this end sees them.
        conditions: [Condition; 2],
        /// Which paths have begun to degrade, though perhaps not yet for long enough.
        suspects: [bool; 2],
        /// Whether this end blocks reversion to the working path.
        holds: bool,
    }

    /// One frame, without its payload.
    "failover_frame" for Frame, from BLANK_FRAME, {
        /// The path on which the sender believes that it sent the frame.
        path: Path,
        /// The in-band rate command for the frame's line.
        step: Step,
        /// The tag of the frame's session, training or trial. In a training frame, this is one more
        /// than the ID of the weakest FEC that the sender can receive with. In a hello, a binding
        /// or a list of candidates, it is 0.
        session: u32,
        /// The frame's body.
        body: Body,
    }
}

tagged_input! {
    /// What a frame says.
    "failover_body" for Body {
        /// For data, the sequence number, which counts from 0 in each session and wraps. For a
        /// binding, a number that goes up with each change.
        number: u32,
        /// Whether it asks for an answer.
        wants_answer: bool,
        /// Every frame before this has arrived.
        next: u32,
        /// How many of the arrived frames the application has not yet read. They still occupy the
        /// window.
        unread: u16,
        /// Whether this is a request for a full status, or the answer to one. A full status lists
        /// all missing frames, even those listed before.
        is_full_status: bool,
        /// Up to 16 runs of missing frames.
        gaps: List<Gap, MAX_GAPS>,
        /// The stamp of the poll that it answers, if it answers one.
        poll_stamp: Option<u32>,
        /// The clock of the sender of the poll or the test, which the answer echoes.
        stamp: u32,
        /// Every frame before this has been sent.
        sent: u32,
        /// The serial number goes up with each change of what the message says, and wraps.
        serial: u16,
        /// The last serial heard from the other end.
        confirms: u16,
        /// The sender's APS state.
        state: Position,
        /// The sender's challenge.
        challenge: Challenge,
        /// The last challenge that the sender heard.
        echo: Challenge,
        /// The challenge with which the sender's peer opened the present session, if it has one.
        accepted: Challenge,
        /// The sender's settings.
        settings: wire::Settings,
        /// The sender's boot ID.
        boot_id: BootId,
        /// The round number goes up each time that either end starts training again, and wraps.
        round: u32,
        /// Twice the number of the sender's phase, and one more once it has finished that.
        progress: u8,
        /// What the sender can run.
        capabilities: Capabilities,
        /// The highest rate that the sender will try in this round, in Gb/s.
        ceiling: u16,
        /// The rate of a snapshot that the sender is willing to start from, or 0.
        snapshot_gbps: u16,
        /// The boot ID of the end that the sender has heard in this round.
        partner: Option<BootId>,
        /// This number counts the changes since training from 1, and wraps.
        change_number: u16,
        /// How far the sender has got with the change.
        stage: ShiftStage,
        /// What the sender would change to, or none to retrain.
        target: Option<Profile>,
        /// The test's number, which counts from 0 in each trial.
        test_number: u16,
        /// Tests of this trial that have come whole and in order.
        received: u16,
        /// Frames that have come damaged since the first test.
        damaged: u16,
        /// The share of the line's rate, from 0 to 100.
        percent: u8,
        /// How long to keep the lines on, in milliseconds, unless the message is repeated.
        lease_ms: u32,
        /// 32 bytes with a bit for each line, from the lowest bit of the first.
        line_bits: [u8; 32],
        /// The working path's line.
        working: u8,
        /// The standby path's line.
        standby: u8,
    } match {
        /// A frame of the layer above, which is its payload.
        Data = 0 (number, wants_answer)
            <= Body::Data(Data { number, wants_ack: wants_answer, .. })
            => Body::Data(Data { number, wants_ack: wants_answer, payload: &[] }),
        /// An acknowledgement, with the receiver's room and any NACKs.
        Status = 1 (next, unread, is_full_status, gaps, poll_stamp)
            <= Body::Status(Ack {
                next, unread, echo: poll_stamp, is_survey: is_full_status, ..
            }, gaps)
            => Body::Status(
                Ack { next, unread, echo: poll_stamp, is_survey: is_full_status, gaps: &[] },
                gaps,
            ),
        /// A request for a status. It is sent as the keepalive, and when the retransmission timer
        /// expires.
        Poll = 2 (stamp, sent, is_full_status)
            <= Body::Fixed(wire::Body::Poll(Poll { stamp, sent, is_survey: is_full_status }))
            => Body::Fixed(wire::Body::Poll(Poll { stamp, sent, is_survey: is_full_status })),
        /// An APS message.
        Aps = 3 (serial, confirms, wants_answer, state)
            <= Body::Fixed(wire::Body::Notice(Notice {
                serial, confirms, wants_answer, position: state,
            }))
            => Body::Fixed(wire::Body::Notice(Notice {
                serial, confirms, wants_answer, position: state,
            })),
        /// A hello, which opens a session. An end accepts a peer that echoes its challenge.
        Hello = 4 (challenge, echo, accepted, wants_answer, settings)
            <= Body::Fixed(wire::Body::Hello(Hello {
                challenge, echo, accepted, wants_answer, settings,
            }))
            => Body::Fixed(wire::Body::Hello(Hello {
                challenge, echo, accepted, wants_answer, settings,
            })),
        /// An end's whole state in training. It goes on the low-speed channel.
        Training = 5 (boot_id, round, progress, capabilities, ceiling, snapshot_gbps, partner)
            <= Body::Fixed(wire::Body::Training(Training {
                boot: boot_id, partner, round, progress, capabilities, ceiling, snapshot_gbps,
            }))
            => Body::Fixed(wire::Body::Training(Training {
                boot: boot_id, partner, round, progress, capabilities, ceiling, snapshot_gbps,
            })),
        /// One end's part in a change of rate or FEC.
        Renegotiation = 6 (change_number, stage, target)
            <= Body::Fixed(wire::Body::Shift(Shift { number: change_number, target, stage }))
            => Body::Fixed(wire::Body::Shift(Shift { number: change_number, target, stage })),
        /// A test of a line. Its payload is a copy of traffic, and is never delivered.
        Test = 7 (test_number, stamp)
            <= Body::Test(Test { number: test_number, stamp, .. })
            => Body::Test(Test { number: test_number, stamp, payload: &[] }),
        /// The far end's answer to a test.
        Verdict = 8 (stamp, received, damaged)
            <= Body::Fixed(wire::Body::Verdict(Verdict { echo: stamp, received, damaged }))
            => Body::Fixed(wire::Body::Verdict(Verdict { echo: stamp, received, damaged })),
        /// The assignment of the two paths to lines. If the ends differ, the greater binding wins.
        Binding = 9 (number, working, standby, wants_answer)
            <= Body::Fixed(wire::Body::Binding {
                binding: Binding { number, lines: [working, standby] }, wants_answer,
            })
            => Body::Fixed(wire::Body::Binding {
                binding: Binding { number, lines: [working, standby] }, wants_answer,
            }),
        /// How much traffic an end is ready to receive on a line.
        Admission = 10 (serial, confirms, percent, wants_answer)
            <= Body::Fixed(wire::Body::Admission(Admission {
                serial, confirms, percent, wants_answer,
            }))
            => Body::Fixed(wire::Body::Admission(Admission {
                serial, confirms, percent, wants_answer,
            })),
        /// The lines that an end is preparing, which the other end must turn on.
        Candidates = 11 (lease_ms, line_bits)
            <= Body::Fixed(wire::Body::Candidates(Candidates { lease_ms, lines: line_bits }))
            => Body::Fixed(wire::Body::Candidates(Candidates { lease_ms, lines: line_bits })),
    }
}

functions! {
    //! The wire format, for sniffers and test benches.

    /// Parses a frame, and ignores padding after it. `payload` points into `bytes`. The payload is
    /// empty except for data and tests.
    fn scaleup_failover_frame_parse(bytes[len]: Slice<u8>, frame: Out<Frame>, payload: Out<Bytes>) {
        let wire::Frame { path, step, session, body } = wire::Frame::parse(bytes)?;
        let (body, rest) = split(body)?;
        frame.set(&Frame { path, step, session, body });
        payload.set(&Bytes::of(rest));
    }

    /// Writes a frame, and gives its length. Only data and tests may have a payload. A buffer of
    /// SCALEUP_FAILOVER_MAX_CONTROL_LEN bytes more than the payload is always enough.
    fn scaleup_failover_frame_emit(
        frame: Ref<Frame>,
        payload[payload_len]: Slice<u8>,
        buf[capacity]: SliceMut<u8>,
        len: Out<usize>,
    ) {
        let Frame { path, step, session, .. } = frame;
        let mut room = [wire::Gap::default(); MAX_GAPS];
        let body = join(&frame.body, payload, &mut room)?;
        len.set(&wire::Frame { path, step, session, body }.emit(buf)?);
    }
}
