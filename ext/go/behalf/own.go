package behalf

import (
	"context"
	"database/sql/driver"
	"errors"
)

// ownStatements runs the few statements that open and end scopes, each prepared once. They are
// never interrupted: a scope must end even if its context was canceled.
type ownStatements struct {
	conn     contextConn
	prepared map[string]contextStmt
}

func (o *ownStatements) find(text string) (contextStmt, error) {
	if s, ok := o.prepared[text]; ok {
		return s, nil
	}
	s, err := prepare(context.Background(), o.conn, text)
	if err == nil {
		o.prepared[text] = s
	}
	return s, err
}

func (o *ownStatements) exec(text string, args ...driver.Value) (driver.Result, error) {
	s, err := o.find(text)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(context.Background(), numbered(args))
}

// run is exec for a statement with no arguments and no result.
func (o *ownStatements) run(text string) error {
	_, err := o.exec(text)
	return err
}

// number returns the one integer that a query gives.
func (o *ownStatements) number(text string, args ...driver.Value) (int64, error) {
	s, err := o.find(text)
	if err != nil {
		return 0, err
	}
	rows, err := s.QueryContext(context.Background(), numbered(args))
	if err != nil {
		return 0, err
	}
	var row [1]driver.Value
	err = rows.Next(row[:])
	n, _ := row[0].(int64)
	return n, firstError(err, rows.Close())
}

func (o *ownStatements) close() (err error) {
	for _, s := range o.prepared {
		err = errors.Join(err, s.Close())
	}
	return err
}

func numbered(args []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return named
}

// orNull is NULL for an empty field.
func orNull(field string) driver.Value {
	if field == "" {
		return nil
	}
	return field
}

// firstError keeps the driver's error as it is, since apps assert on its type.
func firstError(first, second error) error {
	if first != nil {
		return first
	}
	return second
}
