# Prometheus alert rules for the metrics of sql-exporter.yml. docs/operations.md has a section for each alert.
groups:
  - name: pg_purse
    rules:
      - alert: PurseWalletHot
        expr: sql_purse_wallets{col="hot"} > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value }} hot wallet(s) in {{ $labels.database }}'
          query: SELECT * FROM purse.contention WHERE hot

      - alert: PurseBusyShareHigh
        expr: |
          sum without (verb, status) (rate(sql_purse_calls{col="calls", status="busy"}[5m]))
            / sum without (verb, status) (rate(sql_purse_calls{col="calls"}[5m])) > 0.01
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: '{{ $value | humanizePercentage }} of calls in {{ $labels.database }} get busy'
          query: SELECT * FROM purse.contention ORDER BY busy DESC LIMIT 10

      - alert: PurseReconciliationFailed
        expr: sql_purse_reconcile{col="problems"} > 0
        labels:
          severity: critical
        annotations:
          summary: 'The books of {{ $labels.database }} have {{ $value }} problem(s)'
          query: SELECT * FROM purse.reconcile()

      - alert: PurseOutboxBacklog
        expr: sql_purse_outbox{col="oldest_seconds"} > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'Consumer {{ $labels.consumer }} is {{ $value | humanizeDuration }} behind'
          query: SELECT * FROM purse.consumers

      # The alert takes its severity from the metric. The delay lets purse.maintain() clear a wave of expiries.
      - alert: PurseDoctor
        expr: sql_purse_doctor{severity!="notice"} > 0
        for: 30m
        annotations:
          summary: 'purse.doctor() has {{ $value }} {{ $labels.severity }} row(s) in {{ $labels.database }}'
          query: SELECT * FROM purse.doctor()

      # The exporter goes on showing a failing query's last result, which would keep the alerts above quiet.
      - alert: PurseMonitoringBroken
        expr: |
          sql_exporter_last_scrape_failed{sql_job=~"purse.*"} > 0
            or time() - sql_purse_reconcile{col="ran_at"} > 3 * 3600
            or absent(sql_purse_wallets)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The metrics of pg_purse are missing or stale
