# Counters are sums over the device. `FILE:COUNTER` is a counter as the pass in FILE.csv counted it.
subject: amd.kernel

labels:
  architecture: {doc: Architecture., counters: [gpu_arch, gpu_soc, Name]}
  model: {doc: The model as sysinfo or the table of agents names it., counters: [gpu_model, Product_Name]}

facts:
  device.id: {doc: The PCI device id., unit: count, optional: true, counters: [chip_id, gpu_chip_id, Device_Id]}
  device.cus: {doc: CUs., unit: count, optional: true, counters: [cu_per_gpu, numCU, Cu_Count]}
  device.dies: {doc: XCDs as reported., unit: count, optional: true, counters: [num_xcd, Num_Xcc]}
  device.warp_size: {doc: Work-items in a wave., unit: count, optional: true, counters: [wave_size, waveSize, Wave_Front_Size]}
  device.megahertz: {doc: The highest clock in MHz., unit: count, optional: true, counters: [max_sclk, sclk, Max_Engine_Clk_Fcompute]}
  device.unnamed: {doc: Whether the input says nothing of the device., label: Input names no GPU, unit: flag, optional: true}
  device.cycle_rate:
    doc: Summed cycles in a nanosecond of the longest kernel, where nothing describes the device.
    unit: ratio
    optional: true

  launch.threads: {doc: Work-items., unit: count, counters: [Grid_Size, grd]}
  launch.block: {doc: Work-items per workgroup., unit: count, counters: [Workgroup_Size, wgr]}
  launch.shared:
    doc: LDS per workgroup.
    unit: bytes
    optional: true
    counters: [LDS_Per_Workgroup, LDS_Block_Size, lds]
  launch.scratch:
    doc: Scratch per work-item.
    unit: bytes
    optional: true
    counters: [Scratch_Per_Workitem, Scratch_Size, scr]
  registers.vector: {doc: VGPRs., unit: count, optional: true, counters: [Arch_VGPR, VGPR_Count, vgpr]}
  registers.accumulator:
    doc: Accumulation VGPRs.
    unit: count
    optional: true
    counters: [Accum_VGPR, Accum_VGPR_Count]
  registers.scalar: {doc: SGPRs as rocprofv3 counts them., unit: count, optional: true, counters: [SGPR_Count]}

  cycles.summed: {doc: Active cycles summed over the XCDs., unit: cycles, counters: [GRBM_GUI_ACTIVE]}
  waves.run: {doc: Waves that ran., unit: count, optional: true, counters: [SQ_WAVES, SQ_WAVES_sum, Wavefronts]}
  wave.total: {doc: Wave time in quad-cycles., unit: count, counters: [SQ_WAVE_CYCLES]}
  wave.dependency: {doc: Waiting for a result., unit: count, counters: [SQ_WAIT_ANY]}
  wave.issue: {doc: Waiting to issue., unit: count, counters: [SQ_WAIT_INST_ANY]}
  wave.active: {doc: Executing., unit: count, counters: [SQ_ACTIVE_INST_ANY]}
  active.valu: {doc: Executing vector and matrix ops., unit: count, counters: [SQ_ACTIVE_INST_VALU]}
  active.scalar: {doc: Executing scalar ops., unit: count, counters: [SQ_ACTIVE_INST_SCA]}
  active.lds: {doc: Executing LDS ops., unit: count, counters: [SQ_ACTIVE_INST_LDS]}
  active.vmem: {doc: Executing buffer ops., unit: count, optional: true, counters: [SQ_ACTIVE_INST_VMEM]}
  active.flat: {doc: Executing flat memory ops., unit: count, optional: true, counters: [SQ_ACTIVE_INST_FLAT]}
  active.misc: {doc: Executing branches and messages., unit: count, optional: true, counters: [SQ_ACTIVE_INST_MISC]}
  active.export: {doc: Executing exports., unit: count, optional: true, counters: [SQ_ACTIVE_INST_EXP_GDS]}
  threads.cycles: {doc: Work-item cycles in the VALU., unit: count, counters: [SQ_THREAD_CYCLES_VALU]}
  matrix.cycles: {doc: MFMA busy cycles., unit: count, counters: [SQ_VALU_MFMA_BUSY_CYCLES]}
  address.cycles: {doc: Address unit busy cycles., unit: count, counters: [TA_TA_BUSY_sum]}
  shared.cycles: {doc: LDS busy cycles., unit: count, counters: [SQ_LDS_IDX_ACTIVE]}
  shared.conflicts: {doc: LDS conflict cycles., unit: count, counters: [SQ_LDS_BANK_CONFLICT]}
  shared.accesses: {doc: LDS instructions., unit: count, counters: [SQ_INSTS_LDS]}

  level.vmem:
    doc: Cycles summed over vector memory ops in flight.
    unit: count
    optional: true
    counters: ["SQ_INST_LEVEL_VMEM:SQ_ACCUM_PREV_HIRES", SQ_INST_LEVEL_VMEM_ACCUM, "SQ_INST_LEVEL_VMEM:SQ_INST_LEVEL_VMEM_ACCUM"]
  counted.vmem:
    doc: Vector memory ops in the pass of `level.vmem`.
    unit: count
    optional: true
    counters: ["SQ_INST_LEVEL_VMEM:SQ_INSTS_VMEM", SQ_INSTS_VMEM]
  level.lds:
    doc: Cycles summed over LDS ops in flight.
    unit: count
    optional: true
    counters: ["SQ_INST_LEVEL_LDS:SQ_ACCUM_PREV_HIRES", SQ_INST_LEVEL_LDS_ACCUM, "SQ_INST_LEVEL_LDS:SQ_INST_LEVEL_LDS_ACCUM"]
  counted.lds:
    doc: LDS ops in the pass of `level.lds`.
    unit: count
    optional: true
    counters: ["SQ_INST_LEVEL_LDS:SQ_INSTS_LDS", SQ_INSTS_LDS]
  level.smem:
    doc: Cycles summed over scalar memory ops in flight.
    unit: count
    optional: true
    counters: ["SQ_INST_LEVEL_SMEM:SQ_ACCUM_PREV_HIRES", SQ_INST_LEVEL_SMEM_ACCUM, "SQ_INST_LEVEL_SMEM:SQ_INST_LEVEL_SMEM_ACCUM"]
  counted.smem:
    doc: Scalar memory ops in the pass of `level.smem`.
    unit: count
    optional: true
    counters: ["SQ_INST_LEVEL_SMEM:SQ_INSTS_SMEM", SQ_INSTS_SMEM]
  level.fetch:
    doc: Cycles summed over instruction fetches in flight.
    unit: count
    optional: true
    counters: ["SQ_IFETCH_LEVEL:SQ_ACCUM_PREV_HIRES", SQ_IFETCH_LEVEL_ACCUM, "SQ_IFETCH_LEVEL:SQ_IFETCH_LEVEL_ACCUM"]
  counted.fetch:
    doc: Instruction fetches in the pass of `level.fetch`.
    unit: count
    optional: true
    counters: ["SQ_IFETCH_LEVEL:SQ_IFETCH", SQ_IFETCH]
  level.waves:
    doc: Cycles summed over waves in flight.
    unit: count
    optional: true
    counters: ["SQ_LEVEL_WAVES:SQ_ACCUM_PREV_HIRES", SQ_LEVEL_WAVES_ACCUM, "SQ_LEVEL_WAVES:SQ_LEVEL_WAVES_ACCUM"]
  counted.waves:
    doc: Summed cycles in the pass of `level.waves`.
    unit: count
    optional: true
    counters: ["SQ_LEVEL_WAVES:GRBM_GUI_ACTIVE", GRBM_GUI_ACTIVE]

  l1.accesses: {doc: Vector L1 accesses., unit: count, counters: [TCP_TOTAL_CACHE_ACCESSES_sum]}
  l1.reads_out: {doc: Reads passed to L2., unit: count, counters: [TCP_TCC_READ_REQ_sum]}
  l1.writes_out: {doc: Writes passed to L2., unit: count, counters: [TCP_TCC_WRITE_REQ_sum]}
  l1.atomics_out: {doc: Atomics with a result., unit: count, counters: [TCP_TCC_ATOMIC_WITH_RET_REQ_sum]}
  l1.reductions_out: {doc: Atomics without a result., unit: count, counters: [TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum]}
  l2.hits: {doc: L2 hits., unit: count, counters: [TCC_HIT_sum]}
  l2.misses: {doc: L2 misses., unit: count, counters: [TCC_MISS_sum]}
  fabric.reads:
    doc: Reads from the fabric.
    label: Read requests to the fabric
    unit: count
    counters: [TCC_EA0_RDREQ_sum, TCC_EA_RDREQ_sum]
  fabric.reads_32: {doc: Fabric reads of 32 bytes., unit: count, counters: [TCC_EA0_RDREQ_32B_sum, TCC_EA_RDREQ_32B_sum]}
  fabric.reads_local:
    doc: Fabric reads from local DRAM.
    unit: count
    optional: true
    counters: [TCC_EA0_RDREQ_DRAM_sum, TCC_EA_RDREQ_DRAM_sum]
  fabric.writes: {doc: Writes to the fabric., unit: count, counters: [TCC_EA0_WRREQ_sum, TCC_EA_WRREQ_sum]}
  fabric.writes_64: {doc: Fabric writes of 64 bytes., unit: count, counters: [TCC_EA0_WRREQ_64B_sum, TCC_EA_WRREQ_64B_sum]}
  fabric.bubbles: {doc: Reads of 128 bytes on gfx942., unit: count, optional: true, counters: [TCC_BUBBLE_sum]}
  fabric.reads_128:
    doc: Reads of 128 bytes on gfx950.
    unit: count
    optional: true
    counters: [TCC_EA0_RDREQ_128B_sum]
  icache.hits: {doc: Instruction cache hits., unit: count, optional: true, counters: [SQC_ICACHE_HITS]}
  icache.misses: {doc: Instruction cache misses., unit: count, optional: true, counters: [SQC_ICACHE_MISSES]}
  icache.pending:
    doc: Misses on a line already asked for.
    unit: count
    optional: true
    counters: [SQC_ICACHE_MISSES_DUPLICATE]

  full.registers:
    doc: Cycles in which VGPRs kept a workgroup out.
    unit: count
    optional: true
    counters: [SPI_RA_VGPR_SIMD_FULL_CSN]
  full.scalar:
    doc: Cycles in which SGPRs kept a workgroup out.
    unit: count
    optional: true
    counters: [SPI_RA_SGPR_SIMD_FULL_CSN]
  full.slots:
    doc: Cycles in which wave slots kept a workgroup out.
    unit: count
    optional: true
    counters: [SPI_RA_WAVE_SIMD_FULL_CSN]
  full.shared:
    doc: Cycles in which LDS kept a workgroup out.
    unit: count
    optional: true
    counters: [SPI_RA_LDS_CU_FULL_CSN]
  full.barriers:
    doc: Cycles in which barriers kept a workgroup out.
    unit: count
    optional: true
    counters: [SPI_RA_BAR_CU_FULL_CSN]
  full.workgroups:
    doc: Cycles in which the workgroup limit kept a workgroup out.
    unit: count
    optional: true
    counters: [SPI_RA_TGLIM_CU_FULL_CSN]

  mfma.f8: {doc: F8 MFMA work in 512 ops., unit: count, optional: true, counters: [SQ_INSTS_VALU_MFMA_MOPS_F8]}
  mfma.f4: {doc: F6 and F4 MFMA work in 512 ops., unit: count, optional: true, counters: [SQ_INSTS_VALU_MFMA_MOPS_F6F4]}
  mfma.tf32: {doc: XF32 MFMA work in 512 ops., unit: count, optional: true, counters: [SQ_INSTS_VALU_MFMA_MOPS_XF32]}
  mfma.i8: {doc: I8 MFMA work in 512 ops., unit: count, optional: true, counters: [SQ_INSTS_VALU_MFMA_MOPS_I8]}
  mfma.f16: {doc: F16 MFMA work in 512 ops., unit: count, optional: true, counters: [SQ_INSTS_VALU_MFMA_MOPS_F16]}
  mfma.bf16: {doc: BF16 MFMA work in 512 ops., unit: count, optional: true, counters: [SQ_INSTS_VALU_MFMA_MOPS_BF16]}
  mfma.f32: {doc: F32 MFMA work in 512 ops., unit: count, optional: true, counters: [SQ_INSTS_VALU_MFMA_MOPS_F32]}
  mfma.f64: {doc: F64 MFMA work in 512 ops., unit: count, optional: true, counters: [SQ_INSTS_VALU_MFMA_MOPS_F64]}
  valu.add_f16: {doc: F16 ADD instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_ADD_F16]}
  valu.mul_f16: {doc: F16 MUL instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_MUL_F16]}
  valu.trans_f16: {doc: F16 TRANS instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_TRANS_F16]}
  valu.fma_f16: {doc: F16 FMA instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_FMA_F16]}
  valu.add_f32: {doc: F32 ADD instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_ADD_F32]}
  valu.mul_f32: {doc: F32 MUL instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_MUL_F32]}
  valu.trans_f32: {doc: F32 TRANS instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_TRANS_F32]}
  valu.fma_f32: {doc: F32 FMA instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_FMA_F32]}
  valu.add_f64: {doc: F64 ADD instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_ADD_F64]}
  valu.mul_f64: {doc: F64 MUL instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_MUL_F64]}
  valu.trans_f64: {doc: F64 TRANS instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_TRANS_F64]}
  valu.fma_f64: {doc: F64 FMA instructions., unit: count, optional: true, counters: [SQ_INSTS_VALU_FMA_F64]}

  # The metrics that rocprof derives by itself. They stand in where their counters are absent.
  reported.read_kib: {doc: "KiB read through the fabric.", unit: count, optional: true, counters: [FETCH_SIZE, FetchSize]}
  reported.written_kib: {doc: "KiB written through the fabric.", unit: count, optional: true, counters: [WRITE_SIZE, WriteSize]}
  reported.conflicts: {doc: "LDS conflicts, in percent of the time; on RDNA, of the cycles of LDS.", unit: count, range: [0, 110], optional: true, counters: [LDSBankConflict]}
  reported.l2_hits: {doc: "The L2 hit rate in percent.", unit: count, range: [0, 110], optional: true, counters: [L2CacheHit]}
  reported.valu: {doc: "VALU use in percent.", unit: count, range: [0, 110], optional: true, counters: [VALUBusy]}
  reported.scalar: {doc: "SALU use in percent.", unit: count, range: [0, 110], optional: true, counters: [SALUBusy]}
  reported.matrix: {doc: "MFMA use in percent.", unit: count, range: [0, 110], optional: true, counters: [MfmaUtil]}
  reported.shared: {doc: "LDS use in percent.", unit: count, range: [0, 110], optional: true, counters: [LdsUtil]}
  reported.address: {doc: "The busiest address unit in percent.", unit: count, range: [0, 110], optional: true, counters: [MemUnitBusy]}
  reported.lanes: {doc: "Live lanes in percent.", unit: count, range: [0, 110], optional: true, counters: [VALUUtilization]}
  reported.occupancy: {doc: "Occupancy in percent.", unit: count, range: [0, 110], optional: true, counters: [OccupancyPercent]}
