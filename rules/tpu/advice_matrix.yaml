# Advice on the MXUs, and the steps that feed them. Nothing here is timed: a speedup applies to the modelled time.
# A sentence for JAX code has `not pallas`, and one for Pallas `not xla`, so that both are said where the dump does not tell.
subject: tpu.kernel

suggestions:
  - id: tpu.precision
    cause: excess_precision
    title: Use the default matmul precision
    under: mxu
    when: [mxu.passes > mxu.multi_pass, '"f32" in dtypes']
    say: >-
      The MXUs do {mxu.passes:.0f} times the work that the shapes need, the mark of precision=HIGH or HIGHEST. If accuracy
      allows, pass precision=jax.lax.Precision.DEFAULT to the product, which also overrides jax_default_matmul_precision.
    after:
      cycles: now - cost.matmuls * (1 - 1 / mxu.passes)
      held.matmul: now / mxu.passes
      mxu.flops: flops.padded
    sites: work.matmul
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
    title: Bound by the MXUs
    under: units
    when: [matrix.busy >= roof, not fired(tpu.precision), not hbm_bound]
    say: The MXUs are busy {matrix.busy:.0%} of the cycles. Only fewer FLOPs, or quantising, shortens the kernel much.
    sites: work.matmul
    tests:
      - {facts: {matrix.busy: 0.95, hbm_bound: false}, fires: true}
      - {facts: {matrix.busy: 0.3, hbm_bound: false}, fires: false}

  - id: tpu.small_blocks
    cause: matrix_unit_underfed
    title: Enlarge the Pallas blocks
    under: [wait.mxu, issuing]
    when: [not xla, steps.starve_mxu]
    say:
      - >-
        Over {grid.steps:,} grid steps the MXUs are busy {matrix.busy:.0%} of the cycles, and {scalar.share:.0%} of the
        instruction bundles do only scalar bookkeeping.
      - &unless_xla {when: not pallas, say: "The dump does not tell whether this is a Pallas kernel; this advice assumes that it is."}
      - Enlarge the blocks in pl.BlockSpec, to 512 or more a side as VMEM allows.
      - &library_kernel
        when: [pallas, code.owner == "library"]
        say: This kernel is a library's, so set its block sizes through the arguments of your call.
    settings: {name: block_shape, to: '"*2"', when: [pallas, 'first_known(code.owner != "library", true)']}
    after:
      # All but the products is paid once for each step, and each input is fetched less often.
      cycles: cost.matmuls + (now - cost.matmuls) * steps.left
      cycles.issuing: now - work.scalar_only * (1 - steps.left)
      work.scalar_only: now * steps.left
      work.scalar: now * steps.left
      wait.mxu: now * steps.left
      dma.bytes: now * sqrt(steps.left)
    tests:
      # 1,400 of the 1,500 cycles are paid per step. From 1.5 x 1.5 to 4 x 4 steps become one, and the low end saves 0.7 of that.
      - facts: {<<: *quiet, grid.steps: 512, mxu.matmuls: 8, held.matmul: 400, cycles.issuing: 1000,
                work.scalar_only: 625}
        fires: true
        speedup: 5.87
        speedup_low: 1.57
        speedup_high: 8
      - {facts: {grid.steps: 8, mxu.matmuls: 512, matrix.busy: 0.74, scalar.share: 0.1}, fires: false}
      - {facts: {steps.starve_mxu: true, hlo: fusion}, fires: false}
      - {facts: {steps.starve_mxu: true, hlo: custom-call}, fires: true, says: does not tell}
      - {facts: {steps.starve_mxu: true, hlo: custom-call, hlo.target: tpu_custom_call}, fires: true, sets: {block_shape: "*2"}}
      - {facts: {steps.starve_mxu: true, ops.located: 9, code.owner: library}, fires: true, says: arguments of your call}

  - id: tpu.small_steps
    cause: too_little_parallelism
    title: Do more in each grid step
    under: issuing
    when: [not xla, steps.mostly_bookkeeping, not fired(tpu.small_blocks)]
    say:
      - Over {grid.steps:,} grid steps, {scalar.share:.0%} of the instruction bundles do only scalar bookkeeping.
      - *unless_xla
      - Enlarge the blocks in pl.BlockSpec.
      - *library_kernel
    settings: {name: block_shape, to: '"*2"', when: [pallas, 'first_known(code.owner != "library", true)']}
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
      - {facts: {steps.mostly_bookkeeping: true, hlo: fusion}, fires: false}

  - id: tpu.small_tiles
    cause: too_little_parallelism
    title: Let XLA take larger tiles
    under: issuing
    when: [xla, steps.starve_mxu or steps.mostly_bookkeeping]
    say:
      - XLA works through this op in {grid.steps:,} tiles, and {scalar.share:.0%} of the instruction bundles do only scalar bookkeeping.
      - {when: mxu.matmuls > 0, say: "The MXUs are busy {matrix.busy:.0%} of the cycles."}
      - >-
        XLA sizes the tiles by the shapes and the VMEM that one op may use. Give the op larger last two dimensions, in multiples
        of 128, or raise --xla_tpu_scoped_vmem_limit_kib in LIBTPU_INIT_ARGS.
    tests:
      - {facts: {hlo: fusion, grid.steps: 64, scalar.share: 0.6, scheduled: true}, fires: true, says: in 64 tiles}
      - {facts: {hlo: custom-call, hlo.target: Cholesky, steps.starve_mxu: true}, fires: true}
      - {facts: {hlo: custom-call, hlo.target: tpu_custom_call, steps.starve_mxu: true}, fires: false}
      - {facts: {hlo: fusion, grid.steps: 64, scalar.share: 0.1, mxu.matmuls: 0, scheduled: true}, fires: false}

  - id: tpu.few_rows
    cause: matrix_unit_underfed
    title: Stream more rows through the MXU
    under: [wait.mxu, mxu]
    when:
      - scheduled and mxu.matmuls > 0
      - mxu.wait_share > waits.high or held.push >= held.matmul or not known(held.push) and mxu.pushes >= mxu.matmuls
      - not fired(tpu.small_blocks)
    say:
      - It loads weights into the MXUs {mxu.pushes:#time} for {mxu.matmuls:#matmul instruction}.
      - {when: mxu.wait_share > waits.shown, say: "{mxu.wait_share:.0%} of its cycles wait for MXU results."}
      - Put more rows through each set of weights.
      - {when: not pallas, say: "In JAX code, multiply a larger batch at once, as with jax.vmap."}
      - when: [not pallas, count > 1]
        say: It runs {count:,} times, so where its inputs do not depend on the previous iteration, stack them and multiply before the loop.
      - {when: not xla, say: "In a Pallas kernel, use taller blocks, or pass unroll= to the jax.lax.fori_loop around the product."}
    after:
      cycles: now - cost.weights * hiding.part
      wait.mxu: now * (1 - hiding.part)
      held.push: now * (1 - hiding.part)
    sites: [wait.mxu, work.matmul]
    tests:
      - facts: {<<: *quiet, mxu.matmuls: 4, mxu.pushes: 32, wait.mxu: 1050}
        fires: true
        says: 70%
        speedup: 1.538
      - {facts: {scheduled: true, mxu.matmuls: 400, held.push: 10, held.matmul: 900, mxu.wait_share: 0.1}, fires: false}
      - {facts: {mxu.matmuls: 4, mxu.wait_share: 0.7, scheduled: true, hlo: fusion}, fires: true, says: jax.vmap}
      - {facts: {mxu.matmuls: 4, mxu.wait_share: 0.7, scheduled: true, pallas: true}, fires: true, says: taller blocks}

  - id: tpu.padding
    cause: padding
    title: Fill the MXU's width
    under: mxu
    when: [mxu.matmuls > 0, mxu.masks or operand.multiplied < operand.narrow, scheduled]
    say:
      - The MXU is {hw.mxu_edge} wide, and pads narrower operands.
      - {when: operand.multiplied < hw.mxu_edge, say: "One operand is {operand.multiplied} wide."}
      - {when: mxu.masked > 0, say: "Part of the width goes unused in {mxu.masked:,} of the kernel's {mxu.matmuls:#matmul instruction}."}
      - Make the operands' dimensions multiples of {hw.mxu_edge}, or merge heads into one product.
    after:
      # Fuller products are fewer, and so are the waits for their results.
      cycles: now - (cost.matmuls + wait.mxu) * (1 - mxu.filled) * padding.filled
      held.matmul: now * (1 - (1 - mxu.filled) * padding.filled)
      wait.mxu: now * (1 - (1 - mxu.filled) * padding.filled)
    sites: work.matmul
    tests:
      # Padding takes half of 600 + 600 of the 1,500 cycles. The fix saves from 0.7 x 0.25 to all of them.
      - facts: {<<: *quiet, mxu.matmuls: 8, flops: 1e6, operand.narrowest: 64, held.matmul: 2400, wait.mxu: 600}
        fires: true
        speedup: 1.25
        speedup_low: 1.075
        speedup_high: 1.667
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
    say:
      - It uses {mxu.used} of the {mxu.count} MXUs, so give it enough matmul work for all of them.
      - {when: not pallas, say: "In JAX code, join weights that share an input with jnp.concatenate, or multiply a larger batch."}
      - {when: not xla, say: "In a Pallas kernel, widen the blocks in pl.BlockSpec."}
    after:
      cycles: now - held.matmul * (1 / mxu.used - 1 / mxu.count)
      mxu.used: mxu.count
    sites: work.matmul
    tests:
      - facts: {<<: *quiet, mxu.used: 1, held.matmul: 1000}
        fires: true
        speedup: 2
      - {hardware: tpu_v6e, facts: {mxu.used: 1, scheduled: true}, fires: true, says: 1 of the 2}
      - {hardware: tpu_v6e, facts: {mxu.used: 2, scheduled: true}, fires: false}
      - {facts: {mxu.used: 1, scheduled: true, hlo: fusion}, fires: true, says: jnp.concatenate}
      - {facts: {mxu.used: 1, scheduled: true, pallas: true}, fires: true, says: pl.BlockSpec}
