# Each check lists every alert that is firing, so one that fires wrongly fails it too.

rule_files: [../../prometheus/strew-rules.yml]
evaluation_interval: 1m

tests:
  - name: a repair that goes well, beside a standby, is silent
    interval: 1m
    input_series:
      - {series: 'strew_choose_calls{instance="nn1"}', values: 0+9x240}
      - {series: 'fs_namesystem_blocks_total{instance="nn1"}', values: 900+0x240}
      - {series: 'strew_replicated_policy_active{instance="nn1"}', values: 1+0x240}
      - {series: 'strew_erasure_coded_policy_active{instance="nn1"}', values: 1+0x240}
      - {series: 'strew_blocks_at_risk{instance="nn1"}', values: 900-3x240}
      - {series: 'strew_blocks_unrepairable{instance="nn1"}', values: 0+0x240}
      - {series: 'strew_blocks_on_one_host{instance="nn1"}', values: 30-1x30 0+0x210}
      - {series: 'strew_repairs_done{instance="nn1"}', values: 0+3x240}
      - {series: 'strew_repairs_failed{instance="nn1"}', values: 0+1x240}
      - {series: 'strew_seconds_since_scan{instance="nn1"}', values: 5000+0x240}
      - {series: 'strew_last_scan_millis{instance="nn1"}', values: 3000000+0x240}
      - {series: 'strew_seconds_since_scan{instance="nn2"}', values: -1+0x240}
      - {series: 'strew_last_scan_millis{instance="nn2"}', values: 0+0x240}
      - {series: 'strew_mirror_rebuilds{instance="nn1"}', values: 0+5x240}
      - {series: 'strew_host_map_refused{instance="nn1"}', values: 0+0x240}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
      - expr: *firing
        eval_time: 3h
        exp_samples: []

  - name: a refused map alerts until it is mended
    interval: 1m
    input_series:
      - {series: 'strew_choose_calls{instance="nn1"}', values: 0+9x240}
      - {series: 'strew_host_map_refused{instance="nn1"}', values: 1+0x180 0+0x60}
      - {series: 'strew_unmapped_nodes{instance="nn1"}', values: 2+0x240}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="StrewHostMapRefused", instance="nn1"}', value: 1}
      - expr: *firing
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="StrewHostMapRefused", instance="nn1"}', value: 1}
          - {labels: '{alertname="StrewUnmappedNodes", instance="nn1"}', value: 1}
      - expr: *firing
        eval_time: 185m
        exp_samples:
          - {labels: '{alertname="StrewUnmappedNodes", instance="nn1"}', value: 1}

  - name: a NameNode that was switched back to stock, or started on it, alerts
    interval: 1m
    input_series:
      - {series: 'strew_choose_calls{instance="nn1"}', values: 0+9x240}
      - {series: 'strew_replicated_policy_active{instance="nn1"}', values: 1+0x30 0+0x210}
      - {series: 'strew_erasure_coded_policy_active{instance="nn1"}', values: 1+0x30 0+0x210}
      - {series: 'fs_namesystem_blocks_total{instance="nn1"}', values: 9+0x240}
      - {series: 'fs_namesystem_blocks_total{instance="nn2"}', values: 9+0x240}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="StrewNotLoaded", instance="nn2"}', value: 1}
      - expr: *firing
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="StrewNotLoaded", instance="nn2"}', value: 1}
          - {labels: '{alertname="StrewReplicatedPolicyOff", instance="nn1"}', value: 1}
          - {labels: '{alertname="StrewErasureCodedPolicyOff", instance="nn1"}', value: 1}

  - name: no metrics at all
    interval: 1m
    input_series:
      - {series: 'up{instance="nn1"}', values: 1+0x240}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="StrewMetricsAbsent"}', value: 1}

  - name: blocks that stay at risk
    interval: 1m
    input_series:
      - {series: 'strew_choose_calls{instance="nn1"}', values: 0+9x240}
      - {series: 'strew_blocks_at_risk{instance="nn1"}', values: 12+0x240}
      - {series: 'strew_blocks_unrepairable{instance="nn1"}', values: 12+0x240}
      - {series: 'strew_repairs_done{instance="nn1"}', values: 7+0x240}
      - {series: 'strew_blocks_on_one_host{instance="nn1"}', values: 1+0x240}
      - {series: 'strew_blocks_at_risk{instance="nn2"}', values: 12+0x240}
      - {series: 'strew_blocks_unrepairable{instance="nn2"}', values: 0+0x240}
      - {series: 'strew_repairs_done{instance="nn2"}', values: 7+0x240}
      - {series: 'strew_repairs_failed{instance="nn2"}', values: 0+1x240}
      - {series: 'strew_seconds_since_scan{instance="nn1"}', values: 0+60x240}
      - {series: 'strew_last_scan_millis{instance="nn1"}', values: 1000+0x240}
    promql_expr_test:
      - expr: *firing
        eval_time: 25m
        exp_samples: []
      - expr: *firing
        eval_time: 2h
        exp_samples:
          - {labels: '{alertname="StrewBlocksOnOneHost", instance="nn1"}', value: 1}
          - {labels: '{alertname="StrewBlocksUnrepairable", instance="nn1"}', value: 1}
          - {labels: '{alertname="StrewScanOverdue", instance="nn1"}', value: 1}
          - {labels: '{alertname="StrewRepairStalled", instance="nn2"}', value: 1}
          - {labels: '{alertname="StrewRepairsFailing", instance="nn2"}', value: 1}

  - name: a fault alerts at once, for ten minutes
    interval: 1m
    input_series:
      - {series: 'strew_choose_calls{instance="nn1"}', values: 0+9x240}
      - {series: 'strew_fallbacks{instance="nn1"}', values: 0+0x10 1+0x230}
      - {series: 'strew_repairer_faults{instance="nn1"}', values: 0+0x10 1+0x230}
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="StrewFallbacks", instance="nn1"}', value: 1}
          - {labels: '{alertname="StrewRepairerFaults", instance="nn1"}', value: 1}
      - expr: *firing
        eval_time: 25m
        exp_samples: []

  - name: a cluster that is short of room and unsteady
    interval: 1m
    input_series:
      - {series: 'strew_choose_calls{instance="nn1"}', values: 0+9x240}
      - {series: 'strew_gave_way_host{instance="nn1"}', values: 0+0x240}
      - {series: 'strew_gave_way_rack{instance="nn1"}', values: 0+1x240}
      - {series: 'strew_gave_way_zone{instance="nn1"}', values: 0+0x240}
      - {series: 'strew_gave_way_upgrade_domain{instance="nn1"}', values: 0+0x240}
      - {series: 'strew_short_full{instance="nn1"}', values: 0+0x240}
      - {series: 'strew_short_no_storage{instance="nn1"}', values: 0+1x240}
      - {series: 'strew_mirror_rebuilds{instance="nn1"}', values: 0+60x240}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="StrewShortOfRoom", instance="nn1"}', value: 1}
      - expr: *firing
        eval_time: 1h
        exp_samples:
          - {labels: '{alertname="StrewShortOfRoom", instance="nn1"}', value: 1}
          - {labels: '{alertname="StrewGivingWay", instance="nn1"}', value: 1}
          - {labels: '{alertname="StrewMirrorChurn", instance="nn1"}', value: 1}
