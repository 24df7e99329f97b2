//! Watches one VC for frames that the specification forbids.
//!
//! A frame may arrive late, twice or after others were lost, so it is judged against all that ever
//! crossed the VC, and gets the benefit of any doubt.

use std::collections::HashSet;

use super::frame::{Frame, Opcode};
use super::spec_link::is_shortly_after;

type Verdict = Result<(), &'static str>;

#[derive(Default)]
pub struct Audit {
    sent: HashSet<(Opcode, u32)>,
    streams: Vec<Stream>,
}

/// A run of IDs that the peer began with an OPEN or an OPEN_ACK.
struct Stream {
    first_id: u32,
    /// One past the highest PAYLOAD seen.
    end_id: u32,
    we_sent_data: bool,
}

impl Audit {
    pub fn note_sent(&mut self, frame: &Frame) {
        self.sent.insert((frame.opcode, frame.tx_id));
        if frame.opcode == Opcode::Payload {
            self.streams.iter_mut().for_each(|stream| stream.we_sent_data = true);
        }
    }

    /// Without an `established` link the peer's start ID may be unknown, so CLOSE goes unjudged.
    pub fn check_received(&mut self, frame: &Frame, established: bool) -> Verdict {
        self.follow_streams(frame);
        let echoes = |opcode, fault| require(self.has_sent(opcode, frame.rx_id), fault);
        match frame.opcode {
            Opcode::Payload => require(!frame.payload.is_empty(), "is empty"),
            Opcode::Close if established => self.check_close(frame),
            Opcode::OpenAck | Opcode::OpenNack => echoes(Opcode::Open, "echoes no OPEN we sent"),
            Opcode::CloseAck | Opcode::CloseNack => {
                echoes(Opcode::Close, "echoes no CLOSE we sent")
            }
            Opcode::Ack | Opcode::NackNoLink => echoes(Opcode::Payload, "names no PAYLOAD we sent"),
            Opcode::Open | Opcode::Close | Opcode::Nack | Opcode::NackFull => Ok(()),
        }
    }

    fn follow_streams(&mut self, frame: &Frame) {
        let id = frame.tx_id;
        let begin = |first_id| Stream { first_id, end_id: first_id, we_sent_data: false };
        match frame.opcode {
            Opcode::Open => self.streams.push(begin(id.wrapping_add(1))),
            Opcode::OpenAck => self.streams.push(begin(id)),
            Opcode::Payload => {
                if let Some(stream) = self.streams.last_mut()
                    && is_shortly_after(id, stream.end_id)
                {
                    stream.end_id = id.wrapping_add(1);
                }
            }
            _ => {}
        }
    }

    /// A TxID that is a little too high passes, since the last packets may have been lost.
    fn check_close(&self, close: &Frame) -> Verdict {
        let ends = |stream: &Stream| is_shortly_after(close.tx_id, stream.end_id);
        let had_data = |stream: &Stream| stream.we_sent_data || close.tx_id != stream.first_id;
        require(self.streams.iter().any(ends), "TxID is not the last PAYLOAD + 1")?;
        require(
            self.streams.iter().any(|stream| ends(stream) && had_data(stream)),
            "closes a link that carried no data",
        )?;
        require(self.has_used(close.rx_id), "RxID is no ID we have used")
    }

    fn has_sent(&self, opcode: Opcode, id: u32) -> bool {
        self.sent.contains(&(opcode, id))
    }

    /// A responder's start ID never appears on the wire: its OPEN_ACK gives the ID after it.
    fn has_used(&self, id: u32) -> bool {
        [Opcode::Open, Opcode::Payload, Opcode::Close].iter().any(|&kind| self.has_sent(kind, id))
            || self.has_sent(Opcode::OpenAck, id.wrapping_add(1))
    }
}

fn require(condition: bool, fault: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(fault) }
}
