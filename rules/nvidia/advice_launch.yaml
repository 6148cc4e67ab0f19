# Causes in how the kernel is launched.
subject: nvidia.kernel

suggestions:
  - id: nvidia.tiny_launch
    cause: host_overhead
    title: Too short to tune, so fuse it
    when: duration_ns < tiny_ns
    say:
      - >-
        The launch takes {duration_ns}, about what an empty one does. Fuse it with its neighbours, give it more work, or
        replay the sequence as a CUDA graph.
      - {when: launch.grid < sms, say: "It runs on {launch.grid} of {sms} SMs."}
    after:
      launch.startup: now * (1 - startup.shared)
      launch.floor: now - launch.startup * startup.shared
    tests:
      - facts: {<<: &quiet {duration_ns: 1e6, l1.busy: 0.09, l2.busy: 0.09, dram.busy: 0.09, issue.busy: 0.09, pipe.fma: 0.09},
                duration_ns: 2500}
        fires: true
        speedup: 2
      - {facts: {duration_ns: 2000}, fires: true, says: 2 us}
      - {facts: {duration_ns: 50000}, fires: false}

  - id: nvidia.small_grid
    cause: too_little_parallelism
    title: Launch more blocks
    under: occupancy
    when: [grid.fill < grid.small, not fired(nvidia.tiny_launch)]
    say:
      - >-
        The grid has {launch.grid:#block}, where {blocks.wave} would fill the {sms} SMs. Give each block less work
        (smaller block sizes in Triton), split the reduction across blocks, or batch several launches into one.
    after:
      launch.grid: blocks.wave
      launch.waves: 1
      # The SMs that had no block are not uneven work as well.
      idle.sms: now
    tests:
      - facts: {<<: *quiet, launch.grid: 20, blocks.resident: 2, device.sms: 40}
        fires: true
        speedup: 4
      - {facts: {launch.grid: 800, blocks.resident: 2, device.sms: 40}, fires: false}

  - id: nvidia.small_blocks
    cause: too_little_parallelism
    title: Use larger blocks
    under: occupancy
    when:
      - block.fill < block.ragged or occupancy.limiter == "block slots" and occupancy.theoretical <= occupancy.capped
      - not fired(nvidia.tiny_launch)
    say:
      - "A block has {launch.block:#thread}."
      - {when: block.fill < block.ragged, say: "That fills {block.fill:.0%} of its warps' lanes."}
      - when: occupancy.limiter == "block slots"
        say: "An SM holds {limit.blocks} blocks, so occupancy cannot pass {occupancy.theoretical:.0%}."
      - Use a multiple of 32, from 128 to 256 (num_warps of 4 to 8).
    after:
      # Full warps need fewer instructions and requests for the same threads.
      sm.arithmetic: now * block.fill
      l1.busy: now - min_known(now, pipe.lsu) * (1 - block.fill)
      pipe.lsu: now * block.fill
      idle.slots: 0
      block.fill: 1
      lanes: now
    tests:
      - facts: {<<: *quiet, launch.block: 9, occupancy.limiter: warp slots, issue.busy: 0.9}
        fires: true
        says: 28%
        speedup: 3.556
      - facts: {<<: *quiet, launch.block: 32, occupancy.limiter: block slots, occupancy.theoretical: 0.5}
        fires: true
        speedup: 2
      - {facts: {launch.block: 256, occupancy.limiter: warp slots}, fires: false}

  - id: nvidia.tail_wave
    cause: too_little_parallelism
    title: Fill the last wave
    under: occupancy
    when: [launch.waves > 1, tail.share > tail.large, not fired(nvidia.tiny_launch)]
    say: >-
      The grid is {launch.waves:.2f} waves, so the last one runs partly empty. Make it a multiple of {blocks.wave} blocks
      with a grid-stride loop, or use many smaller blocks.
    after:
      idle.tail: 0
    tests:
      - {facts: {<<: *quiet, launch.waves: 1.2, blocks.wave: 264, dram.busy: 0.5}, fires: true, speedup: 1.25}
      - {facts: {launch.waves: 20.1}, fires: false}

  - id: nvidia.low_occupancy
    cause: low_occupancy
    title: Fit one more block on each SM
    under: occupancy
    when:
      - occupancy.theoretical <= occupancy.low
      - occupancy.limiter in ["registers", "shared memory"]
      - issue.busy < issue.idle
      - not (fired(nvidia.small_grid) or tensor.kernel)
    say:
      - "An SM can hold {warps.theoretical:#warp} of {warps.max}, limited by {occupancy.limiter}."
      - when: limit.registers == blocks.resident
        say: >-
          At {registers.next} registers per thread, down from {launch.registers}, it would hold {blocks.next} blocks:
          __launch_bounds__({launch.block:d}, {blocks.next}), or maxnreg in Triton. Check that nothing spills.
      - when: limit.shared == blocks.resident
        say: >-
          At {shared.next:,} bytes of shared memory per block, down from {launch.shared:,}, it would hold {blocks.next}
          blocks: use smaller tiles or a lower num_stages.
    after:
      # Each block fills its share of the idle cycles.
      no_issue: now * (1 - 1 / blocks.next)
    tests:
      - facts: {<<: *quiet, occupancy.theoretical: 0.25, occupancy.limiter: registers, blocks.resident: 2, ipc: 0.4}
        fires: true
        speedup: 1.429
      - hardware: ampere
        facts: {limit.registers: 2, limit.shared: 8, limit.warps: 8, limit.blocks: 32, launch.block: 256,
                launch.registers: 96, warps.theoretical: 16, issue.busy: 0.2}
        fires: true
        says: [At 80 registers, "__launch_bounds__(256, 3)"]
      - hardware: ampere
        facts: {limit.registers: 8, limit.shared: 2, limit.warps: 8, limit.blocks: 32, launch.shared: 65536,
                warps.theoretical: 16, issue.busy: 0.2}
        fires: true
        says: "At 55,296 bytes"
      - {facts: {occupancy.theoretical: 0.25, occupancy.limiter: registers, issue.busy: 0.8}, fires: false}

  - id: nvidia.imbalance
    cause: imbalance
    title: Even out the work
    under: occupancy
    when: [idle.sms > imbalance.high, launch.grid >= sms, not fired(nvidia.tail_wave)]
    say: >-
      The average SM has work for {sm.active:.0%} of the launch, so some finish long before others. Split the heavy
      items, start them first, or have blocks take work from a queue.
    after:
      idle.sms: 0
    tests:
      - facts: {<<: *quiet, sm.cycles: 5e5, cycles: 1e6, launch.grid: 1000, device.sms: 80}
        fires: true
        speedup: 1.99
      - {facts: {sm.cycles: 5e5, cycles: 1e6, duration_ns: 1e6, launch.grid: 40, device.sms: 80}, fires: false}

notices:
  - id: nvidia.short_launch
    code: low_confidence
    when: duration_ns < short_ns
    say: A launch under {short_ns} is mostly start-up, so its rates and stall shares say little.
    tests:
      - {facts: {duration_ns: 2000}, fires: true}
