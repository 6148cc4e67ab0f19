subject: tenstorrent.run
facts:
  gaps.at_replay_stalls: {doc: x, unit: ns, optional: true}
  time.repeated_reshards: {doc: x, unit: ns, optional: true}
