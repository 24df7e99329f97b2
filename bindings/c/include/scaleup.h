/*
 * scaleup.h: the six scaleup crates from C and C++. This file is generated.
 * Licence: MIT OR Apache-2.0.
 *
 * Results.  A function returns SCALEUP_OK, or a negative code for an error. A function that polls
 *           returns SCALEUP_NONE when it has nothing to give. The codes never change.
 * Memory.   The library uses no heap. A machine lives in an arena that you give to its init function,
 *           at any alignment. Keep the arena in place and untouched while you use the machine. There
 *           is nothing to free: stop using the machine, and the arena is yours again. Only the CMIS
 *           emulator and the reader of text dumps differ. They are for hosts, and must be released.
 * Configs.  Fill a config with its default function, and then change what you need. It carries its
 *           size, so that a later library of the same minor version can add a setting.
 * Time.     Times are uint64_t nanoseconds from any fixed origin. The library never reads a clock.
 * Pointers. A null pointer is an error, except for an array of length 0. Any other pointer must be
 *           valid for its length. Memory that a call writes must not overlap its other arguments,
 *           and a machine counts as its whole arena. So copy lent bytes before you pass them back
 *           to the machine that lent them, or the call gives SCALEUP_OVERLAP.
 * Threads.  Machines share nothing. Only one thread or interrupt at a time may use one machine.
 *
 * Every state machine is driven by the same loop. Give it what has arrived with handle_event. Call
 * poll_transmit, recv and poll_output until each gives SCALEUP_NONE. Then sleep until the time from
 * poll_timeout, or until more arrives.
 */

#ifndef SCALEUP_H
#define SCALEUP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of this header. */
#define SCALEUP_VERSION "0.3.0"

/* A constant or a kind that this version of the library has no name for. */
#define SCALEUP_UNKNOWN 0x7fffffff

/* The result of a call. */
typedef int32_t scaleup_status;

/* Bytes that are lent to you. They are valid until the next call that changes their machine. */
typedef struct scaleup_bytes {
    const uint8_t *data;
    size_t len;
} scaleup_bytes;

/* Bytes that are lent to you to fill. They are valid for as long as a scaleup_bytes. */
typedef struct scaleup_bytes_mut {
    uint8_t *data;
    size_t len;
} scaleup_bytes_mut;

/* The version of the library. */
const char *scaleup_version(void);

/* What a status means. It is never null. */
const char *scaleup_status_message(scaleup_status status);

/*
 * The details of this thread's last error, such as the name of a bad setting. The text lasts until
 * the thread's next error. In a build for firmware it is always empty.
 */
const char *scaleup_last_error(void);

/*
 * Firmware must define this function. The library calls it if it meets a fault of its own, and it
 * must not return. On a hosted system it is not used, and the call gives SCALEUP_PANIC.
 */
void scaleup_panic(void);

/* Success. */
#define SCALEUP_OK (0)

/* There is nothing to give now. */
#define SCALEUP_NONE (1)

/* A pointer is null or misaligned. */
#define SCALEUP_NULL_POINTER (-1)

/* The pointer is not to a working machine of this type. */
#define SCALEUP_BAD_HANDLE (-2)

/* The arena is too short. */
#define SCALEUP_SHORT_ARENA (-3)

/* A number is not one of its type's constants. */
#define SCALEUP_BAD_ENUM (-4)

/* A config's size is wrong; start from its defaults. */
#define SCALEUP_BAD_SIZE (-5)

/* A setting is out of range. */
#define SCALEUP_BAD_SETTING (-6)

/* An argument is out of range. */
#define SCALEUP_BAD_ARGUMENT (-7)

/* The buffer is too small, and nothing was consumed. */
#define SCALEUP_BUFFER_TOO_SMALL (-8)

/* There is no room now; drive the machine and try again. */
#define SCALEUP_WOULD_BLOCK (-9)

/* The library met a fault of its own, and the machine must be initialised again. */
#define SCALEUP_PANIC (-10)

/* An argument overlaps what the call changes; copy lent bytes before you pass them back. */
#define SCALEUP_OVERLAP (-11)

/* ============================================================================================== */
/*
 * ttpoe
 *
 * The Tesla Transport Protocol over Ethernet: reliable, ordered payloads over a network that
 * drops frames. It has no authentication or encryption, so use it on trusted networks.
 */

/* The link table is full; try again after the output Writable. */
#define SCALEUP_TTP_TABLE_FULL (-100)

/* The link is closing; try again after its output Closed. */
#define SCALEUP_TTP_LINK_CLOSING (-101)

/* The payload is empty, and the link takes no empty ones. */
#define SCALEUP_TTP_EMPTY_PAYLOAD (-102)

/* The payload is too long. */
#define SCALEUP_TTP_PAYLOAD_TOO_LONG (-103)

/* The peer has no address in this IPv4 network. */
#define SCALEUP_TTP_NO_ADDRESS (-104)

/* The event does not suit the endpoint's encapsulation. */
#define SCALEUP_TTP_WRONG_ENCAPSULATION (-105)

/* The frame is not TTPoE. */
#define SCALEUP_TTP_NOT_TTP (-110)

/* The frame is cut short. */
#define SCALEUP_TTP_TRUNCATED (-111)

/* The frame's length is impossible. */
#define SCALEUP_TTP_BAD_LENGTH (-112)

/* The frame's IPv4 or UDP checksum is wrong. */
#define SCALEUP_TTP_BAD_CHECKSUM (-113)

/* The frame's opcode is not defined. */
#define SCALEUP_TTP_UNKNOWN_OPCODE (-114)

/* The frame's virtual channel is not defined. */
#define SCALEUP_TTP_UNKNOWN_VC (-115)

/* The length of an arena that holds an endpoint with the default settings. */
#define SCALEUP_TTP_ENDPOINT_ARENA_LEN 47104

/* The highest node ID. */
#define SCALEUP_TTP_MAX_NODE 16777215

/* The longest payload that can arrive, in bytes. */
#define SCALEUP_TTP_MAX_PAYLOAD_LEN 1024

/* A buffer of this length holds any frame that an endpoint transmits. */
#define SCALEUP_TTP_MAX_FRAME_LEN 1084

/* A buffer of this length holds any frame at all. The longest go between gateways over IPv6. */
#define SCALEUP_TTP_MAX_TUNNEL_FRAME_LEN 1104

/* Frames are padded to this length. */
#define SCALEUP_TTP_MIN_FRAME_LEN 64

/* A buffer of this length holds any one header of a vectored transmit. */
#define SCALEUP_TTP_MAX_HEADER_LEN 320

/* The most frames in one vectored transmit. */
#define SCALEUP_TTP_MAX_VECTORED_FRAMES 16

/* The length of the transport header, without a piggybacked ACK. */
#define SCALEUP_TTP_HEADER_LEN 18

/* The bytes that a piggybacked ACK adds to a frame. */
#define SCALEUP_TTP_PIGGYBACK_LEN 12

/* The most blocks that are written in one SACK. */
#define SCALEUP_TTP_MAX_SACK_BLOCKS 64

/* The length of a SACK with SCALEUP_TTP_MAX_SACK_BLOCKS blocks. */
#define SCALEUP_TTP_MAX_SACK_LEN 260

/* The EtherType of raw TTPoE. */
#define SCALEUP_TTP_ETHERTYPE 39622

/* The source and destination port of the UDP form. */
#define SCALEUP_TTP_UDP_PORT 420

/* The IP protocol number that is used between gateways. */
#define SCALEUP_TTP_IP_PROTOCOL 146

/* ---------------------------------------------------------------------------------------------- */
/* Building an endpoint. */

/* What an endpoint takes from the wire and gives to it. */
typedef uint32_t scaleup_ttp_encapsulation;
enum {
    /*
     * Raw Ethernet frames. A node's address is 98:ed:5c and then its ID. A link that a peer
     * opens through a gateway is answered through it.
     */
    SCALEUP_TTP_ENCAPSULATION_ETHERNET = 0,
    /* The same, but links that this endpoint opens go through the gateway. */
    SCALEUP_TTP_ENCAPSULATION_GATEWAY = 1,
    /*
     * The contents of UDP datagrams, for an ordinary socket. They carry no node IDs, so you map
     * addresses to node IDs.
     */
    SCALEUP_TTP_ENCAPSULATION_DATAGRAM = 2,
    /*
     * Ethernet frames with IPv4 and UDP headers, for firmware with no IP stack. There is no ARP.
     * Set `mac`, `next_hop`, `network` and `prefix_len`.
     */
    SCALEUP_TTP_ENCAPSULATION_IPV4 = 3
};

typedef struct scaleup_optional_u32 {
    bool is_set;
    uint32_t value;
} scaleup_optional_u32;

typedef struct scaleup_optional_time {
    bool is_set;
    uint64_t value;
} scaleup_optional_time;

/*
 * An endpoint's settings. The defaults suit this library, peers that follow Tesla's
 * specification and Tesla's reference module alike.
 */
typedef struct scaleup_ttp_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* How many links can exist at once; at least 1. Default: 4 in C, and 1024 in Python. */
    size_t max_links;
    /*
     * The bytes for payloads that are not yet acknowledged, which bound the congestion window. A
     * payload of any length takes 1024. It is raised to one payload for each link, and each link
     * after the first adds one more. Default: 16 KiB in C, and 1 MiB in Python.
     */
    size_t replay_buffer_len;
    /*
     * The bytes for payloads that are not yet read, counted as for `replay_buffer_len`. Default:
     * 16 KiB in C, and 1 MiB in Python.
     */
    size_t receive_buffer_len;
    /* The form of frames. Default: raw Ethernet. */
    scaleup_ttp_encapsulation encapsulation;
    /* With IPv4 encapsulation, this node's Ethernet address. It must be set. */
    uint8_t mac[6];
    /* With IPv4 encapsulation, the Ethernet address that every frame goes to. It must be set. */
    uint8_t next_hop[6];
    /*
     * With IPv4 encapsulation, the network of all nodes. A node's ID is the host part of its
     * address. Default: 10.0.0.0.
     */
    uint8_t network[4];
    /* The length of that network's prefix, from 8 to 32. Default: 8. */
    uint8_t prefix_len;
    /* Whether to offer connection tags, close reasons and piggybacked ACKs. Default: true. */
    bool extensions;
    /*
     * Whether to offer, with the extensions, selective retransmission. Other links use
     * go-back-N. Default: true.
     */
    bool sack;
    /*
     * Whether to offer, with the extensions, payloads of no bytes. An empty payload can mark the
     * end of a stream in one direction. Default: false.
     */
    bool empty_payloads;
    /*
     * Whether each link's window follows queueing delay, ECN marks and loss. Otherwise it is the
     * whole replay buffer. Default: true.
     */
    bool congestion_control;
    /*
     * The congestion window at the start and after a long pause, in payloads; at least 2.
     * Default: 2.
     */
    uint16_t initial_window;
    /*
     * The queueing delay that the congestion control always allows. Keep it well under the time
     * in which a switch's port empties its buffer. Default: 300 ns.
     */
    uint64_t target_delay;
    /*
     * The most that is added to `target_delay` because this host handles its timers late, or has
     * a slow wire. Default: 250 us.
     */
    uint64_t max_scheduling_jitter;
    /*
     * A floor for the congestion window, in payloads. It applies while the queueing delay is
     * over `max_scheduling_jitter` and the link meets no loss and no ECN mark. Where the
     * receiver is a process, set it to the size of a batch. Default: 0.
     */
    uint16_t delay_exempt_window;
    /*
     * The longest payload that may be sent, from 1 to 1024 bytes. Payloads of up to 1024 bytes
     * are always accepted. Default: 1008, the reference module's limit.
     */
    size_t max_payload_len;
    /*
     * Sets the share of each buffer that no single link can take; at least 2. With 16, one link
     * leaves a sixteenth of the shared slots free. Default: 16.
     */
    uint16_t reserve_divisor;
    /*
     * The most payloads that one link may have in the replay buffer; at least 1. Default: not
     * set, which leaves it to `reserve_divisor`.
     */
    scaleup_optional_u32 link_replay_limit;
    /*
     * The most payloads that one link may have in the receive buffer. With SACK, ACKs then state
     * a receive window. Default: not set.
     */
    scaleup_optional_u32 link_receive_limit;
    /*
     * A fixed ID for every OPEN, for test benches; not 0xFFFFFFFF. Default: not set, which gives
     * each link a fresh one.
     */
    scaleup_optional_u32 start_id;
    /* The retransmission timeout (RTO) until a round trip has been measured. Default: 100 ms. */
    uint64_t initial_rto;
    /*
     * The least RTO; more than 0. Keep it above the time that a lower layer takes to repair a
     * fault. Default: 100 us.
     */
    uint64_t min_rto;
    /*
     * The greatest RTO; at least `min_rto`. Backoff also stops at a quarter of
     * `give_up_timeout`. Default: 500 ms.
     */
    uint64_t max_rto;
    /*
     * How long to wait for a payload that another has overtaken, up to 2 s. Default: not set,
     * which follows the round trip and the reordering that has been seen.
     */
    scaleup_optional_time reorder_window;
    /*
     * How long a link may wait for its peer without progress before it fails; more than
     * `min_rto`. A peer that reports a full buffer is waited for without limit. Default: 10 s.
     */
    uint64_t give_up_timeout;
    /*
     * The equivalent of `give_up_timeout` for a closing link with nothing left to send; more
     * than 0. Default: 3 s.
     */
    uint64_t close_timeout;
    /*
     * How long a link may carry no data before it closes; more than 0. If it is not set, idle
     * links stay open. Default: 30 s.
     */
    scaleup_optional_time idle_timeout;
    /*
     * The silence after which a link checks that its peer is still there; more than 0. It needs
     * the extensions. If it is not set, there is no check. Default: 1 s.
     */
    scaleup_optional_time keepalive_interval;
    /*
     * The equivalent of TCP's TIME-WAIT: how long to delay a new link to a peer without the
     * extensions, while frames of the previous link may still be in the network. Default: 600
     * ms.
     */
    uint64_t quiet_time;
    /* The most packets in flight to the reference module; at least 1. Default: 16. */
    uint16_t reference_window;
    /*
     * The interval between the NACKs that follow data to the reference module; more than 0.
     * Arriving data stops the module's retransmission timer, and these NACKs restart it.
     * Default: 100 ms.
     */
    uint64_t nudge_interval;
    /* How many such NACKs follow the last data. Default: 8. */
    uint8_t nudge_count;
} scaleup_ttp_config;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_ttp_config_default(scaleup_ttp_config *config, size_t size);

/* Gives the length of the arena that an endpoint needs. */
scaleup_status scaleup_ttp_endpoint_arena_len(const scaleup_ttp_config *config, size_t *len);

/* One node's side of all its links. */
typedef struct scaleup_ttp_endpoint scaleup_ttp_endpoint;

/*
 * Builds an endpoint in `arena`. `node` is its ID, of 24 bits.
 *
 * `boot_id` must differ at each start of the node: use a boot counter, a random number or the
 * time. If it repeats, a frame from before the restart can pass for a new one.
 */
scaleup_status scaleup_ttp_endpoint_init(
    void *arena, size_t len,
    const scaleup_ttp_config *config,
    uint32_t node,
    uint64_t boot_id,
    scaleup_ttp_endpoint **endpoint);

/* Gives the endpoint's own node ID. */
scaleup_status scaleup_ttp_endpoint_node(const scaleup_ttp_endpoint *endpoint, uint32_t *node);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Driving an endpoint. Any order of calls is safe. A time that steps back is counted, and is
 * treated as standing still.
 */

/* The ECN field of an IP header (RFC 3168). Each number is that of the field's two bits. */
typedef uint32_t scaleup_ttp_ecn;
enum {
    /* The sender does not support ECN. */
    SCALEUP_TTP_ECN_NOT_ECT = 0,
    /* ECT(1): the sender supports ECN. */
    SCALEUP_TTP_ECN_ECT1 = 1,
    /* ECT(0): the sender supports ECN. An endpoint sends only this code point. */
    SCALEUP_TTP_ECN_ECT0 = 2,
    /* A switch on the way was congested. */
    SCALEUP_TTP_ECN_CE = 3
};

/* The kinds of scaleup_ttp_event. */
typedef uint32_t scaleup_ttp_event_kind;
enum {
    /*
     * An Ethernet frame has arrived. Its bytes start at the destination address, and have no
     * FCS.
     */
    SCALEUP_TTP_EVENT_FRAME = 0,
    /*
     * A UDP datagram has arrived. Only the encapsulation of that name takes these. Fields: peer,
     * ecn.
     */
    SCALEUP_TTP_EVENT_DATAGRAM = 1,
    /* The time from poll_timeout has come. It is harmless at any other time. */
    SCALEUP_TTP_EVENT_TIMEOUT = 2
};

/* An input to an endpoint. */
typedef struct scaleup_ttp_event {
    /* It says which of the other fields count. */
    scaleup_ttp_event_kind kind;
    /* The node ID to which you map the sender's address. */
    uint32_t peer;
    /* The ECN field of the datagram's IP header, if the socket tells it. */
    scaleup_ttp_ecn ecn;
} scaleup_ttp_event;

/* A virtual channel. Each has its own link to a peer, and its own order. */
typedef uint32_t scaleup_ttp_vc;
enum {
    /* VC 0, for low-priority requests. It is served second. */
    SCALEUP_TTP_VC_LOW_PRIORITY = 0,
    /* VC 1, for high-priority requests. It is served first. */
    SCALEUP_TTP_VC_HIGH_PRIORITY = 1,
    /* VC 2, for bulk data. It is served last. */
    SCALEUP_TTP_VC_DATA = 2
};

/* Names a link. There is at most one for each peer and virtual channel. */
typedef struct scaleup_ttp_link_id {
    /* The ID of the node at the other end, of 24 bits. */
    uint32_t peer;
    /* The virtual channel. */
    scaleup_ttp_vc vc;
} scaleup_ttp_link_id;

/* One payload, exactly as the peer sent it. */
typedef struct scaleup_ttp_message {
    /* The link that it came by. */
    scaleup_ttp_link_id link;
    /* Up to 1024 bytes. It can be empty only with the setting `empty_payloads`. */
    scaleup_bytes payload;
} scaleup_ttp_message;

/* What a poll wrote: one frame, unless a batch was asked for. */
typedef struct scaleup_ttp_transmit {
    /* How many bytes to send. */
    size_t len;
    /*
     * The length of each frame in a batch, but the last may be shorter. For one frame it is
     * `len`.
     */
    size_t stride;
    /* The node that it is for. */
    uint32_t peer;
    /* The ECN field for a socket to put in the datagram's IP header. A frame already has it. */
    scaleup_ttp_ecn ecn;
    /*
     * Whether it may share a segmentation-offload batch with other frames. Tesla's module
     * misreads such batches.
     */
    bool may_batch;
} scaleup_ttp_transmit;

/* A frame in two parts, which go on the wire end to end. */
typedef struct scaleup_ttp_frame_parts {
    /* The headers, which lie in your buffer. */
    scaleup_bytes header;
    /* The data, which lies in the replay buffer. It may be empty. */
    scaleup_bytes data;
} scaleup_ttp_frame_parts;

typedef struct scaleup_ttp_frame_parts_list_16 {
    uint32_t len;
    scaleup_ttp_frame_parts items[16];
} scaleup_ttp_frame_parts_list_16;

/* Why a link ended. */
typedef uint32_t scaleup_ttp_close_reason;
enum {
    /* An application closed the link. */
    SCALEUP_TTP_CLOSE_REASON_FINISHED = 0,
    /* The link carried nothing for `idle_timeout`. */
    SCALEUP_TTP_CLOSE_REASON_IDLE = 1,
    /* The link's place in a full table was needed. */
    SCALEUP_TTP_CLOSE_REASON_EVICTED = 2,
    /* An application aborted the link, or the peer gave up. */
    SCALEUP_TTP_CLOSE_REASON_ABORTED = 3,
    /* A peer without the extensions closed the link, and so gave no reason. */
    SCALEUP_TTP_CLOSE_REASON_UNSTATED = 4,
    /* The link never opened, because the peer's table stayed full. */
    SCALEUP_TTP_CLOSE_REASON_REFUSED = 5,
    /* The link never opened, because the peer did not answer or had never asked for it. */
    SCALEUP_TTP_CLOSE_REASON_UNREACHABLE = 6,
    /* The peer stopped answering, or made no progress. */
    SCALEUP_TTP_CLOSE_REASON_TIMED_OUT = 7,
    /* The peer has restarted, or has forgotten the link. */
    SCALEUP_TTP_CLOSE_REASON_RESET = 8
};

/* A number of payloads, and the bytes in them. */
typedef struct scaleup_ttp_tally {
    /* The payloads. */
    uint64_t packets;
    /* Their bytes. */
    uint64_t bytes;
} scaleup_ttp_tally;

/* What is known of the peer's data when a link ends. */
typedef uint32_t scaleup_ttp_inbound;
enum {
    /* The peer has confirmed that nothing is missing. */
    SCALEUP_TTP_INBOUND_COMPLETE = 0,
    /*
     * The stream is truncated. The peer sent payloads that never arrived, or resumed a stream
     * that began on an earlier link.
     */
    SCALEUP_TTP_INBOUND_CUT_SHORT = 1,
    /* Nothing is known to be missing, but the peer did not confirm it. */
    SCALEUP_TTP_INBOUND_UNKNOWN = 2
};

/*
 * The outcome of a link that has ended. The payloads that were sent on it fall, in order, into
 * `acknowledged`, `in_doubt` and `unsent`.
 */
typedef struct scaleup_ttp_outcome {
    /* Why the link ended. */
    scaleup_ttp_close_reason reason;
    /* Whether the reason is the peer's. */
    bool by_peer;
    /* Whether both ends agreed to close, with nothing known to be lost in either direction. */
    bool is_clean;
    /*
     * Whether this is a clean idle close or eviction. Such a close does not end the
     * application's stream: the next send at either end opens a new link.
     */
    bool is_housekeeping;
    /* Whether every payload reached the peer. The link may still have failed. */
    bool all_acknowledged;
    /* Payloads that reached the peer's receive buffer. */
    scaleup_ttp_tally acknowledged;
    /* Payloads that were transmitted, and may or may not have arrived. */
    scaleup_ttp_tally in_doubt;
    /* Payloads that were never transmitted. */
    scaleup_ttp_tally unsent;
    /* Payloads that came from the peer. */
    scaleup_ttp_tally received;
    /* Whether any of the peer's payloads are missing. */
    scaleup_ttp_inbound inbound;
} scaleup_ttp_outcome;

/* The kinds of scaleup_ttp_output. */
typedef uint32_t scaleup_ttp_output_kind;
enum {
    /* A link has opened, at the request of either end. Fields: link. */
    SCALEUP_TTP_OUTPUT_OPENED = 0,
    /* A link has ended, and all that it received has been read. Fields: link, outcome. */
    SCALEUP_TTP_OUTPUT_CLOSED = 1,
    /* A call that met back-pressure is worth trying again. */
    SCALEUP_TTP_OUTPUT_WRITABLE = 2
};

/* An output of an endpoint. */
typedef struct scaleup_ttp_output {
    /* It says which of the other fields count. */
    scaleup_ttp_output_kind kind;
    /* The link. */
    scaleup_ttp_link_id link;
    /* How it ended. */
    scaleup_ttp_outcome outcome;
} scaleup_ttp_output;

/*
 * Takes in a frame, a datagram or a timeout. A timeout has no bytes. A peer's bad frame is
 * counted in the statistics, and is not an error.
 */
scaleup_status scaleup_ttp_endpoint_handle_event(
    scaleup_ttp_endpoint *endpoint,
    uint64_t now,
    const scaleup_ttp_event *event,
    const uint8_t *bytes, size_t len);

/*
 * As handle_event, but a payload that is next in its link's order may be given at once, with no
 * copy. It points into `bytes`, and will not be given again.
 *
 * SCALEUP_NONE says that the event was handled, and gave no such payload. Other payloads still
 * go to the receive buffer, so recv is needed too.
 */
scaleup_status scaleup_ttp_endpoint_handle_event_in_place(
    scaleup_ttp_endpoint *endpoint,
    uint64_t now,
    const scaleup_ttp_event *event,
    const uint8_t *bytes, size_t len,
    scaleup_ttp_message *message);

/*
 * Writes the next frame. A buffer of SCALEUP_TTP_MAX_FRAME_LEN bytes is always enough. If your
 * device is full, simply stop calling. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_ttp_endpoint_poll_transmit(
    scaleup_ttp_endpoint *endpoint,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_ttp_transmit *transmit);

/*
 * As poll_transmit, but writes up to `max_frames` frames of one link end to end, as UDP
 * segmentation offload takes them. A limit of 0 counts as 1. A peer without the extensions gets
 * one at a time. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_ttp_endpoint_poll_transmit_batch(
    scaleup_ttp_endpoint *endpoint,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    size_t max_frames,
    scaleup_ttp_transmit *transmit);

/*
 * As poll_transmit_batch, for devices that gather. It writes only the headers, and lends the
 * data. It gives at most SCALEUP_TTP_MAX_VECTORED_FRAMES frames.
 *
 * SCALEUP_TTP_MAX_HEADER_LEN bytes are always enough for one frame, and each further one takes
 * up to 72. The lengths in `transmit` count the data too. The data stays in place until the peer
 * has acknowledged it or the link has ended, so let DMA finish before the next handle_event or
 * abort. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_ttp_endpoint_poll_transmit_vectored(
    scaleup_ttp_endpoint *endpoint,
    uint64_t now,
    uint8_t *headers, size_t capacity,
    size_t max_frames,
    scaleup_ttp_transmit *transmit,
    scaleup_ttp_frame_parts_list_16 *frames);

/*
 * Takes the next output. You must poll the outputs, because a link that has ended keeps its
 * place in the table until its output is taken. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_ttp_endpoint_poll_output(
    scaleup_ttp_endpoint *endpoint,
    scaleup_ttp_output *output);

/* Gives the time at which to send the timeout event. It may give SCALEUP_NONE. */
scaleup_status scaleup_ttp_endpoint_poll_timeout(
    const scaleup_ttp_endpoint *endpoint,
    uint64_t *deadline);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Sending and receiving payloads. Links open on a send, close when they are idle, and are
 * evicted when the table is full, so open and close are optional.
 */

/*
 * Copies one payload into the replay buffer, and opens the link if need be. The peer receives it
 * once, whole and in order, or else the link's outcome counts it as in doubt or unsent.
 *
 * SCALEUP_WOULD_BLOCK, SCALEUP_TTP_TABLE_FULL and SCALEUP_TTP_LINK_CLOSING are back-pressure:
 * try again after SCALEUP_TTP_OUTPUT_WRITABLE.
 */
scaleup_status scaleup_ttp_endpoint_send(
    scaleup_ttp_endpoint *endpoint,
    const scaleup_ttp_link_id *link,
    const uint8_t *payload, size_t len);

/* As send, for one payload that is `head` and then `tail`. */
scaleup_status scaleup_ttp_endpoint_send_vectored(
    scaleup_ttp_endpoint *endpoint,
    const scaleup_ttp_link_id *link,
    const uint8_t *head, size_t head_len,
    const uint8_t *tail, size_t tail_len);

/*
 * Lends the slot of the replay buffer that the link's next payload takes, so that you can write
 * it in place. The slot has `max_payload_len` bytes, which hold old payloads. It fails as send
 * does.
 *
 * Fill the slot, set its `len`, and pass it to send_commit, with no other call on this endpoint
 * between. To send nothing, do not commit it. The link opens even then.
 */
scaleup_status scaleup_ttp_endpoint_send_reserve(
    scaleup_ttp_endpoint *endpoint,
    const scaleup_ttp_link_id *link,
    scaleup_bytes_mut *slot);

/*
 * Sends the payload in a slot from send_reserve. It must not be empty, and no other call on this
 * endpoint may have come between.
 */
scaleup_status scaleup_ttp_endpoint_send_commit(
    scaleup_ttp_endpoint *endpoint,
    const scaleup_ttp_link_id *link,
    const scaleup_bytes_mut *slot);

/*
 * Lends the next payload from any link: VC 1 first, then 0, then 2, with links taking turns. It
 * may give SCALEUP_NONE.
 */
scaleup_status scaleup_ttp_endpoint_recv(
    scaleup_ttp_endpoint *endpoint,
    scaleup_ttp_message *message);

/*
 * Lends the next payload from one link. A link that is left unread holds back only its own peer.
 * It may give SCALEUP_NONE.
 */
scaleup_status scaleup_ttp_endpoint_recv_from(
    scaleup_ttp_endpoint *endpoint,
    const scaleup_ttp_link_id *link,
    scaleup_bytes *payload);

/* Opens a link ahead of its first payload. It does nothing if the link is open or opening. */
scaleup_status scaleup_ttp_endpoint_open(
    scaleup_ttp_endpoint *endpoint,
    const scaleup_ttp_link_id *link);

/*
 * Closes both directions of a link, once all that either end has queued is acknowledged.
 * SCALEUP_NONE says that there is no such link, and so no output to wait for.
 */
scaleup_status scaleup_ttp_endpoint_close(
    scaleup_ttp_endpoint *endpoint,
    const scaleup_ttp_link_id *link);

/*
 * Ends a link now, and drops what it had yet to deliver. What it has received can still be read.
 * SCALEUP_NONE says that there is no such link, and so no output to wait for.
 */
scaleup_status scaleup_ttp_endpoint_abort(
    scaleup_ttp_endpoint *endpoint,
    const scaleup_ttp_link_id *link);

/*
 * Names a link that has payloads to read, so that a driver can wake only its reader. A link is
 * named once, and again only when more has arrived. You need not call it. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_ttp_endpoint_poll_readable(
    scaleup_ttp_endpoint *endpoint,
    scaleup_ttp_link_id *link);

/*
 * Names a link that was refused with SCALEUP_WOULD_BLOCK, and now has room. A link that ends may
 * not be named, so wake its writer on its output too. You need not call it. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_ttp_endpoint_poll_writable(
    scaleup_ttp_endpoint *endpoint,
    scaleup_ttp_link_id *link);

/* ---------------------------------------------------------------------------------------------- */
/* An endpoint's counters and links. */

/* Received frames that were of no use, by cause. */
typedef struct scaleup_ttp_dropped {
    /* Not TTPoE. */
    uint64_t not_ttp;
    /* Shorter than its headers or its stated length. */
    uint64_t truncated;
    /* An impossible length, or a PAYLOAD with no data on a link that takes none. */
    uint64_t bad_length;
    /* A wrong IPv4 or UDP checksum. */
    uint64_t bad_checksum;
    /* An undefined opcode. */
    uint64_t unknown_opcode;
    /* An undefined virtual channel. */
    uint64_t unknown_vc;
    /* For another node, or in another form than the endpoint's. */
    uint64_t misaddressed;
    /* For a link that does not exist, or with a tag or IDs that do not fit the one that does. */
    uint64_t stale;
    /* A payload that had been accepted before. */
    uint64_t duplicate;
    /* A payload that came after a gap, and was not kept. */
    uint64_t out_of_order;
    /* A payload for which the receive buffer had no room. */
    uint64_t buffer_full;
    /* An OPEN for which the table had no room. */
    uint64_t table_full;
} scaleup_ttp_dropped;

/* An endpoint's counters, over all links past and present. */
typedef struct scaleup_ttp_stats {
    /* Frames transmitted, of every kind. */
    uint64_t frames_sent;
    /* Of those, the retransmissions. */
    uint64_t retransmissions;
    /* Frames handed in, good or bad. */
    uint64_t frames_received;
    /* Of those, the ones that were of no use. */
    scaleup_ttp_dropped dropped;
    /* Times that an RTO expired. */
    uint64_t timeouts;
    /* Links that opened. */
    uint64_t links_opened;
    /* Links that ended, whether or not they had opened. */
    uint64_t links_closed;
    /* Links that were asked to close to make room. */
    uint64_t links_evicted;
    /*
     * Replies that were dropped because the queue of replies was full. The peer gets a reply
     * when it repeats its frame.
     */
    uint64_t replies_skipped;
    /* Calls whose time was earlier than a previous one's. */
    uint64_t time_steps_back;
} scaleup_ttp_stats;

/* The specification's six states of a link. */
typedef uint32_t scaleup_ttp_state;
enum {
    /* The link has ended. */
    SCALEUP_TTP_STATE_CLOSED = 0,
    /* Our OPEN awaits its answer. */
    SCALEUP_TTP_STATE_OPEN_SENT = 1,
    /* The peer's OPEN awaits our answer. */
    SCALEUP_TTP_STATE_OPEN_RECEIVED = 2,
    /* Data flows. */
    SCALEUP_TTP_STATE_OPEN = 3,
    /* Our CLOSE awaits its answer. */
    SCALEUP_TTP_STATE_CLOSE_SENT = 4,
    /* The peer's CLOSE awaits data that is still on its way. */
    SCALEUP_TTP_STATE_CLOSE_RECEIVED = 5
};

/* Which variant of the protocol a peer speaks, as told from its frames. */
typedef uint32_t scaleup_ttp_dialect;
enum {
    /* Its frames do not tell yet. */
    SCALEUP_TTP_DIALECT_UNKNOWN = 0,
    /* Tesla's specification. */
    SCALEUP_TTP_DIALECT_SPECIFICATION = 1,
    /* Tesla's reference module for Linux. */
    SCALEUP_TTP_DIALECT_REFERENCE = 2,
    /* The specification with this library's extensions. */
    SCALEUP_TTP_DIALECT_EXTENDED = 3
};

typedef struct scaleup_optional_u16 {
    bool is_set;
    uint16_t value;
} scaleup_optional_u16;

/* One link's state and counters. */
typedef struct scaleup_ttp_link_stats {
    /* Where the link is in its life. */
    scaleup_ttp_state state;
    /* What the peer speaks. */
    scaleup_ttp_dialect dialect;
    /* Whether both ends have offered selective retransmission. */
    bool sack;
    /* Whether both ends have offered empty payloads. */
    bool empty_payloads;
    /* The congestion window in payloads, rounded up. It is not set if the window is fixed. */
    scaleup_optional_u16 cwnd;
    /* The smoothed round-trip time, once it has been measured. */
    scaleup_optional_time srtt;
    /* The present retransmission timeout, with backoff. */
    uint64_t rto;
    /* Payloads that reached the peer's receive buffer. */
    scaleup_ttp_tally acknowledged;
    /* Payloads that were transmitted, and are not yet acknowledged. */
    scaleup_ttp_tally in_flight;
    /* Payloads that wait for their first transmission. */
    scaleup_ttp_tally unsent;
    /* Payloads that were accepted from the peer. */
    scaleup_ttp_tally received;
    /* Of those, how many wait to be read. */
    size_t unread;
    /* Transmissions of a payload after its first. */
    uint64_t retransmissions;
    /* Times that the RTO expired. */
    uint64_t timeouts;
    /* Arriving payloads that were repeated, out of order, or refused for lack of room. */
    uint64_t discarded;
} scaleup_ttp_link_stats;

typedef struct scaleup_ttp_link_id_list_32 {
    uint32_t len;
    scaleup_ttp_link_id items[32];
} scaleup_ttp_link_id_list_32;

/* Gives the endpoint's counters. */
scaleup_status scaleup_ttp_endpoint_stats(
    const scaleup_ttp_endpoint *endpoint,
    scaleup_ttp_stats *stats);

/*
 * Gives a link's state and counters, until its SCALEUP_TTP_OUTPUT_CLOSED is polled. SCALEUP_NONE
 * says that there is no such link.
 */
scaleup_status scaleup_ttp_endpoint_link_stats(
    const scaleup_ttp_endpoint *endpoint,
    const scaleup_ttp_link_id *link,
    scaleup_ttp_link_stats *stats);

/*
 * Lists up to 32 of the links in the table, after the first `skip`. To list all, add each list's
 * length to `skip` until you get SCALEUP_NONE. The order holds until a call changes the
 * endpoint.
 */
scaleup_status scaleup_ttp_endpoint_links(
    const scaleup_ttp_endpoint *endpoint,
    size_t skip,
    scaleup_ttp_link_id_list_32 *links);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Packets, for sniffers and test benches. A packet is the transport header with its payload,
 * which is what a UDP socket carries. These functions need no endpoint.
 */

/* What a packet is for. Each number is that on the wire. */
typedef uint32_t scaleup_ttp_opcode;
enum {
    /* Asks for a link. The sender's data begins after TxID. */
    SCALEUP_TTP_OPCODE_OPEN = 0,
    /* Grants the OPEN in RxID. The sender's data begins at TxID. */
    SCALEUP_TTP_OPCODE_OPEN_ACK = 1,
    /* Refuses the OPEN in RxID, because the table is full. */
    SCALEUP_TTP_OPCODE_OPEN_NACK = 2,
    /* Ends a link. TxID follows the sender's last payload, and RxID is the last one it accepted. */
    SCALEUP_TTP_OPCODE_CLOSE = 3,
    /* Grants the CLOSE in RxID. */
    SCALEUP_TTP_OPCODE_CLOSE_ACK = 4,
    /* Defers the CLOSE in RxID until the sender's data up to TxID has arrived. */
    SCALEUP_TTP_OPCODE_CLOSE_NACK = 5,
    /* Carries data, numbered by TxID. */
    SCALEUP_TTP_OPCODE_PAYLOAD = 6,
    /* Confirms the payload in RxID. */
    SCALEUP_TTP_OPCODE_ACK = 7,
    /* Asks for a retransmission from RxID. */
    SCALEUP_TTP_OPCODE_NACK = 8,
    /* Refuses a payload for lack of room. */
    SCALEUP_TTP_OPCODE_NACK_FULL = 9,
    /* Refuses the payload in RxID for lack of a link. */
    SCALEUP_TTP_OPCODE_NACK_NO_LINK = 10
};

typedef struct scaleup_optional_u64 {
    bool is_set;
    uint64_t value;
} scaleup_optional_u64;

/* An ACK that is piggybacked on a PAYLOAD. It says that the receiver holds nothing after a gap. */
typedef struct scaleup_ttp_piggyback {
    /* The last ID accepted, as in an ACK's RxID. */
    uint32_t id;
    /* The newest serial number seen, as in an ACK's TxID. */
    uint32_t serial;
    /* How many payloads have come with the ECN mark CE, in a count that wraps. */
    uint16_t marks;
    /*
     * The receive window in payloads, if one is stated. The wire rounds it down by up to an
     * eighth, and keeps it from 1 to 61,440.
     */
    scaleup_optional_u32 window;
} scaleup_ttp_piggyback;

typedef struct scaleup_optional_ttp_piggyback {
    bool is_set;
    scaleup_ttp_piggyback value;
} scaleup_optional_ttp_piggyback;

/* The transport header. */
typedef struct scaleup_ttp_header {
    /* What the packet is for, which also gives the IDs their meaning. */
    scaleup_ttp_opcode opcode;
    /* The virtual channel. */
    scaleup_ttp_vc vc;
    /* An ID of the sender's. IDs wrap. */
    uint32_t tx_id;
    /* An ID of the receiver's. */
    uint32_t rx_id;
    /*
     * The connection's tag, of 48 bits: the XOR of both ends' nonces. Trust it only after an
     * offer, since the reference module leaves old memory in these bytes.
     */
    scaleup_optional_u64 tag;
    /* A piggybacked ACK. It is written only in a PAYLOAD that has a tag. */
    scaleup_optional_ttp_piggyback ack;
} scaleup_ttp_header;

/*
 * Parses the contents of a UDP datagram. The payload points into `datagram`. It is the data of a
 * PAYLOAD, and otherwise nothing, padding or an extension.
 */
scaleup_status scaleup_ttp_packet_parse(
    const uint8_t *datagram, size_t len,
    scaleup_ttp_header *header,
    scaleup_bytes *payload);

/*
 * Writes the contents of a UDP datagram, and gives its length. A control packet is padded to 22
 * bytes.
 */
scaleup_status scaleup_ttp_packet_emit(
    const scaleup_ttp_header *header,
    const uint8_t *payload, size_t payload_len,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* ---------------------------------------------------------------------------------------------- */
/* Whole Ethernet frames in any of the protocol's forms. These functions need no endpoint. */

/* The kinds of scaleup_ttp_tunnel. */
typedef uint32_t scaleup_ttp_tunnel_kind;
enum {
    /* Over IPv4. Fields: source_v4, destination_v4. */
    SCALEUP_TTP_TUNNEL_V4 = 0,
    /*
     * Over IPv6. No capture of this form was available to check against. Fields: source_v6,
     * destination_v6.
     */
    SCALEUP_TTP_TUNNEL_V6 = 1
};

/* The addresses of two gateways. */
typedef struct scaleup_ttp_tunnel {
    /* It says which of the other fields count. */
    scaleup_ttp_tunnel_kind kind;
    /* The sending gateway. */
    uint8_t source_v4[4];
    /* The receiving gateway. */
    uint8_t destination_v4[4];
    /* The sending gateway. */
    uint8_t source_v6[16];
    /* The receiving gateway. */
    uint8_t destination_v6[16];
} scaleup_ttp_tunnel;

/* What gateways tell each other. Each number is that on the wire. */
typedef uint32_t scaleup_ttp_gateway_notice;
enum {
    /* The subject is a node on the sender's segment. */
    SCALEUP_TTP_GATEWAY_NOTICE_NODE_PRESENT = 4,
    /* The subject has left the sender's segment. */
    SCALEUP_TTP_GATEWAY_NOTICE_NODE_GONE = 5,
    /* The subject is the sender itself. */
    SCALEUP_TTP_GATEWAY_NOTICE_GATEWAY = 6
};

/* The kinds of scaleup_ttp_body. */
typedef uint32_t scaleup_ttp_body_kind;
enum {
    /* Link traffic directly over Ethernet. Fields: source, destination, via_gateway, header. */
    SCALEUP_TTP_BODY_RAW = 0,
    /*
     * Link traffic over UDP and IPv4. The host part of an address is the node ID. Fields:
     * source_ip, destination_ip, ecn, header.
     */
    SCALEUP_TTP_BODY_UDP = 1,
    /* Link traffic between two gateways. Fields: tunnel, source, destination, header. */
    SCALEUP_TTP_BODY_TUNNELLED = 2,
    /*
     * A gateway announces itself to the nodes of its segment, at the group 9b:ed:5c:ff:ff:ff.
     * Fields: subject, zone.
     */
    SCALEUP_TTP_BODY_ADVERT = 3,
    /*
     * A node answers an advert. Without that, the gateway does not forward for it. Fields:
     * source.
     */
    SCALEUP_TTP_BODY_ADVERT_ANSWER = 4,
    /* One gateway informs another. Fields: tunnel, notice, subject, zone. */
    SCALEUP_TTP_BODY_GATEWAY_CONTROL = 5
};

/* What a frame carries. */
typedef struct scaleup_ttp_body {
    /* It says which of the other fields count. */
    scaleup_ttp_body_kind kind;
    /*
     * The sending node. In a raw frame with no gateway, receivers go by the Ethernet address
     * instead.
     */
    uint32_t source;
    /* The receiving node. */
    uint32_t destination;
    /* Whether the frame goes to a gateway or comes from one. */
    bool via_gateway;
    /* The transport header. */
    scaleup_ttp_header header;
    /* The sending node's address. */
    uint8_t source_ip[4];
    /* The receiving node's address. */
    uint8_t destination_ip[4];
    /* The ECN field of the IP header. */
    scaleup_ttp_ecn ecn;
    /* The gateways' addresses. */
    scaleup_ttp_tunnel tunnel;
    /* What is said. */
    scaleup_ttp_gateway_notice notice;
    /* The Ethernet address of the node or gateway that the frame tells of. */
    uint8_t subject[6];
    /* The sending gateway's zone. */
    uint8_t zone;
} scaleup_ttp_body;

/* All of an Ethernet frame of TTPoE but its payload and its FCS. */
typedef struct scaleup_ttp_frame {
    /* The Ethernet address of the station that sent it: a node, a gateway or a router. */
    uint8_t source[6];
    /* The Ethernet address of the station that is to receive it. */
    uint8_t destination[6];
    /* What it carries. */
    scaleup_ttp_body body;
} scaleup_ttp_frame;

/*
 * Parses a frame, and checks any IPv4 and UDP checksums. The payload points into `bytes`. It is
 * empty for a body with no transport header.
 */
scaleup_status scaleup_ttp_frame_parse(
    const uint8_t *bytes, size_t len,
    scaleup_ttp_frame *frame,
    scaleup_bytes *payload);

/*
 * Writes a frame, padded to SCALEUP_TTP_MIN_FRAME_LEN, and gives its length. A body with no
 * transport header takes no payload.
 */
scaleup_status scaleup_ttp_frame_emit(
    const scaleup_ttp_frame *frame,
    const uint8_t *payload, size_t payload_len,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* Gives a node's address in the raw Ethernet form: 98:ed:5c, and then its ID. */
scaleup_status scaleup_ttp_mac_of_node(uint32_t node, uint8_t mac[6]);

/* Gives the node that the last three bytes of an Ethernet address name. */
scaleup_status scaleup_ttp_node_of_mac(const uint8_t mac[6], uint32_t *node);

/* ---------------------------------------------------------------------------------------------- */
/* The payloads of control packets, on links that have the extensions. */

/* The payload of an OPEN or OPEN_ACK that offers the extensions. */
typedef struct scaleup_ttp_offer {
    /* The sender's half of the connection's tag, of 48 bits. It is fresh for each connection. */
    uint64_t nonce;
    /* Whether it offers selective retransmission. */
    bool sack;
    /* Whether it takes piggybacked ACKs. */
    bool piggyback;
    /*
     * Whether an idle close or an eviction hands the payloads in flight over to the next
     * connection.
     */
    bool handover;
    /* Whether it takes a PAYLOAD with no data. */
    bool empty_payloads;
} scaleup_ttp_offer;

/* Why a link closes. It is the payload of a tagged CLOSE or CLOSE_ACK. */
typedef uint32_t scaleup_ttp_close_notice;
enum {
    /* The application has sent all that it had. */
    SCALEUP_TTP_CLOSE_NOTICE_FINISHED = 1,
    /* The link carried nothing for too long. */
    SCALEUP_TTP_CLOSE_NOTICE_IDLE = 2,
    /* The link's place in the table is needed. */
    SCALEUP_TTP_CLOSE_NOTICE_EVICTED = 3,
    /* The link is already gone, whatever was undelivered. */
    SCALEUP_TTP_CLOSE_NOTICE_ABORTED = 4
};

/*
 * A selective acknowledgement, without its blocks. It is the payload of an ACK, NACK or
 * NACK_FULL once both ends have offered that.
 */
typedef struct scaleup_ttp_sack {
    /* How many payloads have come with the ECN mark CE, in a count that wraps. */
    uint16_t marks;
    /* Whether the receiver holds nothing after the last block. */
    bool is_complete;
    /* The receive window in payloads, if one is stated. */
    scaleup_optional_u32 window;
} scaleup_ttp_sack;

/* A run of payloads that the receiver holds. They are counted from the first one that it lacks. */
typedef struct scaleup_ttp_sack_block {
    /* The first payload of the run. */
    uint16_t start;
    /* The one after its last. */
    uint16_t end;
} scaleup_ttp_sack_block;

typedef struct scaleup_ttp_sack_block_list_255 {
    uint32_t len;
    scaleup_ttp_sack_block items[255];
} scaleup_ttp_sack_block_list_255;

typedef struct scaleup_u8_list_260 {
    uint32_t len;
    uint8_t items[260];
} scaleup_u8_list_260;

/* Reads the payload of an OPEN or OPEN_ACK. SCALEUP_NONE says that it is no offer. */
scaleup_status scaleup_ttp_offer_parse(
    const uint8_t *payload, size_t len,
    scaleup_ttp_offer *offer);

/* Writes an offer as a payload. */
scaleup_status scaleup_ttp_offer_emit(const scaleup_ttp_offer *offer, uint8_t payload[12]);

/* Reads the payload of a CLOSE or CLOSE_ACK. Padding and unknown values give SCALEUP_NONE. */
scaleup_status scaleup_ttp_close_notice_parse(
    const uint8_t *payload, size_t len,
    scaleup_ttp_close_notice *notice);

/* Writes a close notice as a payload. */
scaleup_status scaleup_ttp_close_notice_emit(scaleup_ttp_close_notice notice, uint8_t payload[4]);

/*
 * Reads a SACK. No payload, or padding, has no marks and no blocks. One that is cut short is not
 * complete.
 */
scaleup_status scaleup_ttp_sack_parse(
    const uint8_t *payload, size_t len,
    scaleup_ttp_sack *sack,
    scaleup_ttp_sack_block_list_255 *blocks);

/*
 * Writes a SACK as a payload. A `window` of 0 states none, and any other is rounded down by up
 * to an eighth. With over SCALEUP_TTP_MAX_SACK_BLOCKS blocks, it lists the first and is not
 * complete.
 */
scaleup_status scaleup_ttp_sack_emit(
    uint16_t marks,
    uint32_t window,
    const scaleup_ttp_sack_block *blocks, size_t count,
    scaleup_u8_list_260 *payload);

/* ============================================================================================== */
/*
 * rm
 *
 * Reflective memory. A write to one node's memory appears in every other node's copy. There is
 * no authentication, so use it on trusted links.
 */

/* The node is not yet in sync; try again after the output Writable. */
#define SCALEUP_RM_JOINING (-200)

/* The memory is catching up; try again once the node is in sync. */
#define SCALEUP_RM_CATCHING_UP (-201)

/* The bytes reach past the end of the memory. */
#define SCALEUP_RM_OUT_OF_RANGE (-202)

/* The region belongs to another node. */
#define SCALEUP_RM_NOT_OWNER (-203)

/* The write crosses the edge of a region. */
#define SCALEUP_RM_CROSSES_REGIONS (-204)

/* It is too long for the transmit queue or the wire format. */
#define SCALEUP_RM_TOO_LONG (-205)

/* An event cannot be sent to its sender. */
#define SCALEUP_RM_TO_SELF (-206)

/* The port does not exist. */
#define SCALEUP_RM_NO_SUCH_PORT (-207)

/* The frame's length is wrong. */
#define SCALEUP_RM_BAD_LENGTH (-220)

/* The frame's CRC is wrong. */
#define SCALEUP_RM_BAD_CRC (-221)

/* The frame is of an unknown kind. */
#define SCALEUP_RM_UNKNOWN_KIND (-222)

/* A frame's body or one of its items is malformed. */
#define SCALEUP_RM_MALFORMED (-223)

/* The frame is a beacon of another version of the wire format. */
#define SCALEUP_RM_OTHER_FORMAT (-224)

/*
 * The length of an arena that holds a node with the default settings, no regions, and up to 64
 * KiB of memory. Most of it is for log_frames and early_frames, so a small device lowers those.
 */
#define SCALEUP_RM_NODE_ARENA_LEN 7191552

/*
 * The length of an arena that holds a hub with the default settings. Most of it is for
 * queue_frames.
 */
#define SCALEUP_RM_HUB_ARENA_LEN 5004288

/* The longest frame, in bytes. A buffer for poll_transmit must hold this many. */
#define SCALEUP_RM_MAX_FRAME_LEN 1200

/* The longest write that is sure to fit one frame, in bytes. */
#define SCALEUP_RM_MAX_WHOLE_WRITE 1024

/* The longest write that every reader sees whole, in bytes. A transaction can be longer. */
#define SCALEUP_RM_MAX_ATOMIC_WRITE 65536

/* How many network events of each kind can wait at a node. */
#define SCALEUP_RM_EVENT_QUEUE_LEN 127

/* The size of the memory and the edges of its regions are multiples of this many bytes. */
#define SCALEUP_RM_WORD_LEN 8

/* The most bytes in a block of shared memory. */
#define SCALEUP_RM_SHARED_BLOCK_LEN 256

/* The most bytes in a block of a region. */
#define SCALEUP_RM_OWNED_BLOCK_LEN 1024

/* ---------------------------------------------------------------------------------------------- */
/* Building a node of reflective memory. */

/* How a node is cabled. */
typedef uint32_t scaleup_rm_topology;
enum {
    /* To a hub, or straight to one other node. */
    SCALEUP_RM_TOPOLOGY_STAR = 0,
    /* To two hubs, on ports 0 and 1. Each frame goes to both, and the second copy is dropped. */
    SCALEUP_RM_TOPOLOGY_DUAL = 1,
    /* From the node before and to the node after, both on port 0. It passes on others' frames. */
    SCALEUP_RM_TOPOLOGY_RING = 2
};

/* A node's settings. The timers should be the same at every node. */
typedef struct scaleup_rm_node_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* This node's ID. Each node on a network needs its own. */
    uint8_t id;
    /* The bytes of memory: a multiple of 8, from 4 KiB to 256 MiB. */
    size_t memory_size;
    /* How it is cabled. Default: a star. */
    scaleup_rm_topology topology;
    /* Every node's ID is under this. Up to 256, the default. */
    size_t nodes;
    /*
     * How many of its own frames the node keeps, to send and to retransmit. Like the next two,
     * it is a power of two up to 65,536, and each frame takes about 1,220 bytes. Default: 4,096.
     */
    size_t log_frames;
    /*
     * The reorder buffer: how many frames the node holds that came after a lost frame, or whose
     * transaction is not yet complete. Default: 1,024.
     */
    size_t early_frames;
    /*
     * How many frames wait to be passed on in a ring, or for the slower of two hubs. Default:
     * 256.
     */
    size_t relay_frames;
    /*
     * How many frames all writers together may have unacknowledged, from 2 to 65,536. It should
     * be the same at every node, and at most a quarter of a hub's queue_frames. Default: 512.
     */
    size_t window_frames;
    /*
     * The stalled-reader timeout: how long a writer keeps frames for a reader that makes no
     * progress, even if that blocks writes. A value under four repair intervals counts as four.
     * Default: 25 ms.
     */
    uint64_t keep_for;
    /*
     * How long to wait for a retransmission. It should be over the longest round trip of an idle
     * network. Default: 0.5 ms.
     */
    uint64_t repair_interval;
    /*
     * The heartbeat interval: how often the node sends a beacon. At least repair_interval.
     * Default: 10 ms.
     */
    uint64_t beacon_interval;
    /*
     * The peer timeout. A node or a port that is not heard for this long is silent. A node
     * listens for twice as long before it is first in sync. At least four beacon intervals.
     * Default: 100 ms.
     */
    uint64_t silent_after;
} scaleup_rm_node_config;

/*
 * A region: bytes that only one node may write. Their write timestamps (stamps) take 17% of
 * their size. All other memory is shared: any node may write it, and its stamps take twice its
 * size.
 */
typedef struct scaleup_rm_region {
    /* The first address, a multiple of 8. */
    size_t start;
    /* How many bytes, a multiple of 8. */
    size_t len;
    /* The ID of the node that writes there. */
    uint8_t owner;
} scaleup_rm_region;

/* Fills `config` with the defaults, which suit a card. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_rm_node_config_default(
    scaleup_rm_node_config *config, size_t size,
    uint8_t id,
    size_t memory_size);

/*
 * Fills `config` with the defaults for a process under an operating system, which may be
 * descheduled: repair_interval is 5 ms, and keep_for 50 ms.
 */
scaleup_status scaleup_rm_node_config_hosted(
    scaleup_rm_node_config *config, size_t size,
    uint8_t id,
    size_t memory_size);

/* Checks the settings and the regions, and gives the length of the arena that a node needs. */
scaleup_status scaleup_rm_node_arena_len(
    const scaleup_rm_node_config *config,
    const scaleup_rm_region *regions, size_t region_count,
    size_t *len);

/* One mirror of the memory. */
typedef struct scaleup_rm_node scaleup_rm_node;

/*
 * Builds a node in `arena`. Its memory lies there too, and starts as zeros. There may be up to
 * 1,024 regions, in order of address and the same at every node, and they are copied. `boot_id`
 * must differ at each start and between nodes, so use a random number.
 */
scaleup_status scaleup_rm_node_init(
    void *arena, size_t len,
    const scaleup_rm_node_config *config,
    const scaleup_rm_region *regions, size_t region_count,
    uint64_t boot_id,
    scaleup_rm_node **node);

/* ---------------------------------------------------------------------------------------------- */
/* Driving a node of reflective memory. */

/* The kinds of scaleup_rm_node_event. */
typedef uint32_t scaleup_rm_node_event_kind;
enum {
    /* A frame has come in. It may be damaged or padded. Fields: port. */
    SCALEUP_RM_NODE_EVENT_FRAME = 0,
    /* The time that poll_timeout gave has come. */
    SCALEUP_RM_NODE_EVENT_TIMEOUT = 1
};

/* An input to a node. */
typedef struct scaleup_rm_node_event {
    /* It says which of the other fields count. */
    scaleup_rm_node_event_kind kind;
    /* The port: 0, or with two hubs 0 or 1. */
    uint16_t port;
} scaleup_rm_node_event;

/* What poll_transmit wrote: one frame. */
typedef struct scaleup_rm_transmit {
    /* How many bytes of the buffer to send. */
    size_t len;
} scaleup_rm_transmit;

/* The kinds of scaleup_rm_barrier_failure. */
typedef uint32_t scaleup_rm_barrier_failure_kind;
enum {
    /* This node hears nothing. */
    SCALEUP_RM_BARRIER_FAILURE_DISCONNECTED = 0,
    /* This node hears other nodes, but none of them hears this node. */
    SCALEUP_RM_BARRIER_FAILURE_UNHEARD = 1,
    /* This node ignores a writer that has a duplicate ID, or other settings. */
    SCALEUP_RM_BARRIER_FAILURE_CONFLICT = 2,
    /* This node is still copying from other mirrors. */
    SCALEUP_RM_BARRIER_FAILURE_CATCHING_UP = 3,
    /* This node and another do not yet have each other's writes. Fields: node. */
    SCALEUP_RM_BARRIER_FAILURE_UNANSWERED = 4
};

/* Why a barrier has not passed. */
typedef struct scaleup_rm_barrier_failure {
    /* It says which of the other fields count. */
    scaleup_rm_barrier_failure_kind kind;
    /* The other node's ID. */
    uint8_t node;
} scaleup_rm_barrier_failure;

/* The kinds of scaleup_rm_node_output. */
typedef uint32_t scaleup_rm_node_output_kind;
enum {
    /* The node has come into sync. */
    SCALEUP_RM_NODE_OUTPUT_SYNCED = 0,
    /* The node is no longer in sync. */
    SCALEUP_RM_NODE_OUTPUT_UNSYNCED = 1,
    /* A port hears a hub or a node. In a ring, this node's frames come back. Fields: port. */
    SCALEUP_RM_NODE_OUTPUT_UP = 2,
    /*
     * A port no longer hears a hub or a node. In a ring, this node's frames no longer come back.
     * Fields: port.
     */
    SCALEUP_RM_NODE_OUTPUT_DOWN = 3,
    /* A node is heard for the first time, or again. Fields: node. */
    SCALEUP_RM_NODE_OUTPUT_JOINED = 4,
    /*
     * Peer timeout: a node is no longer heard. A node that restarts is reported as Silent, and
     * then as Joined. Fields: node.
     */
    SCALEUP_RM_NODE_OUTPUT_SILENT = 5,
    /*
     * One-way link: this node hears the peer, but the peer does not hear this node. Writes and
     * barriers do not wait for the peer. Fields: node.
     */
    SCALEUP_RM_NODE_OUTPUT_DEAF = 6,
    /*
     * Two nodes have this ID, which may be this node's own. The first to be heard is followed.
     * Fields: node.
     */
    SCALEUP_RM_NODE_OUTPUT_DUPLICATE_ID = 7,
    /*
     * Configuration mismatch. If the peer has another size of memory, the two nodes mirror the
     * part that both have. They ignore each other if their regions or wire formats differ, or if
     * the ID of one is not under the other's setting `nodes`. Fields: node.
     */
    SCALEUP_RM_NODE_OUTPUT_MISMATCH = 8,
    /*
     * A node's write was out of range, or in a region that is not its own. It was not applied.
     * Fields: node.
     */
    SCALEUP_RM_NODE_OUTPUT_REFUSED = 9,
    /*
     * Stream gap: some of a node's frames could not be retransmitted. Their writes are being
     * copied from another mirror, but any events in them are lost. Fields: node.
     */
    SCALEUP_RM_NODE_OUTPUT_MISSED = 10,
    /*
     * Data loss: a node has died, restarted or stopped hearing, and no reachable mirror has all
     * its last writes. The mirrors will agree, but those writes may be absent or show in part.
     * Fields: node.
     */
    SCALEUP_RM_NODE_OUTPUT_LOST = 11,
    /*
     * Lost update: bytes that this node wrote were overwritten when a partition healed, perhaps
     * by older values. This happens only where 256 bytes of shared memory hold over 66
     * separately written fields. Fields: start, len.
     */
    SCALEUP_RM_NODE_OUTPUT_UNDONE = 12,
    /* take_changed has had nothing to give, and now has more. */
    SCALEUP_RM_NODE_OUTPUT_CHANGED = 13,
    /* recv_event has more of this kind. Fields: event_kind. */
    SCALEUP_RM_NODE_OUTPUT_EVENTS = 14,
    /*
     * Events were dropped, because their queue was full and was not being emptied. Fields:
     * event_kind.
     */
    SCALEUP_RM_NODE_OUTPUT_EVENTS_DROPPED = 15,
    /* A write or an event had to wait, and can now succeed. */
    SCALEUP_RM_NODE_OUTPUT_WRITABLE = 16,
    /* The barrier has passed. */
    SCALEUP_RM_NODE_OUTPUT_BARRIER_PASSED = 17,
    /*
     * The barrier has not passed in time. It can still pass if the cause goes away. Fields:
     * failure.
     */
    SCALEUP_RM_NODE_OUTPUT_BARRIER_FAILED = 18,
    /* The answer to check_ring. Fields: is_intact. */
    SCALEUP_RM_NODE_OUTPUT_RING_CHECKED = 19
};

/*
 * An output of a node. Each output is kept until it is polled, and repeats are merged until
 * then.
 */
typedef struct scaleup_rm_node_output {
    /* It says which of the other fields count. */
    scaleup_rm_node_output_kind kind;
    /* The port. */
    uint16_t port;
    /* The ID of the node that it is about. */
    uint8_t node;
    /* The first address. */
    size_t start;
    /* How many bytes. */
    size_t len;
    /* The kind of network event, from 1 to 4. */
    uint8_t event_kind;
    /* Why the barrier has not passed. */
    scaleup_rm_barrier_failure failure;
    /* Whether the ring is intact. */
    bool is_intact;
} scaleup_rm_node_output;

typedef struct scaleup_u8_list_256 {
    uint32_t len;
    uint8_t items[256];
} scaleup_u8_list_256;

/* A node's counts since it was built. */
typedef struct scaleup_rm_node_stats {
    /* Frames of this node's that were sent again. */
    uint64_t retransmissions;
    /* Frames sent that asked for retransmissions. */
    uint64_t nacks_sent;
    /*
     * Reader timeouts: times that this node stopped waiting for a reader that had blocked its
     * writes for keep_for.
     */
    uint64_t readers_released;
    /* Frames that had been received before, or were overtaken and out of date. */
    uint64_t duplicates;
    /* Frames that came round a ring twice or ran out of hops, and were removed. */
    uint64_t looped;
    /* Frames with a bad CRC or length. */
    uint64_t crc_errors;
    /* Valid frames of an unknown kind or a wrong layout. */
    uint64_t malformed;
    /* Frames from a node that is ignored, or from a boot that is not the one followed. */
    uint64_t wrong_session;
    /* Frames that were not passed on, or not sent to one of two hubs, for lack of room. */
    uint64_t overflowed;
    /* Other nodes' writes that were refused. */
    uint64_t refused_writes;
    /* Events that found their queue full. */
    uint64_t events_dropped;
    /* Blocks of up to 1 KiB that were copied from another mirror. */
    uint64_t blocks_copied;
    /* Times that `now` went back. Those calls used the latest time instead. */
    uint64_t time_steps_back;
} scaleup_rm_node_stats;

/*
 * Takes a frame, or a timeout. `bytes` is the frame, and is empty for a timeout. If a timeout is
 * due, first give any frames that are waiting. A bad frame is counted, and is not an error.
 */
scaleup_status scaleup_rm_node_handle_event(
    scaleup_rm_node *node,
    uint64_t now,
    const scaleup_rm_node_event *event,
    const uint8_t *bytes, size_t len);

/*
 * Writes the next frame for a port into `buf`, which must hold SCALEUP_RM_MAX_FRAME_LEN bytes.
 * Call it for each port that is free, after any other call. A port that does not exist has none.
 * It may give SCALEUP_NONE.
 */
scaleup_status scaleup_rm_node_poll_transmit(
    scaleup_rm_node *node,
    uint64_t now,
    uint16_t port,
    uint8_t *buf, size_t capacity,
    scaleup_rm_transmit *transmit);

/*
 * As poll_transmit, but lends the frame from where it lies, for a caller that sends it at once.
 * It may give SCALEUP_NONE.
 */
scaleup_status scaleup_rm_node_poll_transmit_in_place(
    scaleup_rm_node *node,
    uint64_t now,
    uint16_t port,
    scaleup_bytes *frame);

/* Gives the next output. It may give SCALEUP_NONE. */
scaleup_status scaleup_rm_node_poll_output(scaleup_rm_node *node, scaleup_rm_node_output *output);

/*
 * Gives the time at which to send a timeout. Call this after poll_transmit. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_rm_node_poll_timeout(const scaleup_rm_node *node, uint64_t *deadline);

/*
 * Asks for the output RingChecked: whether a frame sent from now on comes back within
 * silent_after. In a star, the output says whether anything is heard.
 */
scaleup_status scaleup_rm_node_check_ring(scaleup_rm_node *node, uint64_t now);

/*
 * Says whether the node is connected, has caught up, and knows of no way in which its memory
 * differs from the others', apart from frames that are on their way.
 */
scaleup_status scaleup_rm_node_is_synced(const scaleup_rm_node *node, bool *is_synced);

/* Says whether some reads may be refused. take_changed gives nothing for as long as this is so. */
scaleup_status scaleup_rm_node_is_catching_up(const scaleup_rm_node *node, bool *is_catching_up);

/* Says whether a port hears a hub or a node. In a ring, whether this node's frames come back. */
scaleup_status scaleup_rm_node_is_connected(const scaleup_rm_node *node, bool *is_connected);

/* Gives the IDs of the other nodes that are heard and that hear this one, in order. */
scaleup_status scaleup_rm_node_peers(const scaleup_rm_node *node, scaleup_u8_list_256 *peers);

/* Gives the counters. */
scaleup_status scaleup_rm_node_get_stats(const scaleup_rm_node *node, scaleup_rm_node_stats *stats);

/* ---------------------------------------------------------------------------------------------- */
/* A node's memory, network events and barriers. */

/* Addresses of the memory. */
typedef struct scaleup_rm_range {
    /* The first address. */
    size_t start;
    /* How many bytes. */
    size_t len;
} scaleup_rm_range;

/* An event that another node has sent. */
typedef struct scaleup_rm_network_event {
    /* The sender's ID. */
    uint8_t sender;
    /* The application's data. */
    uint32_t data;
} scaleup_rm_network_event;

/*
 * Writes to this node's memory, and queues the write for all others. Up to
 * SCALEUP_RM_MAX_ATOMIC_WRITE bytes are seen whole or not at all. An error writes nothing. After
 * SCALEUP_WOULD_BLOCK or SCALEUP_RM_JOINING, the output Writable says when to try again. A write
 * is never too long if it has at most `log_frames * 1024 - address % 1024` bytes.
 */
scaleup_status scaleup_rm_node_write(
    scaleup_rm_node *node,
    size_t address,
    const uint8_t *bytes, size_t len);

/*
 * Writes several ranges as one transaction, so that every reader sees all of them or none.
 * `bytes` has their contents end to end. Where they overlap, the later range wins. The call
 * fails as a write does.
 */
scaleup_status scaleup_rm_node_write_transaction(
    scaleup_rm_node *node,
    const scaleup_rm_range *ranges, size_t range_count,
    const uint8_t *bytes, size_t len);

/*
 * Lends bytes of this node's memory. They show each write and transaction whole, and each node's
 * writes in order. While the node cannot guarantee that, the call gives SCALEUP_RM_CATCHING_UP.
 */
scaleup_status scaleup_rm_node_read(
    const scaleup_rm_node *node,
    size_t address,
    size_t len,
    scaleup_bytes *bytes);

/*
 * Lends all of this node's memory as it is, even while it is catching up. It is aligned as a
 * uint64_t is.
 */
scaleup_status scaleup_rm_node_memory(const scaleup_rm_node *node, scaleup_bytes *memory);

/*
 * Takes a range that other nodes have written since it was last taken, in whole words of 8
 * bytes. The ranges up to the next SCALEUP_NONE cover whole transactions. After that, the output
 * Changed says when there is more.
 */
scaleup_status scaleup_rm_node_take_changed(scaleup_rm_node *node, scaleup_rm_range *range);

/*
 * Sends a network event of a kind from 1 to 4 to one other node. It follows this node's earlier
 * writes, and may have to wait as they do.
 */
scaleup_status scaleup_rm_node_send_event(
    scaleup_rm_node *node,
    uint8_t event_kind,
    uint8_t to,
    uint32_t data);

/* As send_event, but to all other nodes. */
scaleup_status scaleup_rm_node_broadcast_event(
    scaleup_rm_node *node,
    uint8_t event_kind,
    uint32_t data);

/*
 * Takes the oldest event of a kind from 1 to 4, once all that its sender wrote before it is in
 * the memory. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_rm_node_recv_event(
    scaleup_rm_node *node,
    uint8_t event_kind,
    scaleup_rm_network_event *event);

/*
 * As recv_event, but also while the node is catching up, for a caller with a longer queue than
 * the node's. Keep the event until the node has caught up, and drop it if its sender is reported
 * as Lost before then. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_rm_node_recv_event_early(
    scaleup_rm_node *node,
    uint8_t event_kind,
    scaleup_rm_network_event *event);

/*
 * Asks for the output BarrierPassed, once every peer has this node's writes so far and this node
 * has theirs. If that takes five times silent_after, BarrierFailed says why. A second call takes
 * the place of the first.
 */
scaleup_status scaleup_rm_node_barrier(scaleup_rm_node *node);

/* ---------------------------------------------------------------------------------------------- */
/* A hub of reflective memory. Each valid frame goes out unchanged on every other port. */

/* A hub's settings. */
typedef struct scaleup_rm_hub_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* How many ports it has, from 1 to 65,535. Default: 8. */
    size_t ports;
    /* Frames from nodes with this ID or a higher one are dropped. From 1 to 256, the default. */
    size_t nodes;
    /*
     * How many frames a port may fall behind before it loses the oldest: a power of two, up to
     * 65,536. Each takes about 1,220 bytes. Default: 4,096.
     */
    size_t queue_frames;
    /* A port is bypassed after this many damaged frames in a row. At least 1. Default: 8. */
    uint8_t errors_to_bypass;
    /*
     * A bypassed port becomes active again after this many valid frames in a row. At least 1.
     * Default: 3.
     */
    uint8_t valid_to_return;
    /*
     * A port that has sent nothing for this long sends an idle frame, so that a lone node knows
     * that it is connected. Default: 10 ms.
     */
    uint64_t idle_interval;
    /* How long a sender is remembered. A loop is contained if a lap takes less. Default: 100 ms. */
    uint64_t forget_after;
} scaleup_rm_hub_config;

/* What the PHY says of a port's receiver. */
typedef uint32_t scaleup_rm_signal;
enum {
    /* The receiver has light and sync, as is assumed at the start. */
    SCALEUP_RM_SIGNAL_HEALTHY = 0,
    /* The receiver has lost light or sync. */
    SCALEUP_RM_SIGNAL_LOST = 1
};

/* The kinds of scaleup_rm_hub_event. */
typedef uint32_t scaleup_rm_hub_event_kind;
enum {
    /* A frame has come in. It may be damaged or padded. Fields: port. */
    SCALEUP_RM_HUB_EVENT_FRAME = 0,
    /* The time that poll_timeout gave has come. */
    SCALEUP_RM_HUB_EVENT_TIMEOUT = 1,
    /* The layer below has lost a frame on a port. Fields: port. */
    SCALEUP_RM_HUB_EVENT_DAMAGED = 2,
    /* A port's signal, which applies until you give another. Fields: port, signal. */
    SCALEUP_RM_HUB_EVENT_SIGNAL = 3
};

/* An input to a hub. */
typedef struct scaleup_rm_hub_event {
    /* It says which of the other fields count. */
    scaleup_rm_hub_event_kind kind;
    /* The port, from 0. */
    uint16_t port;
    /* The port's signal. */
    scaleup_rm_signal signal;
} scaleup_rm_hub_event;

/* The status of a hub's port. The hub forwards frames only to and from active ports. */
typedef uint32_t scaleup_rm_port_status;
enum {
    /* The port forwards frames. */
    SCALEUP_RM_PORT_STATUS_ACTIVE = 0,
    /* The port receives damaged frames. It becomes active again when its frames are valid. */
    SCALEUP_RM_PORT_STATUS_OUT_OF_SYNC = 1,
    /* The port's signal is lost. */
    SCALEUP_RM_PORT_STATUS_NO_SIGNAL = 2,
    /* The operator has turned the port off. */
    SCALEUP_RM_PORT_STATUS_DISABLED = 3
};

/* The kinds of scaleup_rm_hub_output. */
typedef uint32_t scaleup_rm_hub_output_kind;
enum {
    /* A port's status has changed. Fields: port, status. */
    SCALEUP_RM_HUB_OUTPUT_STATUS = 0,
    /*
     * A port is part of a cabling loop. The hub drops the duplicate frames, so traffic is
     * unharmed. The loop is reported again only after forget_after with no duplicates. Fields:
     * port.
     */
    SCALEUP_RM_HUB_OUTPUT_LOOP = 1
};

/* An output of a hub. For each port, only the newest of each kind is kept. */
typedef struct scaleup_rm_hub_output {
    /* It says which of the other fields count. */
    scaleup_rm_hub_output_kind kind;
    /* The port. */
    uint16_t port;
    /* Its status now. */
    scaleup_rm_port_status status;
} scaleup_rm_hub_output;

/* One port's counts of frames since the hub was built. */
typedef struct scaleup_rm_port_stats {
    /* Frames that arrived, and were forwarded. */
    uint64_t received;
    /* Frames that were forwarded through this port. */
    uint64_t sent;
    /* Frames that arrived with a bad CRC or length, or were reported as damaged. */
    uint64_t crc_errors;
    /* Frames that arrived while the port was bypassed. */
    uint64_t ignored;
    /* Frames that arrived after a copy had arrived on another port. */
    uint64_t looped;
    /*
     * Frames that arrived from an ID that is not under the setting `nodes`, or from a fifth boot
     * of one ID.
     */
    uint64_t untracked;
    /* Frames that were not sent, because the port had fallen too far behind. */
    uint64_t overflowed;
} scaleup_rm_port_stats;

/* A hub's counters that do not belong to one port. */
typedef struct scaleup_rm_hub_stats {
    /* Times that `now` went back. Those calls used the latest time instead. */
    uint64_t time_steps_back;
} scaleup_rm_hub_stats;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_rm_hub_config_default(scaleup_rm_hub_config *config, size_t size);

/* Checks the settings, and gives the length of the arena that a hub needs. */
scaleup_status scaleup_rm_hub_arena_len(const scaleup_rm_hub_config *config, size_t *len);

/* Joins nodes and other hubs in a star. */
typedef struct scaleup_rm_hub scaleup_rm_hub;

/* Builds a hub in `arena`. */
scaleup_status scaleup_rm_hub_init(
    void *arena, size_t len,
    const scaleup_rm_hub_config *config,
    scaleup_rm_hub **hub);

/*
 * Takes a frame, a report about a port, or a timeout. `bytes` is the frame, and is empty for
 * other events. A bad frame is counted, and is not an error.
 */
scaleup_status scaleup_rm_hub_handle_event(
    scaleup_rm_hub *hub,
    uint64_t now,
    const scaleup_rm_hub_event *event,
    const uint8_t *bytes, size_t len);

/*
 * Writes the next frame for a port into `buf`, which must hold SCALEUP_RM_MAX_FRAME_LEN bytes.
 * Call it for each port that is free. A port that does not exist has none. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_rm_hub_poll_transmit(
    scaleup_rm_hub *hub,
    uint64_t now,
    uint16_t port,
    uint8_t *buf, size_t capacity,
    scaleup_rm_transmit *transmit);

/*
 * As poll_transmit, but lends the frame from the queue, for a caller that sends it at once. It
 * may give SCALEUP_NONE.
 */
scaleup_status scaleup_rm_hub_poll_transmit_in_place(
    scaleup_rm_hub *hub,
    uint64_t now,
    uint16_t port,
    scaleup_bytes *frame);

/* Gives the next output. It may give SCALEUP_NONE. */
scaleup_status scaleup_rm_hub_poll_output(scaleup_rm_hub *hub, scaleup_rm_hub_output *output);

/*
 * Gives the time at which to send a timeout. Call this after poll_transmit. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_rm_hub_poll_timeout(const scaleup_rm_hub *hub, uint64_t *deadline);

/* Turns a port on or off. All start on. */
scaleup_status scaleup_rm_hub_set_enabled(scaleup_rm_hub *hub, uint16_t port, bool is_enabled);

/* Gives a port's status. */
scaleup_status scaleup_rm_hub_port_status(
    const scaleup_rm_hub *hub,
    uint16_t port,
    scaleup_rm_port_status *status);

/* Gives a port's counters. */
scaleup_status scaleup_rm_hub_port_stats(
    const scaleup_rm_hub *hub,
    uint16_t port,
    scaleup_rm_port_stats *stats);

/* Gives the counters that do not belong to one port. */
scaleup_status scaleup_rm_hub_get_stats(const scaleup_rm_hub *hub, scaleup_rm_hub_stats *stats);

/* ---------------------------------------------------------------------------------------------- */
/* The frames of reflective memory, for sniffers and test benches. */

/* Who sent a frame. There is no destination. */
typedef struct scaleup_rm_header {
    /* The ID of the node that made it. */
    uint8_t source;
    /* That node's boot ID. */
    uint64_t boot_id;
    /*
     * The serial number goes up with each frame that the node sends, retransmissions included,
     * and wraps.
     */
    uint32_t serial;
    /* How many nodes of a ring have passed it on. */
    uint8_t hops;
} scaleup_rm_header;

/* A prefix of the stream of one boot of a node. */
typedef struct scaleup_rm_version {
    /* The boot that made the stream. */
    uint64_t boot_id;
    /* How often that boot has changed its writes outside the stream. */
    uint32_t epoch;
    /* The number of the first frame that is not in the prefix. */
    uint64_t next;
} scaleup_rm_version;

typedef struct scaleup_optional_rm_version {
    bool is_set;
    scaleup_rm_version value;
} scaleup_optional_rm_version;

/* How far a node's own stream has got. */
typedef struct scaleup_rm_progress {
    /* The stream's epoch, as in a version. */
    uint32_t epoch;
    /* The oldest frame that the node can retransmit. */
    uint64_t oldest;
    /* Every frame before this has been sent. */
    uint64_t sent;
    /* Every write that the node has made is in a frame before this. */
    uint64_t queued;
    /* A version of an earlier boot that the stream includes. */
    scaleup_optional_rm_version base;
} scaleup_rm_progress;

typedef struct scaleup_optional_rm_progress {
    bool is_set;
    scaleup_rm_progress value;
} scaleup_optional_rm_progress;

/* Mirrors with the same `versions` must have the same `content`. */
typedef struct scaleup_rm_digests {
    /* A digest of the whole version vector. */
    uint64_t versions;
    /* A digest of the memory. */
    uint64_t content;
} scaleup_rm_digests;

typedef struct scaleup_optional_rm_digests {
    bool is_set;
    scaleup_rm_digests value;
} scaleup_optional_rm_digests;

typedef struct scaleup_optional_u8 {
    bool is_set;
    uint8_t value;
} scaleup_optional_u8;

/* The kinds of scaleup_rm_body. */
typedef uint32_t scaleup_rm_body_kind;
enum {
    /* Writes and events. Its items are records. Fields: number, continues, ack_every. */
    SCALEUP_RM_BODY_DATA = 0,
    /*
     * A heartbeat, which also shows how far the node's stream has got. Its items are receipts.
     * Its extra bytes have a bit for each node that it hears, lowest first. Fields:
     * beacon_number, memory_size, regions_hash, last_id, timeline, clock, vector_digest,
     * wants_acks, barrier, stream, digests.
     */
    SCALEUP_RM_BODY_BEACON = 1,
    /*
     * A reader's acknowledgements of the streams. Its items are acks, and its extra list has
     * gaps.
     */
    SCALEUP_RM_BODY_STATUS = 2,
    /* Asks a donor for its version vector. Fields: to, token, heard, first_id. */
    SCALEUP_RM_BODY_VECTOR_QUERY = 3,
    /*
     * Asks a donor for those of up to 128 blocks that differ. Its items are hashes of 8 bytes,
     * one for each block that is wanted. Fields: to, token, heard, revision, first_block,
     * wanted.
     */
    SCALEUP_RM_BODY_BLOCKS_QUERY = 4,
    /*
     * A part of a donor's version vector. Its items are entries, in order of ID. Fields: to,
     * token, revision, more.
     */
    SCALEUP_RM_BODY_VECTOR = 5,
    /* The blocks of a donor's memory that differ. Its items are blocks. Fields: to, token. */
    SCALEUP_RM_BODY_BLOCKS = 6,
    /* Ends the answer to a query for blocks. Fields: to, token, revision, same. */
    SCALEUP_RM_BODY_SUMMARY = 7,
    /* A keepalive from a hub that has nothing to forward. */
    SCALEUP_RM_BODY_IDLE = 8
};

/*
 * The fixed fields of a frame's body. Each kind says what its lists `items` and `extra` hold. A
 * list that it does not name is empty.
 */
typedef struct scaleup_rm_body {
    /* It says which of the other fields count. */
    scaleup_rm_body_kind kind;
    /* The frame's number in its stream, from 0 at each boot. */
    uint64_t number;
    /* Whether the next frame is part of the same transaction. */
    bool continues;
    /* A reader acknowledges once it has this many frames more. */
    uint16_t ack_every;
    /* This number goes up once in a beacon interval, and wraps. */
    uint16_t beacon_number;
    /* The sender's bytes of memory. */
    uint32_t memory_size;
    /* A hash of the regions, and of the wire format's version. */
    uint32_t regions_hash;
    /* The highest ID that the sender has room for. */
    uint8_t last_id;
    /* Identifies the timeline, which is the origin from which `clock` counts. */
    uint32_t timeline;
    /* The sender's logical clock, in units of 64 ns. All its later writes have a greater one. */
    uint64_t clock;
    /* A digest of the sender's version vector that stays the same while it follows live streams. */
    uint64_t vector_digest;
    /* Asks each reader to acknowledge now. */
    bool wants_acks;
    /* Asks each node for a receipt with this token, unless it is 0. */
    uint16_t barrier;
    /* The sender's stream, if it has written. */
    scaleup_optional_rm_progress stream;
    /* Digests of everything that the sender holds, unless it lacks writes or is copying. */
    scaleup_optional_rm_digests digests;
    /* The ID of the node that it is for. */
    uint8_t to;
    /* A query's token, which its answers echo. */
    uint16_t token;
    /* The newest serial that the asker has heard from the donor. */
    uint32_t heard;
    /* The first ID of interest. */
    uint8_t first_id;
    /* The revision of the donor's version vector. */
    uint32_t revision;
    /* The number of the first block. */
    uint32_t first_block;
    /* A bit for each block that is asked about, lowest first. */
    uint8_t wanted[16];
    /* The ID at which to go on, if there are more entries. */
    scaleup_optional_u8 more;
    /* A bit for each block that is the same at both nodes, lowest first. */
    uint8_t same[16];
} scaleup_rm_body;

/*
 * Checks a frame's length and CRC, which is all that a hub needs to pass it on. `frame_len` is
 * its length without any padding.
 */
scaleup_status scaleup_rm_frame_parse(
    const uint8_t *bytes, size_t len,
    scaleup_rm_header *header,
    size_t *frame_len);

/*
 * Checks a whole frame, and gives its body. The lists `items` and `extra` point into `bytes`.
 * Read them with the parse function of their items.
 */
scaleup_status scaleup_rm_frame_parse_body(
    const uint8_t *bytes, size_t len,
    scaleup_rm_body *body,
    scaleup_bytes *items,
    scaleup_bytes *extra);

/*
 * Writes a frame, and gives its length. Make the lists `items` and `extra` with the emit
 * function of their items, end to end. SCALEUP_RM_MAX_FRAME_LEN bytes are always enough for
 * `buf`.
 */
scaleup_status scaleup_rm_frame_emit(
    const scaleup_rm_header *header,
    const scaleup_rm_body *body,
    const uint8_t *items, size_t items_len,
    const uint8_t *extra, size_t extra_len,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The items in a frame's lists. Each parse function reads the first item of `list` and gives its
 * length, or SCALEUP_NONE if the list is empty. Each emit function writes one item and gives its
 * length.
 */

/* The kinds of scaleup_rm_record. */
typedef uint32_t scaleup_rm_record_kind;
enum {
    /* A write. Its payload is what is written. Fields: address, clock. */
    SCALEUP_RM_RECORD_WRITE = 0,
    /* A network event. It has no payload. Fields: event_kind, data, to. */
    SCALEUP_RM_RECORD_EVENT = 1
};

/* A write or an event in a frame of data. */
typedef struct scaleup_rm_record {
    /* It says which of the other fields count. */
    scaleup_rm_record_kind kind;
    /* The address of the first byte. */
    uint32_t address;
    /* The writer's logical clock. For each byte, the write with the greatest clock and ID wins. */
    uint64_t clock;
    /* The kind of network event, from 1 to 4. */
    uint8_t event_kind;
    /* The application's data. */
    uint32_t data;
    /* The ID of one node, or none for all but the sender. */
    scaleup_optional_u8 to;
} scaleup_rm_record;

/* A cumulative acknowledgement of one node's stream. */
typedef struct scaleup_rm_ack {
    /* The writer's ID. */
    uint8_t node;
    /* The first frame that is not acknowledged. Only the low 31 bits are sent. */
    uint64_t next;
    /*
     * Whether the reader needs a copy. If so, the ack says only that the frame before `next` has
     * arrived.
     */
    bool is_trailing;
} scaleup_rm_ack;

/* A negative acknowledgement: frames of one node that a reader lacks. */
typedef struct scaleup_rm_gap {
    /* The writer's ID. */
    uint8_t node;
    /* The newest serial that has come from the writer. */
    uint32_t heard;
    /* The first frame. Only the low 32 bits are sent. */
    uint64_t first;
    /* How many frames. 0 asks for a beacon. */
    uint16_t count;
} scaleup_rm_gap;

/* The answer to a barrier. */
typedef struct scaleup_rm_receipt {
    /* The ID of the node that asked. */
    uint8_t node;
    /* Its barrier's token. */
    uint16_t token;
    /* The first of its frames that the sender does not hold. */
    uint64_t next;
} scaleup_rm_receipt;

/* Reads a record. `payload` points into `list`. It may give SCALEUP_NONE. */
scaleup_status scaleup_rm_record_parse(
    const uint8_t *list, size_t list_len,
    scaleup_rm_record *record,
    scaleup_bytes *payload,
    size_t *len);

/* Writes a record. */
scaleup_status scaleup_rm_record_emit(
    const scaleup_rm_record *record,
    const uint8_t *payload, size_t payload_len,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* Reads an ack. Its `next` has only the low 31 bits. It may give SCALEUP_NONE. */
scaleup_status scaleup_rm_ack_parse(
    const uint8_t *list, size_t list_len,
    scaleup_rm_ack *ack,
    size_t *len);

/* Writes an ack. */
scaleup_status scaleup_rm_ack_emit(
    const scaleup_rm_ack *ack,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* Gives all bits of an ack's `next`, from any `recent` frame number of that stream. */
scaleup_status scaleup_rm_ack_widen(const scaleup_rm_ack *ack, uint64_t recent, uint64_t *next);

/* Reads a gap. Its `first` has only the low 32 bits. It may give SCALEUP_NONE. */
scaleup_status scaleup_rm_gap_parse(
    const uint8_t *list, size_t list_len,
    scaleup_rm_gap *gap,
    size_t *len);

/* Writes a gap. */
scaleup_status scaleup_rm_gap_emit(
    const scaleup_rm_gap *gap,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* Gives all bits of a gap's `first`, from any `recent` frame number of that stream. */
scaleup_status scaleup_rm_gap_widen(const scaleup_rm_gap *gap, uint64_t recent, uint64_t *first);

/* Reads a receipt. It may give SCALEUP_NONE. */
scaleup_status scaleup_rm_receipt_parse(
    const uint8_t *list, size_t list_len,
    scaleup_rm_receipt *receipt,
    size_t *len);

/* Writes a receipt. */
scaleup_status scaleup_rm_receipt_emit(
    const scaleup_rm_receipt *receipt,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The items of anti-entropy, by which one node copies from another. They are read and written as
 * other items are.
 */

/*
 * The lower bound in a version vector's entry: the writes of one node ID that a mirror holds
 * completely.
 */
typedef struct scaleup_rm_history {
    /* The version of the boot that is alive, or that came last. */
    scaleup_optional_rm_version head;
    /* A version of an earlier boot that `head` is known to include. */
    scaleup_optional_rm_version base;
    /* A version of another boot that `head` is not known to include. */
    scaleup_optional_rm_version fork;
} scaleup_rm_history;

/*
 * The upper bound in a version vector's entry: a version of which a mirror holds only some
 * writes.
 */
typedef struct scaleup_rm_partial {
    /* The mirror has nothing of this boot that is later. */
    scaleup_rm_version version;
    /* Whether the mirror has given up finding the rest. */
    bool is_lost;
} scaleup_rm_partial;

typedef struct scaleup_optional_rm_partial {
    bool is_set;
    scaleup_rm_partial value;
} scaleup_optional_rm_partial;

/* One node ID's entry in a version vector. */
typedef struct scaleup_rm_entry {
    /* The ID whose writes it is about. */
    uint8_t node;
    /* No write in `whole` has a greater clock. */
    uint64_t clock;
    /* The size of the largest memory that any boot of that ID has written to. */
    uint32_t memory_size;
    /* The writes that the mirror holds completely. */
    scaleup_rm_history whole;
    /* Three places for versions of which copies have brought only parts. */
    scaleup_optional_rm_partial partials[3];
    /* A stream in which the mirror has skipped frames, and applied later ones. */
    scaleup_optional_rm_partial skipped;
} scaleup_rm_entry;

/* The kinds of scaleup_rm_block. */
typedef uint32_t scaleup_rm_block_kind;
enum {
    /*
     * Up to 256 bytes of shared memory. Its stamps are runs in order of address, the first at 0.
     * Fields: index.
     */
    SCALEUP_RM_BLOCK_SHARED = 0,
    /*
     * Up to 1,024 bytes of a region. Its stamps have a bit for each byte that the newest boot
     * wrote, lowest first, and are empty if it wrote them all. Fields: index, older, newer,
     * boot_hash, root_hash.
     */
    SCALEUP_RM_BLOCK_OWNED = 1
};

/* The fixed fields of one block of a donor's memory. */
typedef struct scaleup_rm_block {
    /* It says which of the other fields count. */
    scaleup_rm_block_kind kind;
    /* Which of the query's blocks it is, from 0 to 127. */
    uint8_t index;
    /* The clock of the last write by any earlier boot, of up to 56 bits. */
    uint64_t older;
    /* The clock of the last write by the newest boot, of up to 56 bits. */
    uint64_t newer;
    /* A hash of that boot's ID. */
    uint32_t boot_hash;
    /* A hash of the boot that first wrote in the block. */
    uint16_t root_hash;
} scaleup_rm_block;

/* How well a run's Lamport timestamp (stamp) describes its bytes. */
typedef uint32_t scaleup_rm_precision;
enum {
    /* The bytes were all written with this stamp. */
    SCALEUP_RM_PRECISION_EXACT = 0,
    /* The bytes were written by the stamp's writer, at different times. */
    SCALEUP_RM_PRECISION_FOLDED = 1,
    /* The bytes were written by different nodes, or some not at all. */
    SCALEUP_RM_PRECISION_MIXED = 2
};

/* Bytes of a shared block that have one Lamport timestamp. They end where the next run starts. */
typedef struct scaleup_rm_run {
    /* Where in its block it starts. */
    uint8_t start;
    /* The writer's clock, of up to 56 bits. It is 0 for bytes that nobody has written. */
    uint64_t clock;
    /* The writer's ID. */
    uint8_t writer;
    /* How precisely `clock` and `writer` describe the bytes. */
    scaleup_rm_precision precision;
} scaleup_rm_run;

/* Says whether all that is in `other` is in `version`. */
scaleup_status scaleup_rm_version_covers(
    const scaleup_rm_version *version,
    const scaleup_rm_version *other,
    bool *covers);

/* Says whether a mirror with this history is known to hold all of `version`. */
scaleup_status scaleup_rm_history_covers(
    const scaleup_rm_history *history,
    const scaleup_rm_version *version,
    bool *covers);

/* Reads an entry of a version vector. It may give SCALEUP_NONE. */
scaleup_status scaleup_rm_entry_parse(
    const uint8_t *list, size_t list_len,
    scaleup_rm_entry *entry,
    size_t *len);

/* Writes an entry of a version vector. */
scaleup_status scaleup_rm_entry_emit(
    const scaleup_rm_entry *entry,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* Reads a block. `stamps` and `payload` point into `list`. It may give SCALEUP_NONE. */
scaleup_status scaleup_rm_block_parse(
    const uint8_t *list, size_t list_len,
    scaleup_rm_block *block,
    scaleup_bytes *stamps,
    scaleup_bytes *payload,
    size_t *len);

/*
 * Writes a block. A block that would not parse back to the same values gives
 * SCALEUP_RM_MALFORMED.
 */
scaleup_status scaleup_rm_block_emit(
    const scaleup_rm_block *block,
    const uint8_t *stamps, size_t stamps_len,
    const uint8_t *payload, size_t payload_len,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* Reads a run from the stamps of a shared block. It may give SCALEUP_NONE. */
scaleup_status scaleup_rm_run_parse(
    const uint8_t *list, size_t list_len,
    scaleup_rm_run *run,
    size_t *len);

/* Writes a run. */
scaleup_status scaleup_rm_run_emit(
    const scaleup_rm_run *run,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* ============================================================================================== */
/*
 * fec
 *
 * Forward error correction.
 */

/* The word has too many errors to correct, and is unchanged. */
#define SCALEUP_FEC_UNCORRECTABLE (-300)

/* An array has the wrong length for the code. */
#define SCALEUP_FEC_WRONG_LENGTH (-301)

/* A symbol does not fit the code's symbol size. */
#define SCALEUP_FEC_SYMBOL_OUT_OF_RANGE (-302)

/* An erasure is past the end of the word. */
#define SCALEUP_FEC_ERASURE_OUT_OF_RANGE (-303)

/* An erasure is listed twice. */
#define SCALEUP_FEC_REPEATED_ERASURE (-304)

/* The block cannot be dealt evenly to so many lanes. */
#define SCALEUP_FEC_UNEVEN_LANES (-305)

/* The call needs a Reed-Solomon code. */
#define SCALEUP_FEC_NOT_REED_SOLOMON (-306)

/* The histogram counts no codewords. */
#define SCALEUP_FEC_EMPTY_HISTOGRAM (-307)

/* A bin counts more errors than the code corrects. */
#define SCALEUP_FEC_BIN_OUT_OF_RANGE (-308)

/* So many bytes may never fit the stream's buffer. */
#define SCALEUP_FEC_STREAM_DATA_TOO_LONG (-320)

/* The code cannot change at so early a codeword. */
#define SCALEUP_FEC_CODE_CHANGE_TOO_SOON (-321)

/* Another change of code is pending. */
#define SCALEUP_FEC_CODE_CHANGE_PENDING (-322)

/* The bytes are fewer than the code's message. */
#define SCALEUP_FEC_STREAM_MESSAGE_TRUNCATED (-323)

/* The message does not start with the code's marker. */
#define SCALEUP_FEC_STREAM_MARKER_WRONG (-324)

/* The message's segments are not followed by zeros. */
#define SCALEUP_FEC_STREAM_MESSAGE_MALFORMED (-325)

/* The most Reed-Solomon codewords in an interleaved block. */
#define SCALEUP_RS_MAX_WAYS 16

/* The most symbols of parity in a Reed-Solomon codeword. */
#define SCALEUP_RS_MAX_PARITY 64

/* The length of an arena that holds a Reed-Solomon codec for any named code. */
#define SCALEUP_RS_CODEC_ARENA_LEN 1024

/* Bytes in a codeword of the Fire code. */
#define SCALEUP_FIRE_WORD_LEN 264

/* Bytes in a message of the Fire code. */
#define SCALEUP_FIRE_MESSAGE_LEN 260

/* The longest burst that the Fire code corrects, in bits. */
#define SCALEUP_FIRE_MAX_BURST 11

/* Bytes in a block of the staircase code. */
#define SCALEUP_STAIRCASE_BLOCK_LEN 6272

/* Bytes of message in a block of the staircase code. */
#define SCALEUP_STAIRCASE_MESSAGE_LEN 5460

/* How many staircase blocks must follow one before it is decoded. */
#define SCALEUP_STAIRCASE_DELAY 6

/* The length of an arena that holds a staircase encoder. */
#define SCALEUP_STAIRCASE_ENCODER_ARENA_LEN 1024

/* The length of an arena that holds a staircase decoder. */
#define SCALEUP_STAIRCASE_DECODER_ARENA_LEN 96256

/* The length of an arena that holds a set of FEC counters. */
#define SCALEUP_FEC_COUNTERS_ARENA_LEN 1024

/* The length of an arena that holds a stream encoder of any code, with the default settings. */
#define SCALEUP_FEC_ENCODER_ARENA_LEN 133120

/* The length of an arena that holds a stream decoder of any code, with the default settings. */
#define SCALEUP_FEC_DECODER_ARENA_LEN 252928

/* ---------------------------------------------------------------------------------------------- */
/*
 * The codes. Where a call takes `ways`, that is how many Reed-Solomon codewords are interleaved,
 * from 1 to 16. It must be 1 for the other codes.
 */

/* A code. */
typedef uint32_t scaleup_code;
enum {
    /* RS(544,514) of IEEE 802.3, for PAM4 lanes. It corrects 15 symbols of 10 bits. */
    SCALEUP_CODE_KP4 = 0,
    /* RS(528,514) of IEEE 802.3, for NRZ lanes. It corrects 7 symbols of 10 bits. */
    SCALEUP_CODE_KR4 = 1,
    /* The 25G Ethernet Consortium's low-latency code. It corrects 7 symbols of 10 bits. */
    SCALEUP_CODE_RS272_258 = 2,
    /* A stronger code on KP4's field, from no known standard. It corrects 26 symbols of 10 bits. */
    SCALEUP_CODE_RS544_492 = 3,
    /* The code of ITU-T G.709. It corrects 8 bytes. */
    SCALEUP_CODE_RS255_239 = 4,
    /* The Fire code (2112,2080) of IEEE 802.3 Clause 74. It corrects a burst of 11 bits. */
    SCALEUP_CODE_FIRE = 5,
    /* A staircase code from no standard. It corrects about 1% of the bits. */
    SCALEUP_CODE_STAIRCASE = 6
};

/* The sizes of a code. */
typedef struct scaleup_fec_code_info {
    /* Such as rs544_514, rs544_514x2 if interleaved, fire2112_2080 or staircase. */
    char name[24];
    /* Bits in one codeword, whatever the interleaving. The staircase code's codeword is a block. */
    size_t codeword_bits;
    /* Bits of message in one codeword. */
    size_t message_bits;
    /* Parity bits for each message bit. */
    double overhead;
    /* Bytes that a stream sends for each codeword, or block of interleaved ones. */
    size_t wire_len;
    /*
     * How many of the `wire_len` bytes carry a byte stream's data. Each further frame takes two
     * of them.
     */
    size_t payload_len;
} scaleup_fec_code_info;

typedef struct scaleup_code_list_8 {
    uint32_t len;
    scaleup_code items[8];
} scaleup_code_list_8;

/* Gives the sizes of a code. */
scaleup_status scaleup_fec_code_get_info(
    scaleup_code code,
    uint8_t ways,
    scaleup_fec_code_info *info);

/* Gives a light, a medium and a strong code, for a link that adapts to its BER. */
scaleup_status scaleup_fec_code_ladder(scaleup_code_list_8 *ladder);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The named Reed-Solomon codes. A word is its message and then its parity, with one symbol in
 * each `uint16_t`, or packed as on the wire: each symbol and each byte fills from its least
 * significant bit. A call that fails leaves the word as it was.
 */

/* One symbol that a decoder changed. The Fire code's symbols are single bits. */
typedef struct scaleup_correction {
    /* The symbol's index, where 0 is the first sent. */
    uint16_t position;
    /* The received symbol XOR the right one. */
    uint16_t flipped;
} scaleup_correction;

typedef struct scaleup_correction_list_64 {
    uint32_t len;
    scaleup_correction items[64];
} scaleup_correction_list_64;

/* Takes the start of `word` as the message, and overwrites the rest with parity. */
scaleup_status scaleup_rs_encode(scaleup_code code, uint16_t *word, size_t len);

/*
 * As scaleup_rs_encode, for a packed word. KP4's has 680 bytes, and its parity starts in
 * mid-byte.
 */
scaleup_status scaleup_rs_encode_packed(scaleup_code code, uint8_t *word, size_t len);

/*
 * Corrects `word` in place, or gives SCALEUP_FEC_UNCORRECTABLE. `erasures` lists the positions
 * that are known to be bad, each of which costs half as much as an error. The corrections come
 * in order of position.
 */
scaleup_status scaleup_rs_decode(
    scaleup_code code,
    uint16_t *word, size_t len,
    const size_t *erasures, size_t erasure_count,
    scaleup_correction_list_64 *corrections);

/* As scaleup_rs_decode, for a packed word. Positions still count symbols. */
scaleup_status scaleup_rs_decode_packed(
    scaleup_code code,
    uint8_t *word, size_t len,
    const size_t *erasures, size_t erasure_count,
    scaleup_correction_list_64 *corrections);

/* ---------------------------------------------------------------------------------------------- */
/* A Reed-Solomon codec is for batches, interleaving, and codes that you define. */

/*
 * The definition of a Reed-Solomon code. With a = 2, the generator's roots are a^(root_step *
 * (first_root + i)) for i below n - k. The defaults are those of a named code.
 */
typedef struct scaleup_rs_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* Symbols in a codeword: fewer than the field has elements. */
    size_t n;
    /* Symbols in a message: from 1 to 64 fewer than `n`. */
    size_t k;
    /* The field's primitive polynomial, of degree 2 to 10, with its leading term. */
    uint16_t polynomial;
    /* Default: 0, as in IEEE 802.3 and G.709. */
    size_t first_root;
    /* It must share no factor with the number of non-zero field elements. Default: 1. */
    size_t root_step;
    /*
     * Codewords in a block, from 1 to 16. Symbol i of a block belongs to codeword i mod `ways`.
     * Default: 1.
     */
    uint8_t ways;
    /* Whether to use no vector instructions. The results are the same. Default: false. */
    bool portable;
} scaleup_rs_config;

/* The instructions that a Reed-Solomon code runs on. */
typedef uint32_t scaleup_rs_backend;
enum {
    /* No vector instructions. */
    SCALEUP_RS_BACKEND_PORTABLE = 0,
    /* x86-64 with AVX2. */
    SCALEUP_RS_BACKEND_AVX2 = 1,
    /* AArch64. */
    SCALEUP_RS_BACKEND_NEON = 2
};

/* The parameters of a Reed-Solomon codec. */
typedef struct scaleup_rs_info {
    /* Symbols in a codeword. */
    size_t n;
    /* Symbols of message in a codeword. */
    size_t k;
    /* How many symbol errors it corrects in a codeword. */
    size_t t;
    /* Bits in a symbol. */
    size_t symbol_bits;
    /* Codewords in a block. */
    uint8_t ways;
    /* Symbols in a block. */
    size_t block_len;
    /* Symbols of message, which come first in a block. */
    size_t message_len;
    /* Bytes in a packed block. */
    size_t packed_len;
    /* The instructions that the codec uses on this processor. */
    scaleup_rs_backend backend;
} scaleup_rs_info;

typedef struct scaleup_u16_list_65 {
    uint32_t len;
    uint16_t items[65];
} scaleup_u16_list_65;

/*
 * The results of a decoder's first stages. Each lists its coefficients from x^0 up. With b =
 * a^root_step, the symbol at position p has the locator X = b^(n - 1 - p).
 */
typedef struct scaleup_rs_steps {
    /* S(x), whose coefficient i is the word's value at b^(first_root + i). */
    scaleup_u16_list_65 syndromes;
    /* The product of 1 + Xx over the errors and erasures, as Berlekamp-Massey finds it. */
    scaleup_u16_list_65 locator;
    /* The syndromes times the locator, modulo x^(n - k). */
    scaleup_u16_list_65 evaluator;
} scaleup_rs_steps;

/* Fills `config` with a named code. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_rs_config_default(scaleup_rs_config *config, size_t size, scaleup_code code);

/*
 * Gives the length of the arena that a codec needs. The tables of a code that has no name add 22
 * KiB, or 426 KiB in a build with vector instructions.
 */
scaleup_status scaleup_rs_codec_arena_len(const scaleup_rs_config *config, size_t *len);

/* A Reed-Solomon code and its interleaving. No call changes it. */
typedef struct scaleup_rs_codec scaleup_rs_codec;

/* Builds a codec in `arena`. */
scaleup_status scaleup_rs_codec_init(
    void *arena, size_t len,
    const scaleup_rs_config *config,
    scaleup_rs_codec **codec);

/* Gives the codec's sizes. */
scaleup_status scaleup_rs_codec_info(const scaleup_rs_codec *codec, scaleup_rs_info *info);

/* Gives the generator polynomial's coefficients, from x^0 up. */
scaleup_status scaleup_rs_codec_generator(
    const scaleup_rs_codec *codec,
    scaleup_u16_list_65 *generator);

/*
 * Gives the syndromes, error locator and error evaluator of one codeword that is not
 * interleaved. They are given for an uncorrectable word too, unless it has over n − k erasures.
 */
scaleup_status scaleup_rs_codec_steps(
    const scaleup_rs_codec *codec,
    const uint16_t *word, size_t len,
    const size_t *erasures, size_t erasure_count,
    scaleup_rs_steps *steps);

/* Packs any number of symbols into just enough bytes. Spare bits in the last are left alone. */
scaleup_status scaleup_rs_codec_pack(
    const scaleup_rs_codec *codec,
    const uint16_t *symbols, size_t count,
    uint8_t *bytes, size_t len);

/* Unpacks bytes into symbols. */
scaleup_status scaleup_rs_codec_unpack(
    const scaleup_rs_codec *codec,
    const uint8_t *bytes, size_t len,
    uint16_t *symbols, size_t count);

/*
 * Distributes a block to lanes, which `lanes` holds one after another. The number of lanes must
 * be a multiple of `ways` that divides the block. With two ways, the order is that of Clause
 * 119.
 */
scaleup_status scaleup_rs_codec_to_lanes(
    const scaleup_rs_codec *codec,
    const uint16_t *block, size_t len,
    size_t lane_count,
    uint16_t *lanes, size_t lanes_len);

/* Collects a block from its lanes. This is the reverse of scaleup_rs_codec_to_lanes. */
scaleup_status scaleup_rs_codec_from_lanes(
    const scaleup_rs_codec *codec,
    const uint16_t *lanes, size_t lanes_len,
    size_t lane_count,
    uint16_t *block, size_t len);

/* ---------------------------------------------------------------------------------------------- */
/*
 * A block is `ways` codewords, interleaved symbol by symbol, so with one way it is a codeword. A
 * batch is any number of blocks, one after another. On AVX2 and NEON, a batch of Ethernet's
 * codes runs about twice as fast as single words, and takes 48 KiB of stack.
 */

typedef struct scaleup_correction_list_1024 {
    uint32_t len;
    scaleup_correction items[1024];
} scaleup_correction_list_1024;

/* Overwrites the parity of each block in a batch. On an error, no block is changed. */
scaleup_status scaleup_rs_codec_encode(const scaleup_rs_codec *codec, uint16_t *blocks, size_t len);

/* As scaleup_rs_codec_encode, for packed blocks. */
scaleup_status scaleup_rs_codec_encode_packed(
    const scaleup_rs_codec *codec,
    uint8_t *blocks, size_t len);

/*
 * Writes a block for each of `messages`. If a symbol is out of range, some blocks may already
 * have been written.
 */
scaleup_status scaleup_rs_codec_encode_messages(
    const scaleup_rs_codec *codec,
    const uint16_t *messages, size_t messages_len,
    uint16_t *blocks, size_t len);

/*
 * Corrects a batch in place, and counts the codewords that are uncorrectable and so unchanged.
 * For each codeword, `symbols` gets how many were corrected, or -1 if it failed, and `bits` how
 * many bits. Either array may be empty. Block b has the entries from b * `ways` on.
 */
scaleup_status scaleup_rs_codec_decode(
    const scaleup_rs_codec *codec,
    uint16_t *blocks, size_t len,
    int8_t *symbols, size_t symbols_len,
    uint16_t *bits, size_t bits_len,
    size_t *failures);

/* As scaleup_rs_codec_decode, for packed blocks. */
scaleup_status scaleup_rs_codec_decode_packed(
    const scaleup_rs_codec *codec,
    uint8_t *blocks, size_t len,
    int8_t *symbols, size_t symbols_len,
    uint16_t *bits, size_t bits_len,
    size_t *failures);

/*
 * Corrects one block in place. `erasures` lists the positions that are known to be bad, and all
 * positions count from the start of the block. The corrections come codeword by codeword. Bit i
 * of `failed_ways` is set if codeword i is uncorrectable and so unchanged, which is no error.
 */
scaleup_status scaleup_rs_codec_correct(
    const scaleup_rs_codec *codec,
    uint16_t *block, size_t len,
    const size_t *erasures, size_t erasure_count,
    scaleup_correction_list_1024 *corrections,
    uint16_t *failed_ways);

/* As scaleup_rs_codec_correct, for a packed block. Positions still count symbols. */
scaleup_status scaleup_rs_codec_correct_packed(
    const scaleup_rs_codec *codec,
    uint8_t *block, size_t len,
    const size_t *erasures, size_t erasure_count,
    scaleup_correction_list_1024 *corrections,
    uint16_t *failed_ways);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The Fire code (2112,2080) of IEEE 802.3 Clause 74. A word is 260 bytes of message and then 4
 * of parity, and each byte is sent least significant bit first.
 */

/* A block of the 64B/66B code. A Fire message holds 32 of them. */
typedef struct scaleup_fire_block {
    /* Whether the sync header is 10, for a control block, and not 01. */
    bool control;
    /* The 64 bits that follow. The least significant is sent first. */
    uint64_t payload;
} scaleup_fire_block;

typedef struct scaleup_fire_block_list_32 {
    uint32_t len;
    scaleup_fire_block items[32];
} scaleup_fire_block_list_32;

/* Overwrites the word's parity. */
scaleup_status scaleup_fire_encode(uint8_t *word, size_t len);

/*
 * Corrects a burst in an unscrambled word, or gives SCALEUP_FEC_UNCORRECTABLE. Each correction
 * is one bit.
 */
scaleup_status scaleup_fire_decode(
    uint8_t *word, size_t len,
    scaleup_correction_list_64 *corrections);

/* XORs a word with PN-2112, as is done after encoding. Doing it again unscrambles. */
scaleup_status scaleup_fire_scramble(uint8_t *word, size_t len);

/* Overwrites the word's message with 32 blocks. */
scaleup_status scaleup_fire_pack_blocks(
    const scaleup_fire_block *blocks, size_t count,
    uint8_t *word, size_t len);

/* Gives the 32 blocks of the word's message. */
scaleup_status scaleup_fire_unpack_blocks(
    const uint8_t *word, size_t len,
    scaleup_fire_block_list_32 *blocks);

/* ---------------------------------------------------------------------------------------------- */
/*
 * A staircase code with 14.87% overhead, for bit error ratios up to 1%. It follows no standard.
 * Blocks form a chain, and the decoder gives each back SCALEUP_STAIRCASE_DELAY blocks late.
 */

/* A block that has left the decoder's window. */
typedef struct scaleup_staircase_decoded {
    /* The whole block: corrected, or else exactly as it was received. */
    scaleup_bytes block;
    /* How many bits were corrected. It is not set if the block is uncorrectable. */
    scaleup_optional_u16 corrected_bits;
} scaleup_staircase_decoded;

/* Gives the length of the arena that an encoder needs. */
scaleup_status scaleup_staircase_encoder_arena_len(size_t *len);

/* Encodes a chain of staircase blocks. */
typedef struct scaleup_staircase_encoder scaleup_staircase_encoder;

/* Builds an encoder in `arena`, at the start of a chain. */
scaleup_status scaleup_staircase_encoder_init(
    void *arena, size_t len,
    scaleup_staircase_encoder **encoder);

/* Writes the next block. */
scaleup_status scaleup_staircase_encoder_encode(
    scaleup_staircase_encoder *encoder,
    const uint8_t *message, size_t message_len,
    uint8_t *block, size_t len);

/* Gives the length of the arena that a decoder needs. */
scaleup_status scaleup_staircase_decoder_arena_len(size_t *len);

/* Decodes a chain of staircase blocks, over a window of seven. */
typedef struct scaleup_staircase_decoder scaleup_staircase_decoder;

/* Builds a decoder in `arena`. It can join a chain at any block, but that block fails. */
scaleup_status scaleup_staircase_decoder_init(
    void *arena, size_t len,
    scaleup_staircase_decoder **decoder);

/*
 * Takes the next block, and gives back an earlier one once the window is full. `message` gets
 * that block's message. `errors` is as long as a block, and gets a 1 for each corrected bit.
 * Either array may be empty. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_staircase_decoder_push(
    scaleup_staircase_decoder *decoder,
    const uint8_t *block, size_t len,
    uint8_t *message, size_t message_len,
    uint8_t *errors, size_t errors_len,
    scaleup_staircase_decoded *decoded);

/*
 * Gives back the oldest block without waiting for more, at the end of a chain. The fewer blocks
 * follow one, the weaker its protection. To keep full strength, end a chain with padding. It may
 * give SCALEUP_NONE.
 */
scaleup_status scaleup_staircase_decoder_drain(
    scaleup_staircase_decoder *decoder,
    uint8_t *message, size_t message_len,
    uint8_t *errors, size_t errors_len,
    scaleup_staircase_decoded *decoded);

/* Drops the blocks that are held, and expects the start of a chain. */
scaleup_status scaleup_staircase_decoder_restart(scaleup_staircase_decoder *decoder);

/* ---------------------------------------------------------------------------------------------- */
/* The counters that a switch keeps for a port. */

typedef struct scaleup_optional_double {
    bool is_set;
    double value;
} scaleup_optional_double;

/* The FEC decoding counters. They never decrease. */
typedef struct scaleup_fec_stats {
    /* All codewords: clean, corrected and uncorrectable. */
    uint64_t codewords;
    /* Their bits, parity included. */
    uint64_t bits;
    /* Codewords that had errors, and were corrected. */
    uint64_t corrected_codewords;
    /* Symbols corrected. For the Fire and staircase codes, bits. */
    uint64_t corrected_symbols;
    /* Bits corrected. */
    uint64_t corrected_bits;
    /* Codewords that could not be corrected. */
    uint64_t uncorrectable_codewords;
    /*
     * An estimate of the wrong bits in the uncorrectable codewords, since no decoder can know
     * the true number. Each codeword adds the fewest errors that defeat the code. A staircase
     * block adds as many as it has at the BER limit.
     */
    uint64_t uncorrected_bits;
    /*
     * The error-bin histogram: entry i is the Reed-Solomon codewords in which i symbols were
     * corrected. The last entry takes all higher counts too.
     */
    uint64_t bins[34];
    /*
     * The share of bits that arrived wrong. It reads low once many codewords fail. The three
     * ratios are not set before the first codeword.
     */
    scaleup_optional_double pre_fec_ber;
    /* The share of bits that stayed wrong. */
    scaleup_optional_double post_fec_ber;
    /* The share of codewords that failed. */
    scaleup_optional_double uncorrectable_ratio;
} scaleup_fec_stats;

/* Gives the length of the arena that counters need. */
scaleup_status scaleup_fec_counters_arena_len(size_t *len);

/* Counts the codewords that you decode yourself. */
typedef struct scaleup_fec_counters scaleup_fec_counters;

/* Builds counters in `arena`, all at zero. */
scaleup_status scaleup_fec_counters_init(void *arena, size_t len, scaleup_fec_counters **counters);

/*
 * Counts one codeword or staircase block, in which the given numbers of symbols and bits were
 * corrected. A negative count of symbols means that it was uncorrectable.
 */
scaleup_status scaleup_fec_counters_record(
    scaleup_fec_counters *counters,
    scaleup_code code,
    int16_t symbols,
    uint16_t bits);

/* Counts a batch, from the two arrays that scaleup_rs_codec_decode filled. */
scaleup_status scaleup_fec_counters_record_batch(
    scaleup_fec_counters *counters,
    scaleup_code code,
    const int8_t *symbols, size_t symbols_len,
    const uint16_t *bits, size_t bits_len);

/* Gives the counts. */
scaleup_status scaleup_fec_counters_stats(
    const scaleup_fec_counters *counters,
    scaleup_fec_stats *stats);

/* Gives what was counted between two readings of the same counters. */
scaleup_status scaleup_fec_stats_since(
    const scaleup_fec_stats *later,
    const scaleup_fec_stats *earlier,
    scaleup_fec_stats *interval);

/* ---------------------------------------------------------------------------------------------- */
/* The arithmetic of error ratios. Each ratio is from 0 to 1. */

/* The residual error ratios after decoding. */
typedef struct scaleup_fec_error_ratios {
    /* The share of codewords that have more errors than the code corrects. */
    double codeword_error_ratio;
    /* The share of bits that are wrong, if those codewords are passed on as they came. */
    double post_fec_ber;
} scaleup_fec_error_ratios;

/* A measure of the residual errors after decoding. */
typedef uint32_t scaleup_fec_metric;
enum {
    /* The share of codewords that fail. */
    SCALEUP_FEC_METRIC_CODEWORD_ERROR_RATIO = 0,
    /* The share of bits that are wrong. */
    SCALEUP_FEC_METRIC_POST_FEC_BER = 1
};

/* A prediction from an error-bin histogram. */
typedef struct scaleup_fec_prediction {
    /* The share of codewords that are expected to fail. */
    double codeword_error_ratio;
    /* The lower bound of the likely codeword error ratio. */
    double codeword_error_ratio_low;
    /*
     * The upper bound of the likely codeword error ratio. It does not cover bursts that are too
     * rare to appear in the histogram.
     */
    double codeword_error_ratio_high;
    /* The share of frames that touch a block in which a codeword fails. */
    double frame_loss_ratio;
    /* The lower bound of the likely frame loss ratio. */
    double frame_loss_ratio_low;
    /* The upper bound of the likely frame loss ratio. */
    double frame_loss_ratio_high;
    /* The pre-FEC BER that the histogram shows, at one wrong bit for each wrong symbol. */
    double pre_fec_ber;
    /*
     * Whether errors are correlated, in bursts or in periods of higher BER. The link then loses
     * more than its BER alone suggests.
     */
    bool bursty;
    /*
     * False if the bins fall faster than independent errors would make them. That points to bad
     * counts, and the other figures mean little.
     */
    bool plausible;
} scaleup_fec_prediction;

/*
 * Gives the ratios after decoding, if each bit is wrong independently, with the probability
 * `pre_fec_ber`. The ratios are exact, except the staircase code's, which come from simulation.
 */
scaleup_status scaleup_fec_error_ratios_at(
    scaleup_code code,
    double pre_fec_ber,
    scaleup_fec_error_ratios *ratios);

/* Gives the highest pre-FEC BER at which `metric` is at most `target`. */
scaleup_status scaleup_fec_threshold(
    scaleup_code code,
    scaleup_fec_metric metric,
    double target,
    double *pre_fec_ber);

/* Gives the threshold for a post-FEC BER of 1e-15. Each call runs a search, so keep the result. */
scaleup_status scaleup_fec_ber_limit(scaleup_code code, double *pre_fec_ber);

/*
 * Predicts a Reed-Solomon code's failures. `bins[i]` counts the codewords in which i symbols
 * were corrected. Bins past the end are unknown, so give the zeros too. Set `uncorrectable` if
 * you have that count for the same interval. Each frame takes `frame_len` bytes of message:
 * SONiC's figure is for 80.
 */
scaleup_status scaleup_fec_predict(
    scaleup_code code,
    uint8_t ways,
    const uint64_t *bins, size_t bin_count,
    const scaleup_optional_u64 *uncorrectable,
    size_t frame_len,
    scaleup_fec_prediction *prediction);

/* ---------------------------------------------------------------------------------------------- */
/*
 * A stream takes bytes or frames to codewords, and back again over a line that flips, drops and
 * adds bits. Each codeword has a marker, a length and a check that also numbers it. The format
 * is this library's own.
 */

typedef struct scaleup_optional_size {
    bool is_set;
    size_t value;
} scaleup_optional_size;

/* The settings of a stream's encoder or decoder. */
typedef struct scaleup_fec_stream_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* The code to start with. */
    scaleup_code code;
    /* How many of its codewords are interleaved: 1 to 16 for Reed-Solomon. Default: 1. */
    uint8_t ways;
    /*
     * Set this to carry frames of up to this many bytes, at most 16 MiB, each delivered whole or
     * not at all. It must be set at both ends or at neither. Default: a stream of bytes.
     */
    scaleup_optional_size max_frame_len;
    /*
     * Bytes that can wait to be encoded, besides one longest frame, or to be decoded. From three
     * codewords to 64 MiB. Default: 128 KiB.
     */
    size_t buffer_len;
    /*
     * The encoder flushes when data waits and no codeword has gone for this long. If it is not
     * set, flushing is left to you. Default: 1 ms.
     */
    scaleup_optional_time flush_after;
    /*
     * The decoder loses alignment at this many failed codewords in a row that also lack their
     * marker. At least 1. Default: 3, as in Clause 91.
     */
    uint8_t misses_to_lose_alignment;
    /*
     * Whether to keep room for a change to the staircase code: 93 KiB in a decoder, and 1 KiB in
     * an encoder. Default: true.
     */
    bool allows_staircase;
} scaleup_fec_stream_config;

/* The message of one of a stream's codewords. */
typedef struct scaleup_fec_stream_header {
    /* The codeword's number. In a damaged message, the number is effectively random. */
    uint32_t number;
    /*
     * Whether this is the start-of-stream codeword, which an encoder sends first and which has
     * no data.
     */
    bool is_opening;
    /* How many segments it has. */
    size_t segment_count;
} scaleup_fec_stream_header;

/* A run of data within one codeword. */
typedef struct scaleup_fec_stream_segment {
    /* Whether its first byte is the first of a frame. */
    bool starts_frame;
    /* Whether its last byte is the last of a frame. */
    bool ends_frame;
    /* The data, which lies within the message. */
    scaleup_bytes data;
} scaleup_fec_stream_segment;

/* Fills `config` with the defaults for `code`. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_fec_stream_config_default(
    scaleup_fec_stream_config *config, size_t size,
    scaleup_code code);

/*
 * Reads the message at the start of a corrected codeword, for sniffers and test benches. For the
 * staircase code, give a block's message.
 */
scaleup_status scaleup_fec_stream_parse(
    scaleup_code code,
    uint8_t ways,
    const uint8_t *message, size_t len,
    scaleup_fec_stream_header *header);

/* Gives one segment of such a message, or SCALEUP_NONE past the last. */
scaleup_status scaleup_fec_stream_parse_segment(
    scaleup_code code,
    uint8_t ways,
    const uint8_t *message, size_t len,
    size_t index,
    scaleup_fec_stream_segment *segment);

/* ---------------------------------------------------------------------------------------------- */
/* A stream's encoder. */

/* An input to a stream's encoder or decoder. */
typedef uint32_t scaleup_fec_stream_event;
enum {
    /* Bytes came from the line, in pieces of any size. This event is for a decoder. */
    SCALEUP_FEC_STREAM_EVENT_BYTES = 0,
    /*
     * The signal is lost, or the input has ended. The decoder delivers what it still holds,
     * reports any incomplete codeword or frame as a gap, and then searches for alignment again.
     */
    SCALEUP_FEC_STREAM_EVENT_END = 1,
    /* The time from the encoder's poll_timeout has come. It is harmless at any other time. */
    SCALEUP_FEC_STREAM_EVENT_TIMEOUT = 2
};

/* What an encoder wrote: one codeword, or for a batch, several. */
typedef struct scaleup_fec_stream_transmit {
    /* How many bytes of the buffer to send. */
    size_t len;
    /* The number of the first codeword. */
    uint32_t number;
} scaleup_fec_stream_transmit;

/* The kinds of scaleup_fec_stream_output. */
typedef uint32_t scaleup_fec_stream_output_kind;
enum {
    /* The decoder has found where codewords start. */
    SCALEUP_FEC_STREAM_OUTPUT_ALIGNED = 0,
    /* The decoder no longer knows where codewords start, and is searching. */
    SCALEUP_FEC_STREAM_OUTPUT_ALIGNMENT_LOST = 1,
    /* This code is now in use. Fields: code, ways. */
    SCALEUP_FEC_STREAM_OUTPUT_CODE_CHANGED = 2,
    /* A send that met back-pressure would now succeed. */
    SCALEUP_FEC_STREAM_OUTPUT_WRITABLE = 3
};

/*
 * An output of a stream's encoder or decoder. Repeats of one kind are merged, so polling is
 * optional.
 */
typedef struct scaleup_fec_stream_output {
    /* It says which of the other fields count. */
    scaleup_fec_stream_output_kind kind;
    /* The code. */
    scaleup_code code;
    /* How many of its codewords are interleaved. */
    uint8_t ways;
} scaleup_fec_stream_output;

/* Checks the settings, and gives the length of the arena that an encoder needs. */
scaleup_status scaleup_fec_encoder_arena_len(const scaleup_fec_stream_config *config, size_t *len);

/*
 * Turns bytes or frames into codewords. The first codeword marks the start of the stream, and
 * carries no data.
 */
typedef struct scaleup_fec_encoder scaleup_fec_encoder;

/*
 * Builds an encoder in `arena`. `boot_id` must differ each time that an encoder starts: use a
 * boot counter, the time or a random number.
 */
scaleup_status scaleup_fec_encoder_init(
    void *arena, size_t len,
    const scaleup_fec_stream_config *config,
    uint64_t boot_id,
    scaleup_fec_encoder **encoder);

/*
 * Queues one frame, or a piece of a byte stream of up to half of `buffer_len`: all of it or
 * none. After SCALEUP_WOULD_BLOCK, the output WRITABLE says when to try again.
 */
scaleup_status scaleup_fec_encoder_send(
    scaleup_fec_encoder *encoder,
    const uint8_t *bytes, size_t len);

/* Makes poll_transmit send all that is queued, without waiting for full codewords. */
scaleup_status scaleup_fec_encoder_flush(scaleup_fec_encoder *encoder);

/* Takes a timeout, with no bytes. The other events are for a decoder. */
scaleup_status scaleup_fec_encoder_handle_event(
    scaleup_fec_encoder *encoder,
    uint64_t now,
    scaleup_fec_stream_event event,
    const uint8_t *bytes, size_t len);

/*
 * Writes the next codeword, if one is full or flushed. `buf` must hold the code's `wire_len`. It
 * may give SCALEUP_NONE.
 */
scaleup_status scaleup_fec_encoder_poll_transmit(
    scaleup_fec_encoder *encoder,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_fec_stream_transmit *transmit);

/*
 * Writes as many codewords of one code as are ready and fit `buf`, which is quicker. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_fec_encoder_poll_transmit_batch(
    scaleup_fec_encoder *encoder,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_fec_stream_transmit *transmit);

/* Writes the next codeword whatever is queued, with idle fill: for a line that never pauses. */
scaleup_status scaleup_fec_encoder_transmit_or_idle(
    scaleup_fec_encoder *encoder,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_fec_stream_transmit *transmit);

/* Gives the next output: CODE_CHANGED or WRITABLE. It may give SCALEUP_NONE. */
scaleup_status scaleup_fec_encoder_poll_output(
    scaleup_fec_encoder *encoder,
    scaleup_fec_stream_output *output);

/* Gives the time for the next timeout, which flushes waiting data. It may give SCALEUP_NONE. */
scaleup_status scaleup_fec_encoder_poll_timeout(
    const scaleup_fec_encoder *encoder,
    uint64_t *deadline);

/*
 * Gives the code of the last codeword that was written. Before any is written, it gives the
 * initial code.
 */
scaleup_status scaleup_fec_encoder_code(
    const scaleup_fec_encoder *encoder,
    scaleup_code *code,
    uint8_t *ways);

/* Gives the number of the first codeword that can be in another code. Numbers wrap. */
scaleup_status scaleup_fec_encoder_earliest_change(
    const scaleup_fec_encoder *encoder,
    uint32_t *number);

/*
 * Uses `code` from codeword `at` on, which may be up to 2^31 past the earliest possible change.
 * Give the decoder the same code and number. No data is lost.
 */
scaleup_status scaleup_fec_encoder_change_code(
    scaleup_fec_encoder *encoder,
    scaleup_code code,
    uint8_t ways,
    uint32_t at);

/* Forgets a change that has not happened yet, or gives SCALEUP_NONE if there is none. */
scaleup_status scaleup_fec_encoder_cancel_change(scaleup_fec_encoder *encoder);

/* ---------------------------------------------------------------------------------------------- */
/*
 * A stream's decoder. It has no timer. handle_event only stores its input, and recv does the
 * decoding, so that is when the counters move and outputs are produced.
 */

/* The kinds of scaleup_fec_received. */
typedef uint32_t scaleup_fec_received_kind;
enum {
    /* Bytes as they were sent, or one whole frame. Fields: data. */
    SCALEUP_FEC_RECEIVED_DATA = 0,
    /*
     * The uncorrected payload of a codeword that failed. Its length is the code's `payload_len`.
     * A stream of frames gives a gap instead. Fields: data.
     */
    SCALEUP_FEC_RECEIVED_DAMAGED = 1,
    /* Something may be missing here, or the encoder has started again. */
    SCALEUP_FEC_RECEIVED_GAP = 2
};

/* The next part of a stream. */
typedef struct scaleup_fec_received {
    /* It says which of the other fields count. */
    scaleup_fec_received_kind kind;
    /* The bytes. */
    scaleup_bytes data;
} scaleup_fec_received;

/* What a stream's decoder has lost, beyond the failed codewords in its statistics. */
typedef struct scaleup_fec_losses {
    /*
     * Codewords that were sent and never delivered intact, as shown by the numbers of later
     * ones.
     */
    uint64_t codewords;
    /* Codewords that came again or too late, and were dropped. */
    uint64_t duplicates;
    /* Times that alignment was lost. */
    uint64_t alignments;
    /* Times that a codeword was found away from where the last one ended. */
    uint64_t slips;
    /*
     * Miscorrections: codewords that the code accepted, but whose CRC or sequence number was
     * wrong. They also count as uncorrectable. The first codeword after a long outage is counted
     * here too.
     */
    uint64_t failed_checks;
    /* Frames that were dropped for being longer than `max_frame_len`. */
    uint64_t oversized_frames;
    /*
     * Orphaned fragments: bytes that arrived intact, but whose frame had no start. If all bytes
     * are counted here, the encoder sends a byte stream and not frames.
     */
    uint64_t stray_bytes;
} scaleup_fec_losses;

/* Checks the settings, and gives the length of the arena that a decoder needs. */
scaleup_status scaleup_fec_decoder_arena_len(const scaleup_fec_stream_config *config, size_t *len);

/* Turns the bytes of a line back into the bytes or frames that were sent. */
typedef struct scaleup_fec_decoder scaleup_fec_decoder;

/* Builds a decoder in `arena`. */
scaleup_status scaleup_fec_decoder_init(
    void *arena, size_t len,
    const scaleup_fec_stream_config *config,
    scaleup_fec_decoder **decoder);

/*
 * Takes bytes from the line, all of them or none, or else an event with no bytes. After
 * SCALEUP_WOULD_BLOCK, call recv until it has nothing, and offer the bytes again.
 */
scaleup_status scaleup_fec_decoder_handle_event(
    scaleup_fec_decoder *decoder,
    uint64_t now,
    scaleup_fec_stream_event event,
    const uint8_t *bytes, size_t len);

/*
 * Gives how many bytes can be taken now. Once recv has nothing, that is at least half of
 * `buffer_len`.
 */
scaleup_status scaleup_fec_decoder_room(const scaleup_fec_decoder *decoder, size_t *room);

/* Decodes until there is something to lend, or the input runs out. It may give SCALEUP_NONE. */
scaleup_status scaleup_fec_decoder_recv(
    scaleup_fec_decoder *decoder,
    scaleup_fec_received *received);

/* Gives the next output: ALIGNED, ALIGNMENT_LOST or CODE_CHANGED. It may give SCALEUP_NONE. */
scaleup_status scaleup_fec_decoder_poll_output(
    scaleup_fec_decoder *decoder,
    scaleup_fec_stream_output *output);

/* Gives the code in use. */
scaleup_status scaleup_fec_decoder_code(
    const scaleup_fec_decoder *decoder,
    scaleup_code *code,
    uint8_t *ways);

/*
 * Says whether the decoder has found the codeword boundaries. It counts no failures while it is
 * not aligned.
 */
scaleup_status scaleup_fec_decoder_is_aligned(const scaleup_fec_decoder *decoder, bool *is_aligned);

/* Gives the counters, over all the codes that the decoder has used. */
scaleup_status scaleup_fec_decoder_stats(
    const scaleup_fec_decoder *decoder,
    scaleup_fec_stats *stats);

/* Gives the decoder's counts of losses. */
scaleup_status scaleup_fec_decoder_losses(
    const scaleup_fec_decoder *decoder,
    scaleup_fec_losses *losses);

/*
 * Expects `code` from codeword `at` on, as the encoder was told. Until then both codes are
 * tried, so a decoder that is told late catches up.
 */
scaleup_status scaleup_fec_decoder_change_code(
    scaleup_fec_decoder *decoder,
    scaleup_code code,
    uint8_t ways,
    uint32_t at);

/* Forgets a change that has not happened yet, or gives SCALEUP_NONE if there is none. */
scaleup_status scaleup_fec_decoder_cancel_change(scaleup_fec_decoder *decoder);

/* ============================================================================================== */
/*
 * pcs
 *
 * The Ethernet PCS from 10G to 800G, and each of its stages alone. It is part of fec.
 *
 * Bit 0 is always sent first: of a byte, a symbol, a sync header and a payload.
 *
 * An MII word is 8 control flags and 64 bits of data, as TXC and TXD are, with lane 0 lowest. A
 * 66-bit block is a sync header and a payload. A 257-bit block is its first bit and the rest,
 * which is four numbers of 64 bits. A run of any of them is two arrays, one for each part.
 */

/* The length of an arena that holds a PCS transmitter of any rate, with the default settings. */
#define SCALEUP_PCS_TRANSMITTER_ARENA_LEN 61440

/* The length of an arena that holds a PCS receiver of any rate, with the default settings. */
#define SCALEUP_PCS_RECEIVER_ARENA_LEN 92160

/* The length of an arena that holds a probe of any rate, for one stripe. */
#define SCALEUP_PCS_PROBE_ARENA_LEN 22528

/* The length of an arena that holds a deframer for frames of up to 16 KiB. */
#define SCALEUP_PCS_DEFRAMER_ARENA_LEN 17408

/*
 * The length of an arena that holds a framer, an encoder, a decoder, a marker generator or a
 * PRBS generator.
 */
#define SCALEUP_PCS_STAGE_ARENA_LEN 128

/* The most lanes that a rate has. */
#define SCALEUP_PCS_MAX_LANES 32

/* The PCS lanes at 100G, each of which has a bit-interleaved parity (BIP). */
#define SCALEUP_PCS_BIP_LANES 20

/* The bytes that hold the longest marker group. */
#define SCALEUP_PCS_MAX_GROUP_LEN 257

/* A frame takes at most this many MII words more than an eighth of its length. */
#define SCALEUP_PCS_FRAME_EXTRA_WORDS 13

/* The PAM4 levels in one period of SSPRQ. */
#define SCALEUP_PCS_SSPRQ_LEN 65535

/* The verdict on a word of the inner code that is a codeword. */
#define SCALEUP_PCS_INNER_CLEAN 64

/* The verdict on a word of the inner code that has more than one wrong bit. */
#define SCALEUP_PCS_INNER_UNCORRECTABLE 65

/* The sync header of a data block: 0 is sent, and then 1. */
#define SCALEUP_PCS_SYNC_DATA 2

/* The sync header of a control block: 1 is sent, and then 0. */
#define SCALEUP_PCS_SYNC_CONTROL 1

/* The idle character, /I/. */
#define SCALEUP_PCS_MII_IDLE 7

/* The low-power idle character, /LI/. */
#define SCALEUP_PCS_MII_LOW_POWER_IDLE 6

/* The start character, /S/. */
#define SCALEUP_PCS_MII_START 251

/* The terminate character, /T/. */
#define SCALEUP_PCS_MII_TERMINATE 253

/* The error character, /E/. */
#define SCALEUP_PCS_MII_ERROR 254

/* The character that opens a sequence ordered set, /Q/. */
#define SCALEUP_PCS_MII_SEQUENCE 156

/* The character that opens a signal ordered set, /Fsig/. */
#define SCALEUP_PCS_MII_SIGNAL 92

/* ---------------------------------------------------------------------------------------------- */
/* Rates and settings. */

/* An Ethernet rate with its FEC, which together fix the PCS. */
typedef uint32_t scaleup_pcs_rate;
enum {
    /* 10GBASE-R, Clause 49: one lane, with no FEC and no markers. */
    SCALEUP_PCS_RATE_G10 = 0,
    /* 25GBASE-R with KR4, Clause 108: one lane. */
    SCALEUP_PCS_RATE_G25 = 1,
    /* 40GBASE-R, Clause 82: four lanes, with no FEC. */
    SCALEUP_PCS_RATE_G40 = 2,
    /* 100GBASE-R with KR4, Clause 91: four FEC lanes. */
    SCALEUP_PCS_RATE_G100 = 3,
    /* 100GBASE-R with KP4, Clause 91: four FEC lanes. */
    SCALEUP_PCS_RATE_G100_KP4 = 4,
    /* 100GBASE-R, Clause 82: twenty lanes, with no FEC. */
    SCALEUP_PCS_RATE_G100_NO_FEC = 5,
    /* 200GBASE-R, Clause 119: two KP4 codewords on eight lanes. */
    SCALEUP_PCS_RATE_G200 = 6,
    /* 400GBASE-R, Clause 119: two KP4 codewords on sixteen lanes. */
    SCALEUP_PCS_RATE_G400 = 7,
    /* 800GBASE-R, Clause 172: two flows of 400G, on 32 lanes. No outside vector checks it. */
    SCALEUP_PCS_RATE_G800 = 8
};

/* The control blocks that a PCS knows. */
typedef uint32_t scaleup_pcs_block_types;
enum {
    /* 10G and 25G: all fifteen. A frame or an ordered set may start in lane 0 or lane 4. */
    SCALEUP_PCS_BLOCK_TYPES_CLAUSE49 = 0,
    /* 40G and up: eleven. Everything starts in lane 0. */
    SCALEUP_PCS_BLOCK_TYPES_CLAUSE82 = 1
};

/* What follows from a rate. */
typedef struct scaleup_pcs_rate_info {
    /* Its short name, such as 400g or 100g-kp4. */
    char name[16];
    /* The number of PCS lanes or, at 100G with FEC, of FEC lanes. */
    size_t lanes;
    /* Bits per second on each lane. */
    uint64_t lane_bit_rate;
    /* The symbols in a codeword: 544 for KP4, 528 for KR4, and 0 with no FEC. */
    size_t codeword_len;
    /* The codewords in a stripe: 2 at 200G and 400G, 4 at 800G, and otherwise 1. */
    size_t interleaving;
    /* The flows, which take blocks by turns: 2 at 800G, and otherwise 1. */
    size_t flows;
    /* The control blocks that it uses. */
    scaleup_pcs_block_types block_types;
    /*
     * Bytes on each lane in a stripe, the least that a transmitter writes. A stripe holds the
     * interleaved codewords or, with no FEC, four blocks on each lane.
     */
    size_t stripe_len;
    /* The most 66-bit blocks that a stripe takes. Markers displace some. */
    size_t stripe_blocks;
    /* Bytes, on all lanes together, that make a batch. Whole batches give the best speed. */
    size_t batch_len;
} scaleup_pcs_rate_info;

/* The settings of a PCS transmitter or receiver. */
typedef struct scaleup_pcs_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* The rate. The other defaults depend on it, so start from the defaults for that rate. */
    scaleup_pcs_rate rate;
    /*
     * The distance between alignment markers, which must be the same at both ends. With FEC it
     * counts codewords, and is a multiple of the interleaving. With no FEC it counts one lane's
     * blocks, the marker included, and is at least 2. 10G ignores it. Default: the standard's.
     */
    uint32_t period;
    /* How far into a period the transmitter starts, in the same unit. Default: 0, markers first. */
    uint32_t start_offset;
    /* The scrambler's first state, in the low 58 bits. Bit 57 is the newest. Default: 58 ones. */
    uint64_t scrambler_seed;
    /* The longest frame, in bytes without preamble or FCS: up to 16 MiB. Default: 16 KiB. */
    size_t max_frame_len;
    /*
     * The most bits by which a lane may lag behind another: up to 2^24. Whatever is set, the
     * skew must be under half a period. Default: the standard's 180 ns, or 152 ns at 800G.
     */
    uint32_t max_skew;
    /* Markers in a row that lock a lane: at least 1, which suits a short capture. Default: 2. */
    uint8_t markers_to_lock;
    /* Bad markers in a row that unlock a lane: at least 1. Default: 5, or 4 with no FEC. */
    uint8_t bad_markers_to_unlock;
    /*
     * Uncorrectable codewords in a row that restart the search for markers: at least 1.
     * Interleaved codewords are counted separately. Default: 3.
     */
    uint8_t failures_to_unlock;
    /* With no FEC, valid sync headers in a row that give block lock: at least 1. Default: 64. */
    uint8_t headers_to_lock;
} scaleup_pcs_config;

/* Gives the sizes that follow from `rate`. */
scaleup_status scaleup_pcs_describe_rate(scaleup_pcs_rate rate, scaleup_pcs_rate_info *info);

/* Fills `config` with the standard's settings for `rate`. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_pcs_config_default(
    scaleup_pcs_config *config, size_t size,
    scaleup_pcs_rate rate);

/* Gives the bits on each lane from one marker to the next, or SCALEUP_NONE at 10G. */
scaleup_status scaleup_pcs_config_period_bits(const scaleup_pcs_config *config, uint64_t *bits);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The PCS transmitter. What is sent waits in a queue. No idles are deleted to make room for
 * markers, which only delay what follows. The transmitter has no timers and no outputs, and
 * ignores the time.
 */

/* What a transmitter wrote: its lanes one after another, from lane 0. */
typedef struct scaleup_pcs_transmit {
    /* The bytes written, on all lanes together. */
    size_t len;
    /* The bytes on each lane. */
    size_t lane_len;
} scaleup_pcs_transmit;

/* Gives the length of the arena that a transmitter needs. */
scaleup_status scaleup_pcs_transmitter_arena_len(const scaleup_pcs_config *config, size_t *len);

/* Turns frames, MII words or 66-bit blocks into the bits of the lanes. */
typedef struct scaleup_pcs_transmitter scaleup_pcs_transmitter;

/* Builds a transmitter in `arena`. */
scaleup_status scaleup_pcs_transmitter_init(
    void *arena, size_t len,
    const scaleup_pcs_config *config,
    scaleup_pcs_transmitter **transmitter);

/*
 * Queues a frame, which has no preamble or FCS. It is padded to 60 bytes. A full queue gives
 * SCALEUP_WOULD_BLOCK, and a frame over `max_frame_len` gives SCALEUP_BAD_ARGUMENT.
 */
scaleup_status scaleup_pcs_transmitter_send(
    scaleup_pcs_transmitter *transmitter,
    const uint8_t *frame, size_t len);

/*
 * Queues one MII word. One that is out of order becomes an error block. A full queue gives
 * SCALEUP_WOULD_BLOCK.
 */
scaleup_status scaleup_pcs_transmitter_send_word(
    scaleup_pcs_transmitter *transmitter,
    uint8_t control,
    uint64_t data);

/* Queues as many of the MII words as there is room for, and gives their `count`. */
scaleup_status scaleup_pcs_transmitter_send_words(
    scaleup_pcs_transmitter *transmitter,
    const uint8_t *controls, size_t control_count,
    const uint64_t *data, size_t data_count,
    size_t *count);

/*
 * Queues one block that is not yet scrambled, valid or not. A full queue gives
 * SCALEUP_WOULD_BLOCK.
 */
scaleup_status scaleup_pcs_transmitter_send_block(
    scaleup_pcs_transmitter *transmitter,
    uint8_t sync,
    uint64_t payload);

/* Queues as many of the blocks as there is room for, and gives their `count`. */
scaleup_status scaleup_pcs_transmitter_send_blocks(
    scaleup_pcs_transmitter *transmitter,
    const uint8_t *syncs, size_t sync_count,
    const uint64_t *payloads, size_t payload_count,
    size_t *count);

/* Gives how many blocks wait to be transmitted. */
scaleup_status scaleup_pcs_transmitter_queued_blocks(
    const scaleup_pcs_transmitter *transmitter,
    size_t *count);

/*
 * Writes as many stripes as the queue fills and `buf` holds. `buf` must hold one stripe of each
 * lane, and the rate's `batch_len` is a good size. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_pcs_transmitter_poll_transmit(
    scaleup_pcs_transmitter *transmitter,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_pcs_transmit *transmit);

/*
 * Writes as many stripes as `buf` holds, with idles after what is queued: for a line that never
 * pauses, and to push out the last frame.
 */
scaleup_status scaleup_pcs_transmitter_transmit_or_idle(
    scaleup_pcs_transmitter *transmitter,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_pcs_transmit *transmit);

/* From 200G up, sets the first nine bits of the next marker group's pad, which is a PRBS9. */
scaleup_status scaleup_pcs_transmitter_set_pad(
    scaleup_pcs_transmitter *transmitter,
    uint16_t first_bits);

/* From 200G up, sets the three status bits that end each marker group. They start as zero. */
scaleup_status scaleup_pcs_transmitter_set_status(
    scaleup_pcs_transmitter *transmitter,
    uint8_t status);

/* ---------------------------------------------------------------------------------------------- */
/*
 * A probe shows each stage of a running transmitter, and injects errors into its codewords.
 * Transmit through one of the two probed functions, and then read the stages of what that call
 * wrote. The next probed call replaces them.
 *
 * Codewords are in the order of their stripes. Within a stripe, codeword A comes before B, and
 * flow 0 before flow 1.
 */

/*
 * Gives the length of the arena for a probe that holds the given number of `stripes`, from 1 to
 * 65,536.
 */
scaleup_status scaleup_pcs_probe_arena_len(scaleup_pcs_rate rate, size_t stripes, size_t *len);

/* Holds each stage of what a transmitter last wrote, and the errors for its coming codewords. */
typedef struct scaleup_pcs_probe scaleup_pcs_probe;

/* Builds a probe in `arena`. */
scaleup_status scaleup_pcs_probe_init(
    void *arena, size_t len,
    scaleup_pcs_rate rate,
    size_t stripes,
    scaleup_pcs_probe **probe);

/*
 * As `scaleup_pcs_transmitter_poll_transmit`, but through `probe`, and writes no more stripes
 * than the probe holds. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_pcs_transmitter_poll_transmit_probed(
    scaleup_pcs_transmitter *transmitter,
    scaleup_pcs_probe *probe,
    uint8_t *buf, size_t capacity,
    scaleup_pcs_transmit *transmit);

/*
 * As `scaleup_pcs_transmitter_transmit_or_idle`, but through `probe`, and writes no more stripes
 * than the probe holds.
 */
scaleup_status scaleup_pcs_transmitter_transmit_or_idle_probed(
    scaleup_pcs_transmitter *transmitter,
    scaleup_pcs_probe *probe,
    uint8_t *buf, size_t capacity,
    scaleup_pcs_transmit *transmit);

/*
 * XORs `masks`, each under 1,024, into the symbols at `positions` of a coming codeword, once it
 * has its parity. `codeword` is 0 for the next that passes the probe, and must be within as many
 * stripes as the probe holds.
 */
scaleup_status scaleup_pcs_probe_inject(
    scaleup_pcs_probe *probe,
    size_t codeword,
    const uint16_t *positions, size_t position_count,
    const uint16_t *masks, size_t mask_count);

/*
 * Copies the blocks from the 64B/66B encoder or, if `scrambled`, those from the scrambler. From
 * 200G up there are no scrambled 66-bit blocks. Each stripe has up to the rate's
 * `stripe_blocks`.
 */
scaleup_status scaleup_pcs_probe_blocks(
    const scaleup_pcs_probe *probe,
    bool scrambled,
    uint8_t *syncs, size_t sync_capacity,
    uint64_t *payloads, size_t payload_capacity,
    size_t *count);

/*
 * Copies one flow's blocks from the transcoder or, if `scrambled`, those from the scrambler. Up
 * to 100G there are no blocks from the scrambler, and the transcoder's blocks have their headers
 * scrambled already. `flow` is 0, or 1 for the second flow of 800G.
 */
scaleup_status scaleup_pcs_probe_transcoded(
    const scaleup_pcs_probe *probe,
    bool scrambled,
    size_t flow,
    uint8_t *firsts, size_t first_capacity,
    uint64_t *rests, size_t rest_capacity,
    size_t *count);

/*
 * Copies the codewords as they went to the lanes, injected errors included, and gives how many
 * they are. They lie one after another, and are not interleaved.
 */
scaleup_status scaleup_pcs_probe_codewords(
    const scaleup_pcs_probe *probe,
    uint16_t *symbols, size_t capacity,
    size_t *count);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The PCS receiver. It has an input for each lane. Any lane may arrive on any input, at any bit
 * offset. The first bits of all inputs are taken to arrive at the same time.
 *
 * An event only stores its bytes. The `recv` functions do the work, so that is when the counters
 * move and outputs are produced. The receiver has no timers and nothing to transmit, and ignores
 * the time.
 */

/* The kinds of scaleup_pcs_event. */
typedef uint32_t scaleup_pcs_event_kind;
enum {
    /* Any number of bytes came on one input. Fields: input. */
    SCALEUP_PCS_EVENT_BYTES = 0,
    /*
     * The signal is lost, or a capture has ended. The receiver delivers what it still holds, and
     * takes no bytes until you have received all of that. The search for alignment then starts
     * again.
     */
    SCALEUP_PCS_EVENT_END = 1
};

/* What has happened on a receiver's inputs. */
typedef struct scaleup_pcs_event {
    /* It says which of the other fields count. */
    scaleup_pcs_event_kind kind;
    /* The input's number, from 0. */
    size_t input;
} scaleup_pcs_event;

/* Why alignment was lost. */
typedef uint32_t scaleup_pcs_loss;
enum {
    /* A lane had too many invalid sync headers. */
    SCALEUP_PCS_LOSS_SYNC_HEADERS = 0,
    /* A lane had too many bad markers in a row. */
    SCALEUP_PCS_LOSS_MARKERS = 1,
    /* Too many codewords in a row were uncorrectable. */
    SCALEUP_PCS_LOSS_CODEWORDS = 2,
    /* The caller ended the inputs. */
    SCALEUP_PCS_LOSS_END = 3
};

/* The kinds of scaleup_pcs_output. */
typedef uint32_t scaleup_pcs_output_kind;
enum {
    /* All lanes are locked, deskewed and in order. */
    SCALEUP_PCS_OUTPUT_ALIGNED = 0,
    /* The receiver has started its search again. Fields: loss. */
    SCALEUP_PCS_OUTPUT_ALIGNMENT_LOST = 1,
    /*
     * With no FEC, invalid sync headers have passed the standard's limit, or are back under it.
     * A PHY stops passing frames meanwhile. This receiver goes on giving those that are intact.
     * Fields: is_high.
     */
    SCALEUP_PCS_OUTPUT_HIGH_BER = 2
};

/*
 * An output of a receiver. Changes that are not polled in time are merged, but a loss of
 * alignment is always reported.
 */
typedef struct scaleup_pcs_output {
    /* It says which of the other fields count. */
    scaleup_pcs_output_kind kind;
    /* Why alignment was lost. */
    scaleup_pcs_loss loss;
    /* Whether the BER is now high. */
    bool is_high;
} scaleup_pcs_output;

/* The stage of alignment: what a receiver waits for, in order. */
typedef uint32_t scaleup_pcs_stage;
enum {
    /* With no FEC, an input has no block lock. */
    SCALEUP_PCS_STAGE_BLOCK_LOCK = 0,
    /* An input has no alignment marker lock. */
    SCALEUP_PCS_STAGE_MARKER_LOCK = 1,
    /* Every input is locked, but two carry the same lane. */
    SCALEUP_PCS_STAGE_LANE_MAP = 2,
    /* Every lane is there, but the skew is too large. */
    SCALEUP_PCS_STAGE_DESKEW = 3,
    /* The receiver is aligned. */
    SCALEUP_PCS_STAGE_ALIGNED = 4
};

/* The kinds of scaleup_pcs_lock. */
typedef uint32_t scaleup_pcs_lock_kind;
enum {
    /* With no FEC, the input searches for sync headers. */
    SCALEUP_PCS_LOCK_SEEKING_BLOCKS = 0,
    /* The input searches for a marker. */
    SCALEUP_PCS_LOCK_SEEKING_MARKER = 1,
    /* The input has seen a lane's marker, and waits for the next. Fields: lane, markers. */
    SCALEUP_PCS_LOCK_CONFIRMING = 2,
    /* The input is locked. Fields: lane, bad_markers. */
    SCALEUP_PCS_LOCK_LOCKED = 3
};

/* The state of one input. */
typedef struct scaleup_pcs_lock {
    /* It says which of the other fields count. */
    scaleup_pcs_lock_kind kind;
    /* The lane that its markers name. */
    size_t lane;
    /* How many markers it has seen. */
    uint8_t markers;
    /* The bad markers since the last good one. */
    uint8_t bad_markers;
} scaleup_pcs_lock;

typedef struct scaleup_pcs_lock_list_32 {
    uint32_t len;
    scaleup_pcs_lock items[32];
} scaleup_pcs_lock_list_32;

typedef struct scaleup_u64_list_20 {
    uint32_t len;
    uint64_t items[20];
} scaleup_u64_list_20;

/* A receiver's counters. They never decrease. */
typedef struct scaleup_pcs_rx_stats {
    /* Frames given out. */
    uint64_t frames;
    /* Frames dropped because their frame check sequence was wrong. */
    uint64_t fcs_errors;
    /*
     * Frames dropped because they lacked a start or an end, or held an error. A run of errors
     * counts as at most one, however many frames it hides.
     */
    uint64_t broken_frames;
    /* Frames dropped because they were longer than `max_frame_len`. */
    uint64_t oversized_frames;
    /* Blocks that became error words: invalid, out of order, or in an uncorrectable codeword. */
    uint64_t errored_blocks;
    /*
     * Blocks that were dropped just after alignment: up to 16 while the descrambler settles, and
     * the rest of a frame that had begun.
     */
    uint64_t skipped_blocks;
    /* Frames whose preamble or start frame delimiter was not the usual one. That drops no frame. */
    uint64_t bad_preambles;
    /* Words that signal a local fault. Each loss of alignment adds two. */
    uint64_t local_faults;
    /* Words that signal a remote fault. */
    uint64_t remote_faults;
    /* The bit at which the earliest lane was first aligned, counted from the start of its input. */
    scaleup_optional_u64 first_aligned_at;
    /* Times that alignment was gained. */
    uint64_t alignments;
    /* Times that alignment was lost, other than by the caller's ending the inputs. */
    uint64_t alignment_losses;
    /* The codewords, and their error bins. */
    scaleup_fec_stats fec;
    /*
     * Markers whose bit-interleaved parity was wrong, for each PCS lane: 4 at 40G, 20 at 100G
     * with or without FEC, and none at other rates.
     */
    scaleup_u64_list_20 bip_errors;
} scaleup_pcs_rx_stats;

/* Where a lane arrives. */
typedef struct scaleup_pcs_source {
    /* The input that carries it. */
    uint8_t input;
    /* The bits by which it lags behind the earliest lane. */
    uint32_t skew;
} scaleup_pcs_source;

typedef struct scaleup_optional_pcs_source {
    bool is_set;
    scaleup_pcs_source value;
} scaleup_optional_pcs_source;

/* The counters of one lane, while the receiver was aligned. */
typedef struct scaleup_pcs_lane_stats {
    /* Where the lane was at the last alignment, if there has been one. */
    scaleup_optional_pcs_source source;
    /* Symbols that the FEC corrected. */
    uint64_t corrected_symbols;
    /* Bits that the FEC corrected. */
    uint64_t corrected_bits;
    /* With no FEC, sync headers that were 00 or 11. */
    uint64_t invalid_headers;
    /* Markers that were missing, or named another lane. */
    uint64_t bad_markers;
} scaleup_pcs_lane_stats;

typedef struct scaleup_pcs_lane_stats_list_32 {
    uint32_t len;
    scaleup_pcs_lane_stats items[32];
} scaleup_pcs_lane_stats_list_32;

/* Gives the length of the arena that a receiver needs. */
scaleup_status scaleup_pcs_receiver_arena_len(const scaleup_pcs_config *config, size_t *len);

/* Turns the bits of the lanes back into frames, MII words or 66-bit blocks. */
typedef struct scaleup_pcs_receiver scaleup_pcs_receiver;

/* Builds a receiver in `arena`. */
scaleup_status scaleup_pcs_receiver_init(
    void *arena, size_t len,
    const scaleup_pcs_config *config,
    scaleup_pcs_receiver **receiver);

/*
 * Takes bytes for one input, in pieces of any size, or the end of all inputs, which has no
 * bytes. With more bytes than the input has room for, it takes none and gives
 * SCALEUP_WOULD_BLOCK. Damage on a lane is never an error.
 */
scaleup_status scaleup_pcs_receiver_handle_event(
    scaleup_pcs_receiver *receiver,
    uint64_t now,
    const scaleup_pcs_event *event,
    const uint8_t *bytes, size_t len);

/*
 * Gives how many bytes an input can take now. Feed the inputs evenly, as a link does. Once recv
 * has nothing more, the inputs that have had the fewest bytes have room for their share of two
 * batches.
 */
scaleup_status scaleup_pcs_receiver_room(
    const scaleup_pcs_receiver *receiver,
    size_t input,
    size_t *len);

/*
 * Lends the next frame whose FCS is right, without preamble or FCS, until the next call that
 * changes the receiver. Any other frame is dropped, and counted. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_pcs_receiver_recv(scaleup_pcs_receiver *receiver, scaleup_bytes *frame);

/*
 * Gives the next MII word, in place of frames, which are then not checked or counted. There are
 * no words while the receiver is not aligned. Local fault marks each loss of alignment. It may
 * give SCALEUP_NONE.
 */
scaleup_status scaleup_pcs_receiver_recv_word(
    scaleup_pcs_receiver *receiver,
    uint8_t *control,
    uint64_t *data);

/* Writes as many MII words as it has and the arrays hold, and gives their `count`. */
scaleup_status scaleup_pcs_receiver_recv_words(
    scaleup_pcs_receiver *receiver,
    uint8_t *controls, size_t control_capacity,
    uint64_t *data, size_t data_capacity,
    size_t *count);

/*
 * Gives the next descrambled block, in place of a word. Those of an uncorrectable codeword have
 * the sync header 11. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_pcs_receiver_recv_block(
    scaleup_pcs_receiver *receiver,
    uint8_t *sync,
    uint64_t *payload);

/* Writes as many descrambled blocks as it has and the arrays hold, and gives their `count`. */
scaleup_status scaleup_pcs_receiver_recv_blocks(
    scaleup_pcs_receiver *receiver,
    uint8_t *syncs, size_t sync_capacity,
    uint64_t *payloads, size_t payload_capacity,
    size_t *count);

/*
 * Gives the next output, which reports a change of alignment or of the high-BER state. It may
 * give SCALEUP_NONE.
 */
scaleup_status scaleup_pcs_receiver_poll_output(
    scaleup_pcs_receiver *receiver,
    scaleup_pcs_output *output);

/* Gives the receiver's stage of alignment. */
scaleup_status scaleup_pcs_receiver_stage(
    const scaleup_pcs_receiver *receiver,
    scaleup_pcs_stage *stage);

/* Gives the lock of each input, from input 0. */
scaleup_status scaleup_pcs_receiver_locks(
    const scaleup_pcs_receiver *receiver,
    scaleup_pcs_lock_list_32 *locks);

/*
 * From 200G up, gives the three status bits of the last marker group that could be decoded. It
 * may give SCALEUP_NONE.
 */
scaleup_status scaleup_pcs_receiver_remote_status(
    const scaleup_pcs_receiver *receiver,
    uint8_t *status);

/* Gives the counters. */
scaleup_status scaleup_pcs_receiver_stats(
    const scaleup_pcs_receiver *receiver,
    scaleup_pcs_rx_stats *stats);

/* Gives the counters of each lane, by the lane's own number and not its input's. */
scaleup_status scaleup_pcs_receiver_lane_stats(
    const scaleup_pcs_receiver *receiver,
    scaleup_pcs_lane_stats_list_32 *lanes);

/* ---------------------------------------------------------------------------------------------- */
/* Frames and MII words: the preamble, padding, FCS and gap that a MAC adds. */

typedef struct scaleup_optional_bytes {
    bool is_set;
    scaleup_bytes value;
} scaleup_optional_bytes;

/* Why a deframer dropped a frame. */
typedef uint32_t scaleup_pcs_frame_error;
enum {
    /* The frame arrived whole, but its frame check sequence is wrong. */
    SCALEUP_PCS_FRAME_ERROR_BAD_FCS = 0,
    /* The frame lacks its start or its end, or holds an error character. */
    SCALEUP_PCS_FRAME_ERROR_BROKEN = 1,
    /* The frame is longer than `max_frame_len`. */
    SCALEUP_PCS_FRAME_ERROR_TOO_LONG = 2
};

typedef struct scaleup_optional_pcs_frame_error {
    bool is_set;
    scaleup_pcs_frame_error value;
} scaleup_optional_pcs_frame_error;

/*
 * The result of giving words to a deframer. If there is neither a frame nor an error, the
 * deframer took all the words.
 */
typedef struct scaleup_pcs_deframed {
    /* How many words the deframer took. */
    size_t taken;
    /*
     * The frame that the last word ended, without preamble or FCS. It is lent until the next
     * call that changes the deframer.
     */
    scaleup_optional_bytes frame;
    /* Why a frame was dropped at the last word. */
    scaleup_optional_pcs_frame_error error;
} scaleup_pcs_deframed;

/* Gives the length of the arena that a framer needs. */
scaleup_status scaleup_pcs_framer_arena_len(size_t *len);

/* Turns frames into MII words, as a MAC at full load does. */
typedef struct scaleup_pcs_framer scaleup_pcs_framer;

/* Builds a framer in `arena`. With Clause 49's types a frame may also start in lane 4. */
scaleup_status scaleup_pcs_framer_init(
    void *arena, size_t len,
    scaleup_pcs_block_types types,
    scaleup_pcs_framer **framer);

/*
 * Writes the gap after the last frame, and then `frame` with its preamble, zeros up to 60 bytes,
 * and its FCS. A deficit idle count keeps the gaps at a mean of 12 bytes. Room for `len / 8 +
 * SCALEUP_PCS_FRAME_EXTRA_WORDS` words is always enough.
 */
scaleup_status scaleup_pcs_framer_words(
    scaleup_pcs_framer *framer,
    const uint8_t *frame, size_t len,
    uint8_t *controls, size_t control_capacity,
    uint64_t *data, size_t data_capacity,
    size_t *count);

/*
 * Gives the length of the arena for a deframer whose frames have up to `max_frame_len` bytes
 * without preamble or FCS: at most 16 MiB.
 */
scaleup_status scaleup_pcs_deframer_arena_len(size_t max_frame_len, size_t *len);

/* Turns MII words back into frames, and checks each FCS. */
typedef struct scaleup_pcs_deframer scaleup_pcs_deframer;

/* Builds a deframer in `arena`. It starts between frames. */
scaleup_status scaleup_pcs_deframer_init(
    void *arena, size_t len,
    size_t max_frame_len,
    scaleup_pcs_deframer **deframer);

/*
 * Takes words up to the first that ends a frame or causes a frame to be dropped. A frame whose
 * FCS is right passes, even with another preamble or with under 60 bytes.
 */
scaleup_status scaleup_pcs_deframer_push(
    scaleup_pcs_deframer *deframer,
    const uint8_t *controls, size_t control_count,
    const uint64_t *data, size_t data_count,
    scaleup_pcs_deframed *deframed);

/* Gives how many frames had another preamble or start frame delimiter than the usual one. */
scaleup_status scaleup_pcs_deframer_bad_preambles(
    const scaleup_pcs_deframer *deframer,
    uint64_t *count);

/* ---------------------------------------------------------------------------------------------- */
/*
 * 64B/66B, the scrambler and 256B/257B. These work in place: `headers` holds the control flags
 * of words or the sync headers of blocks, and `bits` holds their data or payloads.
 *
 * Up to 100G, blocks are scrambled and then transcoded. From 200G up, they are transcoded and
 * then scrambled. The scrambler's state is a `seed`: the last 58 bits of the line, of which bit
 * 57 is the newest. Pass each call's `next_seed` to the next.
 */

/*
 * Turns each MII word into its block, or into an error block if no type fits it. It does not
 * check their order.
 */
scaleup_status scaleup_pcs_encode_words(
    scaleup_pcs_block_types types,
    uint8_t *headers, size_t header_count,
    uint64_t *bits, size_t bits_count);

/*
 * Turns each block into its MII word, or into an error word if its header, type or a code is
 * invalid. It does not check their order.
 */
scaleup_status scaleup_pcs_decode_blocks(
    scaleup_pcs_block_types types,
    uint8_t *headers, size_t header_count,
    uint64_t *bits, size_t bits_count);

/* Gives the ordered set that a receiver gives when it loses alignment. */
scaleup_status scaleup_pcs_local_fault(
    scaleup_pcs_block_types types,
    uint8_t *control,
    uint64_t *data);

/* Gives the length of the arena that an encoder needs. */
scaleup_status scaleup_pcs_encoder_arena_len(size_t *len);

/* The transmit state machine of 64B/66B. */
typedef struct scaleup_pcs_encoder scaleup_pcs_encoder;

/* Builds an encoder in `arena`. It starts between frames. */
scaleup_status scaleup_pcs_encoder_init(
    void *arena, size_t len,
    scaleup_pcs_block_types types,
    scaleup_pcs_encoder **encoder);

/*
 * Turns the next MII words into blocks. One that is out of order, such as data with no start,
 * becomes an error block.
 */
scaleup_status scaleup_pcs_encoder_encode(
    scaleup_pcs_encoder *encoder,
    uint8_t *headers, size_t header_count,
    uint64_t *bits, size_t bits_count);

/* Gives the length of the arena that a decoder needs. */
scaleup_status scaleup_pcs_decoder_arena_len(size_t *len);

/* The receive state machine of 64B/66B. */
typedef struct scaleup_pcs_decoder scaleup_pcs_decoder;

/* Builds a decoder in `arena`. It starts between frames. */
scaleup_status scaleup_pcs_decoder_init(
    void *arena, size_t len,
    scaleup_pcs_block_types types,
    scaleup_pcs_decoder **decoder);

/*
 * Turns the next blocks into MII words. One that is out of order becomes an error word. The
 * block after the last is needed too, because a terminate counts only if a control block or a
 * start follows. That block is only looked at, so it comes first in the next call.
 */
scaleup_status scaleup_pcs_decoder_decode(
    scaleup_pcs_decoder *decoder,
    uint8_t *headers, size_t header_count,
    uint64_t *bits, size_t bits_count,
    uint8_t next_sync,
    uint64_t next_payload);

/* Scrambles payloads with 1 + x^39 + x^58, as up to 100G. */
scaleup_status scaleup_pcs_scramble(
    uint64_t seed,
    uint64_t *bits, size_t count,
    uint64_t *next_seed);

/* Descrambles payloads. A wrong seed corrupts only the first 58 bits. */
scaleup_status scaleup_pcs_descramble(
    uint64_t seed,
    uint64_t *bits, size_t count,
    uint64_t *next_seed);

/* Scrambles all the bits of 257-bit blocks, as from 200G up. */
scaleup_status scaleup_pcs_scramble_transcoded(
    uint64_t seed,
    uint8_t *firsts, size_t first_count,
    uint64_t *rests, size_t rest_count,
    uint64_t *next_seed);

/* Descrambles all the bits of 257-bit blocks. */
scaleup_status scaleup_pcs_descramble_transcoded(
    uint64_t seed,
    uint8_t *firsts, size_t first_count,
    uint64_t *rests, size_t rest_count,
    uint64_t *next_seed);

/*
 * Turns each four blocks, scrambled or not, into a 257-bit block. Their payloads in `bits`
 * become its other 256 bits. If any has an invalid sync header, all four will be received with
 * one.
 */
scaleup_status scaleup_pcs_transcode(
    const uint8_t *syncs, size_t sync_count,
    uint64_t *bits, size_t bits_count,
    uint8_t *firsts, size_t first_count);

/*
 * Turns each 257-bit block into four blocks that were not scrambled, as from 200G up. Its other
 * 256 bits, in `bits`, become their payloads. If its flags or type are invalid, they have the
 * sync header 11.
 */
scaleup_status scaleup_pcs_untranscode(
    const uint8_t *firsts, size_t first_count,
    uint64_t *bits, size_t bits_count,
    uint8_t *syncs, size_t sync_count);

/*
 * As scaleup_pcs_untranscode, for blocks that were scrambled, as at 25G and 100G. They stay
 * scrambled. `seed` is the descrambler's state before them, which is needed to find their types.
 */
scaleup_status scaleup_pcs_untranscode_scrambled(
    uint64_t seed,
    const uint8_t *firsts, size_t first_count,
    uint64_t *bits, size_t bits_count,
    uint8_t *syncs, size_t sync_count);

/*
 * XORs bits 8 to 12 of each 257-bit block into its bits 0 to 4, as Clauses 91 and 108 do after
 * transcoding. Doing it again undoes it.
 */
scaleup_status scaleup_pcs_scramble_headers(
    uint8_t *firsts, size_t first_count,
    uint64_t *rests, size_t rest_count);

/* ---------------------------------------------------------------------------------------------- */
/* Alignment markers: making them, and finding them on a lane. Positions count bits. */

/* A marker on a lane. */
typedef struct scaleup_pcs_sighting {
    /* Its first bit. */
    size_t position;
    /* The lane that it names. */
    size_t lane;
} scaleup_pcs_sighting;

/* Gives the marker of Clause 82 for a PCS lane at 40G or 100G. */
scaleup_status scaleup_pcs_marker_block(
    scaleup_pcs_rate rate,
    size_t lane,
    uint8_t bip,
    uint8_t *sync,
    uint64_t *payload);

/*
 * Gives the bit-interleaved parity (BIP) of scrambled blocks. A marker carries the BIP of its
 * lane's blocks, starting with the previous marker.
 */
scaleup_status scaleup_pcs_marker_bip(
    const uint8_t *syncs, size_t sync_count,
    const uint64_t *payloads, size_t payload_count,
    uint8_t *bip);

/*
 * Finds the first whole marker that starts at `start` or later, and before `end`. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_pcs_marker_find(
    scaleup_pcs_rate rate,
    const uint8_t *bytes, size_t len,
    size_t start,
    size_t end,
    scaleup_pcs_sighting *sighting);

/*
 * Gives the lane whose marker starts at `position`. With no FEC, the marker must be exact but
 * for its BIP. With FEC, a quarter of its nibbles may be wrong. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_pcs_marker_identify(
    scaleup_pcs_rate rate,
    const uint8_t *bytes, size_t len,
    size_t position,
    size_t *lane);

/* Gives the length of the arena that a marker generator needs. */
scaleup_status scaleup_pcs_marker_groups_arena_len(size_t *len);

/* Makes the marker groups that start a Reed-Solomon message. */
typedef struct scaleup_pcs_marker_groups scaleup_pcs_marker_groups;

/* Builds a marker generator in `arena`. `flow` is 0, or 1 for the second flow of 800G. */
scaleup_status scaleup_pcs_marker_groups_init(
    void *arena, size_t len,
    scaleup_pcs_rate rate,
    size_t flow,
    scaleup_pcs_marker_groups **groups);

/*
 * From 200G up, sets the first nine bits of the next pad. The pad is a free-running PRBS9, which
 * starts with eight zeros and a one unless this is called.
 */
scaleup_status scaleup_pcs_marker_groups_set_pad(
    scaleup_pcs_marker_groups *groups,
    uint16_t first_bits);

/* From 200G up, sets the three status bits that end each group. They start as zero. */
scaleup_status scaleup_pcs_marker_groups_set_status(
    scaleup_pcs_marker_groups *groups,
    uint8_t status);

/*
 * Writes the next group to `buf`, which must hold SCALEUP_PCS_MAX_GROUP_LEN bytes, and gives its
 * length in bits: a multiple of 257, or 0 with no FEC. Only 100G uses `bips`.
 */
scaleup_status scaleup_pcs_marker_groups_next(
    scaleup_pcs_marker_groups *groups,
    const uint8_t bips[20],
    uint8_t *buf, size_t capacity,
    size_t *bits);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Lane distribution and bit multiplexing. The lanes in one array have the same length, and lie
 * one after another.
 */

/*
 * Distributes the codewords of one stripe to the rate's lanes, `stripe_len` bytes to each.
 * `symbols` is one codeword or, from 200G up, two whose symbols alternate. At 800G, flow 1's
 * pair follows flow 0's.
 */
scaleup_status scaleup_pcs_lanes_distribute(
    scaleup_pcs_rate rate,
    const uint16_t *symbols, size_t symbol_count,
    uint8_t *bytes, size_t len);

/* Collects the codewords of one stripe from the rate's lanes. */
scaleup_status scaleup_pcs_lanes_collect(
    scaleup_pcs_rate rate,
    const uint8_t *bytes, size_t len,
    uint16_t *symbols, size_t symbol_count);

/*
 * Multiplexes the `count` lanes in `bytes` into one, taking a bit from each in turn, as a PMA
 * does. The two arrays have the same length.
 */
scaleup_status scaleup_pcs_lanes_multiplex(
    const uint8_t *bytes, size_t len,
    size_t count,
    uint8_t *physical, size_t physical_len);

/*
 * Splits one physical lane into `count` lanes. If it starts at another bit, they come out in
 * another order, which a receiver sorts out.
 */
scaleup_status scaleup_pcs_lanes_demultiplex(
    const uint8_t *physical, size_t physical_len,
    size_t count,
    uint8_t *bytes, size_t len);

/* ---------------------------------------------------------------------------------------------- */
/*
 * PAM4, and the inner Hamming code (128,120) of Clause 177, from a 2024 draft of IEEE 802.3dj. A
 * level is one byte, from 0 for the lowest to 3. A word of the inner code is 16 bytes.
 */

/* Gray-codes each byte as four levels. */
scaleup_status scaleup_pcs_pam4_encode(
    const uint8_t *bytes, size_t len,
    uint8_t *levels, size_t count);

/* Turns each four Gray-coded levels into a byte. */
scaleup_status scaleup_pcs_pam4_decode(
    const uint8_t *levels, size_t count,
    uint8_t *bytes, size_t len);

/*
 * Precodes Gray-coded levels in place, with 1/(1 + D) mod 4. `last` is the level that was sent
 * before them, or 0 at first. Pass `next_last` as that in the next call.
 */
scaleup_status scaleup_pcs_pam4_precode(
    uint8_t last,
    uint8_t *levels, size_t count,
    uint8_t *next_last);

/*
 * Undoes precoding in place, with 1 + D mod 4. `last` is the level that was received before
 * them, or 0 at first. Pass `next_last` as that in the next call.
 */
scaleup_status scaleup_pcs_pam4_postcode(
    uint8_t last,
    uint8_t *levels, size_t count,
    uint8_t *next_last);

/* Takes the first 15 bytes of each word as its message, and overwrites the last with parity. */
scaleup_status scaleup_pcs_inner_encode(uint8_t *words, size_t len);

/*
 * Gives a verdict on each word: SCALEUP_PCS_INNER_CLEAN, SCALEUP_PCS_INNER_UNCORRECTABLE, or the
 * PAM4 symbol, from 0 to 63, in which one wrong bit would explain it. Only soft values could
 * tell which of that symbol's two bits is wrong.
 */
scaleup_status scaleup_pcs_inner_check(
    const uint8_t *words, size_t len,
    uint8_t *verdicts, size_t count);

/* ---------------------------------------------------------------------------------------------- */
/* Test patterns: pseudo-random bit sequences (PRBS), their PAM4 forms, and SSPRQ. */

/* A pseudo-random bit sequence of IEEE 802.3. */
typedef uint32_t scaleup_pcs_pattern;
enum {
    /* 1 + x^5 + x^9. */
    SCALEUP_PCS_PATTERN_PRBS9 = 0,
    /* 1 + x + x^2 + x^12 + x^13. */
    SCALEUP_PCS_PATTERN_PRBS13 = 1,
    /* 1 + x^28 + x^31, inverted. */
    SCALEUP_PCS_PATTERN_PRBS31 = 2
};

/* Gives the cells of a pattern's shift register. It repeats after 2^cells - 1 bits. */
scaleup_status scaleup_pcs_pattern_cells(scaleup_pcs_pattern pattern, uint32_t *cells);

/*
 * Counts the wrong bits from bit `start` to before bit `end`. The checker locks to the first
 * bits, one for each cell, and these must be right. The call gives SCALEUP_NONE if there are too
 * few bits, or if they come from a stuck line.
 */
scaleup_status scaleup_pcs_pattern_count_errors(
    scaleup_pcs_pattern pattern,
    const uint8_t *bytes, size_t len,
    size_t start,
    size_t end,
    uint64_t *errors);

/* Gives the length of the arena that a PRBS generator needs. */
scaleup_status scaleup_pcs_prbs_arena_len(size_t *len);

/* A generator of a pseudo-random bit sequence (PRBS). */
typedef struct scaleup_pcs_prbs scaleup_pcs_prbs;

/*
 * Builds a generator in `arena`. Bit i of `seed` is cell i of the shift register, and cell 0 is
 * the newest. Higher bits are ignored. A seed of zero gives a constant.
 */
scaleup_status scaleup_pcs_prbs_init(
    void *arena, size_t len,
    scaleup_pcs_pattern pattern,
    uint32_t seed,
    scaleup_pcs_prbs **prbs);

/* Builds the generator that starts with the low bits of `first_bits`, one for each cell. */
scaleup_status scaleup_pcs_prbs_init_starting_with(
    void *arena, size_t len,
    scaleup_pcs_pattern pattern,
    uint32_t first_bits,
    scaleup_pcs_prbs **prbs);

/* Fills `bytes` with the next bits, eight to each, as on a lane. */
scaleup_status scaleup_pcs_prbs_read(scaleup_pcs_prbs *prbs, uint8_t *bytes, size_t len);

/* Fills `bits` with the next bits, one to each byte. */
scaleup_status scaleup_pcs_prbs_bits(scaleup_pcs_prbs *prbs, uint8_t *bits, size_t count);

/*
 * Fills `levels` with the pattern's PAM4 form, such as PRBS13Q: each two bits as one Gray-coded
 * level.
 */
scaleup_status scaleup_pcs_prbs_levels(scaleup_pcs_prbs *prbs, uint8_t *levels, size_t count);

/*
 * Fills `levels` with the start of the short stress pattern random quaternary (SSPRQ), up to its
 * whole period of SCALEUP_PCS_SSPRQ_LEN.
 */
scaleup_status scaleup_pcs_ssprq(uint8_t *levels, size_t count);

/* ============================================================================================== */
/*
 * cmis
 *
 * Optical modules and cables of CMIS, SFF-8636 and SFF-8472. Lanes count from 0.
 *
 * A poller watches and manages the module in one cage. A scaleup_cmis_module holds a copy of a
 * module's memory, from a poller or a dump, and decodes it.
 *
 * The emulator and the reader of text dumps are for hosted systems, and firmware lacks them.
 * Unlike all else, they use the heap, and each has a release function.
 */

/* There is no module. */
#define SCALEUP_CMIS_NO_MODULE (-400)

/* The module does not support this, or is of an unknown kind. */
#define SCALEUP_CMIS_NOT_IN_MODULE (-401)

/* The bytes are not in the dump, or have not been read. */
#define SCALEUP_CMIS_NOT_CAPTURED (-402)

/* The module's bytes make no sense. */
#define SCALEUP_CMIS_INVALID_READING (-403)

/* The module's memory has more pages than there is room for. */
#define SCALEUP_CMIS_TOO_MANY_PAGES (-404)

/* No transaction is under way. */
#define SCALEUP_CMIS_NO_TRANSACTION (-410)

/* The result has the wrong length, and the transaction still awaits one. */
#define SCALEUP_CMIS_WRONG_READ_LENGTH (-411)

/* The module did not acknowledge. */
#define SCALEUP_CMIS_BUS_NACK (-420)

/* The text has no rows of hex in a known layout. */
#define SCALEUP_CMIS_NO_HEX_ROWS (-430)

/* Rows start in an upper page, and nothing says which. */
#define SCALEUP_CMIS_UNKNOWN_PAGE (-431)

/* A row has a byte too few or too many, or a mistyped one. */
#define SCALEUP_CMIS_BAD_HEX_ROW (-432)

/* The text has more than one module. */
#define SCALEUP_CMIS_SECOND_MODULE (-433)

/* 16-bit words have no certain byte order; use hexdump -C. */
#define SCALEUP_CMIS_HEX_WORDS (-434)

/* The dump has more bytes than any module. */
#define SCALEUP_CMIS_DUMP_TOO_LARGE (-435)

/* The text has more than 1,024 modules or runs. */
#define SCALEUP_CMIS_TOO_MANY_RUNS (-436)

/*
 * The page of bytes 0 to 127 at bus address 50h. An upper page, of bytes 128 to 255, is its
 * number plus 256 times its bank.
 */
#define SCALEUP_CMIS_LOWER 65536

/* The page of bytes 0 to 127 at bus address 51h, which has an SFP's diagnostics. */
#define SCALEUP_CMIS_A2 65537

/* The most pages that a module's memory has. */
#define SCALEUP_CMIS_MAX_PAGES 8194

/* The pages that a poller keeps by default. */
#define SCALEUP_CMIS_DEFAULT_PAGES 24

/*
 * A buffer of this length holds the longest write. Any buffer of 9 bytes or more works, but a
 * short one slows a firmware download.
 */
#define SCALEUP_CMIS_MAX_WRITE_LEN 129

/* A buffer of this length holds what any transaction of a poller reads. */
#define SCALEUP_CMIS_MAX_READ_LEN 128

/* The most bytes in a command's local payload (LPL). */
#define SCALEUP_CMIS_MAX_LPL_LEN 120

/* The length of an arena that holds a poller with the default settings. */
#define SCALEUP_CMIS_POLLER_ARENA_LEN 5120

/* The length of an arena that holds a module of as many pages as a poller keeps by default. */
#define SCALEUP_CMIS_MODULE_ARENA_LEN 4096

/* The length of an arena that holds an emulator. */
#define SCALEUP_CMIS_EMULATOR_ARENA_LEN 1024

/* The length of an arena that holds a text dump. */
#define SCALEUP_CMIS_TEXT_ARENA_LEN 1024

/* ---------------------------------------------------------------------------------------------- */
/*
 * A module's memory. A page is SCALEUP_CMIS_LOWER, SCALEUP_CMIS_A2, or an upper page's number
 * plus 256 times its bank, from 0 to 31. Offsets are the standards' own, so an upper page starts
 * at 128. A function that loads a module replaces all that it held. If the pages do not fit, it
 * gives SCALEUP_CMIS_TOO_MANY_PAGES and leaves the module empty.
 */

/* The standard that lays out a module's memory. */
typedef uint32_t scaleup_cmis_spec;
enum {
    /* CMIS 3.0 to 5.x: QSFP-DD, OSFP and others. */
    SCALEUP_CMIS_SPEC_CMIS = 0,
    /* SFF-8636 and SFF-8436: QSFP+ and QSFP28. */
    SCALEUP_CMIS_SPEC_SFF8636 = 1,
    /* SFF-8472: SFP, SFP+ and SFP28. */
    SCALEUP_CMIS_SPEC_SFF8472 = 2
};

/* Gives the length of the arena for a module with room for the given number of pages. */
scaleup_status scaleup_cmis_module_arena_len(size_t pages, size_t *len);

/* A copy of a module's memory, to be decoded. One copy can serve many pollers in turn. */
typedef struct scaleup_cmis_module scaleup_cmis_module;

/* Builds an empty module, with room for the given number of pages. */
scaleup_status scaleup_cmis_module_init(
    void *arena, size_t len,
    size_t pages,
    scaleup_cmis_module **module);

/*
 * Loads a binary dump in the layout of Linux's optoe driver, which `ethtool -m DEV raw on` also
 * uses. The dump may end anywhere. A page that is all zeros or all ones, or repeats page 00h, is
 * taken as not captured.
 */
scaleup_status scaleup_cmis_module_load_binary(
    scaleup_cmis_module *module,
    const uint8_t *dump, size_t len);

/* Loads all that another module holds. */
scaleup_status scaleup_cmis_module_copy(
    scaleup_cmis_module *module,
    const scaleup_cmis_module *source);

/*
 * Writes bytes directly. The whole page then counts as captured, and any byte that was unknown
 * becomes zero.
 */
scaleup_status scaleup_cmis_module_set_bytes(
    scaleup_cmis_module *module,
    uint32_t page,
    uint8_t offset,
    const uint8_t *bytes, size_t len);

/*
 * Overrides the standard until the next load. Use this for a dump without its lower page, or for
 * a module with a vendor's own identifier.
 */
scaleup_status scaleup_cmis_module_set_spec(scaleup_cmis_module *module, scaleup_cmis_spec spec);

/*
 * Gives a page of which any byte is known. Count `index` up from 0 until the call gives
 * SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_module_page(
    const scaleup_cmis_module *module,
    size_t index,
    uint32_t *page);

/* Lends plain bytes, for registers that nothing here decodes. */
scaleup_status scaleup_cmis_module_bytes(
    const scaleup_cmis_module *module,
    uint32_t page,
    uint8_t offset,
    size_t len,
    scaleup_bytes *bytes);

/* ---------------------------------------------------------------------------------------------- */
/* The codes of SFF-8024, revision 4.13, and units. */

/* A table of SFF-8024. */
typedef uint32_t scaleup_cmis_table;
enum {
    /* A module's form factor, such as QSFP-DD. */
    SCALEUP_CMIS_TABLE_IDENTIFIER = 0,
    /* A kind of connector. */
    SCALEUP_CMIS_TABLE_CONNECTOR = 1,
    /* An extended compliance code. */
    SCALEUP_CMIS_TABLE_COMPLIANCE = 2
};

/* A code of SFF-8024. */
typedef struct scaleup_cmis_code {
    /* Its number. */
    uint8_t code;
    /* The code's name, or its number in hex if it has no name. */
    char name[64];
    /* Whether the code has a name. */
    bool is_known;
} scaleup_cmis_code;

/* An electrical interface to the host. */
typedef struct scaleup_cmis_host_interface {
    /* Its number in SFF-8024. */
    uint8_t code;
    /* The code's name, or its number in hex if it has no name. */
    char name[64];
    /* Whether the code has a name. */
    bool is_known;
    /* The number of lanes, if SFF-8024 gives one count. */
    scaleup_optional_u8 lanes;
} scaleup_cmis_host_interface;

/* An interface to the fibre or cable. */
typedef struct scaleup_cmis_media_interface {
    /*
     * Its table: 1 multimode fibre, 2 single-mode fibre, 3 passive copper, 4 active cable, 5
     * BASE-T.
     */
    uint8_t media_type;
    /* Its number in that table. */
    uint8_t code;
    /* The code's name, or its number in hex if it has no name. */
    char name[64];
    /* Whether the code has a name. */
    bool is_known;
    /* Whether it uses coherent modulation. */
    bool is_coherent;
    /* The number of lanes, if the interface is optical and SFF-8024 gives one count. */
    scaleup_optional_u8 lanes;
} scaleup_cmis_media_interface;

/* Looks up a code. */
scaleup_status scaleup_cmis_look_up_code(
    scaleup_cmis_table table,
    uint8_t number,
    scaleup_cmis_code *code);

/* Looks up a host interface. */
scaleup_status scaleup_cmis_look_up_host_interface(uint8_t code, scaleup_cmis_host_interface *host);

/* Looks up a media interface. */
scaleup_status scaleup_cmis_look_up_media_interface(
    uint8_t media_type,
    uint8_t code,
    scaleup_cmis_media_interface *media);

/*
 * Gives the speed in Gb/s of a host interface with the given number of lanes, if the interface
 * is Ethernet or InfiniBand. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_host_speed_gbps(uint8_t code, uint8_t lanes, uint16_t *speed_gbps);

/* Converts milliwatts to dBm. A power of zero gives SCALEUP_NONE. */
scaleup_status scaleup_cmis_mw_to_dbm(float mw, float *dbm);

/* Converts dBm to milliwatts. */
scaleup_status scaleup_cmis_dbm_to_mw(float dbm, float *mw);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Decoding, for all three standards. A field that is bad or missing does not affect the other
 * fields. A function fails only if the module's first byte is missing, or names no known kind of
 * module.
 */

/* The thresholds of a monitor that have been crossed. */
typedef uint32_t scaleup_cmis_alarms;
enum {
    /* Above the high alarm. */
    SCALEUP_CMIS_ALARMS_HIGH_ALARM = 1,
    /* Below the low alarm. */
    SCALEUP_CMIS_ALARMS_LOW_ALARM = 2,
    /* Above the high warning. */
    SCALEUP_CMIS_ALARMS_HIGH_WARNING = 4,
    /* Below the low warning. */
    SCALEUP_CMIS_ALARMS_LOW_WARNING = 8
};

typedef struct scaleup_optional_float {
    bool is_set;
    float value;
} scaleup_optional_float;

/* A monitor's thresholds, in its own unit. The module may leave any of them unset. */
typedef struct scaleup_cmis_limits {
    /* The high alarm. */
    scaleup_optional_float high_alarm;
    /* The low alarm. */
    scaleup_optional_float low_alarm;
    /* The high warning. */
    scaleup_optional_float high_warning;
    /* The low warning. */
    scaleup_optional_float low_warning;
} scaleup_cmis_limits;

typedef struct scaleup_optional_cmis_limits {
    bool is_set;
    scaleup_cmis_limits value;
} scaleup_optional_cmis_limits;

typedef struct scaleup_optional_cmis_alarms {
    bool is_set;
    scaleup_cmis_alarms value;
} scaleup_optional_cmis_alarms;

/* Why there is no value. Loss of light is not a missing value: it reads as a power of zero. */
typedef uint32_t scaleup_cmis_missing;
enum {
    /* The cage is empty, or what is in it does not answer. */
    SCALEUP_CMIS_MISSING_NO_MODULE = 0,
    /* The module does not support the value, or has not set it. */
    SCALEUP_CMIS_MISSING_NOT_SUPPORTED = 1,
    /* The value's bytes are not in the dump, or have not been read. */
    SCALEUP_CMIS_MISSING_NOT_CAPTURED = 2,
    /* The value's bytes are invalid, or the module says that it has no sample. */
    SCALEUP_CMIS_MISSING_INVALID = 3
};

typedef struct scaleup_optional_cmis_missing {
    bool is_set;
    scaleup_cmis_missing value;
} scaleup_optional_cmis_missing;

/* Why each field of the same name has no value. A field here is not set if the value is present. */
typedef struct scaleup_cmis_monitor_missing {
    /* Why the field has no value. */
    scaleup_optional_cmis_missing value;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing limits;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing flags;
} scaleup_cmis_monitor_missing;

/* One measured quantity. The field that holds it names its unit. */
typedef struct scaleup_cmis_monitor {
    /* The limits that the value is past now. */
    scaleup_cmis_alarms exceeded;
    /* The measured value. */
    scaleup_optional_float value;
    /* The module's own thresholds for this quantity. */
    scaleup_optional_cmis_limits limits;
    /* The limits for which the module has raised a flag. */
    scaleup_optional_cmis_alarms flags;
    /* Why values are missing. */
    scaleup_cmis_monitor_missing missing;
} scaleup_cmis_monitor;

/* Events of a CMIS module as a whole. */
typedef uint32_t scaleup_cmis_module_flags;
enum {
    /* The module has reached another steady state. */
    SCALEUP_CMIS_MODULE_FLAGS_STATE_CHANGED = 1,
    /* The module's own firmware has failed. */
    SCALEUP_CMIS_MODULE_FLAGS_MODULE_FIRMWARE_ERROR = 2,
    /* The firmware of a part in its data path has failed. */
    SCALEUP_CMIS_MODULE_FLAGS_DATA_PATH_FIRMWARE_ERROR = 4,
    /* A command to the first CDB instance has ended. */
    SCALEUP_CMIS_MODULE_FLAGS_CDB1_DONE = 64,
    /* A command to the second CDB instance has ended. */
    SCALEUP_CMIS_MODULE_FLAGS_CDB2_DONE = 128
};

typedef struct scaleup_optional_cmis_module_flags {
    bool is_set;
    scaleup_cmis_module_flags value;
} scaleup_optional_cmis_module_flags;

/* Why each field of the same name has no value. A field here is not set if the value is present. */
typedef struct scaleup_cmis_summary_missing {
    /* Why the field has no value. */
    scaleup_optional_cmis_missing flags;
} scaleup_cmis_summary_missing;

/* A module as a whole. */
typedef struct scaleup_cmis_summary {
    /* Its standard. */
    scaleup_cmis_spec spec;
    /* How many lanes its memory has room for, used or not: 1, 4, or 8 for each bank. */
    size_t lane_count;
    /* False for a passive cable, or an SFP without diagnostics. That is not a fault. */
    bool has_monitors;
    /* Its temperature, in degrees Celsius. */
    scaleup_cmis_monitor temperature_c;
    /* Its supply voltage, in volts. */
    scaleup_cmis_monitor voltage_v;
    /* The flags of the whole module, which only CMIS has. */
    scaleup_optional_cmis_module_flags flags;
    /* Why values are missing. */
    scaleup_cmis_summary_missing missing;
} scaleup_cmis_summary;

typedef struct scaleup_optional_cmis_code {
    bool is_set;
    scaleup_cmis_code value;
} scaleup_optional_cmis_code;

typedef struct scaleup_optional_text_65 {
    bool is_set;
    char value[65];
} scaleup_optional_text_65;

typedef struct scaleup_optional_u8_array_3 {
    bool is_set;
    uint8_t value[3];
} scaleup_optional_u8_array_3;

typedef struct scaleup_optional_text_17 {
    bool is_set;
    char value[17];
} scaleup_optional_text_17;

/* A date. */
typedef struct scaleup_cmis_date {
    /* From 2000 to 2099. */
    uint16_t year;
    /* From 1 to 12. */
    uint8_t month;
    /* From 1 to 31, whatever the month. */
    uint8_t day;
} scaleup_cmis_date;

typedef struct scaleup_optional_cmis_date {
    bool is_set;
    scaleup_cmis_date value;
} scaleup_optional_cmis_date;

/* Why each field of the same name has no value. A field here is not set if the value is present. */
typedef struct scaleup_cmis_identity_missing {
    /* Why the field has no value. */
    scaleup_optional_cmis_missing identifier;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing vendor;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing oui;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing part;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing revision;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing serial;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing date;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing connector;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing compliance;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing wavelength_nm;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing cable_length_m;
} scaleup_cmis_identity_missing;

/*
 * A module's identity. Text has no padding, and a byte that is not printable ASCII takes four
 * characters, as a hex escape.
 */
typedef struct scaleup_cmis_identity {
    /* The form factor, such as QSFP-DD. */
    scaleup_optional_cmis_code identifier;
    /* The vendor's name. */
    scaleup_optional_text_65 vendor;
    /* The vendor's IEEE organisationally unique identifier (OUI). */
    scaleup_optional_u8_array_3 oui;
    /* The part number. */
    scaleup_optional_text_65 part;
    /* The part's revision. */
    scaleup_optional_text_17 revision;
    /* The serial number. */
    scaleup_optional_text_65 serial;
    /* The date of manufacture. */
    scaleup_optional_cmis_date date;
    /* The type of connector. */
    scaleup_optional_cmis_code connector;
    /* The extended compliance code of SFF-8636 and SFF-8472. CMIS has applications in its place. */
    scaleup_optional_cmis_code compliance;
    /* The laser's nominal wavelength, in nanometres. */
    scaleup_optional_float wavelength_nm;
    /* A cable's length, in metres. */
    scaleup_optional_float cable_length_m;
    /* Why values are missing. */
    scaleup_cmis_identity_missing missing;
} scaleup_cmis_identity;

typedef struct scaleup_optional_bool {
    bool is_set;
    bool value;
} scaleup_optional_bool;

/* Why each field of the same name has no value. A field here is not set if the value is present. */
typedef struct scaleup_cmis_checksum_missing {
    /* Why the field has no value. */
    scaleup_optional_cmis_missing holds;
} scaleup_cmis_checksum_missing;

/*
 * One of a module's checksums. A bad checksum is common in working modules, so treat it only as
 * a warning.
 */
typedef struct scaleup_cmis_checksum {
    /*
     * The area that the checksum covers: 00h, 01h or 02h in CMIS, and otherwise base, ext or
     * dmi.
     */
    char name[8];
    /* Whether the checksum is correct. */
    scaleup_optional_bool holds;
    /* Why values are missing. */
    scaleup_cmis_checksum_missing missing;
} scaleup_cmis_checksum;

typedef struct scaleup_cmis_checksum_list_3 {
    uint32_t len;
    scaleup_cmis_checksum items[3];
} scaleup_cmis_checksum_list_3;

/*
 * Events on a lane. In CMIS, TX_LOS, TX_LOL, TX_EQ_FAULT and STATE_CHANGED refer to the host
 * lane, and the others to the media lane.
 */
typedef uint32_t scaleup_cmis_lane_flags;
enum {
    /* The transmitter has failed. */
    SCALEUP_CMIS_LANE_FLAGS_TX_FAULT = 1,
    /* No signal from the host. */
    SCALEUP_CMIS_LANE_FLAGS_TX_LOS = 2,
    /* No clock lock on the host's signal. */
    SCALEUP_CMIS_LANE_FLAGS_TX_LOL = 4,
    /* The equaliser for the host's signal has failed to adapt. */
    SCALEUP_CMIS_LANE_FLAGS_TX_EQ_FAULT = 8,
    /* No signal from the fibre. */
    SCALEUP_CMIS_LANE_FLAGS_RX_LOS = 16,
    /* No clock lock on the fibre's signal. */
    SCALEUP_CMIS_LANE_FLAGS_RX_LOL = 32,
    /* The lane's data path has reached another steady state. */
    SCALEUP_CMIS_LANE_FLAGS_STATE_CHANGED = 64
};

typedef struct scaleup_optional_cmis_lane_flags {
    bool is_set;
    scaleup_cmis_lane_flags value;
} scaleup_optional_cmis_lane_flags;

/* Why each field of the same name has no value. A field here is not set if the value is present. */
typedef struct scaleup_cmis_lane_missing {
    /* Why the field has no value. */
    scaleup_optional_cmis_missing flags;
} scaleup_cmis_lane_missing;

/* The monitors and flags of one lane. In CMIS the monitors refer to the media lane. */
typedef struct scaleup_cmis_lane {
    /*
     * False for a lane that the memory has room for but the module lacks, such as the fifth of a
     * 400GBASE-DR4. Its monitors read zero, which is no fault.
     */
    bool exists;
    /* The laser's bias current, in milliamps. */
    scaleup_cmis_monitor tx_bias_ma;
    /* The transmit power, in milliwatts. */
    scaleup_cmis_monitor tx_power_mw;
    /* The receive power, in milliwatts. */
    scaleup_cmis_monitor rx_power_mw;
    /* The transmit power in dBm, if it is measured and is not zero. */
    scaleup_optional_float tx_power_dbm;
    /* The receive power in dBm, if it is measured and is not zero. */
    scaleup_optional_float rx_power_dbm;
    /* Faults and losses of signal. */
    scaleup_optional_cmis_lane_flags flags;
    /* Why values are missing. */
    scaleup_cmis_lane_missing missing;
} scaleup_cmis_lane;

/* Gives the module's standard, lane count, temperature, voltage and flags. */
scaleup_status scaleup_cmis_module_summary(
    const scaleup_cmis_module *module,
    scaleup_cmis_summary *summary);

/* Gives the module's identity: its vendor, part number, serial number and so on. */
scaleup_status scaleup_cmis_module_identity(
    const scaleup_cmis_module *module,
    scaleup_cmis_identity *identity);

/* Gives each of the module's checksums. */
scaleup_status scaleup_cmis_module_checksums(
    const scaleup_cmis_module *module,
    scaleup_cmis_checksum_list_3 *checksums);

/* Gives a lane. A lane number at or above the lane count gives SCALEUP_NONE. */
scaleup_status scaleup_cmis_module_lane(
    const scaleup_cmis_module *module,
    size_t index,
    scaleup_cmis_lane *lane);

/* ---------------------------------------------------------------------------------------------- */
/* Decoding what only CMIS has. A module of another standard gives SCALEUP_CMIS_NOT_IN_MODULE. */

/* A version or a revision. */
typedef struct scaleup_cmis_version {
    /* The major number. */
    uint8_t major;
    /* The minor number. */
    uint8_t minor;
} scaleup_cmis_version;

typedef struct scaleup_optional_cmis_version {
    bool is_set;
    scaleup_cmis_version value;
} scaleup_optional_cmis_version;

/* A module's power state. */
typedef uint32_t scaleup_cmis_module_state;
enum {
    /* Only the management interface works. */
    SCALEUP_CMIS_MODULE_STATE_LOW_POWER = 1,
    /* The module is changing to full power. */
    SCALEUP_CMIS_MODULE_STATE_POWERING_UP = 2,
    /* At full power. */
    SCALEUP_CMIS_MODULE_STATE_READY = 3,
    /* The module is changing to low power. */
    SCALEUP_CMIS_MODULE_STATE_POWERING_DOWN = 4,
    /* Stopped, until it is reset. */
    SCALEUP_CMIS_MODULE_STATE_FAULT = 5,
    /* A reserved code. */
    SCALEUP_CMIS_MODULE_STATE_OTHER = 255
};

typedef struct scaleup_optional_cmis_module_state {
    bool is_set;
    scaleup_cmis_module_state value;
} scaleup_optional_cmis_module_state;

/* The places at which a module can loop a signal back. */
typedef uint32_t scaleup_cmis_loopbacks;
enum {
    /* The signal that would go to the fibre returns to the host. */
    SCALEUP_CMIS_LOOPBACKS_MEDIA_OUTPUT = 1,
    /* The signal from the fibre returns to the fibre. */
    SCALEUP_CMIS_LOOPBACKS_MEDIA_INPUT = 2,
    /* The signal that would go to the host returns to the fibre. */
    SCALEUP_CMIS_LOOPBACKS_HOST_OUTPUT = 4,
    /* The signal from the host returns to the host. */
    SCALEUP_CMIS_LOOPBACKS_HOST_INPUT = 8
};

typedef struct scaleup_optional_cmis_loopbacks {
    bool is_set;
    scaleup_cmis_loopbacks value;
} scaleup_optional_cmis_loopbacks;

/* The optional pages that a module has. */
typedef uint32_t scaleup_cmis_pages;
enum {
    /* 03h, for the user's own data. */
    SCALEUP_CMIS_PAGES_USER = 4,
    /* 30h to 4Fh. Some coherent modules leave it clear. */
    SCALEUP_CMIS_PAGES_COHERENT = 16,
    /* 13h and 14h. */
    SCALEUP_CMIS_PAGES_DIAGNOSTICS = 32,
    /* 20h to 2Fh. */
    SCALEUP_CMIS_PAGES_VDM = 64,
    /* 16h and 17h. */
    SCALEUP_CMIS_PAGES_NETWORK_PATH = 128
};

/*
 * The longest that a module stays in each transient state. With no stated bound it is 100
 * minutes.
 */
typedef struct scaleup_cmis_durations {
    /* ModulePwrUp. */
    uint64_t power_up;
    /* ModulePwrDn. */
    uint64_t power_down;
    /* DPInit. */
    uint64_t init;
    /* DPDeinit. */
    uint64_t deinit;
    /* DPTxTurnOn. */
    uint64_t tx_turn_on;
    /* DPTxTurnOff. */
    uint64_t tx_turn_off;
} scaleup_cmis_durations;

/* How a module takes commands in its command data block (CDB). */
typedef struct scaleup_cmis_cdb {
    /* Whether it answers the bus while a command runs. */
    bool has_background_mode;
    /* The most bytes in an extended payload (EPL). */
    uint16_t max_epl_len;
    /* The most bytes in one access to the block, up to 2,048. */
    uint16_t max_access_len;
} scaleup_cmis_cdb;

typedef struct scaleup_optional_cmis_cdb {
    bool is_set;
    scaleup_cmis_cdb value;
} scaleup_optional_cmis_cdb;

/* The capabilities that a module advertises on page 01h. */
typedef struct scaleup_cmis_advertisements {
    /* Its optional pages. */
    scaleup_cmis_pages pages;
    /* How many banks of eight lanes it has. */
    size_t banks;
    /* Whether its laser can be tuned. */
    bool tunable;
    /* Whether its transmitters can be turned off. */
    bool tx_disable;
    /* Whether turning one transmitter off turns all of them off. */
    bool tx_disable_is_module_wide;
    /* The most bytes in one read: 8 or 128. */
    size_t max_read_len;
    /* How long the module may be busy after a change of page. */
    uint64_t page_change;
    /* How long each change of state may take. */
    scaleup_cmis_durations durations;
    /* Its command interface, if it has one. */
    scaleup_optional_cmis_cdb cdb;
} scaleup_cmis_advertisements;

typedef struct scaleup_optional_cmis_advertisements {
    bool is_set;
    scaleup_cmis_advertisements value;
} scaleup_optional_cmis_advertisements;

/* Why each field of the same name has no value. A field here is not set if the value is present. */
typedef struct scaleup_cmis_details_missing {
    /* Why the field has no value. */
    scaleup_optional_cmis_missing revision;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing firmware;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing power_class;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing max_power_w;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing state;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing state_code;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing fault_cause;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing loopbacks;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing advertisements;
} scaleup_cmis_details_missing;

/* What only a CMIS module has, for the module as a whole. */
typedef struct scaleup_cmis_details {
    /*
     * Whether the module has flat memory, with only an identity and applications, as a passive
     * cable does.
     */
    bool is_flat;
    /* Whether it is coherent. */
    bool is_coherent;
    /* The laser's temperature, in degrees Celsius. */
    scaleup_cmis_monitor laser_temperature_c;
    /* The current of the laser's cooler, in percent of its greatest. */
    scaleup_cmis_monitor tec_current_percent;
    /* The revision of CMIS that it follows. */
    scaleup_optional_cmis_version revision;
    /* The version of its running firmware. */
    scaleup_optional_cmis_version firmware;
    /* Its power class, from 1 to 8. */
    scaleup_optional_u8 power_class;
    /* The module's maximum power consumption, in watts. */
    scaleup_optional_float max_power_w;
    /* Its power state. A flat module has none. */
    scaleup_optional_cmis_module_state state;
    /* The raw register value of `state`. */
    scaleup_optional_u8 state_code;
    /*
     * Why the module is in its fault state: 1 cooler runaway, 2 data memory, 3 program memory, 4
     * transmitter, 5 receiver, 6 temperature. 0 is no stated cause, and 32 to 63 are the
     * vendor's.
     */
    scaleup_optional_u8 fault_cause;
    /* The loopbacks that it has. */
    scaleup_optional_cmis_loopbacks loopbacks;
    /* The capabilities that the module advertises. */
    scaleup_optional_cmis_advertisements advertisements;
    /* Why values are missing. */
    scaleup_cmis_details_missing missing;
} scaleup_cmis_details;

/* Why each field of the same name has no value. A field here is not set if the value is present. */
typedef struct scaleup_cmis_application_missing {
    /* Why the field has no value. */
    scaleup_optional_cmis_missing media_starts;
} scaleup_cmis_application_missing;

/* An application: a pairing of a host interface with a media interface. */
typedef struct scaleup_cmis_application {
    /* The number that selects it, from 1 to 15: its AppSel code. */
    uint8_t number;
    /* The host interface. */
    scaleup_cmis_host_interface host;
    /* The media interface. */
    scaleup_cmis_media_interface media;
    /* Host lanes in one data path, or 0 if that is not known. */
    uint8_t host_lanes;
    /* Media lanes in one data path, or 0 if that is not known. */
    uint8_t media_lanes;
    /* A bit for each host lane at which a data path may start. */
    uint8_t host_starts;
    /* Whether it needs a network path, which a poller cannot bring up. */
    bool needs_network_path;
    /* The speed of one data path in Gb/s, if it is for Ethernet or InfiniBand. */
    scaleup_optional_u16 speed_gbps;
    /* A bit for each media lane at which a data path may start. */
    scaleup_optional_u8 media_starts;
    /* Why values are missing. */
    scaleup_cmis_application_missing missing;
} scaleup_cmis_application;

/* The state of a data path. */
typedef uint32_t scaleup_cmis_data_path_state;
enum {
    /* Off. */
    SCALEUP_CMIS_DATA_PATH_STATE_DEACTIVATED = 1,
    /* The data path is being initialised. */
    SCALEUP_CMIS_DATA_PATH_STATE_INIT = 2,
    /* The data path is being deactivated. */
    SCALEUP_CMIS_DATA_PATH_STATE_DEINIT = 3,
    /* Carrying traffic. */
    SCALEUP_CMIS_DATA_PATH_STATE_ACTIVATED = 4,
    /* Its transmitters are being turned on. */
    SCALEUP_CMIS_DATA_PATH_STATE_TX_TURN_ON = 5,
    /* Its transmitters are being turned off. */
    SCALEUP_CMIS_DATA_PATH_STATE_TX_TURN_OFF = 6,
    /* Ready, with its transmitters off. */
    SCALEUP_CMIS_DATA_PATH_STATE_INITIALIZED = 7,
    /* A reserved code. */
    SCALEUP_CMIS_DATA_PATH_STATE_OTHER = 255
};

/* The configuration status: the result of the last configuration that was applied to a lane. */
typedef uint32_t scaleup_cmis_config_status;
enum {
    /* None has been applied. */
    SCALEUP_CMIS_CONFIG_STATUS_UNDEFINED = 0,
    /* The configuration was accepted. */
    SCALEUP_CMIS_CONFIG_STATUS_SUCCESS = 1,
    /* The configuration was rejected, for no stated reason. */
    SCALEUP_CMIS_CONFIG_STATUS_REJECTED = 2,
    /* The module has no such application. */
    SCALEUP_CMIS_CONFIG_STATUS_INVALID_APPLICATION = 3,
    /* The application cannot use those lanes. */
    SCALEUP_CMIS_CONFIG_STATUS_INVALID_DATA_PATH = 4,
    /* The signal-integrity settings are wrong. */
    SCALEUP_CMIS_CONFIG_STATUS_INVALID_SIGNAL_INTEGRITY = 5,
    /* The lanes were not deactivated. */
    SCALEUP_CMIS_CONFIG_STATUS_LANES_IN_USE = 6,
    /* The configuration covered only a part of a data path. */
    SCALEUP_CMIS_CONFIG_STATUS_PARTIAL_DATA_PATH = 7,
    /* The module is still applying the configuration. */
    SCALEUP_CMIS_CONFIG_STATUS_IN_PROGRESS = 12,
    /* A reserved code, or a vendor's. */
    SCALEUP_CMIS_CONFIG_STATUS_OTHER = 255
};

/* A host lane's part in a data path. */
typedef struct scaleup_cmis_data_path {
    /* The path's state. */
    scaleup_cmis_data_path_state state;
    /* The raw register value of `state`. */
    uint8_t state_code;
    /* The result of the last configuration. */
    scaleup_cmis_config_status config_status;
    /* The raw register value of `config_status`. */
    uint8_t config_status_code;
    /* The path's first host lane. */
    size_t first_lane;
    /* Whether its application is accepted, and waits for the path to be initialised. */
    bool is_init_pending;
    /* The number of its application, unless the lane is unused. */
    scaleup_optional_u8 application;
} scaleup_cmis_data_path;

typedef struct scaleup_optional_cmis_data_path {
    bool is_set;
    scaleup_cmis_data_path value;
} scaleup_optional_cmis_data_path;

/* The kinds of scaleup_cmis_input_eq. */
typedef uint32_t scaleup_cmis_input_eq_kind;
enum {
    /* The module finds the setting. */
    SCALEUP_CMIS_INPUT_EQ_ADAPTIVE = 0,
    /* The host chooses the setting. Fields: db. */
    SCALEUP_CMIS_INPUT_EQ_FIXED = 1
};

/* The equaliser for the signal from the host. */
typedef struct scaleup_cmis_input_eq {
    /* It says which of the other fields count. */
    scaleup_cmis_input_eq_kind kind;
    /* The fixed setting, from 0 to 12 dB. */
    uint8_t db;
} scaleup_cmis_input_eq;

typedef struct scaleup_optional_cmis_input_eq {
    bool is_set;
    scaleup_cmis_input_eq value;
} scaleup_optional_cmis_input_eq;

/*
 * The settings of a lane between the module and the host. In a reading, a field that is not set
 * is a control that the module lacks. In a request, such a field leaves the control unchanged.
 */
typedef struct scaleup_cmis_signal_integrity {
    /* The equaliser at the module's input. */
    scaleup_optional_cmis_input_eq tx_eq;
    /* Whether clock and data recovery is on for the signal from the host. */
    scaleup_optional_bool tx_cdr;
    /* Whether clock and data recovery is on for the signal to the host. */
    scaleup_optional_bool rx_cdr;
    /* The pre-cursor of the signal to the host, from 0 to 7, in steps of 0.5 dB. */
    scaleup_optional_u8 rx_pre_cursor;
    /* The post-cursor of the signal to the host, from 0 to 7 dB. */
    scaleup_optional_u8 rx_post_cursor;
    /*
     * The amplitude of the signal to the host: 0 for 100 to 400 mV, 1 for 300 to 600, 2 for 400
     * to 800, 3 for 600 to 1200.
     */
    scaleup_optional_u8 rx_amplitude;
} scaleup_cmis_signal_integrity;

typedef struct scaleup_optional_cmis_signal_integrity {
    bool is_set;
    scaleup_cmis_signal_integrity value;
} scaleup_optional_cmis_signal_integrity;

/* What a pattern checker has counted. */
typedef struct scaleup_cmis_error_counts {
    /* Wrong bits. */
    uint64_t errors;
    /* All bits. */
    uint64_t bits;
    /* Whether the checker lost the pattern meanwhile. */
    bool lost_sync;
} scaleup_cmis_error_counts;

typedef struct scaleup_optional_cmis_error_counts {
    bool is_set;
    scaleup_cmis_error_counts value;
} scaleup_optional_cmis_error_counts;

/* Why each field of the same name has no value. A field here is not set if the value is present. */
typedef struct scaleup_cmis_lane_details_missing {
    /* Why the field has no value. */
    scaleup_optional_cmis_missing data_path;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing signal_integrity;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing laser_frequency_mhz;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing host_snr_db;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing media_snr_db;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing host_pattern_ber;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing media_pattern_ber;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing host_pattern_counts;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing media_pattern_counts;
} scaleup_cmis_lane_details_missing;

/*
 * The CMIS-only details of the host lane and the media lane that have the same number. Page 14h
 * shows only one selection at a time: the SNR, the BER or four lanes' counts. The other values
 * are then not captured.
 */
typedef struct scaleup_cmis_lane_details {
    /* The host lane's data path. */
    scaleup_optional_cmis_data_path data_path;
    /* The settings that are in force on the host lane. */
    scaleup_optional_cmis_signal_integrity signal_integrity;
    /* A tunable laser's frequency, in MHz. */
    scaleup_optional_u32 laser_frequency_mhz;
    /* The signal-to-noise ratio from the host, in dB. */
    scaleup_optional_float host_snr_db;
    /* The signal-to-noise ratio from the fibre, in dB. */
    scaleup_optional_float media_snr_db;
    /* The BER of a test pattern from the host. */
    scaleup_optional_float host_pattern_ber;
    /* The BER of a test pattern from the fibre. */
    scaleup_optional_float media_pattern_ber;
    /* The counts of a test pattern from the host. */
    scaleup_optional_cmis_error_counts host_pattern_counts;
    /* The counts of a test pattern from the fibre. */
    scaleup_optional_cmis_error_counts media_pattern_counts;
    /* Why values are missing. */
    scaleup_cmis_lane_details_missing missing;
} scaleup_cmis_lane_details;

/* Gives the module's revision, state, power and advertisements. */
scaleup_status scaleup_cmis_module_details(
    const scaleup_cmis_module *module,
    scaleup_cmis_details *details);

/*
 * Gives the application with this number. Count the number up from 1 until there is none. It may
 * give SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_module_application(
    const scaleup_cmis_module *module,
    uint8_t number,
    scaleup_cmis_application *application);

/*
 * Gives a lane's data path, settings and diagnostics. A lane number at or above the lane count
 * gives SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_module_lane_details(
    const scaleup_cmis_module *module,
    size_t lane,
    scaleup_cmis_lane_details *details);

/* ---------------------------------------------------------------------------------------------- */
/* Versatile diagnostics monitoring (VDM), and the performance of coherent modules. */

typedef struct scaleup_optional_text_8 {
    bool is_set;
    char value[8];
} scaleup_optional_text_8;

/* What a VDM monitor measures. */
typedef struct scaleup_cmis_vdm_type {
    /* Its number, such as 5 for the media SNR, 15 for the media pre-FEC BER or 139 for the OSNR. */
    uint8_t code;
    /* Its name, or else its number. */
    char name[64];
    /*
     * Whether the monitor is a statistic over an interval. A statistic is read only during a VDM
     * freeze.
     */
    bool is_statistic;
    /* Its unit, which is empty for a ratio or a count. It is not set if the type is not known. */
    scaleup_optional_text_8 unit;
} scaleup_cmis_vdm_type;

/* One VDM monitor. */
typedef struct scaleup_cmis_observable {
    /* What it measures. */
    scaleup_cmis_vdm_type kind;
    /* Its value, limits and flags, in the unit of its kind. An unknown kind gives plain numbers. */
    scaleup_cmis_monitor monitor;
    /* Its bank. */
    uint8_t bank;
    /* Its group, from 0 to 3. */
    uint8_t group;
    /* Its place in the group, from 0 to 63. */
    uint8_t slot;
    /* Its lane, or the first of its data path. It is not set for a monitor of the whole module. */
    scaleup_optional_size lane;
} scaleup_cmis_observable;

/* A quantity over the interval since the last freeze. */
typedef struct scaleup_cmis_spread {
    /* The average. */
    float average;
    /* The least. */
    float min;
    /* The most. */
    float max;
} scaleup_cmis_spread;

typedef struct scaleup_optional_cmis_spread {
    bool is_set;
    scaleup_cmis_spread value;
} scaleup_optional_cmis_spread;

/* Why each field of the same name has no value. A field here is not set if the value is present. */
typedef struct scaleup_cmis_performance_missing {
    /* Why the field has no value. */
    scaleup_optional_cmis_missing pre_fec_ber;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing uncorrectable_ratio;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing dispersion_ps_nm;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing dgd_ps;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing sopmd_ps2;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing pdl_db;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing osnr_db;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing esnr_db;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing frequency_offset_mhz;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing evm_percent;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing tx_power_dbm;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing rx_power_dbm;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing rx_signal_power_dbm;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing sop_rate_krad_s;
    /* Why the field has no value. */
    scaleup_optional_cmis_missing mer_db;
} scaleup_cmis_performance_missing;

/* The performance of a coherent link since the last freeze. */
typedef struct scaleup_cmis_performance {
    /* Corrected bits, for each bit received. */
    scaleup_optional_float pre_fec_ber;
    /* Uncorrectable frames, for each frame received. */
    scaleup_optional_float uncorrectable_ratio;
    /* Chromatic dispersion. */
    scaleup_optional_cmis_spread dispersion_ps_nm;
    /* Differential group delay. */
    scaleup_optional_cmis_spread dgd_ps;
    /* Second-order polarisation mode dispersion. */
    scaleup_optional_cmis_spread sopmd_ps2;
    /* Polarisation-dependent loss. */
    scaleup_optional_cmis_spread pdl_db;
    /* The optical signal-to-noise ratio. */
    scaleup_optional_cmis_spread osnr_db;
    /* The electrical signal-to-noise ratio. */
    scaleup_optional_cmis_spread esnr_db;
    /* The carrier's offset from the local oscillator. */
    scaleup_optional_cmis_spread frequency_offset_mhz;
    /* The error vector magnitude (EVM). */
    scaleup_optional_cmis_spread evm_percent;
    /* Transmitted power. */
    scaleup_optional_cmis_spread tx_power_dbm;
    /* All received power. */
    scaleup_optional_cmis_spread rx_power_dbm;
    /* Received power in the channel. */
    scaleup_optional_cmis_spread rx_signal_power_dbm;
    /* How fast the state of polarisation turns. */
    scaleup_optional_cmis_spread sop_rate_krad_s;
    /* The modulation error ratio. */
    scaleup_optional_cmis_spread mer_db;
    /* Why values are missing. */
    scaleup_cmis_performance_missing missing;
} scaleup_cmis_performance;

/* Looks up a type of VDM monitor. */
scaleup_status scaleup_cmis_look_up_vdm_type(uint8_t code, scaleup_cmis_vdm_type *kind);

/*
 * Gives the next VDM monitor. Pass 0 as `cursor`, and then each `next`, until there is none. It
 * fails unless the module is seen to advertise VDM. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_module_observable(
    const scaleup_cmis_module *module,
    size_t cursor,
    scaleup_cmis_observable *observable,
    size_t *next);

/* Gives the performance of the first media lane. It fails unless the module is coherent. */
scaleup_status scaleup_cmis_module_performance(
    const scaleup_cmis_module *module,
    scaleup_cmis_performance *performance);

/* ---------------------------------------------------------------------------------------------- */
/* The poller. */

/* A poller's timers, and what its bus can do. */
typedef struct scaleup_cmis_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* How often monitors and flags are read, and an empty cage is tried. Not 0. Default: 1 s. */
    uint64_t monitor_interval;
    /*
     * How often the vendor, part and serial number are read, to notice a swap. Not 0. Default:
     * 10 s.
     */
    uint64_t identity_interval;
    /* The least time between two responses to the interrupt pin. Not 0. Default: 100 ms. */
    uint64_t interrupt_interval;
    /*
     * The wait after a NACK, and the minimum interval between polls of a status register. Not 0.
     * Default: 10 ms.
     */
    uint64_t retry_interval;
    /*
     * A module that NACKs for this long counts as removed. A reset takes up to 2 s. Not 0.
     * Default: 2.5 s.
     */
    uint64_t absent_after;
    /* How long a VDM freeze may take. Default: 1 s. */
    uint64_t freeze_timeout;
    /* How long a module may take to accept an application. Default: 10 s. */
    uint64_t configure_timeout;
    /*
     * Added to the limit of each step of bring-up, because modules advertise times that are too
     * short. Default: 1 s.
     */
    uint64_t step_margin;
    /* An advertised time of 1 s or less is first multiplied by this. At least 1. Default: 10. */
    uint8_t short_step_factor;
    /* How many times bring-up is tried if a step takes too long. At least 1. Default: 3. */
    uint8_t bring_up_attempts;
    /* How long a module may take to start new firmware and take commands again. Default: 60 s. */
    uint64_t restart_timeout;
    /* How long a laser may take to tune. Default: 120 s. */
    uint64_t tuning_timeout;
    /*
     * Whether to write nothing but the choice of page. VDM statistics then stay unread, and any
     * request that would change the module is refused. Default: false.
     */
    bool is_read_only;
    /*
     * Whether a lower-level driver selects the page for each access, as Linux's do. Default:
     * false.
     */
    bool driver_selects_pages;
    /*
     * How many pages to keep, which is rounded up to 24 or 255. 24 pages hold all of an
     * eight-lane module, or four banks without VDM. What does not fit is not captured. Default:
     * 24.
     */
    uint8_t pages;
} scaleup_cmis_config;

/* Input for a poller. */
typedef uint32_t scaleup_cmis_event;
enum {
    /* The transaction succeeded. It comes with the bytes that were read, if any. */
    SCALEUP_CMIS_EVENT_DONE = 0,
    /* The transaction was not acknowledged, or failed in another way. */
    SCALEUP_CMIS_EVENT_NACK = 1,
    /* The transaction failed because a lower-level driver cannot reach the page. */
    SCALEUP_CMIS_EVENT_NO_PAGE = 2,
    /* The interrupt pin is asserted. */
    SCALEUP_CMIS_EVENT_INTERRUPT = 3,
    /* The presence pin shows that a module has been inserted. */
    SCALEUP_CMIS_EVENT_PRESENT = 4,
    /*
     * The presence pin shows that the module has been removed. Without this event, the poller
     * detects a removal only when the module stops answering.
     */
    SCALEUP_CMIS_EVENT_ABSENT = 5,
    /* The time from poll_timeout has come. It is harmless at any other time. */
    SCALEUP_CMIS_EVENT_TIMEOUT = 6
};

/*
 * One I2C transaction. Write the start of the buffer and, unless `read_len` is zero, read after
 * a repeated start.
 */
typedef struct scaleup_cmis_transmit {
    /* The 7-bit address: 50h or 51h. */
    uint8_t address;
    /* Bytes to write. The first is the register's offset. */
    size_t len;
    /* Bytes to read. */
    size_t read_len;
} scaleup_cmis_transmit;

/* A step of bring-up that waits for the module. */
typedef uint32_t scaleup_cmis_step;
enum {
    /* Waiting for the module to be ready. */
    SCALEUP_CMIS_STEP_POWER_UP = 0,
    /* Waiting for the lanes to be deactivated. */
    SCALEUP_CMIS_STEP_DEACTIVATE = 1,
    /* Waiting for the module to accept the application. */
    SCALEUP_CMIS_STEP_CONFIGURE = 2,
    /*
     * Waiting for the data paths to be initialised. Many modules need the host's signal for
     * this.
     */
    SCALEUP_CMIS_STEP_INIT = 3,
    /* Waiting for the transmitters to be on. */
    SCALEUP_CMIS_STEP_TX_ON = 4
};

/* The kinds of scaleup_cmis_failure. */
typedef uint32_t scaleup_cmis_failure_kind;
enum {
    /* There is no module, or it was removed. */
    SCALEUP_CMIS_FAILURE_NO_MODULE = 0,
    /* The module was reset or swapped meanwhile. */
    SCALEUP_CMIS_FAILURE_INTERRUPTED = 1,
    /* The poller may not write. */
    SCALEUP_CMIS_FAILURE_READ_ONLY = 2,
    /* The module does not advertise the feature, or is older than CMIS 4.0. Nothing was changed. */
    SCALEUP_CMIS_FAILURE_NOT_SUPPORTED = 3,
    /* No application has that speed on those lanes. */
    SCALEUP_CMIS_FAILURE_NO_APPLICATION = 4,
    /*
     * The only application that fits needs a network path, which is not supported. Fields:
     * application.
     */
    SCALEUP_CMIS_FAILURE_NETWORK_PATH = 5,
    /* The module draws more power than the cage supplies. */
    SCALEUP_CMIS_FAILURE_TOO_MUCH_POWER = 6,
    /* The module did not give access to a page that it must have. Fields: page. */
    SCALEUP_CMIS_FAILURE_MISSING_PAGE = 7,
    /* The module is in its fault state. Fields: cause. */
    SCALEUP_CMIS_FAILURE_FAULT = 8,
    /* The module refused the configuration. Fields: lane, config_status, config_status_code. */
    SCALEUP_CMIS_FAILURE_REJECTED = 9,
    /* A step exceeded its time limit at every attempt. Fields: step, limit. */
    SCALEUP_CMIS_FAILURE_STEP_TIMEOUT = 10,
    /*
     * The module does not accept a lane, a length or a value in the request. Nothing was
     * changed.
     */
    SCALEUP_CMIS_FAILURE_OUT_OF_RANGE = 11,
    /* The module can do this only on all of its lanes at once. Nothing was changed. */
    SCALEUP_CMIS_FAILURE_ALL_LANES_ONLY = 12,
    /* The module has not kept what was written. */
    SCALEUP_CMIS_FAILURE_NOT_TAKEN = 13,
    /* The laser has refused the setting. Fields: laser_flags. */
    SCALEUP_CMIS_FAILURE_TUNING_REFUSED = 14,
    /* The laser has not settled at the frequency in time. */
    SCALEUP_CMIS_FAILURE_NOT_LOCKED = 15,
    /* A command has failed. Fields: command, cdb_status. */
    SCALEUP_CMIS_FAILURE_COMMAND_FAILED = 16,
    /*
     * A command has failed in low-power mode, and the module advertises that commands may fail
     * in that mode. Fields: command.
     */
    SCALEUP_CMIS_FAILURE_LOW_POWER = 17,
    /*
     * A command has exceeded its time limit, or the previous command has not ended. Fields:
     * command.
     */
    SCALEUP_CMIS_FAILURE_COMMAND_TIMEOUT = 18,
    /* A reply is too short, has a wrong check code, or makes no sense. Fields: command. */
    SCALEUP_CMIS_FAILURE_BAD_REPLY = 19,
    /* The image is no longer than the header that the module expects. */
    SCALEUP_CMIS_FAILURE_IMAGE_TOO_SHORT = 20,
    /*
     * A download would erase the image that the module boots. Commit the running image, or reset
     * the module.
     */
    SCALEUP_CMIS_FAILURE_UNCOMMITTED = 21,
    /* The module has no valid image to run or to commit. */
    SCALEUP_CMIS_FAILURE_NO_IMAGE = 22,
    /* The new image was not seen running, and so was not committed. */
    SCALEUP_CMIS_FAILURE_NOT_RUNNING = 23,
    /* The request was cancelled. */
    SCALEUP_CMIS_FAILURE_CANCELLED = 24
};

/* Why a request did not succeed. After a failed bring-up, its lanes may be left held down. */
typedef struct scaleup_cmis_failure {
    /* It says which of the other fields count. */
    scaleup_cmis_failure_kind kind;
    /* The number of the application. */
    uint8_t application;
    /* The page. */
    uint32_t page;
    /* The module's fault cause. */
    uint8_t cause;
    /* The first host lane that reports the rejection. */
    size_t lane;
    /* The module's reason. */
    scaleup_cmis_config_status config_status;
    /* The raw register value of `config_status`. */
    uint8_t config_status_code;
    /* The first step that took too long. */
    scaleup_cmis_step step;
    /* The time limit of that step. */
    uint64_t limit;
    /*
     * The laser's flags: 4 for the channel, 8 for no stated reason, 16 for the offset, 32 for
     * the power.
     */
    uint8_t laser_flags;
    /* The CDB command. */
    uint16_t command;
    /*
     * The command's status, such as 41h for an unknown command, 46h for a wrong or missing
     * password, or 47h for the wrong state.
     */
    uint8_t cdb_status;
} scaleup_cmis_failure;

typedef struct scaleup_optional_cmis_failure {
    bool is_set;
    scaleup_cmis_failure value;
} scaleup_optional_cmis_failure;

/* Where a module keeps an image of its firmware. */
typedef uint32_t scaleup_cmis_firmware_slot;
enum {
    /* The first bank. */
    SCALEUP_CMIS_FIRMWARE_SLOT_A = 0,
    /* The second bank. */
    SCALEUP_CMIS_FIRMWARE_SLOT_B = 1,
    /* The image that runs if neither bank's does. */
    SCALEUP_CMIS_FIRMWARE_SLOT_FACTORY = 2,
    /* The module reports only the version that runs. */
    SCALEUP_CMIS_FIRMWARE_SLOT_UNKNOWN = 3
};

/* The version of an image. */
typedef struct scaleup_cmis_firmware_version {
    /* The major number. */
    uint8_t major;
    /* The minor number. */
    uint8_t minor;
    /* The build. */
    uint16_t build;
} scaleup_cmis_firmware_version;

typedef struct scaleup_optional_cmis_firmware_version {
    bool is_set;
    scaleup_cmis_firmware_version value;
} scaleup_optional_cmis_firmware_version;

/* One image of a module's firmware. */
typedef struct scaleup_cmis_firmware_image {
    /* Where the image is stored. */
    scaleup_cmis_firmware_slot slot;
    /* Whether it runs now. */
    bool is_running;
    /* Whether it is the one that runs after a reset. */
    bool is_committed;
    /* Whether the image is complete and valid. */
    bool is_valid;
    /* The image's version, if the module reports it. */
    scaleup_optional_cmis_firmware_version version;
} scaleup_cmis_firmware_image;

typedef struct scaleup_optional_cmis_firmware_image {
    bool is_set;
    scaleup_cmis_firmware_image value;
} scaleup_optional_cmis_firmware_image;

/* The kinds of scaleup_cmis_output. */
typedef uint32_t scaleup_cmis_output_kind;
enum {
    /*
     * A module is present, and has been read once. Its monitors are not read while a data path
     * is in DPInit.
     */
    SCALEUP_CMIS_OUTPUT_INSERTED = 0,
    /* The module has been removed. */
    SCALEUP_CMIS_OUTPUT_REMOVED = 1,
    /* A different module has replaced the previous one, and has been read once. */
    SCALEUP_CMIS_OUTPUT_SWAPPED = 2,
    /* The same module has restarted, so any bring-up is undone. */
    SCALEUP_CMIS_OUTPUT_RESET = 3,
    /* The monitors have been read again. */
    SCALEUP_CMIS_OUTPUT_READINGS = 4,
    /* A flag has been raised that was not set since the flags were cleared. */
    SCALEUP_CMIS_OUTPUT_FLAGS = 5,
    /* The diagnostics that were asked for have been read, as far as the module has them. */
    SCALEUP_CMIS_OUTPUT_DIAGNOSTICS = 6,
    /* Bring-up has ended. Fields: failure, application. */
    SCALEUP_CMIS_OUTPUT_BRING_UP = 7,
    /* A command or a download waits for more data from the feed function. */
    SCALEUP_CMIS_OUTPUT_NEEDS_DATA = 8,
    /* A request for the firmware has ended. Fields: failure, running. */
    SCALEUP_CMIS_OUTPUT_FIRMWARE = 9,
    /* Any other request has ended. Fields: failure. */
    SCALEUP_CMIS_OUTPUT_DONE = 10
};

/* An output of a poller. Repeats of one kind are merged until they are polled. */
typedef struct scaleup_cmis_output {
    /* It says which of the other fields count. */
    scaleup_cmis_output_kind kind;
    /* Why the request failed. It is not set after a success. */
    scaleup_optional_cmis_failure failure;
    /* The number of the application that is up. A flat module needs none. */
    scaleup_optional_u8 application;
    /*
     * The image that the module reported as running at the end. It is not set if the module was
     * removed or did not report one.
     */
    scaleup_optional_cmis_firmware_image running;
} scaleup_cmis_output;

/* A poller's counters. They stop at 4,294,967,295. */
typedef struct scaleup_cmis_stats {
    /*
     * Transactions that failed. An empty cage fails each probe, and a busy module may fail a
     * few.
     */
    uint64_t nacks;
    /* Calls whose time was before that of an earlier one. */
    uint64_t time_steps_back;
} scaleup_cmis_stats;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_cmis_config_default(scaleup_cmis_config *config, size_t size);

/* Gives the length of the arena that a poller needs. */
scaleup_status scaleup_cmis_poller_arena_len(const scaleup_cmis_config *config, size_t *len);

/*
 * Watches one cage and manages its module, through I2C transactions that you make. The poller
 * must be the module's only user, because there is one page register, and reading a flag clears
 * it.
 */
typedef struct scaleup_cmis_poller scaleup_cmis_poller;

/* Builds a poller in `arena`, for a cage whose module is not known yet. */
scaleup_status scaleup_cmis_poller_init(
    void *arena, size_t len,
    const scaleup_cmis_config *config,
    scaleup_cmis_poller **poller);

/*
 * Takes a transaction's result, a change of a pin, or a timeout. Only SCALEUP_CMIS_EVENT_DONE
 * has `bytes`. If `now` goes back, the poller keeps the latest time that it has seen. So extend
 * a hardware counter that wraps to 64 bits.
 */
scaleup_status scaleup_cmis_poller_handle_event(
    scaleup_cmis_poller *poller,
    uint64_t now,
    scaleup_cmis_event event,
    const uint8_t *bytes, size_t len);

/*
 * Asks for the next transaction, if one is due. The poller needs the result of each transaction
 * before it asks for another. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_poller_poll_transmit(
    scaleup_cmis_poller *poller,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_cmis_transmit *transmit);

/* Gives the next output. It may give SCALEUP_NONE. */
scaleup_status scaleup_cmis_poller_poll_output(
    scaleup_cmis_poller *poller,
    scaleup_cmis_output *output);

/*
 * Says when to send SCALEUP_CMIS_EVENT_TIMEOUT. Call this once poll_transmit has nothing more.
 * There is no deadline while a transaction awaits its result, and there may be none while the
 * poller waits for data. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_poller_poll_timeout(const scaleup_cmis_poller *poller, uint64_t *time);

/*
 * Loads `module` with the module as it was last read. The flags accumulate from when they were
 * last cleared, except an SFP's, which show the current state. With an empty cage the call gives
 * SCALEUP_CMIS_NO_MODULE, and leaves `module` as it was.
 */
scaleup_status scaleup_cmis_poller_snapshot(
    const scaleup_cmis_poller *poller,
    scaleup_cmis_module *module);

/* Forgets the flags that have been collected. Take a snapshot first, with no other call between. */
scaleup_status scaleup_cmis_poller_clear_flags(scaleup_cmis_poller *poller);

/* Says when the last whole round of monitors ended. It may give SCALEUP_NONE. */
scaleup_status scaleup_cmis_poller_updated_at(const scaleup_cmis_poller *poller, uint64_t *time);

/* Gives the counters. */
scaleup_status scaleup_cmis_poller_stats(
    const scaleup_cmis_poller *poller,
    scaleup_cmis_stats *stats);

/* ---------------------------------------------------------------------------------------------- */
/*
 * A poller's requests. They run one at a time, while monitoring goes on. Each gives
 * SCALEUP_WOULD_BLOCK until the outcome of the previous request has been polled. Unless a
 * function says otherwise, its outcome is SCALEUP_CMIS_OUTPUT_DONE. Changing a module needs CMIS
 * 4.0 or later. `lanes` has a bit for each of the eight lanes of `bank`, the lowest first.
 */

/* The ports to bring up: a number of ports of one speed, on adjacent lanes. */
typedef struct scaleup_cmis_ports {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* The number of ports, such as 2 for a breakout into two ports of 400G. */
    uint8_t count;
    /* The speed of each, in Gb/s. */
    uint16_t speed_gbps;
    /* The first host lane. All the ports must be in this lane's bank. Default: 0. */
    uint8_t first_lane;
    /*
     * Host lanes for each port, which distinguishes 400G on eight lanes from 400G on four.
     * Default: any.
     */
    scaleup_optional_u8 host_lanes;
    /* The number of the application to use, whatever its speed. Default: the first that fits. */
    scaleup_optional_u8 application;
    /* The most that the cage can supply, in watts. Default: no limit. */
    scaleup_optional_float max_power_w;
} scaleup_cmis_ports;

/* The diagnostics selector: what page 14h shows. */
typedef uint32_t scaleup_cmis_selector;
enum {
    /* The pattern checkers' BER. */
    SCALEUP_CMIS_SELECTOR_PATTERN_BER = 1,
    /* The checkers' counts for the first four host lanes. */
    SCALEUP_CMIS_SELECTOR_HOST_COUNTS_LOWER = 2,
    /* The checkers' counts for the last four host lanes. */
    SCALEUP_CMIS_SELECTOR_HOST_COUNTS_UPPER = 3,
    /* The checkers' counts for the first four media lanes. */
    SCALEUP_CMIS_SELECTOR_MEDIA_COUNTS_LOWER = 4,
    /* The checkers' counts for the last four media lanes. */
    SCALEUP_CMIS_SELECTOR_MEDIA_COUNTS_UPPER = 5,
    /* The signal-to-noise ratio. */
    SCALEUP_CMIS_SELECTOR_SNR = 6
};

/* The kinds of scaleup_cmis_firmware_request. */
typedef uint32_t scaleup_cmis_firmware_request_kind;
enum {
    /* Only find out which images there are. This works without CDB too. */
    SCALEUP_CMIS_FIRMWARE_REQUEST_QUERY = 0,
    /* Write an image to the inactive bank. Fields: len. */
    SCALEUP_CMIS_FIRMWARE_REQUEST_DOWNLOAD = 1,
    /*
     * Run the image in the inactive bank, and verify that it runs. A reset returns to the old
     * image. Fields: hitless.
     */
    SCALEUP_CMIS_FIRMWARE_REQUEST_RUN = 2,
    /* Make the running image the one that runs after a reset. */
    SCALEUP_CMIS_FIRMWARE_REQUEST_COMMIT = 3,
    /* Download, run and commit in turn. Fields: len, hitless. */
    SCALEUP_CMIS_FIRMWARE_REQUEST_UPDATE = 4,
    /* End a download that someone has left unfinished. */
    SCALEUP_CMIS_FIRMWARE_REQUEST_ABORT = 5
};

/* What to do with a module's firmware. Running an image interrupts traffic, and undoes bring-up. */
typedef struct scaleup_cmis_firmware_request {
    /* It says which of the other fields count. */
    scaleup_cmis_firmware_request_kind kind;
    /*
     * The length of the vendor's whole file, which you supply through the poller's feed
     * function.
     */
    uint32_t len;
    /* Whether to ask the module to keep traffic flowing. The module may still interrupt traffic. */
    bool hitless;
} scaleup_cmis_firmware_request;

/* A stage of a firmware request. */
typedef uint32_t scaleup_cmis_firmware_stage;
enum {
    /* The poller asks the module for its images and its capabilities. */
    SCALEUP_CMIS_FIRMWARE_STAGE_QUERYING = 0,
    /* The module erases a bank, which can take seconds. */
    SCALEUP_CMIS_FIRMWARE_STAGE_ERASING = 1,
    /* The image is written, which can take minutes. */
    SCALEUP_CMIS_FIRMWARE_STAGE_WRITING = 2,
    /* The module checks the image. */
    SCALEUP_CMIS_FIRMWARE_STAGE_CHECKING = 3,
    /* The module restarts with the new image. */
    SCALEUP_CMIS_FIRMWARE_STAGE_RESTARTING = 4,
    /* The image is being committed. */
    SCALEUP_CMIS_FIRMWARE_STAGE_COMMITTING = 5,
    /* The unfinished download is being aborted. */
    SCALEUP_CMIS_FIRMWARE_STAGE_ABORTING = 6
};

/* The progress of a firmware request. */
typedef struct scaleup_cmis_firmware_progress {
    /* The current stage. */
    scaleup_cmis_firmware_stage stage;
    /* How many bytes of the image the module has accepted. */
    uint32_t written;
} scaleup_cmis_firmware_progress;

/* The spacing of a laser's channels. */
typedef uint32_t scaleup_cmis_grid;
enum {
    /* 3.125 GHz. */
    SCALEUP_CMIS_GRID_GHZ3_125 = 0,
    /* 6.25 GHz. */
    SCALEUP_CMIS_GRID_GHZ6_25 = 1,
    /* 12.5 GHz. */
    SCALEUP_CMIS_GRID_GHZ12_5 = 2,
    /* 25 GHz. */
    SCALEUP_CMIS_GRID_GHZ25 = 3,
    /* 50 GHz. */
    SCALEUP_CMIS_GRID_GHZ50 = 4,
    /* 100 GHz. */
    SCALEUP_CMIS_GRID_GHZ100 = 5,
    /* 33 GHz. */
    SCALEUP_CMIS_GRID_GHZ33 = 6,
    /* 75 GHz. */
    SCALEUP_CMIS_GRID_GHZ75 = 7,
    /* 150 GHz. */
    SCALEUP_CMIS_GRID_GHZ150 = 8,
    /* 300 GHz. */
    SCALEUP_CMIS_GRID_GHZ300 = 9
};

typedef struct scaleup_optional_cmis_grid {
    bool is_set;
    scaleup_cmis_grid value;
} scaleup_optional_cmis_grid;

/* The settings for a tunable laser. A field that is not set leaves that setting unchanged. */
typedef struct scaleup_cmis_tuning {
    /* The frequency, in MHz. A frequency between two channels needs a module with fine tuning. */
    scaleup_optional_u32 frequency_mhz;
    /*
     * The channel grid. Default: the current grid if it is suitable, and otherwise a grid that
     * has the frequency.
     */
    scaleup_optional_cmis_grid grid;
    /* The output power, in dBm. */
    scaleup_optional_float power_dbm;
} scaleup_cmis_tuning;

/* A generator or a checker of a test pattern. */
typedef uint32_t scaleup_cmis_engine;
enum {
    /* Sends the pattern to the host. */
    SCALEUP_CMIS_ENGINE_HOST_GENERATOR = 0,
    /* Sends the pattern to the fibre. */
    SCALEUP_CMIS_ENGINE_MEDIA_GENERATOR = 1,
    /* Counts the errors in the signal from the host. */
    SCALEUP_CMIS_ENGINE_HOST_CHECKER = 2,
    /* Counts the errors in the signal from the fibre. */
    SCALEUP_CMIS_ENGINE_MEDIA_CHECKER = 3
};

/* A test pattern. */
typedef uint32_t scaleup_cmis_pattern;
enum {
    /* PRBS31Q, for PAM4. */
    SCALEUP_CMIS_PATTERN_PRBS31Q = 0,
    /* PRBS31. */
    SCALEUP_CMIS_PATTERN_PRBS31 = 1,
    /* PRBS23Q, for PAM4. */
    SCALEUP_CMIS_PATTERN_PRBS23Q = 2,
    /* PRBS23. */
    SCALEUP_CMIS_PATTERN_PRBS23 = 3,
    /* PRBS15Q, for PAM4. */
    SCALEUP_CMIS_PATTERN_PRBS15Q = 4,
    /* PRBS15. */
    SCALEUP_CMIS_PATTERN_PRBS15 = 5,
    /* PRBS13Q, for PAM4. */
    SCALEUP_CMIS_PATTERN_PRBS13Q = 6,
    /* PRBS13. */
    SCALEUP_CMIS_PATTERN_PRBS13 = 7,
    /* PRBS9Q, for PAM4. */
    SCALEUP_CMIS_PATTERN_PRBS9Q = 8,
    /* PRBS9. */
    SCALEUP_CMIS_PATTERN_PRBS9 = 9,
    /* PRBS7Q, for PAM4. */
    SCALEUP_CMIS_PATTERN_PRBS7Q = 10,
    /* PRBS7. */
    SCALEUP_CMIS_PATTERN_PRBS7 = 11,
    /* SSPRQ, for PAM4. */
    SCALEUP_CMIS_PATTERN_SSPRQ = 12,
    /* The vendor's own. */
    SCALEUP_CMIS_PATTERN_CUSTOM = 14,
    /* The module's programmable pattern. */
    SCALEUP_CMIS_PATTERN_USER = 15
};

/* Fills `ports` for `count` ports of one speed. Pass `sizeof *ports` as `size`. */
scaleup_status scaleup_cmis_ports_default(
    scaleup_cmis_ports *ports, size_t size,
    uint8_t count,
    uint16_t speed_gbps);

/*
 * Starts to bring up ports. Ports that are already up, and other data paths, are not disturbed.
 * Its outcome is SCALEUP_CMIS_OUTPUT_BRING_UP.
 */
scaleup_status scaleup_cmis_poller_bring_up(
    scaleup_cmis_poller *poller,
    const scaleup_cmis_ports *ports);

/*
 * Selects the diagnostics on a bank's page 14h, and reads them. This request may run at the same
 * time as another. Its outcome is SCALEUP_CMIS_OUTPUT_DIAGNOSTICS.
 */
scaleup_status scaleup_cmis_poller_read_diagnostics(
    scaleup_cmis_poller *poller,
    uint8_t bank,
    scaleup_cmis_selector selector);

/* Asks about the firmware, or changes it. Its outcome is SCALEUP_CMIS_OUTPUT_FIRMWARE. */
scaleup_status scaleup_cmis_poller_firmware(
    scaleup_cmis_poller *poller,
    const scaleup_cmis_firmware_request *request);

/*
 * Gives the progress of the firmware request that is running, if there is one. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_poller_firmware_progress(
    const scaleup_cmis_poller *poller,
    scaleup_cmis_firmware_progress *progress);

/*
 * Gives an image that the last request for the firmware found, with the vendor's text for it.
 * Count `index` up from 0 until the call gives SCALEUP_NONE. The images are kept until the next
 * request of any kind.
 */
scaleup_status scaleup_cmis_poller_firmware_image(
    const scaleup_cmis_poller *poller,
    size_t index,
    scaleup_cmis_firmware_image *image,
    char text[129]);

/*
 * Gives the next bytes of an image or of an extended payload, after
 * SCALEUP_CMIS_OUTPUT_NEEDS_DATA. The poller takes up to 128 bytes, and repeats that output when
 * it needs more.
 */
scaleup_status scaleup_cmis_poller_feed(
    scaleup_cmis_poller *poller,
    const uint8_t *bytes, size_t len,
    size_t *taken);

/*
 * Cancels a download, or a command that waits for data. The request still reports its outcome.
 * The call has no effect once the new firmware has been told to run.
 */
scaleup_status scaleup_cmis_poller_cancel(scaleup_cmis_poller *poller);

/*
 * Sends any CDB command, which may take up to 65 s. If `epl_len` is not zero, feed the extended
 * payload. Afterwards, scaleup_cmis_poller_reply gives the module's answer.
 */
scaleup_status scaleup_cmis_poller_command(
    scaleup_cmis_poller *poller,
    uint16_t command,
    const uint8_t *lpl, size_t lpl_len,
    size_t epl_len);

/*
 * Reads a whole page into the reply, for a module of any standard. A monitor in the page may be
 * torn: its bytes may come from different samples. The pages from A0h have a command's extended
 * reply.
 */
scaleup_status scaleup_cmis_poller_read_page(scaleup_cmis_poller *poller, uint32_t page);

/*
 * Lends the reply to a command, or the page that was read, if that succeeded. The reply is kept
 * until the next request. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_poller_reply(const scaleup_cmis_poller *poller, scaleup_bytes *reply);

/*
 * Enters a password. From now on the poller also tries this password whenever a command needs
 * one, in place of the factory's host password.
 */
scaleup_status scaleup_cmis_poller_enter_password(scaleup_cmis_poller *poller, uint32_t password);

/*
 * Sets the frequency or the power of a media lane's laser. A new channel interrupts traffic. If
 * the module refuses the channel, the lane's data paths stay down until the next bring-up.
 */
scaleup_status scaleup_cmis_poller_tune(
    scaleup_cmis_poller *poller,
    size_t lane,
    const scaleup_cmis_tuning *tuning);

/* Changes the signal-integrity settings of host lanes, after bring-up. It may interrupt traffic. */
scaleup_status scaleup_cmis_poller_set_signal_integrity(
    scaleup_cmis_poller *poller,
    uint8_t bank,
    uint8_t lanes,
    const scaleup_cmis_signal_integrity *settings);

/* Turns loopbacks on or off. This takes the lanes out of service. */
scaleup_status scaleup_cmis_poller_set_loopback(
    scaleup_cmis_poller *poller,
    scaleup_cmis_loopbacks kinds,
    uint8_t bank,
    uint8_t lanes,
    bool is_on);

/*
 * Starts a generator or a checker of a test pattern. This takes the lanes out of service.
 * Starting a checker clears all counts of the bank.
 */
scaleup_status scaleup_cmis_poller_start_pattern(
    scaleup_cmis_poller *poller,
    scaleup_cmis_engine engine,
    uint8_t bank,
    uint8_t lanes,
    scaleup_cmis_pattern pattern);

/* Stops a generator or a checker. */
scaleup_status scaleup_cmis_poller_stop_pattern(
    scaleup_cmis_poller *poller,
    scaleup_cmis_engine engine,
    uint8_t bank,
    uint8_t lanes);

/*
 * Stops the checkers' counts in a bank, until a checker is next started. Some modules show the
 * counts only while they are stopped.
 */
scaleup_status scaleup_cmis_poller_freeze_pattern_counts(scaleup_cmis_poller *poller, uint8_t bank);

/* ---------------------------------------------------------------------------------------------- */
/* The outcomes of requests. */

/* Gives a text that describes a failure. */
scaleup_status scaleup_cmis_failure_message(const scaleup_cmis_failure *failure, char message[128]);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Text dumps, for hosted systems only: the output of `ethtool -m DEV hex on`, `sfputil show
 * eeprom-hexdump`, `mlxlink --cable --dump`, `hexdump -C`, `xxd` or `i2cdump`. Other lines, and
 * the marks of quoted mail, are skipped. Set `page` for rows that start in an upper page which
 * no heading or command line names. After an error, scaleup_last_error names the line.
 */

typedef struct scaleup_optional_cmis_spec {
    bool is_set;
    scaleup_cmis_spec value;
} scaleup_optional_cmis_spec;

/* How rows of hex are written. */
typedef uint32_t scaleup_cmis_layout;
enum {
    /* `ethtool -m DEV hex on`. */
    SCALEUP_CMIS_LAYOUT_ETHTOOL = 0,
    /* `hexdump -C`, and `sfputil show eeprom-hexdump`. */
    SCALEUP_CMIS_LAYOUT_HEXDUMP = 1,
    /* `xxd`. */
    SCALEUP_CMIS_LAYOUT_XXD = 2,
    /* `i2cdump`. */
    SCALEUP_CMIS_LAYOUT_I2CDUMP = 3,
    /* `mlxlink --cable --dump`. */
    SCALEUP_CMIS_LAYOUT_MLXLINK = 4
};

/*
 * The origin of a run, which is one pass over one module's pages. The names are UTF-8, exactly
 * as in the text, so escape them before they reach a terminal.
 */
typedef struct scaleup_cmis_run_origin {
    /* The line on which it starts, from 1. */
    size_t line;
    /* The layout of its first rows. */
    scaleup_cmis_layout layout;
    /* The port, interface, bus or file, such as Ethernet8. */
    scaleup_optional_bytes port;
    /* The machine in the shell's prompt, if the text has prompts of more than one. */
    scaleup_optional_bytes host;
} scaleup_cmis_run_origin;

/*
 * Loads `module` from the dump of one module. If the text has several runs of that module, the
 * first run is used. There is nothing to release.
 */
scaleup_status scaleup_cmis_text_load(
    const char *dump, size_t len,
    const scaleup_optional_u8 *page,
    scaleup_cmis_module *module);

/* A text dump of any number of modules. It holds heap memory until it is released. */
typedef struct scaleup_cmis_text scaleup_cmis_text;

/*
 * Reads a dump of any number of modules, or of passes over them, into an arena of
 * SCALEUP_CMIS_TEXT_ARENA_LEN bytes. `spec`, if set, overrides the identifiers. Release it after
 * use.
 */
scaleup_status scaleup_cmis_text_init(
    void *arena, size_t len,
    const char *dump, size_t dump_len,
    const scaleup_optional_u8 *page,
    const scaleup_optional_cmis_spec *spec,
    scaleup_cmis_text **text);

/*
 * Loads `module` from one run, and says where in the text that run is from. Count `index` up
 * from 0 until the call gives SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_text_run(
    const scaleup_cmis_text *text,
    size_t index,
    scaleup_cmis_module *module,
    scaleup_cmis_run_origin *origin);

/*
 * Frees the dump's heap memory. A second release is harmless. Any other call after a release
 * gives SCALEUP_BAD_HANDLE.
 */
scaleup_status scaleup_cmis_text_release(scaleup_cmis_text *text);

/* ---------------------------------------------------------------------------------------------- */
/* The emulator's behaviour, for hosted systems only. */

typedef struct scaleup_optional_cmis_config_status {
    bool is_set;
    scaleup_cmis_config_status value;
} scaleup_optional_cmis_config_status;

typedef struct scaleup_optional_cmis_data_path_state {
    bool is_set;
    scaleup_cmis_data_path_state value;
} scaleup_optional_cmis_data_path_state;

/*
 * The settings and injected faults of an emulated module. The fields that start with cdb apply
 * only if its dump advertises CDB. The module accepts any bytes as a firmware image.
 */
typedef struct scaleup_cmis_behaviour {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* The module does not acknowledge this many of the next transactions. Default: 0. */
    uint32_t nacks;
    /*
     * The module carries out this many of the next transactions, but they are reported as
     * failed. Default: 0.
     */
    uint32_t lost_acks;
    /* The host's LPMode pin is high. Default: true. */
    bool low_power_pin;
    /* How long the module does not answer after a reset or insertion. Default: 500 ms. */
    uint64_t boot_time;
    /* How long after `boot_time` the module's upper pages read as all zeros. Default: 0. */
    uint64_t blank_time;
    /* How long each change of state takes, in percent of the advertised time. Default: 50. */
    uint32_t pace_percent;
    /* How long the module takes to apply a configuration. Default: 20 ms. */
    uint64_t configure_time;
    /* If set, the module answers every configuration with this status. Default: none. */
    scaleup_optional_cmis_config_status rejection;
    /* If set, the module's data paths never leave this state. Default: none. */
    scaleup_optional_cmis_data_path_state stuck_in;
    /* The module never confirms a VDM freeze. Default: false. */
    bool ignores_freeze;
    /* How long the laser takes to lock. Default: 2 s. */
    uint64_t tuning_time;
    /*
     * The module ignores writes to the controls of loopbacks, patterns and the laser. Default:
     * false.
     */
    bool refuses_controls;
    /*
     * The errors that the pattern checkers count in each gigabit. If this is not set, they find
     * no pattern. Default: 10.
     */
    scaleup_optional_u32 errors_per_gigabit;
    /* How long a command takes. Default: 2 ms. */
    uint64_t cdb_command_time;
    /* How long the start and the completion of a download take. Default: 300 ms. */
    uint64_t cdb_erase_time;
    /*
     * The module does not answer during `cdb_erase_time`, even if it has background mode.
     * Default: false.
     */
    bool cdb_is_silent_while_erasing;
    /* How long the module still shows the status of the previous command. Default: 0. */
    uint64_t cdb_status_lag;
    /* The time limit that the module advertises for each part of a download. Default: 1 s. */
    uint64_t cdb_advertised_limit;
    /* The bytes of an image that go with the start command. Default: 32. */
    uint8_t cdb_header_len;
    /*
     * The module accepts firmware blocks in the extended payload (EPL), if its dump has pages
     * for that. Default: true.
     */
    bool cdb_takes_epl;
    /* The module supports the command to abort a download. Default: true. */
    bool cdb_has_abort;
    /*
     * The module has only one firmware bank, and rewrites that bank during the restart. Default:
     * false.
     */
    bool cdb_has_one_bank;
    /* The password that every command from 0100h needs. Default: none. */
    scaleup_optional_u32 cdb_password;
    /* The module accepts the password at byte 122, and not only by command. Default: true. */
    bool cdb_has_password_register;
    /* If set, the module fails the completion of each download with this status. Default: none. */
    scaleup_optional_u8 cdb_image_refusal;
    /*
     * Whether a new image starts. If not, the module falls back to the committed image. Default:
     * true.
     */
    bool cdb_new_image_boots;
    /* How long after booting the module still fails every command. Default: 0. */
    uint64_t cdb_warm_up_time;
    /* The module's replies have a wrong check code. Default: false. */
    bool cdb_corrupts_replies;
    /* The module truncates its replies to this length. Default: 120. */
    uint8_t cdb_max_reply_len;
} scaleup_cmis_behaviour;

/* Fills `behaviour` with the defaults. Pass `sizeof *behaviour` as `size`. */
scaleup_status scaleup_cmis_emulator_behaviour_default(
    scaleup_cmis_behaviour *behaviour, size_t size);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The emulator, for hosted systems only. It answers transactions, clears flags when they are
 * read, runs CMIS's state machines, takes commands and firmware, and records each violation of
 * the bus's rules. It is a model of the standards, and of no real module. A function that sets a
 * monitor takes the nearest value that the register can hold, and does nothing if the module
 * lacks it.
 */

/* A rule that a host must keep. Each constant describes the violation. */
typedef uint32_t scaleup_cmis_rule;
enum {
    /*
     * The host accessed the module within the hold-off time after a write or a change of page.
     * The access was not acknowledged.
     */
    SCALEUP_CMIS_RULE_HOLD_OFF = 0,
    /* The host read or wrote more bytes than the module allows. */
    SCALEUP_CMIS_RULE_TOO_LONG = 1,
    /* An access ran past the end of a page. */
    SCALEUP_CMIS_RULE_WRAPS = 2,
    /* The host read a changing multi-byte value in parts, or together with other bytes. */
    SCALEUP_CMIS_RULE_TORN_VALUE = 3,
    /* The host wrote the bank without the page. */
    SCALEUP_CMIS_RULE_BANK_ALONE = 4,
    /* The host selected a page of a flat module, or a page that is not advertised. */
    SCALEUP_CMIS_RULE_UNADVERTISED_PAGE = 5,
    /* The host wrote a register that cannot be written. */
    SCALEUP_CMIS_RULE_READ_ONLY = 6,
    /* The host read a statistic without a freeze. */
    SCALEUP_CMIS_RULE_NOT_FROZEN = 7,
    /* The host read a monitor or froze VDM while it knew a data path to be in DPInit. */
    SCALEUP_CMIS_RULE_DURING_INIT = 8,
    /* The host wrote a trigger together with other bytes. */
    SCALEUP_CMIS_RULE_TRIGGER_NOT_ALONE = 9,
    /* The host started a command while another was running. */
    SCALEUP_CMIS_RULE_COMMAND_WHILE_BUSY = 10,
    /* The host changed a laser's channel while a data path was up. */
    SCALEUP_CMIS_RULE_TUNED_WHILE_UP = 11
};

/* A violation of a rule. */
typedef struct scaleup_cmis_violation {
    /* The rule. */
    scaleup_cmis_rule rule;
    /* When the rule was broken. */
    uint64_t time;
    /* The page in which the transaction began. */
    uint32_t page;
    /* The offset at which the transaction began. */
    uint8_t offset;
} scaleup_cmis_violation;

/* An emulated module of any of the three standards. It holds heap memory until it is released. */
typedef struct scaleup_cmis_emulator scaleup_cmis_emulator;

/*
 * Builds an emulator from a copy of `dump`, in an arena of SCALEUP_CMIS_EMULATOR_ARENA_LEN
 * bytes. The module stays in the dump's states until it is reset or its controls are written. It
 * has only the pages that are in the dump. Release the emulator after use.
 */
scaleup_status scaleup_cmis_emulator_init(
    void *arena, size_t len,
    const scaleup_cmis_module *dump,
    const scaleup_cmis_behaviour *behaviour,
    scaleup_cmis_emulator **emulator);

/*
 * Frees the emulator's heap memory. A second release is harmless. Any other call after a release
 * gives SCALEUP_BAD_HANDLE.
 */
scaleup_status scaleup_cmis_emulator_release(scaleup_cmis_emulator *emulator);

/*
 * Makes one I2C transaction. `write` is the register's offset and any data, and `read` is then
 * filled from that offset. It gives SCALEUP_CMIS_BUS_NACK if the module is absent, booting,
 * busy, set to NACK or not at that address, and if there is no offset.
 */
scaleup_status scaleup_cmis_emulator_transact(
    scaleup_cmis_emulator *emulator,
    uint64_t now,
    uint8_t address,
    const uint8_t *write, size_t write_len,
    uint8_t *read, size_t read_len);

/*
 * Runs the emulator up to `now`, and says whether the interrupt pin is asserted. The pin is
 * asserted if any flag is set, because masks are not modelled.
 */
scaleup_status scaleup_cmis_emulator_interrupt(
    scaleup_cmis_emulator *emulator,
    uint64_t now,
    bool *is_asserted);

/*
 * Resets the module, or plugs it in. The module does not answer during its boot time, and then
 * starts again from its initial state.
 */
scaleup_status scaleup_cmis_emulator_reset(scaleup_cmis_emulator *emulator, uint64_t now);

/* Removes the module from its cage. */
scaleup_status scaleup_cmis_emulator_remove(scaleup_cmis_emulator *emulator);

/* Puts a CMIS module in its fault state with this cause, until it is reset. */
scaleup_status scaleup_cmis_emulator_fail(scaleup_cmis_emulator *emulator, uint8_t cause);

/* Gives the emulator's current behaviour. Pass `sizeof *behaviour` as `size`. */
scaleup_status scaleup_cmis_emulator_behaviour(
    const scaleup_cmis_emulator *emulator,
    scaleup_cmis_behaviour *behaviour, size_t size);

/* Changes the emulator's behaviour. */
scaleup_status scaleup_cmis_emulator_set_behaviour(
    scaleup_cmis_emulator *emulator,
    const scaleup_cmis_behaviour *behaviour);

/* Copies the emulator's memory into `module`. The copy bypasses the bus, so no flag is cleared. */
scaleup_status scaleup_cmis_emulator_snapshot(
    scaleup_cmis_emulator *emulator,
    scaleup_cmis_module *module);

/* Writes directly to the emulator's memory, bypassing the bus. */
scaleup_status scaleup_cmis_emulator_set_bytes(
    scaleup_cmis_emulator *emulator,
    uint32_t page,
    uint8_t offset,
    const uint8_t *bytes, size_t len);

/*
 * Makes the module show these bytes, such as thresholds, once a data path has been initialised
 * with an application. With application 0, the module shows them after a reset.
 */
scaleup_status scaleup_cmis_emulator_set_limits_for(
    scaleup_cmis_emulator *emulator,
    uint8_t application,
    uint32_t page,
    uint8_t offset,
    const uint8_t *bytes, size_t len);

/* Sets the module's temperature. */
scaleup_status scaleup_cmis_emulator_set_temperature(
    scaleup_cmis_emulator *emulator,
    float celsius);

/* Sets the module's supply voltage. */
scaleup_status scaleup_cmis_emulator_set_voltage(scaleup_cmis_emulator *emulator, float volts);

/* Sets a lane's bias current. */
scaleup_status scaleup_cmis_emulator_set_tx_bias(
    scaleup_cmis_emulator *emulator,
    size_t lane,
    float ma);

/* Sets a lane's transmitted power. */
scaleup_status scaleup_cmis_emulator_set_tx_power(
    scaleup_cmis_emulator *emulator,
    size_t lane,
    float mw);

/* Sets a lane's received power. For a cut fibre, set the fault RX_LOS too. */
scaleup_status scaleup_cmis_emulator_set_rx_power(
    scaleup_cmis_emulator *emulator,
    size_t lane,
    float mw);

/* Sets the faults that a lane has from now on. */
scaleup_status scaleup_cmis_emulator_set_lane_faults(
    scaleup_cmis_emulator *emulator,
    size_t lane,
    scaleup_cmis_lane_flags faults);

/* Sets the VDM monitors of a type on a lane or, if `lane` is not set, those of the whole module. */
scaleup_status scaleup_cmis_emulator_set_vdm(
    scaleup_cmis_emulator *emulator,
    uint8_t kind,
    const scaleup_optional_size *lane,
    float value);

/*
 * Gives one of the first thousand violations of the rules. Count `index` up from 0 until the
 * call gives SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_emulator_violation(
    const scaleup_cmis_emulator *emulator,
    size_t index,
    scaleup_cmis_violation *violation);

/*
 * Gives one of the first 100,000 CDB commands that the module received, oldest first. It may
 * give SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_emulator_command(
    const scaleup_cmis_emulator *emulator,
    size_t index,
    uint16_t *command);

/*
 * Lends the running firmware image. The initial image, which the dump describes, has no bytes.
 * It may give SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_emulator_running_firmware(
    const scaleup_cmis_emulator *emulator,
    scaleup_bytes *image);

/*
 * Lends the image that would run after a reset, unless that has been erased. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_cmis_emulator_committed_firmware(
    const scaleup_cmis_emulator *emulator,
    scaleup_bytes *image);

/* ============================================================================================== */
/*
 * link_health
 *
 * Which optical link will fail, why, and what to do now.
 */

/* There is no such lane. */
#define SCALEUP_HEALTH_NO_SUCH_LANE (-500)

/* There is no such link. */
#define SCALEUP_HEALTH_NO_SUCH_LINK (-501)

/* The bias baseline is out of range. */
#define SCALEUP_HEALTH_BAD_BASELINE (-502)

/* The bytes are not a link's history. */
#define SCALEUP_HEALTH_NOT_HISTORY (-510)

/* The history is from a later release. */
#define SCALEUP_HEALTH_UNKNOWN_VERSION (-511)

/* The history is cut short or damaged. */
#define SCALEUP_HEALTH_DAMAGED_HISTORY (-512)

/* The history has more lanes than the monitor. */
#define SCALEUP_HEALTH_TOO_MANY_LANES (-513)

/* The history is of another module. */
#define SCALEUP_HEALTH_OTHER_MODULE (-514)

/* The message is of an unknown kind. */
#define SCALEUP_HEALTH_UNKNOWN_MESSAGE (-520)

/* The message is malformed. */
#define SCALEUP_HEALTH_MALFORMED_MESSAGE (-521)

/* The most lanes that a monitor or an index can have. */
#define SCALEUP_HEALTH_MAX_LANES 32

/* The most links in a broadcast. */
#define SCALEUP_HEALTH_MAX_LINKS 65535

/* The most ports of one switch. */
#define SCALEUP_HEALTH_MAX_PORTS 4096

/* The length of an arena that holds a monitor of up to 8 lanes. */
#define SCALEUP_HEALTH_MONITOR_ARENA_LEN 18432

/* The arena grows or shrinks by this many bytes for each lane over or under 8. */
#define SCALEUP_HEALTH_MONITOR_LANE_LEN 1760

/* A buffer that holds the history of up to 8 lanes. */
#define SCALEUP_HEALTH_HISTORY_LEN 11829

/* The length of an arena that holds an index of up to 8 lanes. */
#define SCALEUP_HEALTH_INDEX_ARENA_LEN 3072

/* The arena grows or shrinks by this many bytes for each lane over or under 8. */
#define SCALEUP_HEALTH_INDEX_LANE_LEN 272

/*
 * The length of an arena that holds a sender of up to 256 links. Each further link takes 2
 * bytes.
 */
#define SCALEUP_HEALTH_SENDER_ARENA_LEN 1024

/*
 * The length of an arena that holds a receiver of up to 256 links. Each further link takes a
 * byte.
 */
#define SCALEUP_HEALTH_RECEIVER_ARENA_LEN 1024

/* The longest message of a broadcast has this many bytes, and one for each link. */
#define SCALEUP_HEALTH_BROADCAST_OVERHEAD 17

/* The level of a link that has no index. */
#define SCALEUP_HEALTH_LEVEL_UNKNOWN 255

/* ---------------------------------------------------------------------------------------------- */
/* Modules. A serial number is any bytes that distinguish one module from others. */

/*
 * Says whether a serial number identifies a module. The results of a failed read do not, such as
 * an empty string, zeros or N/A. A module with such a serial number is assumed to be the
 * previous module.
 */
scaleup_status scaleup_health_serial_identifies(
    const uint8_t *serial, size_t len,
    bool *identifies);

/* ---------------------------------------------------------------------------------------------- */
/* The settings of a link's monitor. */

/*
 * The limits of one quantity. If a module's limits are out of order or implausible, the
 * configured limits are used.
 */
typedef struct scaleup_health_limits {
    /* A value under this is critical. */
    scaleup_optional_float low_alarm;
    /* A value under this is a warning. */
    scaleup_optional_float low_warning;
    /* A value over this is a warning. */
    scaleup_optional_float high_warning;
    /* A value over this is critical. */
    scaleup_optional_float high_alarm;
} scaleup_health_limits;

/*
 * How far a quantity may move from its baseline before a warning. A finding enters the watch
 * band at three quarters of either distance.
 */
typedef struct scaleup_health_change {
    /* For the 24-hour average, which is free of noise and daily swings. */
    float average;
    /* For a single reading. */
    float sudden;
} scaleup_health_change;

/*
 * A monitor's thresholds. Each is where a warning begins, unless it says otherwise. A threshold
 * lies between 0.001 and 1000, unless it is a limit, a BER, a count or a time.
 */
typedef struct scaleup_health_monitor_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /*
     * The limits of temperature for a module without usable ones. Default: warnings at 0 and 70
     * C, and alarms 5 C beyond.
     */
    scaleup_health_limits temperature_c;
    /*
     * The limits of the supply for such a module. Default: warnings 5% from 3.3 V, and alarms
     * 10% from it.
     */
    scaleup_health_limits voltage_v;
    /*
     * The limits of receive power for such a module. Default: a low alarm at -12 dBm, a high
     * warning at 5 and an alarm at 6. A coherent module's low alarm is -20 dBm at most.
     */
    scaleup_health_limits rx_power_dbm;
    /*
     * The limits of transmit power for such a module, unless it is coherent. Default: warnings
     * at -11 and 7 dBm, and alarms at -14 and 8.
     */
    scaleup_health_limits tx_power_dbm;
    /* The low receive warning is at least this far inside the alarm. Default: 2 dB. */
    float rx_warning_margin_db;
    /*
     * The loss budget, for a module that states none. If the low receive alarm is under -12 dBm,
     * the difference is added. Default: 6.5 dB, which covers the modules for up to 10 km.
     */
    float path_loss_db;
    /*
     * Added to the loss budget, to allow for the error of the two ends' power readings. Default:
     * 3 dB.
     */
    float monitor_error_db;
    /* A lane's receive or transmit power under the others of its group of four. Default: 5 dB. */
    float lane_imbalance_db;
    /* A fall in OSNR. Default: 2 dB on average, or 3 dB at once. */
    scaleup_health_change osnr_loss_db;
    /* TDECQ. It is critical 1 dB higher. Default: 3.4 dB, the limit of IEEE 802.3. */
    float tdecq_db;
    /* A fall in receive power within 24 hours. Default: 1 dB. */
    float rx_drift_db;
    /* A fall in receive or transmit power. Default: 1.5 dB on average, or 2.5 dB at once. */
    scaleup_health_change power_loss_db;
    /* A rise in temperature. Default: 10 C on average, or 20 C at once. */
    scaleup_health_change temperature_rise_c;
    /* A change in the supply, either way. Default: 0.1 V on average, or 0.15 V at once. */
    scaleup_health_change voltage_drift_v;
    /* The supply's mean change from one reading to the next. Default: 0.04 V. */
    float voltage_noise_v;
    /* Bias over its temperature-corrected baseline. Default: 15%. */
    float bias_ageing_percent;
    /* The bias ageing that is critical. Default: 25%. */
    float bias_replace_percent;
    /* A climb in corrected bias within 7 days. Default: 5%. */
    float bias_climb_percent;
    /* A slope of bias that lasts for `bias_surge_time`. Default: 0.05% a second. */
    float bias_surge_percent_per_s;
    /* How long that slope must last. Over 0. Default: 10 s. */
    uint64_t bias_surge_time;
    /*
     * How bias follows temperature, until the laser's own figure is learned. From 0 to 3.
     * Default: 0.5% a degree.
     */
    float bias_percent_per_c;
    /*
     * The pre-FEC BER that defeats the FEC in use, and is critical. From 1e-11 to 0.5. Default:
     * 2.4e-4, for KP4.
     */
    float fec_limit;
    /*
     * The FEC limit of a coherent link, used while `fec_limit` is at its default. Default: 2e-2,
     * for oFEC.
     */
    float coherent_fec_limit;
    /* Pre-FEC BER as a share of `fec_limit`, under 1. Default: 0.4166, which is 1e-4 for KP4. */
    float ber_warning_share;
    /*
     * A rise in log BER, as a share of the distance from its baseline to `fec_limit`. Default:
     * 0.35 on average, or 0.7 at once.
     */
    scaleup_health_change ber_rise_share;
    /* The least distance that `ber_rise_share` is applied to. Default: 1.5 decades. */
    float ber_rise_least_decades;
    /* A BER over its 24-hour average. A noisy BER must jump further. Default: 1 decade. */
    float ber_jump_decades;
    /*
     * A jump is measured from this BER if the average is lower. A BER under this may also fall
     * to zero without a warning, and so may one under 100 times this while light arrives.
     * Default: 1e-9.
     */
    float ber_floor;
    /* Post-FEC BER. Default: 1e-12. */
    float post_fec_warning;
    /* The post-FEC BER that is critical. Default: 1e-9. */
    float post_fec_critical;
    /*
     * The first uncorrectable codeword is a warning. This many, with no `quiet_time` between any
     * two, are critical. At least 2. Default: 100.
     */
    uint32_t uncorrectable_critical;
    /*
     * The symbols corrected in the worst codewords, as a share of what the code can correct.
     * Default: 0.8, which is 12 for KP4.
     */
    float fec_tail_share;
    /* This many outages within 14 days are flapping. At least 2. Default: 3. */
    uint16_t flaps_warning;
    /* The number of such outages that is critical. Default: 8. */
    uint16_t flaps_critical;
    /*
     * A link is stale after this long without a reading, or after three of its usual intervals
     * if that is longer. Default: 15 minutes.
     */
    uint64_t stale_after;
    /*
     * The first readings of a module, for this long, are judged by the limits alone, and make no
     * baseline. Default: 10 s.
     */
    uint64_t start_up_time;
    /*
     * A score falls at once, and climbs back, hour by hour, at this pace. Default: 100 points a
     * day.
     */
    float recovery_points_per_day;
    /*
     * An alert or a maintenance request is raised again only after this long without its reason.
     * From an hour to 30 days, in whole hours. Default: 24 hours.
     */
    uint64_t quiet_time;
} scaleup_health_monitor_config;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_health_monitor_config_default(
    scaleup_health_monitor_config *config, size_t size);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The monitor, over hours to weeks: a score, alerts, a likely cause and the time left. Its times
 * are wall time, as since the Unix epoch, so that its history can span restarts. Readings may
 * come at any pace, from many a second to one a day.
 */

typedef struct scaleup_optional_float_array_3 {
    bool is_set;
    float value[3];
} scaleup_optional_float_array_3;

/*
 * The readings of one lane at one moment. Set the fields that you have: each value applies until
 * you give another. NaN, infinity and a module's markers for no sample are counted and ignored.
 * A power of minus infinity is the exception, and means no light.
 */
typedef struct scaleup_health_reading {
    /* The module's temperature. Give it with every lane, since it corrects the bias. */
    scaleup_optional_float temperature_c;
    /* The module's supply. */
    scaleup_optional_float voltage_v;
    /* The laser's bias current. */
    scaleup_optional_float tx_bias_ma;
    /* The transmit power at this end. */
    scaleup_optional_float tx_power_dbm;
    /* The transmit power at the far end. It distinguishes a bad fibre from a bad laser. */
    scaleup_optional_float far_tx_power_dbm;
    /* The receive power at this end. */
    scaleup_optional_float rx_power_dbm;
    /* The BER before FEC, over a recent interval. Zero counts only with `locked`. */
    scaleup_optional_float pre_fec_ber;
    /* The BER after FEC, over a recent interval. */
    scaleup_optional_float post_fec_ber;
    /*
     * The running count of uncorrectable codewords. A fall is taken for a reset to zero. A count
     * for the whole port can go with lane 0.
     */
    scaleup_optional_u64 uncorrectable;
    /* Whether the receiver is locked to the data. */
    scaleup_optional_bool locked;
    /* The module's loss-of-signal flag. A receive power of -35 dBm or less means the same. */
    scaleup_optional_bool loss_of_signal;
    /* The module's transmitter-fault flag. A laser that goes dark means the same. */
    scaleup_optional_bool tx_fault;
    /*
     * Whether the lane is unused, shut or still coming up. Its readings are ignored until this
     * is set to false again.
     */
    scaleup_optional_bool disabled;
    /*
     * The optical signal-to-noise ratio. This, DGD and dispersion show that the link is
     * coherent.
     */
    scaleup_optional_float osnr_db;
    /* The transmitter's eye closure for PAM4 (TDECQ), on the scale of IEEE 802.3. */
    scaleup_optional_float tdecq_db;
    /*
     * The differential group delay (DGD). This and the later fields are judged only by the
     * index.
     */
    scaleup_optional_float dgd_ps;
    /* The chromatic dispersion, of either sign. */
    scaleup_optional_float cd_ps_nm;
    /* The transmitter and dispersion eye closure (TDEC). */
    scaleup_optional_float tdec_db;
    /* The PHY's eye opening, in any linear unit. It substitutes for OSNR and TDEC. */
    scaleup_optional_float eye_opening;
    /*
     * The PHY's responses to low, middle and high-band probes. They substitute for dispersion,
     * PMD and TDEC.
     */
    scaleup_optional_float_array_3 probes_db;
} scaleup_health_reading;

/* What a module advertises. All of it is optional. */
typedef struct scaleup_health_module {
    /* The limits of its temperature. */
    scaleup_health_limits temperature_c;
    /* The limits of its supply. */
    scaleup_health_limits voltage_v;
    /* The limits of its bias. */
    scaleup_health_limits tx_bias_ma;
    /* The limits of its transmit power. */
    scaleup_health_limits tx_power_dbm;
    /* The limits of its receive power. */
    scaleup_health_limits rx_power_dbm;
    /*
     * The FEC limit: the pre-FEC BER that defeats the module's FEC. It overrides the configured
     * figure.
     */
    scaleup_optional_float fec_limit;
    /* The link's loss budget, such as 3 dB for DR4. It overrides the configured figure. */
    scaleup_optional_float path_loss_db;
    /*
     * Whether the module is coherent. A module that reports OSNR, DGD or dispersion is assumed
     * to be coherent.
     */
    bool is_coherent;
    /* Whether the module is a copper cable. Its powers and bias are then ignored. */
    bool is_copper;
} scaleup_health_module;

/* The kinds of scaleup_health_event. */
typedef uint32_t scaleup_health_event_kind;
enum {
    /* The time from poll_timeout has come. */
    SCALEUP_HEALTH_EVENT_TIMEOUT = 0,
    /* New values for a lane. Fields: lane, reading. */
    SCALEUP_HEALTH_EVENT_READING = 1,
    /*
     * The module that is plugged in, whose serial number comes with the event. If the module
     * differs from the previous one, everything is learned again. Send this event after each
     * start. Fields: module.
     */
    SCALEUP_HEALTH_EVENT_MODULE = 2,
    /* The module was swapped, although no serial number shows it. */
    SCALEUP_HEALTH_EVENT_REPLACED = 3,
    /*
     * The link was repaired, or its state is accepted as normal. Everything is learned again
     * except the baseline of the laser's bias.
     */
    SCALEUP_HEALTH_EVENT_SERVICED = 4
};

/* An input to a monitor or an index. The same event can go to both. */
typedef struct scaleup_health_event {
    /* It says which of the other fields count. */
    scaleup_health_event_kind kind;
    /* The lane, from 0. */
    uint8_t lane;
    /* Its new values. */
    scaleup_health_reading reading;
    /* What the module advertises. */
    scaleup_health_module module;
} scaleup_health_event;

/* The severity of an alert. */
typedef uint32_t scaleup_health_severity;
enum {
    /* The finding entered the watch band. */
    SCALEUP_HEALTH_SEVERITY_INFO = 0,
    /* The finding entered the warning band, or the link has become stale. */
    SCALEUP_HEALTH_SEVERITY_WARNING = 1,
    /* The finding entered the repair band. */
    SCALEUP_HEALTH_SEVERITY_CRITICAL = 2
};

/* A check. */
typedef uint32_t scaleup_health_kind;
enum {
    /* No light arrives. */
    SCALEUP_HEALTH_KIND_LOSS_OF_SIGNAL = 0,
    /* The laser is dark, or the module reports a transmitter fault. */
    SCALEUP_HEALTH_KIND_TX_FAULT = 1,
    /* The receiver is out of lock. */
    SCALEUP_HEALTH_KIND_LOSS_OF_LOCK = 2,
    /* Temperature against its limits, in degrees C. */
    SCALEUP_HEALTH_KIND_TEMPERATURE_LOW = 3,
    /* Temperature against its limits, in degrees C. */
    SCALEUP_HEALTH_KIND_TEMPERATURE_HIGH = 4,
    /* The supply against its limits, in V. */
    SCALEUP_HEALTH_KIND_VOLTAGE_LOW = 5,
    /* The supply against its limits, in V. */
    SCALEUP_HEALTH_KIND_VOLTAGE_HIGH = 6,
    /* Bias against the module's limits, in mA. */
    SCALEUP_HEALTH_KIND_TX_BIAS_LOW = 7,
    /* Bias against the module's limits, in mA. */
    SCALEUP_HEALTH_KIND_TX_BIAS_HIGH = 8,
    /* Transmit power against the module's limits, in dBm. */
    SCALEUP_HEALTH_KIND_TX_POWER_LOW = 9,
    /* Transmit power against the module's limits, in dBm. */
    SCALEUP_HEALTH_KIND_TX_POWER_HIGH = 10,
    /* Receive power against its limits, in dBm. */
    SCALEUP_HEALTH_KIND_RX_POWER_LOW = 11,
    /* Receive power against its limits, in dBm. */
    SCALEUP_HEALTH_KIND_RX_POWER_HIGH = 12,
    /* Temperature over its baseline, in degrees C. */
    SCALEUP_HEALTH_KIND_TEMPERATURE_RISE = 13,
    /* The supply's distance from its baseline, in V. */
    SCALEUP_HEALTH_KIND_VOLTAGE_DRIFT = 14,
    /* The supply's mean change between readings, in V. */
    SCALEUP_HEALTH_KIND_VOLTAGE_NOISE = 15,
    /* Bias over its temperature-corrected baseline, in percent. */
    SCALEUP_HEALTH_KIND_BIAS_AGEING = 16,
    /* The climb of corrected bias within 7 days, in percent. */
    SCALEUP_HEALTH_KIND_BIAS_CLIMB = 17,
    /* A steep slope of bias, in percent a second. */
    SCALEUP_HEALTH_KIND_BIAS_SURGE = 18,
    /* Transmit power under its baseline, in dB. */
    SCALEUP_HEALTH_KIND_TX_POWER_LOSS = 19,
    /* The far end's transmit power under its baseline, in dB. */
    SCALEUP_HEALTH_KIND_FAR_TX_POWER_LOSS = 20,
    /* Receive power under its baseline, in dB. */
    SCALEUP_HEALTH_KIND_RX_POWER_LOSS = 21,
    /* The fall of receive power within 24 hours, in dB. */
    SCALEUP_HEALTH_KIND_RX_POWER_DRIFT = 22,
    /* Pre-FEC BER against the FEC's limit. */
    SCALEUP_HEALTH_KIND_PRE_FEC_BER = 23,
    /* Pre-FEC BER over its baseline, in decades. */
    SCALEUP_HEALTH_KIND_BER_RISE = 24,
    /* Pre-FEC BER over its average of the day before it jumped, in decades. */
    SCALEUP_HEALTH_KIND_BER_JUMP = 25,
    /* A BER of zero, with no proof of lock. */
    SCALEUP_HEALTH_KIND_BER_ZERO = 26,
    /* Post-FEC BER. */
    SCALEUP_HEALTH_KIND_POST_FEC_BER = 27,
    /* Uncorrectable codewords since the last quiet time. */
    SCALEUP_HEALTH_KIND_UNCORRECTABLE = 28,
    /* The far end's transmit power less the receive power, in dB. */
    SCALEUP_HEALTH_KIND_PATH_LOSS = 29,
    /* Receive power under that of the sibling lanes, in dB. */
    SCALEUP_HEALTH_KIND_RX_IMBALANCE = 30,
    /* Transmit power under that of the sibling lanes, in dB. */
    SCALEUP_HEALTH_KIND_TX_IMBALANCE = 31,
    /* OSNR under its baseline, in dB. */
    SCALEUP_HEALTH_KIND_OSNR_LOSS = 32,
    /* The transmitter's eye closure, in dB. */
    SCALEUP_HEALTH_KIND_TDECQ = 33,
    /* The BER has had no sample for several readings. */
    SCALEUP_HEALTH_KIND_BER_MISSING = 34,
    /* The symbols corrected in the worst codewords. */
    SCALEUP_HEALTH_KIND_FEC_TAIL = 35,
    /* Outages within 14 days. */
    SCALEUP_HEALTH_KIND_FLAPPING = 36,
    /* An outage has ended. The value is its length, in seconds. */
    SCALEUP_HEALTH_KIND_PAST_OUTAGE = 37,
    /* The readings have stopped. The value is the longest gap that is allowed, in seconds. */
    SCALEUP_HEALTH_KIND_STALE = 38
};

/* A finding: a problem that one check has found on a link. */
typedef struct scaleup_health_finding {
    /* The check. */
    scaleup_health_kind kind;
    /* The worst lane. It is not set for a check of the module or the port as a whole. */
    scaleup_optional_u8 lane;
    /* The score that this check alone would give. */
    float score;
    /*
     * What was measured, in the check's unit. While the score climbs back, this is the value
     * that brought the score down. A flag has 1.
     */
    float value;
    /* The value at which a warning begins. */
    float threshold;
    /* A sentence for an operator, in UTF-8. */
    char text[160];
} scaleup_health_finding;

/* The kinds of scaleup_health_monitor_output. */
typedef uint32_t scaleup_health_monitor_output_kind;
enum {
    /*
     * A finding has entered a worse band. Only one alert of each check waits to be polled: the
     * first one of the highest severity. Fields: time, severity, finding.
     */
    SCALEUP_HEALTH_MONITOR_OUTPUT_ALERT = 0,
    /* The score has fallen under 70. Open a ticket, and keep high-priority traffic off the link. */
    SCALEUP_HEALTH_MONITOR_OUTPUT_MAINTENANCE_REQUESTED = 1,
    /*
     * The maintenance request has ended. Either its reason has been gone for the quiet time, or
     * the link was serviced, or the module was swapped.
     */
    SCALEUP_HEALTH_MONITOR_OUTPUT_MAINTENANCE_CLEARED = 2
};

/* An output of a monitor. */
typedef struct scaleup_health_monitor_output {
    /* It says which of the other fields count. */
    scaleup_health_monitor_output_kind kind;
    /* When the finding entered the band. */
    uint64_t time;
    /* Which band. */
    scaleup_health_severity severity;
    /* What was found then. */
    scaleup_health_finding finding;
} scaleup_health_monitor_output;

/* Counts of input that a monitor or an index could not use. */
typedef struct scaleup_health_stats {
    /* Values that were NaN, infinite or a mark for no sample, and ratios that were negative. */
    uint64_t bad_values;
    /* Calls whose time was earlier than one before. Those calls used the latest time instead. */
    uint64_t time_steps_back;
} scaleup_health_stats;

/* Gives the length of the arena that a monitor of 1 to 32 lanes needs. No setting changes it. */
scaleup_status scaleup_health_monitor_arena_len(size_t lanes, size_t *len);

/* Watches one end of a link. */
typedef struct scaleup_health_monitor scaleup_health_monitor;

/* Builds a monitor of 1 to 32 lanes in `arena`. */
scaleup_status scaleup_health_monitor_init(
    void *arena, size_t len,
    const scaleup_health_monitor_config *config,
    size_t lanes,
    scaleup_health_monitor **monitor);

/* Gives the settings in force. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_health_monitor_get_config(
    const scaleup_health_monitor *monitor,
    scaleup_health_monitor_config *config, size_t size);

/* Changes the settings, as when the FEC changes. They apply from the next reading. */
scaleup_status scaleup_health_monitor_set_config(
    scaleup_health_monitor *monitor,
    const scaleup_health_monitor_config *config);

/* Takes an event. `serial` is the serial number of a module, and is empty for other events. */
scaleup_status scaleup_health_monitor_handle_event(
    scaleup_health_monitor *monitor,
    uint64_t now,
    const scaleup_health_event *event,
    const uint8_t *serial, size_t len);

/*
 * Takes the port's running counts of codewords, by how many symbols were corrected in each.
 * There is a bin for each number from 0 up to what the code can correct: 16 for KP4, and 8 for
 * KR4. A fall is taken for a reset to zero.
 */
scaleup_status scaleup_health_monitor_handle_fec_histogram(
    scaleup_health_monitor *monitor,
    uint64_t now,
    const uint64_t *counts, size_t bins);

/* Gives the next output. Outputs are kept until they are polled. It may give SCALEUP_NONE. */
scaleup_status scaleup_health_monitor_poll_output(
    scaleup_health_monitor *monitor,
    scaleup_health_monitor_output *output);

/*
 * Gives the time at which to send a timeout. Any later event does the same work, so with regular
 * readings a timer is needed only to detect that they have stopped. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_health_monitor_poll_timeout(
    const scaleup_health_monitor *monitor,
    uint64_t *time);

/* Gives the counts of input that could not be used. */
scaleup_status scaleup_health_monitor_stats(
    const scaleup_health_monitor *monitor,
    scaleup_health_stats *stats);

/* Gives the length of this monitor's saved history. */
scaleup_status scaleup_health_monitor_history_len(
    const scaleup_health_monitor *monitor,
    size_t *len);

/*
 * Writes all that has been learned, and the outputs that have not been polled, with a version
 * and a checksum. The settings and the module's limits are not saved.
 */
scaleup_status scaleup_health_monitor_save(
    const scaleup_health_monitor *monitor,
    uint8_t *buf, size_t capacity,
    size_t *len);

/*
 * Carries on from a saved history, in place of what has been learned so far. Bytes after its end
 * are ignored, so the input can be a whole page of flash. An error changes nothing.
 */
scaleup_status scaleup_health_monitor_restore(
    scaleup_health_monitor *monitor,
    const uint8_t *history, size_t len);

/* ---------------------------------------------------------------------------------------------- */
/* What a monitor says of its link. */

/* Whether a link is in use. */
typedef uint32_t scaleup_health_link_status;
enum {
    /* The link is in use, with no hard fault. */
    SCALEUP_HEALTH_LINK_STATUS_UP = 0,
    /* The link has lost its light, its lock or its laser. */
    SCALEUP_HEALTH_LINK_STATUS_DOWN = 1,
    /* The readings have stopped, or one lane has stopped reporting its receive power. */
    SCALEUP_HEALTH_LINK_STATUS_STALE = 2,
    /* No data: there has been no usable reading, or only a normal temperature and supply. */
    SCALEUP_HEALTH_LINK_STATUS_UNJUDGED = 3,
    /* The link is switched off on purpose. */
    SCALEUP_HEALTH_LINK_STATUS_DISABLED = 4,
    /* Nothing has ever arrived, as on a port with no cable. */
    SCALEUP_HEALTH_LINK_STATUS_NEVER_LIT = 5,
    /* The link is a copper cable, and its band is normal. */
    SCALEUP_HEALTH_LINK_STATUS_COPPER = 6
};

/* A range of scores. */
typedef uint32_t scaleup_health_band;
enum {
    /* 90 and up. */
    SCALEUP_HEALTH_BAND_NORMAL = 0,
    /* From 70. */
    SCALEUP_HEALTH_BAND_WATCH = 1,
    /* From 50. Maintenance is due, and high-priority traffic should keep off the link. */
    SCALEUP_HEALTH_BAND_WARNING = 2,
    /* Under 50. */
    SCALEUP_HEALTH_BAND_REPAIR = 3
};

/* An outage: a period in which a link that had been up was down. */
typedef struct scaleup_health_outage {
    /* Loss of signal, loss of lock or a transmitter fault. */
    scaleup_health_kind kind;
    /* The time of the first reading that showed it. */
    uint64_t start;
    /*
     * The time of the first reading that no longer showed the outage. It is not set while the
     * outage lasts.
     */
    scaleup_optional_time end;
} scaleup_health_outage;

typedef struct scaleup_optional_health_outage {
    bool is_set;
    scaleup_health_outage value;
} scaleup_optional_health_outage;

/* A link as its monitor sees it now. */
typedef struct scaleup_health_summary {
    /* Whether the link is in use. */
    scaleup_health_link_status status;
    /* Whether the link is up, down or stale. Otherwise its score means nothing. */
    bool is_ranked;
    /* The score of the worst finding, from 0 to 100. */
    float score;
    /* The score's band. */
    scaleup_health_band band;
    /*
     * Whether a maintenance request is active, so that high-priority traffic should keep off the
     * link.
     */
    bool needs_maintenance;
    /* Whether a laser's bias has risen in one step, with no serial number to rule out a swap. */
    bool may_have_been_swapped;
    /* How many outages began within the last 14 days. The bounces of one restart count as one. */
    uint16_t outages;
    /* The last outage since the link was serviced. */
    scaleup_optional_health_outage last_outage;
    /* The time of the last usable reading. */
    scaleup_optional_time last_reading;
    /* When the link becomes stale, unless a reading comes first. */
    scaleup_optional_time stale_at;
    /* A lane whose receive power has not been given for over a day, while other readings go on. */
    scaleup_optional_u8 silent_lane;
    /* The pre-FEC BER that the link is judged against. */
    float fec_limit;
} scaleup_health_summary;

/* What is most likely wrong. */
typedef uint32_t scaleup_health_cause;
enum {
    /* Receive power falls while the far end's transmit power is steady, or unknown. */
    SCALEUP_HEALTH_CAUSE_FIBRE = 0,
    /* Bias climbs, or transmit power falls, at this end or the other. */
    SCALEUP_HEALTH_CAUSE_LASER = 1,
    /* Only the temperature is abnormal. */
    SCALEUP_HEALTH_CAUSE_COOLING = 2,
    /* The voltage drifts or is noisy. */
    SCALEUP_HEALTH_CAUSE_SUPPLY = 3,
    /* Signal integrity: errors rise although every other reading is normal. */
    SCALEUP_HEALTH_CAUSE_SIGNAL = 4,
    /* The readings do not show a cause. */
    SCALEUP_HEALTH_CAUSE_UNKNOWN = 5,
    /* OSNR falls: an amplifier or a span of the line system. */
    SCALEUP_HEALTH_CAUSE_LINE = 6
};

/* A likely cause, with its evidence and its remedy. */
typedef struct scaleup_health_diagnosis {
    /* The cause. */
    scaleup_health_cause cause;
    /* The finding that points to it. */
    scaleup_health_finding evidence;
    /* The other evidence that was considered, in words. */
    char reasoning[96];
    /* What to do, in words. */
    char remedy[96];
    /*
     * Whether the evidence is a step change that has levelled off, as after a new patch cord. If
     * the operator made the change, report that the link was serviced, or for bias that the
     * module was replaced.
     */
    bool is_level;
} scaleup_health_diagnosis;

/* Something that has a trend. */
typedef uint32_t scaleup_health_quantity;
enum {
    /* In degrees C. */
    SCALEUP_HEALTH_QUANTITY_TEMPERATURE = 0,
    /* In V. */
    SCALEUP_HEALTH_QUANTITY_VOLTAGE = 1,
    /* In mA, as measured. Slopes are in percent a day. */
    SCALEUP_HEALTH_QUANTITY_TX_BIAS = 2,
    /* In dBm. */
    SCALEUP_HEALTH_QUANTITY_TX_POWER = 3,
    /* In dBm. */
    SCALEUP_HEALTH_QUANTITY_FAR_TX_POWER = 4,
    /* In dBm. */
    SCALEUP_HEALTH_QUANTITY_RX_POWER = 5,
    /* Averages are geometric, and slopes are in decades a day. */
    SCALEUP_HEALTH_QUANTITY_PRE_FEC_BER = 6
};

/* The first limit that a trend will reach, if it goes on. */
typedef struct scaleup_health_forecast {
    /*
     * The quantity that will reach its limit: its alarm, the bias for replacement, or the FEC's
     * limit.
     */
    scaleup_health_quantity quantity;
    /* On which lane. */
    uint8_t lane;
    /* The time until the limit is reached. It is zero if the limit has already been reached. */
    uint64_t time_left;
} scaleup_health_forecast;

/* A quantity's history, from hourly snapshots. Slopes need three points, and are for a day. */
typedef struct scaleup_health_trend {
    /*
     * The median of the first day. For power and BER it follows an improvement that lasts two
     * days.
     */
    scaleup_optional_float baseline;
    /* The average of the last 24 hours. */
    scaleup_optional_float day_average;
    /* The average of the last 7 whole days. */
    scaleup_optional_float week_average;
    /* The slope fitted to the last 24 hours. */
    scaleup_optional_float day_slope;
    /* The slope fitted to the last 7 days. */
    scaleup_optional_float week_slope;
} scaleup_health_trend;

/* The bias baseline: a laser's bias current when it was new to the link. */
typedef struct scaleup_health_bias_baseline {
    /* The bias, from 0.05 to 10,000. */
    float bias_ma;
    /* How much the bias rises for each degree, in percent, from -5 to 5. */
    float percent_per_c;
    /* The temperature at that bias. Without it there is no correction. */
    scaleup_optional_float temperature_c;
} scaleup_health_bias_baseline;

/* Gives the link's status, score and outages. */
scaleup_status scaleup_health_monitor_summary(
    const scaleup_health_monitor *monitor,
    scaleup_health_summary *summary);

/*
 * Gives the score of one lane, by its own findings and those of the whole port. It gives
 * SCALEUP_NONE for a lane that is not in use.
 */
scaleup_status scaleup_health_monitor_lane_score(
    const scaleup_health_monitor *monitor,
    uint8_t lane,
    float *score);

/*
 * Gives one of the findings that lower the link's score, in the order of their kinds. Count
 * `index` up from 0 until it gives SCALEUP_NONE.
 */
scaleup_status scaleup_health_monitor_finding(
    const scaleup_health_monitor *monitor,
    size_t index,
    scaleup_health_finding *finding);

/* Gives the likely cause, or SCALEUP_NONE if the band is normal. */
scaleup_status scaleup_health_monitor_diagnosis(
    const scaleup_health_monitor *monitor,
    scaleup_health_diagnosis *diagnosis);

/* Gives the first limit that will be reached, or SCALEUP_NONE if none is within a year. */
scaleup_status scaleup_health_monitor_forecast(
    const scaleup_health_monitor *monitor,
    scaleup_health_forecast *forecast);

/* Gives a quantity's averages and slopes. */
scaleup_status scaleup_health_monitor_trend(
    const scaleup_health_monitor *monitor,
    uint8_t lane,
    scaleup_health_quantity quantity,
    scaleup_health_trend *trend);

/*
 * Gives a laser's learned bias baseline, to be passed to an index. It gives SCALEUP_NONE for the
 * first three hours.
 */
scaleup_status scaleup_health_monitor_bias_baseline(
    const scaleup_health_monitor *monitor,
    uint8_t lane,
    scaleup_health_bias_baseline *baseline);

/* ---------------------------------------------------------------------------------------------- */
/* Many readings at once, as from a log. */

/* The field of a reading that a column holds. */
typedef uint32_t scaleup_health_column;
enum {
    /* The module's temperature. */
    SCALEUP_HEALTH_COLUMN_TEMPERATURE_C = 0,
    /* The module's supply. */
    SCALEUP_HEALTH_COLUMN_VOLTAGE_V = 1,
    /* The laser's bias current. */
    SCALEUP_HEALTH_COLUMN_TX_BIAS_MA = 2,
    /* The transmit power at this end. */
    SCALEUP_HEALTH_COLUMN_TX_POWER_DBM = 3,
    /* The transmit power at the far end. */
    SCALEUP_HEALTH_COLUMN_FAR_TX_POWER_DBM = 4,
    /* The receive power at this end. */
    SCALEUP_HEALTH_COLUMN_RX_POWER_DBM = 5,
    /* The BER before FEC. */
    SCALEUP_HEALTH_COLUMN_PRE_FEC_BER = 6,
    /* The BER after FEC. */
    SCALEUP_HEALTH_COLUMN_POST_FEC_BER = 7,
    /* The running count of uncorrectable codewords: a whole number under 2^53. */
    SCALEUP_HEALTH_COLUMN_UNCORRECTABLE = 8,
    /* 0 if the receiver is out of lock. */
    SCALEUP_HEALTH_COLUMN_LOCKED = 9,
    /* The module's loss-of-signal flag: 0 if it is clear. */
    SCALEUP_HEALTH_COLUMN_LOSS_OF_SIGNAL = 10,
    /* The module's transmitter-fault flag: 0 if it is clear. */
    SCALEUP_HEALTH_COLUMN_TX_FAULT = 11,
    /* 0 if the lane is meant to work. */
    SCALEUP_HEALTH_COLUMN_DISABLED = 12,
    /* The optical signal-to-noise ratio. */
    SCALEUP_HEALTH_COLUMN_OSNR_DB = 13,
    /* The transmitter's eye closure for PAM4. */
    SCALEUP_HEALTH_COLUMN_TDECQ_DB = 14,
    /* The differential group delay, which shows that the link is coherent. */
    SCALEUP_HEALTH_COLUMN_DGD_PS = 15,
    /* The chromatic dispersion, which also shows that the link is coherent. */
    SCALEUP_HEALTH_COLUMN_CD_PS_NM = 16
};

typedef struct scaleup_optional_health_monitor_output {
    bool is_set;
    scaleup_health_monitor_output value;
} scaleup_optional_health_monitor_output;

/* How far a monitor has come through a table. */
typedef struct scaleup_health_progress {
    /* The first row that has not been taken. */
    size_t next_row;
    /* The time of the last row or timeout that this call took. */
    scaleup_optional_time time;
    /* The output at which the call stopped. If there is none, every row has been taken. */
    scaleup_optional_health_monitor_output output;
} scaleup_health_progress;

/*
 * Takes a table with a reading in each row. `times` and `lanes` have an item for each row.
 * `values` holds the whole of the first of `columns`, then the whole of the second, and so on.
 * NaN is a missing value. If the link goes stale between two rows, the monitor gets a timeout
 * then.
 *
 * The call stops at each output, so that none is merged or lost. Start with 0 as `first_row`.
 * While `progress` has an output, call again with its `next_row`. A call from row 0 checks the
 * whole table before it takes any row.
 */
scaleup_status scaleup_health_monitor_handle_columns(
    scaleup_health_monitor *monitor,
    const uint64_t *times, size_t time_count,
    const uint8_t *lanes, size_t lane_count,
    const scaleup_health_column *columns, size_t column_count,
    const double *values, size_t value_count,
    size_t first_row,
    scaleup_health_progress *progress);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The Link Health Index (LHI), over milliseconds, with advice on speed, FEC and switching. Its
 * times are from a monotonic clock.
 */

/*
 * How much each term counts. They are at least 0 and sum to 1, and are rescaled over the terms
 * whose inputs are present.
 */
typedef struct scaleup_health_weights {
    /* Eye closure. */
    float tdec;
    /* Polarisation-mode dispersion. */
    float pmd;
    /* OSNR lost since the baseline. */
    float osnr;
    /* The bias's distance from its baseline. */
    float bias;
    /* The standard deviation of receive power. */
    float power;
    /* Chromatic dispersion. */
    float dispersion;
} scaleup_health_weights;

/* Scales a measure to a term between 0 and 1. */
typedef struct scaleup_health_ramp {
    /* The term is 0 up to here. */
    float start;
    /* The term rises linearly, and reaches 1 here. */
    float end;
} scaleup_health_ramp;

/* An index's weights, scales and thresholds. */
typedef struct scaleup_health_index_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /*
     * How much each term counts. Default: TDEC 0.30, PMD 0.25, OSNR 0.20, bias 0.15 and power
     * 0.10.
     */
    scaleup_health_weights weights;
    /* TDEC. Default: 10 to 15 dB. */
    scaleup_health_ramp tdec_db;
    /* TDECQ. Default: 2.8 to 4 dB, so that the limit of IEEE 802.3, 3.4 dB, is half way. */
    scaleup_health_ramp tdecq_db;
    /*
     * Differential group delay. Default: 10 to 30 ps, which is from the mean that 400ZR modules
     * tolerate to three times it.
     */
    scaleup_health_ramp dgd_ps;
    /* OSNR under its baseline. Default: 0.5 to 5 dB. */
    scaleup_health_ramp osnr_loss_db;
    /* Bias over or under its temperature-corrected baseline. Default: 10 to 25%. */
    scaleup_health_ramp bias_deviation_percent;
    /* The standard deviation of receive power over `power_window`. Default: 0.4 to 2 dB. */
    scaleup_health_ramp power_deviation_db;
    /*
     * Dispersion of either sign. Default: 1500 to 2400 ps/nm, which is about 90 to 140 km of
     * standard fibre.
     */
    scaleup_health_ramp dispersion_ps_nm;
    /* The eye opening under its baseline. Default: 10 to 50%. */
    scaleup_health_ramp eye_loss_percent;
    /* A probe's response over or under its baseline. Default: 0.5 to 3 dB. */
    scaleup_health_ramp probe_change_db;
    /* The readings of receive power that are kept, from 4 to 32. Default: 32. */
    uint8_t power_window;
    /* A baseline is the mean of this many first readings, at least 1. Default: 16. */
    uint8_t baseline_readings;
    /*
     * Unless a baseline is given, bias may follow temperature by anything from 0 to this. Up to
     * 3. Default: 2% a degree.
     */
    float steepest_bias_percent_per_c;
    /*
     * The pre-FEC BER that defeats the FEC in use. The index is at most 50 there. From 1e-11 to
     * 0.5. Default: 2.4e-4, for KP4.
     */
    float fec_limit;
    /*
     * The FEC limit of a coherent link, used while `fec_limit` is at its default. Default: 2e-2,
     * for oFEC.
     */
    float coherent_fec_limit;
    /*
     * How steeply the BER caps the index. The cap follows log BER: it is 100 at `fec_limit`
     * divided by this, and 0 at `fec_limit` multiplied by this. A coherent link uses the square
     * root of this setting. From 1.1 to 1e6. Default: 10.
     */
    float ber_margin;
    /* Under this index, the advice is to slow down. Default: 85. */
    float slow_down_below;
    /* Under this index, the advice is to prepare a backup. Default: 70. */
    float prepare_backup_below;
    /* Under this index, the advice is to switch. Default: 50. */
    float switch_below;
    /* How long the index must stay under `switch_below`. Default: 200 ms. */
    uint64_t switch_after;
    /* From this index, the light code is enough. Default: 90. */
    float light_fec_from;
    /* From this index, the medium code is enough. Default: 75. */
    float medium_fec_from;
    /*
     * The BERs that defeat the light, medium and strong codes. Default: 6.9e-10, 8.3e-5 and
     * 1e-2, for the Fire, RS(255,239) and staircase codes.
     */
    float tier_limits[3];
    /*
     * A tier is advised only if its limit is this many times the BER. A return to a tier needs
     * twice that headroom. At least 1. Default: 10.
     */
    float tier_headroom;
    /*
     * The advice is relaxed only when the index is this far over the threshold. Default: 3
     * points.
     */
    float hysteresis;
    /*
     * How long the index must stay that high before the advice is relaxed by one step. Default:
     * 1 s.
     */
    uint64_t recover_after;
    /*
     * The upper limit of that wait. A relapse within this time of a recovery doubles the wait.
     * Default: 64 s.
     */
    uint64_t longest_recovery;
} scaleup_health_index_config;

/* A ready set of weights. */
typedef uint32_t scaleup_health_preset;
enum {
    /* TDEC 0.30, PMD 0.25, OSNR 0.20, bias 0.15, power 0.10, and no dispersion. */
    SCALEUP_HEALTH_PRESET_DEFAULT = 0,
    /* For short fibres: TDEC 0.25, PMD 0.10, OSNR 0.15, bias 0.25, power 0.20, dispersion 0.05. */
    SCALEUP_HEALTH_PRESET_IN_RACK = 1,
    /* For 80 km: TDEC 0.05, PMD 0.10, OSNR 0.35, bias 0.05, power 0.05, dispersion 0.40. */
    SCALEUP_HEALTH_PRESET_REACH80_KM = 2,
    /* The default, with bias 0.05 and power 0.20. */
    SCALEUP_HEALTH_PRESET_LIQUID_COOLED = 3
};

/* What to do with the traffic. Each action includes those before it. */
typedef uint32_t scaleup_health_action;
enum {
    /* Carry on, or come back up. */
    SCALEUP_HEALTH_ACTION_FULL_SPEED = 0,
    /* Run a step slower. */
    SCALEUP_HEALTH_ACTION_SLOW_DOWN = 1,
    /* Get a backup path ready. */
    SCALEUP_HEALTH_ACTION_PREPARE_BACKUP = 2,
    /* Move the traffic to the backup path. */
    SCALEUP_HEALTH_ACTION_SWITCH = 3
};

/* How strong a code to use. */
typedef uint32_t scaleup_health_fec_tier;
enum {
    /* By default, the Fire code. */
    SCALEUP_HEALTH_FEC_TIER_LIGHT = 0,
    /* By default, RS(255,239). */
    SCALEUP_HEALTH_FEC_TIER_MEDIUM = 1,
    /* By default, the staircase code. */
    SCALEUP_HEALTH_FEC_TIER_STRONG = 2
};

typedef struct scaleup_optional_health_fec_tier {
    bool is_set;
    scaleup_health_fec_tier value;
} scaleup_optional_health_fec_tier;

/* The kinds of scaleup_health_index_output. */
typedef uint32_t scaleup_health_index_output_kind;
enum {
    /*
     * The advice differs from the last that was polled. Only the newest is kept. Fields: action,
     * fec.
     */
    SCALEUP_HEALTH_INDEX_OUTPUT_ADVICE = 0
};

/* An output of an index. */
typedef struct scaleup_health_index_output {
    /* It says which of the other fields count. */
    scaleup_health_index_output_kind kind;
    /* What to do with the traffic. */
    scaleup_health_action action;
    /* The code to use. It is not set if the BER would defeat even the strong one. */
    scaleup_optional_health_fec_tier fec;
} scaleup_health_index_output;

/* What to do now. */
typedef struct scaleup_health_advice {
    /* For the traffic. */
    scaleup_health_action action;
    /* The code to use. It is not set if the BER would defeat even the strong one. */
    scaleup_optional_health_fec_tier fec;
} scaleup_health_advice;

/*
 * What makes up one lane's index. Each term is from 0, which is good, to 1. A term is set once
 * its input or a substitute has been given.
 */
typedef struct scaleup_health_terms {
    /* From TDEC or TDECQ, or else the high-band probe, or else the eye. */
    scaleup_optional_float tdec;
    /* From DGD, or else the middle-band probe. */
    scaleup_optional_float pmd;
    /* From OSNR, or else the eye. */
    scaleup_optional_float osnr;
    /* From bias. */
    scaleup_optional_float bias;
    /* From receive power. */
    scaleup_optional_float power;
    /* From chromatic dispersion, or else the low-band probe. */
    scaleup_optional_float dispersion;
    /* The most that the index can be: 0 with a hard fault, and otherwise by the BER. */
    scaleup_optional_float cap;
} scaleup_health_terms;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_health_index_config_default(
    scaleup_health_index_config *config, size_t size);

/* Gives a ready set of weights. */
scaleup_status scaleup_health_preset_weights(
    scaleup_health_preset preset,
    scaleup_health_weights *weights);

/* Gives the length of the arena that an index of 1 to 32 lanes needs. No setting changes it. */
scaleup_status scaleup_health_index_arena_len(size_t lanes, size_t *len);

/* Keeps the index of one end of a link, and gives advice. */
typedef struct scaleup_health_index scaleup_health_index;

/* Builds an index of 1 to 32 lanes in `arena`. */
scaleup_status scaleup_health_index_init(
    void *arena, size_t len,
    const scaleup_health_index_config *config,
    size_t lanes,
    scaleup_health_index **index);

/* Gives the settings in force. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_health_index_get_config(
    const scaleup_health_index *index,
    scaleup_health_index_config *config, size_t size);

/* Changes the settings. The index changes at once, and the advice with the next event. */
scaleup_status scaleup_health_index_set_config(
    scaleup_health_index *index,
    const scaleup_health_index_config *config);

/*
 * Gives a laser its baseline, as from a monitor. Otherwise the baseline is learned from the
 * first readings, and an old laser looks new after each restart.
 */
scaleup_status scaleup_health_index_set_bias_baseline(
    scaleup_health_index *index,
    uint8_t lane,
    const scaleup_health_bias_baseline *baseline);

/* Takes an event. `serial` is the serial number of a module, and is empty for other events. */
scaleup_status scaleup_health_index_handle_event(
    scaleup_health_index *index,
    uint64_t now,
    const scaleup_health_event *event,
    const uint8_t *serial, size_t len);

/* Gives the advice, if it has changed. It may give SCALEUP_NONE. */
scaleup_status scaleup_health_index_poll_output(
    scaleup_health_index *index,
    scaleup_health_index_output *output);

/*
 * Gives the time at which the advice will change, if the readings do not. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_health_index_poll_timeout(const scaleup_health_index *index, uint64_t *time);

/*
 * Gives the index of the worst lane, from 0 to 100, or SCALEUP_NONE if there is no usable
 * reading.
 */
scaleup_status scaleup_health_index_lhi(const scaleup_health_index *index, float *lhi);

/* Gives the advice in force, or SCALEUP_NONE until there has been an index. */
scaleup_status scaleup_health_index_advice(
    const scaleup_health_index *index,
    scaleup_health_advice *advice);

/* Gives what makes up a lane's index. */
scaleup_status scaleup_health_index_terms(
    const scaleup_health_index *index,
    uint8_t lane,
    scaleup_health_terms *terms);

/* Gives the counts of input that could not be used. */
scaleup_status scaleup_health_index_stats(
    const scaleup_health_index *index,
    scaleup_health_stats *stats);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Whether traffic suffers from load, a hash or a bad link, by a switch's counters over one
 * interval.
 */

/* The thresholds of a diagnosis of congestion. Shares are from 0 to 1. */
typedef struct scaleup_health_congestion_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* A link is bad if a greater share of its frames is corrupted. Default: 1e-8. */
    float corruption_limit;
    /* A port is full from this utilisation. Default: 0.85. */
    float full_from;
    /* The other ports of a group are idle if their mean utilisation is under this. Default: 0.5. */
    float idle_below;
    /*
     * Congestion is near if this share of frames has ECN marks. A fifth of this is enough if the
     * share has doubled since the previous interval. Default: 0.05.
     */
    float marks_from;
    /*
     * Congestion is also near if a full port has a mean queue of this many bytes. Default: 32
     * KiB.
     */
    uint64_t queue_from;
    /*
     * A port that is at least 10% busy has wasted work if less than this share of its traffic is
     * goodput. Default: 0.5.
     */
    float waste_below;
} scaleup_health_congestion_config;

/* Where a port is in a leaf-spine. */
typedef uint32_t scaleup_health_tier;
enum {
    /* On a server. */
    SCALEUP_HEALTH_TIER_NIC = 0,
    /* On a top-of-rack switch (ToR), towards a server. */
    SCALEUP_HEALTH_TIER_DOWNLINK = 1,
    /* On a ToR, towards a spine. */
    SCALEUP_HEALTH_TIER_UPLINK = 2,
    /* On a spine. */
    SCALEUP_HEALTH_TIER_SPINE = 3
};

/*
 * What one port did in an interval. Leave at zero what you do not have. A share is from 0 to 1,
 * and NaN is no evidence.
 */
typedef struct scaleup_health_port {
    /* The port's tier. */
    scaleup_health_tier tier;
    /* A number that is the same for ports that share traffic, such as a ToR's uplinks. */
    scaleup_optional_u32 group;
    /* The share of the time that the port was transmitting. */
    float utilisation;
    /* The share of the time that the port carried data that was new to the receiver. */
    scaleup_optional_float goodput;
    /* The mean length of its queue, in bytes. It shows congestion where frames cannot be marked. */
    scaleup_optional_u64 queue_bytes;
    /* The share of the port's transmitted frames that it marked with ECN. */
    float ecn_share;
    /* The value of `ecn_share` in the previous interval. */
    scaleup_optional_float earlier_ecn_share;
    /* Frames that its queue had no room for. */
    uint64_t drops;
    /* Times that the port paused its neighbour. */
    uint64_t pauses_sent;
    /* Times that the port was paused. */
    uint64_t pauses_received;
    /* Frames that arrived, good or bad. */
    uint64_t received;
    /* Of those, the ones that failed their check. */
    uint64_t corrupted;
} scaleup_health_port;

/* What is wrong at a port, from the mildest to the most serious. */
typedef uint32_t scaleup_health_trouble;
enum {
    /*
     * ECN marks are frequent or rising, or there is a standing queue, but nothing is paused or
     * dropped.
     */
    SCALEUP_HEALTH_TROUBLE_NEARING_CONGESTION = 0,
    /* Most of what the port carries is retransmissions. */
    SCALEUP_HEALTH_TROUBLE_WASTED_WORK = 1,
    /* More is sent to the port than it can carry. */
    SCALEUP_HEALTH_TROUBLE_OVERLOADED = 2,
    /* The port is full while the other ports of its group are idle. */
    SCALEUP_HEALTH_TROUBLE_HASH_IMBALANCE = 3,
    /* Frames arrive corrupted, which no load explains. */
    SCALEUP_HEALTH_TROUBLE_BAD_LINK = 4
};

/* One trouble at one port. */
typedef struct scaleup_health_congestion_finding {
    /* What is wrong. */
    scaleup_health_trouble trouble;
    /* At which tier. */
    scaleup_health_tier tier;
    /* The port's place among those given. */
    size_t port;
    /* A sentence with the evidence. */
    char text[128];
    /* What to do, in words. */
    char remedy[96];
} scaleup_health_congestion_finding;

typedef struct scaleup_health_congestion_finding_list_16 {
    uint32_t len;
    scaleup_health_congestion_finding items[16];
} scaleup_health_congestion_finding_list_16;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_health_congestion_config_default(
    scaleup_health_congestion_config *config, size_t size);

/*
 * Finds the ports of one switch or NIC at which trouble starts. Give all of its ports, and 0 as
 * `first_port`. If `findings` fills up, `next_port` is under `count`: call again with it as
 * `first_port`.
 */
scaleup_status scaleup_health_congestion_diagnose(
    const scaleup_health_congestion_config *config,
    const scaleup_health_port *ports, size_t count,
    size_t first_port,
    scaleup_health_congestion_finding_list_16 *findings,
    size_t *next_port);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The broadcast carries the indices of many links in a few bytes. A sender sends the changes at
 * each interval, and the whole table periodically. A receiver detects a missed message, and then
 * gives no index until the next full message. Both ends must have the same number of links, from
 * 1 to 65,535.
 */

/* The timers of both ends of a broadcast. */
typedef struct scaleup_health_broadcast_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* The time between messages. Over 0. Default: 10 ms. */
    uint64_t interval;
    /* At least one message in this many is full. At least 1. Default: 32. */
    uint32_t full_every;
    /* A receiver that has had no update for this long is stale. Over `interval`. Default: 35 ms. */
    uint64_t stale_after;
} scaleup_health_broadcast_config;

/* An input to either end of a broadcast. */
typedef uint32_t scaleup_health_broadcast_event;
enum {
    /* The time from poll_timeout has come. */
    SCALEUP_HEALTH_BROADCAST_EVENT_TIMEOUT = 0,
    /* One whole message from the other end, without padding. */
    SCALEUP_HEALTH_BROADCAST_EVENT_MESSAGE = 1
};

/* One message that was written. */
typedef struct scaleup_health_transmit {
    /* How many bytes of the buffer to send. */
    size_t len;
} scaleup_health_transmit;

/* Counts of input that one end of a broadcast could not use. */
typedef struct scaleup_health_broadcast_stats {
    /* Messages that could not be parsed. */
    uint64_t malformed;
    /* Full messages for another number of links. */
    uint64_t wrong_size;
    /* Messages that were repeats, or came after a later one. */
    uint64_t late;
    /* Changes that did not follow from the receiver's table, as after a loss. */
    uint64_t out_of_step;
    /* Calls whose time was earlier than one before. Those calls used the latest time instead. */
    uint64_t time_steps_back;
} scaleup_health_broadcast_stats;

/* An output of a receiver. Only the newest is kept. */
typedef uint32_t scaleup_health_receiver_output;
enum {
    /* The table now matches the sender's last message. */
    SCALEUP_HEALTH_RECEIVER_OUTPUT_UPDATED = 0,
    /* A message was lost or damaged, or the sender is silent. No index is known until an update. */
    SCALEUP_HEALTH_RECEIVER_OUTPUT_STALE = 1
};

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_health_broadcast_config_default(
    scaleup_health_broadcast_config *config, size_t size);

/* Gives the length of the arena that a sender needs. No setting changes it. */
scaleup_status scaleup_health_sender_arena_len(size_t links, size_t *len);

/* Broadcasts the indices of many links. */
typedef struct scaleup_health_sender scaleup_health_sender;

/*
 * Builds a sender in `arena`. `boot_id` must differ each time that it starts. Its links are all
 * unknown, and its first message is ready at once.
 */
scaleup_status scaleup_health_sender_init(
    void *arena, size_t len,
    const scaleup_health_broadcast_config *config,
    size_t links,
    uint64_t boot_id,
    scaleup_health_sender **sender);

/* Sets the index that the next message gives for a link, from 0 to 100. NaN makes it unknown. */
scaleup_status scaleup_health_sender_set(scaleup_health_sender *sender, size_t link, float lhi);

/* Takes a timeout, or a receiver's request in `bytes`, which makes the next message full. */
scaleup_status scaleup_health_sender_handle_event(
    scaleup_health_sender *sender,
    uint64_t now,
    scaleup_health_broadcast_event event,
    const uint8_t *bytes, size_t len);

/*
 * Writes a message, if one is due. `buf` must hold SCALEUP_HEALTH_BROADCAST_OVERHEAD bytes, and
 * one for each link. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_health_sender_poll_transmit(
    scaleup_health_sender *sender,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_health_transmit *transmit);

/* Gives the time at which the next message is due, or SCALEUP_NONE while one is ready. */
scaleup_status scaleup_health_sender_poll_timeout(
    const scaleup_health_sender *sender,
    uint64_t *time);

/* Gives the counts of input that could not be used. */
scaleup_status scaleup_health_sender_stats(
    const scaleup_health_sender *sender,
    scaleup_health_broadcast_stats *stats);

/* Gives the length of the arena that a receiver needs. No setting changes it. */
scaleup_status scaleup_health_receiver_arena_len(size_t links, size_t *len);

/* Follows one sender's broadcast. */
typedef struct scaleup_health_receiver scaleup_health_receiver;

/* Builds a receiver in `arena`. */
scaleup_status scaleup_health_receiver_init(
    void *arena, size_t len,
    const scaleup_health_broadcast_config *config,
    size_t links,
    scaleup_health_receiver **receiver);

/* Takes a timeout, or a message in `bytes`. A bad message is counted, and is not an error. */
scaleup_status scaleup_health_receiver_handle_event(
    scaleup_health_receiver *receiver,
    uint64_t now,
    scaleup_health_broadcast_event event,
    const uint8_t *bytes, size_t len);

/*
 * Writes a request for a full message, which is one byte, if that would help. If there is no
 * return path to the sender, never call this: the next full message repairs the table anyway. It
 * may give SCALEUP_NONE.
 */
scaleup_status scaleup_health_receiver_poll_transmit(
    scaleup_health_receiver *receiver,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_health_transmit *transmit);

/* Gives the newest output. It may give SCALEUP_NONE. */
scaleup_status scaleup_health_receiver_poll_output(
    scaleup_health_receiver *receiver,
    scaleup_health_receiver_output *output);

/*
 * Gives the time at which the table goes stale, unless a message comes. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_health_receiver_poll_timeout(
    const scaleup_health_receiver *receiver,
    uint64_t *time);

/*
 * Gives a link's index, within 0.2. It gives SCALEUP_NONE if the table is stale, or the sender
 * does not know the index.
 */
scaleup_status scaleup_health_receiver_lhi(
    const scaleup_health_receiver *receiver,
    size_t link,
    float *lhi);

/* Gives the counts of input that could not be used. */
scaleup_status scaleup_health_receiver_stats(
    const scaleup_health_receiver *receiver,
    scaleup_health_broadcast_stats *stats);

/* ---------------------------------------------------------------------------------------------- */
/*
 * The messages of a broadcast, for sniffers and test benches. A level is an index in one byte:
 * from 0 to 254 for 0 to 100, and 255 for unknown.
 */

/* The kinds of scaleup_health_message. */
typedef uint32_t scaleup_health_message_kind;
enum {
    /* Every link's level. Fields: boot_id, number, check, levels. */
    SCALEUP_HEALTH_MESSAGE_FULL = 0,
    /* What changed since the message before. Fields: number, check, changed. */
    SCALEUP_HEALTH_MESSAGE_CHANGES = 1,
    /* A receiver asks for a full message. */
    SCALEUP_HEALTH_MESSAGE_REQUEST = 2
};

/* A message of a broadcast. */
typedef struct scaleup_health_message {
    /* It says which of the other fields count. */
    scaleup_health_message_kind kind;
    /* The sender's boot ID. */
    uint64_t boot_id;
    /* The message's number, which wraps. A message of changes has only its low seven bits. */
    uint32_t number;
    /* The CRC of the whole table, once any changes are made. */
    uint16_t check;
    /* A level for each link. They lie in the message. */
    scaleup_bytes levels;
    /* How many links changed. */
    size_t changed;
} scaleup_health_message;

/* Gives the level that is nearest to an index. NaN and infinity are unknown. */
scaleup_status scaleup_health_wire_level(float lhi, uint8_t *level);

/* Gives the index of a level, or SCALEUP_NONE if it is unknown. */
scaleup_status scaleup_health_wire_lhi(uint8_t level, float *lhi);

/* Parses a message of a broadcast of `links` links. A full message may state another number. */
scaleup_status scaleup_health_wire_parse(
    const uint8_t *bytes, size_t len,
    size_t links,
    scaleup_health_message *message);

/*
 * Reads a message of changes. It fills `steps` with what to add to each link's level, with
 * wrapping.
 */
scaleup_status scaleup_health_wire_parse_steps(
    const uint8_t *bytes, size_t len,
    int8_t *steps, size_t links);

/* Gives the CRC that each message about this table carries. */
scaleup_status scaleup_health_wire_check(
    uint64_t boot_id,
    uint32_t number,
    const uint8_t *levels, size_t links,
    uint16_t *check);

/* Writes a full message. */
scaleup_status scaleup_health_wire_emit_full(
    uint64_t boot_id,
    uint32_t number,
    const uint8_t *levels, size_t links,
    uint8_t *buf, size_t capacity,
    size_t *len);

/*
 * Writes how `levels` differ from those `before`. If the result is longer than a full message,
 * send a full message instead.
 */
scaleup_status scaleup_health_wire_emit_changes(
    uint64_t boot_id,
    uint32_t number,
    const uint8_t *levels, size_t links,
    const uint8_t *before, size_t links_before,
    uint8_t *buf, size_t capacity,
    size_t *len);

/* Writes a receiver's request for a full message. */
scaleup_status scaleup_health_wire_emit_request(uint8_t *buf, size_t capacity, size_t *len);

/* ============================================================================================== */
/*
 * failover
 *
 * Link-level retry joined to protection switching: cut a fibre, and every frame still arrives
 * once and in order. Use a retry for one path, and a switchover for two. A port also trains its
 * lines and finds their best rate and FEC. Its parts work alone too: the trainer, the
 * renegotiator, the ramp and the planner.
 *
 * A boot ID must differ at each start and between the ends, so use the time or a random number.
 * There is no authentication, so use it on trusted links.
 */

/* The line is past the last. */
#define SCALEUP_FAILOVER_NO_SUCH_LINE (-600)

/* A fault or a command of higher priority is in force. */
#define SCALEUP_FAILOVER_OUTRANKED (-601)

/* The switch is frozen. */
#define SCALEUP_FAILOVER_FROZEN (-602)

/* The line is not trained. */
#define SCALEUP_FAILOVER_LINE_DOWN (-603)

/* A change of rate or FEC is under way. */
#define SCALEUP_FAILOVER_BUSY (-604)

/* The ends have no such rate or FEC in common. */
#define SCALEUP_FAILOVER_UNSUPPORTED (-605)

/* No healthy line has passed its trial. */
#define SCALEUP_FAILOVER_NONE_READY (-606)

/* The frame is cut short. */
#define SCALEUP_FAILOVER_TRUNCATED (-607)

/* The frame's CRC is wrong. */
#define SCALEUP_FAILOVER_BAD_CRC (-608)

/* The frame is of no known kind. */
#define SCALEUP_FAILOVER_UNKNOWN_KIND (-609)

/* The frame's body does not suit its kind. */
#define SCALEUP_FAILOVER_MALFORMED (-610)

/* The snapshot is cut short, or its checksum is wrong. */
#define SCALEUP_FAILOVER_SNAPSHOT_DAMAGED (-611)

/* A later release wrote the snapshot. */
#define SCALEUP_FAILOVER_SNAPSHOT_VERSION (-612)

/* The most that `max_frame_len` can be, and the longest payload on the wire. */
#define SCALEUP_FAILOVER_MAX_PAYLOAD_LEN 65536

/* The bytes that the wire format adds to a payload. */
#define SCALEUP_FAILOVER_OVERHEAD 16

/* The longest frame that carries no payload. */
#define SCALEUP_FAILOVER_MAX_CONTROL_LEN 86

/* The longest payload of a test frame. */
#define SCALEUP_FAILOVER_MAX_TEST_LEN 65534

/* The most gaps in a status frame. */
#define SCALEUP_FAILOVER_MAX_GAPS 16

/* The most lanes in a line. */
#define SCALEUP_FAILOVER_MAX_LANES 8

/* The most lines of a port or a planner on a hosted system. */
#define SCALEUP_FAILOVER_MAX_LINES 256

/* The most lines of a port or a planner in a build for firmware. */
#define SCALEUP_FAILOVER_MAX_FIRMWARE_LINES 8

/* The symbols in a probe sequence. */
#define SCALEUP_FAILOVER_PROBE_LEN 120

/* The bytes of a stored snapshot. */
#define SCALEUP_FAILOVER_SNAPSHOT_LEN 156

/*
 * The length of an arena that holds a retry with the default settings. Nearly all of it is for
 * its windows, so a small device lowers window and max_frame_len.
 */
#define SCALEUP_FAILOVER_RETRY_ARENA_LEN 4727808

/*
 * The length of an arena that holds a switchover with the default settings. Nearly all of it is
 * for its windows, so a small device lowers window and max_frame_len.
 */
#define SCALEUP_FAILOVER_SWITCHOVER_ARENA_LEN 4728832

/*
 * The length of an arena that holds a port with the default settings. Nearly all of it is for
 * its windows, so a small device lowers window and max_frame_len.
 */
#define SCALEUP_FAILOVER_PORT_ARENA_LEN 4736000

/* The length of an arena that holds any trainer. */
#define SCALEUP_FAILOVER_TRAINER_ARENA_LEN 2048

/* The length of an arena that holds any renegotiator. */
#define SCALEUP_FAILOVER_RENEGOTIATOR_ARENA_LEN 1024

/* The length of an arena that holds any ramp. */
#define SCALEUP_FAILOVER_RAMP_ARENA_LEN 1024

/* The length of an arena that holds any planner of up to eight lines. */
#define SCALEUP_FAILOVER_PLANNER_ARENA_LEN 1024

/*
 * The overhead of each frame in a window, for sizing a static arena. A retry, a switchover or a
 * port needs at most its base length plus `2 * window * (max_frame_len + this)` bytes.
 */
#define SCALEUP_FAILOVER_SLOT_OVERHEAD 31

/* The arena length of a retry, without its windows. */
#define SCALEUP_FAILOVER_RETRY_BASE_LEN 1024

/* The arena length of a switchover, without its windows. */
#define SCALEUP_FAILOVER_SWITCHOVER_BASE_LEN 2048

/* The arena length of a port of two lines, without its windows. */
#define SCALEUP_FAILOVER_PORT_BASE_LEN 9216

/* The arena length of a port of three to eight lines, without its windows. */
#define SCALEUP_FAILOVER_WIDE_PORT_BASE_LEN 24576

/* ---------------------------------------------------------------------------------------------- */
/* What the machines of failover share. */

/* Gives the length of the buffer that a retry, a switchover or a port needs to transmit. */
scaleup_status scaleup_failover_wire_len(size_t max_frame_len, size_t *len);

/* ---------------------------------------------------------------------------------------------- */
/* Retry alone, on one path: every frame arrives once and in order, whatever the path loses. */

/* The sizes and timers of retry. */
typedef struct scaleup_failover_retry_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /*
     * The longest frame to send, in bytes, up to 65,536. It must be the same at both ends.
     * Default: 9,216.
     */
    size_t max_frame_len;
    /*
     * How many frames are held in each direction: a power of two, up to 32,768. It should cover
     * three round trips. Default: 256.
     */
    size_t window;
    /* One frame in this many asks for an acknowledgement. At least 1. Default: 16. */
    size_t ack_every;
    /*
     * The first retransmission timeout (RTO), and the amount that each expiry adds to it. Over
     * 0. The RTO is never less than the measured round trip. Default: 1 us.
     */
    uint64_t min_backoff;
    /* The upper limit of that backoff. Default: 10 us. */
    uint64_t max_backoff;
    /* How often a paused sender asks for room. Over 0. Default: 1 ms. */
    uint64_t pause_interval;
    /* How often an end sends a hello to a peer that has not yet answered. Over 0. Default: 1 ms. */
    uint64_t hello_interval;
    /*
     * An end with another ID is refused. Give each link its own, so that a miscabled end is not
     * taken for a restarted peer. Default: 0.
     */
    uint32_t link_id;
} scaleup_failover_retry_config;

/* A set of default timers. */
typedef uint32_t scaleup_failover_timers;
enum {
    /* For a NIC, or a simulation of one. These are the defaults that each field states. */
    SCALEUP_FAILOVER_TIMERS_HARDWARE = 0,
    /*
     * For a process under an operating system. No timer mistakes a scheduling pause of 20 ms for
     * a fault.
     */
    SCALEUP_FAILOVER_TIMERS_HOSTED = 1
};

/* An input to a retry. */
typedef uint32_t scaleup_failover_retry_event;
enum {
    /* The bytes are a frame from the wire. It may be damaged or padded. */
    SCALEUP_FAILOVER_RETRY_EVENT_FRAME = 0,
    /* The layer below has lost something, as when FEC cannot correct a codeword. */
    SCALEUP_FAILOVER_RETRY_EVENT_DAMAGED = 1,
    /* The time of the next timeout has come. */
    SCALEUP_FAILOVER_RETRY_EVENT_TIMEOUT = 2
};

/* What was written for the wire: one frame. */
typedef struct scaleup_failover_transmit {
    /* How many bytes of the buffer to send. */
    size_t len;
    /* Whether it goes on the low-speed channel, as only the frames of training do. */
    bool is_low_speed;
} scaleup_failover_transmit;

/*
 * The peer has restarted or been replaced. Its application has read all frames before those in
 * doubt. It may or may not have read the frames in doubt, and they are not sent again.
 */
typedef struct scaleup_failover_restart {
    /* The first frame in doubt, by the number that sending gave it. */
    uint64_t in_doubt_start;
    /* One past the last frame in doubt. */
    uint64_t in_doubt_end;
    /* How many of the next frames to be read are from before the restart. */
    size_t unread;
} scaleup_failover_restart;

/*
 * What is wrong with the cabling or the settings. Each alarm stays raised until the peer's
 * frames show that the fault has gone.
 */
typedef uint32_t scaleup_failover_alarms;
enum {
    /* A path's frames arrive on the other path. Traffic flows, but nothing is switched. */
    SCALEUP_FAILOVER_ALARMS_CROSSED = 1,
    /* A path returns this end's own frames, or the peer has the same boot ID. */
    SCALEUP_FAILOVER_ALARMS_LOOPED = 2,
    /* A path leads to another end than the peer. */
    SCALEUP_FAILOVER_ALARMS_MISCONNECTION = 4,
    /* The other end has another `link_id`, and is refused. */
    SCALEUP_FAILOVER_ALARMS_LINK_ID_MISMATCH = 8,
    /* The other end has another `max_frame_len`, and is refused. */
    SCALEUP_FAILOVER_ALARMS_FRAME_LEN_MISMATCH = 16,
    /* The other end has another mode. 1:1 and 1+1 work together, but refuse retry alone. */
    SCALEUP_FAILOVER_ALARMS_MODE_MISMATCH = 32,
    /* Only one end is revertive, so traffic does not revert. */
    SCALEUP_FAILOVER_ALARMS_REVERTIVE_MISMATCH = 64
};

/* The kinds of scaleup_failover_retry_output. */
typedef uint32_t scaleup_failover_retry_output_kind;
enum {
    /* A peer has answered, at the start or after its restart. */
    SCALEUP_FAILOVER_RETRY_OUTPUT_UP = 0,
    /* The peer has restarted. This output is kept until it is polled. Fields: restart. */
    SCALEUP_FAILOVER_RETRY_OUTPUT_PEER_RESTARTED = 1,
    /* The alarms have changed. Fields: alarms. */
    SCALEUP_FAILOVER_RETRY_OUTPUT_ALARMS_CHANGED = 2,
    /* A frame was refused, and now there is room. */
    SCALEUP_FAILOVER_RETRY_OUTPUT_WRITABLE = 3
};

/* An output of a retry. */
typedef struct scaleup_failover_retry_output {
    /* It says which of the other fields count. */
    scaleup_failover_retry_output_kind kind;
    /* What the restart has left in doubt. */
    scaleup_failover_restart restart;
    /* The alarms that are raised now. */
    scaleup_failover_alarms alarms;
} scaleup_failover_retry_output;

/* Counts since the machine was built. */
typedef struct scaleup_failover_stats {
    /* Frames that were sent again on a path, after a NACK or a switch. */
    uint64_t retransmissions;
    /* Times that the retransmission timer asked the peer what it lacks. */
    uint64_t timeouts;
    /* Status frames sent that listed missing frames. */
    uint64_t nacks_sent;
    /* Status frames sent that neither listed missing frames nor answered a poll. */
    uint64_t acks_sent;
    /* Frames that had been received before. In 1+1, that is about half. */
    uint64_t duplicates;
    /* Frames with a bad CRC or cut short, and reports of damage. */
    uint64_t damaged;
    /* Undamaged frames of an unknown kind or a wrong layout. */
    uint64_t malformed;
    /* Frames of another session, as from before a restart. */
    uint64_t wrong_session;
    /* Frames past the window, and acknowledgements of frames never sent. */
    uint64_t out_of_window;
    /* Moves from one path to the other. */
    uint64_t switches;
    /* Calls whose `now` was earlier than one before. Those calls used the latest time instead. */
    uint64_t time_steps_back;
} scaleup_failover_stats;

/* The state of a retry. */
typedef struct scaleup_failover_retry_state {
    /* How many queued frames are still held, sent or not. */
    size_t unacknowledged;
    /* The smoothed round trip, once there is a peer. */
    scaleup_optional_time round_trip;
    /* The alarms that are raised now. */
    scaleup_failover_alarms alarms;
} scaleup_failover_retry_state;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_failover_retry_config_default(
    scaleup_failover_retry_config *config, size_t size,
    scaleup_failover_timers timers);

/* Gives the length of the arena that a retry needs. */
scaleup_status scaleup_failover_retry_arena_len(
    const scaleup_failover_retry_config *config,
    size_t *len);

/* One end of a link with one path. It sends nothing while idle, and never gives up on a peer. */
typedef struct scaleup_failover_retry scaleup_failover_retry;

/* Builds a retry in `arena`. */
scaleup_status scaleup_failover_retry_init(
    void *arena, size_t len,
    const scaleup_failover_retry_config *config,
    uint64_t boot_id,
    scaleup_failover_retry **retry);

/*
 * Queues a frame, which may be empty, and gives its number. Numbers count from 0. It gives
 * SCALEUP_WOULD_BLOCK while the window is full.
 */
scaleup_status scaleup_failover_retry_send(
    scaleup_failover_retry *retry,
    const uint8_t *frame, size_t len,
    uint64_t *number);

/* Gives how many frames could be queued now. */
scaleup_status scaleup_failover_retry_room(const scaleup_failover_retry *retry, size_t *frames);

/*
 * Lends the next frame, in order. While frames are left unread, the peer is paused. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_failover_retry_recv(scaleup_failover_retry *retry, scaleup_bytes *frame);

/* Takes an event. Only a frame has `bytes`. A bad frame is counted, and is not an error. */
scaleup_status scaleup_failover_retry_handle_event(
    scaleup_failover_retry *retry,
    uint64_t now,
    scaleup_failover_retry_event event,
    const uint8_t *bytes, size_t len);

/*
 * Writes the next frame for the wire. `buf` must hold what scaleup_failover_wire_len gives. It
 * may give SCALEUP_NONE.
 */
scaleup_status scaleup_failover_retry_poll_transmit(
    scaleup_failover_retry *retry,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_failover_transmit *transmit);

/* Gives the next output. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_retry_poll_output(
    scaleup_failover_retry *retry,
    scaleup_failover_retry_output *output);

/*
 * Gives the time at which to send the timeout event. Call this after transmitting. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_failover_retry_poll_timeout(
    const scaleup_failover_retry *retry,
    uint64_t *time);

/* Gives the counters. */
scaleup_status scaleup_failover_retry_stats(
    const scaleup_failover_retry *retry,
    scaleup_failover_stats *stats);

/* Gives the state. */
scaleup_status scaleup_failover_retry_get_state(
    const scaleup_failover_retry *retry,
    scaleup_failover_retry_state *state);

/* ---------------------------------------------------------------------------------------------- */
/* Retry over a working and a standby path: a cut loses no frame. */

/* How the standby path is used. */
typedef uint32_t scaleup_failover_mode;
enum {
    /* 1:1. Frames take one path, and are retransmitted on the other after a switch. */
    SCALEUP_FAILOVER_MODE_ONE_FOR_ONE = 0,
    /* 1+1. Frames take both, and the second copy is dropped. */
    SCALEUP_FAILOVER_MODE_ONE_PLUS_ONE = 1
};

/* The settings of retry and switching. The timers need not be the same at both ends. */
typedef struct scaleup_failover_switchover_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /*
     * The longest frame to send, in bytes, up to 65,536. It must be the same at both ends.
     * Default: 9,216.
     */
    size_t max_frame_len;
    /*
     * How many frames are held in each direction: a power of two, up to 32,768. It should cover
     * three round trips. Default: 256.
     */
    size_t window;
    /* One frame in this many asks for an acknowledgement. At least 1. Default: 16. */
    size_t ack_every;
    /*
     * The first retransmission timeout (RTO), and the amount that each expiry adds to it. Over
     * 0. The RTO is never less than the measured round trip. Default: 1 us.
     */
    uint64_t min_backoff;
    /* The upper limit of that backoff. Default: 10 us. */
    uint64_t max_backoff;
    /* How often a paused sender asks for room. Over 0. Default: 1 ms. */
    uint64_t pause_interval;
    /* How often an end sends a hello to a peer that has not yet answered. Over 0. Default: 1 ms. */
    uint64_t hello_interval;
    /*
     * An end with another ID is refused. Give each link its own, so that a miscabled end is not
     * taken for a restarted peer. Default: 0.
     */
    uint32_t link_id;
    /* How the standby path is used. Default: 1:1. */
    scaleup_failover_mode mode;
    /* How often each path is polled. Over 0. Default: 500 us. */
    uint64_t keepalive_interval;
    /*
     * A path whose polls bring no answer for this long is silent. At least three keepalive
     * intervals. Default: 11.25 ms.
     */
    uint64_t silent_after;
    /* A failure is acted on only if it is still there this much later. Default: 0. */
    uint64_t hold_off;
    /* A path is degraded after two bad periods in a row. Over 0. Default: 10 ms. */
    uint64_t evaluation_period;
    /* How many errors make a period bad. At least 2. Default: 3. */
    uint16_t errors_per_period;
    /* Whether traffic goes back to a working path that has recovered. Default: true. */
    bool revertive;
    /*
     * The wait to restore: how long the working path must stay healthy before traffic returns.
     * Default: 5 minutes.
     */
    uint64_t wait_to_restore;
    /*
     * Each time that a path turns bad adds 1,000 to its penalty, which halves in this time. Zero
     * turns damping off. Default: 5 s.
     */
    uint64_t damping_half_life;
    /* A path is flapping once its penalty is over this. Default: 2,500. */
    uint32_t suppress_penalty;
    /*
     * A path stops flapping once its penalty is under this. It must be over 0 and under
     * `suppress_penalty`. Default: 750.
     */
    uint32_t reuse_penalty;
    /* The longest time that a path counts as flapping after it last turned bad. Default: 20 s. */
    uint64_t max_suppression;
} scaleup_failover_switchover_config;

/* An operator's request, in RFC 7271's rising order of priority. */
typedef uint32_t scaleup_failover_command;
enum {
    /* Ends this end's command, and its wait to restore. */
    SCALEUP_FAILOVER_COMMAND_CLEAR = 0,
    /* Test the signalling over the path that is not in use. It ends by itself. */
    SCALEUP_FAILOVER_COMMAND_EXERCISE = 1,
    /* Use the standby path, as long as both are healthy. */
    SCALEUP_FAILOVER_COMMAND_MANUAL_TO_STANDBY = 2,
    /* Use the working path, as long as both are healthy. */
    SCALEUP_FAILOVER_COMMAND_MANUAL_TO_WORKING = 3,
    /* Use the standby path, unless it fails. */
    SCALEUP_FAILOVER_COMMAND_FORCED = 4,
    /* Never use the standby path. */
    SCALEUP_FAILOVER_COMMAND_LOCKOUT = 5
};

/* One of the two paths between the ends. */
typedef uint32_t scaleup_failover_path;
enum {
    /* The path that traffic takes by default. */
    SCALEUP_FAILOVER_PATH_WORKING = 0,
    /* The protection path. */
    SCALEUP_FAILOVER_PATH_STANDBY = 1
};

/*
 * A receiver's signal, as the PHY or a health monitor reports it. The value applies until you
 * give another.
 */
typedef uint32_t scaleup_failover_signal;
enum {
    /* No fault is known, as at the start. Keepalives must still confirm that the path works. */
    SCALEUP_FAILOVER_SIGNAL_HEALTHY = 0,
    /* The receiver works, but traffic should move to a better path. */
    SCALEUP_FAILOVER_SIGNAL_DEGRADED = 1,
    /* The receiver does not work. */
    SCALEUP_FAILOVER_SIGNAL_LOST = 2
};

/* The kinds of scaleup_failover_switchover_event. */
typedef uint32_t scaleup_failover_switchover_event_kind;
enum {
    /* The bytes are a frame from a path. It may be damaged or padded. Fields: path. */
    SCALEUP_FAILOVER_SWITCHOVER_EVENT_FRAME = 0,
    /* The layer below has lost something, as when FEC cannot correct a codeword. Fields: path. */
    SCALEUP_FAILOVER_SWITCHOVER_EVENT_DAMAGED = 1,
    /* A path's signal. Fields: path, signal. */
    SCALEUP_FAILOVER_SWITCHOVER_EVENT_SIGNAL = 2,
    /* The time of the next timeout has come. */
    SCALEUP_FAILOVER_SWITCHOVER_EVENT_TIMEOUT = 3
};

/* An input to a switchover. */
typedef struct scaleup_failover_switchover_event {
    /* It says which of the other fields count. */
    scaleup_failover_switchover_event_kind kind;
    /* The path that it concerns. */
    scaleup_failover_path path;
    /* The path's signal. */
    scaleup_failover_signal signal;
} scaleup_failover_switchover_event;

/* The state of a path, from the best to the worst. In the last two the path carries nothing. */
typedef uint32_t scaleup_failover_condition;
enum {
    /* Keepalives come back, and no fault is known. */
    SCALEUP_FAILOVER_CONDITION_HEALTHY = 0,
    /* The path has been signalled as degraded, or had errors, for two evaluation periods. */
    SCALEUP_FAILOVER_CONDITION_DEGRADED = 1,
    /* The path works, but flap damping suppresses it, because it has turned bad too often. */
    SCALEUP_FAILOVER_CONDITION_FLAPPING = 2,
    /* Keepalives do not come back, or no data has got through for three evaluation periods. */
    SCALEUP_FAILOVER_CONDITION_SILENT = 3,
    /* The path's signal is lost. */
    SCALEUP_FAILOVER_CONDITION_SIGNAL_LOST = 4
};

/* Why traffic left a path. */
typedef uint32_t scaleup_failover_cause;
enum {
    /* Reversion: there was no longer a reason to use the standby path. */
    SCALEUP_FAILOVER_CAUSE_RESTORED = 0,
    /* The path was degraded. */
    SCALEUP_FAILOVER_CAUSE_DEGRADED = 1,
    /* The path was flapping. */
    SCALEUP_FAILOVER_CAUSE_FLAPPING = 2,
    /* The path was silent. */
    SCALEUP_FAILOVER_CAUSE_SILENCE = 3,
    /* The path's signal was lost. */
    SCALEUP_FAILOVER_CAUSE_SIGNAL_LOST = 4,
    /* A manual switch. */
    SCALEUP_FAILOVER_CAUSE_MANUAL = 5,
    /* A forced switch. */
    SCALEUP_FAILOVER_CAUSE_FORCED = 6,
    /* A lockout. */
    SCALEUP_FAILOVER_CAUSE_LOCKOUT = 7
};

/* The kinds of scaleup_failover_switchover_output. */
typedef uint32_t scaleup_failover_switchover_output_kind;
enum {
    /* Frames can flow. */
    SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_UP = 0,
    /*
     * No path can carry frames. Queued frames wait, and new frames are refused once the window
     * is full.
     */
    SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_DOWN = 1,
    /* A path's condition has changed. Fields: path, condition. */
    SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_CONDITION_CHANGED = 2,
    /* Traffic has moved. Fields: path, cause, by_peer. */
    SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_SWITCHED = 3,
    /*
     * A request of higher priority has ended this end's command, which is not restored
     * afterwards. Fields: command.
     */
    SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_CANCELLED = 4,
    /* This end's exercise is over. Fields: is_answered. */
    SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_EXERCISED = 5,
    /* The peer has restarted. Fields: restart. */
    SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_PEER_RESTARTED = 6,
    /* The alarms have changed. Fields: alarms. */
    SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_ALARMS_CHANGED = 7,
    /* A frame was refused, and now there is room. */
    SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_WRITABLE = 8
};

/*
 * An output of a switchover. A restart is kept until it is polled. Of each other kind, only the
 * newest is kept.
 */
typedef struct scaleup_failover_switchover_output {
    /* It says which of the other fields count. */
    scaleup_failover_switchover_output_kind kind;
    /* The path whose condition has changed, or that traffic has moved to. */
    scaleup_failover_path path;
    /* The path's condition, by the worse of what the two ends see. */
    scaleup_failover_condition condition;
    /* Why traffic left the other path. */
    scaleup_failover_cause cause;
    /* Whether the peer decided first. */
    bool by_peer;
    /* The command that has ended. */
    scaleup_failover_command command;
    /* Whether the peer answered within `silent_after`. */
    bool is_answered;
    /* What the restart has left in doubt. */
    scaleup_failover_restart restart;
    /* The alarms that are raised now. */
    scaleup_failover_alarms alarms;
} scaleup_failover_switchover_output;

/* The state of a link with two paths. Each pair has the working path first. */
typedef struct scaleup_failover_switchover_state {
    /* Whether frames can flow. */
    bool is_up;
    /* Whether a freeze is in force. */
    bool is_frozen;
    /* The path that traffic takes. In 1+1, the one that is preferred. */
    scaleup_failover_path active;
    /* Each path's condition, by the worse of what the two ends see. */
    scaleup_failover_condition conditions[2];
    /* The alarms that are raised now. */
    scaleup_failover_alarms alarms;
    /* How many queued frames are still held, sent or not. */
    size_t unacknowledged;
    /* Each path's smoothed round trip, once it has answered. */
    scaleup_optional_time round_trips[2];
    /* The peer's boot ID, once it has answered. */
    scaleup_optional_u64 peer_boot_id;
} scaleup_failover_switchover_state;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_failover_switchover_config_default(
    scaleup_failover_switchover_config *config, size_t size,
    scaleup_failover_timers timers);

/* Gives the length of the arena that a switchover needs. */
scaleup_status scaleup_failover_switchover_arena_len(
    const scaleup_failover_switchover_config *config,
    size_t *len);

/* One end of a link with two paths. */
typedef struct scaleup_failover_switchover scaleup_failover_switchover;

/* Builds a switchover in `arena`. */
scaleup_status scaleup_failover_switchover_init(
    void *arena, size_t len,
    const scaleup_failover_switchover_config *config,
    uint64_t boot_id,
    scaleup_failover_switchover **switchover);

/*
 * Queues a frame, which may be empty, and gives its number. Numbers count from 0. It gives
 * SCALEUP_WOULD_BLOCK while the window is full.
 */
scaleup_status scaleup_failover_switchover_send(
    scaleup_failover_switchover *switchover,
    const uint8_t *frame, size_t len,
    uint64_t *number);

/* Gives how many frames could be queued now. */
scaleup_status scaleup_failover_switchover_room(
    const scaleup_failover_switchover *switchover,
    size_t *frames);

/*
 * Lends the next frame, in order. While frames are left unread, the peer is paused. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_failover_switchover_recv(
    scaleup_failover_switchover *switchover,
    scaleup_bytes *frame);

/*
 * Gives an operator's command, which replaces this end's previous command. The command is
 * refused if this end is frozen, or if a request of higher priority is in force. If that request
 * is this end's own command, clear it first.
 */
scaleup_status scaleup_failover_switchover_command(
    scaleup_failover_switchover *switchover,
    uint64_t now,
    scaleup_failover_command command);

/*
 * Gives RFC 7271's Freeze, or with false its Clear Freeze. A frozen end keeps its path, even if
 * that fails, and refuses commands. The peer is not told.
 */
scaleup_status scaleup_failover_switchover_freeze(
    scaleup_failover_switchover *switchover,
    uint64_t now,
    bool is_frozen);

/*
 * Takes an event. Only a frame has `bytes`. A bad frame is counted, and is not an error. If a
 * timeout is due, first give any frames that are waiting.
 */
scaleup_status scaleup_failover_switchover_handle_event(
    scaleup_failover_switchover *switchover,
    uint64_t now,
    const scaleup_failover_switchover_event *event,
    const uint8_t *bytes, size_t len);

/*
 * Writes the next frame for a path. `buf` must hold what scaleup_failover_wire_len gives. It may
 * give SCALEUP_NONE.
 */
scaleup_status scaleup_failover_switchover_poll_transmit(
    scaleup_failover_switchover *switchover,
    uint64_t now,
    scaleup_failover_path path,
    uint8_t *buf, size_t capacity,
    scaleup_failover_transmit *transmit);

/* Gives the next output. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_switchover_poll_output(
    scaleup_failover_switchover *switchover,
    scaleup_failover_switchover_output *output);

/*
 * Gives the time at which to send the timeout event. Call this after transmitting. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_failover_switchover_poll_timeout(
    const scaleup_failover_switchover *switchover,
    uint64_t *time);

/* Gives the counters. */
scaleup_status scaleup_failover_switchover_stats(
    const scaleup_failover_switchover *switchover,
    scaleup_failover_stats *stats);

/* Gives the state. */
scaleup_status scaleup_failover_switchover_get_state(
    const scaleup_failover_switchover *switchover,
    scaleup_failover_switchover_state *state);

/* ---------------------------------------------------------------------------------------------- */
/* The probes that a PHY sends. */

/* A probe band: one third of the spectrum up to half the symbol rate. */
typedef uint32_t scaleup_failover_band;
enum {
    /* The low band shows dispersion. */
    SCALEUP_FAILOVER_BAND_LOW = 0,
    /* The middle band shows polarisation effects. */
    SCALEUP_FAILOVER_BAND_MIDDLE = 1,
    /* The high band shows a loss of bandwidth. */
    SCALEUP_FAILOVER_BAND_HIGH = 2
};

/* Gives a band's symbols, each 1 or -1, to be sent at the outer levels and repeated. */
scaleup_status scaleup_failover_probe_sequence(scaleup_failover_band band, int8_t symbols[120]);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Training snapshots. A trainer or a port gives and takes them in their stored form, so these
 * functions are only for looking into one or making one.
 */

/* One lane's settings, in the PHY's own units. Training chooses the gain, and the PHY the rest. */
typedef struct scaleup_failover_lane {
    /* The equaliser's gain step. */
    uint8_t gain;
    /* The equaliser's eight taps. */
    int8_t taps[8];
    /* The signal's amplitude. */
    uint16_t amplitude;
    /* The state of clock recovery. */
    int32_t clock;
} scaleup_failover_lane;

typedef struct scaleup_failover_lane_list_8 {
    uint32_t len;
    scaleup_failover_lane items[8];
} scaleup_failover_lane_list_8;

/* The settings of a line that worked. */
typedef struct scaleup_failover_snapshot {
    /* When it was taken, by the wall clock. Only whole seconds are stored. */
    uint64_t taken_at;
    /* The module's serial number, padded with zeros to 16 bytes. */
    uint8_t serial[16];
    /* The rate, in Gb/s. */
    uint16_t gbps;
    /* Each lane's settings. */
    scaleup_failover_lane_list_8 lanes;
} scaleup_failover_snapshot;

/* Reads the stored form. Padding after it is ignored. */
scaleup_status scaleup_failover_snapshot_parse(
    const uint8_t *stored, size_t len,
    scaleup_failover_snapshot *snapshot);

/* Writes the stored form, with its version and checksum. */
scaleup_status scaleup_failover_snapshot_emit(
    const scaleup_failover_snapshot *snapshot,
    uint8_t stored[156]);

/* ---------------------------------------------------------------------------------------------- */
/* Training one line: a handshake, pre-convergence, tuning at full speed, and probes. */

typedef struct scaleup_u16_list_8 {
    uint32_t len;
    uint16_t items[8];
} scaleup_u16_list_8;

/* The profiles that an end can run. */
typedef struct scaleup_failover_capabilities {
    /* Up to eight rates, in Gb/s and in any order. A zero is no rate. */
    scaleup_u16_list_8 rates;
    /* A bit for each FEC ID. */
    uint32_t fecs;
} scaleup_failover_capabilities;

/* Which way the gain is stepped. */
typedef uint32_t scaleup_failover_direction;
enum {
    /* From the highest. */
    SCALEUP_FAILOVER_DIRECTION_DOWNWARDS = 0,
    /* From 0. */
    SCALEUP_FAILOVER_DIRECTION_UPWARDS = 1
};

/* The settings of training. They need not be the same at both ends. */
typedef struct scaleup_failover_trainer_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* What this end can run. Default: 100, 200, 300 and 400 Gb/s, with FEC 0. */
    scaleup_failover_capabilities capabilities;
    /* The lanes in a line, from 1 to 8. Default: 4. */
    size_t lanes;
    /*
     * Every lane's settings for pre-convergence, at the lowest rate. If they fail, the gain is
     * searched. Default: gain 8, and zeros.
     */
    scaleup_failover_lane conservative;
    /* The highest gain step. Default: 15. */
    uint8_t max_gain;
    /* Which way the gain is stepped. Default: downwards. */
    scaleup_failover_direction direction;
    /* How many blocks each setting is judged on, from 1 to 32. Default: 16. */
    size_t window;
    /*
     * A block has errors if a lane's bit error ratio is over this, which is from 0 to under 0.5.
     * Default: 1e-3.
     */
    float block_limit;
    /*
     * How long the PHY may take to lock and measure a window, or to probe. Over 0. Default: 20
     * ms.
     */
    uint64_t phy_timeout;
    /* How often an end sends its state while it trains. Over 0. Default: 200 us. */
    uint64_t repeat_interval;
    /*
     * Training starts again if the peer is not heard for this long. At least three repeat
     * intervals. Default: 20 ms.
     */
    uint64_t silent_after;
    /*
     * The pause after a round in which no rate worked. It grows by a quarter with each such
     * round. Default: 10 ms.
     */
    uint64_t min_backoff;
    /* The most that this pause grows to. Default: 1 s. */
    uint64_t max_backoff;
    /* An older snapshot is not used. Default: 24 h. */
    uint64_t max_snapshot_age;
    /* How often the snapshot is renewed while blocks are free of errors. Default: 1 h. */
    uint64_t refresh_interval;
} scaleup_failover_trainer_config;

typedef struct scaleup_float_list_8 {
    uint32_t len;
    float items[8];
} scaleup_float_list_8;

/* The kinds of scaleup_failover_phy_report. */
typedef uint32_t scaleup_failover_phy_report_kind;
enum {
    /*
     * The PHY has carried out the command. Report this again when the settings drift. Fields:
     * lanes.
     */
    SCALEUP_FAILOVER_PHY_REPORT_LOCKED = 0,
    /*
     * The PHY has measured one block. A whole window of blocks must fit within `phy_timeout`.
     * Fields: bers.
     */
    SCALEUP_FAILOVER_PHY_REPORT_MEASURED = 1,
    /* The PHY has received the peer's probe. Fields: strength. */
    SCALEUP_FAILOVER_PHY_REPORT_PROBED = 2
};

/* A PHY's report of what it has found since its last command. */
typedef struct scaleup_failover_phy_report {
    /* It says which of the other fields count. */
    scaleup_failover_phy_report_kind kind;
    /* The settings that each lane has settled on. */
    scaleup_failover_lane_list_8 lanes;
    /* Each lane's pre-FEC bit error ratio. A lane that has no lock gives 0.5. */
    scaleup_float_list_8 bers;
    /* The strength with which the probe came through, in any linear unit. */
    float strength;
} scaleup_failover_phy_report;

/* A line's rate and its error correction. */
typedef struct scaleup_failover_profile {
    /* The rate, in Gb/s. */
    uint16_t gbps;
    /* An ID under 32, which you map to a code. Give stronger codes higher IDs. */
    uint8_t fec;
} scaleup_failover_profile;

/* The kinds of scaleup_failover_trainer_event. */
typedef uint32_t scaleup_failover_trainer_event_kind;
enum {
    /* The bytes are a frame from the low-speed channel. */
    SCALEUP_FAILOVER_TRAINER_EVENT_FRAME = 0,
    /*
     * A report from the PHY. It is ignored while a command waits to be polled. Give no
     * measurement during a change of rate. After a change, report the new profile before any
     * measurement at the new rate. Fields: report.
     */
    SCALEUP_FAILOVER_TRAINER_EVENT_PHY = 1,
    /*
     * The trained line has changed its profile, so the snapshot is renewed for its rate. Fields:
     * profile.
     */
    SCALEUP_FAILOVER_TRAINER_EVENT_CHANGED = 2,
    /*
     * Light has come or gone. At the start, the trainer assumes that there is light. Fields:
     * has_light.
     */
    SCALEUP_FAILOVER_TRAINER_EVENT_LIGHT = 3,
    /*
     * The bytes are the module's serial number, of which the first 16 are used. A different
     * serial number starts training again.
     */
    SCALEUP_FAILOVER_TRAINER_EVENT_MODULE = 4,
    /* A reading of the wall clock, which dates snapshots. Once is enough. Fields: time. */
    SCALEUP_FAILOVER_TRAINER_EVENT_WALL_CLOCK = 5,
    /* The bytes are a snapshot from storage. Give it before the first transmission. */
    SCALEUP_FAILOVER_TRAINER_EVENT_STORED = 6,
    /* The time of the next timeout has come. */
    SCALEUP_FAILOVER_TRAINER_EVENT_TIMEOUT = 7
};

/* An input to a trainer. */
typedef struct scaleup_failover_trainer_event {
    /* It says which of the other fields count. */
    scaleup_failover_trainer_event_kind kind;
    /* What the PHY has found. */
    scaleup_failover_phy_report report;
    /* What the line runs now. */
    scaleup_failover_profile profile;
    /* Whether there is light. */
    bool has_light;
    /* The time by a clock that survives reboots, from any fixed origin. */
    uint64_t time;
} scaleup_failover_trainer_event;

/* The kinds of scaleup_failover_phy_command. */
typedef uint32_t scaleup_failover_phy_command_kind;
enum {
    /* Carry only the low-speed channel, which works in every other state too. */
    SCALEUP_FAILOVER_PHY_COMMAND_HANDSHAKE = 0,
    /*
     * Send a training pattern. Report the lock, and then the measurement of each block. Fields:
     * gbps, lanes.
     */
    SCALEUP_FAILOVER_PHY_COMMAND_TRAIN = 1,
    /* Send the band's probe sequence, and report the strength of the peer's. Fields: band. */
    SCALEUP_FAILOVER_PHY_COMMAND_PROBE = 2,
    /* Carry frames. Report the lock, and go on reporting measurements. Fields: profile. */
    SCALEUP_FAILOVER_PHY_COMMAND_RUN = 3
};

/*
 * A PHY command, which replaces any earlier command. The PHY first sends the frames that it
 * already has.
 */
typedef struct scaleup_failover_phy_command {
    /* It says which of the other fields count. */
    scaleup_failover_phy_command_kind kind;
    /* The rate of the training pattern, in Gb/s. */
    uint16_t gbps;
    /* The settings to receive with. */
    scaleup_failover_lane_list_8 lanes;
    /* The band to probe. */
    scaleup_failover_band band;
    /* The rate and FEC to run. */
    scaleup_failover_profile profile;
} scaleup_failover_phy_command;

/* The negotiated link parameters of a trained line. */
typedef struct scaleup_failover_agreement {
    /* The trained rate, with the weakest FEC that both have and can receive with. */
    scaleup_failover_profile profile;
    /* The rates and FECs that both ends support. */
    scaleup_failover_capabilities common;
    /* The session tag. It is the same at both ends, and different after each training. */
    uint32_t session;
} scaleup_failover_agreement;

/* The kinds of scaleup_failover_snapshot_fault. */
typedef uint32_t scaleup_failover_snapshot_fault_kind;
enum {
    /* The snapshot is truncated, or its checksum is wrong. */
    SCALEUP_FAILOVER_SNAPSHOT_FAULT_DAMAGED = 0,
    /* A later release wrote the snapshot. Fields: version. */
    SCALEUP_FAILOVER_SNAPSHOT_FAULT_UNKNOWN_VERSION = 1,
    /*
     * The snapshot is too old, is dated in the future, or was loaded and no wall clock has been
     * given.
     */
    SCALEUP_FAILOVER_SNAPSHOT_FAULT_OUT_OF_DATE = 2,
    /* The snapshot's serial number or lane count differs from the current one. */
    SCALEUP_FAILOVER_SNAPSHOT_FAULT_OTHER_MODULE = 3,
    /* The snapshot was tried, and the line did not come up or had too many errors. */
    SCALEUP_FAILOVER_SNAPSHOT_FAULT_NO_LOCK = 4
};

/* Why a snapshot is not used. */
typedef struct scaleup_failover_snapshot_fault {
    /* It says which of the other fields count. */
    scaleup_failover_snapshot_fault_kind kind;
    /* The version of its format. */
    uint8_t version;
} scaleup_failover_snapshot_fault;

/* The kinds of scaleup_failover_trainer_output. */
typedef uint32_t scaleup_failover_trainer_output_kind;
enum {
    /* Give this command to the PHY. Fields: command. */
    SCALEUP_FAILOVER_TRAINER_OUTPUT_PHY = 0,
    /* The line was trained, and is no longer. */
    SCALEUP_FAILOVER_TRAINER_OUTPUT_DOWN = 1,
    /* The line is trained. Fields: agreement, was_fast. */
    SCALEUP_FAILOVER_TRAINER_OUTPUT_TRAINED = 2,
    /* The probes are done. Their results are inputs for judging health. Fields: strengths. */
    SCALEUP_FAILOVER_TRAINER_OUTPUT_PROBED = 3,
    /* Store this snapshot in place of the last snapshot. Fields: stored. */
    SCALEUP_FAILOVER_TRAINER_OUTPUT_SNAPSHOT = 4,
    /* The snapshot is not used, so there is no fast retraining. Fields: fault. */
    SCALEUP_FAILOVER_TRAINER_OUTPUT_SNAPSHOT_UNUSED = 5,
    /*
     * A rate had too many errors, or the PHY did not answer. Training starts again. Fields:
     * gbps.
     */
    SCALEUP_FAILOVER_TRAINER_OUTPUT_FAILED = 6,
    /* The peer has no rate or no FEC in common with this end. */
    SCALEUP_FAILOVER_TRAINER_OUTPUT_INCOMPATIBLE = 7
};

/* An output of a trainer. Of each kind, only the newest is kept. */
typedef struct scaleup_failover_trainer_output {
    /* It says which of the other fields count. */
    scaleup_failover_trainer_output_kind kind;
    /* What the PHY is to do. */
    scaleup_failover_phy_command command;
    /* The negotiated link parameters. */
    scaleup_failover_agreement agreement;
    /* Whether training started from the snapshot. */
    bool was_fast;
    /* The PHY's responses in the low, middle and high bands. */
    float strengths[3];
    /* The snapshot, in its stored form. */
    uint8_t stored[156];
    /* What is wrong with the snapshot. */
    scaleup_failover_snapshot_fault fault;
    /* The rate that failed, in Gb/s. */
    uint16_t gbps;
} scaleup_failover_trainer_output;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_failover_trainer_config_default(
    scaleup_failover_trainer_config *config, size_t size,
    scaleup_failover_timers timers);

/* Gives the length of the arena that a trainer needs. */
scaleup_status scaleup_failover_trainer_arena_len(
    const scaleup_failover_trainer_config *config,
    size_t *len);

/* One end of a line's training. It starts at once, and again whenever the line needs it. */
typedef struct scaleup_failover_trainer scaleup_failover_trainer;

/* Builds a trainer in `arena`. */
scaleup_status scaleup_failover_trainer_init(
    void *arena, size_t len,
    const scaleup_failover_trainer_config *config,
    uint64_t boot_id,
    scaleup_failover_trainer **trainer);

/* Trains again, and makes the peer do so. */
scaleup_status scaleup_failover_trainer_retrain(scaleup_failover_trainer *trainer);

/* Forgets the snapshot, as when its settings lock but are no longer good enough. */
scaleup_status scaleup_failover_trainer_discard_snapshot(scaleup_failover_trainer *trainer);

/*
 * Sets whether training may start from the snapshot. This is allowed at first. The snapshot is
 * used only if both ends allow it.
 */
scaleup_status scaleup_failover_trainer_allow_fast(
    scaleup_failover_trainer *trainer,
    bool is_allowed);

/* Takes an event, with its `bytes` if it has any. A bad frame is counted, and is not an error. */
scaleup_status scaleup_failover_trainer_handle_event(
    scaleup_failover_trainer *trainer,
    uint64_t now,
    const scaleup_failover_trainer_event *event,
    const uint8_t *bytes, size_t len);

/*
 * Writes the next frame for the low-speed channel. `buf` must hold
 * SCALEUP_FAILOVER_MAX_CONTROL_LEN bytes. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_failover_trainer_poll_transmit(
    scaleup_failover_trainer *trainer,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_failover_transmit *transmit);

/* Gives the next output. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_trainer_poll_output(
    scaleup_failover_trainer *trainer,
    scaleup_failover_trainer_output *output);

/*
 * Gives the time at which to send the timeout event. Call this after transmitting. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_failover_trainer_poll_timeout(
    const scaleup_failover_trainer *trainer,
    uint64_t *time);

/* Gives the counters. */
scaleup_status scaleup_failover_trainer_stats(
    const scaleup_failover_trainer *trainer,
    scaleup_failover_stats *stats);

/* Gives the negotiated link parameters, while the line is trained. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_trainer_agreement(
    const scaleup_failover_trainer *trainer,
    scaleup_failover_agreement *agreement);

/* ---------------------------------------------------------------------------------------------- */
/* Rate and FEC renegotiation: changing a live line's profile at a frame boundary. */

/* The settings of rate and FEC renegotiation. */
typedef struct scaleup_failover_renegotiator_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* The FEC that this end asks for after training, under 32. The higher ID wins. Default: 0. */
    uint8_t preferred_fec;
    /* How many waiting frames an end may still send before it stops for a change. Default: 16. */
    size_t max_drain;
    /*
     * The ends must agree within this, or the line is retrained. It must be over two round
     * trips. Default: 2 ms.
     */
    uint64_t window;
    /* How long the PHYs may then take to change. Over 0. Default: 5 ms. */
    uint64_t change_timeout;
    /*
     * How often a message is repeated. Over 0, and at most an eighth of `window`. Default: 50
     * us.
     */
    uint64_t repeat_interval;
} scaleup_failover_renegotiator_config;

/* The kinds of scaleup_failover_request. */
typedef uint32_t scaleup_failover_request_kind;
enum {
    /* To the next lower rate. */
    SCALEUP_FAILOVER_REQUEST_DOWN = 0,
    /* To the next higher rate, up to the one that was trained. */
    SCALEUP_FAILOVER_REQUEST_UP = 1,
    /* To another FEC. Fields: fec. */
    SCALEUP_FAILOVER_REQUEST_FEC = 2,
    /* Stop at a frame boundary, and train again. */
    SCALEUP_FAILOVER_REQUEST_RETRAIN = 3
};

/* A change that either end may ask for. */
typedef struct scaleup_failover_request {
    /* It says which of the other fields count. */
    scaleup_failover_request_kind kind;
    /* The ID of the FEC. */
    uint8_t fec;
} scaleup_failover_request;

/* The in-band rate command, which every frame carries in three bits. */
typedef uint32_t scaleup_failover_step;
enum {
    /* No change. */
    SCALEUP_FAILOVER_STEP_HOLD = 0,
    /* To the next lower rate. */
    SCALEUP_FAILOVER_STEP_DOWN = 1,
    /* To the next higher rate. */
    SCALEUP_FAILOVER_STEP_UP = 2,
    /* Train the line again. */
    SCALEUP_FAILOVER_STEP_RETRAIN = 3
};

/* The kinds of scaleup_failover_renegotiator_event. */
typedef uint32_t scaleup_failover_renegotiator_event_kind;
enum {
    /* The bytes are a frame from the other renegotiator. */
    SCALEUP_FAILOVER_RENEGOTIATOR_EVENT_FRAME = 0,
    /* An ordinary frame has come. Fields: step. */
    SCALEUP_FAILOVER_RENEGOTIATOR_EVENT_RECEIVED = 1,
    /*
     * The number of ordinary frames that wait to be sent. During a change, give this event
     * before you poll for a transmission. Fields: frames.
     */
    SCALEUP_FAILOVER_RENEGOTIATOR_EVENT_BACKLOG = 2,
    /* An ordinary frame has been sent. */
    SCALEUP_FAILOVER_RENEGOTIATOR_EVENT_SENT = 3,
    /* The PHY has carried out its command. */
    SCALEUP_FAILOVER_RENEGOTIATOR_EVENT_LOCKED = 4,
    /* The time of the next timeout has come. */
    SCALEUP_FAILOVER_RENEGOTIATOR_EVENT_TIMEOUT = 5
};

/* An input to a renegotiator. */
typedef struct scaleup_failover_renegotiator_event {
    /* It says which of the other fields count. */
    scaleup_failover_renegotiator_event_kind kind;
    /* The command that the frame carried. */
    scaleup_failover_step step;
    /* How many ordinary frames wait to be sent. */
    size_t frames;
} scaleup_failover_renegotiator_event;

/* The kinds of scaleup_failover_renegotiator_output. */
typedef uint32_t scaleup_failover_renegotiator_output_kind;
enum {
    /* Give this command to the PHY. Fields: command. */
    SCALEUP_FAILOVER_RENEGOTIATOR_OUTPUT_PHY = 0,
    /* The change is over, and ordinary frames can flow. Fields: profile. */
    SCALEUP_FAILOVER_RENEGOTIATOR_OUTPUT_CHANGED = 1,
    /* The line must be trained again: an end asked for that, or a change took too long. */
    SCALEUP_FAILOVER_RENEGOTIATOR_OUTPUT_RETRAIN = 2
};

/* An output of a renegotiator. Of each kind, only the newest is kept. */
typedef struct scaleup_failover_renegotiator_output {
    /* It says which of the other fields count. */
    scaleup_failover_renegotiator_output_kind kind;
    /* What the PHY is to do. */
    scaleup_failover_phy_command command;
    /* The rate and FEC that both ends run. */
    scaleup_failover_profile profile;
} scaleup_failover_renegotiator_output;

typedef struct scaleup_optional_failover_profile {
    bool is_set;
    scaleup_failover_profile value;
} scaleup_optional_failover_profile;

typedef struct scaleup_optional_failover_step {
    bool is_set;
    scaleup_failover_step value;
} scaleup_optional_failover_step;

/* The state of a renegotiator. */
typedef struct scaleup_failover_renegotiator_state {
    /* Whether the line is trained, and no change is under way. */
    bool is_steady;
    /* The profile of a trained line. During a change, this is the previous profile. */
    scaleup_optional_failover_profile profile;
    /*
     * The command for the next ordinary frame to carry. If this is not set, that frame must
     * wait. Poll for a transmission first.
     */
    scaleup_optional_failover_step step;
} scaleup_failover_renegotiator_state;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_failover_renegotiator_config_default(
    scaleup_failover_renegotiator_config *config, size_t size,
    scaleup_failover_timers timers);

/* Gives the length of the arena that a renegotiator needs. */
scaleup_status scaleup_failover_renegotiator_arena_len(
    const scaleup_failover_renegotiator_config *config,
    size_t *len);

/* One end of a line's rate and FEC renegotiation. */
typedef struct scaleup_failover_renegotiator scaleup_failover_renegotiator;

/* Builds a renegotiator in `arena`. Its line is not yet trained. */
scaleup_status scaleup_failover_renegotiator_init(
    void *arena, size_t len,
    const scaleup_failover_renegotiator_config *config,
    scaleup_failover_renegotiator **renegotiator);

/* Takes a line that has just been trained, and negotiates its FEC. */
scaleup_status scaleup_failover_renegotiator_start(
    scaleup_failover_renegotiator *renegotiator,
    uint64_t now,
    const scaleup_failover_agreement *agreement);

/* Forgets the line, as when it goes down. */
scaleup_status scaleup_failover_renegotiator_stop(scaleup_failover_renegotiator *renegotiator);

/* Begins a change. If the peer asks for another at the same time, the two are merged. */
scaleup_status scaleup_failover_renegotiator_request(
    scaleup_failover_renegotiator *renegotiator,
    uint64_t now,
    const scaleup_failover_request *request);

/* Takes an event. Only a frame has `bytes`. A bad frame is counted, and is not an error. */
scaleup_status scaleup_failover_renegotiator_handle_event(
    scaleup_failover_renegotiator *renegotiator,
    uint64_t now,
    const scaleup_failover_renegotiator_event *event,
    const uint8_t *bytes, size_t len);

/*
 * Writes the next renegotiation frame. `buf` must hold SCALEUP_FAILOVER_MAX_CONTROL_LEN bytes.
 * This call may produce outputs. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_failover_renegotiator_poll_transmit(
    scaleup_failover_renegotiator *renegotiator,
    uint64_t now,
    uint8_t *buf, size_t capacity,
    scaleup_failover_transmit *transmit);

/* Gives the next output. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_renegotiator_poll_output(
    scaleup_failover_renegotiator *renegotiator,
    scaleup_failover_renegotiator_output *output);

/*
 * Gives the time at which to send the timeout event. Call this after transmitting. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_failover_renegotiator_poll_timeout(
    const scaleup_failover_renegotiator *renegotiator,
    uint64_t *time);

/* Gives the counters. */
scaleup_status scaleup_failover_renegotiator_stats(
    const scaleup_failover_renegotiator *renegotiator,
    scaleup_failover_stats *stats);

/* Gives the state. */
scaleup_status scaleup_failover_renegotiator_get_state(
    const scaleup_failover_renegotiator *renegotiator,
    scaleup_failover_renegotiator_state *state);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Letting traffic onto a line in steps, after training. Each interval whose mean BER is within
 * the FEC's limit adds a step, and each interval over the limit removes a step. Once the full
 * rate has lasted an interval, the ramp is over.
 */

/* The settings of a ramp. */
typedef struct scaleup_failover_ramp_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /*
     * The highest pre-FEC BER that each of four FECs corrects, by ID. Each is over 0, and higher
     * IDs use the last entry. Default: none is set, which stands for KP4's 2.4e-4.
     */
    scaleup_optional_float fec_limits[4];
    /* How many equal steps there are to the full rate, from 1 to 100. Default: 4. */
    uint8_t steps;
    /* How long each step is judged for. Default: 500 us. */
    uint64_t step_interval;
} scaleup_failover_ramp_config;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_failover_ramp_config_default(
    scaleup_failover_ramp_config *config, size_t size);

/* Gives the length of the arena that a ramp needs. */
scaleup_status scaleup_failover_ramp_arena_len(
    const scaleup_failover_ramp_config *config,
    size_t *len);

/* A traffic ramp, which sets the share of a line that traffic may use. The share starts at 0. */
typedef struct scaleup_failover_ramp scaleup_failover_ramp;

/* Builds a ramp in `arena`. */
scaleup_status scaleup_failover_ramp_init(
    void *arena, size_t len,
    const scaleup_failover_ramp_config *config,
    scaleup_failover_ramp **ramp);

/* Goes back to the start, as after each training. */
scaleup_status scaleup_failover_ramp_restart(scaleup_failover_ramp *ramp);

/* Takes the pre-FEC BER of the latest block, and the ID of the FEC in use. */
scaleup_status scaleup_failover_ramp_measure(
    scaleup_failover_ramp *ramp,
    uint64_t now,
    float ber,
    uint8_t fec);

/* Gives the share of the line that traffic may have, from 0 to 100. */
scaleup_status scaleup_failover_ramp_percent(const scaleup_failover_ramp *ramp, uint8_t *percent);

/*
 * Says whether errors are the reason that the ramp admits no traffic. It is false if
 * measurements are only missing.
 */
scaleup_status scaleup_failover_ramp_is_failing(
    const scaleup_failover_ramp *ramp,
    bool *is_failing);

/* ---------------------------------------------------------------------------------------------- */
/*
 * Pre-migration: getting other lines ready before the one in use fails. Both ends need a
 * planner. The end that prepares sends tests. The other end turns on those lines and answers.
 */

/* The settings of pre-migration. Health is from 0 to 100. */
typedef struct scaleup_failover_planner_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /*
     * The mean and the deviation follow about this many readings. A line needs this many
     * readings before it can be picked. At least 1. Default: 16.
     */
    uint16_t readings;
    /* A candidate's mean must be over this. Default: 85. */
    float min_mean;
    /* A candidate's standard deviation must be under this. Default: 5. */
    float max_deviation;
    /* How many candidates are prepared. Default: 3. */
    size_t count;
    /*
     * The candidates are released once the mean of the line in use has fallen under this and
     * risen over it again. Default: 90.
     */
    float recovered;
    /* One frame in this many is mirrored. At least 1. Default: 100. */
    uint32_t mirror_every;
    /* With little traffic, a test frame is sent at least this often. Over 0. Default: 1 ms. */
    uint64_t test_interval;
    /* How many tests make a trial. Over `max_errors`. Default: 32. */
    uint16_t trial_frames;
    /* How many tests of a trial may be lost or damaged. Default: 0. */
    uint16_t max_errors;
    /* The longest round trip that passes, up to 4 s. Default: 1 ms. */
    uint64_t max_round_trip;
    /* A line fails if its trial is not over this long after it was picked. Over 0. Default: 1 s. */
    uint64_t trial_timeout;
    /* A pass or a failure is valid for this long. Over 0. Default: 10 s. */
    uint64_t verdict_lasts;
} scaleup_failover_planner_config;

/* A line's recent health. */
typedef struct scaleup_failover_health {
    /* The mean, from 0 to 100. */
    float mean;
    /* The standard deviation. */
    float deviation;
} scaleup_failover_health;

/* The kinds of scaleup_failover_planner_event. */
typedef uint32_t scaleup_failover_planner_event_kind;
enum {
    /* The bytes are a frame from the other planner. It may be damaged or padded. Fields: line. */
    SCALEUP_FAILOVER_PLANNER_EVENT_FRAME = 0,
    /* A reading of a line's health. Fields: line, health. */
    SCALEUP_FAILOVER_PLANNER_EVENT_HEALTH = 1,
    /* The layer below has lost something on a line. Fields: line. */
    SCALEUP_FAILOVER_PLANNER_EVENT_DAMAGED = 2,
    /* A line has gone down, so it is no longer ready. Fields: line. */
    SCALEUP_FAILOVER_PLANNER_EVENT_DOWN = 3,
    /* A frame of traffic has been sent on the line in use. */
    SCALEUP_FAILOVER_PLANNER_EVENT_SENT = 4,
    /* The time of the next timeout has come. */
    SCALEUP_FAILOVER_PLANNER_EVENT_TIMEOUT = 5
};

/* An input to a planner. */
typedef struct scaleup_failover_planner_event {
    /* It says which of the other fields count. */
    scaleup_failover_planner_event_kind kind;
    /* The line that it concerns, from 0. */
    uint8_t line;
    /* The reading, from 0 to 100. NaN counts as 0. */
    float health;
} scaleup_failover_planner_event;

/* A line's state in pre-migration. */
typedef uint32_t scaleup_failover_candidate_state;
enum {
    /* The line is not needed. */
    SCALEUP_FAILOVER_CANDIDATE_STATE_RELEASED = 0,
    /*
     * This end or the peer has picked the line. Turn on its transmitter, so that it can be
     * tested.
     */
    SCALEUP_FAILOVER_CANDIDATE_STATE_STANDBY = 1,
    /* The line has passed its trial. When that result expires, the line is tested again. */
    SCALEUP_FAILOVER_CANDIDATE_STATE_READY = 2,
    /*
     * The line is no longer a candidate, but one of a port's paths uses it, so keep its
     * transmitter on.
     */
    SCALEUP_FAILOVER_CANDIDATE_STATE_IN_USE = 3,
    /* The line has failed its trial, and may be released unless a path uses it. */
    SCALEUP_FAILOVER_CANDIDATE_STATE_FAILED = 4
};

/* The kinds of scaleup_failover_planner_output. */
typedef uint32_t scaleup_failover_planner_output_kind;
enum {
    /* A line's state has changed. Fields: line, state. */
    SCALEUP_FAILOVER_PLANNER_OUTPUT_CANDIDATE = 0
};

/* An output of a planner. For each line, only the newest is kept. */
typedef struct scaleup_failover_planner_output {
    /* It says which of the other fields count. */
    scaleup_failover_planner_output_kind kind;
    /* The line that it concerns. */
    uint8_t line;
    /* The line's new state. */
    scaleup_failover_candidate_state state;
} scaleup_failover_planner_output;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_failover_planner_config_default(
    scaleup_failover_planner_config *config, size_t size,
    scaleup_failover_timers timers);

/* Gives the length of the arena that a planner of the given number of lines needs. */
scaleup_status scaleup_failover_planner_arena_len(
    const scaleup_failover_planner_config *config,
    size_t lines,
    size_t *len);

/* One end's record of its lines, which picks and tests spares before they are needed. */
typedef struct scaleup_failover_planner scaleup_failover_planner;

/* Builds a planner in `arena`. It has from 2 to 256 lines, or in firmware up to 8. */
scaleup_status scaleup_failover_planner_init(
    void *arena, size_t len,
    const scaleup_failover_planner_config *config,
    size_t lines,
    uint64_t boot_id,
    scaleup_failover_planner **planner);

/*
 * Keeps the best lines other than `in_use` ready, until `in_use` recovers or the lines are
 * released.
 */
scaleup_status scaleup_failover_planner_prepare(
    scaleup_failover_planner *planner,
    uint64_t now,
    uint8_t in_use);

/* Stops preparing. */
scaleup_status scaleup_failover_planner_release(scaleup_failover_planner *planner);

/* Gives the healthiest line that is ready. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_planner_best_ready(
    const scaleup_failover_planner *planner,
    uint8_t *line);

/* Gives a line's health, once there has been a reading. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_planner_health(
    const scaleup_failover_planner *planner,
    uint8_t line,
    scaleup_failover_health *health);

/* Takes an event. Only a frame has `bytes`. A bad frame is counted, and is not an error. */
scaleup_status scaleup_failover_planner_handle_event(
    scaleup_failover_planner *planner,
    uint64_t now,
    const scaleup_failover_planner_event *event,
    const uint8_t *bytes, size_t len);

/*
 * Writes the next frame for a line that is up. A test carries as much of `sample`, a recent
 * frame of traffic, as fits. `buf` must hold at least SCALEUP_FAILOVER_MAX_CONTROL_LEN bytes. It
 * may give SCALEUP_NONE.
 */
scaleup_status scaleup_failover_planner_poll_transmit(
    scaleup_failover_planner *planner,
    uint64_t now,
    uint8_t line,
    const uint8_t *sample, size_t len,
    uint8_t *buf, size_t capacity,
    scaleup_failover_transmit *transmit);

/* Gives the next output. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_planner_poll_output(
    scaleup_failover_planner *planner,
    scaleup_failover_planner_output *output);

/*
 * Gives the time at which to send the timeout event. Call this after transmitting. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_failover_planner_poll_timeout(
    const scaleup_failover_planner *planner,
    uint64_t *time);

/* Gives the counters. */
scaleup_status scaleup_failover_planner_stats(
    const scaleup_failover_planner *planner,
    scaleup_failover_stats *stats);

/* ---------------------------------------------------------------------------------------------- */
/*
 * A port: retry, switching, training, renegotiation, the ramp and pre-migration, driven as one.
 * It finds the best rate and FEC that each line supports.
 */

/* A port's own settings. Each of its parts has a config too. */
typedef struct scaleup_failover_port_config {
    /* The size of this struct. The default function sets it. */
    uint32_t size;
    /* How many lines there are: from 2 to 256, or in firmware up to 8. Default: 2. */
    size_t lines;
    /*
     * A trained line that admits no traffic for this long falls back to a stronger FEC, or else
     * a lower rate. It must be over the ramp's `step_interval`. Default: 5 ms.
     */
    uint64_t admit_within;
    /*
     * A line also falls back once it has been over its FEC's limit for this long. Over 0.
     * Default: 50 ms.
     */
    uint64_t step_down_after;
    /*
     * If errors keep a line under its best profile, the port tries a higher profile after this
     * long. Each try doubles the wait. Over 0. Default: 1 s.
     */
    uint64_t step_up_after;
    /* The most that this wait grows to. Default: 5 minutes. */
    uint64_t max_step_up_after;
    /*
     * A trained line is trained again if its path is silent for this long, while the peer
     * answers on the low-speed channel. Over 0. Default: 30 ms.
     */
    uint64_t retrain_after;
} scaleup_failover_port_config;

/* The kinds of scaleup_failover_port_event. */
typedef uint32_t scaleup_failover_port_event_kind;
enum {
    /*
     * The bytes are a frame from a line, at either speed. It may be damaged or padded. Fields:
     * line.
     */
    SCALEUP_FAILOVER_PORT_EVENT_FRAME = 0,
    /* The layer below has lost something, as when FEC cannot correct a codeword. Fields: line. */
    SCALEUP_FAILOVER_PORT_EVENT_DAMAGED = 1,
    /* A line's signal. Fields: line, signal. */
    SCALEUP_FAILOVER_PORT_EVENT_SIGNAL = 2,
    /*
     * A report from a line's PHY. It is ignored while a command waits to be polled. Fields:
     * line, report.
     */
    SCALEUP_FAILOVER_PORT_EVENT_PHY = 3,
    /* A reading of a line's health, for pre-migration. Fields: line, health. */
    SCALEUP_FAILOVER_PORT_EVENT_HEALTH = 4,
    /*
     * A standing limit for a line. The port changes to the nearest profile within the limit,
     * does so again after each training, and changes back when the limit is relaxed. If the
     * peer's limit is stricter, the line settles at that limit. Fields: line, limit.
     */
    SCALEUP_FAILOVER_PORT_EVENT_LIMIT = 5,
    /*
     * The bytes are the serial number of a line's module, of which the first 16 are used. A
     * different serial number starts training again. Fields: line.
     */
    SCALEUP_FAILOVER_PORT_EVENT_MODULE = 6,
    /*
     * The bytes are a line's snapshot from storage. Give it before the first transmission.
     * Fields: line.
     */
    SCALEUP_FAILOVER_PORT_EVENT_STORED = 7,
    /* A reading of the wall clock, which dates snapshots. Once is enough. Fields: time. */
    SCALEUP_FAILOVER_PORT_EVENT_WALL_CLOCK = 8,
    /* The time of the next timeout has come. */
    SCALEUP_FAILOVER_PORT_EVENT_TIMEOUT = 9
};

/* An input to a port. */
typedef struct scaleup_failover_port_event {
    /* It says which of the other fields count. */
    scaleup_failover_port_event_kind kind;
    /* The line that it concerns, from 0. */
    uint8_t line;
    /* The line's signal. It is lost when there is no light. */
    scaleup_failover_signal signal;
    /* What the line's PHY has found. */
    scaleup_failover_phy_report report;
    /* The reading, from 0 to 100. */
    float health;
    /* The highest rate and the weakest FEC. 65,535 Gb/s with FEC 0 lifts the limit. */
    scaleup_failover_profile limit;
    /* The time by a clock that survives reboots, from any fixed origin. */
    uint64_t time;
} scaleup_failover_port_event;

/* The kinds of scaleup_failover_port_output. */
typedef uint32_t scaleup_failover_port_output_kind;
enum {
    /* Give this command to a line's PHY. Fields: line, command. */
    SCALEUP_FAILOVER_PORT_OUTPUT_PHY = 0,
    /* Any other output of a line's trainer. Fields: line, training. */
    SCALEUP_FAILOVER_PORT_OUTPUT_TRAINING = 1,
    /* A line has come up, or has changed its rate or FEC. Fields: line, profile. */
    SCALEUP_FAILOVER_PORT_OUTPUT_PROFILE_CHANGED = 2,
    /* Traffic's share of a line has changed. Fields: line, percent. */
    SCALEUP_FAILOVER_PORT_OUTPUT_ADMITTED = 3,
    /*
     * A line's state in pre-migration has changed. Turn on the transmitter of a line that is on
     * standby. Either end may have picked it. Fields: line, state.
     */
    SCALEUP_FAILOVER_PORT_OUTPUT_CANDIDATE = 4,
    /* A path now takes another line. Fields: path, line. */
    SCALEUP_FAILOVER_PORT_OUTPUT_BOUND = 5,
    /* An output for the link as a whole. Fields: link. */
    SCALEUP_FAILOVER_PORT_OUTPUT_LINK = 6
};

/* An output of a port. */
typedef struct scaleup_failover_port_output {
    /* It says which of the other fields count. */
    scaleup_failover_port_output_kind kind;
    /* The line that it concerns. */
    uint8_t line;
    /* What the line's PHY is to do. */
    scaleup_failover_phy_command command;
    /* The output of the line's trainer. It is never a command for the PHY. */
    scaleup_failover_trainer_output training;
    /* The rate and FEC that both ends of the line run. */
    scaleup_failover_profile profile;
    /* The share of the line that traffic may have, from 0 to 100. */
    uint8_t percent;
    /* The line's state in pre-migration. */
    scaleup_failover_candidate_state state;
    /* The path that takes the line. */
    scaleup_failover_path path;
    /* The output of the link's switchover. */
    scaleup_failover_switchover_output link;
} scaleup_failover_port_output;

/* Fills `config` with the defaults. Pass `sizeof *config` as `size`. */
scaleup_status scaleup_failover_port_config_default(
    scaleup_failover_port_config *config, size_t size,
    scaleup_failover_timers timers);

/* Gives the length of the arena that a port needs. */
scaleup_status scaleup_failover_port_arena_len(
    const scaleup_failover_port_config *config,
    const scaleup_failover_switchover_config *switchover,
    size_t *len);

/*
 * One end of a link with two or more lines, which are numbered alike at both ends. The working
 * path starts on line 0, and the standby on line 1.
 */
typedef struct scaleup_failover_port scaleup_failover_port;

/*
 * Builds a port in `arena`, from its own config and those of its parts. Fill all these configs
 * from the same set of default timers.
 */
scaleup_status scaleup_failover_port_init(
    void *arena, size_t len,
    const scaleup_failover_port_config *config,
    const scaleup_failover_switchover_config *switchover,
    const scaleup_failover_trainer_config *trainer,
    const scaleup_failover_renegotiator_config *renegotiator,
    const scaleup_failover_ramp_config *ramp,
    const scaleup_failover_planner_config *planner,
    uint64_t boot_id,
    scaleup_failover_port **port);

/*
 * Queues a frame, which may be empty, and gives its number. Numbers count from 0. It gives
 * SCALEUP_WOULD_BLOCK while the window is full.
 */
scaleup_status scaleup_failover_port_send(
    scaleup_failover_port *port,
    const uint8_t *frame, size_t len,
    uint64_t *number);

/* Gives how many frames could be queued now. */
scaleup_status scaleup_failover_port_room(const scaleup_failover_port *port, size_t *frames);

/*
 * Lends the next frame, in order. While frames are left unread, the peer is paused. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_failover_port_recv(scaleup_failover_port *port, scaleup_bytes *frame);

/* Gives an operator's command, as to a switchover. */
scaleup_status scaleup_failover_port_command(
    scaleup_failover_port *port,
    uint64_t now,
    scaleup_failover_command command);

/*
 * Freezes the port, as for a switchover. False clears the freeze. While the port is frozen, the
 * paths also keep their lines, unless the peer changes them.
 */
scaleup_status scaleup_failover_port_freeze(
    scaleup_failover_port *port,
    uint64_t now,
    bool is_frozen);

/*
 * Changes a line's rate or FEC once, or trains it again. No frame is lost. For a change that
 * should last, give a limit as an event.
 */
scaleup_status scaleup_failover_port_request(
    scaleup_failover_port *port,
    uint64_t now,
    uint8_t line,
    const scaleup_failover_request *request);

/*
 * Starts pre-migration: prepares the healthiest other lines, until traffic moves, the line in
 * use recovers, or the lines are released. If the line in use fails or is degraded, and the
 * standby is no better, a ready line takes over.
 */
scaleup_status scaleup_failover_port_prepare(scaleup_failover_port *port, uint64_t now);

/* Stops preparing. */
scaleup_status scaleup_failover_port_release(scaleup_failover_port *port);

/*
 * Moves traffic to the healthiest line that is ready, and gives that line. This is a manual
 * switch, which stays in force until it is cleared. If the peer migrates at the same time, its
 * line may win.
 */
scaleup_status scaleup_failover_port_migrate(
    scaleup_failover_port *port,
    uint64_t now,
    uint8_t *line);

/*
 * Takes an event, with its `bytes` if it has any. A bad frame is counted, and is not an error.
 * If a timeout is due, first give any frames that are waiting.
 */
scaleup_status scaleup_failover_port_handle_event(
    scaleup_failover_port *port,
    uint64_t now,
    const scaleup_failover_port_event *event,
    const uint8_t *bytes, size_t len);

/*
 * Writes the next frame for a line. `buf` must hold what scaleup_failover_wire_len gives. This
 * call may produce outputs. It may give SCALEUP_NONE.
 */
scaleup_status scaleup_failover_port_poll_transmit(
    scaleup_failover_port *port,
    uint64_t now,
    uint8_t line,
    uint8_t *buf, size_t capacity,
    scaleup_failover_transmit *transmit);

/* Gives the next output. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_port_poll_output(
    scaleup_failover_port *port,
    scaleup_failover_port_output *output);

/*
 * Gives the time at which to send the timeout event. Call this after transmitting. It may give
 * SCALEUP_NONE.
 */
scaleup_status scaleup_failover_port_poll_timeout(
    const scaleup_failover_port *port,
    uint64_t *time);

/* Gives the link's counters, with the bad frames that any part has had. */
scaleup_status scaleup_failover_port_stats(
    const scaleup_failover_port *port,
    scaleup_failover_stats *stats);

/* Gives the line that carries the traffic. */
scaleup_status scaleup_failover_port_active(const scaleup_failover_port *port, uint8_t *line);

/* Gives a line's rate and FEC, while the line is up. It may give SCALEUP_NONE. */
scaleup_status scaleup_failover_port_profile(
    const scaleup_failover_port *port,
    uint8_t line,
    scaleup_failover_profile *profile);

/* Gives the state of the link, with its alarms. */
scaleup_status scaleup_failover_port_get_state(
    const scaleup_failover_port *port,
    scaleup_failover_switchover_state *state);

/* ---------------------------------------------------------------------------------------------- */
/* The wire format, for sniffers and test benches. */

/* A run of missing frames, as offsets from a status's `next`. */
typedef struct scaleup_failover_gap {
    /* The first that is missing. */
    uint16_t start;
    /* One past the last. */
    uint16_t end;
} scaleup_failover_gap;

typedef struct scaleup_failover_gap_list_16 {
    uint32_t len;
    scaleup_failover_gap items[16];
} scaleup_failover_gap_list_16;

/*
 * The APS state: an end's view of the paths, and its request. Each pair has the working path
 * first.
 */
typedef struct scaleup_failover_aps_state {
    /*
     * This number goes up with each switch that either end decides, and wraps. The later number
     * wins.
     */
    uint16_t switch_number;
    /* The path of that switch. */
    scaleup_failover_path active;
    /* The reason for it. */
    scaleup_failover_cause cause;
    /* The command in force at this end. */
    scaleup_failover_command command;
    /* The paths as this end sees them. */
    scaleup_failover_condition conditions[2];
    /* Which paths have begun to degrade, though perhaps not yet for long enough. */
    bool suspects[2];
    /* Whether this end blocks reversion to the working path. */
    bool holds;
} scaleup_failover_aps_state;

/* A nonce: a value that an end has never used before. */
typedef struct scaleup_failover_challenge {
    /* The end's boot ID. */
    uint64_t boot_id;
    /*
     * The count starts at 1, and goes up for each peer that the end has accepted. 0 means no
     * challenge.
     */
    uint32_t count;
} scaleup_failover_challenge;

typedef struct scaleup_optional_failover_mode {
    bool is_set;
    scaleup_failover_mode value;
} scaleup_optional_failover_mode;

/* What an end tells the other of its configuration. */
typedef struct scaleup_failover_hello_settings {
    /* The link ID, which must be the same at both ends. */
    uint32_t link_id;
    /* The maximum frame length, which must be the same at both ends. */
    uint32_t max_frame_len;
    /* How many frames the end can hold. */
    uint16_t window;
    /* Whether the end would go back to the working path. */
    bool is_revertive;
    /* Its mode, or none for retry alone. */
    scaleup_optional_failover_mode mode;
} scaleup_failover_hello_settings;

/* How far an end has got with a change of rate or FEC. */
typedef uint32_t scaleup_failover_change_stage;
enum {
    /* The sender has stopped: no ordinary frame follows under the old profile. */
    SCALEUP_FAILOVER_CHANGE_STAGE_STOPPED = 0,
    /* The sender has stopped, and has seen the peer stop with the same target. */
    SCALEUP_FAILOVER_CHANGE_STAGE_AGREED = 1,
    /* The sender runs the new profile, and has not yet received from the peer under it. */
    SCALEUP_FAILOVER_CHANGE_STAGE_CHANGED = 2,
    /* The sender has received from the peer under the new profile. */
    SCALEUP_FAILOVER_CHANGE_STAGE_RESUMED = 3
};

/* The kinds of scaleup_failover_body. */
typedef uint32_t scaleup_failover_body_kind;
enum {
    /* A frame of the layer above, which is its payload. Fields: number, wants_answer. */
    SCALEUP_FAILOVER_BODY_DATA = 0,
    /*
     * An acknowledgement, with the receiver's room and any NACKs. Fields: next, unread,
     * is_full_status, gaps, poll_stamp.
     */
    SCALEUP_FAILOVER_BODY_STATUS = 1,
    /*
     * A request for a status. It is sent as the keepalive, and when the retransmission timer
     * expires. Fields: stamp, sent, is_full_status.
     */
    SCALEUP_FAILOVER_BODY_POLL = 2,
    /* An APS message. Fields: serial, confirms, wants_answer, state. */
    SCALEUP_FAILOVER_BODY_APS = 3,
    /*
     * A hello, which opens a session. An end accepts a peer that echoes its challenge. Fields:
     * challenge, echo, accepted, wants_answer, settings.
     */
    SCALEUP_FAILOVER_BODY_HELLO = 4,
    /*
     * An end's whole state in training. It goes on the low-speed channel. Fields: boot_id,
     * round, progress, capabilities, ceiling, snapshot_gbps, partner.
     */
    SCALEUP_FAILOVER_BODY_TRAINING = 5,
    /* One end's part in a change of rate or FEC. Fields: change_number, stage, target. */
    SCALEUP_FAILOVER_BODY_RENEGOTIATION = 6,
    /*
     * A test of a line. Its payload is a copy of traffic, and is never delivered. Fields:
     * test_number, stamp.
     */
    SCALEUP_FAILOVER_BODY_TEST = 7,
    /* The far end's answer to a test. Fields: stamp, received, damaged. */
    SCALEUP_FAILOVER_BODY_VERDICT = 8,
    /*
     * The assignment of the two paths to lines. If the ends differ, the greater binding wins.
     * Fields: number, working, standby, wants_answer.
     */
    SCALEUP_FAILOVER_BODY_BINDING = 9,
    /*
     * How much traffic an end is ready to receive on a line. Fields: serial, confirms, percent,
     * wants_answer.
     */
    SCALEUP_FAILOVER_BODY_ADMISSION = 10,
    /*
     * The lines that an end is preparing, which the other end must turn on. Fields: lease_ms,
     * line_bits.
     */
    SCALEUP_FAILOVER_BODY_CANDIDATES = 11
};

/* What a frame says. */
typedef struct scaleup_failover_body {
    /* It says which of the other fields count. */
    scaleup_failover_body_kind kind;
    /*
     * For data, the sequence number, which counts from 0 in each session and wraps. For a
     * binding, a number that goes up with each change.
     */
    uint32_t number;
    /* Whether it asks for an answer. */
    bool wants_answer;
    /* Every frame before this has arrived. */
    uint32_t next;
    /*
     * How many of the arrived frames the application has not yet read. They still occupy the
     * window.
     */
    uint16_t unread;
    /*
     * Whether this is a request for a full status, or the answer to one. A full status lists all
     * missing frames, even those listed before.
     */
    bool is_full_status;
    /* Up to 16 runs of missing frames. */
    scaleup_failover_gap_list_16 gaps;
    /* The stamp of the poll that it answers, if it answers one. */
    scaleup_optional_u32 poll_stamp;
    /* The clock of the sender of the poll or the test, which the answer echoes. */
    uint32_t stamp;
    /* Every frame before this has been sent. */
    uint32_t sent;
    /* The serial number goes up with each change of what the message says, and wraps. */
    uint16_t serial;
    /* The last serial heard from the other end. */
    uint16_t confirms;
    /* The sender's APS state. */
    scaleup_failover_aps_state state;
    /* The sender's challenge. */
    scaleup_failover_challenge challenge;
    /* The last challenge that the sender heard. */
    scaleup_failover_challenge echo;
    /* The challenge with which the sender's peer opened the present session, if it has one. */
    scaleup_failover_challenge accepted;
    /* The sender's settings. */
    scaleup_failover_hello_settings settings;
    /* The sender's boot ID. */
    uint64_t boot_id;
    /* The round number goes up each time that either end starts training again, and wraps. */
    uint32_t round;
    /* Twice the number of the sender's phase, and one more once it has finished that. */
    uint8_t progress;
    /* What the sender can run. */
    scaleup_failover_capabilities capabilities;
    /* The highest rate that the sender will try in this round, in Gb/s. */
    uint16_t ceiling;
    /* The rate of a snapshot that the sender is willing to start from, or 0. */
    uint16_t snapshot_gbps;
    /* The boot ID of the end that the sender has heard in this round. */
    scaleup_optional_u64 partner;
    /* This number counts the changes since training from 1, and wraps. */
    uint16_t change_number;
    /* How far the sender has got with the change. */
    scaleup_failover_change_stage stage;
    /* What the sender would change to, or none to retrain. */
    scaleup_optional_failover_profile target;
    /* The test's number, which counts from 0 in each trial. */
    uint16_t test_number;
    /* Tests of this trial that have come whole and in order. */
    uint16_t received;
    /* Frames that have come damaged since the first test. */
    uint16_t damaged;
    /* The share of the line's rate, from 0 to 100. */
    uint8_t percent;
    /* How long to keep the lines on, in milliseconds, unless the message is repeated. */
    uint32_t lease_ms;
    /* 32 bytes with a bit for each line, from the lowest bit of the first. */
    uint8_t line_bits[32];
    /* The working path's line. */
    uint8_t working;
    /* The standby path's line. */
    uint8_t standby;
} scaleup_failover_body;

/* One frame, without its payload. */
typedef struct scaleup_failover_frame {
    /* The path on which the sender believes that it sent the frame. */
    scaleup_failover_path path;
    /* The in-band rate command for the frame's line. */
    scaleup_failover_step step;
    /*
     * The tag of the frame's session, training or trial. In a training frame, this is one more
     * than the ID of the weakest FEC that the sender can receive with. In a hello, a binding or
     * a list of candidates, it is 0.
     */
    uint32_t session;
    /* The frame's body. */
    scaleup_failover_body body;
} scaleup_failover_frame;

/*
 * Parses a frame, and ignores padding after it. `payload` points into `bytes`. The payload is
 * empty except for data and tests.
 */
scaleup_status scaleup_failover_frame_parse(
    const uint8_t *bytes, size_t len,
    scaleup_failover_frame *frame,
    scaleup_bytes *payload);

/*
 * Writes a frame, and gives its length. Only data and tests may have a payload. A buffer of
 * SCALEUP_FAILOVER_MAX_CONTROL_LEN bytes more than the payload is always enough.
 */
scaleup_status scaleup_failover_frame_emit(
    const scaleup_failover_frame *frame,
    const uint8_t *payload, size_t payload_len,
    uint8_t *buf, size_t capacity,
    size_t *len);

#ifdef __cplusplus
}
#endif

#endif
