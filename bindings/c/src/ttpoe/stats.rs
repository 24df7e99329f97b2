//! Counters, and the views of links.

use ttpoe::{Dialect, Dropped, LinkId, LinkStats, State, Stats, Tally};

use super::Endpoint;
use crate::abi::prelude::*;

const LINKS_IN_A_PAGE: usize = 32;

choice! {
    /// The specification's six states of a link.
    "ttp_state" for State {
        /// The link has ended.
        Closed = 0,
        /// Our OPEN awaits its answer.
        OpenSent = 1,
        /// The peer's OPEN awaits our answer.
        OpenReceived = 2,
        /// Data flows.
        Open = 3,
        /// Our CLOSE awaits its answer.
        CloseSent = 4,
        /// The peer's CLOSE awaits data that is still on its way.
        CloseReceived = 5,
    }

    /// Which variant of the protocol a peer speaks, as told from its frames.
    "ttp_dialect" for Dialect {
        /// Its frames do not tell yet.
        Unknown = 0,
        /// Tesla's specification.
        Specification = 1,
        /// Tesla's reference module for Linux.
        Reference = 2,
        /// The specification with this library's extensions.
        Extended = 3,
    }
}

record! {
    /// One link's state and counters.
    "ttp_link_stats" for LinkStats {
        /// Where the link is in its life.
        state: State,
        /// What the peer speaks.
        dialect: Dialect,
        /// Whether both ends have offered selective retransmission.
        sack: bool = |stats| stats.selective_replay,
        /// Whether both ends have offered empty payloads.
        empty_payloads: bool,
        /// The congestion window in payloads, rounded up. It is not set if the window is fixed.
        cwnd: Option<u16> = |stats| stats.window,
        /// The smoothed round-trip time, once it has been measured.
        srtt: Option<Duration> = |stats| stats.round_trip,
        /// The present retransmission timeout, with backoff.
        rto: Duration = |stats| stats.replay_timeout,
        /// Payloads that reached the peer's receive buffer.
        acknowledged: Tally,
        /// Payloads that were transmitted, and are not yet acknowledged.
        in_flight: Tally,
        /// Payloads that wait for their first transmission.
        unsent: Tally,
        /// Payloads that were accepted from the peer.
        received: Tally,
        /// Of those, how many wait to be read.
        unread: usize,
        /// Transmissions of a payload after its first.
        retransmissions: u64 = |stats| stats.replays,
        /// Times that the RTO expired.
        timeouts: u64,
        /// Arriving payloads that were repeated, out of order, or refused for lack of room.
        discarded: u64,
    }

    /// Received frames that were of no use, by cause.
    "ttp_dropped" for Dropped {
        /// Not TTPoE.
        not_ttp: u64,
        /// Shorter than its headers or its stated length.
        truncated: u64,
        /// An impossible length, or a PAYLOAD with no data on a link that takes none.
        bad_length: u64,
        /// A wrong IPv4 or UDP checksum.
        bad_checksum: u64,
        /// An undefined opcode.
        unknown_opcode: u64,
        /// An undefined virtual channel.
        unknown_vc: u64,
        /// For another node, or in another form than the endpoint's.
        misaddressed: u64,
        /// For a link that does not exist, or with a tag or IDs that do not fit the one that does.
        stale: u64,
        /// A payload that had been accepted before.
        duplicate: u64,
        /// A payload that came after a gap, and was not kept.
        out_of_order: u64,
        /// A payload for which the receive buffer had no room.
        buffer_full: u64,
        /// An OPEN for which the table had no room.
        table_full: u64,
    }

    /// An endpoint's counters, over all links past and present.
    "ttp_stats" for Stats {
        /// Frames transmitted, of every kind.
        frames_sent: u64,
        /// Of those, the retransmissions.
        retransmissions: u64 = |stats| stats.replays,
        /// Frames handed in, good or bad.
        frames_received: u64,
        /// Of those, the ones that were of no use.
        dropped: Dropped,
        /// Times that an RTO expired.
        timeouts: u64,
        /// Links that opened.
        links_opened: u64,
        /// Links that ended, whether or not they had opened.
        links_closed: u64,
        /// Links that were asked to close to make room.
        links_evicted: u64,
        /// Replies that were dropped because the queue of replies was full. The peer gets a reply
        /// when it repeats its frame.
        replies_skipped: u64,
        /// Calls whose time was earlier than a previous one's.
        time_steps_back: u64,
    }
}

functions! {
    //! An endpoint's counters and links.

    /// Gives the endpoint's counters.
    fn scaleup_ttp_endpoint_stats(endpoint: Const<Endpoint>, stats: Out<Stats>) {
        stats.set(&endpoint.stats());
    }

    /// Gives a link's state and counters, until its SCALEUP_TTP_OUTPUT_CLOSED is polled. SCALEUP_NONE
    /// says that there is no such link.
    fn scaleup_ttp_endpoint_link_stats(
        endpoint: Const<Endpoint>,
        link: Ref<LinkId>,
        stats: Out<LinkStats>,
    ) or NONE {
        stats.set(&endpoint.link_stats(link).ok_or(NONE)?);
    }

    /// Lists up to 32 of the links in the table, after the first `skip`. To list all, add each list's
    /// length to `skip` until you get SCALEUP_NONE. The order holds until a call changes the endpoint.
    fn scaleup_ttp_endpoint_links(
        endpoint: Const<Endpoint>,
        skip: In<usize>,
        links: Out<List<LinkId, LINKS_IN_A_PAGE>>,
    ) or NONE {
        let mut page = endpoint.links().skip(skip).take(LINKS_IN_A_PAGE).peekable();
        page.peek().ok_or(NONE)?;
        let links = links.blank();
        page.for_each(|link| links.push(&link));
    }
}
