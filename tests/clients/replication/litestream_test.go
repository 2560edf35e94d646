package replication

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sqlite-behalf/tests/clients/go/manual"
)

func TestLitestreamExample(t *testing.T) {
	manual.Shell{T: t, Dir: t.TempDir()}.Expect(block(t, "text", 0), "sh", "-ec", block(t, "sh", 0))
}

func TestLitestreamRestoresHistoryWithTheRows(t *testing.T) {
	shell := manual.Shell{T: t, Dir: t.TempDir()}
	replica := "file://" + shell.Dir + "/replica"
	ask(shell, "app.db", `PRAGMA journal_mode = WAL;
		CREATE TABLE cards (id INTEGER PRIMARY KEY, title TEXT, status TEXT, data);
		SELECT behalf_actor('alice', 'human', 'Alice'), behalf_actor('bob', 'human', 'Bob');
		SELECT behalf_keep('cards', 'status', 'title'), behalf_session('s1', '{"cause":"alice"}')`)
	kill := start(shell, "litestream", "replicate", "app.db", replica)

	// restore makes a new copy of what the replica has, and returns its number of changes.
	restore := func(file string) string {
		leftovers, _ := filepath.Glob(filepath.Join(shell.Dir, file+"*"))
		for _, leftover := range leftovers {
			must(t, os.Remove(leftover))
		}
		if exec.Command("litestream", "restore", "-o", filepath.Join(shell.Dir, file), replica).Run() != nil {
			return "no replica yet"
		}
		same(t, "problems in "+file, ask(shell, file, "SELECT * FROM behalf_check"), "")
		return ask(shell, file, "SELECT count(*) FROM behalf_changes")
	}
	waitFor(t, "the first copy", func() bool { return restore("empty.db") == "0" })

	same(t, "tables tracked", ask(shell, "app.db", `SELECT json_extract(behalf_track('*',
		'{"require_actor":true}'), '$.tracked')`), `["cards"]`)

	// Enough is written for checkpoints to happen, and each restore on the way must be sound.
	const rounds = 6
	for round := 1; round <= rounds; round++ {
		ask(shell, "app.db", strings.ReplaceAll(`SELECT behalf_as('bob');
			INSERT INTO cards VALUES ($, 'Draft', 'open', randomblob(500000));
			SELECT behalf_turn('s1', '{"id":"t$"}'), behalf_message('s1', 'user', 'Close card $');
			SELECT behalf_in('s1', 't$');
			UPDATE cards SET status = 'done', data = 0.1 * $ WHERE id = $;
			SELECT behalf_settle('t$')`, "$", fmt.Sprint(round)))
		restore("midway.db")
	}
	waitFor(t, "the last commit", func() bool { return restore("restored.db") == fmt.Sprint(2*rounds) })
	const history = "SELECT seq, created_at, column_name, quote(new_value), who FROM behalf_cells"
	if ask(shell, "restored.db", history) != ask(shell, "app.db", history) {
		t.Error("the restored history differs")
	}

	kill()
	ask(shell, "app.db", "SELECT behalf_as('bob'); DELETE FROM cards")
	digest := ask(shell, "app.db", "SELECT behalf_seal()")
	same(t, "changes after a commit was lost", restore("restored.db"), fmt.Sprint(2*rounds))
	same(t, "a later seal shows the loss", ask(shell, "restored.db",
		"SELECT count(*) FROM behalf_check('"+digest+"')"), "1")
	same(t, "the prompt", ask(shell, "restored.db",
		"SELECT summary FROM behalf_why('cards', 2, 'status') WHERE kind = 'message'"), `Bob: "Close card 2"`)

	ask(shell, "restored.db", `SELECT behalf_as('bob'), behalf_undo('turn', 't2');
		UPDATE cards SET title = 'Stale', status = 'open' WHERE id = 3`)
	same(t, "work on the restored file", ask(shell, "restored.db",
		"SELECT title, status FROM cards WHERE id IN (2, 3); SELECT * FROM behalf_check"), "Draft|open\nStale|done")
}
