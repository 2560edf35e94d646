// Package templates cuts the files under sql/ into named templates. It does for the Go build, which
// can run no awk, what sql/embed.awk does for make; a test holds the two to the same result.
package templates

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	sources "example.com/sqlite-behalf"
)

// Template is the struct of that name in ext/base/template.h.
type Template struct{ Name, Params, Text string }

// All returns the templates of every file, sorted by name.
func All() (all []Template, err error) {
	err = fs.WalkDir(sources.SQL, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := sources.SQL.ReadFile(path)
		text := "\n" + strings.ReplaceAll(string(file), "\r\n", "\n")
		for _, piece := range heading.Split(text, -1)[1:] {
			all = append(all, parse(strings.Split(piece, "\n")))
		}
		return err
	})
	slices.SortFunc(all, func(a, b Template) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}

var heading = regexp.MustCompile(`\n-- (name|export): `)
var sectionTag = regexp.MustCompile(`^\{\{[#^/][^}]*\}\}$`)

// parse reads one template, whose first line is its signature. Comments and blank lines are
// dropped, and a line that holds only a section tag leaves no line behind.
func parse(lines []string) Template {
	name, params, _ := strings.Cut(lines[0], "(")
	var text strings.Builder
	newline, depth, hasText := "", 0, false
	for _, line := range lines[1:] {
		switch bare := strings.TrimLeft(line, " "); {
		case bare == "" || strings.HasPrefix(bare, "--"):
		case sectionTag.MatchString(bare):
			if depth == 0 && !hasText {
				newline = "" // each of a template's alternatives starts afresh
			}
			if strings.HasPrefix(bare, "{{/") {
				depth--
			} else {
				depth++
			}
			text.WriteString(bare)
		default:
			text.WriteString(newline + line)
			newline, hasText = "\n", hasText || depth == 0
		}
	}
	return Template{name, strings.NewReplacer(",", "", ")", "").Replace(params), text.String()}
}
