# GoMLX needs this toolchain and its SIMD experiment; without it, it is 35 times slower.
export GOTOOLCHAIN := go1.27.3
export GOEXPERIMENT := simd
export CGO_ENABLED := 0
# nodynamic keeps the HEIC and AVIF decoders from loading system libraries.
export GOFLAGS += -tags=nodynamic

LINTER := .tools/golangci-lint

.PHONY: build test lint

build:
	go build -o bin/ ./cmd/facefold

test:
	go test ./...

lint: $(LINTER)
	$(LINTER) run

$(LINTER):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

include bench/bench.mk python/python.mk
