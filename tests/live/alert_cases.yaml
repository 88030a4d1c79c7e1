# For `promtool test rules`. Time starts at 0, so a timestamp of 0 that stays is growing stale.
rule_files: [../../etc/prometheus/alerts.yaml]
tests:
  - name: all is well
    interval: 1m
    input_series:
      - {series: 'fairhop_findings{site="a",check="c",severity="warning"}', values: 1x480}
      - {series: 'fairhop_leaks{site="a",certainty="confirmed"}', values: 1x300 0x180}
      - {series: 'fairhop_leaks{site="a",certainty="suspected"}', values: 5x480}
      - {series: 'fairhop_audit_complete{site="a"}', values: 1x420 0x60}
      - {series: 'fairhop_audit_timestamp_seconds{site="a"}', values: 0+60x480}
      - {series: 'fairhop_reaper_timestamp_seconds{site="a",instance="active"}', values: 0+60x480}
      - {series: 'fairhop_reaper_timestamp_seconds{site="a",instance="standby"}', values: 0x480}
      - {series: 'fairhop_reaper_subjects{site="a",state="escalated"}', values: 0x480}
      - {series: 'fairhop_facts_timestamp_seconds{site="a"}', values: 0+60x480}
      - {series: 'fairhop_facts_max_age_seconds{site="a"}', values: 600x480}
    promql_expr_test:
      - {expr: 'max_over_time(ALERTS{alertstate="firing"}[8h])', eval_time: 8h, exp_samples: []}
  - name: nothing is
    interval: 1m
    input_series:
      - {series: 'fairhop_findings{site="a",check="c",severity="critical"}', values: 1x480}
      - {series: 'fairhop_leaks{site="a",certainty="confirmed"}', values: 1x480}
      - {series: 'fairhop_audit_complete{site="a"}', values: 0x480}
      - {series: 'fairhop_audit_timestamp_seconds{site="a"}', values: 0x480}
      - {series: 'fairhop_reaper_timestamp_seconds{site="a"}', values: 0x480}
      - {series: 'fairhop_reaper_subjects{site="a",state="escalated"}', values: 2x480}
      - {series: 'fairhop_facts_timestamp_seconds{site="a"}', values: 0x480}
      - {series: 'fairhop_facts_max_age_seconds{site="a"}', values: 600x480}
      - {series: 'fairhop_facts_left_out{site="a",section="s"}', values: 1x480}
    promql_expr_test:
      - expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 8h
        exp_samples:
          - {labels: '{alertname="FairhopCriticalFinding"}', value: 1}
          - {labels: '{alertname="FairhopLeaksRemain"}', value: 1}
          - {labels: '{alertname="FairhopAuditIncomplete"}', value: 1}
          - {labels: '{alertname="FairhopAuditStale"}', value: 1}
          - {labels: '{alertname="FairhopReaperStalled"}', value: 1}
          - {labels: '{alertname="FairhopReaperEscalated"}', value: 1}
          - {labels: '{alertname="FairhopFactsStale"}', value: 1}
          - {labels: '{alertname="FairhopFactsLeftOut"}', value: 1}
  - name: no metrics arrive
    promql_expr_test:
      - expr: *firing
        eval_time: 4h
        exp_samples: [{labels: '{alertname="FairhopAuditAbsent"}', value: 1}]
