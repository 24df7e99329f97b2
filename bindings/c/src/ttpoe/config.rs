//! An endpoint's settings, and its construction.

use core::fmt;
use core::net::Ipv4Addr;

use ttpoe::wire::PacketId;
use ttpoe::{
    BootId, Borrowed, ConfigError, Encapsulation, LinkSlot, MacAddress, NodeId, PacketSlot,
};

use super::Endpoint;
use crate::abi::prelude::*;

/// The crate's limit for the table and for each buffer.
const MAX_SLOTS: usize = 1 << 24;
const NO_MAC: MacAddress = MacAddress([0; 6]);

pub(super) const DEFAULT_ARENA_LEN: usize = Config::DEFAULT.arena_len().next_multiple_of(1024);

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Ethernet,
    Gateway,
    Datagram,
    Ipv4,
}

/// The crate's config with its encapsulation laid flat, and the sizes of the storage.
struct Config {
    protocol: ttpoe::Config,
    form: Form,
    mac: MacAddress,
    next_hop: MacAddress,
    network: Ipv4Addr,
    prefix_len: u8,
    max_links: usize,
    replay_buffer_len: usize,
    receive_buffer_len: usize,
}

choice! {
    /// What an endpoint takes from the wire and gives to it.
    "ttp_encapsulation" for Form {
        /// Raw Ethernet frames. A node's address is 98:ed:5c and then its ID. A link that a peer opens
        /// through a gateway is answered through it.
        Ethernet = 0,
        /// The same, but links that this endpoint opens go through the gateway.
        Gateway = 1,
        /// The contents of UDP datagrams, for an ordinary socket. They carry no node IDs, so you
        /// map addresses to node IDs.
        Datagram = 2,
        /// Ethernet frames with IPv4 and UDP headers, for firmware with no IP stack. There is no ARP.
        /// Set `mac`, `next_hop`, `network` and `prefix_len`.
        Ipv4 = 3,
    }
}

