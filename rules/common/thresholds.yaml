# The numbers that every family shares. Each family has its own in its folder.

thresholds:
  ranking.default_stake:
    doc: The share of time by which a finding without an estimate ranks. It is shown, but below any worthwhile fix.
    unit: fraction
    value: 0.06
  ranking.minor_stake:
    doc: A fix that saves less of the time is folded away and left out of the plan, since runs differ by nearly as much.
    unit: fraction
    value: 0.05
  ranking.roof_stake: {doc: Only a fix that saves more of the time ranks above a roof., unit: fraction, value: 0.1}
  reachable: {doc: The share of its peak that a unit rarely passes., unit: fraction, value: 0.9}
  peak.slack: {doc: "Counters are noisy, so a load can pass its peak by up to this factor.", unit: factor, value: 1.1}
  worthwhile:
    doc: The speedup from which a cause explains its symptoms. A kernel at its roof has less to gain.
    unit: factor
    value: 1.15

assumptions:
  fix.achieved:
    doc: The part of the modelled saving that a real change achieves.
    unit: fraction
    low: 0.7
    likely: 1
    high: 1
    source: The low end is that of a measured fix that left some waste and achieved 71%, in the repository LeRatonLaveurSolitaire/A5_TP_conway.
  fix.overlap:
    doc: The part of the busiest unit's idle time that goes too, when a fix removes work.
    unit: fraction
    low: 0
    likely: 0
    high: 0.5
    source: An estimate. Less work can also mean less waiting for it.
  hiding.part:
    doc: The part of a wait that more work in flight hides.
    unit: fraction
    low: 0.1
    likely: 0.5
    high: 0.75
    source: Twice the work in flight halves a wait, and four times leaves a quarter. The low end is an estimate.
