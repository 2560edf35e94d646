package behalf

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
)

type contextStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func prepare(ctx context.Context, c contextConn, text string) (contextStmt, error) {
	prepared, err := c.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	s, ok := prepared.(contextStmt)
	if !ok {
		err = fmt.Errorf("behalf: %T takes no contexts; use a newer driver", prepared)
		return nil, errors.Join(err, prepared.Close())
	}
	return s, nil
}

// stmt is a statement of the app's. Its scope is that of each run, not that of its preparation.
type stmt struct {
	contextStmt
	conn *conn
	text string
}

func (s stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.exec(ctx, s.text, func() (driver.Result, error) { return s.contextStmt.ExecContext(ctx, args) })
}

func (s stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.query(ctx, s.text, func() (driver.Rows, error) { return s.contextStmt.QueryContext(ctx, args) })
}
