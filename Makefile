# GoMLX needs this toolchain and its SIMD experiment; without it, it is 35 times slower.
export GOTOOLCHAIN := go1.27.5
export GOEXPERIMENT := simd
export CGO_ENABLED := 0
# nodynamic keeps the HEIC and AVIF decoders from loading system libraries.
# CUDA=1 adds --device cuda, which links the program to libc.
comma := ,
export GOFLAGS += -tags=nodynamic$(if $(filter 1,$(CUDA)),$(comma)cuda)
# The property tests draw the same cases each time; another seed tries others.
export RAPID_SEED ?= 1
# Under the race detector and Wine, tests are many times slower, and look for other faults than more cases would find.
BRIEFLY := FACEFOLD_TEST_SLOW= RAPID_CHECKS=12

LINTER := .tools/golangci-lint
JS_TOOLS := .tools/js
# Go that is newer than release 0.2.0 keeps to the limits in .golangci-new.yml.
LINTED_SINCE ?= b8ceadb
NUMERICAL ?= ./internal/linalg ./encoder/internal/quantized ./neighbors ./internal/onnxnet/...
WINDOWS ?= ./internal/atomicfile ./internal/movable ./library/... ./session ./study ./ratings ./table ./photo ./photo/sidecar ./cmd/facefold/internal/cli ./cmd/facefold/internal/outputs ./cmd/facefold/internal/web ./cmd/facefold/internal/workspace
PLATFORMS ?= linux/amd64 linux/arm64 windows/amd64 $(if $(filter 1,$(CUDA)),,darwin/amd64 darwin/arm64 windows/arm64)
# -trimpath keeps the builder's folders out of a release, at the price of compiling everything again.
DIST_FLAGS ?= -trimpath
ORL ?= ../shared/data/orl
SCUT ?= ../shared/data/scut-fbp5500
TABLES ?= methods distributions curve refinements suggest encoders folds taste panel generated photos

.PHONY: build demo practice guides paper paper-orl words test test-race test-arm64 test-windows lint lint-js dist

build:
	go build -o bin/ ./cmd/facefold

demo: build
	go run ./examples/demo

# Draws the photos that the guides in docs/guides are tried on.
practice: build
	go build -o bin/ ./examples/practice
	bin/practice draw practice

# Follows the guides, and rewrites the output that they show.
guides:
	FACEFOLD_TEST_SLOW=1 go test -timeout 20m ./cmd/facefold/tests -run TestEachGuide -rewrite-guides

# Rewrites the tables of docs/results.md and docs/papers.md. SCUT's folder holds Images/, folds/, distribution.csv and CM_Ratings.xlsx.
paper: paper-orl
	go run ./bench/paper $(SCUT) $(TABLES)

paper-orl: build
	python3 bench/paper_orl.py $(ORL)

# Computes the embeddings of the built-in words and of closed eyes, with both text towers.
words:
	go run ./encoder/internal/makewords

# Packages start in the order given. The longest go first, so that no core idles at the end.
test:
	go test -timeout 20m ./cmd/facefold/tests ./score ./cmd/facefold/internal/cli ./...

# The race detector needs cgo, and slows numerical tests thirty times, so score runs those that share work.
MOSTLY_NUMERICAL := TestBurstsAndEvents|TestSharpnessIs|TestBesideWholePhotos
test-race:
	CGO_ENABLED=1 $(BRIEFLY) go test -race -skip '$(MOSTLY_NUMERICAL)' ./library/... ./session ./encoder/... ./cmd/facefold/internal/web ./cmd/facefold/internal/workspace ./cmd/facefold/internal/bridge
	CGO_ENABLED=1 go test -race -run 'OnlyOnce|AtOnce' ./study
	CGO_ENABLED=1 go test -race -run 'Goroutines|Thread|LargeRoute' ./score

# The packages that have SIMD kernels, on an emulated arm64 CPU. It needs qemu-aarch64.
# Whole neighbour searches take minutes there; their kernel is still compared with its reference.
test-arm64:
	GOARCH=arm64 FACEFOLD_TEST_SLOW= go test -skip 'TestApproximate|TestShortLists|TestExactSearches' -exec qemu-aarch64 $(NUMERICAL)

# The commands, the rating loop and the files, under Wine.
# Wine's services start first. Else they would keep the output of the test that started them open, and fail it.
test-windows: .tools/wine/ready
	scripts/wine --start
	trap 'scripts/wine --stop' EXIT && \
	GOOS=windows $(BRIEFLY) go test -tags=nodynamic,wine -ldflags=-checklinkname=0 -exec $(CURDIR)/scripts/wine $(WINDOWS)

# Go needs ProcessPrng, which Wine 8 lacks. A library that only forwards it takes MinGW's linker.
.tools/wine/ready:
	mkdir -p $(@D) && scripts/wine wineboot --init
	printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >$(@D)/random.def
	dll=$(@D)/drive_c/windows/system32/bcryptprimitives.dll; test -e $$dll || x86_64-w64-mingw32-ld --shared -e 0 -o $$dll $(@D)/random.def
	touch $@

lint: $(LINTER)
	$(LINTER) run
	if git cat-file -e $(LINTED_SINCE); then $(LINTER) run --config .golangci-new.yml --new-from-rev $(LINTED_SINCE); \
	else echo "This clone lacks the history that tells which lines are new."; fi

lint-js: $(JS_TOOLS)/ready
	$(JS_TOOLS)/node_modules/.bin/biome check
	$(JS_TOOLS)/node_modules/.bin/tsc

# The browser tests take axe-core from here.
$(JS_TOOLS)/ready:
	npm install --silent --no-audit --no-fund --prefix $(@D) @biomejs/biome@2.6.13 typescript@7.1.2 axe-core@4.14.2
	touch $@

dist:
	DIST_FLAGS='$(DIST_FLAGS)' DIST_SUFFIX=$(if $(filter 1,$(CUDA)),-cuda) scripts/dist $(PLATFORMS)

$(LINTER):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

include bench/bench.mk python/python.mk
