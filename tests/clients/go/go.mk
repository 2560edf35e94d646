# make test-go     the Go module, with both drivers and -race
# make lint-go     gofmt and go vet

.PHONY: test-go lint-go

# Every build has -race and -O0, so that each driver's SQLite is compiled once, and quickly. The race
# detector watches our code and the drivers, but not modernc's translation of SQLite's C, which it
# would slow tenfold.
GO_UNWATCHED = $(foreach packages,sqlite/lib libc/...,"-gcflags=modernc.org/$(packages)=-race=false -dwarf=false")
# Compiling takes far longer than the tests do, so the rest of the Go is not optimised either.
GO_FLAGS = -race -buildvcs=false -ldflags=-w "-gcflags=all=-N -l -dwarf=false"
GO_ENV = GOMODCACHE=$(abspath $(BUILD))/go/modules GOWORK=off CGO_CFLAGS=-O0 \
  GOFLAGS='$(GO_FLAGS) -modcacherw $(GO_UNWATCHED)'
GO_PACKAGES = example.com/sqlite-behalf example.com/sqlite-behalf/ext/go/... .

# The compiler and vet collect their garbage less often.
test-go lint-go test-replication: export GOGC = 400

test-go: check-unit
	cd tests/clients/go && $(GO_ENV) sh counted.sh go test -v -vet=off -count=1 $(GO_PACKAGES)

lint-go:
	! gofmt -l sources.go ext/go tests/clients | grep .
	cd tests/clients/go && $(GO_ENV) go vet $(GO_PACKAGES) ./bench
