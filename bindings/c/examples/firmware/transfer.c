/*
 * One node sends to another over TTP, and the link in use is cut halfway. Under TTP, a switchover
 * notices the silence and moves to the other link, where it sends again what was lost.
 *
 *     TTP -- switchover ==== working path ==== switchover -- TTP
 *                       ==== standby path ====
 */

#include "example.h"

#define PAYLOAD_LEN 1000
#define TRANSFER_LEN (200 * PAYLOAD_LEN)
/* A board that sleeps would ask poll_timeout when to wake. This one spins. */
#define TICK (10 * MICROSECOND)

#define WORKING SCALEUP_FAILOVER_PATH_WORKING
#define STANDBY SCALEUP_FAILOVER_PATH_STANDBY
/* The default window, of 256 jumbo frames, would take 4.5 MiB. */
#define WINDOW 8
#define SWITCHOVER_ARENA_LEN                                                                       \
    (SCALEUP_FAILOVER_SWITCHOVER_BASE_LEN +                                                        \
     2 * WINDOW * (SCALEUP_TTP_MAX_FRAME_LEN + SCALEUP_FAILOVER_SLOT_OVERHEAD))

struct node {
    scaleup_ttp_endpoint *ttp;
    scaleup_failover_switchover *switchover;
    scaleup_ttp_link_id link;
    bool is_closed;
    uint8_t ttp_arena[SCALEUP_TTP_ENDPOINT_ARENA_LEN];
    uint8_t switchover_arena[SWITCHOVER_ARENA_LEN];
};

static struct node sender, receiver;
static uint64_t now;
static uint32_t bytes_sent, bytes_received;
static bool is_cut[2];
static uint64_t cut_at;

static void start_ttp(struct node *node, uint32_t id, uint64_t boot_id) {
    scaleup_ttp_config config;
    ok(scaleup_ttp_config_default(&config, sizeof config));
    /* Longer than a switch takes, so that only one layer repairs a cut. */
    config.min_rto = 50 * MILLISECOND;
    ok(scaleup_ttp_endpoint_init(node->ttp_arena, sizeof node->ttp_arena, &config, id, boot_id,
                                 &node->ttp));
}

static void start_switchover(struct node *node, uint64_t boot_id) {
    scaleup_failover_switchover_config config;
    ok(scaleup_failover_switchover_config_default(&config, sizeof config,
                                                  SCALEUP_FAILOVER_TIMERS_HARDWARE));
    config.max_frame_len = SCALEUP_TTP_MAX_FRAME_LEN;
    config.window = WINDOW;
    ok(scaleup_failover_switchover_init(node->switchover_arena, sizeof node->switchover_arena,
                                        &config, boot_id, &node->switchover));
}

static void start(struct node *node, uint32_t id, uint32_t peer) {
    /* On a real board it must differ at each start: take a boot counter or a random number. */
    uint64_t boot_id = id;
    node->link = (scaleup_ttp_link_id){peer, SCALEUP_TTP_VC_DATA};
    start_ttp(node, id, boot_id);
    start_switchover(node, boot_id);
}

/* No two payloads are alike, so one that is lost, repeated or out of order shows. */
static uint8_t byte_at(uint32_t offset) { return (uint8_t)(offset % 251); }

static void send_payloads(void) {
    static uint8_t payload[PAYLOAD_LEN];
    while (bytes_sent < TRANSFER_LEN) {
        for (uint32_t i = 0; i < PAYLOAD_LEN; i++) {
            payload[i] = byte_at(bytes_sent + i);
        }
        scaleup_status status =
            scaleup_ttp_endpoint_send(sender.ttp, &sender.link, payload, sizeof payload);
        if (status == SCALEUP_WOULD_BLOCK) {
            return;
        }
        ok(status);
        bytes_sent += PAYLOAD_LEN;
        if (bytes_sent == TRANSFER_LEN) {
            ok(scaleup_ttp_endpoint_close(sender.ttp, &sender.link));
        }
    }
}

static void receive_payloads(void) {
    scaleup_ttp_message message;
    while (ok(scaleup_ttp_endpoint_recv(receiver.ttp, &message))) {
        for (size_t i = 0; i < message.payload.len; i++) {
            require(message.payload.data[i] == byte_at(bytes_received++), "bytes come in order");
        }
    }
}

static void run_timers(struct node *node) {
    static const scaleup_ttp_event ttp = {.kind = SCALEUP_TTP_EVENT_TIMEOUT};
    static const scaleup_failover_switchover_event switchover = {
        .kind = SCALEUP_FAILOVER_SWITCHOVER_EVENT_TIMEOUT};
    ok(scaleup_ttp_endpoint_handle_event(node->ttp, now, &ttp, NULL, 0));
    ok(scaleup_failover_switchover_handle_event(node->switchover, now, &switchover, NULL, 0));
}

