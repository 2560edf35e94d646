package behalf

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
)

// Open is [sql.Open] for a pool that takes scopes from contexts. The driver is any registered
// SQLite driver.
func Open(driverName, dataSourceName string) (*sql.DB, error) {
	// database/sql has no other way to find a driver by its name. This makes no connection.
	lookup, err := sql.Open(driverName, dataSourceName)
	if err != nil {
		return nil, err
	}
	found := lookup.Driver()
	if err := lookup.Close(); err != nil {
		return nil, err
	}

	var inner driver.Connector = namedSource{found, dataSourceName}
	if opener, ok := found.(driver.DriverContext); ok {
		if inner, err = opener.OpenConnector(dataSourceName); err != nil {
			return nil, err
		}
	}
	return sql.OpenDB(Wrap(inner)), nil
}

// Wrap returns a connector, for [sql.OpenDB], whose connections take scopes from contexts.
func Wrap(inner driver.Connector) driver.Connector {
	return connector{inner}
}

// Unwrap returns the driver's own connection, given the argument of [sql.Conn.Raw]. What is done
// through it has no scope.
func Unwrap(driverConn any) any {
	if c, ok := driverConn.(*conn); ok {
		return c.inner
	}
	return driverConn
}

// namedSource is the connector of a driver that has none.
type namedSource struct {
	driver driver.Driver
	name   string
}

func (n namedSource) Connect(context.Context) (driver.Conn, error) { return n.driver.Open(n.name) }
func (n namedSource) Driver() driver.Driver                        { return n.driver }

type connector struct{ driver.Connector }

func (w connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := w.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	inner, ok := opened.(contextConn)
	if !ok {
		err = fmt.Errorf("behalf: %T takes no contexts; use a newer driver", opened)
		return nil, errors.Join(err, opened.Close())
	}
	c, err := newConn(inner)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (w connector) Close() error {
	if closer, ok := w.Connector.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