settings! {
    /// An endpoint's settings. The defaults suit this library, peers that follow Tesla's specification
    /// and Tesla's reference module alike.
    "ttp_config" for Config, from Config::DEFAULT, {
        /// How many links can exist at once; at least 1. Default: 4 in C, and 1024 in Python.
        max_links: usize,
        /// The bytes for payloads that are not yet acknowledged, which bound the congestion window. A
        /// payload of any length takes 1024. It is raised to one payload for each link, and each link
        /// after the first adds one more. Default: 16 KiB in C, and 1 MiB in Python.
        replay_buffer_len: usize,
        /// The bytes for payloads that are not yet read, counted as for `replay_buffer_len`.
        /// Default: 16 KiB in C, and 1 MiB in Python.
        receive_buffer_len: usize,
        /// The form of frames. Default: raw Ethernet.
        encapsulation(form): Form,
        /// With IPv4 encapsulation, this node's Ethernet address. It must be set.
        mac: MacAddress,
        /// With IPv4 encapsulation, the Ethernet address that every frame goes to. It must be set.
        next_hop: MacAddress,
        /// With IPv4 encapsulation, the network of all nodes. A node's ID is the host part of its
        /// address. Default: 10.0.0.0.
        network: Ipv4Addr,
        /// The length of that network's prefix, from 8 to 32. Default: 8.
        prefix_len: u8,
        /// Whether to offer connection tags, close reasons and piggybacked ACKs. Default: true.
        extensions(protocol.extensions): bool,
        /// Whether to offer, with the extensions, selective retransmission. Other links use
        /// go-back-N. Default: true.
        sack(protocol.selective_replay): bool,
        /// Whether to offer, with the extensions, payloads of no bytes. An empty payload can mark
        /// the end of a stream in one direction. Default: false.
        empty_payloads(protocol.empty_payloads): bool,
        /// Whether each link's window follows queueing delay, ECN marks and loss. Otherwise it is the
        /// whole replay buffer. Default: true.
        congestion_control(protocol.congestion_response): bool,
        /// The congestion window at the start and after a long pause, in payloads; at least 2. Default: 2.
        initial_window(protocol.initial_window): u16,
        /// The queueing delay that the congestion control always allows. Keep it well under the time in
        /// which a switch's port empties its buffer. Default: 300 ns.
        target_delay(protocol.target_delay): Duration,
        /// The most that is added to `target_delay` because this host handles its timers late, or
        /// has a slow wire. Default: 250 us.
        max_scheduling_jitter(protocol.max_scheduling_jitter): Duration,
        /// A floor for the congestion window, in payloads. It applies while the queueing delay is
        /// over `max_scheduling_jitter` and the link meets no loss and no ECN mark. Where the
        /// receiver is a process, set it to the size of a batch. Default: 0.
        delay_exempt_window(protocol.delay_exempt_window): u16,
        /// The longest payload that may be sent, from 1 to 1024 bytes. Payloads of up to 1024 bytes are
        /// always accepted. Default: 1008, the reference module's limit.
        max_payload_len(protocol.max_payload_len): usize,
        /// Sets the share of each buffer that no single link can take; at least 2. With 16, one
        /// link leaves a sixteenth of the shared slots free. Default: 16.
        reserve_divisor(protocol.reserve_divisor): u16,
        /// The most payloads that one link may have in the replay buffer; at least 1. Default: not set,
        /// which leaves it to `reserve_divisor`.
        link_replay_limit(protocol.link_replay_limit): Option<u32>,
        /// The most payloads that one link may have in the receive buffer. With SACK, ACKs then
        /// state a receive window. Default: not set.
        link_receive_limit(protocol.link_receive_limit): Option<u32>,
        /// A fixed ID for every OPEN, for test benches; not 0xFFFFFFFF. Default: not set, which gives
        /// each link a fresh one.
        start_id(protocol.start_id): Option<PacketId>,
        /// The retransmission timeout (RTO) until a round trip has been measured. Default: 100 ms.
        initial_rto(protocol.initial_replay_timeout): Duration,
        /// The least RTO; more than 0. Keep it above the time that a lower layer takes to repair a
        /// fault. Default: 100 us.
        min_rto(protocol.min_replay_timeout): Duration,
        /// The greatest RTO; at least `min_rto`. Backoff also stops at a quarter of `give_up_timeout`.
        /// Default: 500 ms.
        max_rto(protocol.max_replay_timeout): Duration,
        /// How long to wait for a payload that another has overtaken, up to 2 s. Default: not set, which
        /// follows the round trip and the reordering that has been seen.
        reorder_window(protocol.reorder_wait): Option<Duration>,
        /// How long a link may wait for its peer without progress before it fails; more than `min_rto`.
        /// A peer that reports a full buffer is waited for without limit. Default: 10 s.
        give_up_timeout(protocol.give_up_timeout): Duration,
        /// The equivalent of `give_up_timeout` for a closing link with nothing left to send; more
        /// than 0. Default: 3 s.
        close_timeout(protocol.close_timeout): Duration,
        /// How long a link may carry no data before it closes; more than 0. If it is not set, idle links
        /// stay open. Default: 30 s.
        idle_timeout(protocol.idle_timeout): Option<Duration>,
        /// The silence after which a link checks that its peer is still there; more than 0. It needs the
        /// extensions. If it is not set, there is no check. Default: 1 s.
        keepalive_interval(protocol.keepalive_interval): Option<Duration>,
        /// The equivalent of TCP's TIME-WAIT: how long to delay a new link to a peer without the
        /// extensions, while frames of the previous link may still be in the network. Default: 600
        /// ms.
        quiet_time(protocol.quiet_time): Duration,
        /// The most packets in flight to the reference module; at least 1. Default: 16.
        reference_window(protocol.reference_window): u16,
        /// The interval between the NACKs that follow data to the reference module; more than 0.
        /// Arriving data stops the module's retransmission timer, and these NACKs restart it.
        /// Default: 100 ms.
        nudge_interval(protocol.nudge_interval): Duration,
        /// How many such NACKs follow the last data. Default: 8.
        nudge_count(protocol.nudge_count): u8,
    }
}

impl Config {
    const DEFAULT: Self = Self {
        protocol: ttpoe::Config::DEFAULT,
        form: Form::Ethernet,
        mac: NO_MAC,
        next_hop: NO_MAC,
        network: Ipv4Addr::new(10, 0, 0, 0),
        prefix_len: 8,
        max_links: 4,
        replay_buffer_len: 16 * 1024,
        receive_buffer_len: 16 * 1024,
    };

    /// Borrowed storage reserves a slot for each link only if that is no more than about half of it.
    const fn slots(&self, buffer_len: usize) -> usize {
        let asked = PacketSlot::count_for(buffer_len);
        let shared = if asked > self.max_links { asked } else { self.max_links };
        shared.saturating_add(self.max_links.saturating_sub(1))
    }

