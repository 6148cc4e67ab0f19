# Every number that decides whether a rule fires. A pack changes one with `set`.
subject: tpu.kernel

thresholds:
  roof: {doc: MXUs that are busy this share of the cycles are at their limit., unit: fraction, value: 0.8}
  limiting: {doc: The busiest unit limits the kernel only if it is busy more than this share of the cycles., unit: fraction, value: 0.5}
  nearly_limiting: {doc: A unit that is this share as busy as the busiest unit would soon become the limit., unit: fraction, value: 0.8}
  waits.high: {doc: "The share of the cycles above which a kind of wait, or scalar-only work, is reported.", unit: fraction, value: 0.3}
  waits.shown: {doc: The share of the cycles above which a finding mentions the waits for MXU results., unit: fraction, value: 0.05}
  mxu.starved: {doc: MXUs that are busy less than this share of the cycles are underfed., unit: fraction, value: 0.4}
  mxu.multi_pass: {doc: "Default precision takes one pass, HIGH three and HIGHEST six.", unit: ratio, value: 2.5}
  mxu.masked_many: {doc: "Fewer masked ops are only the ragged edge of a large product.", unit: fraction, value: 0.25}
  operand.narrow: {doc: "A narrower operand does not fill one vector register's lanes.", unit: count, value: 128}
  grid.many: {doc: "With fewer steps, there are too few blocks to merge.", unit: count, value: 4}
  hbm.notable: {doc: The share of HBM's peak above which storing f32 operands as bf16 is worthwhile., unit: fraction, value: 0.3}
  divides.many: {doc: The share of the VALU's work above which exact reciprocals are reported., unit: fraction, value: 0.3}
  divide.length: {doc: "The VALU ops that refine one reciprocal, as the compiler's listings show.", unit: count, value: 12}
  spills.many: {doc: The share of loads and stores above which spills are reported. A matmul at the MXU's limit spills less at no cost., unit: fraction, value: 0.3}
  checks.many: {doc: Bounds checks per cycle above which removing them can save 5%., unit: fraction, value: 0.02}
  tiny_ns: {doc: "The smallest DMA takes about this long on v5e, in timings by RKKatakam/tpu-model.", unit: ns, value: 300}

tables:
  resident_bundles:
    doc: The bundles that stay resident, for the generations where that is known. From timings by RKKatakam/tpu-model.
    values: {v5e: 65000}

assumptions:
  blocks.growth:
    doc: How many times longer each side of a block becomes.
    unit: ratio
    low: 1.5
    likely: 3
    high: 4
    source: What VMEM allows is not in the listing. One Pallas matmul compiled with sides 4 times as long.
  spills.removed:
    doc: The part of the spills and fills that smaller slices remove.
    unit: fraction
    low: 0.3
    likely: 0.75
    high: 1
    source: An estimate. Smaller slices removed all of them from the schedule of one Pallas recurrence.
  rearranging.removed:
    doc: The part of the copying, transposing or reducing across lanes that another layout removes.
    unit: fraction
    low: 0.25
    likely: 0.7
    high: 0.95
    source: An estimate. Reducing over axis -2 removed 79% of the cycles from the schedule of one kernel.
  repeats.removed:
    doc: The part of a unit's work that keeping values, instead of computing or loading them again, removes.
    unit: fraction
    low: 0
    likely: 0.25
    high: 0.5
    source: An estimate, with no measured case.
  padding.filled:
    doc: The part of the MXU's padded width that other shapes fill with real work.
    unit: fraction
    low: 0.25
    likely: 0.5
    high: 1
    source: An estimate, with no measured case.
  checks.cycles:
    doc: The cycles that one bounds check adds.
    unit: cycles
    low: 0
    likely: 3
    high: 5
    source: An estimate, with no measured case. A check may share its bundles with other work.
