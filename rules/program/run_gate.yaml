# What a gate needs of a run besides its time.
subject: program.run

facts:
  host.before:
    doc: The time for which the host's ops and ranges run before the first work of any device, where no steps are named.
    label: Host's time before the device's
    unit: ns
    optional: true

  # Of a site of kind `rank`
  rank.step: {doc: A rank's mean steady step., unit: ns, optional: true}

derive:
  gate.left_out:
    doc: The time outside the steady steps, less what the warm-up steps would take at the steady pace.
    label: the warm-up and the time after the steady work
    unit: ns
    value: duration_ns - steady.time - first_known(steps.warm_up * steady.time / steps, 0) + first_known(host.after, 0)
  gate.lead_in: {doc: The host's time before the compared window., label: the host's time before the device's first work, unit: ns, value: host.before}
  gate.devices: {doc: The ranks that share the work., label: Ranks in the job, unit: count, value: ranks.in_job}
  gate.platform: {doc: "The GPU runtime, which tells two vendors' chips apart where a trace does not name its device.", label: Platform, unit: text, value: platform}
  gate.in_lockstep:
    doc: Whether the ranks synchronise in every step, so that all ranks have the same step time.
    unit: flag
    value: known(late.rank) and first_known(steps.warm_up > 0, false)
  gate.is_unsteady: {doc: "Whether most steps were left out for being slow, so that the remaining steps may be unusually fast.", unit: flag, value: steps.mostly_warm_up}
  steps.lone:
    doc: Whether the trace has a single step, so that the time between steps is unknown.
    label: the time between steps, in a trace of a single step
    unit: flag
    value: steps.all == 1