    const fn arena_len(&self) -> usize {
        Arena::len_for::<Endpoint>(&[
            Arena::len_of::<LinkSlot>(self.max_links),
            Arena::len_of::<PacketSlot>(self.slots(self.replay_buffer_len)),
            Arena::len_of::<PacketSlot>(self.slots(self.receive_buffer_len)),
        ])
    }

    /// Checks what must be right before an arena can be sized.
    fn check_sizes(&self) -> Result<(), Status> {
        let fits = |len| len > 0 && self.slots(len) <= MAX_SLOTS;
        let fault = if !(1..=MAX_SLOTS / 2).contains(&self.max_links) {
            "max_links must be from 1 to 8,388,608"
        } else if !fits(self.replay_buffer_len) {
            "replay_buffer_len must hold from 1 to 16,777,216 payloads"
        } else if !fits(self.receive_buffer_len) {
            "receive_buffer_len must hold from 1 to 16,777,216 payloads"
        } else if self.arena_len() > isize::MAX as usize {
            "the buffers must fit the address space"
        } else {
            return Ok(());
        };
        Err(BAD_SETTING.because(fault))
    }

    fn encapsulation(&self) -> Result<Encapsulation, Status> {
        let Self { mac, next_hop, network, prefix_len, .. } = *self;
        Ok(match self.form {
            Form::Ethernet => Encapsulation::Ethernet,
            Form::Gateway => Encapsulation::Gateway,
            Form::Datagram => Encapsulation::Datagram,
            Form::Ipv4 if mac == NO_MAC || next_hop == NO_MAC => {
                return Err(BAD_SETTING.because("mac and next_hop must be set for IPv4"));
            }
            Form::Ipv4 => Encapsulation::Ipv4 { mac, next_hop, network, prefix_len },
        })
    }

    /// It is a function of its own, so that its frame is not on the stack while the config is read.
    #[inline(never)]
    fn build(
        &self,
        node: NodeId,
        boot: BootId,
        arena: &mut Arena,
    ) -> Result<&'static mut Endpoint, Status> {
        let mut protocol = self.protocol;
        protocol.encapsulation = self.encapsulation()?;
        Endpoint::init(arena.place()?, node, boot, protocol, self.storage(arena)?)
            .map_err(|error| BAD_SETTING.because(Renamed(error)))
    }

    /// It is a function of its own, so that no blank slot stays on the stack.
    #[inline(never)]
    fn storage(&self, arena: &mut Arena) -> Result<Borrowed<'static>, Status> {
        Ok(Borrowed {
            links: arena.slice(self.max_links, || LinkSlot::EMPTY)?,
            replay: arena.slice(self.slots(self.replay_buffer_len), || PacketSlot::EMPTY)?,
            receive: arena.slice(self.slots(self.receive_buffer_len), || PacketSlot::EMPTY)?,
        })
    }
}

/// The crate's complaint, with the names that the settings have here.
struct Renamed(ConfigError);

impl fmt::Display for Renamed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rename = |word| match word {
            "min_replay_timeout" => "min_rto",
            "max_replay_timeout" => "max_rto",
            _ => word,
        };
        f.write_str(rename(self.0.field))?;
        self.0.rule.split(' ').try_for_each(|word| write!(f, " {}", rename(word)))
    }
}

functions! {
    //! Building an endpoint.

    /// Fills `config` with the defaults. Pass `sizeof *config` as `size`.
    fn scaleup_ttp_config_default(config[size]: Defaults<Config>) {
        config.set(&Config::DEFAULT);
    }

    /// Gives the length of the arena that an endpoint needs.
    fn scaleup_ttp_endpoint_arena_len(config: Ref<Config>, len: Out<usize>) {
        config.check_sizes()?;
        len.set(&config.arena_len());
    }

    /// Builds an endpoint in `arena`. `node` is its ID, of 24 bits.
    ///
    /// `boot_id` must differ at each start of the node: use a boot counter, a random number or the time.
    /// If it repeats, a frame from before the restart can pass for a new one.
    fn scaleup_ttp_endpoint_init(
        arena[len]: Memory,
        config: Ref<Config>,
        node: In<NodeId>,
        boot_id: In<u64>,
        endpoint: New<Endpoint>,
    ) {
        config.check_sizes()?;
        let boot = BootId(boot_id);
        endpoint.build(arena, config.arena_len(), |arena| config.build(node, boot, arena))?;
    }

    /// Gives the endpoint's own node ID.
    fn scaleup_ttp_endpoint_node(endpoint: Const<Endpoint>, node: Out<NodeId>) {
        node.set(&endpoint.node());
    }
}
