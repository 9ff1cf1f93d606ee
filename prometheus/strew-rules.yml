# Alerts for NameNodes that run Strew, scraped at /prom (hadoop.prometheus.endpoint.enabled).
# Add this file to rule_files in prometheus.yml.

groups:
  - name: strew
    rules:
      - alert: StrewBlocksOnOneHost
        expr: strew_blocks_on_one_host > 0
        for: 1h
        labels: {severity: critical}
        annotations:
          summary: One host's failure would make blocks unreadable
          description: Run strew status. Stop no host that strew can-stop refuses until they are repaired.

      - alert: StrewBlocksUnrepairable
        expr: strew_blocks_unrepairable > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Blocks at risk have no better place
          description: Run strew status, which says what they need, such as another host with room.

      - alert: StrewRepairStalled
        expr: strew_blocks_at_risk - strew_blocks_unrepairable > 0 and increase(strew_repairs_done[30m]) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Blocks are at risk, and none is being repaired
          description: >-
            Run strew status. The repairer gives way to HDFS's own copying, and leaves hosts alone while
            strew.verify is racks.

      # The age is -1 on a standby, so this is about the active NameNode only.
      - alert: StrewScanOverdue
        expr: strew_seconds_since_scan > 3600 + 2 * strew_last_scan_millis / 1000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The counts of blocks at risk are out of date
          description: Look for "Strew failed" in the NameNode's log.

      # If this Prometheus also watches clusters that do not use Strew, add a selector to the first metric.
      - alert: StrewNotLoaded
        expr: fs_namesystem_blocks_total unless on (job, instance) strew_choose_calls
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: This NameNode started without Strew
          description: Check dfs.block.replicator.classname and dfs.block.placement.ec.classname in its site files.

      - alert: StrewMetricsAbsent
        expr: absent(strew_choose_calls)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No NameNode reports Strew's metrics
          description: Check the class keys, hadoop.prometheus.endpoint.enabled and the scrape of /prom.

      - alert: StrewReplicatedPolicyOff
        expr: strew_replicated_policy_active == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: This NameNode places replicas without Strew
          description: Name one of its policies in dfs.block.replicator.classname, and reconfigure or restart.

      - alert: StrewErasureCodedPolicyOff
        expr: strew_erasure_coded_policy_active == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: This NameNode places erasure-coded pieces without Strew
          description: Name strew.ErasureCodedPolicy in dfs.block.placement.ec.classname, and reconfigure or restart.

      - alert: StrewHostMapRefused
        expr: strew_host_map_refused > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The host map in use is not the one on disk, which may stop the next start
          description: Mend the file. strew status gives the cause.

      - alert: StrewUnmappedNodes
        expr: strew_unmapped_nodes > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Replicas may share a host unseen
          description: Add the nodes to the host map. strew status --nodes lists them without a host.

      - alert: StrewFallbacks
        expr: increase(strew_fallbacks[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Strew failed in a placement call
          description: Keep the "Strew failed" line and its stack from the NameNode's log for a bug report.

      - alert: StrewRepairerFaults
        expr: increase(strew_repairer_faults[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Strew failed while repairing
          description: Keep the "Strew failed" line and its stack from the NameNode's log for a bug report.

      - alert: StrewRepairsFailing
        expr: increase(strew_repairs_failed[30m]) > increase(strew_repairs_done[30m])
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Most of the repairer's copies do not arrive
          description: Look for failed transfers in the DataNodes' logs.

      - alert: StrewGivingWay
        expr: >-
          rate(strew_gave_way_host[10m]) + rate(strew_gave_way_rack[10m]) + rate(strew_gave_way_zone[10m]) +
          rate(strew_gave_way_upgrade_domain[10m]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: New blocks are less safe than they could be
          description: Look for a host, rack or zone that is full, stale or in maintenance.

      - alert: StrewShortOfRoom
        expr: rate(strew_short_full[10m]) + rate(strew_short_no_storage[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Blocks get too few replicas
          description: Add room, or change the storage policy.

      - alert: StrewMirrorChurn
        expr: rate(strew_mirror_rebuilds[10m]) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Nodes or disks keep coming and going
          description: Find them in the NameNode's log.
