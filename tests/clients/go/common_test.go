package clients

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"example.com/sqlite-behalf/ext/go/behalf"
	"example.com/sqlite-behalf/ext/go/mattn"
)

const setUp = `
CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT UNIQUE, data BLOB);
CREATE TABLE cards (id INTEGER PRIMARY KEY, title TEXT, status TEXT);
SELECT behalf_keep('cards', 'status', 'title');
SELECT behalf_track('notes'), behalf_actor('alice', 'human'), behalf_actor('bob', 'human'),
  behalf_actor('bot', 'agent'), behalf_session('s1', '{"cause":"alice","agent":"bot"}');`

var (
	nobody = context.Background()
	alice  = behalf.As(nobody, "alice")
	bob    = behalf.As(nobody, "bob")
)

// A fixture is a file with notes tracked, and cards under keep-status.
type fixture struct {
	*testing.T
	path  string
	db    *sql.DB // the pool under test, of one connection
	other *sql.DB // another, which sees what is committed
}

var openers = map[string]func(path string) (*sql.DB, error){
	"mattn": func(path string) (*sql.DB, error) {
		return mattn.Open(path + "?_busy_timeout=300000&_foreign_keys=on&_synchronous=off"), nil
	},
	"modernc": func(path string) (*sql.DB, error) {
		// Foreign keys are off, so nothing but our own care keeps a row of behalf_acting from lasting.
		return behalf.Open("sqlite", path+"?_pragma=busy_timeout(300000)&_pragma=synchronous(off)")
	},
}

// with runs a test, and then requires that the file is sound and that no scope was left behind.
// The drivers are two copies of SQLite, which must never have one file open at once.
func with(t *testing.T, driver string, test func(f fixture)) {
	f := fixture{T: t, path: filepath.Join(t.TempDir(), "app.db")}
	f.withExtension(func(db *sql.DB) { f.exec(nobody, db, setUp) })
	var err error
	f.db, err = openers[driver](f.path)
	f.must(err)
	f.db.SetMaxOpenConns(1)
	f.other, err = openers[driver](f.path)
	f.must(err)

	test(f)

	f.expect(f.db, "SELECT actor FROM behalf_scope", "NULL")
	f.must(errors.Join(f.db.Close(), f.other.Close()))
	f.withExtension(func(db *sql.DB) { f.expect(db, "SELECT problem FROM behalf_check") })
}

func (f fixture) withExtension(use func(*sql.DB)) {
	db := mattn.Open(f.path + "?_journal_mode=wal&_synchronous=off")
	use(db)
	f.must(db.Close())
}

func withEach(t *testing.T, test func(f fixture)) {
	for driver := range openers {
		t.Run(driver, func(t *testing.T) { with(t, driver, test) })
	}
}

type runner interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) exec(ctx context.Context, on runner, text string, args ...any) sql.Result {
	f.Helper()
	result, err := on.ExecContext(ctx, text, args...)
	f.must(err)
	return result
}

func (f fixture) note(ctx context.Context, on runner, body string) {
	f.Helper()
	f.exec(ctx, on, "INSERT INTO notes (body) VALUES (?)", body)
}

func (f fixture) begin(ctx context.Context) *sql.Tx {
	f.Helper()
	tx, err := f.db.BeginTx(ctx, nil)
	f.must(err)
	return tx
}

func (f fixture) refused(ctx context.Context, on runner, text, message string) {
	f.Helper()
	if _, err := on.ExecContext(ctx, text); err == nil || !strings.Contains(err.Error(), message) {
		f.Errorf("%s: got error %v, want %q", text, err, message)
	}
}

// rows gives each row as a|b|NULL.
func (f fixture) rows(ctx context.Context, on runner, text string) (lines []string) {
	f.Helper()
	rows, err := on.QueryContext(ctx, text)
	f.must(err)
	defer rows.Close()
	names, err := rows.Columns()
	f.must(err)
	for rows.Next() {
		values, targets := make([]string, len(names)), make([]any, len(names))
		for i := range targets {
			targets[i] = new(sql.NullString)
		}
		f.must(rows.Scan(targets...))
		for i, target := range targets {
			if values[i] = "NULL"; target.(*sql.NullString).Valid {
				values[i] = target.(*sql.NullString).String
			}
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	f.must(rows.Err())
	return lines
}

func (f fixture) same(got []string, want ...string) {
	f.Helper()
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		f.Errorf("got  %q\nwant %q", got, want)
	}
}

func (f fixture) expect(on runner, text string, want ...string) {
	f.Helper()
	f.same(f.rows(nobody, on, text), want...)
}

// credited requires these committed notes, each as body|actor.
func (f fixture) credited(want ...string) {
	f.Helper()
	f.expect(f.other, `SELECT new_value, actor FROM behalf_cells
		WHERE column_name = 'body' ORDER BY seq`, want...)
}
