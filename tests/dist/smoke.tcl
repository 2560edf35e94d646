# What the tests of the distributed files share: a story that any build must tell alike.

source [file dirname [info script]]/../capture/tracking.tcl

set BUILD [file dirname $LIBRARY]

# As in the manual, a line that starts with "-- " is a row of the result.
set STORY {
  CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT, state TEXT, cents, weight);
  SELECT behalf_actor('zoe', 'human', 'Zo' || char(235)) WHERE behalf_track('orders') NOT NULL;
  -- zoe
  BEGIN;
  SELECT behalf_as('zoe') NOT NULL;
  -- 1
  INSERT INTO orders VALUES (9007199254740993, 'kettle', 'paid', -9223372036854775808, 0.1);
  SELECT behalf_session('s1'), behalf_turn('s1', '{"id":"t1"}');
  -- s1|t1
  SELECT length(behalf_message('s1', 'user', 'Refund it')), behalf_in('s1', 't1') NOT NULL;
  -- 36|1
  UPDATE orders SET state = 'refunded', cents = 0;
  SELECT behalf_settle('t1') NOT NULL;
  -- 1
  COMMIT;
  SELECT row_key, value, who = 'System for Zo' || char(235) FROM behalf_blame('orders')
  WHERE column_name = 'state';
  -- 9007199254740993|refunded|1
  SELECT count(*) FROM behalf_why('orders', 9007199254740993, 'state') WHERE summary LIKE '%Refund it%';
  -- 1
  CREATE VIRTUAL TABLE temp.later USING behalf_asof(orders, '2999-01-31 09:30+01:00');
  SELECT state FROM later;
  -- refunded
  SELECT behalf_undo('turn', 't1') NOT NULL;
  -- 1
  SELECT state, cents, weight FROM orders;
  -- paid|-9223372036854775808|0.1
  SELECT count(*) FROM behalf_check;
  -- 0
}
set TOLD [join [lmap {_ row} [regexp -all -inline -line {^ *-- (.*)} $STORY] {set row}] \n]

# What the program `args`, built from host.c, prints for the story.
proc tell {args} {
  exec {*}$args << $::STORY
}

# The names that an object file or library offers to others.
proc exports {args} {
  lmap symbol [split [exec nm --defined-only --extern-only --format=posix {*}$args] \n] {lindex $symbol 0}
}

proc compile {args} {
  exec cc -std=c11 -Wall -Wextra -Werror -Wno-unused-function {*}$args
}

proc write_file {path text} {
  file mkdir [file dirname $path]
  set channel [open $path w]
  fconfigure $channel -encoding utf-8
  try {puts $channel $text} finally {close $channel}
}
