// Package manual helps tests to run the examples of the pages under docs/.
package manual

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Blocks returns the page's code blocks in that language.
func Blocks(t *testing.T, page, language string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllSubmatch(text, -1) {
		blocks = append(blocks, string(match[1]))
	}
	return blocks
}

// A Shell runs commands in a folder, and fails the test if one fails.
type Shell struct {
	T   *testing.T
	Dir string
	Env []string // added to the test's own
}

// Run returns what the command printed.
func (s Shell) Run(name string, args ...string) string {
	s.T.Helper()
	var errors strings.Builder
	command := exec.Command(name, args...)
	command.Dir, command.Stderr = s.Dir, &errors
	command.Env = append(command.Environ(), s.Env...)
	output, err := command.Output()
	if err != nil {
		s.T.Fatalf("%s: %v\n%s%s", command, err, output, &errors)
	}
	return string(output)
}

// Expect requires that the command prints want.
func (s Shell) Expect(want, name string, args ...string) {
	s.T.Helper()
	if got := s.Run(name, args...); got != want {
		s.T.Errorf("%s %q printed\n%s\nwant\n%s", name, args, got, want)
	}
}

// Write makes a file in the folder.
func (s Shell) Write(name, text string) {
	s.T.Helper()
	if err := os.WriteFile(s.Dir+"/"+name, []byte(text), 0o644); err != nil {
		s.T.Fatal(err)
	}
}
