# What new and changed Go is held to, beside .golangci.yml.
version: "2"
run:
  build-tags: [nodynamic, cuda]
linters:
  default: none
  enable: [gocognit, lll]
  settings:
    gocognit:
      min-complexity: 20
    lll:
      line-length: 120
