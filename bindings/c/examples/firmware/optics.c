/*
 * A poller reads a CMIS module over I2C, and its readings feed a health monitor. One lane's receive
 * power is falling. The monitor asks for maintenance and names the cause, while the link still works.
 */

#include "example.h"

static scaleup_cmis_poller *poller;
static scaleup_cmis_module *snapshot;
static scaleup_health_monitor *monitor;
/* The monitor takes wall time, so that its history can outlast a restart. This clock starts at 0. */
static uint64_t now;

static void start_poller(void) {
    static uint8_t poller_arena[SCALEUP_CMIS_POLLER_ARENA_LEN];
    static uint8_t snapshot_arena[SCALEUP_CMIS_MODULE_ARENA_LEN];
    scaleup_cmis_config config;
    ok(scaleup_cmis_config_default(&config, sizeof config));
    /* Slower than the defaults, so that days pass in a moment. */
    config.monitor_interval = 10 * MINUTE;
    config.identity_interval = HOUR;
    ok(scaleup_cmis_poller_init(poller_arena, sizeof poller_arena, &config, &poller));
    ok(scaleup_cmis_module_init(snapshot_arena, sizeof snapshot_arena, config.pages, &snapshot));
}

static void start_monitor(void) {
    static uint8_t arena[SCALEUP_HEALTH_MONITOR_ARENA_LEN];
    scaleup_health_monitor_config config;
    ok(scaleup_health_monitor_config_default(&config, sizeof config));
    ok(scaleup_health_monitor_init(arena, sizeof arena, &config, LANES, &monitor));
}

/* The serial number lets the monitor start afresh when the module is swapped. */
static void report_module(void) {
    static const scaleup_health_event event = {.kind = SCALEUP_HEALTH_EVENT_MODULE};
    scaleup_cmis_identity identity;
    ok(scaleup_cmis_poller_snapshot(poller, snapshot));
    ok(scaleup_cmis_module_identity(snapshot, &identity));
    const char *serial = identity.serial.value;
    ok(scaleup_health_monitor_handle_event(monitor, now, &event, (const uint8_t *)serial,
                                           strlen(serial)));
    board_print("cmis: found ");
    board_print(identity.part.value);
    board_print(", serial number ");
    board_print(serial);
    board_print("\n");
}

/* A value that the module lacks is not set, and the monitor then does without it. */
static void report_lane(const scaleup_cmis_summary *module, uint8_t index) {
    scaleup_cmis_lane lane;
    ok(scaleup_cmis_module_lane(snapshot, index, &lane));
    scaleup_health_event event = {.kind = SCALEUP_HEALTH_EVENT_READING, .lane = index};
    event.reading.temperature_c = module->temperature_c.value;
    event.reading.voltage_v = module->voltage_v.value;
    event.reading.tx_bias_ma = lane.tx_bias_ma.value;
    event.reading.tx_power_dbm = lane.tx_power_dbm;
    event.reading.rx_power_dbm = lane.rx_power_dbm;
    /* No light has no value in dBm, so it takes the flag to report a dark lane. */
    event.reading.loss_of_signal.is_set = lane.flags.is_set;
    event.reading.loss_of_signal.value = (lane.flags.value & SCALEUP_CMIS_LANE_FLAGS_RX_LOS) != 0;
    ok(scaleup_health_monitor_handle_event(monitor, now, &event, NULL, 0));
}

static void report_readings(void) {
    scaleup_cmis_summary module;
    ok(scaleup_cmis_poller_snapshot(poller, snapshot));
    /* The poller collects flags until it is told that they have been seen. */
    ok(scaleup_cmis_poller_clear_flags(poller));
    ok(scaleup_cmis_module_summary(snapshot, &module));
    for (uint8_t lane = 0; lane < LANES; lane++) {
        report_lane(&module, lane);
    }
}

/* This bus blocks. With interrupts or DMA, hand the result in whenever it comes. */
static void run_bus(void) {
    uint8_t write[SCALEUP_CMIS_MAX_WRITE_LEN], read[SCALEUP_CMIS_MAX_READ_LEN];
    scaleup_cmis_transmit transmit;
    while (ok(scaleup_cmis_poller_poll_transmit(poller, now, write, sizeof write, &transmit))) {
        bool is_done = i2c_transact(transmit.address, write, transmit.len, read, transmit.read_len);
        scaleup_cmis_event result = is_done ? SCALEUP_CMIS_EVENT_DONE : SCALEUP_CMIS_EVENT_NACK;
        ok(scaleup_cmis_poller_handle_event(poller, now, result, read, transmit.read_len));
    }
}

static void read_poller_news(void) {
    scaleup_cmis_output output;
    while (ok(scaleup_cmis_poller_poll_output(poller, &output))) {
        if (output.kind == SCALEUP_CMIS_OUTPUT_INSERTED ||
            output.kind == SCALEUP_CMIS_OUTPUT_SWAPPED) {
            report_module();
        } else if (output.kind == SCALEUP_CMIS_OUTPUT_READINGS) {
            report_readings();
        }
    }
}

static void log_health(const char *text) {
    print_count("health: hour ", now / HOUR, ": ");
    board_print(text);
    board_print("\n");
}

/* Logs alerts, and says whether the monitor has asked for maintenance. */
static bool read_monitor_news(void) {
    scaleup_health_monitor_output output;
    bool is_requested = false;
    while (ok(scaleup_health_monitor_poll_output(monitor, &output))) {
        if (output.kind == SCALEUP_HEALTH_MONITOR_OUTPUT_ALERT) {
            require(output.finding.lane.value == DIRTY_LANE, "only the dirty lane raises alerts");
            log_health(output.finding.text);
        }
        is_requested |= output.kind == SCALEUP_HEALTH_MONITOR_OUTPUT_MAINTENANCE_REQUESTED;
    }
    return is_requested;
}

static void sleep_until_due(void) {
    require(ok(scaleup_cmis_poller_poll_timeout(poller, &now)), "an idle poller has a deadline");
    ok(scaleup_cmis_poller_handle_event(poller, now, SCALEUP_CMIS_EVENT_TIMEOUT, NULL, 0));
    /* Readings drive the monitor. It needs a timeout only to notice that they have stopped. */
    static const scaleup_health_event timeout = {.kind = SCALEUP_HEALTH_EVENT_TIMEOUT};
    ok(scaleup_health_monitor_handle_event(monitor, now, &timeout, NULL, 0));
}

static void check_diagnosis(void) {
    scaleup_health_diagnosis diagnosis;
    require(ok(scaleup_health_monitor_diagnosis(monitor, &diagnosis)), "there is a diagnosis");
    require(diagnosis.cause == SCALEUP_HEALTH_CAUSE_FIBRE, "the fibre is blamed");
    require(diagnosis.evidence.lane.value == DIRTY_LANE, "the dirty lane is named");
    log_health(diagnosis.remedy);
}

void watch_the_optics(void) {
    module_insert();
    start_poller();
    start_monitor();
    while (!read_monitor_news()) {
        require(now < 7 * DAY, "maintenance is requested within a week");
        sleep_until_due();
        module_age_to(now);
        run_bus();
        read_poller_news();
    }
    check_diagnosis();
}
