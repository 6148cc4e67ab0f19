# The memory system. `gmem` is global memory, as the kernel's threads ask for it.
subject: nvidia.kernel

facts:
  dram.busy:
    doc: "DRAM, of its peak."
    unit: fraction
    counters:
      - gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed
      - dram__throughput.avg.pct_of_peak_sustained_elapsed
      - DRAM Throughput
      - SOL DRAM
      - SOL FB
    estimate: first_known(dram.busy_by_l2, dram.reads_by_l2) if dram.uncounted else unknown
  l2.busy:
    doc: "L2, of its peak."
    unit: fraction
    counters: [lts__throughput.avg.pct_of_peak_sustained_elapsed, L2 Cache Throughput, SOL L2 Cache, SOL L2]
  l1.busy_active:
    doc: "L1, of its peak while active."
    unit: fraction
    counters: [l1tex__throughput.avg.pct_of_peak_sustained_active, L1/TEX Cache Throughput, SOL L1/TEX Cache, SOL TEX]
  l1.data_busy:
    doc: "L1's data path, of its peak."
    unit: fraction
    optional: true
    counters: [l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed, "L1: Data Pipe Lsu Wavefronts"]
  memory.busy:
    doc: The busiest part of the memory system.
    unit: fraction
    optional: true
    counters: [gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed, Memory Throughput, "Memory [%]"]
  l1.hit_rate: {doc: L1 hit rate., unit: fraction, counters: [l1tex__t_sector_hit_rate.pct, L1/TEX Hit Rate, L1 Hit Rate]}
  l2.hit_rate: {doc: L2 hit rate., unit: fraction, counters: [lts__t_sector_hit_rate.pct, L2 Hit Rate]}
  l2.sectors: {doc: Sectors that L2 serves., unit: count, optional: true, counters: [lts__t_sectors.sum]}
  l2.compression:
    doc: Sectors that L2 could compress.
    unit: fraction
    optional: true
    counters: [lts__average_gcomp_input_sector_success_rate.pct, L2 Compression Success Rate]
  l2.compression_input:
    doc: Sectors offered for compression.
    unit: count
    optional: true
    counters: [lts__gcomp_input_sectors.sum]
  l2.fills:
    doc: Sectors that L2 reads from memory.
    unit: count
    optional: true
    counters: [lts__d_sectors_fill_sysmem.sum, lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum]
  l2.writes:
    doc: Sectors written to L2.
    unit: count
    optional: true
    counters: [lts__t_sectors_aperture_sysmem_op_write.sum, lts__t_sectors_srcunit_tex_op_write.sum]
  dram.read:
    doc: Bytes read from DRAM.
    unit: bytes
    counters: [dram__bytes_read.sum, dram__bytes_op_read.sum]
    estimate: 32 * l2.fills if dram.uncounted else unknown
  dram.written:
    doc: Bytes written to DRAM.
    unit: bytes
    counters: [dram__bytes_write.sum, dram__bytes_op_write.sum]
    optional: true # A report that has dram.read has this too, unless the chip cannot count it.
    estimate: l2.written if dram.uncounted and known(dram.busy_by_l2) else unknown

  gmem.load_requests:
    doc: Global load requests.
    unit: count
    counters: [l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum]
  gmem.load_sectors:
    doc: Global load sectors.
    unit: count
    counters: [l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum]
  gmem.store_requests:
    doc: Global store requests.
    unit: count
    counters: [l1tex__t_requests_pipe_lsu_mem_global_op_st.sum]
  gmem.store_sectors:
    doc: Global store sectors.
    unit: count
    counters: [l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum]
  gmem.atomic_sectors:
    doc: Sectors of atomics that return a value.
    unit: count
    counters: [l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum]
  gmem.reduction_sectors:
    doc: Sectors of atomics that return none.
    unit: count
    counters: [l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum]
  gmem.sectors:
    doc: Sectors that global accesses touch.
    unit: count
    optional: true
    counters: [memory_l2_theoretical_sectors_global, memory_l2_transactions_global, L2 Theoretical Sectors Global]
  gmem.sectors_ideal:
    doc: Sectors that coalesced accesses would touch.
    unit: count
    optional: true
    counters: [memory_l2_theoretical_sectors_global_ideal, memory_ideal_l2_transactions_global, L2 Theoretical Sectors Global Ideal]
  gmem.sectors_excess:
    doc: Sectors that coalescing would save.
    unit: count
    optional: true
    counters: [derived__memory_l2_theoretical_sectors_global_excessive, L2 Theoretical Sectors Global Excessive]
  gmem.load_used:
    doc: Share of each sector that loads use.
    unit: fraction
    optional: true
    counters: [smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct]
  gmem.load_bytes_used:
    doc: Bytes of each sector that loads use.
    unit: bytes
    optional: true
    counters: [smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.ratio]
  gmem.store_used:
    doc: Share of each sector that stores use.
    unit: fraction
    optional: true
    counters: [smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct]
  gmem.store_bytes_used:
    doc: Bytes of each sector that stores use.
    unit: bytes
    optional: true
    counters: [smsp__sass_average_data_bytes_per_sector_mem_global_op_st.ratio]
  gmem.lines:
    doc: Cache lines that global accesses touch.
    unit: count
    optional: true
    counters: [memory_l1_tag_requests_global]
  l1.set_accesses:
    doc: L1 set accesses of global loads.
    unit: count
    optional: true
    counters: [l1tex__t_set_accesses_pipe_lsu_mem_global_op_ld.sum]
  l1.set_conflicts:
    doc: L1 set conflicts of global loads.
    unit: count
    optional: true
    counters: [l1tex__t_set_conflicts_pipe_lsu_mem_global_op_ld.sum]

  local.load_sectors:
    doc: Local load sectors.
    unit: count
    counters: [l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum]
  local.store_sectors:
    doc: Local store sectors.
    unit: count
    counters: [l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum]
  local.sectors_touched:
    doc: Sectors that local accesses touch.
    unit: count
    optional: true
    counters: [memory_l2_theoretical_sectors_local, memory_l2_transactions_local, L2 Theoretical Sectors Local]
  local.loads:
    doc: Local loads.
    unit: count
    counters: [sass__inst_executed_local_loads, smsp__sass_inst_executed_op_local_ld.sum]
  local.stores:
    doc: Local stores.
    unit: count
    counters: [sass__inst_executed_local_stores, smsp__sass_inst_executed_op_local_st.sum]

  shared.loads:
    doc: Shared loads.
    unit: count
    counters: [sass__inst_executed_shared_loads, smsp__sass_inst_executed_op_shared_ld.sum]
  shared.stores:
    doc: Shared stores.
    unit: count
    counters: [sass__inst_executed_shared_stores, smsp__sass_inst_executed_op_shared_st.sum]
  shared.matrix_loads:
    doc: LDSM instructions, which `shared.loads` leaves out.
    unit: count
    optional: true
    counters: [smsp__inst_executed_op_ldsm.sum, smsp__sass_inst_executed_op_ldsm.sum, sm__sass_inst_executed_op_ldsm.sum]
  shared.matrix_stores: {doc: STSM instructions., unit: count, optional: true, counters: smsp__inst_executed_op_shared_stsm.sum}
  shared.atomics: {doc: Shared atomics., unit: count, counters: [smsp__inst_executed_op_shared_atom.sum]}
  shared.wavefronts:
    doc: Passes through shared memory.
    unit: count
    optional: true
    counters: [memory_l1_wavefronts_shared, memory_shared_transactions, L1 Wavefronts Shared]
  shared.wavefronts_ideal:
    doc: Passes that conflict-free access would need.
    unit: count
    optional: true
    counters: [memory_l1_wavefronts_shared_ideal, memory_ideal_shared_transactions, L1 Wavefronts Shared Ideal]
  shared.wavefronts_excess:
    doc: Passes that conflicts add.
    unit: count
    optional: true
    counters: [derived__memory_l1_wavefronts_shared_excessive, L1 Wavefronts Shared Excessive]
  shared.passes:
    doc: "Passes through shared memory, as L1 counts them."
    unit: count
    counters: [l1tex__data_pipe_lsu_wavefronts_mem_shared.sum]
  shared.load_passes:
    doc: Passes of shared loads.
    unit: count
    optional: true
    counters: [l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum]
  shared.store_passes:
    doc: Passes of shared stores.
    unit: count
    optional: true
    counters: [l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum]
  shared.load_conflicts:
    doc: Bank conflicts of shared loads.
    unit: count
    counters: [l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum]
  shared.store_conflicts:
    doc: Bank conflicts of shared stores.
    unit: count
    counters: [l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum]

  # ncu has no counters for these. A caller with other tools can supply them.
  tlb.miss_rate: {doc: Miss rate of the first TLB., unit: fraction, optional: true}
  dispatch.register_reads: {doc: Dispatch stalls that wait for a register port., unit: fraction, optional: true}
  dispatch.register_writes: {doc: Dispatch stalls that wait to write a result., unit: fraction, optional: true}
