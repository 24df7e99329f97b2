# Alert rules for link-exporter. Name this file under rule_files in prometheus.yml.
groups:
  - name: link-health
    rules:
      # The score falls at once and climbs back slowly, so these need no `for`.
      - alert: LinkNeedsRepair
        expr: |
          (min without (lane) (link_health_score) < 50)
          * on (job, instance, port) group_left (cause, check, lane, remedy) link_health_cause
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }} scores {{ $value }}: {{ $labels.cause }}, by {{ $labels.check }}"
          description: "{{ $labels.remedy }}"
      - alert: LinkNeedsMaintenance
        expr: |
          (min without (lane) (link_health_score) >= 50 < 70)
          * on (job, instance, port) group_left (cause, check, lane, remedy) link_health_cause
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }} scores {{ $value }}: {{ $labels.cause }}, by {{ $labels.check }}"
          description: "{{ $labels.remedy }}"
      - alert: LinkNearsItsLimit
        expr: link_health_time_left_seconds > 0 < 2 * 86400
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }}: {{ $labels.quantity }} will reach its limit within two days"
      - alert: LinkStale
        expr: link_health_status{status="stale"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.port }} was in use, and gives no readings"
      - alert: LinkExporterDown
        expr: up == 0 and on (job, instance) last_over_time(link_exporter_build_info[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "link-exporter on {{ $labels.instance }} does not answer"
      - alert: LinkExporterCannotRead
        expr: |
          increase(link_exporter_source_errors_total[5m]) > 0
          or sum without (port) (increase(link_exporter_port_errors_total[5m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "link-exporter on {{ $labels.instance }} cannot read its source; its page says why"
      - alert: LinkExporterLosesHistory
        expr: increase(link_exporter_save_errors_total[15m]) > 0 or link_exporter_state_damaged == 1
        labels:
          severity: warning
        annotations:
          summary: "link-exporter on {{ $labels.instance }} cannot save its state, or found it damaged"
