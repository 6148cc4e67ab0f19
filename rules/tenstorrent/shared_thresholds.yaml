# Every number that decides whether a rule fires. A pack changes one with `set`.
subject: [tenstorrent.run, tenstorrent.op]

thresholds:
  ops.many: {doc: "With fewer ops in the file, the widest need not show the grid.", unit: count, value: 10}
  cores.few: {doc: "With a smaller part of the cores at work, twice as many would fit.", unit: fraction, value: 0.5}
  clock.blackhole: {doc: "Between Wormhole's 1 GHz and Blackhole's 1.35 GHz.", unit: hz, value: 1.2e9}
