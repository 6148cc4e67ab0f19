subject: tpu.kernel

tables:
  default_geometry:
    doc: The shape of a vector register, for a hardware file that does not give `sublanes` and `lanes`.
    values: {sublanes: 8, lanes: 128}
