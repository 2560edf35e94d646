// Command bench is the worker of tests/bench/go.py. Its arguments are a file, and "tracked" or
// "untracked". For each line "work count" on its input, it prints the CPU seconds of that work.
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"syscall"
	"time"

	_ "modernc.org/sqlite"

	"example.com/sqlite-behalf/ext/go/behalf"
)

const (
	insert = `INSERT INTO orders VALUES (NULL, 'Customer ' || ?1, ?1 || '@example.com', 'item-1', 1,
	  9.5, 'new', NULL, '2026-01-31 09:30:00')`
	update = "UPDATE orders SET state = 'paid', quantity = quantity + 1 WHERE id = ?"
)

var ctx = behalf.As(context.Background(), "system", behalf.For("alice"),
	behalf.Session("7b0e6f0c-3f5d-4c53-9d0a-1c2f8e4b6a17", "d41f2a9e-86b3-4e07-b5c8-93a7e0f1c264"))

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func open() *sql.DB {
	dsn := os.Args[1] + "?_pragma=synchronous(normal)"
	if os.Args[2] == "tracked" {
		return must(behalf.Open("sqlite", dsn))
	}
	return must(sql.Open("sqlite", dsn))
}

var works = map[string]func(db *sql.DB, count int){
	"open": func(_ *sql.DB, count int) {
		for range count {
			db := open()
			check(db.QueryRow("SELECT state FROM orders WHERE id = 1").Scan(new(string)))
			check(db.Close())
		}
	},
	"insert": func(db *sql.DB, count int) {
		tx := must(db.BeginTx(ctx, nil))
		statement := must(tx.PrepareContext(ctx, insert))
		for n := range count {
			must(statement.ExecContext(ctx, n))
		}
		check(tx.Commit())
	},
	"prepared": func(db *sql.DB, count int) {
		statement := must(db.PrepareContext(ctx, update))
		for n := range count {
			must(statement.ExecContext(ctx, n+1))
		}
		check(statement.Close())
	},
	"exec": func(db *sql.DB, count int) {
		for n := range count {
			must(db.ExecContext(ctx, update, n+1))
		}
	},
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func main() {
	db := open()
	defer db.Close()
	for {
		var work string
		var count int
		if _, err := fmt.Scan(&work, &count); err != nil {
			return
		}
		start := cpuTime()
		works[work](db, count)
		fmt.Println((cpuTime() - start).Seconds())
	}
}
