/*
 * Moves a file over TTPoE in UDP, to or from the ttpcat tool.
 *
 *   udp send 127.0.0.1:4200 FILE      to: ttpcat listen --bind 127.0.0.1:4200
 *   udp listen 127.0.0.1:4200 FILE    from: ttpcat send --peer 127.0.0.1:4200
 *
 * The file is the payloads of one link, and an empty payload ends it. The listener answers with an
 * empty payload of its own once the file is written. Then the link closes.
 */

#define _POSIX_C_SOURCE 200809L

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include "scaleup.h"

/* Datagrams name no nodes, so these numbers are ours to choose. */
enum { OWN_NODE = 1, PEER_NODE = 2 };

static uint8_t arena[SCALEUP_TTP_ENDPOINT_ARENA_LEN];
static scaleup_ttp_endpoint *endpoint;
static int udp;

static void require(bool holds, const char *what, const char *why) {
    if (!holds) {
        fprintf(stderr, "udp: %s: %s\n", what, why ? why : strerror(errno));
        exit(1);
    }
}

/* Exits on an error. Otherwise it says whether the call had something to give. */
static bool got(scaleup_status status) {
    require(status >= 0, "TTP", scaleup_last_error());
    return status == SCALEUP_OK;
}

static uint64_t nanoseconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t now(void) { return nanoseconds(CLOCK_MONOTONIC); }

/* Connects the socket to `text`, or else binds it there and connects it to the first sender. */
static void open_socket(const char *text, bool is_sender) {
    struct sockaddr_in address = {.sin_family = AF_INET};
    struct sockaddr *any = (struct sockaddr *)&address;
    socklen_t len = sizeof address;
    char host[16], more;
    unsigned port;
    require(sscanf(text, "%15[0-9.]:%5u%c", host, &port, &more) == 2 && port <= 65535 &&
                inet_pton(AF_INET, host, &address.sin_addr) == 1,
            text, "expected an address such as 127.0.0.1:4200");
    address.sin_port = htons((uint16_t)port);
    require((udp = socket(AF_INET, SOCK_DGRAM, 0)) >= 0, "socket", NULL);
    if (!is_sender) {
        require(bind(udp, any, len) == 0 && getsockname(udp, any, &len) == 0, text, NULL);
        fprintf(stderr, "listening on %s:%u\n", host, (unsigned)ntohs(address.sin_port));
        require(recvfrom(udp, &more, 1, MSG_PEEK, any, &len) >= 0, text, NULL);
    }
    require(connect(udp, any, len) == 0, text, NULL);
}

/* Sends all frames, and says whether there were any. One that the socket refuses counts as lost. */
static bool transmit(void) {
    uint8_t buf[SCALEUP_TTP_MAX_FRAME_LEN];
    scaleup_ttp_transmit frame;
    bool has_sent = false;
    while (got(scaleup_ttp_endpoint_poll_transmit(endpoint, now(), buf, sizeof buf, &frame))) {
        send(udp, buf, frame.len, 0);
        has_sent = true;
    }
    return has_sent;
}

/* Sleeps until a datagram comes or a timer is due. */
static void wait_for_event(void) {
    const scaleup_ttp_event datagram = {.kind = SCALEUP_TTP_EVENT_DATAGRAM, .peer = PEER_NODE};
    const scaleup_ttp_event timeout = {.kind = SCALEUP_TTP_EVENT_TIMEOUT};
    struct pollfd readable = {.fd = udp, .events = POLLIN};
    uint8_t buf[SCALEUP_TTP_MAX_FRAME_LEN];
    uint64_t deadline, start = now();
    int milliseconds = -1;
    ssize_t len;
    if (got(scaleup_ttp_endpoint_poll_timeout(endpoint, &deadline))) {
        milliseconds = deadline > start ? (int)((deadline - start + 999999) / 1000000) : 0;
    }
    if (poll(&readable, 1, milliseconds) > 0 && (len = recv(udp, buf, sizeof buf, 0)) >= 0) {
        got(scaleup_ttp_endpoint_handle_event(endpoint, now(), &datagram, buf, (size_t)len));
    }
    got(scaleup_ttp_endpoint_handle_event(endpoint, now(), &timeout, NULL, 0));
}

