export CGO_ENABLED = 0

.PHONY: build test demo demo-local study bench validity test-work test-browser test-fleet bench-fleet

build:
	go build -o bin/ruleprobe ./cmd/ruleprobe

test:
	go test ./...

# Every job of builtin:work at every load, played by scripted agents. It needs bubblewrap.
test-work:
	go test ./benchmarks -run 'Work(Ideal|Careless)' -timeout 3h -sets 'work:1 work:2 work:3 work:4 work:5'

# It needs chromium on PATH.
test-browser:
	cd browsertests && go test -count 1 ./...

# The simulators need no key and no network. With fewer samples, their planted effects would be lost in noise.
demo: build
	bin/ruleprobe run builtin:smoke --samples 10 --out runs/demo

# A small open model on a local server. Set TAU_DIR to replay tau-bench traces too.
demo-local: build
	RULEPROBE=bin/ruleprobe examples/local/demo.sh

# A small open model on the tau-bench traces in TAU_DIR, for an hour or two; it resumes.
study: build
	RULEPROBE=bin/ruleprobe examples/study/study.sh

# Timed, so run it on an idle machine. Set TAU_DIR to measure the cacheable share too.
bench:
	go test ./benchmarks/speed -run '^$$' -bench . -benchtime 1x -timeout 1h
	go test ./probe/env/live -run '^$$' -bench . -benchtime 1x
	cd browsertests && go test -run '^$$' -bench . -benchtime 1x -timeout 1h ./...

# Side by side with Inspect AI and promptfoo, on an idle Linux machine. It installs them with micromamba.
PEERS_DIR ?= .cache/peers
.PHONY: bench-peers
bench-peers: build
	benchmarks/speed/internal/peers/install.sh $(PEERS_DIR) >&2
	go run ./benchmarks/speed/internal/peers -peers $(PEERS_DIR) $(PEERS_FLAGS)

# Coverage, false alarms and power of the shipped statistics, by seeded simulation.
VALIDITY_RUNS ?= 2000
validity:
	go test ./scoring/internal/validity -v -timeout 0 -runs $(VALIDITY_RUNS)

# These two start a throwaway PostgreSQL on loopback.
test-fleet:
	sweep/internal/fleet/postgres.sh go test ./sweep/... -run Fleet -count 1

bench-fleet:
	sweep/internal/fleet/postgres.sh go test ./sweep -run '^$$' -bench Fleet -benchtime 1x

# The exported Go API must match .ci/api/baseline.zip. api-baseline records additions, and with FORCE=1 breaks too.
.PHONY: api-check api-baseline
api-check:
	.ci/api/check.sh

api-baseline:
	.ci/api/check.sh $(if $(filter 1,$(FORCE)),force,record)

# The table of prices and windows, from the newest LiteLLM. It needs pip.
prices:
	probe/model/provider/internal/catalog/update.py

.PHONY: prices dist notices test-install vulncheck

# Archives and checksums in dist/, for all six systems or for TARGETS="linux/amd64 darwin/arm64".
dist:
	rm -rf dist
	go run ./cmd/ruleprobe/internal/dist archives dist $(TARGETS)

# Run it after a change in the modules that the program links; dist refuses stale notices.
notices:
	go run ./cmd/ruleprobe/internal/dist notices > THIRD_PARTY_NOTICES.txt

test-install:
	.ci/install-check.sh

# It asks the Go vulnerability database, so it needs the network.
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./...
