package behalf

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
)

// Migrating runs migrate with the triggers off the app's tables, so that migrations run as they
// would without them, and then puts them back and records what changed. That compares every
// tracked row with its history, so call it only when a migration is due.
//
// The script is the text of behalf_script(). It needs no extension, and also sets up a new file or
// upgrades an old one. If it is empty, the pool must have the extension, and the options go to
// behalf_resume.
//
// No connection is held while migrate runs, so a pool of one will do. Its context is canceled when
// it returns, which ends a transaction that it left open. If it fails or panics, the triggers are put
// back as far as the schema allows, and no table is untracked.
//
// It is an error if a tracked table would record nothing, as after an untold rename of a secret. A
// rule that no longer fits is left for behalf_check to report.
func Migrating(ctx context.Context, db *sql.DB, script string, migrate func(context.Context) error, options ...ResumeOption) (err error) {
	way, err := chooseWay(script, options)
	if err != nil {
		return err
	}
	// Neither step is interrupted, so that it is always known whether the file is suspended.
	steady := context.WithoutCancel(ctx)
	suspend := func(conn *sql.Conn) error { return way.suspend(steady, conn) }
	if err := withConn(ctx, db, suspend); err != nil {
		return err
	}

	failed := true
	defer func() {
		resumeErr := withConn(steady, db, func(conn *sql.Conn) error {
			if failed {
				rollBack(steady, conn) // a BEGIN in the text of a statement is unknown to the pool
			}
			return way.resume(steady, conn, failed)
		})
		if resumeErr != nil && failed {
			resumeErr = fmt.Errorf("behalf: the file stays suspended until a migration succeeds: %w", resumeErr)
		}
		if resumeErr != nil {
			err = errors.Join(err, resumeErr)
		}
	}()
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	err = migrate(inner)
	failed = err != nil
	return err
}

// A ResumeOption is an option of behalf_resume, for [Migrating].
type ResumeOption struct {
	name  string
	value any
}

// ResumeWith names an option and gives its value, which is encoded as JSON:
//
//	behalf.ResumeWith("mask", []string{"users.token"})
func ResumeWith(name string, value any) ResumeOption { return ResumeOption{name, value} }

// A way suspends and resumes a file.
type way interface {
	suspend(ctx context.Context, conn *sql.Conn) error
	resume(ctx context.Context, conn *sql.Conn, failed bool) error
}

var suspensionQuery = regexp.MustCompile(`(?s)^\x{FEFF}?\s*/\* Made by behalf_script\(\).*?\n(SELECT .*?)\n\*/`)

func chooseWay(script string, options []ResumeOption) (way, error) {
	if script == "" {
		way := byExtension{"schema": "main"}
		for _, option := range options {
			way[option.name] = option.value
		}
		return way, nil
	}
	if len(options) > 0 {
		return nil, errors.New("behalf: a script takes no options; it has the settings of the file that it was made from")
	}
	found := suspensionQuery.FindStringSubmatch(script)
	if found == nil {
		return nil, errors.New("behalf: the script is not the text that behalf_script() returns")
	}
	return byScript{script, found[1]}, nil
}

func withConn(ctx context.Context, db *sql.DB, use func(*sql.Conn) error) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(conn)
}

// rollBack ends the connection's transaction. It can only fail if there is none.
func rollBack(ctx context.Context, conn *sql.Conn) {
	_, _ = conn.ExecContext(Unscoped(ctx), "ROLLBACK")
}

type byScript struct{ script, query string }

func (w byScript) suspend(ctx context.Context, conn *sql.Conn) error {
	var suspension string
	if err := conn.QueryRowContext(Unscoped(ctx), w.query).Scan(&suspension); err != nil {
		return err
	}
	return runWhole(ctx, conn, suspension)
}

func (w byScript) resume(ctx context.Context, conn *sql.Conn, _ bool) error {
	return runWhole(ctx, conn, w.script)
}

// runWhole keeps a script that fails from leaving its savepoint open on a connection of the pool.
func runWhole(ctx context.Context, conn *sql.Conn, script string) error {
	_, err := conn.ExecContext(Unscoped(ctx), script)
	if err != nil {
		rollBack(ctx, conn)
	}
	return err
}

// byExtension holds the options of behalf_resume.
type byExtension map[string]any

func (w byExtension) suspend(ctx context.Context, conn *sql.Conn) error {
	encoded, err := json.Marshal(w)
	if err != nil {
		return err
	}
	var loaded bool
	if err := conn.QueryRowContext(ctx, hasExtension).Scan(&loaded); err != nil {
		return err
	}
	if !loaded {
		return errors.New("behalf: this pool has no extension; give Migrating a script, or open it with package mattn")
	}
	_, err = conn.ExecContext(ctx, "SELECT behalf_suspend(?)", string(encoded))
	return err
}

// unrecorded lists the tables that a result of behalf_resume skipped, and that record nothing.
const unrecorded = `SELECT group_concat(printf('table "%s" records nothing: %s', t.name, json_extract(value, '$.reason')), '; ')
	FROM json_each(?, '$.skipped'), {schema}.behalf_tables AS t, {schema}.sqlite_master AS live
	WHERE t.tracked AND t.name = json_extract(value, '$.table') AND live.name = t.name COLLATE NOCASE AND NOT EXISTS (
		SELECT 1 FROM {schema}.sqlite_master WHERE name GLOB 'behalf_' || t.id || '_insert*')`

func (w byExtension) resume(ctx context.Context, conn *sql.Conn, failed bool) error {
	options := maps.Clone(w)
	if failed {
		options["partial"], options["strict"] = true, false
	}
	encoded, err := json.Marshal(options)
	if err != nil {
		return err
	}
	var summary string
	var skipped int
	err = conn.QueryRowContext(ctx, "SELECT behalf_resume(?)", string(encoded)).Scan(&summary)
	if err == nil {
		err = conn.QueryRowContext(ctx, "SELECT json_array_length(?, '$.skipped')", summary).Scan(&skipped)
	}
	if err != nil || skipped == 0 {
		return err
	}
	schema := `"` + strings.ReplaceAll(fmt.Sprint(w["schema"]), `"`, `""`) + `"`
	var faults sql.NullString
	err = conn.QueryRowContext(ctx, strings.ReplaceAll(unrecorded, "{schema}", schema), summary).Scan(&faults)
	if err == nil && faults.Valid {
		err = errors.New("behalf: " + faults.String)
	}
	return err
}
