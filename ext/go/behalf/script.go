package behalf

import (
	"context"
	"database/sql/driver"
	"slices"
	"strings"
)

// execScript runs text of any number of statements, while s is open. A scope that was opened in a
// transaction ends with it, so a script that may end the transaction is run a statement at a time,
// and s is opened again afterwards.
func (e *extension) execScript(ctx context.Context, s *scope, text string, args []driver.NamedValue) (result driver.Result, err error) {
	inner := e.conn.inner
	// If the driver cannot say whether a transaction is open, any control may have ended one.
	teller, tells := inner.(interface{ AutoCommit() bool })
	atRisk := s != nil && !(tells && teller.AutoCommit())
	if !atRisk || !strings.Contains(text, ";") {
		return inner.ExecContext(ctx, text, args)
	}
	statements := split(text)
	control := slices.IndexFunc(statements, func(each statement) bool { return each.controls })
	if control < 0 || control == len(statements)-1 {
		return inner.ExecContext(ctx, text, args)
	}

	used := 0
	for _, each := range statements {
		count, err := countParameters(ctx, inner, each.text)
		if err != nil {
			return nil, err
		}
		if result, err = inner.ExecContext(ctx, each.text, argsAfter(args, used)); err != nil {
			return nil, err
		}
		used += count
		if atRisk && each.controls && (!tells || teller.AutoCommit()) {
			if err := e.enter(s); err != nil {
				return nil, err
			}
			atRisk = !tells
		}
	}
	return result, nil
}

func countParameters(ctx context.Context, c contextConn, text string) (int, error) {
	prepared, err := c.PrepareContext(ctx, text)
	if err != nil {
		return 0, err
	}
	return prepared.NumInput(), prepared.Close()
}

// argsAfter gives the next statement of a script its arguments, as go-sqlite3 does: those that the
// earlier statements have not used, and then those that they have used by name.
func argsAfter(args []driver.NamedValue, used int) []driver.NamedValue {
	used = max(0, min(used, len(args)))
	next := slices.Clone(args[used:])
	for _, arg := range args[:used] {
		if arg.Name != "" {
			next = append(next, arg)
		}
	}
	for i := range next {
		next[i].Ordinal = i + 1
	}
	return next
}
