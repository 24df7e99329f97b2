use core::net::Ipv4Addr;
use core::time::Duration;

use crate::error::ConfigError;
use crate::wire::{MAX_PAYLOAD_LEN, MacAddress, NodeId, PacketId};

/// A value that differs at each start of a node: a boot counter, a random number or the time.
///
/// Connection tags and start IDs derive from it. If it repeats, a frame from before the restart can
/// pass for a new one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct BootId(pub u64);

/// What an endpoint takes from the wire and gives to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Encapsulation {
    /// Raw Ethernet frames, to and from [`MacAddress::of`] a node. A link that a peer opens through
    /// a gateway is answered through it.
    #[default]
    Ethernet,
    /// As `Ethernet`, but links that this endpoint opens go through the gateway.
    Gateway,
    /// The contents of UDP datagrams, for an ordinary socket. They name no nodes, so the caller
    /// maps addresses to node IDs: see [`Event::datagram`](crate::Event::datagram) and
    /// [`Transmit::peer`](crate::Transmit::peer).
    Datagram,
    /// Ethernet frames with IPv4 and UDP headers, for firmware with no IP stack. There is no ARP.
    Ipv4 {
        /// This node's Ethernet address.
        mac: MacAddress,
        /// Where every frame is sent.
        next_hop: MacAddress,
        /// The network of all nodes. A node's ID is the host part of its address.
        network: Ipv4Addr,
        /// The length of the network's prefix, from 8 to 32.
        prefix_len: u8,
    },
}

impl Encapsulation {
    /// Whether `node` has an address.
    pub(crate) fn can_address(&self, node: NodeId) -> bool {
        match *self {
            Self::Ipv4 { prefix_len, .. } => node.get() & !host_mask(prefix_len) == 0,
            _ => true,
        }
    }
}

pub(crate) fn host_mask(prefix_len: u8) -> u32 {
    u32::MAX.checked_shr(prefix_len.into()).unwrap_or(0)
}

/// An endpoint's settings. The defaults suit this crate, specification peers and the reference
/// module alike.
///
/// ```
/// let mut config = ttpoe::Config::default();
/// config.encapsulation = ttpoe::Encapsulation::Datagram;
/// config.idle_timeout = None;
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Config {
    /// The form of frames. Default: raw Ethernet.
    pub encapsulation: Encapsulation,
    /// Whether to offer connection tags, close reasons and piggybacked ACKs. Default: true.
    pub extensions: bool,
    /// Whether to offer, with those, selective retransmission: payloads after a gap are kept, and
    /// only the missing ones are sent again. Other links use go-back-N. Default: true.
    #[doc(alias = "SACK")]
    pub selective_replay: bool,
    /// Whether to offer, with those, payloads of no bytes. They are delivered in order like any
    /// other, so one can mark the end of a stream in one direction. Default: false.
    #[doc(alias = "half-close")]
    pub empty_payloads: bool,
    /// Whether each link has congestion control: a window that follows queueing delay, ECN marks
    /// and the loss that comes with them. Without it the window is fixed, as Tesla's is, and is the
    /// whole replay buffer. Default: true.
    #[doc(alias = "congestion control")]
    pub congestion_response: bool,
    /// The congestion window at the start and after a long pause, in payloads; at least 2. It can
    /// grow to 65,534. Default: 2, so that hundreds of senders can start at once.
    pub initial_window: u16,
    /// The queueing delay that the congestion control always allows. Each link adds the time of a
    /// few of its own payloads, and the jitter that it sees. Keep it well under the time in which a
    /// switch's port empties its buffer. Default: 300 ns.
    pub target_delay: Duration,
    /// The most that is added to that because this host handles its timers late, as a process does,
    /// or has a slow wire. Default: 250 µs.
    pub max_scheduling_jitter: Duration,
    /// The payloads that a link may have in flight in a queue that is longer than that, as long as it
    /// meets no loss and no ECN mark. Set it to a batch where the receiver is a process. Such a queue
    /// is often its socket's, and smaller batches would only cost it more. Default: 0.
    pub delay_exempt_window: u16,
    /// The longest payload that may be sent, from 1 to 1024 bytes. Default: 1008, the reference
    /// module's own limit. Payloads of up to 1024 bytes are always accepted.
    ///
    /// A piggybacked ACK adds 12 bytes to a frame. Under the default limit it rides only where it
    /// fits within the limit, so that the limit can be set by an MTU.
    pub max_payload_len: usize,
    /// One part in this many of each buffer's shared slots is kept from any single link; at least
    /// 2. A second link can have half of that at once. Default: 16.
    pub reserve_divisor: u16,
    /// The most payloads that one link may have in the replay buffer; at least 1. Default: `None`,
    /// which leaves it to `reserve_divisor`.
    pub link_replay_limit: Option<u32>,
    /// The same for the receive buffer. With selective retransmission, ACKs then state a receive
    /// window, so a slow reader costs next to no retransmissions. If the buffer holds this much for
    /// every link, no link can slow another. Default: `None`.
    #[doc(alias = "rwnd")]
    pub link_receive_limit: Option<u32>,
    /// A fixed ID for every OPEN, for test benches; not `0xFFFF_FFFF`, since a first payload ID of
    /// 0 means "not given". Default: `None`, a fresh one for each link, which keeps old frames out
    /// of new links with peers that lack the extensions.
    pub start_id: Option<PacketId>,

    /// The retransmission timeout (RTO) until a round trip has been measured. A link that its peer
    /// has evicted also waits this long before it resumes. Default: 100 ms.
    #[doc(alias = "RTO")]
    pub initial_replay_timeout: Duration,
    /// The least RTO. Keep it above the time that a lower layer takes to repair a fault.
    /// Default: 100 µs.
    pub min_replay_timeout: Duration,
    /// The greatest RTO, where backoff stops. Default: 500 ms, the reference module's
    /// slowest repeat. It also stops at a quarter of `give_up_timeout`.
    pub max_replay_timeout: Duration,
    /// The reordering window: how long to wait for a payload that another has overtaken, up to 2 s.
    /// Default: `None`, which is a sixteenth of the round trip. Once reordering has been seen, it
    /// is a quarter or the lateness seen, up to half the RTO.
    pub reorder_wait: Option<Duration>,
    /// How long a link may wait for its peer without progress before it fails. A peer that reports
    /// a full buffer is waited for without limit. Default: 10 s.
    pub give_up_timeout: Duration,
    /// As `give_up_timeout`, for a closing link with nothing left to send. A close that is not
    /// answered in this time is not clean. Default: 3 s.
    pub close_timeout: Duration,
    /// How long a link may carry no data before it closes. A link to the reference module stays
    /// open, and checks that the module is still there. Default: 30 s.
    pub idle_timeout: Option<Duration>,
    /// After this much silence, check that the peer is still there. It needs the extensions, and
    /// does not keep an idle link open. A dead peer is reported `give_up_timeout` later. Default:
    /// 1 s.
    pub keepalive_interval: Option<Duration>,
    /// How long to put off a new link to a peer without the extensions, while frames of the last
    /// may be about. Default: 600 ms, a little over the reference module's CLOSE repeat.
    pub quiet_time: Duration,

    /// The most packets in flight to the reference module, whose receive buffer holds only 4000
    /// bytes; at least 1. Default: 16.
    pub reference_window: u16,
    /// Data sent to the reference module stops its replay timer, so NACKs follow to restart it.
    /// This is their spacing. Default: 100 ms.
    pub nudge_interval: Duration,
    /// How many such NACKs follow the last data. Default: 8.
    pub nudge_count: u8,
}

