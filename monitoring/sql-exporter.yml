# pg_purse's metrics for prometheus-sql-exporter. Install it as /etc/prometheus-sql-exporter.yml, and put your
# database, and a role with 'monitor' access, in the one connection line.
#
# The exporter names each metric sql_<name> and puts the value's column in the label "col". Every query returns at
# least one row, because the exporter takes an empty result for a failure and keeps showing the last one.
#
# The SQL edition counts neither calls nor waiting connections, so there those are zeros.
jobs:
  - name: purse
    interval: 15s
    connections: &database
      - 'postgres://purse_monitor@127.0.0.1:5432/postgres?sslmode=disable'
    queries:
      # One row per verb and status. The zeros matter: a rate misses the first jump of a series that is new.
      - name: purse_calls
        help: Calls by verb and status since the statistics were last reset
        labels: [verb, status]
        values: [calls, replays]
        query: |
          SELECT verb, status::text, coalesce(calls, 0) AS calls, coalesce(replays, 0) AS replays
          FROM unnest('{place_order, place_orders, credit_wallet, refund_order, hold_order, capture_order,
                        void_order, transfer_funds, grant_credit, revoke_credit, finish_order, pay_order,
                        refund_payment, renew_hold, bill_usage, redate_credit, redate_category, set_allowance,
                        adjust_wallet, lock_wallet, acquire_lease}'::text[]) AS verb
          CROSS JOIN unnest('{ok, busy}'::purse.status[]) AS status
          FULL JOIN (SELECT * FROM purse.stats WHERE EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_purse')) AS stats
            USING (verb, status)

      # Totals only: a user id would be a label without bound. purse.contention names the wallets.
      - name: purse_wallets
        help: Wallets that are hot, and connections that are waiting for a wallet
        values: [hot, waiting]
        query: |
          SELECT count(*) FILTER (WHERE hot) AS hot, coalesce(sum(waiting), 0) AS waiting FROM purse.contention

      - name: purse_leases
        help: Names that are leased
        values: [held]
        query: SELECT count(*) AS held FROM purse.leases

      # At most 21 rows: the 20 consumers that are furthest behind, and one without a name that is always zero.
      - name: purse_outbox
        help: Unacknowledged events per consumer, and the age of the oldest
        labels: [consumer]
        values: [backlog, oldest_seconds]
        query: |
          (SELECT consumer, backlog, coalesce(extract(epoch FROM now() - oldest_at), 0) AS oldest_seconds
           FROM purse.consumers ORDER BY oldest_at LIMIT 20)
          UNION ALL SELECT '', 0, 0

  - name: purse_installation
    interval: 5m
    connections: *database
    queries:
      - name: purse_doctor
        help: Rows of purse.doctor() by severity
        labels: [severity]
        values: [problems]
        query: |
          SELECT severity, count(problem) AS problems
          FROM unnest('{critical, warning, notice}'::text[]) AS severity
          LEFT JOIN purse.doctor() USING (severity) GROUP BY severity

  # This reads the whole journal, so it has a schedule of its own. A standby can take it.
  - name: purse_books
    interval: 1h
    connections: *database
    queries:
      - name: purse_reconcile
        help: Problems that the last reconciliation found, and when it ran
        values: [problems, ran_at]
        query: SELECT count(*) AS problems, extract(epoch FROM now()) AS ran_at FROM purse.reconcile()
