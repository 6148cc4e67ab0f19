# The device and the launch.
subject: nvidia.kernel

facts:
  cc.major:
    doc: "Compute capability, before the point."
    unit: count
    optional: true
    counters: [device__attribute_compute_capability_major]
  cc.minor:
    doc: "Compute capability, after the point."
    unit: count
    optional: true
    counters: [device__attribute_compute_capability_minor]
  device.sms:
    doc: SMs.
    unit: count
    optional: true
    counters: [launch__sm_count, device__attribute_multiprocessor_count, "# SMs"]
  device.schedulers:
    doc: Schedulers per SM.
    unit: count
    optional: true
    counters: [device__attribute_num_schedulers_per_multiprocessor]
  device.max_warps:
    doc: Warps that an SM can hold.
    unit: count
    optional: true
    counters: [device__attribute_max_warps_per_multiprocessor]
  device.registers:
    doc: Registers per SM.
    unit: count
    optional: true
    counters: [device__attribute_max_registers_per_multiprocessor]
  device.shared:
    doc: Shared memory per SM.
    unit: bytes
    optional: true
    counters: [device__attribute_max_shared_memory_per_multiprocessor]
  device.l2: {doc: Size of L2., unit: bytes, optional: true, counters: device__attribute_l2_cache_size}
  device.bus_bits:
    doc: Width of the DRAM bus.
    unit: count
    optional: true
    counters: [device__attribute_global_memory_bus_width]
  device.fp64_ratio:
    doc: The fp32 rate over the fp64 rate, as the driver states it.
    unit: count
    optional: true
    counters: [device__attribute_single_to_double_precision_perf_ratio]
  device.integrated:
    doc: Whether the GPU shares the CPU's memory.
    unit: flag
    optional: true
    counters: [device__attribute_integrated]
  clock: {doc: SM clock., unit: hz, optional: true, counters: [gpc__cycles_elapsed.avg.per_second, SM Frequency]}
  dram.clock:
    doc: DRAM clock.
    unit: hz
    optional: true
    counters: [dram__cycles_elapsed.avg.per_second, DRAM Frequency, Memory Frequency]
  cycles: {doc: Elapsed cycles., unit: cycles, counters: [gpc__cycles_elapsed.max, Elapsed Cycles]}
  sm.cycles:
    doc: Cycles in which the average SM held a warp.
    unit: cycles
    counters: [sm__cycles_active.avg, SM Active Cycles]
  sm.work_least: {doc: The issue rate of the SM with least work., unit: fraction, optional: true, counters: sm__inst_executed.min.pct_of_peak_sustained_elapsed}
  sm.work_mean: {doc: The issue rate of the average SM., unit: fraction, optional: true, counters: sm__inst_executed.avg.pct_of_peak_sustained_elapsed}
  sm.work_most: {doc: The issue rate of the SM with most work., unit: fraction, optional: true, counters: sm__inst_executed.max.pct_of_peak_sustained_elapsed}
  sm.cycles_least: {doc: Cycles in which the idlest SM held a warp., unit: cycles, optional: true, counters: sm__cycles_active.min}

  launch.grid: {doc: Blocks., label: Blocks in the grid, unit: count, counters: [launch__grid_size, Grid Size]}
  launch.grid_x: {doc: Width of the grid., unit: count, optional: true, counters: [launch__grid_dim_x]}
  launch.grid_y: {doc: Height of the grid., unit: count, optional: true, counters: [launch__grid_dim_y]}
  launch.block: {doc: Threads per block., unit: count, counters: [launch__block_size, Block Size]}
  launch.block_x: {doc: Width of a block., unit: count, optional: true, counters: [launch__block_dim_x]}
  launch.block_y: {doc: Height of a block., unit: count, optional: true, counters: [launch__block_dim_y]}
  launch.waves:
    doc: Times that the grid fills the GPU.
    label: Waves of blocks
    unit: ratio
    counters: [launch__waves_per_multiprocessor, Waves Per SM]
  launch.registers:
    doc: Registers per thread.
    unit: count
    counters: [launch__registers_per_thread, Registers Per Thread]
  launch.shared_static:
    doc: Static shared memory per block.
    unit: bytes
    counters: [launch__shared_mem_per_block_static, Static Shared Memory Per Block]
  launch.shared_dynamic:
    doc: Dynamic shared memory per block.
    unit: bytes
    counters: [launch__shared_mem_per_block_dynamic, Dynamic Shared Memory Per Block]
  launch.shared_driver:
    doc: Shared memory per block that the driver takes.
    unit: bytes
    optional: true
    counters: [launch__shared_mem_per_block_driver, Driver Shared Memory Per Block]
  launch.carve_out:
    doc: Shared memory set aside on each SM.
    label: Shared-memory carve-out per SM
    unit: bytes
    optional: true
    counters: launch__shared_mem_config_size

  limit.registers:
    doc: Blocks per SM that registers allow.
    unit: count
    counters: [launch__occupancy_limit_registers, Block Limit Registers]
  limit.shared:
    doc: Blocks per SM that shared memory allows.
    unit: count
    counters: [launch__occupancy_limit_shared_mem, Block Limit Shared Mem]
  limit.warps:
    doc: Blocks per SM that warp slots allow.
    unit: count
    counters: [launch__occupancy_limit_warps, Block Limit Warps]
  limit.blocks:
    doc: Blocks that an SM can hold.
    unit: count
    counters: [launch__occupancy_limit_blocks, Block Limit SM]
  limit.barriers:
    doc: Blocks per SM that barriers allow.
    unit: count
    optional: true
    counters: [launch__occupancy_limit_barriers, Block Limit Barriers]
  warps.theoretical:
    doc: Theoretical warps per SM.
    unit: ratio
    counters: [sm__maximum_warps_avg_per_active_cycle, Theoretical Active Warps per SM]
  warps.achieved:
    doc: Achieved warps per SM.
    unit: ratio
    counters: [sm__warps_active.avg.per_cycle_active, Achieved Active Warps Per SM]
    estimate: occupancy.reported * warps.max
  occupancy.reported:
    doc: Achieved occupancy.
    unit: fraction
    optional: true
    counters: [sm__warps_active.avg.pct_of_peak_sustained_active, Achieved Occupancy]
