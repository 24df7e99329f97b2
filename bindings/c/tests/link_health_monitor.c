#include "link_health.h"

static scaleup_health_monitor *new_monitor(size_t lanes) {
    scaleup_health_monitor_config config;
    scaleup_health_monitor *monitor;
    size_t len;
    OK(scaleup_health_monitor_config_default(&config, sizeof config));
    OK(scaleup_health_monitor_arena_len(lanes, &len));
    EXPECT(len <= SCALEUP_HEALTH_MONITOR_ARENA_LEN + (lanes > 8 ? lanes - 8 : 0) * SCALEUP_HEALTH_MONITOR_LANE_LEN);
    OK(scaleup_health_monitor_init(check_arena(len), len, &config, lanes, &monitor));
    return monitor;
}

static void plug_in(scaleup_health_monitor *monitor, uint64_t now, const char *serial) {
    scaleup_health_event *event = event_of(SCALEUP_HEALTH_EVENT_MODULE);
    SET(event->module.rx_power_dbm.low_alarm, -11);
    SET(event->module.rx_power_dbm.low_warning, -9);
    OK(scaleup_health_monitor_handle_event(monitor, now, event, (const uint8_t *)serial, strlen(serial)));
}

static scaleup_health_event *healthy(uint8_t lane) {
    scaleup_health_event *event = event_of(SCALEUP_HEALTH_EVENT_READING);
    event->lane = lane;
    SET(event->reading.temperature_c, 45);
    SET(event->reading.voltage_v, 3.3f);
    SET(event->reading.tx_bias_ma, 40);
    SET(event->reading.tx_power_dbm, 1);
    SET(event->reading.far_tx_power_dbm, 1);
    SET(event->reading.rx_power_dbm, -3);
    SET(event->reading.pre_fec_ber, 1e-8f);
    SET(event->reading.uncorrectable, 0);
    return event;
}

static void send(scaleup_health_monitor *monitor, uint64_t now, const scaleup_health_event *event) {
    OK(scaleup_health_monitor_handle_event(monitor, now, event, NULL, 0));
}

static scaleup_health_summary summary_of(const scaleup_health_monitor *monitor) {
    scaleup_health_summary summary;
    OK(scaleup_health_monitor_summary(monitor, &summary));
    return summary;
}

/* Lane 2 loses 0.5 dB a day for five days, and so is 5.5 dB and 11 days from its alarm. */
static scaleup_health_monitor *dirty_link(void) {
    scaleup_health_monitor *monitor = new_monitor(4);
    plug_in(monitor, START, "A");
    for (unsigned hour = 0; hour < 120; hour++) {
        for (uint8_t lane = 0; lane < 4; lane++) {
            scaleup_health_event *event = healthy(lane);
            event->reading.rx_power_dbm.value -= lane == 2 ? (float)hour / 48 : 0;
            send(monitor, START + hour * HOUR, event);
        }
    }
    return monitor;
}

