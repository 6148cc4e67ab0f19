# For a kernel whose counters were joined to a trace. A pack can add a kind of kernel, so this file names no kinds.

facts:
  traced.mean_ns:
    doc: The mean duration of the kernel's launches in the trace that its counters were joined to.
    label: Mean launch in the trace
    unit: ns
    optional: true

thresholds:
  traced.like_time:
    doc: >-
      A kernel's time in a counter report and in a trace may differ by less than this factor, since a kernel profiler locks the
      clocks and flushes the caches.
    unit: factor
    value: 1.25

notices:
  - id: joined.other_time
    code: low_confidence
    when: max(traced.mean_ns / duration_ns, duration_ns / traced.mean_ns) >= traced.like_time
    say: >-
      A launch takes {duration_ns} in the report and {traced.mean_ns} in the trace, so the counters may be of other sizes, clocks
      or caches.
    tests:
      - {facts: {duration_ns: 1000, traced.mean_ns: 1250}, fires: true, says: 1 us in the report and 1.25 us in the trace}
      - {facts: {duration_ns: 1000, traced.mean_ns: 800}, fires: true}
      - {facts: {duration_ns: 1000, traced.mean_ns: 1240}, fires: false}
      - {facts: {duration_ns: 1000, traced.mean_ns: 810}, fires: false}
      - {facts: {duration_ns: 1000}, fires: false}
