# The app that the random statements run on, and its twin: the same tables in plain SQLite, which shows
# what a statement does when nothing guards it.

namespace eval app {
  # Each masked value that a statement did not write itself holds this word.
  variable SECRET hunter

  variable SCHEMA {
    CREATE TABLE orders (id INTEGER PRIMARY KEY, owner TEXT, qty INTEGER CHECK (qty < 9),
      state TEXT NOT NULL DEFAULT 'new', code TEXT UNIQUE);
    CREATE TABLE lines (of_order INTEGER REFERENCES orders ON DELETE CASCADE ON UPDATE CASCADE, item TEXT,
      owner TEXT, qty INTEGER, PRIMARY KEY (of_order, item)) WITHOUT ROWID;
    CREATE TABLE shelves (aisle INTEGER NOT NULL DEFAULT 1, item TEXT NOT NULL DEFAULT 'z', owner TEXT, qty INTEGER,
      PRIMARY KEY (aisle, item));
    CREATE TABLE tags (item TEXT NOT NULL COLLATE NOCASE PRIMARY KEY, owner TEXT, qty INTEGER, edits INTEGER DEFAULT 0,
      of_order INTEGER REFERENCES orders ON DELETE SET NULL ON UPDATE CASCADE);
    CREATE TABLE notes (owner TEXT, qty INTEGER, state TEXT);
    CREATE TABLE users (id INTEGER PRIMARY KEY, owner TEXT, qty INTEGER, code TEXT UNIQUE, pin TEXT, memo TEXT);
    CREATE TABLE drafts (id INTEGER PRIMARY KEY, owner TEXT, qty INTEGER);
    CREATE TABLE audit (owner TEXT, state TEXT);
    CREATE TABLE staff (name TEXT);
    CREATE INDEX by_owner ON orders (owner);

    INSERT INTO orders VALUES (1, 'ana', 1, 'new', 'a'), (2, 'ana', 2, 'paid', 'b'), (3, 'ben', 0, 'paid', 'c'),
      (4, 'ana', 4, 'new', NULL), (5, NULL, 1, 'held', NULL);
    INSERT INTO lines VALUES (1, 'a', 'ana', 1), (1, 'b', 'ana', 2), (2, 'a', 'ben', 0), (3, 'c', 'ben', 4);
    INSERT INTO shelves VALUES (1, 'a', 'ana', 1), (1, 'b', 'ben', 2), (2, 'a', 'ana', 4), (3, 'c', 'ana', 0);
    INSERT INTO tags VALUES ('a', 'ana', 1, 0, 1), ('B', 'ana', 2, 0, NULL), ('c', 'ben', 4, 0, 3);
    INSERT INTO notes VALUES ('ana', 1, 'new'), ('ana', 1, 'new'), ('ben', 3, 'paid');
    INSERT INTO users VALUES (1, 'ana', 1, 'a', 'hunter1', 'a'), (2, 'ben', 2, 'b', 'hunter2', NULL),
      (3, 'ana', 4, NULL, 'hunter3', NULL);
    INSERT INTO drafts VALUES (1, 'ana', 1), (2, 'ben', 2);
    INSERT INTO staff VALUES ('ana'), ('cy');

    CREATE TRIGGER noted AFTER UPDATE OF state ON orders WHEN NEW.state = 'held' AND OLD.state <> 'held'
    BEGIN INSERT INTO notes VALUES (NEW.owner, NEW.qty, OLD.state); END;
    CREATE TRIGGER audited AFTER UPDATE ON orders WHEN NEW.state <> OLD.state
    BEGIN INSERT INTO audit VALUES (NEW.owner, NEW.state); END;
    CREATE TRIGGER counted AFTER INSERT ON lines WHEN NEW.qty > 1
    BEGIN UPDATE orders SET qty = qty + 1 WHERE id = NEW.of_order; END;
    CREATE TRIGGER edited AFTER UPDATE OF qty ON tags
    BEGIN UPDATE tags SET edits = edits + 1 WHERE item = NEW.item; END;
    CREATE TRIGGER unshelved AFTER DELETE ON tags
    BEGIN DELETE FROM shelves WHERE item = OLD.item AND aisle = 1; END;
    CREATE TRIGGER kept BEFORE DELETE ON notes WHEN OLD.state = 'paid' BEGIN SELECT RAISE(IGNORE); END;

    CREATE VIEW logins AS SELECT id, owner, pin AS word FROM users;
    CREATE VIEW open_orders AS SELECT id, owner, qty, state FROM orders WHERE state <> 'paid';
    CREATE TRIGGER opened INSTEAD OF INSERT ON open_orders
    BEGIN INSERT INTO orders (id, owner, qty) VALUES (NEW.id, NEW.owner, NEW.qty); END;
    CREATE TRIGGER amended INSTEAD OF UPDATE ON open_orders
    BEGIN UPDATE orders SET owner = NEW.owner, qty = NEW.qty, state = NEW.state WHERE id = OLD.id; END;
    CREATE TRIGGER closed INSTEAD OF DELETE ON open_orders BEGIN DELETE FROM orders WHERE id = OLD.id; END;
  }

