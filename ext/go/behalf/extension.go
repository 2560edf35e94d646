package behalf

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// hasExtension reads nothing from the file. sql/scope/stored/scope.sql explains it.
const hasExtension = "SELECT printf() IS NOT NULL"

// extension is the scoper of a connection that has the extension. Any statement may write there,
// as SELECT behalf_undo(...) does, so every one gets its scope.
type extension struct {
	conn   *conn
	token  int64     // of the open scope, or 0
	holder *heldRows // the rows for which it is open, if any
}

// enter replaces the open scope with s.
func (e *extension) enter(s *scope) (err error) {
	e.leave()
	if e.conn.spoiled {
		return driver.ErrBadConn
	}
	if s == nil {
		return nil
	}
	if s.ofNobody {
		e.token, err = e.conn.own.number("SELECT behalf_moving()")
		return err
	}
	options := s.labels()
	open, first, second := "SELECT behalf_in(?, ?, ?)", s.session, s.turn
	if !s.ofSession {
		open, first, second = "SELECT behalf_as(?, ?, ?)", s.actor, s.cause
		options["session"], options["turn"] = orNull(s.session), orNull(s.turn)
	}
	encoded, err := encode(options)
	if err == nil {
		e.token, err = e.conn.own.number(open, first, orNull(second), encoded)
	}
	return err
}

// labels are the options that behalf_as and behalf_in share.
func (s *scope) labels() map[string]driver.Value {
	return map[string]driver.Value{"origin": orNull(s.origin), "intent": orNull(s.intent), "tool_call": orNull(s.toolCall)}
}

// encode gives the fields of a scope as a JSON object.
func encode(fields map[string]driver.Value) (string, error) {
	for name, value := range fields {
		// json.Marshal would mend the text, and record another label than the one given.
		if text, _ := value.(string); !utf8.ValidString(text) {
			return "", fmt.Errorf("behalf: the %s %q is not UTF-8; give text that is", name, text)
		}
	}
	encoded, err := json.Marshal(fields)
	return string(encoded), err
}

// leave ends the open scope. A failure is not the statement's, whose work may be committed by now;
// it spoils the connection instead.
func (e *extension) leave() {
	if e.token != 0 {
		if _, err := e.conn.own.number("SELECT behalf_end(?)", e.token); err != nil {
			e.conn.spoiled = true
		}
	}
	e.token, e.holder = 0, nil
}

func (e *extension) exec(s *scope, _ string, run execFunc) (driver.Result, error) {
	if err := e.enter(s); err != nil {
		return nil, err
	}
	defer e.leave()
	return run()
}

func (e *extension) query(s *scope, _ string, run queryFunc) (driver.Rows, error) {
	if err := e.enter(s); err != nil {
		return nil, err
	}
	rows, err := run()
	if err != nil {
		e.leave()
		return nil, err
	}
	e.holder = &heldRows{rows, describedBy{rows}, e, s}
	return e.holder, nil
}

// reset ends the scopes that the app opened in SQL of its own, and left open.
func (e *extension) reset() error {
	for {
		if ended, err := e.conn.own.number("SELECT behalf_end()"); ended == 0 || err != nil {
			return err
		}
	}
}

// heldRows keeps its scope open, because a query does its work as its rows are read. A transaction
// can run other statements between two rows; then the scope is opened again.
type heldRows struct {
	driver.Rows
	describedBy
	extension *extension
	scope     *scope
}

func (r *heldRows) Next(row []driver.Value) error {
	if r.extension.holder != r {
		if err := r.extension.enter(r.scope); err != nil {
			return err
		}
		r.extension.holder = r
	}
	return r.Rows.Next(row)
}

func (r *heldRows) Close() error {
	err := r.Rows.Close()
	if r.extension.holder == r {
		r.extension.leave()
	}
	return err
}
