-- This folder is an app that embeds a script, for the tests of Go, Python and sql.js.
-- This is its first migration, after which its script's source runs set_up.sql.
CREATE TABLE orders (id INTEGER PRIMARY KEY, note TEXT, state TEXT, card TEXT DEFAULT '4111');
