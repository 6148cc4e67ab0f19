# Nothing here is timed: a gain is one of the modelled time.
subject: tpu.kernel

suggestions:
  - id: tpu.precision
    cause: excess_precision
    title: Use the default matmul precision
    under: mxu
    when: [mxu.passes > mxu.multi_pass, '"f32" in dtypes']
    say: >-
      The MXUs do {mxu.passes:.0f} times the work that the shapes need, the mark of precision=HIGH or HIGHEST. If accuracy
      allows, use jax.lax.Precision.DEFAULT.
    after:
      cycles: now - cost.matmuls * (1 - 1 / mxu.passes)
      held.matmul: now / mxu.passes
      mxu.flops: flops.padded
    tests:
      - facts: {<<: &quiet {cycles: 1500, dma.bytes: 0, dma.exposed_bytes: 0, held.push: 0, held.transpose: 0,
                            held.cross_lane: 0},
                mxu.flops: 6e6, flops.padded: 1e6, dtypes: f32, held.matmul: 5400}
        fires: true
        says: 6 times
        speedup: 4
        then: the MXU
      - {facts: {mxu.flops: 1e6, flops.padded: 1e6, dtypes: f32}, fires: false}

  - id: tpu.mxu_roof
    cause: at_roof
    title: The schedule is at the MXU's roof
    under: units
    when: [matrix.busy >= roof, not fired(tpu.precision), not hbm_bound]
    say: The MXUs are busy {matrix.busy:.0%} of the cycles. Only fewer FLOPs, or quantising, shortens the schedule much.
    tests:
      - {facts: {matrix.busy: 0.95, hbm_bound: false}, fires: true}
      - {facts: {matrix.busy: 0.3, hbm_bound: false}, fires: false}

  - id: tpu.hbm_bound
    cause: at_roof
    title: Bound by HBM
    under: hbm
    when: hbm_bound
    say: >-
      Moving {dma.bytes} takes {time.hbm} at HBM's peak, and the schedule only {time.compute}. Move fewer bytes: fuse it with
      its neighbours under one jax.jit, store a narrower type, or order the grid so that a block is reused.
    tests:
      - {facts: {dma.bytes: 1e8, dma.exposed_bytes: 0, cycles: 1000}, fires: true}
      - {facts: {dma.bytes: 1e3, dma.exposed_bytes: 0, cycles: 1000}, fires: false}

  - id: tpu.small_blocks
    cause: matrix_unit_underfed
    title: Enlarge the blocks
    under: [wait.mxu, issuing]
    when: [grid.steps >= grid.many, mxu.matmuls > 0, matrix.busy < mxu.starved, scalar.share > waits.high or mxu.wait_share > waits.high]
    say: >-
      Over {grid.steps:,} grid steps the MXUs are busy {matrix.busy:.0%} of the cycles, and {scalar.share:.0%} of the bundles only
      do bookkeeping. Enlarge the blocks in pl.BlockSpec, to 512 or more a side as VMEM allows.
    settings: {name: block_shape, to: '"*2"'}
    after:
      # All but the products is paid once for each step, and each input is fetched less often.
      cycles: cost.matmuls + (now - cost.matmuls) * steps.left
      cycles.issuing: now - work.scalar_only * (1 - steps.left)
      work.scalar_only: now * steps.left
      work.scalar: now * steps.left
      wait.mxu: now * steps.left
      dma.bytes: now * sqrt(steps.left)
    tests:
      - facts: {<<: *quiet, grid.steps: 512, mxu.matmuls: 8, held.matmul: 400, cycles.issuing: 1000,
                work.scalar_only: 625}
        fires: true
        speedup: 5.87
      - {facts: {grid.steps: 8, mxu.matmuls: 512, matrix.busy: 0.74, scalar.share: 0.1}, fires: false}

  - id: tpu.small_steps
    cause: too_little_parallelism
    title: Do more in each grid step
    under: issuing
    when: [grid.steps >= grid.many, scalar.share > waits.high, scheduled, not fired(tpu.small_blocks)]
    say: "{scalar.share:.0%} of the bundles of {grid.steps:,} grid steps only do bookkeeping. Enlarge the blocks in pl.BlockSpec."
    settings: {name: block_shape, to: '"*2"'}
    after:
      cycles: now - work.scalar_only * (1 - steps.left)
      cycles.issuing: now - work.scalar_only * (1 - steps.left)
      work.scalar_only: now * steps.left
      work.scalar: now * steps.left
    tests:
      - facts: {<<: *quiet, grid.steps: 4, cycles.issuing: 1500, work.scalar_only: 1000}
        fires: true
        speedup: 2
      - {facts: {grid.steps: 1, scalar.share: 0.6, scheduled: true}, fires: false}

  - id: tpu.few_rows
    cause: matrix_unit_underfed
    title: Stream more rows through the MXU
    under: [wait.mxu, mxu]
    when:
      - scheduled and mxu.matmuls > 0
      - mxu.wait_share > waits.high or held.push >= held.matmul or not known(held.push) and mxu.pushes >= mxu.matmuls
      - not fired(tpu.small_blocks)
    say:
      - "{mxu.pushes:,} weight pushes serve {mxu.matmuls:#matmul op}."
      - {when: mxu.wait_share > waits.shown, say: "{mxu.wait_share:.0%} of the cycles wait for their results."}
      - Put more rows through each set of weights. Batch with jax.vmap, use taller blocks, or unroll the loop round it.
    after:
      cycles: now - cost.weights * hiding.part
      wait.mxu: now * (1 - hiding.part)
      held.push: now * (1 - hiding.part)
    sites: wait.mxu
    tests:
      - facts: {<<: *quiet, mxu.matmuls: 4, mxu.pushes: 32, wait.mxu: 1050}
        fires: true
        says: 70%
        speedup: 1.538
      - {facts: {scheduled: true, mxu.matmuls: 400, held.push: 10, held.matmul: 900, mxu.wait_share: 0.1}, fires: false}

  - id: tpu.padding
    cause: padding
    title: Fill the MXU's width
    under: mxu
    when: [mxu.matmuls > 0, mxu.masks or operand.multiplied < operand.narrow, scheduled]
    say:
      - {when: operand.multiplied < hw.mxu_edge, say: "An operand is {operand.multiplied} wide."}
      - {when: mxu.masked > 0, say: "{mxu.masked:,} of {mxu.matmuls:,} matmul ops are masked."}
      - The MXU is {hw.mxu_edge} wide and pads the rest. Use multiples of {hw.mxu_edge}, or merge heads into one product.
    after:
      # Fuller products are fewer, and so are the waits for their results.
      cycles: now - (cost.matmuls + wait.mxu) * (1 - mxu.filled) * padding.filled
      held.matmul: now * (1 - (1 - mxu.filled) * padding.filled)
      wait.mxu: now * (1 - (1 - mxu.filled) * padding.filled)
    tests:
      - facts: {<<: *quiet, mxu.matmuls: 8, flops: 1e6, operand.narrowest: 64, held.matmul: 2400, wait.mxu: 600}
        fires: true
        speedup: 1.25
      - {hardware: tpu_v6e, facts: {mxu.matmuls: 8, mxu.masked: 8, scheduled: true}, fires: true, says: multiples of 256}
      - {facts: {mxu.matmuls: 8, mxu.masked: 0, flops: 1e6, operand.narrowest: 1024, scheduled: true}, fires: false}
      # Attention with a small table of block masks among its operands.
      - {facts: {mxu.matmuls: 192, mxu.masked: 0, operand.narrowest: 4, operand.widest: 128, scheduled: true}, fires: false}
      - {facts: {mxu.matmuls: 8, mxu.masked: 0, operand.narrowest: 4, operand.widest: 64, scheduled: true}, fires: true, says: is 64 wide}

  - id: tpu.idle_mxus
    cause: matrix_unit_unused
    title: Use all the MXUs
    under: mxu
    when: [0 < mxu.used < mxu.count, scheduled]
    say: It uses {mxu.used} of the {mxu.count} MXUs. Widen the tile, so that there is a product for each.
    after:
      cycles: now - held.matmul * (1 / mxu.used - 1 / mxu.count)
      mxu.used: mxu.count
    tests:
      - facts: {<<: *quiet, mxu.used: 1, held.matmul: 1000}
        fires: true
        speedup: 2
      - {hardware: tpu_v6e, facts: {mxu.used: 1, scheduled: true}, fires: true, says: 1 of the 2}
      - {hardware: tpu_v6e, facts: {mxu.used: 2, scheduled: true}, fires: false}

  - id: tpu.f32_traffic
    cause: excess_precision
    title: Store bf16
    under: hbm
    when: ['"f32" in dtypes', dram.busy > hbm.notable, not fired(tpu.precision)]
    say:
      - Its f32 operands are among {dma.bytes} of HBM traffic. Where accuracy allows, store jnp.bfloat16 to halve their bytes.
      - {when: mxu.matmuls > 0, say: "Expect no MXU gain: it takes f32 rows at the same rate."}
    after:
      dma.bytes: now / 2
      dma.exposed_bytes: now / 2
      dtypes: '"bf16"'
    tests:
      # The schedule takes 1 us, and the bytes 1.5 us.
      - facts: {<<: *quiet, dtypes: f32, dma.bytes: 1.23e6}
        fires: true
        speedup: 1.5
      - {facts: {dtypes: f32, dram.busy: 0.6, dma.bytes: 1e7, mxu.matmuls: 5}, fires: true, says: no MXU gain}
      - {facts: {dtypes: bf16, dram.busy: 0.6}, fires: false}

  - id: tpu.copy
    cause: layout_conversion
    title: Avoid the copy
    when: hlo == "copy"
    say: >-
      This kernel only copies, usually to change a layout. Have the producer write the layout that the consumer needs, keep
      the last dimension a multiple of 128, or fold a transpose into dot_general's dimension numbers.
    after:
      kernel.everything: now * (1 - rearranging.removed)
    tests:
      - {facts: {<<: *quiet, hlo: copy}, fires: true, speedup: 3.333}
      - {facts: {hlo: fusion}, fires: false}

  - id: tpu.transposes
    cause: layout_conversion
    title: Transpose less
    under: [wait.xlu, units]
    when: [work.transpose > work.cross_lane, xlu.wait_share > waits.high or limit == "XLU", scheduled, not fired(tpu.copy)]
    say: >-
      It waits {xlu.wait_share:.0%} of the cycles for {ops.transpose:#transpose op}. Store the operand transposed, or change
      the contraction dimensions, so that it is transposed once outside.
    after:
      cycles: now - cost.xlu * rearranging.removed
      xlu.work: now * (1 - rearranging.removed)
    sites: wait.xlu
    tests:
      - {facts: {<<: *quiet, work.transpose: 4, work.cross_lane: 0, wait.xlu: 750}, fires: true, speedup: 1.538}
      - {facts: {work.transpose: 0, work.cross_lane: 9, xlu.wait_share: 0.5, scheduled: true}, fires: false}

  - id: tpu.cross_lane
    cause: layout_conversion
    title: Reduce over sublanes
    under: [wait.xlu, units]
    when: [work.cross_lane > work.transpose, xlu.wait_share > waits.high or limit == "XLU", scheduled, not fired(tpu.copy)]
    say: >-
      {ops.cross_lane:,} reductions or shuffles across lanes keep it waiting {xlu.wait_share:.0%} of the cycles. Reduce over
      axis=-2 instead of the last, or keep partial sums elementwise and reduce once at the end.
    after:
      cycles: now - cost.xlu * rearranging.removed
      xlu.work: now * (1 - rearranging.removed)
    sites: wait.xlu
    tests:
      - {facts: {<<: *quiet, work.transpose: 0, work.cross_lane: 64, wait.xlu: 750}, fires: true, speedup: 1.538}
      - {facts: {work.transpose: 0, work.cross_lane: 0, xlu.wait_share: 0, scheduled: true}, fires: false}

  - id: tpu.exact_divide
    cause: slow_math
    title: Use an approximate reciprocal
    under: units
    when: [hw.slow_divide, work.refined_divides * divide.length > divides.many * work.valu, scheduled]
    say: >-
      {work.refined_divides:,} exact reciprocals each take about a dozen VALU ops to refine. Use pl.reciprocal(x, approx=True),
      or hoist the division and multiply.
    after:
      cycles: now - cost.divides
      work.valu: now - work.refined_divides * divide.length
      work.refined_divides: 0
    tests:
      - {facts: {<<: *quiet, work.refined_divides: 250, work.valu: 5000}, fires: true, speedup: 2}
      - {hardware: tpu_v6e, facts: {work.refined_divides: 64, work.valu: 900, scheduled: true}, fires: false}

  - id: tpu.eup_bound
    cause: slow_math
    title: Compute fewer exponentials
    under: units
    when: [limit == "EUP", eup.busy > limiting, scheduled]
    say: The EUP, which does exp, tanh and reciprocals, is busy {eup.busy:.0%} of the cycles. Compute each once and keep it.
    after:
      cycles: now * (1 - eup.busy * repeats.removed)
      held.eup: now * (1 - repeats.removed)
      work.eup: now * (1 - repeats.removed)
    tests:
      - {facts: {<<: *quiet, held.eup: 1200}, fires: true, speedup: 1.25}
      - {facts: {eup.busy: 0.2, scheduled: true}, fires: false}

  - id: tpu.spills
    cause: spills
    title: Keep fewer values live
    under: spills
    when:
      - spill.share > spills.many
      - max(load.busy, store.busy) > max(limiting, nearly_limiting * limit.busy)
      - scheduled
    say: >-
      {spill.share:.0%} of loads and stores are spills and fills, and stores take {store.busy:.0%} of their slots. Work on smaller
      slices in the inner loop, so that its values fit the vector registers.
    after:
      cycles: now - cost.spills * spills.removed
      work.store: now - work.spill * spills.removed
      work.load: now - work.fill * spills.removed
      work.spill: now * (1 - spills.removed)
      work.fill: now * (1 - spills.removed)
    sites: work.spill
    tests:
      - facts: {<<: *quiet, work.store: 1400, work.spill: 1200, work.load: 1400, work.fill: 1200, work.valu: 3000}
        fires: true
        speedup: 2
        then: the VALU
      - {facts: {spill.share: 0.6, load.busy: 0.3, store.busy: 0.3, matrix.busy: 0.93, hbm_bound: false}, fires: false}

  - id: tpu.valu_bound
    cause: at_roof
    title: Bound by the VALU
    under: units
    when: [limit == "VALU", valu.busy > limiting, scheduled, not fired(tpu.exact_divide), not fired(tpu.spills)]
    say: >-
      The VALUs are busy {valu.busy:.0%} of the cycles, most with {valu.commonest}. Hoist what does not change out of the
      loop, and cut masks and casts.
    tests:
      - {facts: {valu.busy: 0.9, scheduled: true, valu.commonest: vadd}, fires: true}
      - {facts: {valu.busy: 0.2, scheduled: true}, fires: false}

  - id: tpu.vmem_bound
    cause: low_reuse
    title: Do more with each value loaded
    under: units
    when: ['limit in ["load", "store"]', limit.busy > limiting, scheduled, not fired(tpu.spills), not fired(tpu.copy)]
    say: The {limit} slots are busy {limit.busy:.0%} of the cycles. Fuse more work on each element, instead of passing it through VMEM.
    after:
      cycles: now * (1 - limit.busy * repeats.removed)
      work.load: now * (1 - repeats.removed)
      work.store: now * (1 - repeats.removed)
    tests:
      - {facts: {<<: *quiet, work.store: 1200}, fires: true, speedup: 1.25}
      - {facts: {store.busy: 0.2, scheduled: true}, fires: false}

  - id: tpu.exposed_dma
    cause: memory_latency
    title: Overlap the DMAs with compute
    under: exposed
    when: dma.exposed > 0
    say: >-
      The core has nothing to run while {dma.exposed_bytes} move, in {dma.exposed:#DMA wait}. That is at least {time.exposed}
      beside {time.compute} of schedule. Give the kernel a grid of several steps, so that one block moves while another is worked on
      (pl.Buffered for more buffers).
    after:
      # The first block must still arrive, and the last one leave.
      dma.exposed_bytes: now * (1 - hiding.part)
    tests:
      # The schedule takes 1 us, and so do the bytes.
      - facts: {<<: *quiet, dma.exposed: 2, dma.bytes: 820e3, dma.exposed_bytes: 820e3}
        fires: true
        speedup: 1.333
      - {facts: {dma.exposed: 0}, fires: false}

  - id: tpu.bounds_checks
    cause: host_overhead
    title: Drop the bounds checks
    under: issuing
    when: [loops > 0, work.bounds_checks > checks.many * cycles, scheduled]
    say: >-
      It runs {work.bounds_checks:,} bounds checks. Once it is correct, try pltpu.CompilerParams(disable_bounds_checks=True); the
      effect has not been measured.
    after:
      cycles: now - work.bounds_checks * checks.cycles
      work.bounds_checks: 0
    tests:
      - {facts: {<<: *quiet, loops: 1, work.bounds_checks: 100}, fires: true, speedup: 1.25}
      - {facts: {loops: 0, work.bounds_checks: 50, cycles: 1000, scheduled: true}, fires: false}

  - id: tpu.tiny_kernel
    cause: too_little_parallelism
    title: Fuse or batch small kernels
    when: [time < tiny_ns, not fired(tpu.copy)]
    say: The kernel takes {time}, less than a DMA takes to start. Fuse it with its neighbours, or batch its work.
    tests:
      - {facts: {time: 50}, fires: true}
      - {facts: {time: 5000}, fires: false}

  - id: tpu.large_code
    cause: instruction_fetch
    title: Unroll less
    when: bundles > resident_bundles[hw.generation]
    say: "{bundles:,} bundles are more than {hw.generation} keeps resident, so code is reloaded as it runs. Use jax.lax.fori_loop, or a lower unroll."
    tests:
      - {facts: {bundles: 100000}, fires: true}
      - {facts: {bundles: 4000}, fires: false}
      - {hardware: tpu_v6e, facts: {bundles: 100000}, fires: false}
