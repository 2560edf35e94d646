package replication

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/canonical/go-dqlite/client"
	"github.com/canonical/go-dqlite/driver"

	"example.com/sqlite-behalf/ext/go/behalf"
	"example.com/sqlite-behalf/tests/clients/go/manual"
)

// A cluster is three processes of go-dqlite's demo server, of which we use only the node.
type cluster struct {
	t         *testing.T
	addresses []string
	kill      map[string]func()
	store     client.NodeStore
}

func startCluster(shell manual.Shell) *cluster {
	t, free := shell.T, freeAddresses(shell.T, 6)
	c := &cluster{t, free[:3], map[string]func(){}, client.NewInmemNodeStore()}
	var nodes []client.NodeInfo
	for i, address := range c.addresses {
		args := []string{"--dir", shell.Dir, "--db", address, "--api", free[3+i]}
		if i > 0 {
			args = append(args, "--join", c.addresses[0])
		}
		c.kill[address] = start(shell, "dqlite-demo", args...)
		nodes = append(nodes, client.NodeInfo{Address: address})
		waitFor(t, "a node to join", func() bool {
			conn, err := net.Dial("tcp", free[3+i]) // it listens there once it has joined
			return err == nil && conn.Close() == nil
		})
	}
	must(t, c.store.Set(context.Background(), nodes))
	waitFor(t, "three voters", func() bool { return c.voters() == 3 })
	return c
}

func (c *cluster) onLeader(use func(context.Context, *client.Client) error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	leader, err := client.FindLeader(ctx, c.store)
	must(c.t, err)
	defer leader.Close()
	must(c.t, use(ctx, leader))
}

func (c *cluster) voters() (count int) {
	c.onLeader(func(ctx context.Context, leader *client.Client) error {
		nodes, err := leader.Cluster(ctx)
		for _, node := range nodes {
			if node.Role == client.Voter {
				count++
			}
		}
		return err
	})
	return count
}

func (c *cluster) leader() (address string) {
	c.onLeader(func(ctx context.Context, leader *client.Client) error {
		node, err := leader.Leader(ctx)
		if err == nil {
			address = node.Address
		}
		return err
	})
	return address
}

func (c *cluster) open() *sql.DB {
	dqlite, err := driver.New(c.store)
	must(c.t, err)
	connector, err := dqlite.OpenConnector("app")
	must(c.t, err)
	return sql.OpenDB(behalf.Wrap(connector))
}

// dump writes the database into the folder, as the file "app".
func (c *cluster) dump(folder string) {
	c.onLeader(func(ctx context.Context, leader *client.Client) error {
		files, err := leader.Dump(ctx, "app")
		for _, file := range files {
			must(c.t, os.WriteFile(filepath.Join(folder, file.Name), file.Data, 0o644))
		}
		return err
	})
}

// insist repeats a write until it is acknowledged, as an app must when the database is busy or
// between leaders.
func insist(t *testing.T, ctx context.Context, db *sql.DB, statement string, args ...any) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		_, err := db.ExecContext(ctx, statement, args...)
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Error(statement, err)
			return
		}
	}
}

func TestDqliteOutlivesItsLeader(t *testing.T) {
	shell := manual.Shell{T: t, Dir: t.TempDir()}
	nodes := startCluster(shell)

	// The manual's example sets the database up, and has Alice write card 1.
	shell.Run("sh", "-ec", block(t, "sh", 1))
	shell.Write("main.go", block(t, "go", 0))
	shell.Expect(block(t, "text", 1), "go", append([]string{"run", "main.go"}, nodes.addresses...)...)
	if t.Failed() {
		return
	}

	db := nodes.open()
	defer db.Close()
	nobody := context.Background()
	alice, bob := behalf.As(nobody, "alice"), behalf.As(nobody, "bob")
	const announce = "INSERT INTO chat (id, sender, body) VALUES (?, ?, ?)"
	insist(t, bob, db, "UPDATE cards SET status = 'done'")
	insist(t, alice, db, announce, "m1", "alice", "Hel")

	// Each writer's messages say whose they are. They go on until well after the kill.
	var acknowledged atomic.Int64
	var stop atomic.Bool
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop.Store(true)
	for name, ctx := range map[string]context.Context{"alice": alice, "bob": bob, "": nobody} {
		writers.Add(1)
		go func(name string, ctx context.Context) {
			defer writers.Done()
			for n := 0; !stop.Load(); n++ {
				insist(t, ctx, db, announce, fmt.Sprint("w-", name, n), name, "text")
				acknowledged.Add(1)
				time.Sleep(5 * time.Millisecond) // so that the others get the lock
			}
		}(name, ctx)
	}
	waitFor(t, "writes before the kill", func() bool { return acknowledged.Load() >= 30 })

	// The leader dies in a transaction that holds a scope's row and a write.
	var doomed *sql.Tx
	waitFor(t, "the write lock", func() bool {
		var err error
		doomed, err = db.Begin()
		must(t, err)
		if _, err = doomed.Exec("INSERT INTO behalf_acting (actor) VALUES ('bob')"); err != nil {
			must(t, doomed.Rollback())
		}
		return err == nil
	})
	_, err := doomed.Exec("DELETE FROM cards")
	must(t, err)
	first := nodes.leader()
	nodes.kill[first]()
	if doomed.Commit() == nil {
		t.Error("a dead leader committed")
	}
	atKill := acknowledged.Load()
	waitFor(t, "writes after the kill", func() bool { return acknowledged.Load() >= atKill+30 })
	stop.Store(true)
	writers.Wait()
	if nodes.leader() == first {
		t.Error("the leader is the same")
	}

	insist(t, alice, db, "UPDATE cards SET title = 'Final', status = 'open'")
	insist(t, bob, db, announce, "m1", nil, "Hello")
	if _, err := db.Exec("UPDATE chat SET id = 'm2' WHERE id = 'm1'"); err == nil {
		t.Error("a message's id was changed")
	}

	for _, check := range []struct{ name, query, want string }{
		{"attribution", `SELECT count(*) || ' of ' || sum(new_value = coalesce(actor, '')) || ' by ' ||
			count(DISTINCT new_value) FROM behalf_cells
			WHERE column_name = 'sender' AND row_key IN (SELECT n FROM chat WHERE id GLOB 'w-*')`,
			fmt.Sprintf("%d of %[1]d by 3", acknowledged.Load())},
		{"one id", "SELECT group_concat(sender || ': ' || body) FROM chat WHERE id = 'm1'", "alice: Hello"},
		{"keep-status", "SELECT title || ', ' || status FROM cards", "Final, done"},
		{"what was held back", "SELECT value || ' by ' || who FROM behalf_kept", "open by Alice"},
		{"transitions", `SELECT group_concat(to_status || ' by ' || who, ', ')
			FROM (SELECT * FROM behalf_transitions ORDER BY seq)`, "open by Alice, done by Bob"},
		{"no scope is left", "SELECT count(*) FROM behalf_acting", "0"},
	} {
		t.Run(check.name, func(t *testing.T) {
			var got string
			must(t, db.QueryRow(check.query).Scan(&got))
			same(t, check.query, got, check.want)
		})
	}

	nodes.dump(shell.Dir)
	same(t, "the copy", ask(shell, "app", "SELECT * FROM behalf_check",
		"SELECT who FROM behalf_blame('cards', 1) WHERE column_name = 'status'"), "Bob")
}
