//! The four verbs that drive an endpoint, with their batch and in-place forms.

use ttpoe::{CloseReason, Closed, Ecn, Inbound, LinkId, Message, NodeId, Output, Tally, Transmit};

use super::Endpoint;
use crate::abi::prelude::*;

pub(super) const MAX_VECTORED_FRAMES: usize = 16;

/// The crate's event without its bytes.
enum Event {
    Frame,
    Datagram { peer: NodeId, ecn: Ecn },
    Timeout,
}

impl Event {
    #[inline(always)]
    fn with(self, bytes: &[u8]) -> ttpoe::Event<'_> {
        match self {
            Self::Frame => ttpoe::Event::frame(bytes),
            Self::Datagram { peer, ecn } => ttpoe::Event::datagram(peer, bytes).with_ecn(ecn),
            Self::Timeout => ttpoe::Event::Timeout,
        }
    }
}

struct FrameParts {
    header: Bytes,
    data: Bytes,
}

tagged_input! {
    /// An input to an endpoint.
    "ttp_event" for Event {
        /// The node ID to which you map the sender's address.
        peer: NodeId,
        /// The ECN field of the datagram's IP header, if the socket tells it.
        ecn: Ecn,
    } match {
        /// An Ethernet frame has arrived. Its bytes start at the destination address, and have no FCS.
        Frame = 0 () <= Event::Frame => Event::Frame,
        /// A UDP datagram has arrived. Only the encapsulation of that name takes these.
        Datagram = 1 (peer, ecn) <= Event::Datagram { peer, ecn } => Event::Datagram { peer, ecn },
        /// The time from poll_timeout has come. It is harmless at any other time.
        Timeout = 2 () <= Event::Timeout => Event::Timeout,
    }
}

choice! {
    /// Why a link ended.
    "ttp_close_reason" for CloseReason {
        /// An application closed the link.
        Finished = 0,
        /// The link carried nothing for `idle_timeout`.
        Idle = 1,
        /// The link's place in a full table was needed.
        Evicted = 2,
        /// An application aborted the link, or the peer gave up.
        Aborted = 3,
        /// A peer without the extensions closed the link, and so gave no reason.
        Unstated = 4,
        /// The link never opened, because the peer's table stayed full.
        Refused = 5,
        /// The link never opened, because the peer did not answer or had never asked for it.
        Unreachable = 6,
        /// The peer stopped answering, or made no progress.
        TimedOut = 7,
        /// The peer has restarted, or has forgotten the link.
        Reset = 8,
    }

    /// What is known of the peer's data when a link ends.
    "ttp_inbound" for Inbound {
        /// The peer has confirmed that nothing is missing.
        Complete = 0,
        /// The stream is truncated. The peer sent payloads that never arrived, or resumed a stream
        /// that began on an earlier link.
        CutShort = 1,
        /// Nothing is known to be missing, but the peer did not confirm it.
        Unknown = 2,
    }
}

record! {
    /// What a poll wrote: one frame, unless a batch was asked for.
    "ttp_transmit" for Transmit {
        /// How many bytes to send.
        len: usize,
        /// The length of each frame in a batch, but the last may be shorter. For one frame it is `len`.
        stride: usize,
        /// The node that it is for.
        peer: NodeId,
        /// The ECN field for a socket to put in the datagram's IP header. A frame already has it.
        ecn: Ecn,
        /// Whether it may share a segmentation-offload batch with other frames. Tesla's module misreads
        /// such batches.
        may_batch: bool,
    }

    /// A frame in two parts, which go on the wire end to end.
    "ttp_frame_parts" for FrameParts {
        /// The headers, which lie in your buffer.
        header: Bytes,
        /// The data, which lies in the replay buffer. It may be empty.
        data: Bytes,
    }

    /// One payload, exactly as the peer sent it.
    "ttp_message" for Message<'_> {
        /// The link that it came by.
        link: LinkId,
        /// Up to 1024 bytes. It can be empty only with the setting `empty_payloads`.
        payload: Bytes = |message| Bytes::of(message.payload),
    }

    /// The outcome of a link that has ended. The payloads that were sent on it fall, in order, into
    /// `acknowledged`, `in_doubt` and `unsent`.
    "ttp_outcome" for Closed {
        /// Why the link ended.
        reason: CloseReason,
        /// Whether the reason is the peer's.
        by_peer: bool,
        /// Whether both ends agreed to close, with nothing known to be lost in either direction.
        is_clean: bool = Closed::is_clean,
        /// Whether this is a clean idle close or eviction. Such a close does not end the
        /// application's stream: the next send at either end opens a new link.
        is_housekeeping: bool = Closed::is_housekeeping,
        /// Whether every payload reached the peer. The link may still have failed.
        all_acknowledged: bool = Closed::all_acknowledged,
        /// Payloads that reached the peer's receive buffer.
        acknowledged: Tally,
        /// Payloads that were transmitted, and may or may not have arrived.
        in_doubt: Tally,
        /// Payloads that were never transmitted.
        unsent: Tally,
        /// Payloads that came from the peer.
        received: Tally,
        /// Whether any of the peer's payloads are missing.
        inbound: Inbound,
    }
}

