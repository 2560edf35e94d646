# make test-go     the Go module, with both drivers and -race
# make lint-go     gofmt and go vet
# make go-sources  list the C files and their names for cgo; run it after adding either

.PHONY: test-go lint-go go-sources check-go-sources

GO_COMPILED = ext/go/internal/compiled
# Every build has -race and -O0, so that each driver's SQLite is compiled once, and quickly.
GO_ENV = GOMODCACHE=$(abspath $(BUILD))/go/modules GOWORK=off CGO_CFLAGS=-O0 \
  GOFLAGS='-race -modcacherw -buildvcs=false'
GO_PACKAGES = example.com/sqlite-behalf example.com/sqlite-behalf/ext/go/... .

go-sources: $(OBJECTS)
	@sh $(GO_COMPILED)/generate.sh $(GO_COMPILED) $(BUILD)/obj $(SOURCES)

check-go-sources: $(OBJECTS)
	@rm -rf $(BUILD)/go/compiled && mkdir -p $(BUILD)/go && cp -R $(GO_COMPILED) $(BUILD)/go
	@sh $(GO_COMPILED)/generate.sh $(BUILD)/go/compiled $(BUILD)/obj $(SOURCES)
	@diff -r $(GO_COMPILED) $(BUILD)/go/compiled || \
	  { echo '$(GO_COMPILED) is out of date; run make go-sources'; exit 1; }

test-go: check-go-sources
	cd tests/clients/go && $(GO_ENV) sh counted.sh go test -v -vet=off -count=1 $(GO_PACKAGES)

lint-go:
	! gofmt -l sources.go ext/go tests/clients | grep .
	cd tests/clients/go && $(GO_ENV) go vet $(GO_PACKAGES)
