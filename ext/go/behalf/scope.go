// Package behalf credits the writes of a database/sql connection pool to the scope in each
// statement's context.
//
//	db, err := behalf.Open("sqlite", "app.db")
//	...
//	ctx = behalf.As(ctx, "alice", behalf.Origin("web"))
//	_, err = db.ExecContext(ctx, "UPDATE orders SET state = 'paid' WHERE id = ?", 7)
//
// A connection holds a scope only while a statement runs, so the pool cannot pass one on. Where the
// connection has the extension, as with package mattn, the scope is opened by behalf_as or
// behalf_in. Scopes that the app opens there in SQL of its own are ended before the connection is
// used again. An unknown actor, cause or session fails the statement before it writes.
//
// Without the extension, the scope is a row of behalf_acting, and any row that was there already
// is deleted. A read then has no scope, so that it takes no write lock. The rows of RETURNING are
// read into memory before the call returns, and [In] does not check that the turn is the session's.
//
// This package is pure Go.
package behalf

import "context"

// A scope is what a context declares. An empty field is unknown.
type scope struct {
	ofSession      bool // the session supplies the actor and the cause
	ofNobody       bool // it has only the intent to move
	actor, cause   string
	session, turn  string
	toolCall       string
	origin, intent string
}

type scopeKey struct{}

// As returns a context whose writes are made by actor, who must be registered. They are for that
// same actor unless [For] is given. Nothing is inherited from a scope that ctx already has.
func As(ctx context.Context, actor string, options ...AsOption) context.Context {
	s := &scope{actor: actor, cause: actor}
	for _, option := range options {
		option.apply(s)
	}
	return context.WithValue(ctx, scopeKey{}, s)
}

// In returns a context whose writes are made by the session's agent, for the session's cause. The
// turn may be empty. Nothing is inherited from a scope that ctx already has.
func In(ctx context.Context, session, turn string, options ...Option) context.Context {
	s := &scope{ofSession: true, session: session, turn: turn}
	for _, option := range options {
		option.apply(s)
	}
	return context.WithValue(ctx, scopeKey{}, s)
}

// Unscoped returns a context whose writes are credited to nobody, even in a transaction that was
// begun with a scope. It does not end a scope that the process inherited in BEHALF_SCOPE.
func Unscoped(ctx context.Context) context.Context {
	return context.WithValue(ctx, scopeKey{}, (*scope)(nil))
}

// Moving returns a context whose saves may change a kept status. They are credited as they would
// be with ctx: to its scope, or else to the transaction's, or to nobody.
func Moving(ctx context.Context) context.Context {
	return context.WithValue(ctx, scopeKey{}, moveWithin{ctx})
}

// moveWithin stands for a scope that is not known until a statement runs in some transaction.
type moveWithin struct{ outer context.Context }

// scopeOf returns what ctx declares, or fallback if it declares nothing.
func scopeOf(ctx context.Context, fallback *scope) *scope {
	switch declared := ctx.Value(scopeKey{}).(type) {
	case *scope:
		return declared
	case moveWithin:
		s := scope{ofNobody: true}
		if outer := scopeOf(declared.outer, fallback); outer != nil {
			s = *outer
		}
		s.intent = "move"
		return &s
	}
	return fallback
}

// An AsOption adds to the scope of [As]. Every [Option] is one.
type AsOption interface{ apply(*scope) }

// An Option adds to the scope of [As] or [In].
type Option func(*scope)

func (o Option) apply(s *scope) { o(s) }

// asOnly is an option that [In] does not take, because the session decides it.
type asOnly func(*scope)

func (o asOnly) apply(s *scope) { o(s) }

// For names the registered actor for whom the writes are made. An empty cause is unknown.
func For(cause string) AsOption {
	return asOnly(func(s *scope) { s.cause = cause })
}

// Session gives the ids of a session and a turn that the app keeps elsewhere. Either may be empty.
func Session(session, turn string) AsOption {
	return asOnly(func(s *scope) { s.session, s.turn = session, turn })
}

// ToolCall gives the id of the model's tool call that makes the writes.
func ToolCall(id string) Option {
	return func(s *scope) { s.toolCall = id }
}

// Origin labels where the writes come from, such as "web" or "cron".
func Origin(label string) Option {
	return func(s *scope) { s.origin = label }
}

// Move lets a save change a kept status.
func Move() Option {
	return func(s *scope) { s.intent = "move" }
}
