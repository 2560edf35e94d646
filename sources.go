// Package sources gives the Go build the files that lie outside ext/go, since a package can embed
// only what is below it. Apps import ext/go/behalf and ext/go/mattn instead.
package sources

import "embed"

// SQL holds the templates.
//
//go:embed sql/*.sql sql/*/*.sql sql/*/*/*.sql
var SQL embed.FS

// C is never read, so it is in no binary. Naming the files makes `go mod vendor` copy them, and
// makes the build cache notice when one changes.
//
//go:embed ext/*.c ext/*/*.c ext/*/*.h ext/query/*/*.[ch] ext/import/*/*.[ch]
var C embed.FS
