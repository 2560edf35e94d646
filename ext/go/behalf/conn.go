package behalf

import (
	"context"
	"database/sql/driver"
	"errors"
)

// contextConn is what we need of a driver.
type contextConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
}

// A scoper runs one of the app's statements in a scope, which is nil for none.
type scoper interface {
	exec(s *scope, text string, run execFunc) (driver.Result, error)
	query(s *scope, text string, run queryFunc) (driver.Rows, error)

	// reset ends any scope that is open, before the connection serves somebody else.
	reset() error
}

type (
	execFunc  func() (driver.Result, error)
	queryFunc func() (driver.Rows, error)
)

// conn sends each statement through its scoper. database/sql never calls it from two goroutines at
// once.
type conn struct {
	inner   contextConn
	own     ownStatements
	scoper  scoper
	inTx    bool
	txScope *scope // for statements of the transaction whose own context declares nothing
	spoiled bool   // a scope could not be ended, so nothing more may run
}

// newConn takes over inner, and closes it on failure.
func newConn(inner contextConn) (*conn, error) {
	c := &conn{inner: inner, own: ownStatements{inner, map[string]contextStmt{}}}
	loaded, err := c.own.number(hasExtension)
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	if loaded == 1 {
		c.scoper = &extension{conn: c}
	} else {
		c.scoper = acting{c}
	}
	return c, nil
}

func (c *conn) exec(ctx context.Context, text string, run execFunc) (driver.Result, error) {
	if c.spoiled {
		return nil, driver.ErrBadConn
	}
	return c.scoper.exec(scopeOf(ctx, c.txScope), text, run)
}

func (c *conn) query(ctx context.Context, text string, run queryFunc) (driver.Rows, error) {
	if c.spoiled {
		return nil, driver.ErrBadConn
	}
	return c.scoper.query(scopeOf(ctx, c.txScope), text, run)
}

func (c *conn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	return c.exec(ctx, text, func() (driver.Result, error) {
		if e, ok := c.scoper.(*extension); ok {
			return e.execScript(ctx, scopeOf(ctx, c.txScope), text, args)
		}
		return c.inner.ExecContext(ctx, text, args)
	})
}

func (c *conn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	return c.query(ctx, text, func() (driver.Rows, error) { return c.inner.QueryContext(ctx, text, args) })
}

func (c *conn) Prepare(text string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), text)
}

func (c *conn) PrepareContext(ctx context.Context, text string) (driver.Stmt, error) {
	inner, err := prepare(ctx, c.inner, text)
	if err != nil {
		return nil, err
	}
	return stmt{inner, c, text}, nil
}

func (c *conn) Begin() (driver.Tx, error) {
	return c.BeginTx(context.Background(), driver.TxOptions{})
}

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if c.spoiled {
		return nil, driver.ErrBadConn
	}
	inner, err := c.inner.BeginTx(ctx, options)
	if err != nil {
		return nil, err
	}
	c.inTx, c.txScope = true, scopeOf(ctx, nil)
	return tx{inner, c}, nil
}

func (c *conn) Close() error {
	return errors.Join(c.own.close(), c.inner.Close())
}

func (c *conn) ResetSession(ctx context.Context) error {
	if c.spoiled || c.scoper.reset() != nil {
		return driver.ErrBadConn
	}
	if resetter, ok := c.inner.(driver.SessionResetter); ok {
		return resetter.ResetSession(ctx)
	}
	return nil
}

func (c *conn) IsValid() bool {
	validator, ok := c.inner.(driver.Validator)
	return !c.spoiled && (!ok || validator.IsValid())
}

func (c *conn) Ping(ctx context.Context) error {
	if pinger, ok := c.inner.(driver.Pinger); ok {
		return pinger.Ping(ctx)
	}
	return nil
}

func (c *conn) CheckNamedValue(value *driver.NamedValue) error {
	if checker, ok := c.inner.(driver.NamedValueChecker); ok {
		return checker.CheckNamedValue(value)
	}
	return driver.ErrSkip
}

var errSpoiled = errors.New("behalf: a scope in this transaction could not be ended, " +
	"so it was rolled back; run it again")

// tx forgets the transaction's scope when it ends.
type tx struct {
	inner driver.Tx
	conn  *conn
}

func (t tx) Commit() error {
	if t.conn.spoiled {
		return errors.Join(errSpoiled, t.Rollback())
	}
	t.conn.inTx, t.conn.txScope = false, nil
	return t.inner.Commit()
}

func (t tx) Rollback() error {
	t.conn.inTx, t.conn.txScope = false, nil
	return t.inner.Rollback()
}