tagged! {
    /// An output of an endpoint.
    "ttp_output" for Output {
        /// The link.
        link: LinkId,
        /// How it ended.
        outcome: Closed,
    } match {
        /// A link has opened, at the request of either end.
        Opened = 0 (link) <= Output::Opened(link),
        /// A link has ended, and all that it received has been read.
        Closed = 1 (link = outcome.link, outcome) <= Output::Closed(outcome),
        /// A call that met back-pressure is worth trying again.
        Writable = 2 () <= Output::Writable,
    }
}

functions! {
    //! Driving an endpoint. Any order of calls is safe. A time that steps back is counted, and is
    //! treated as standing still.

    /// Takes in a frame, a datagram or a timeout. A timeout has no bytes. A peer's bad frame is
    /// counted in the statistics, and is not an error.
    fn scaleup_ttp_endpoint_handle_event(
        endpoint: Mut<Endpoint>,
        now: In<Duration>,
        event: Ref<Event>,
        bytes[len]: Slice<u8>,
    ) {
        endpoint.handle_event(now, event.with(bytes))?;
    }

    /// As handle_event, but a payload that is next in its link's order may be given at once, with no
    /// copy. It points into `bytes`, and will not be given again.
    ///
    /// SCALEUP_NONE says that the event was handled, and gave no such payload. Other payloads still go
    /// to the receive buffer, so recv is needed too.
    fn scaleup_ttp_endpoint_handle_event_in_place(
        endpoint: Mut<Endpoint>,
        now: In<Duration>,
        event: Ref<Event>,
        bytes[len]: Slice<u8>,
        message: Out<Message<'static>>,
    ) or NONE {
        let mut lent = None;
        endpoint.handle_event_in_place(now, event.with(bytes), |next| lent = Some(next))?;
        lent.ok_or(NONE)?.write(message.blank());
    }

    /// Writes the next frame. A buffer of SCALEUP_TTP_MAX_FRAME_LEN bytes is always enough. If your
    /// device is full, simply stop calling.
    fn scaleup_ttp_endpoint_poll_transmit(
        endpoint: Mut<Endpoint>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&endpoint.poll_transmit(now, buf)?.ok_or(NONE)?);
    }

    /// As poll_transmit, but writes up to `max_frames` frames of one link end to end, as UDP segmentation
    /// offload takes them. A limit of 0 counts as 1. A peer without the extensions gets one at a time.
    fn scaleup_ttp_endpoint_poll_transmit_batch(
        endpoint: Mut<Endpoint>,
        now: In<Duration>,
        buf[capacity]: SliceMut<u8>,
        max_frames: In<usize>,
        transmit: Out<Transmit>,
    ) or NONE {
        transmit.set(&endpoint.poll_transmit_batch(now, buf, max_frames)?.ok_or(NONE)?);
    }

    /// As poll_transmit_batch, for devices that gather. It writes only the headers, and lends the data.
    /// It gives at most SCALEUP_TTP_MAX_VECTORED_FRAMES frames.
    ///
    /// SCALEUP_TTP_MAX_HEADER_LEN bytes are always enough for one frame, and each further one takes
    /// up to 72. The lengths in `transmit` count the data too. The data stays in place until the
    /// peer has acknowledged it or the link has ended, so let DMA finish before the next
    /// handle_event or abort.
    fn scaleup_ttp_endpoint_poll_transmit_vectored(
        endpoint: Mut<Endpoint>,
        now: In<Duration>,
        headers[capacity]: SliceMut<u8>,
        max_frames: In<usize>,
        transmit: Out<Transmit>,
        frames: Out<List<FrameParts, MAX_VECTORED_FRAMES>>,
    ) or NONE {
        let max_frames = max_frames.min(MAX_VECTORED_FRAMES);
        let (sent, parts) = endpoint.poll_transmit_vectored(now, headers, max_frames)?.ok_or(NONE)?;
        transmit.set(&sent);
        let frames = frames.blank();
        for [header, data] in parts {
            frames.push(&FrameParts { header: Bytes::of(header), data: Bytes::of(data) });
        }
    }

    /// Takes the next output. You must poll the outputs, because a link that has ended keeps its
    /// place in the table until its output is taken.
    fn scaleup_ttp_endpoint_poll_output(endpoint: Mut<Endpoint>, output: Out<Output>) or NONE {
        output.set(&endpoint.poll_output().ok_or(NONE)?);
    }

    /// Gives the time at which to send the timeout event.
    fn scaleup_ttp_endpoint_poll_timeout(endpoint: Const<Endpoint>, deadline: Out<Duration>) or NONE {
        deadline.set(&endpoint.poll_timeout().ok_or(NONE)?);
    }
}
