# Names that no built-in rule reads. They are kept for the packs that do.
subject: amd.kernel

aliases:
  gain.full_warps: amd.divergence
  gain.no_conflicts: amd.bank_conflicts
