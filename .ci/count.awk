# Prints "PASSED FAILED SKIPPED", summed over the test runners' summaries in a log: pytest's, and
# the line "N passed, N failed, N skipped" with which every other runner here ends.

function number_before(word) {
  return match($0, "[0-9]+ " word) ? substr($0, RSTART, RLENGTH) + 0 : 0
}

{ gsub(/\033\[[0-9;]*m/, "") }

/^[0-9]+ passed, [0-9]+ failed(, [0-9]+ skipped)?$/ ||
/^(=+ )?[0-9]+ [a-z]+(, [0-9]+ [a-z]+)* in [0-9.]+s/ {
  passed += number_before("passed")
  failed += number_before("failed") + number_before("error")
  skipped += number_before("skipped")
}

END { print passed + 0, failed + 0, skipped + 0 }
