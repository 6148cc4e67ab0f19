subject: amd.kernel

branches:
  - {id: waves, label: Wave time, show: [busiest.name, busiest, clock, wave.agreement]}
  - {id: dependency, under: waves, label: "Dependency wait: for a result", value: waits.dependency}
  - {id: issue, under: waves, label: "Issue wait: for a turn to issue", value: waits.issue}
  - {id: active, under: waves, label: "Active: executing", value: wave.active / wave.states, show: [threads.live]}
  - id: bandwidth
    under: dependency
    keep: true
    label: Fabric traffic, of HBM's peak
    value: dram.busy
    unit: fraction
    show: [dram.bytes]
  - {id: one_way, under: dependency, keep: true, label: Fabric traffic in one direction, when: [known(dram.read) != known(dram.written), not known(dram.busy)], show: [dram.read, dram.written, dram.least]}
  - {id: caches, under: dependency, keep: true, label: Caches, show: [l1.hit_rate, l2.hit_rate, icache.hit_rate]}
  - {id: latency, under: dependency, label: Mean latency, show: [latency.vmem, latency.lds, latency.smem, latency.fetch]}
  - id: occupancy
    under: dependency
    keep: true
    label: Occupancy
    show: [occupancy, occupancy.limiter, limited.registers, limited.shared, launch.registers, launch.block, launch.grid]
  - id: pipes
    under: issue
    keep: true
    label: Pipes, of their peak
    show: [matrix.busy, valu.busy, scalar.busy, shared.busy, address.busy]
  - id: conflicts
    under: issue
    keep: true
    label: LDS bank conflicts
    when: first_known(shared.conflicts, reported.conflicts) > 0
    show: [shared.excess, shared.conflict_rate, shared.per_instruction, shared.reported]
  - {id: active.valu, under: active, label: Vector and matrix, value: active.valu / active.total}
  - {id: active.scalar, under: active, label: Scalar, value: active.scalar / active.total}
  - {id: active.lds, under: active, label: LDS, value: active.lds / active.total}
  - {id: active.memory, under: active, label: Memory, value: "sum_known(active.vmem, active.flat) / active.total"}
  - {id: active.misc, under: active, label: Branches and the rest, value: "sum_known(active.misc, active.export) / active.total"}