TEST(dirt_is_found_named_and_forecast) {
    scaleup_health_monitor *monitor = dirty_link();
    scaleup_health_summary summary = summary_of(monitor);
    scaleup_health_monitor_output output;
    scaleup_health_diagnosis diagnosis;
    scaleup_health_forecast forecast;
    scaleup_health_trend trend;
    scaleup_health_bias_baseline baseline;
    unsigned warnings = 0, requests = 0;
    float score;
    EXPECT(summary.status == SCALEUP_HEALTH_LINK_STATUS_UP && summary.is_ranked);
    EXPECT(summary.band == SCALEUP_HEALTH_BAND_WARNING && summary.needs_maintenance);
    EXPECT(summary.last_reading.value == START + 119 * HOUR);
    EXPECT(summary.fec_limit == 2.4e-4f);
    while (GOT(scaleup_health_monitor_poll_output(monitor, &output))) {
        requests += output.kind == SCALEUP_HEALTH_MONITOR_OUTPUT_MAINTENANCE_REQUESTED;
        warnings += output.severity == SCALEUP_HEALTH_SEVERITY_WARNING &&
                    output.finding.kind == SCALEUP_HEALTH_KIND_RX_POWER_LOSS;
    }
    EXPECT(warnings == 1 && requests == 1);
    OK(scaleup_health_monitor_diagnosis(monitor, &diagnosis));
    EXPECT(diagnosis.cause == SCALEUP_HEALTH_CAUSE_FIBRE && diagnosis.evidence.lane.value == 2);
    EXPECT(SAYS(diagnosis.remedy, "inspect and clean the connectors, then look for bends or damage"));
    OK(scaleup_health_monitor_forecast(monitor, &forecast));
    EXPECT(forecast.quantity == SCALEUP_HEALTH_QUANTITY_RX_POWER && forecast.time_left / DAY == 11);
    OK(scaleup_health_monitor_trend(monitor, 2, SCALEUP_HEALTH_QUANTITY_RX_POWER, &trend));
    EXPECT(near(trend.day_slope.value, -0.5f, 0.01f));
    OK(scaleup_health_monitor_trend(monitor, 0, SCALEUP_HEALTH_QUANTITY_PRE_FEC_BER, &trend));
    EXPECT(near(trend.day_average.value, 1e-8f, 1e-10f));
    OK(scaleup_health_monitor_lane_score(monitor, 0, &score));
    EXPECT(score == 100);
    OK(scaleup_health_monitor_bias_baseline(monitor, 0, &baseline));
    EXPECT(near(baseline.bias_ma, 40, 0.1f) && near(baseline.temperature_c.value, 45, 0.1f));

    send(monitor, START + 120 * HOUR, event_of(SCALEUP_HEALTH_EVENT_SERVICED));
    OK(scaleup_health_monitor_poll_output(monitor, &output));
    EXPECT(output.kind == SCALEUP_HEALTH_MONITOR_OUTPUT_MAINTENANCE_CLEARED);
    IS(SCALEUP_NONE, scaleup_health_monitor_diagnosis(monitor, &diagnosis));
}

TEST(a_history_outlives_a_restart) {
    static uint8_t flash[SCALEUP_HEALTH_HISTORY_LEN];
    scaleup_health_monitor *monitor = dirty_link(), *after = new_monitor(8), *narrow = new_monitor(1);
    size_t len, saved;
    IS(SCALEUP_HEALTH_NOT_HISTORY, scaleup_health_monitor_restore(after, flash, sizeof flash));
    OK(scaleup_health_monitor_history_len(monitor, &len));
    EXPECT(len == 2013 + 4 * 1227);
    IS(SCALEUP_BUFFER_TOO_SMALL, scaleup_health_monitor_save(monitor, flash, len - 1, &saved));
    OK(scaleup_health_monitor_save(monitor, flash, sizeof flash, &saved));
    EXPECT(saved == len && memcmp(flash, "LHLT\2\4", 6) == 0);
    OK(scaleup_health_monitor_restore(after, flash, sizeof flash));
    EXPECT(summary_of(after).score == summary_of(monitor).score && summary_of(after).needs_maintenance);

    IS(SCALEUP_HEALTH_TOO_MANY_LANES, scaleup_health_monitor_restore(narrow, flash, len));
    IS(SCALEUP_HEALTH_DAMAGED_HISTORY, scaleup_health_monitor_restore(after, flash, len - 1));
    IS(SCALEUP_HEALTH_UNKNOWN_VERSION, scaleup_health_monitor_restore(after, BYTES("LHLT\77\1")));
    plug_in(after, START + 200 * DAY, "B");
    IS(SCALEUP_HEALTH_OTHER_MODULE, scaleup_health_monitor_restore(after, flash, len));
    send(monitor, START + 120 * HOUR, event_of(SCALEUP_HEALTH_EVENT_REPLACED));
    EXPECT(!summary_of(monitor).last_reading.is_set);
}

