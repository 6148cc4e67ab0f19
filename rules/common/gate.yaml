# What a diff reports, what its gate tolerates, and the spread that the gate weighs.

thresholds:
  diff.noise:
    doc: Two times, or two clock rates, that differ by less than this share count as unchanged. Reruns of one program differ about as much.
    unit: fraction
    value: 0.03
  diff.notable_share:
    doc: >-
      A diff's headline names a change only if the change is at least this share of the largest change. The value is just under a tenth,
      so that rounding cannot drop a change of exactly one tenth.
    unit: fraction
    value: 0.09
  diff.least_branch:
    doc: A branch with less than this share of its subject's time, in both runs, is left out of a diff as sampling noise.
    unit: fraction
    value: 0.01
  diff.clock_share:
    doc: Clocks are compared only for kernels with at least this share of the costliest kernel's time. Short kernels give noisy clock rates.
    unit: fraction
    value: 0.1
  diff.alike:
    doc: >-
      Two runs are compared by a period, such as a repeat, only if the kind's `alike` values differ by at most this share. Two loops with
      very different numbers of repeats may be different loops, such as layers and batches.
    unit: fraction
    value: 0.2
  gate.least_share:
    doc: A kernel or op with less than this share of the costliest subject's time is too noisy to fail the gate, whether it slows or vanishes.
    unit: fraction
    value: 0.01
  gate.same_work:
    doc: Launches whose threads, FLOPs or bytes add up to within this share did the same work. Padding changes those totals a little.
    unit: fraction
    value: 0.1
  gate.replacing:
    doc: New kernels count as replacing vanished kernels if the new kernels take this share of the vanished time. A fusion rarely gains more than 10x.
    unit: fraction
    value: 0.1
  gate.replacing_all:
    doc: >-
      Runs with no kernel in common may be unrelated. The first run must have more than this share of the second run's FLOPs,
      or without FLOPs, the second run must keep more than this share of the time.
    unit: fraction
    value: 0.5
  gate.absorbing:
    doc: A kernel has absorbed vanished kernels if it grew by this share of the vanished time. Smaller growth can be chance.
    unit: fraction
    value: 0.25
  gate.majority:
    doc: >-
      If more than this share of the kernels have fewer launches, more launches or smaller grids, the profile's length or the batch has changed.
      Tuning changes only a few kernels.
    unit: fraction
    value: 0.5
  gate.loop_launches:
    doc: A first run with fewer launches than this is no loop, so extra launches in the second run are a slowdown and not a longer profile.
    unit: count
    value: 3
  gate.sigmas:
    doc: The standard errors by which a time must grow to be a slowdown. Chance alone gives such growth in one comparison of 160.
    unit: ratio
    value: 2.5
  gate.most_samples:
    doc: Neighbouring steps and launches drift together with clocks and load, so no more than this many count as independent.
    unit: count
    value: 12
  gate.lone_sample:
    doc: A run's only step or launch may be an outlier, so its spread is taken to be this many times the other run's spread.
    unit: factor
    value: 4
  gate.usual_deviations:
    doc: Growth of up to this many of the first run's standard deviations lies within the first run's spread.
    unit: ratio
    value: 2
  gate.stray_share:
    doc: A mean may exceed the gate by this share if a few slow samples, or the drift of a small op, explain the excess.
    unit: fraction
    value: 0.05
  gate.left_out_noise:
    doc: Time that is not compared may grow by this share of a step. First steps and start-up vary far more than steady steps.
    unit: fraction
    value: 0.5

facts:
  spread.launch: {doc: The standard deviation of the times of a subject's repeats., label: Spread between launches, unit: ns, range: [0, 1e18], optional: true}
  spread.launch_fastest: {doc: The time of a subject's fastest repeat., label: Fastest launch, unit: ns, range: [0, 1e18], optional: true}
  spread.step: {doc: The standard deviation of a subject's time per steady step., label: Spread between steps, unit: ns, range: [0, 1e18], optional: true}
  spread.step_median: {doc: The median of a subject's time per steady step., label: Median step, unit: ns, range: [0, 1e18], optional: true}
  spread.step_fastest: {doc: The minimum of a subject's time per steady step., label: Fastest step, unit: ns, range: [0, 1e18], optional: true}
