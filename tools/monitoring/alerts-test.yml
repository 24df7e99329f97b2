# Run with: promtool test rules alerts-test.yml
rule_files: [alerts.yml]
tests:
  - name: a decay passes through both bands, with the worst lane's cause
    interval: 1m
    input_series:
      - series: 'link_health_score{job="links", instance="leaf1", port="p1", lane="1"}'
        values: 100x3
      - series: 'link_health_score{job="links", instance="leaf1", port="p1", lane="3"}'
        values: 70 69.9 50 49.9
      - series: 'link_health_cause{job="links", instance="leaf1", port="p1", lane="3", cause="fibre", check="rx_power_loss", remedy="clean"}'
        values: 1x3
    alert_rule_test:
      - eval_time: 0m
        alertname: LinkNeedsMaintenance
      - eval_time: 1m
        alertname: LinkNeedsMaintenance
        exp_alerts:
          - exp_labels: {severity: warning, job: links, instance: leaf1, port: p1, lane: "3", cause: fibre, check: rx_power_loss, remedy: clean}
            exp_annotations:
              summary: "leaf1 p1 scores 69.9: fibre, by rx_power_loss"
              description: clean
      - eval_time: 2m
        alertname: LinkNeedsRepair
      - eval_time: 3m
        alertname: LinkNeedsMaintenance
      - eval_time: 3m
        alertname: LinkNeedsRepair
        exp_alerts:
          - exp_labels: {severity: critical, job: links, instance: leaf1, port: p1, lane: "3", cause: fibre, check: rx_power_loss, remedy: clean}
            exp_annotations:
              summary: "leaf1 p1 scores 49.9: fibre, by rx_power_loss"
              description: clean
  - name: a short time left must last for an hour
    interval: 1m
    input_series:
      - series: 'link_health_time_left_seconds{job="links", instance="leaf1", port="p1", quantity="bias"}'
        values: 90000x70
      - series: 'link_health_time_left_seconds{job="links", instance="leaf1", port="p2", quantity="bias"}'
        values: 900000x70
    alert_rule_test:
      - eval_time: 30m
        alertname: LinkNearsItsLimit
      - eval_time: 65m
        alertname: LinkNearsItsLimit
        exp_alerts:
          - exp_labels: {severity: warning, job: links, instance: leaf1, port: p1, quantity: bias}
            exp_annotations:
              summary: "leaf1 p1: bias will reach its limit within two days"
  - name: a stale port alerts, and an unused one does not
    interval: 1m
    input_series:
      - series: 'link_health_status{job="links", instance="leaf1", port="p1", status="stale"}'
        values: 1x10
      - series: 'link_health_status{job="links", instance="leaf1", port="p2", status="never_lit"}'
        values: 1x10
    alert_rule_test:
      - eval_time: 2m
        alertname: LinkStale
      - eval_time: 6m
        alertname: LinkStale
        exp_alerts:
          - exp_labels: {severity: warning, job: links, instance: leaf1, port: p1, status: stale}
            exp_annotations:
              summary: "leaf1 p1 was in use, and gives no readings"
  - name: an exporter that stops
    interval: 1m
    input_series:
      - series: 'up{job="links", instance="leaf1"}'
        values: 1 1 0x20
      - series: 'link_exporter_build_info{job="links", instance="leaf1"}'
        values: 1 1 stale
    alert_rule_test:
      - eval_time: 3m
        alertname: LinkExporterDown
      - eval_time: 15m
        alertname: LinkExporterDown
        exp_alerts:
          - exp_labels: {severity: warning, job: links, instance: leaf1}
            exp_annotations:
              summary: "link-exporter on leaf1 does not answer"
  - name: an exporter that can neither read nor save
    interval: 1m
    input_series:
      - series: 'link_exporter_source_errors_total{job="links", instance="leaf1"}'
        values: 0+6x20
      - series: 'link_exporter_save_errors_total{job="links", instance="leaf1"}'
        values: 0x5 1x15
    alert_rule_test:
      - eval_time: 4m
        alertname: LinkExporterLosesHistory
      - eval_time: 4m
        alertname: LinkExporterCannotRead
      - eval_time: 15m
        alertname: LinkExporterCannotRead
        exp_alerts:
          - exp_labels: {severity: warning, job: links, instance: leaf1}
            exp_annotations:
              summary: "link-exporter on leaf1 cannot read its source; its page says why"
      - eval_time: 15m
        alertname: LinkExporterLosesHistory
        exp_alerts:
          - exp_labels: {severity: warning, job: links, instance: leaf1}
            exp_annotations:
              summary: "link-exporter on leaf1 cannot save its state, or found it damaged"
