# make test-go     the Go module, with both drivers and -race
# make lint-go     gofmt and go vet

.PHONY: test-go lint-go

# Every build has -race and -O0, so that each driver's SQLite is compiled once, and quickly. The race
# detector watches our code and the drivers, but not modernc's translation of SQLite's C, which it
# would slow tenfold.
GO_UNWATCHED = -gcflags=modernc.org/sqlite/lib=-race=false -gcflags=modernc.org/libc/...=-race=false
GO_ENV = GOMODCACHE=$(abspath $(BUILD))/go/modules GOWORK=off CGO_CFLAGS=-O0 \
  GOFLAGS='-race -modcacherw -buildvcs=false $(GO_UNWATCHED)'
GO_PACKAGES = example.com/sqlite-behalf example.com/sqlite-behalf/ext/go/... .

test-go: check-unit
	cd tests/clients/go && $(GO_ENV) sh counted.sh go test -v -vet=off -count=1 $(GO_PACKAGES)

lint-go:
	! gofmt -l sources.go ext/go tests/clients | grep .
	cd tests/clients/go && $(GO_ENV) go vet $(GO_PACKAGES) ./bench
