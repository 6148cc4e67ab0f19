subject: tenstorrent.op

suggestions:
  - id: tenstorrent.device_skew
    cause: imbalance
    title: Even out the devices
    under: devices
    when: [device.skew > device.skew_high, role != "collective", duration_ns - device.fastest_ns > shortest_ns]
    say:
      - >-
        The slowest device takes {duration_ns} and the fastest {device.fastest_ns}, a skew of {device.skew:.1f}x, and all wait
        for the slowest. Split the work evenly.
      - {when: role == "attention", say: "A causal mask gives later chunks more work: set is_balanced=True."}
    after:
      op.everything: now * (1 - idle.devices)
      launch.floor: now
      device.fastest_ns: device.mean_ns
      device.mean_ns: now
    tests:
      - facts: {<<: &quiet {duration_ns: 6e6, matrix.busy: 0.09, dram.busy: 0.06},
                role: attention, device.fastest_ns: 3e6, device.mean_ns: 4.5e6}
        fires: true
        speedup: 1.333
      - {facts: {role: collective, duration_ns: 6e6, device.fastest_ns: 3e6}, fires: false}

  - id: tenstorrent.core_skew
    cause: imbalance
    title: Even out the cores
    under: cores
    when: [core.skew > core.skew_high, not dram_sharded, bound != "DRAM"]
    say: The slowest core takes {core.skew:.1f} times the mean. Choose a grid or shard shape that divides the tensor evenly.
    after:
      idle.uneven_cores: now * (1 - hiding.part)
    tests:
      - {facts: {<<: *quiet, core.slowest_ns: 9e4, core.mean_ns: 3e4}, fires: true, speedup: 1.5}
      - {facts: {core.slowest_ns: 3e4, core.mean_ns: 3e4, bound: neither}, fires: false}

  - id: tenstorrent.few_cores
    cause: too_little_parallelism
    title: Use more cores
    under: cores
    when:
      - cores.working <= cores.few * cores.usable or bound == "compute" and cores.working < cores.nearly_all * cores.usable
      - not dram_sharded and role != "collective"
    say:
      - It runs on {cores.working} of {cores.budget} cores.
      - {when: role == "tilize", say: "Pass use_multicore=True."}
      - {when: role == "matmul", say: "Give it a larger core_grid, or a program config that spreads the batch too."}
      - {when: role != "tilize" and role != "matmul", say: "Shard its input over more, unless that forces a reshard."}
    settings: {name: cores, now: cores.working, to: cores.usable, when: role != "tilize"}
    after:
      cores.working: cores.usable
    tests:
      - facts: {role: tilize, cores: 1, cores.available: 64, elements.padded: 1e6, dram.bytes: 0, duration_ns: 6e4}
        fires: true
        speedup: 15.24
      - {facts: {role: other, cores: 1, cores.available: 64, elements.padded: 1024, bound: neither}, fires: false}

  - id: tenstorrent.dram_sharding
    cause: memory_placement
    title: Shard the weights in DRAM
    under: dram
    when:
      - role == "matmul" and not dram_sharded and possible
      - in1.memory == "DRAM_INTERLEAVED"
      - dram.weights > weights.most * dram.bytes
      - rows.padded <= rows.few and dram.weights > weights.large or bound == "DRAM"
    say: >-
      For {rows:#row}, it streams {dram.weights} of interleaved weights, at {dram.busy:.0%} of DRAM's peak. Use
      MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig, with width-sharded weights and the input in L1.
    after:
      # It computes on one core for each DRAM bank, and reads the next block meanwhile.
      dram_sharded: true
      idle.unexplained: now * (1 - hiding.part)
    tests:
      - facts: {role: matmul, in1.memory: DRAM_INTERLEAVED, dram.second_input: 1.9e7, dram.bytes: 1.9e7, duration_ns: 1e5,
                rows: 32, rows.padded: 32, flops: 1e8, fidelity: lofi}
        fires: true
        speedup: 1.263
      - {facts: {role: matmul, config: MatmulDRAMShardedProgramConfig}, fires: false}

  - id: tenstorrent.narrow_weights
    cause: excess_precision
    title: Store the weights as bfloat8_b
    under: dram
    when:
      - multiplies and possible
      - in1.dtype in ["BFLOAT16", "FLOAT32"]
      - dram.weights > weights.most * dram.bytes
      - dram.busy > first_known(matrix.busy, 0)
    say: >-
      {dram.weights} of {in1.dtype} weights are most of its DRAM traffic. bfloat8_b about halves that, and bfloat4_b suits
      some MLPs; check accuracy.
    after:
      dram.bytes: now - dram.weights * weights.narrowing
      dram.second_input: now * (1 - weights.narrowing)
      in1.dtype: '"BFLOAT8_B"'
    tests:
      - {facts: {role: matmul, in1.dtype: BFLOAT16, dram.second_input: 1.9e7, dram.bytes: 1.9e7, duration_ns: 1e5},
         fires: true, speedup: 1.882}
      - {facts: {role: matmul, in1.dtype: BFLOAT8_B, dram.second_input: 1e7, dram.bytes: 1e7, duration_ns: 1e5}, fires: false}

  - id: tenstorrent.fidelity
    cause: excess_precision
    title: Lower the math fidelity
    under: compute
    when: [multiplies or role == "attention", "fidelity.passes > passes[fidelity.needed]", possible]
    say: >-
      It runs at {fidelity}, where {in0.dtype} by {in1.dtype} needs only {fidelity.needed}. Set
      math_fidelity=ttnn.MathFidelity.{fidelity.needed} in compute_kernel_config.
    settings: {name: math_fidelity, now: fidelity, to: fidelity.needed}
    after:
      matrix.busy: now * passes[fidelity.needed] / fidelity.passes
      fidelity: fidelity.needed
    tests:
      - facts: {role: matmul, fidelity: hifi4, in0.dtype: BFLOAT16, in1.dtype: BFLOAT8_B, matrix.busy: 0.8, dram.busy: 0,
                duration_ns: 1e6}
        fires: true
        speedup: 1.8
        sets: {math_fidelity: HiFi2}
      - {facts: {role: matmul, fidelity: lofi, in1.dtype: BFLOAT4_B, matrix.busy: 0.8}, fires: false}

  - id: tenstorrent.try_hifi2
    cause: excess_precision
    title: Try HiFi2
    under: compute
    when: [multiplies, fidelity.passes > passes.hifi2, fidelity.needed == "HiFi4", matrix.busy > compute.notable, possible]
    say: Compute is at {matrix.busy:.0%} of the {fidelity} peak. HiFi2 drops the last bits of the input; check accuracy.
    settings: {name: math_fidelity, now: fidelity, to: '"HiFi2"'}
    after:
      matrix.busy: now * passes.hifi2 / fidelity.passes
      fidelity: '"HiFi2"'
    tests:
      - {facts: {<<: *quiet, role: matmul, fidelity: hifi4, fidelity.needed: HiFi4, matrix.busy: 0.6}, fires: true, speedup: 1.5}
      - {facts: {role: matmul, fidelity: hifi4, fidelity.needed: HiFi4, matrix.busy: 0.05}, fires: false}

  - id: tenstorrent.keep_in_l1
    cause: memory_placement
    title: Keep activations in L1
    under: dram
    when:
      - '"DRAM" in in0.memory and possible'
      - role in ["matmul", "softmax", "other"]
      - dram.activations < l1.spare * cores.budget * hw.l1
      - bound != "compute"
    say: >-
      {dram.activations} of activations go through DRAM, and would fit in L1. Pass memory_config=ttnn.L1_MEMORY_CONFIG here and
      in the op before, or shard them.
    after:
      dram.bytes: now - dram.activations * l1.kept
    tests:
      - {facts: {role: other, in0.memory: DRAM_INTERLEAVED, dram.bytes: 1.9e6, duration_ns: 2e4}, fires: true, speedup: 1.333}
      - {facts: {role: other, in0.memory: DRAM_INTERLEAVED, dram.bytes: 1e9, duration_ns: 2e7}, fires: false}

  - id: tenstorrent.program_config
    cause: matrix_unit_underfed
    title: Give the matmul a program config
    under: compute
    when: [role == "matmul", config == "none", bound == "neither"]
    say:
      - It reaches {matrix.busy:.0%} of its cores' peak with no program_config. Give one, with in0_block_w of 2 or more.
      - {when: rows >= side.large and columns >= side.large, say: "At this size, use the 2D MatmulMultiCoreReuseMultiCastProgramConfig."}
    settings: {name: in0_block_w, to: block.deeper}
    after:
      idle.unexplained: now * (1 - pipelining.recovered)
    tests:
      - {facts: {<<: *quiet, role: matmul, config: none}, fires: true, speedup: 1.22}
      - {facts: {role: matmul, config: MinimalMatmulConfig, matrix.busy: 0.1, dram.busy: 0.1}, fires: false}

  - id: tenstorrent.small_blocks
    cause: matrix_unit_underfed
    title: Enlarge the matmul's blocks
    under: blocks
    when: [role == "matmul", bound == "neither", block.depth < block.least or subblock < block.least]
    say:
      - It reaches {matrix.busy:.0%} of its cores' peak.
      - {when: block.depth < block.least, say: "in0_block_w is {block.depth}: raise it to 2 or more, as L1 allows."}
      - {when: subblock < block.least, say: "The subblock is one tile: raise out_subblock_h x out_subblock_w towards {subblock.most}."}
    settings: {name: in0_block_w, now: block.depth, to: block.deeper, when: block.depth < block.least}
    after:
      idle.unexplained: now * (1 - pipelining.recovered)
    tests:
      - {facts: {<<: *quiet, role: matmul, block.depth: 1}, fires: true, speedup: 1.22, says: in0_block_w is 1}
      - {facts: {<<: *quiet, role: matmul, block.depth: 1, depth.padded: 160}, fires: true, sets: {in0_block_w: 5}}
      - {facts: {role: matmul, matrix.busy: 0.1, dram.busy: 0.1, block.depth: 8, subblock: 4}, fires: false}

  - id: tenstorrent.conv_buffers
    cause: memory_latency
    title: Double-buffer the convolution
    under: compute
    when: [role == "conv", bound == "neither", not buffered.activations or not buffered.weights or not split_reader]
    say:
      - "It reaches {matrix.busy:.0%} of its cores' peak. As L1 allows, raise act_block_h_override in Conv2dConfig."
      - {when: not buffered.activations, say: "Set enable_act_double_buffer."}
      - {when: not buffered.weights, say: "Set enable_weights_double_buffer."}
      - {when: not split_reader, say: "If it is height-sharded, set enable_split_reader."}
    settings:
      - {name: enable_act_double_buffer, now: '"False"', to: '"True"', when: not buffered.activations}
      - {name: enable_weights_double_buffer, now: '"False"', to: '"True"', when: not buffered.weights}
    after:
      idle.unexplained: now * (1 - pipelining.recovered)
    tests:
      - {facts: {<<: *quiet, role: conv, buffered.weights: false}, fires: true, speedup: 1.22}
      - {facts: {role: conv, matrix.busy: 0.1, dram.busy: 0.1, buffered.weights: true}, fires: false}

  - id: tenstorrent.attention_chunks
    cause: matrix_unit_underfed
    title: Enlarge attention's chunks
    under: compute
    when: [role == "attention", matrix.busy < roof.far, bound == "neither"]
    say: It reaches {matrix.busy:.0%} of its cores' peak. Raise q_chunk_size and k_chunk_size in SDPAProgramConfig, as L1 allows.
    settings:
      - {name: q_chunk_size, to: '"*2"'}
      - {name: k_chunk_size, to: '"*2"'}
    after:
      idle.unexplained: now * (1 - pipelining.recovered)
    tests:
      - {facts: {<<: *quiet, role: attention}, fires: true, speedup: 1.22}
      - {facts: {role: attention, matrix.busy: 0.6, dram.busy: 0.1}, fires: false}

  - id: tenstorrent.padding
    cause: padding
    title: Fill the tiles
    under: padding
    when: padding > padding.high
    say:
      - "{padding:.0%} of its output is padding to whole tiles."
      - {when: rows < rows.padded, say: "With {rows:#row}, it takes the time of {rows.padded}: batch more."}
      - {when: rows == rows.padded, say: "Make its last two dimensions multiples of 32."}
    after:
      # The same real work takes fewer ops.
      op.everything: now * (1 - padding * padding.filled)
    tests:
      - {facts: {<<: *quiet, elements: 100, elements.padded: 3200, rows: 1, rows.padded: 32}, fires: true, says: 97%, speedup: 1.24}
      - {facts: {elements: 3200, elements.padded: 3200}, fires: false}

  - id: tenstorrent.layout
    cause: layout_conversion
    title: Avoid layout changes
    when: role in ["tilize", "reshape", "reshard"]
    say:
      - It only rearranges data.
      - {when: role == "tilize", say: "Stay in TILE_LAYOUT along the chain, and tilize constants once, when they are loaded."}
      - {when: role == "reshard", say: "Keep one sharding along the chain: have the op before write the memory_config needed."}
      - when: role == "reshape"
        say: >-
          A reshape is free if it keeps the last dimension and whole tiles. Fold transposes into a matmul (transpose_b) or into
          the weights, and split heads with nlp_create_qkv_heads.
    after:
      op.everything: now * (1 - layout.avoided)
    tests:
      - {facts: {<<: *quiet, role: reshard}, fires: true, says: one sharding, speedup: 2}
      - {facts: {role: matmul}, fires: false}

  - id: tenstorrent.collective
    cause: communication
    title: Send less between chips
    when: role == "collective"
    say:
      - The cores wait for other chips.
      - {when: 'in0.dtype in ["BFLOAT16", "FLOAT32"]', say: "Send bfloat8_b instead of {in0.dtype}."}
      - Use a ring topology, overlap with all_gather_matmul, and follow a column-parallel matmul with a row-parallel one.
    after:
      op.everything: now * (1 - collective.saved)
    tests:
      - {facts: {<<: *quiet, role: collective, in0.dtype: BFLOAT16}, fires: true, says: bfloat8_b, speedup: 1.429}
      - {facts: {role: matmul}, fires: false}

  - id: tenstorrent.far_from_roofs
    cause: dependency_stalls
    title: Look inside the kernel
    when: ['role in ["softmax", "other"]', busiest < roof.very_far, cores.share > cores.few, launch.floor < startup.small]
    say: >-
      With {cores.working:#core} at work, it reaches only {busiest:.0%} of the nearest roof, so the time goes to its own
      arithmetic or to small transfers. Try its sharded form, or time its parts with DeviceZoneScopedN.
    tests:
      - {facts: {role: other, dram.busy: 0.03, cores: 60, duration_ns: 1e6}, fires: true}
      - {facts: {role: other, dram.busy: 0.03, cores: 60, duration_ns: 5e3}, fires: false}

  - id: tenstorrent.roof
    cause: at_roof
    title: At the roof
    under: [dram, compute]
    when: [bound != "neither", not fired(tenstorrent.layout), not fired(tenstorrent.few_cores)]
    say: It is {bound}-bound, at {busiest:.0%} of peak. Only less work or a narrower type helps much.
    tests:
      - {facts: {role: other, dram.busy: 0.7}, fires: true, says: DRAM-bound}
      - {facts: {role: other, dram.busy: 0.2}, fires: false}