  # Each table's key, and its other columns.
  variable SHAPES {
    orders {id {owner qty state code}}
    lines {{of_order item} {owner qty}}
    shelves {{aisle item} {owner qty}}
    tags {item {owner qty edits of_order}}
    notes {rowid {owner qty state}}
    users {id {owner qty code pin memo}}
    drafts {id {owner qty}}
    open_orders {id {owner qty state}}
  }
  variable TRACKED {orders lines shelves tags notes users}

  proc key {table} {lindex [dict get $app::SHAPES $table] 0}
  proc others {table} {lindex [dict get $app::SHAPES $table] 1}
  proc columns {table} {concat [key $table] [others $table]}

  proc quoted {columns {prefix ""}} {
    join [lmap column $columns {string cat quote( $prefix $column )}] ", "
  }

  proc row {table values} {
    concat {*}[lmap column [columns $table] value $values {list $column $value}]
  }

  # Opens `db` with the extension, `plain` on the same file without it, and `twin`.
  proc open {pragmas} {
    prepared_by {
      people
      db eval $app::SCHEMA
      foreach table $app::TRACKED {
        track $table [expr {$table eq "users" ? {{"mask":"pin","exclude":"memo"}} : "{}"}]
      }
      db eval {SELECT behalf_actor('bot', 'agent', 'Bot')}
    }
    connect_plain ::plain
    connect_plain ::twin :memory:
    twin eval $app::SCHEMA
    twin function touched app::note_touch
    foreach table $app::TRACKED {
      lassign [list [quoted [columns $table] OLD.] [quoted [columns $table] NEW.]] old new
      twin eval "
        CREATE TEMP TRIGGER ${table}_insert AFTER INSERT ON $table BEGIN SELECT touched('$table', 'insert', $new); END;
        CREATE TEMP TRIGGER ${table}_update AFTER UPDATE ON $table BEGIN SELECT touched('$table', 'update', $old, $new); END;
        CREATE TEMP TRIGGER ${table}_delete BEFORE DELETE ON $table BEGIN SELECT touched('$table', 'delete', $old); END"
    }
    foreach name {db plain twin} {$name eval $pragmas}
  }

  # Each write of a row in the twin: its table, its op, and the row before, after, or both.
  variable touches {}

  proc note_touch {table op args} {
    set width [llength [columns $table]]
    set rows [list [row $table [lrange $args 0 $width-1]]]
    if {$op eq "update"} {lappend rows [row $table [lrange $args $width end]]}
    lappend app::touches [list $table $op $rows]
    return
  }

  # For each table, a dictionary from a key to its row. The values are SQL literals.
  proc contents {name} {
    foreach table [list {*}$app::TRACKED drafts] {
      set found {}
      set width [llength [key $table]]
      foreach values [rows "SELECT [quoted [columns $table]] FROM $table ORDER BY [join [key $table] ,]" $name] {
        dict set found [lrange $values 0 $width-1] [row $table $values]
      }
      dict set contents $table $found
    }
    return $contents
  }

  # What the trigger `audited` has written since the last call.
  proc take_audit {name} {
    lsort [rows {DELETE FROM audit RETURNING owner, state} $name]
  }
}
