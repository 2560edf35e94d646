package behalf

import "testing"

func TestClassify(t *testing.T) {
	type kinds struct{ writes, controls bool }
	for want, texts := range map[kinds][]string{
		{}: {
			"", ";;", "-- UPDATE t", "/* open", "SELECT 'open", "\uFEFF", "\uFEFF;",
			"SELECT 'a;DELETE', \"b;DELETE\", [c;DELETE], `d;DELETE`, 'it''s;DELETE'",
			"SELECT 1 /* ; DELETE */ -- ; DELETE",
			"WITH replace AS (SELECT replace(a, 'b', 'c') FROM t) SELECT :update, éinto FROM replace",
			"SELECT CASE WHEN 1 THEN 2 END",
			"EXPLAIN DELETE FROM t",
			"CREATE TEMP TRIGGER g AFTER INSERT ON t BEGIN DELETE FROM u; UPDATE u SET a = 1; END;",
		},
		{writes: true}: {
			"insert into t values (1)", "REPLACE INTO t VALUES (1)", "DROP TABLE t",
			"\uFEFF\t/* a */ -- b\nUpdate t SET a = 'COMMIT'",
			"DELETE/**/FROM t", "UPDATE OR ROLLBACK t SET a = 1", "SELECT 1;DELETE FROM t",
			"WITH c AS (SELECT 1) REPLACE INTO t SELECT * FROM c",
			"WITH c AS (SELECT 1) UPDATE t SET a = 1", "WITH c AS (SELECT 1) DELETE FROM t",
			"CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; END; DELETE FROM t",
			"CREATE TABLE trigger (a); DELETE FROM t",
		},
		{controls: true}: {"BEGIN IMMEDIATE", "end", "RELEASE a", "PRAGMA foreign_keys = ON", "VACUUM"},
		{writes: true, controls: true}: {
			"BEGIN; DELETE FROM t; COMMIT", "DELETE FROM t; END",
			"CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; END; DELETE FROM t; END",
		},
	} {
		for _, text := range texts {
			var got kinds
			if got.writes, got.controls = classify(text); got != want {
				t.Errorf("%q is %+v, want %+v", text, got, want)
			}
		}
	}
}
