#!/bin/sh
# usage: sh counted.sh go test -v ...
# Shows the run without the tests that passed, and ends with "N passed, N failed, N skipped".
output=$("$@" 2>&1)
status=$?
printf '%s\n' "$output" | awk '
  $1 == "---" { count[$2]++ }
  !/^=== |^ *--- PASS|^PASS$|no test files/
  END { printf "%d passed, %d failed, %d skipped\n", count["PASS:"], count["FAIL:"], count["SKIP:"] }'
exit $status
