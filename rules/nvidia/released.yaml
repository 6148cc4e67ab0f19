# Names that no built-in rule reads. They are kept for the packs that do.
subject: nvidia.kernel

aliases:
  gain.balance: nvidia.imbalance
  gain.coalescing: nvidia.uncoalesced
  gain.fast_math: nvidia.slow_math
  gain.feeding: nvidia.underfed
  gain.fewer_atomics: nvidia.atomics
  gain.fewer_barriers: nvidia.barriers
  gain.fewer_fences: nvidia.fences
  gain.fewer_shared_atomics: nvidia.shared_atomics
  gain.full_grid: nvidia.small_grid
  gain.full_warps: nvidia.divergence
  gain.larger_blocks: nvidia.small_blocks
  gain.more_ilp: nvidia.dependencies
  gain.more_loads: nvidia.memory_latency
  gain.no_conflicts: nvidia.bank_conflicts
  gain.no_spills: nvidia.spills
  gain.no_tail: nvidia.tail_wave
  gain.one_more_block: nvidia.low_occupancy
  gain.register_tiles: nvidia.register_tiles
  gain.shared_tiles: nvidia.shared_tiles
  gain.single: nvidia.fp64
  gain.smaller_code: nvidia.instruction_fetch
  gain.tensor: nvidia.tensor_unused
  gain.wide_global: nvidia.wide_global
  gain.wide_shared: nvidia.wide_shared

derive:
  outside.busy: {doc: The busier of L2 and DRAM., unit: fraction, value: "max(l2.busy, dram.busy)"}
  inside.busy: {doc: The busiest unit inside the SM., unit: fraction, value: "max(compute.busy, l1.busy)"}
  gain.exact:
    doc: The best gain from removing waste. A new rule uses `explained_by`.
    unit: factor
    value: max_known(1, gain.coalescing, gain.no_conflicts, gain.no_spills, gain.full_warps,
      gain.shared_tiles if gmem.reread else 1, gain.register_tiles if shared.reread else 1)
  explained.loads:
    doc: Whether wasted traffic is the likelier reason for slow loads. A new rule uses `explained_by`.
    unit: flag
    value: max_known(1, gain.coalescing, gain.no_spills, gain.shared_tiles if gmem.reread else 1) >= worthwhile
  unexplained:
    doc: Whether neither a roof nor waste accounts for the kernel's time. A new rule uses `explained_by`.
    unit: flag
    value: gain.exact < worthwhile and below_roofs
