# Every target does its own set-up, in .venv and .tools. You need Go, a C compiler and Python 3.11 or later;
# `test` also needs qemu-user, `interop` and `bench` need Java 17 and Maven, and `interop` needs OpenSSL, and
# PostgreSQL and etcd, or micromamba.

PYTHON ?= python3
FILE ?= $(wildcard ../shared/data/quotes.parquet)
BIN := .venv/bin
# Two workers, each taking whole files, since the tests of a file share servers.
PARALLEL_PYTEST := $(BIN)/pytest -n 2 --dist loadfile
GOLANGCI_VERSION := v2.15.0
GOLANGCI := .tools/$(GOLANGCI_VERSION)/golangci-lint
EXTENSION_SOURCES := setup.py pyproject.toml go.mod go.sum \
	$(shell find * -name '*.go' -not -name '*_test.go' -o -name '*.[chs]')

export GOEXPERIMENT := simd
# With -buildmode=pie these are the flags of setup.py, so the lint and the extension share compiled packages.
# Nothing here reads debugging information, which takes time to make.
export GOFLAGS += -trimpath -buildvcs=false -gcflags=all=-dwarf=false
export CGO_CPPFLAGS := -I$(shell $(PYTHON) -c "import sysconfig; print(sysconfig.get_path('include'))")
export PIP_DISABLE_PIP_VERSION_CHECK := 1
export RAPID_SEED ?= 1

.PHONY: demo build test lint test-go test-python test-cgocheck test-install test-portable linter cgocheck-packages reference oracle interop bench proto clean
.NOTPARALLEL:

demo: build
	$(BIN)/python -m deephaven_go demo $(FILE)

build: .venv/built

test: lint test-go test-portable test-python test-install test-cgocheck

linter: $(GOLANGCI)

lint: .venv/test.installed linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	! go list -f '{{if .CgoFiles}}cgo outside bridge/: {{.ImportPath}}{{end}}' ./... | grep -v deephavengo/bridge
	GOFLAGS='$(GOFLAGS) -buildmode=pie' $(GOLANGCI) run ./...
	GOEXPERIMENT= $(GOLANGCI) run ./engine/kernel/...

test-go:
	go test -vet=off -race -tags invariants ./...
	GOEXPERIMENT= go test -vet=off ./engine/kernel/... ./engine/exact

# The packages with vector or assembly code, on an emulated arm64 and on an x86-64 without AVX, where using it is fatal.
ON_ARM64 := GOARCH=arm64 CGO_ENABLED=0 go test -vet=off -exec qemu-aarch64
WITHOUT_AVX := GOARCH=amd64 go test -vet=off -buildmode=pie -exec 'qemu-x86_64 -cpu Nehalem'
KERNEL_TESTS := -skip TestInstructionsAreAVX2 ./engine/kernel/... ./engine/exact ./engine/keys ./connect/snappy
QUEUE_TESTS := -run TestCheckerInMemory ./queue
test-portable:
	$(ON_ARM64) $(KERNEL_TESTS)
	$(ON_ARM64) $(QUEUE_TESTS)
	$(WITHOUT_AVX) $(KERNEL_TESTS)
	$(WITHOUT_AVX) $(QUEUE_TESTS)

test-python: .venv/test.installed build
	$(PARALLEL_PYTEST) --doctest-modules python tests --ignore-glob 'python/*/kafka_*.py' --ignore tests/interop --ignore tests/install

# The Arrow tests again, on a build that checks every pointer passed between Go and C.
test-cgocheck: .venv/test.installed
	GOEXPERIMENT=simd,cgocheck2 $(BIN)/pip install -q --no-deps --upgrade --target .cache/cgocheck .
	go version -m .cache/cgocheck/deephaven_go/*.so | grep -q cgocheck2
	PYTHONPATH=$(CURDIR)/.cache/cgocheck $(BIN)/pytest tests -k arrow --ignore tests/interop --ignore tests/install

# Fills Go's cache for test-cgocheck, so that it can be done while a core is idle.
cgocheck-packages:
	GOEXPERIMENT=simd,cgocheck2 go build -buildmode=c-shared -o .cache/cgocheck.so ./bridge

test-install: .venv/test.installed
	$(BIN)/pytest tests/install

# Gets Kafka's jars and Deephaven's answers ahead of `interop`. It needs no build, so it can run beside other work.
oracle: .venv/deephaven.installed
	$(BIN)/python -m benchmarks.broker
	$(BIN)/python tests/interop/oracle.py

# The workers must find Kafka's jars in place, or both would fetch them into one folder.
interop: oracle build
	$(PARALLEL_PYTEST) tests/interop

bench: .venv/bench.installed build
	$(BIN)/python -m benchmarks $(ARGS)

# Regenerates docs/reference.md from the package's signatures and docstrings.
reference: .venv/test.installed build
	$(BIN)/python tests/reference.py

# Regenerates server/wire/*.pb.go from the .proto files beside them.
proto: .venv/proto.installed
	GOBIN=$(CURDIR)/.tools go install google.golang.org/protobuf/cmd/protoc-gen-go
	$(BIN)/python -m grpc_tools.protoc -I server/wire --plugin=.tools/protoc-gen-go \
		--go_out=. --go_opt=module=deephavengo server/wire/*.proto

clean:
	rm -rf .venv .tools .cache build dist python/*.egg-info python/deephaven_go/*.so

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/%.installed: requirements/%.txt $(wildcard requirements/*.txt) | $(BIN)/pip
	$(BIN)/pip install -q -r $<
	touch $@

.venv/built: $(EXTENSION_SOURCES) | .venv/build.installed
	$(BIN)/pip install -q --no-deps -e .
	touch $@

$(GOLANGCI):
	GOEXPERIMENT= CGO_ENABLED=0 GOBIN=$(CURDIR)/$(@D) \
		go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