TEST(outages_and_silence_are_noticed) {
    scaleup_health_monitor *monitor = new_monitor(32);
    scaleup_health_summary summary;
    scaleup_health_finding finding;
    uint64_t now = START;
    for (unsigned step = 0; step < 7; step++, now += HOUR / 12) {
        scaleup_health_event *event = healthy(31);
        SET(event->reading.loss_of_signal, step % 2 == 1);
        send(monitor, now, event);
        EXPECT((summary_of(monitor).status == SCALEUP_HEALTH_LINK_STATUS_DOWN) == (step % 2 == 1));
    }
    summary = summary_of(monitor);
    EXPECT(summary.outages == 3 && summary.last_outage.value.kind == SCALEUP_HEALTH_KIND_LOSS_OF_SIGNAL);
    EXPECT(summary.last_outage.value.end.value - summary.last_outage.value.start == HOUR / 12);
    OK(scaleup_health_monitor_finding(monitor, 0, &finding));
    EXPECT(finding.kind == SCALEUP_HEALTH_KIND_FLAPPING && !finding.lane.is_set);
    OK(scaleup_health_monitor_poll_timeout(monitor, &now));
    EXPECT(now == START + HOUR / 2 + HOUR / 4 && now == summary.stale_at.value);
    send(monitor, now, event_of(SCALEUP_HEALTH_EVENT_TIMEOUT));
    EXPECT(summary_of(monitor).status == SCALEUP_HEALTH_LINK_STATUS_STALE);
}

TEST(every_quantity_can_go_wrong_at_once) {
    static const uint64_t counts[16] = {1000000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9};
    scaleup_health_monitor *monitor = new_monitor(1);
    scaleup_health_monitor_output output;
    scaleup_health_diagnosis diagnosis;
    scaleup_health_forecast forecast;
    scaleup_health_finding finding;
    scaleup_health_stats stats;
    size_t index = 0;
    unsigned found = 0;
    for (unsigned hour = 0; hour < 200; hour++) {
        scaleup_health_event *event = healthy(0);
        float days = (float)hour / 24;
        event->reading.temperature_c.value += 2 * days;
        event->reading.voltage_v.value -= 0.02f * days;
        event->reading.tx_bias_ma.value += 2 * days;
        event->reading.tx_power_dbm.value -= 0.4f * days;
        event->reading.uncorrectable.value = hour / 190 * 7;
        SET(event->reading.post_fec_ber, hour < 190 ? 0 : 2e-10f);
        SET(event->reading.osnr_db, hour == 0 ? NOT_A_NUMBER : 30 - days);
        send(monitor, START + hour * HOUR, event);
        (void)GOT(scaleup_health_monitor_poll_output(monitor, &output));
        (void)GOT(scaleup_health_monitor_diagnosis(monitor, &diagnosis));
        (void)GOT(scaleup_health_monitor_forecast(monitor, &forecast));
    }
    OK(scaleup_health_monitor_handle_fec_histogram(monitor, START + 202 * HOUR, counts, 16));
    while (GOT(scaleup_health_monitor_finding(monitor, index++, &finding))) {
        found += SAYS(finding.text, "post-FEC BER is 2.0e-10 (warning at 1.0e-12)");
        found += SAYS(finding.text, "uncorrectable codewords: 7");
        found += finding.kind == SCALEUP_HEALTH_KIND_FEC_TAIL && finding.value == 14;
    }
    EXPECT(found == 3);
    OK(scaleup_health_monitor_stats(monitor, &stats));
    EXPECT(stats.bad_values == 1 && stats.time_steps_back == 0);
}

