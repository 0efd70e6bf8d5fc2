groups:
  - name: stillgreen
    rules:
      - alert: LaneInTrouble
        expr: stillgreen_lane_state{state=~"attention|missing"} == 1
        annotations:
          summary: "{{ $labels.lane }}: {{ $labels.state }}"
      - alert: FalseGreen
        # The governed gauge is also 0 when nothing is due, so this asks for a lane in trouble.
        expr: stillgreen_naive_healthy == 1 and on (job, instance) stillgreen_lane_state{state=~"attention|missing"} == 1
        for: 5m
      # Without this one, a server that is down would look like a quiet night.
      - alert: StillgreenUnheard
        expr: absent(stillgreen_governed_healthy)
        for: 5m