/* Reads the file straight into the replay buffer, while that has room. Says whether it has ended. */
static bool send_file(FILE *file, const char *name, const scaleup_ttp_link_id *link) {
    scaleup_bytes_mut slot;
    scaleup_status status;
    while ((status = scaleup_ttp_endpoint_send_reserve(endpoint, link, &slot)) == SCALEUP_OK) {
        slot.len = fread(slot.data, 1, slot.len, file);
        require(!ferror(file), name, NULL);
        if (slot.len == 0) {
            return got(scaleup_ttp_endpoint_send(endpoint, link, NULL, 0));
        }
        got(scaleup_ttp_endpoint_send_commit(endpoint, link, &slot));
    }
    /* A full buffer empties, and a link that is closing reports how it ended. */
    require(status == SCALEUP_WOULD_BLOCK || status == SCALEUP_TTP_LINK_CLOSING, "TTP",
            scaleup_last_error());
    return false;
}

int main(int argc, char **argv) {
    if (argc != 4 || (strcmp(argv[1], "send") != 0 && strcmp(argv[1], "listen") != 0)) {
        fprintf(stderr, "usage: udp send|listen ADDRESS FILE\n");
        return 2;
    }
    const bool is_sender = strcmp(argv[1], "send") == 0;
    const char *name = argv[3];
    FILE *file = fopen(name, is_sender ? "rb" : "wb");
    require(file != NULL, name, NULL);
    open_socket(argv[2], is_sender);

    scaleup_ttp_config config;
    got(scaleup_ttp_config_default(&config, sizeof config));
    config.encapsulation = SCALEUP_TTP_ENCAPSULATION_DATAGRAM;
    config.empty_payloads = true;
    config.idle_timeout.is_set = false;
    uint64_t boot_id = nanoseconds(CLOCK_REALTIME);
    got(scaleup_ttp_endpoint_init(arena, sizeof arena, &config, OWN_NODE, boot_id, &endpoint));
    scaleup_ttp_link_id link = {PEER_NODE, SCALEUP_TTP_VC_DATA};
    if (is_sender) {
        got(scaleup_ttp_endpoint_open(endpoint, &link));
    }

    bool is_open = false, has_ended = false, has_peer_ended = false;
    for (;;) {
        scaleup_ttp_message message;
        while (got(scaleup_ttp_endpoint_recv(endpoint, &message))) {
            scaleup_bytes data = message.payload;
            require(is_sender || fwrite(data.data, 1, data.len, file) == data.len, name, NULL);
            if (data.len == 0 && !is_sender) {
                require(fflush(file) == 0, name, NULL);
                got(scaleup_ttp_endpoint_send(endpoint, &message.link, NULL, 0));
            }
            has_peer_ended |= data.len == 0;
        }

        scaleup_ttp_output output;
        while (got(scaleup_ttp_endpoint_poll_output(endpoint, &output))) {
            is_open |= output.kind == SCALEUP_TTP_OUTPUT_OPENED;
            if (output.kind == SCALEUP_TTP_OUTPUT_CLOSED) {
                transmit(); /* The peer may be waiting for the answer to its CLOSE. */
                bool is_delivered = !is_sender || (has_ended && output.outcome.all_acknowledged);
                require(is_open, argv[2], "the link did not open");
                require(has_peer_ended && is_delivered, name, "the transfer was cut short");
                require(fclose(file) == 0, name, NULL);
                return 0;
            }
        }

        /* Only a link that has opened takes an empty payload. */
        if (is_sender && is_open && !has_ended) {
            has_ended = send_file(file, name, &link);
        }
        if (has_ended && has_peer_ended) {
            got(scaleup_ttp_endpoint_close(endpoint, &link));
        }
        /* Transmitting can raise more outputs, so there is no sleep until a pass sends nothing. */
        if (!transmit()) {
            wait_for_event();
        }
    }
}
