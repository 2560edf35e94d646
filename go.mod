module example.com/sqlite-behalf

go 1.21

require github.com/mattn/go-sqlite3 v1.14.55
