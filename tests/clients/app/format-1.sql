-- The only migration of an app whose users have tests/fixtures/format-1.db.
ALTER TABLE wide DROP COLUMN c1;