/* From the switchover up to TTP. */
static void pass_up(struct node *node) {
    static const scaleup_ttp_event arrival = {.kind = SCALEUP_TTP_EVENT_FRAME};
    scaleup_bytes frame;
    while (ok(scaleup_failover_switchover_recv(node->switchover, &frame))) {
        ok(scaleup_ttp_endpoint_handle_event(node->ttp, now, &arrival, frame.data, frame.len));
    }
}

static bool has_room(const struct node *node) {
    size_t frames;
    ok(scaleup_failover_switchover_room(node->switchover, &frames));
    return frames > 0;
}

/* From TTP down to the switchover. TTP is polled only while there is room, so nothing is dropped. */
static void pass_down(struct node *node) {
    static uint8_t frame[SCALEUP_TTP_MAX_FRAME_LEN];
    scaleup_ttp_transmit transmit;
    uint64_t number;
    while (has_room(node) &&
           ok(scaleup_ttp_endpoint_poll_transmit(node->ttp, now, frame, sizeof frame, &transmit))) {
        ok(scaleup_failover_switchover_send(node->switchover, frame, transmit.len, &number));
    }
}

/* The wire. On a board, one MAC transmits each frame and the other's receive handler takes it. */
static void carry(struct node *from, struct node *to, scaleup_failover_path path) {
    static uint8_t frame[SCALEUP_TTP_MAX_FRAME_LEN + SCALEUP_FAILOVER_OVERHEAD];
    const scaleup_failover_switchover_event arrival = {
        .kind = SCALEUP_FAILOVER_SWITCHOVER_EVENT_FRAME, .path = path};
    scaleup_failover_transmit transmit;
    while (ok(scaleup_failover_switchover_poll_transmit(from->switchover, now, path, frame,
                                                        sizeof frame, &transmit))) {
        if (!is_cut[path]) {
            ok(scaleup_failover_switchover_handle_event(to->switchover, now, &arrival, frame,
                                                        transmit.len));
        }
    }
}

static void read_ttp_news(struct node *node) {
    scaleup_ttp_output output;
    while (ok(scaleup_ttp_endpoint_poll_output(node->ttp, &output))) {
        if (output.kind == SCALEUP_TTP_OUTPUT_CLOSED) {
            require(output.outcome.is_clean, "the TTP link closes cleanly");
            node->is_closed = true;
        }
    }
}

static void read_switchover_news(struct node *node) {
    scaleup_failover_switchover_output output;
    while (ok(scaleup_failover_switchover_poll_output(node->switchover, &output))) {
        if (output.kind == SCALEUP_FAILOVER_SWITCHOVER_OUTPUT_SWITCHED) {
            require(output.path == STANDBY && is_cut[WORKING], "only the cut moves traffic");
            print_count("failover: node ", node == &sender ? 1 : 2, " is on the standby path");
            print_count(" after ", (now - cut_at) / MICROSECOND, " us\n");
        }
    }
}

/* One turn of a node's main loop. */
static void serve(struct node *node, struct node *peer) {
    pass_up(node);
    run_timers(node);
    pass_down(node);
    carry(node, peer, WORKING);
    carry(node, peer, STANDBY);
    read_ttp_news(node);
    read_switchover_news(node);
}

static void cut_halfway(void) {
    if (!is_cut[WORKING] && bytes_received >= TRANSFER_LEN / 2) {
        is_cut[WORKING] = true;
        cut_at = now;
        print_count("failover: the working path is cut after ", bytes_received, " bytes\n");
    }
}

static void check_outcome(void) {
    scaleup_failover_stats stats;
    ok(scaleup_failover_switchover_stats(sender.switchover, &stats));
    require(stats.switches == 1 && stats.retransmissions > 0, "one switch repairs the cut");
    require(bytes_received == TRANSFER_LEN, "every byte arrives once");
    print_count("failover: ", stats.retransmissions, " frames were sent again\n");
    print_count("ttp: ", bytes_received, " bytes arrived, once and in order\n");
}

void transfer_through_a_cut(void) {
    start(&sender, 1, 2);
    start(&receiver, 2, 1);
    for (; !sender.is_closed || !receiver.is_closed; now += TICK) {
        require(now < 100 * MILLISECOND, "the transfer ends in time");
        send_payloads();
        serve(&sender, &receiver);
        serve(&receiver, &sender);
        receive_payloads();
        cut_halfway();
    }
    check_outcome();
}
