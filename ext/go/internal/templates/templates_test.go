package templates

import (
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestSameAsEmbedAwk(t *testing.T) {
	awk := exec.Command("sh", "-c", "awk -f sql/embed.awk sql/*.sql sql/*/*.sql sql/*/*/*.sql")
	awk.Dir = "../../../.."
	table, err := awk.Output()
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]Template{}
	literal := regexp.MustCompile(`"(\\.|[^"\\])*"`)
	for _, entry := range strings.Split(string(table), "\n    {")[1:] {
		var texts []string
		for _, quoted := range literal.FindAllString(entry, -1) {
			text, err := strconv.Unquote(strings.NewReplacer(`\\`, `\\`, `\?`, `?`).Replace(quoted))
			if err != nil {
				t.Fatal(quoted, err)
			}
			texts = append(texts, text)
		}
		if len(texts) > 0 {
			want[texts[0]] = Template{texts[0], texts[1], strings.Join(texts[2:], "")}
		}
	}

	all, err := All()
	if err != nil || len(all) != len(want) || len(all) == 0 {
		t.Fatalf("%d templates, and awk has %d; error: %v", len(all), len(want), err)
	}
	for _, got := range all {
		if got != want[got.Name] {
			t.Errorf("got  %q\nwant %q", got, want[got.Name])
		}
	}
}
