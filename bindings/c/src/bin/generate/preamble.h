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
#define SCALEUP_VERSION "@VERSION@"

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
