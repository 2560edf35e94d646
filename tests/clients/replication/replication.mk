# make test-replication  a restore from Litestream, and a dqlite cluster that loses its leader

.PHONY: test-replication vet-replication

LITESTREAM = $(BUILD)/litestream/bin/litestream
REPLICATION_GOPATH = $(abspath $(BUILD))/replication
REPLICATION_TESTS = example.com/sqlite-behalf/tests/clients/replication
# The tag links the system's SQLite for the copy of go-sqlite3 that go-dqlite imports.
REPLICATION_ENV = GO111MODULE=off GOPATH=$(REPLICATION_GOPATH):/usr/share/gocode CGO_CFLAGS=-O0 \
  GOFLAGS='$(GO_FLAGS) -tags=libsqlite3'

$(LITESTREAM):
	sh tests/conda.sh $(BUILD)/litestream litestream=0.5.10

# Links to the two folders, since one to the top would lead back into $(BUILD).
$(REPLICATION_GOPATH)/linked:
	mkdir -p $(@D)/src/example.com/sqlite-behalf
	ln -sf $(CURDIR)/ext $(CURDIR)/tests $(@D)/src/example.com/sqlite-behalf
	@touch $@

test-replication: all $(LITESTREAM) $(REPLICATION_GOPATH)/linked
	PATH="$(abspath $(dir $(LITESTREAM))):$$PATH" BEHALF=$(abspath $(BUILD))/behalf \
	  MANUAL=$(CURDIR)/docs/replication.md $(REPLICATION_ENV) \
	  sh tests/clients/go/counted.sh go test -v -vet=off -count=1 $(REPLICATION_TESTS)

lint-go: vet-replication
vet-replication: $(REPLICATION_GOPATH)/linked
	$(REPLICATION_ENV) go vet $(REPLICATION_TESTS)
