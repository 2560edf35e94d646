// Package mattn opens databases with github.com/mattn/go-sqlite3 and the extension compiled in, so
// there is no library to ship. Its pools take scopes from contexts, as package behalf describes.
//
// It needs cgo, and sqlite3ext.h on the C compiler's path. The driver's tag libsqlite3 works with
// SQLite 3.37 or later.
package mattn

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	sqlite3 "github.com/mattn/go-sqlite3"

	"example.com/sqlite-behalf/ext/go/behalf"
	"example.com/sqlite-behalf/ext/go/internal/compiled"
)

// Open returns a pool for a data source name of go-sqlite3's. Like [sql.OpenDB], it makes no
// connection yet.
func Open(dataSourceName string) *sql.DB {
	return sql.OpenDB(Connector(&sqlite3.SQLiteDriver{}, dataSourceName))
}

// Connector is [Open] for a driver with hooks or extensions of your own; pass it to [sql.OpenDB].
// Connections that the driver makes by other ways do not get the extension.
func Connector(base *sqlite3.SQLiteDriver, dataSourceName string) driver.Connector {
	return behalf.Wrap(connector{base, dataSourceName})
}

type connector struct {
	base *sqlite3.SQLiteDriver
	name string
}

func (c connector) Driver() driver.Driver { return c.base }

func (c connector) Connect(context.Context) (conn driver.Conn, err error) {
	loaded, loadErr := compiled.LoadDuring(func() { conn, err = c.base.Open(c.name) })
	switch {
	case loadErr != nil:
		return nil, loadErr
	case err == nil && !loaded:
		return nil, errors.Join(errNotLoaded, conn.Close())
	}
	return conn, err
}

var errNotLoaded = errors.New("behalf: this SQLite does not run automatic extensions; " +
	"build without the tag libsqlite3")
