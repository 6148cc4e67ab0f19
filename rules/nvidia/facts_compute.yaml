# Instructions and pipes. A unit's `busy` is its share of peak over the whole launch.
subject: nvidia.kernel

counter_sets:
  products:
    spellings:
      - sm__ops_path_tensor_src_{}_sparsity_off.avg.pct_of_peak_sustained_elapsed
      - sm__ops_path_tensor_op_hmma_src_{}_sparsity_off.avg.pct_of_peak_sustained_elapsed
  sparse_products:
    spellings:
      - sm__ops_path_tensor_src_{}_sparsity_on.avg.pct_of_peak_sustained_elapsed
      - sm__ops_path_tensor_op_hmma_src_{}_sparsity_on.avg.pct_of_peak_sustained_elapsed
  # These keep their spelling on the chips whose wider products take op_hmma.
  narrow_products:
    spellings:
      - sm__ops_path_tensor_src_{}.avg.pct_of_peak_sustained_elapsed

facts:
  ipc:
    doc: Instructions per active cycle.
    label: Executed IPC
    unit: ratio
    counters: [sm__inst_executed.avg.per_cycle_active, Executed Ipc Active]
    estimate: schedulers * first_known(issue.active, issue.per_cycle)
  issue.active:
    doc: Active cycles in which a scheduler issued.
    unit: fraction
    optional: true
    counters: [smsp__issue_active.avg.pct_of_peak_sustained_active, One or More Eligible]
  issue.per_cycle:
    doc: Warps that a scheduler issues per active cycle.
    unit: ratio
    optional: true
    counters: [smsp__issue_active.avg.per_cycle_active, Issued Warp Per Scheduler]
  ipc.issued:
    doc: Issued IPC.
    unit: ratio
    optional: true
    counters: [sm__inst_issued.avg.per_cycle_active, Issued Ipc Active]
  instructions: {doc: Warp instructions., unit: count, counters: [smsp__inst_executed.sum, Executed Instructions, inst_executed, Instructions Executed]}
  threads.live:
    doc: Live threads per instruction.
    label: Active threads per warp
    unit: ratio
    range: [0, 32.5]
    counters: [smsp__thread_inst_executed_pred_on_per_inst_executed.ratio, Avg. Not Predicated Off Threads Per Warp]
  threads.executed:
    doc: Thread instructions whose predicate is true.
    unit: count
    optional: true
    counters: [thread_inst_executed_true, Predicated-On Thread Instructions Executed]
  branches.uniform:
    doc: Branches that a whole warp takes together.
    label: Branches a warp takes together
    unit: fraction
    optional: true
    counters: [smsp__sass_average_branch_targets_threads_uniform.pct, Branch Efficiency]
  sm.busy:
    doc: The busiest part of the SM.
    label: Busiest part of the SM, of peak
    unit: fraction
    counters: [sm__throughput.avg.pct_of_peak_sustained_elapsed, Compute (SM) Throughput, "Compute (SM) [%]", "SM [%]"]
  issue.reported:
    doc: Issue slots in use.
    unit: fraction
    optional: true
    counters: [sm__issue_active.avg.pct_of_peak_sustained_elapsed, "SM: Issue Active"]
  pipe.alu:
    doc: Integer and logic pipe.
    label: Integer and logic pipe busy
    unit: fraction
    counters: [sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_elapsed, "SM: Pipe Alu Cycles Active"]
  pipe.fma:
    doc: FMA pipe.
    label: FMA pipe busy
    unit: fraction
    counters: [sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed, "SM: Pipe Fma Cycles Active"]
  pipe.fp64:
    doc: fp64 pipe.
    label: fp64 pipe busy
    unit: fraction
    counters: [sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed, "SM: Pipe Fp64 Cycles Active"]
  pipe.fp16:
    doc: fp16 pipe.
    label: fp16 pipe busy
    unit: fraction
    optional: true
    counters:
      - sm__inst_executed_pipe_fp16.avg.pct_of_peak_sustained_elapsed
      - sm__inst_executed_pipe_fp16.avg.pct_of_peak_sustained_active
      - sm__inst_executed_pipe_fma_type_fp16.avg.pct_of_peak_sustained_active
  pipe.xu:
    doc: Special-function pipe.
    label: Special-function pipe busy
    unit: fraction
    counters: [sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed, "SM: Inst Executed Pipe Xu"]
  pipe.lsu:
    doc: Load-store pipe.
    label: Load-store pipe busy
    unit: fraction
    counters: [sm__inst_executed_pipe_lsu.avg.pct_of_peak_sustained_elapsed, "SM: Inst Executed Pipe Lsu"]
  pipe.adu:
    doc: Address-divergence pipe.
    label: Address-divergence pipe busy
    unit: fraction
    optional: true
    counters: [sm__inst_executed_pipe_adu.avg.pct_of_peak_sustained_elapsed, "SM: Inst Executed Pipe Adu"]
  pipe.cbu:
    doc: Branch pipe.
    label: Branch pipe busy
    unit: fraction
    optional: true
    counters:
      - sm__inst_executed_pipe_cbu_pred_on_any.avg.pct_of_peak_sustained_elapsed
      - "SM: Inst Executed Pipe Cbu Pred On Any"
  pipe.tex:
    doc: Texture pipe.
    label: Texture pipe busy
    unit: fraction
    optional: true
    counters: [sm__inst_executed_pipe_tex.avg.pct_of_peak_sustained_elapsed, "SM: Inst Executed Pipe Tex"]
  pipe.uniform:
    doc: Uniform pipe.
    label: Uniform pipe busy
    unit: fraction
    optional: true
    counters: [sm__inst_executed_pipe_uniform.avg.pct_of_peak_sustained_elapsed, "SM: Inst Executed Pipe Uniform"]
  pipe.tensor:
    doc: Tensor pipe.
    unit: fraction
    counters:
      - sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed
      - sm__pipe_tensor_cycles_active_v2.avg.pct_of_peak_sustained_elapsed
      - sm__pipe_tensor_op_hmma_cycles_active.avg.pct_of_peak_sustained_elapsed
      - "SM: Pipe Tensor Cycles Active"
  pipe.tc:
    doc: Tensor pipe of compute capability 10 and later.
    unit: fraction
    optional: true
    counters: [sm__pipe_tc_cycles_active.avg.pct_of_peak_sustained_elapsed, "SM: Pipe Tc Cycles Active"]
  # On a GeForce, products with an fp32 sum reach their peak while the pipe's own counter reads 50%.
  tensor.fp16: {doc: "fp16 products with an fp32 sum, of their peak.", unit: fraction, optional: true, counter_set: products, counters: fp16_dst_fp32}
  tensor.bf16: {doc: "bf16 products, of their peak.", unit: fraction, optional: true, counter_set: products, counters: bf16_dst_fp32}
  tensor.tf32: {doc: "tf32 products, of their peak.", unit: fraction, optional: true, counter_set: products, counters: tf32_dst_fp32}
  tensor.fp16_sparse: {doc: "Sparse fp16 products with an fp32 sum, of their peak.", unit: fraction, optional: true, counter_set: sparse_products, counters: fp16_dst_fp32}
  tensor.bf16_sparse: {doc: "Sparse bf16 products, of their peak.", unit: fraction, optional: true, counter_set: sparse_products, counters: bf16_dst_fp32}
  tensor.tf32_sparse: {doc: "Sparse tf32 products, of their peak.", unit: fraction, optional: true, counter_set: sparse_products, counters: tf32_dst_fp32}
  tensor.fp8: {doc: "fp8 products with an fp32 sum, of their peak.", unit: fraction, optional: true, counter_set: narrow_products, counters: fp8_dst_fp32_sparsity_off}
  tensor.fp8_sparse: {doc: "Sparse fp8 products with an fp32 sum, of their peak.", unit: fraction, optional: true, counter_set: narrow_products, counters: fp8_dst_fp32_sparsity_on}
  tensor.fp6: {doc: "fp4 and fp6 products with an fp32 sum, of their peak.", unit: fraction, optional: true, counter_set: narrow_products, counters: fp4_fp6_dst_fp32_sparsity_off}
  tensor.fp6_sparse: {doc: "Sparse fp4 and fp6 products with an fp32 sum, of their peak.", unit: fraction, optional: true, counter_set: narrow_products, counters: fp4_fp6_dst_fp32_sparsity_on}
  # Ada counts fp8 products without the type of their sum.
  tensor.fp8_any_sum: {doc: "fp8 products with either sum, of their peak.", unit: fraction, optional: true, counter_set: narrow_products, counters: fp8_sparsity_off}
  tensor.fp8_any_sum_sparse: {doc: "Sparse fp8 products with either sum, of their peak.", unit: fraction, optional: true, counter_set: narrow_products, counters: fp8_sparsity_on}
  tensor.turing:
    doc: "Turing's products with an fp32 sum, of their peak."
    unit: fraction
    optional: true
    counters: sm__ops_path_tensor_src_fp16_bf16_tf32_dst_fp32.avg.pct_of_peak_sustained_elapsed

  mix.integer:
    doc: Integer thread instructions.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_integer_pred_on.sum
      - smsp__sass_thread_inst_executed_op_integer_pred_on.sum
  mix.fp16:
    doc: fp16 thread instructions.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_fp16_pred_on.sum
      - smsp__sass_thread_inst_executed_op_fp16_pred_on.sum
  mix.fp32:
    doc: fp32 thread instructions.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_fp32_pred_on.sum
      - smsp__sass_thread_inst_executed_op_fp32_pred_on.sum
  mix.fp64:
    doc: fp64 thread instructions.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_fp64_pred_on.sum
      - smsp__sass_thread_inst_executed_op_fp64_pred_on.sum
  mix.memory:
    doc: Memory thread instructions.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_memory_pred_on.sum
      - smsp__sass_thread_inst_executed_op_memory_pred_on.sum
  mix.control:
    doc: Control-flow thread instructions.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_control_pred_on.sum
      - smsp__sass_thread_inst_executed_op_control_pred_on.sum
  mix.conversion:
    doc: Conversion thread instructions.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_conversion_pred_on.sum
      - smsp__sass_thread_inst_executed_op_conversion_pred_on.sum
  mix.bit:
    doc: Bit thread instructions.
    unit: count
    optional: true
    counters: [sm__sass_thread_inst_executed_op_bit_pred_on.sum, smsp__sass_thread_inst_executed_op_bit_pred_on.sum]
  mix.uniform:
    doc: Uniform thread instructions.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_uniform_pred_on.sum
      - smsp__sass_thread_inst_executed_op_uniform_pred_on.sum
  mix.warp:
    doc: Thread instructions that talk to other threads.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_inter_thread_communication_pred_on.sum
      - smsp__sass_thread_inst_executed_op_inter_thread_communication_pred_on.sum
  mix.misc:
    doc: Other thread instructions.
    unit: count
    optional: true
    counters:
      - sm__sass_thread_inst_executed_op_misc_pred_on.sum
      - smsp__sass_thread_inst_executed_op_misc_pred_on.sum

  executed.alu:
    doc: Warp instructions in the integer and logic pipe.
    unit: count
    optional: true
    counters: [sm__inst_executed_pipe_alu.sum, smsp__inst_executed_pipe_alu.sum]
  executed.fma:
    doc: Warp instructions in the FMA pipe.
    unit: count
    optional: true
    counters: [sm__inst_executed_pipe_fma.sum, smsp__inst_executed_pipe_fma.sum]
  executed.fp64:
    doc: Warp instructions in the fp64 pipe.
    unit: count
    optional: true
    counters: [sm__inst_executed_pipe_fp64.sum, smsp__inst_executed_pipe_fp64.sum]
  executed.xu:
    doc: Warp instructions in the special-function pipe.
    unit: count
    optional: true
    counters: [sm__inst_executed_pipe_xu.sum, smsp__inst_executed_pipe_xu.sum]
  executed.lsu:
    doc: Warp instructions in the load-store pipe.
    unit: count
    optional: true
    counters: [sm__inst_executed_pipe_lsu.sum, smsp__inst_executed_pipe_lsu.sum]

  rate.fadd:
    doc: FADD thread instructions per cycle.
    unit: ratio
    optional: true
    counters: [smsp__sass_thread_inst_executed_op_fadd_pred_on.sum.per_cycle_elapsed]
  rate.fmul:
    doc: FMUL thread instructions per cycle.
    unit: ratio
    optional: true
    counters: [smsp__sass_thread_inst_executed_op_fmul_pred_on.sum.per_cycle_elapsed]
  rate.ffma:
    doc: FFMA thread instructions per cycle.
    unit: ratio
    optional: true
    counters: [smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed]
  rate.fadd2:
    doc: FADD2 thread instructions per cycle. Each does the work of two.
    unit: ratio
    optional: true
    counters: [smsp__sass_thread_inst_executed_op_fadd2_pred_on.sum.per_cycle_elapsed]
  rate.fmul2:
    doc: FMUL2 thread instructions per cycle. Each does the work of two.
    unit: ratio
    optional: true
    counters: [smsp__sass_thread_inst_executed_op_fmul2_pred_on.sum.per_cycle_elapsed]
  rate.ffma2:
    doc: FFMA2 thread instructions per cycle. Each does the work of two.
    unit: ratio
    optional: true
    counters: [smsp__sass_thread_inst_executed_op_ffma2_pred_on.sum.per_cycle_elapsed]
  rate.dadd:
    doc: DADD thread instructions per cycle.
    unit: ratio
    optional: true
    counters: [smsp__sass_thread_inst_executed_op_dadd_pred_on.sum.per_cycle_elapsed]
  rate.dmul:
    doc: DMUL thread instructions per cycle.
    unit: ratio
    optional: true
    counters: [smsp__sass_thread_inst_executed_op_dmul_pred_on.sum.per_cycle_elapsed]
  rate.dfma:
    doc: DFMA thread instructions per cycle.
    unit: ratio
    optional: true
    counters: [smsp__sass_thread_inst_executed_op_dfma_pred_on.sum.per_cycle_elapsed]
  rate.ffma_peak:
    doc: Peak FFMA thread instructions per cycle.
    unit: ratio
    optional: true
    counters: [sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained]
  rate.dfma_peak:
    doc: Peak DFMA thread instructions per cycle.
    unit: ratio
    optional: true
    counters: [sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained]