TEST(columns_stop_at_each_piece_of_news) {
    static const scaleup_health_column columns[] = {SCALEUP_HEALTH_COLUMN_RX_POWER_DBM,
                                                    SCALEUP_HEALTH_COLUMN_TEMPERATURE_C, 99};
    static const uint64_t times[] = {START, START + HOUR, START + 2 * HOUR, START + DAY, START + 25 * HOUR};
    static const uint8_t lanes[] = {0, 0, 0, 0, 0, 1};
    static const double values[] = {-3, -3, -3, -3, -40, 45, NOT_A_NUMBER, 45, 45, 45};
    scaleup_health_monitor *monitor = new_monitor(1);
    scaleup_health_progress progress;
    IS(SCALEUP_HEALTH_NO_SUCH_LANE,
       scaleup_health_monitor_handle_columns(monitor, times, 5, lanes + 1, 5, columns, 2, values, 10, 0, &progress));
    IS(SCALEUP_BAD_ENUM,
       scaleup_health_monitor_handle_columns(monitor, times, 5, lanes, 5, columns + 1, 2, values, 10, 0, &progress));
    IS(SCALEUP_BAD_ARGUMENT,
       scaleup_health_monitor_handle_columns(monitor, times, 5, lanes, 5, columns, 2, values, 9, 0, &progress));
    EXPECT(!summary_of(monitor).last_reading.is_set);

    /* A link is stale after three of its usual intervals. */
    OK(scaleup_health_monitor_handle_columns(monitor, times, 5, lanes, 5, columns, 2, values, 10, 0, &progress));
    EXPECT(progress.next_row == 3 && progress.time.value == START + 5 * HOUR);
    EXPECT(progress.output.value.finding.kind == SCALEUP_HEALTH_KIND_STALE);
    OK(scaleup_health_monitor_handle_columns(monitor, times, 5, lanes, 5, columns, 2, values, 10, 3, &progress));
    EXPECT(progress.next_row == 5 && SAYS(progress.output.value.finding.text, "no light arrives"));
    OK(scaleup_health_monitor_handle_columns(monitor, times, 5, lanes, 5, columns, 2, values, 10, 5, &progress));
    EXPECT(progress.output.value.kind == SCALEUP_HEALTH_MONITOR_OUTPUT_MAINTENANCE_REQUESTED);
    OK(scaleup_health_monitor_handle_columns(monitor, times, 5, lanes, 5, columns, 2, values, 10, 5, &progress));
    EXPECT(!progress.output.is_set);
}

TEST(a_monitor_refuses_misuse) {
    scaleup_health_monitor *monitor = new_monitor(3), *other;
    scaleup_health_monitor_config config;
    scaleup_health_trend trend;
    size_t len;
    float score;
    bool identifies;
    OK(scaleup_health_monitor_get_config(monitor, &config, sizeof config));
    EXPECT(config.fec_limit == 2.4e-4f && config.quiet_time == DAY);
    IS(SCALEUP_BAD_SETTING, scaleup_health_monitor_arena_len(33, &len));
    OK(scaleup_health_monitor_arena_len(1, &len));
    IS(SCALEUP_SHORT_ARENA, scaleup_health_monitor_init(check_arena(len), len - 1, &config, 1, &other));
    IS(SCALEUP_BAD_SETTING, scaleup_health_monitor_init(check_arena(len), len, &config, 0, &other));
    config.flaps_warning = 1;
    IS(SCALEUP_BAD_SETTING, scaleup_health_monitor_init(check_arena(len), len, &config, 1, &other));
    IS(SCALEUP_BAD_SETTING, scaleup_health_monitor_set_config(monitor, &config));
    config.flaps_warning = 2;
    SET(config.temperature_c.high_warning, 44);
    OK(scaleup_health_monitor_set_config(monitor, &config));
    send(monitor, START, healthy(0));
    EXPECT(summary_of(monitor).band == SCALEUP_HEALTH_BAND_WARNING);

    IS(SCALEUP_HEALTH_NO_SUCH_LANE, scaleup_health_monitor_handle_event(monitor, START, healthy(3), NULL, 0));
    IS(SCALEUP_BAD_ENUM, scaleup_health_monitor_handle_event(monitor, START, event_of(9), NULL, 0));
    IS(SCALEUP_BAD_ENUM, scaleup_health_monitor_trend(monitor, 0, 7, &trend));
    IS(SCALEUP_NONE, scaleup_health_monitor_lane_score(monitor, 2, &score));
    IS(SCALEUP_HEALTH_NO_SUCH_LANE, scaleup_health_monitor_lane_score(monitor, 3, &score));
    OK(scaleup_health_serial_identifies(BYTES("N/A"), &identifies));
    EXPECT(!identifies);
}
