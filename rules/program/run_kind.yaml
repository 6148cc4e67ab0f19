# The kind, and how two runs are compared.
subject: program.run

kind:
  doc: One device in the trace of a whole program. In a job of several ranks, the device of the rank that sets the pace.
  run: true
  verdict: &verdict
    - {when: steps.named, say: "A step takes {step.time}, and the device is idle for {idle.share:.0%} of it."}
    - when: not first_known(steps.named, false)
      say: "The device is idle for {idle.share:.0%} of {steady.time}."
    - {when: share.unrecorded > notable, say: "Another {share.unrecorded:.0%} has no records."}
  summary: *verdict
  lanes:
    - {when: [site.name == late.rank, late.matters], say: "Late: the others wait for it"}
    - {when: [site.name == late.rank, name != late.rank], say: Sets the pace}
  must_match: [device, ranks, steps.found_by]
  blind_spots: [launches.are_lost, steps.mostly_warm_up, steps.lone, host.goes_on]
  compare:
    - per: step
      count: steps.compared
      time: steady.time
      parts: &parts [steady.compute, steady.communication, steady.copies, idle.loading, idle.compiling, idle.allocating,
              idle.transfers, idle.syncs, idle.host_work, idle.launching, idle.profiler, idle.collectives,
              idle.unrecorded, idle.between_kernels, idle.unexplained]
    # The repeats of a kernel may be layers, or a batch cut another way. Two runs with about as many repeats have the same loop.
    - {per: repeat, count: steps, time: steady.time, alike: steps.all, parts: *parts}
  units:
    compute: {load: share.compute, reach: 1}
  gains:
    waits: [wait.loading, wait.compiling, wait.allocating, wait.transfers, wait.syncs, wait.host_work, wait.launching,
            wait.between_kernels, wait.collectives, wait.imbalance]
    floor: device.busy
    elapsed: [duration_ns, steady.time]
    rates: device.busy
    time: steady.time

derive:
  launches.are_lost:
    doc: Whether the device's records end well before the host's.
    label: launches after the device's records end
    unit: flag
    value: launches.unrecorded > launches.many_lost
  host.goes_on:
    doc: Whether the host works on for longer than the device's whole window.
    label: the host's time after the device's last work
    unit: flag
    value: host.after > duration_ns
  steps.mostly_warm_up:
    doc: Whether the warm-up steps outnumber the steady steps.
    label: warm-up steps, where they are most of the steps
    unit: flag
    value: steps.warm_up > steps
