# A smaller grid can do the same work, as when each thread takes four elements. FLOPs and bytes tell a gate the real work.
subject: [nvidia.kernel, amd.kernel]

derive:
  gate.computed: {doc: What one launch computes., unit: flops, value: flops}
  gate.moved: {doc: What one launch reads and writes., unit: bytes, value: dram.bytes}
