version: v2
modules:
  - path: protos
    excludes: [protos/stalltree/readers] # Other programs' file formats, which are not part of the API.
lint:
  use: [STANDARD]
breaking:
  use: [FILE]
