package clients

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"example.com/sqlite-behalf/ext/go/behalf"
)

const insertNote = "INSERT INTO notes (body) VALUES (?)"

// Each of the ways in which a goroutine writes one note.
var ways = []func(ctx context.Context, db *sql.DB, body string) error{
	func(ctx context.Context, db *sql.DB, body string) error {
		_, err := db.ExecContext(ctx, insertNote, body)
		return err
	},
	func(ctx context.Context, db *sql.DB, body string) error {
		return db.QueryRowContext(ctx, insertNote+" RETURNING id", body).Scan(new(int))
	},
	func(ctx context.Context, db *sql.DB, body string) error {
		return inTx(ctx, db, body, (*sql.Tx).Commit)
	},
	func(ctx context.Context, db *sql.DB, body string) error {
		return errors.Join(inTx(ctx, db, body, (*sql.Tx).Rollback), inTx(ctx, db, body, (*sql.Tx).Commit))
	},
	func(ctx context.Context, db *sql.DB, body string) error {
		if _, err := db.ExecContext(ctx, insertNote+", (?)", body, body); err == nil {
			return errors.New("a duplicate was accepted")
		}
		_, err := db.ExecContext(ctx, insertNote, body)
		return err
	},
}

func inTx(ctx context.Context, db *sql.DB, body string, end func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	_, err = tx.Exec(insertNote, body)
	return errors.Join(err, end(tx))
}

// Every note holds the scope that it should have. A third of the goroutines are people, a third
// agents, and a third declare nothing, which is where a leak would show.
func TestSixtyFourGoroutinesOverEightConnections(t *testing.T) {
	const goroutines, connections = 64, 8
	withEach(t, func(f fixture) {
		f.db.SetMaxOpenConns(connections)
		f.db.SetMaxIdleConns(connections)
		f.exec(nobody, f.other, `WITH RECURSIVE n (i) AS (SELECT 0 UNION SELECT i + 1 FROM n LIMIT ?)
			INSERT INTO behalf_actors (id, kind) SELECT 'u' || i, 'human' FROM n`, goroutines)
		f.exec(nobody, f.other, `INSERT INTO behalf_sessions (id, cause, agent)
			SELECT 'of-' || id, id, 'bot' FROM behalf_actors WHERE id GLOB 'u*'`)

		var group sync.WaitGroup
		for i := range goroutines {
			user := fmt.Sprint("u", i)
			ctx, want := nobody, "//"
			switch i % 3 {
			case 1:
				ctx, want = behalf.As(nobody, user), user+"/"+user+"/"
			case 2:
				ctx, want = behalf.In(nobody, "of-"+user, ""), "bot/"+user+"/of-"+user
			}
			group.Go(func() {
				for n := range ways {
					body := fmt.Sprintf("%s %d.%d", want, i, n)
					if err := ways[(i+n)%len(ways)](ctx, f.db, body); err != nil {
						f.Error(err)
					}
				}
			})
		}
		group.Wait()

		if stats := f.db.Stats(); stats.OpenConnections != connections || stats.WaitCount == 0 {
			f.Errorf("the pool was not contended: %+v", stats)
		}
		f.expect(f.db, `SELECT count(*), sum(new_value GLOB printf('%s/%s/%s *', actor, cause, session))
			FROM behalf_cells WHERE column_name = 'body'`, fmt.Sprintf("%d|%[1]d", goroutines*len(ways)))
	})
}

// A deadline can fall before, inside or after any of the steps around a write.
func TestDeadlinesNeverShiftAScope(t *testing.T) {
	withEach(t, func(f fixture) {
		f.note(alice, f.db, "alice first")
		started := time.Now()
		f.note(alice, f.db, "alice timed")
		usual := time.Since(started)

		const steps = 20
		for step := range steps {
			ctx, cancel := context.WithTimeout(alice, 2*usual*time.Duration(step)/steps)
			_ = ways[step%3](ctx, f.db, fmt.Sprint("alice ", step)) // it may or may not be written
			cancel()
			f.note(nobody, f.db, fmt.Sprint("nobody ", step))
		}
		f.expect(f.db, `SELECT DISTINCT substr(new_value, 1, 5), actor FROM behalf_cells
			WHERE column_name = 'body' ORDER BY 1`, "alice|alice", "nobod|NULL")
	})
}
