version: "2"
run:
  build-tags: [nodynamic, cuda]
linters:
  default: standard
  enable: [bodyclose, errorlint, nilerr, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
