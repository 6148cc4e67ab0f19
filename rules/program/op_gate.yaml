# What a gate needs of an op besides its time.
subject: program.op

facts:
  # Of a site of kind `kernel`
  steady.launches: {doc: A kernel's launches in the steady steps., unit: count, optional: true}

derive:
  gate.is_overhead: {doc: "Whether the op computes nothing, so that a fix may simply remove it.", unit: flag, value: part == "copies"}
  gate.is_bucketed:
    doc: Whether the op's launches and grids say nothing of the op's work, as when a library splits a collective into buckets.
    unit: flag
    value: part == "communication"