impl Default for Config {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Config {
    /// The defaults, as a constant.
    pub const DEFAULT: Self = Self {
        encapsulation: Encapsulation::Ethernet,
        extensions: true,
        selective_replay: true,
        empty_payloads: false,
        congestion_response: true,
        initial_window: 2,
        target_delay: Duration::from_nanos(300),
        max_scheduling_jitter: Duration::from_micros(250),
        delay_exempt_window: 0,
        max_payload_len: 1008,
        reserve_divisor: 16,
        link_replay_limit: None,
        link_receive_limit: None,
        start_id: None,
        initial_replay_timeout: Duration::from_millis(100),
        min_replay_timeout: Duration::from_micros(100),
        max_replay_timeout: Duration::from_millis(500),
        reorder_wait: None,
        give_up_timeout: Duration::from_secs(10),
        close_timeout: Duration::from_secs(3),
        idle_timeout: Some(Duration::from_secs(30)),
        keepalive_interval: Some(Duration::from_secs(1)),
        quiet_time: Duration::from_millis(600),
        reference_window: 16,
        nudge_interval: Duration::from_millis(100),
        nudge_count: 8,
    };

    pub(crate) fn check(&self, node: NodeId) -> Result<(), ConfigError> {
        let require = |holds: bool, field, rule| match holds {
            true => Ok(()),
            false => Err(ConfigError { field, rule }),
        };
        let nonzero = |time: Option<Duration>, field| {
            require(time != Some(Duration::ZERO), field, "must not be zero")
        };
        if let Encapsulation::Ipv4 { prefix_len, .. } = self.encapsulation {
            require((8..=32).contains(&prefix_len), "prefix_len", "must be from 8 to 32")?;
        }
        require(self.encapsulation.can_address(node), "node", "must fit the network's host part")?;
        require(
            (1..=MAX_PAYLOAD_LEN).contains(&self.max_payload_len),
            "max_payload_len",
            "must be from 1 to 1024",
        )?;
        require(self.reserve_divisor >= 2, "reserve_divisor", "must be at least 2")?;
        require(self.link_replay_limit != Some(0), "link_replay_limit", "must be at least 1")?;
        require(self.link_receive_limit != Some(0), "link_receive_limit", "must be at least 1")?;
        require(self.start_id != Some(PacketId(u32::MAX)), "start_id", "must not be 0xFFFFFFFF")?;
        require(self.reference_window >= 1, "reference_window", "must be at least 1")?;
        require(self.initial_window >= 2, "initial_window", "must be at least 2")?;
        nonzero(Some(self.min_replay_timeout), "min_replay_timeout")?;
        nonzero(Some(self.close_timeout), "close_timeout")?;
        nonzero(Some(self.nudge_interval), "nudge_interval")?;
        nonzero(self.idle_timeout, "idle_timeout")?;
        nonzero(self.keepalive_interval, "keepalive_interval")?;
        require(
            self.max_replay_timeout >= self.min_replay_timeout,
            "max_replay_timeout",
            "must be at least min_replay_timeout",
        )?;
        require(
            self.give_up_timeout > self.min_replay_timeout,
            "give_up_timeout",
            "must be more than min_replay_timeout",
        )
    }
}
