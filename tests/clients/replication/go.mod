// This only keeps the folder out of the module above. The tests are built from Debian's sources of
// go-dqlite, which match its nodes, in GOPATH mode; see replication.mk.
module example.com/sqlite-behalf/tests/clients/replication

go 1.21
