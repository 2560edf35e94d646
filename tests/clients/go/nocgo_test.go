package clients

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sqlite-behalf/tests/clients/go/manual"
)

func (f fixture) read(path string) string {
	f.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	f.must(err)
	return string(text)
}

// release adds a migration of tests/clients/app to the app, runs it and then setUp on the script's
// source, and builds and runs the manual's program with the new script.
func release(app manual.Shell, migration, setUp string) {
	source := fixture{T: app.T, path: app.Dir + "/source.db"}
	text := source.read("tests/clients/app/" + migration)
	source.must(os.MkdirAll(app.Dir+"/migrations", 0o755))
	app.Write("migrations/"+migration, text)
	source.withExtension(func(db *sql.DB) {
		source.exec(nobody, db, "SELECT behalf_suspend();"+text+"SELECT behalf_resume();"+setUp)
		app.Write("behalf.sql", source.rows(nobody, db, "SELECT behalf_script()")[0])
	})
	// Unoptimised, the driver's SQLite compiles sooner.
	runExample(app, 1, "-mod=mod", "-race=false", "-gcflags=modernc.org/...=-N -l")
}

func appWithoutCgo(t *testing.T) (manual.Shell, fixture) {
	app := newApp(t)
	user := fixture{T: t, path: app.Dir + "/app.db"}
	checkout, err := filepath.Abs(root)
	user.must(err)
	app.Env = append(app.Env, "CGO_ENABLED=0")
	app.Run("go", "mod", "edit", "-replace", modulePath+"="+checkout)
	return app, user
}

func TestWithoutCgoItSetsUpAndMigrates(t *testing.T) {
	app, f := appWithoutCgo(t)
	release(app, "1.sql", f.read("tests/clients/app/set_up.sql"))
	release(app, "2.sql", "")
	f.withExtension(func(db *sql.DB) {
		f.expect(db, "SELECT problem FROM behalf_check")
		f.expect(db, "SELECT row_key, column_name, new_value, actor FROM behalf_cells WHERE column_name <> 'id'",
			"1|note|NULL|alice", "1|state|paid|alice", "1|pan|NULL|alice", "2|state|paid|alice", "2|pan|NULL|alice")
		f.refused(nobody, db, "UPDATE orders SET state = 'lost'", "is fixed")
	})
}

func TestWithoutCgoItUpgradesFormat1(t *testing.T) {
	app, f := appWithoutCgo(t)
	app.Write("source.db", f.read("tests/fixtures/format-1.db"))
	app.Write("app.db", f.read("tests/fixtures/format-1.db"))
	release(app, "format-1.sql", "")
	f.withExtension(func(db *sql.DB) {
		f.expect(db, "SELECT value FROM behalf_meta WHERE key = 'format'", "2")
		for _, digest := range strings.Fields(f.read("tests/fixtures/format-1.digests")) {
			f.expect(db, "SELECT problem FROM behalf_check('"+digest+"')")
		}
	})
}
