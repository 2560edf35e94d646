package behalf

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

// tests/clients/python/test_statements.py describes the table, and checks it against SQLite.
func TestClassify(t *testing.T) {
	table, err := os.ReadFile("../../../tests/clients/statements.json")
	if err != nil {
		t.Fatal(err)
	}
	var scripts [][][2]string
	if err := json.Unmarshal(table, &scripts); err != nil || len(scripts) == 0 {
		t.Fatalf("%d scripts: %v", len(scripts), err)
	}
	for _, script := range scripts {
		whole := ""
		for _, want := range script {
			whole += want[1]
		}
		got := split(whole)
		same := slices.EqualFunc(got, script, func(s statement, want [2]string) bool {
			return strings.Contains(want[1], s.text) &&
				s.writes == (want[0] == "write") && s.controls == (want[0] == "control")
		})
		if !same {
			t.Errorf("got  %+v\nwant %q", got, script)
		}
	}
}
