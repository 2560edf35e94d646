# The app that the model test runs: a forum, with a random choice of constraints and triggers.

namespace eval forum {
  variable COLUMNS {
    boards {id total}
    threads {id title state owner size posted last touched}
    posts {id thread answers body subject}
  }

  # The first three give back, on a write's reverse, what they did on the write. The others do not.
  variable TRIGGERS {
    size {
      CREATE TRIGGER size_up AFTER INSERT ON posts BEGIN
        UPDATE threads SET size = size + 1 WHERE id = NEW.thread; END;
      CREATE TRIGGER size_down AFTER DELETE ON posts BEGIN
        UPDATE threads SET size = size - 1 WHERE id = OLD.thread; END;
      CREATE TRIGGER size_across AFTER UPDATE OF thread ON posts WHEN NEW.thread <> OLD.thread BEGIN
        UPDATE threads SET size = size + iif(id = NEW.thread, 1, -1) WHERE id IN (OLD.thread, NEW.thread); END
    }
    total {
      CREATE TRIGGER total_up AFTER INSERT ON threads BEGIN UPDATE boards SET total = total + NEW.size; END;
      CREATE TRIGGER total_down AFTER DELETE ON threads BEGIN UPDATE boards SET total = total - OLD.size; END;
      CREATE TRIGGER total_across AFTER UPDATE OF size ON threads BEGIN
        UPDATE boards SET total = total + NEW.size - OLD.size; END
    }
    touched {
      CREATE TRIGGER touched AFTER UPDATE ON threads BEGIN
        UPDATE threads SET touched = touched + 1 WHERE id = NEW.id; END
    }
    posted {
      CREATE TRIGGER posted AFTER INSERT ON posts BEGIN
        UPDATE threads SET posted = posted + 1 WHERE id = NEW.thread; END
    }
    last {
      CREATE TRIGGER last AFTER INSERT ON posts BEGIN UPDATE threads SET last = NEW.body WHERE id = NEW.thread; END
    }
    subject {
      CREATE TRIGGER subject_new AFTER INSERT ON posts BEGIN
        UPDATE posts SET subject = (SELECT title FROM threads WHERE id = NEW.thread) WHERE id = NEW.id; END;
      CREATE TRIGGER subject AFTER UPDATE OF title ON threads BEGIN
        UPDATE posts SET subject = NEW.title WHERE thread = NEW.id; END
    }
    owner {
      CREATE TRIGGER owner AFTER UPDATE OF state ON threads WHEN NEW.state = 'open' BEGIN
        UPDATE threads SET owner = NULL WHERE id = NEW.id; END
    }
    sweep {
      CREATE TRIGGER sweep AFTER DELETE ON threads BEGIN DELETE FROM posts WHERE thread = OLD.id; END
    }
  }

  # The names of this run's triggers.
  variable triggers

  proc create {} {
    variable TRIGGERS
    set share [pick {0 20 40 70}]
    variable triggers [lmap name [dict keys $TRIGGERS] {expr {[chance $share] ? $name : [continue]}}]
    set parent [pick {{} {REFERENCES threads} {REFERENCES threads ON DELETE CASCADE}}]
    run "PRAGMA foreign_keys = [below 2];
      CREATE TABLE boards (id INTEGER PRIMARY KEY, total);
      CREATE TABLE threads (id INTEGER PRIMARY KEY, title [pick {{} {} UNIQUE}], state DEFAULT 'open', owner,
        size DEFAULT 0, posted DEFAULT 0, last, touched DEFAULT 0);
      CREATE TABLE posts (id INTEGER PRIMARY KEY, thread $parent,
        answers [pick {{} {REFERENCES posts ON DELETE SET NULL}}], body, subject);
      INSERT INTO boards VALUES (1, 0)"
    # SQLite fires the newest trigger first, so this decides the order of the log's entries.
    set steps [shuffle [list {SELECT behalf_track('*')} {*}[lmap name $triggers {dict get $TRIGGERS $name}]]]
    foreach sql $steps {run $sql}
    run {INSERT INTO threads (id, title, owner) VALUES (1, 'a', 'x'), (2, 'b', NULL), (3, 'c', 'y');
      INSERT INTO posts (id, thread, body) VALUES (1, 1, 'p'), (2, 1, 'q'), (3, 2, 'r')}
  }

  proc word {} {
    return '[pick {a b c d e f}]'
  }

  # Ids are few, so that writers meet, and a deleted row's id is used again.
  proc write {} {
    set thread [pick {1 1 2 2 3 4}]
    set post [expr {1 + [below 6]}]
    pick [list \
      "INSERT INTO threads (id, title) VALUES ([pick {NULL 4}], [word])" \
      "UPDATE threads SET title = [word] WHERE id = $thread" \
      "UPDATE threads SET state = '[pick {open held closed}]' WHERE id [pick {= = >=}] $thread" \
      "UPDATE threads SET owner = [word] WHERE id = $thread" \
      "UPDATE threads SET title = [word], owner = [word] WHERE id = $thread" \
      "DELETE FROM threads WHERE id = [pick {2 3 4}]" \
      "INSERT INTO posts (thread, body) VALUES ($thread, [word])" \
      "INSERT INTO posts (thread, body, answers) VALUES ($thread, [word], $post), ([pick {1 2}], [word], NULL)" \
      "INSERT INTO posts (id, thread, body) VALUES ($post, $thread, [word]) ON CONFLICT DO UPDATE SET body = excluded.body" \
      "UPDATE posts SET body = [word] WHERE [pick [list "id = $post" "thread = $thread"]]" \
      "UPDATE posts SET thread = $thread WHERE id = $post" \
      "UPDATE posts SET answers = [pick {NULL 1 2 3}] WHERE id = $post" \
      "DELETE FROM posts WHERE [pick [list "id = $post" "id = $post" "thread = $thread"]]"]
  }

  # A dict from {table id column} to the value in that cell.
  proc cells {} {
    variable COLUMNS
    set cells {}
    dict for {table columns} $COLUMNS {
      foreach $columns [db eval "SELECT [join $columns ,] FROM $table ORDER BY id"] {
        foreach column $columns {dict set cells [list $table $id $column] [set $column]}
      }
    }
    return $cells
  }

  proc has_only {args} {
    variable triggers
    foreach name $triggers {
      if {$name ni $args} {return 0}
    }
    return 1
  }

  # The cells that a missing thread's id would be in, if posts refer to it. No trigger counts those
  # posts, so the thread's size need not be right if it comes back.
  proc missing_threads {cells} {
    lmap thread [dict values [dict filter $cells key {posts * thread}]] {
      expr {[dict exists $cells "threads $thread id"] ? [continue] : "threads $thread id"}
    }
  }

  proc counters_are_right {} {
    variable triggers
    expr {!("size" in $triggers && [db exists {
      SELECT 1 FROM threads WHERE size <> (SELECT count(*) FROM posts WHERE thread = threads.id)
    }] || "total" in $triggers && [db exists {
      SELECT 1 FROM boards WHERE total <> (SELECT total(size) FROM threads)
    }])}
  }
}
