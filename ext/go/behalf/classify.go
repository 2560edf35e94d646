package behalf

import (
	"slices"
	"strings"
)

// A statement is part of a script. database/sql gives no way to ask SQLite about one, so this file
// reads the text, and tests/clients/statements.json holds it to SQLite's own reading.
type statement struct {
	text     string
	writes   bool // it can fire a trigger
	controls bool // it begins or ends a transaction, or acts differently inside one
}

// classify says whether any statement of a script writes, and whether any controls.
func classify(script string) (writes, controls bool) {
	for _, s := range split(script) {
		writes, controls = writes || s.writes, controls || s.controls
	}
	return writes, controls
}

// split returns the statements of a script, without those that are empty.
func split(script string) (statements []statement) {
	script, _, _ = strings.Cut(script, "\x00") // SQLite reads no further
	for script != "" {
		words, rest := nextWords(script)
		// A trigger's body has semicolons of its own.
		for open := createsTrigger(words); open && rest != ""; {
			var body []string
			body, rest = nextWords(rest)
			open = len(body) == 0 || body[0] != "END"
		}
		if len(words) > 0 {
			statements = append(statements, newStatement(script[:len(script)-len(rest)], words))
		}
		script = rest
	}
	return statements
}

func newStatement(text string, words []string) statement {
	s := statement{text: text}
	switch words[0] {
	case "INSERT", "UPDATE", "DELETE", "REPLACE", "DROP": // dropping a table can cascade
		s.writes = true
	case "WITH": // these three are reserved, so no name can be taken for one
		s.writes = slices.ContainsFunc(words, func(word string) bool {
			return word == "INTO" || word == "UPDATE" || word == "DELETE"
		})
	case "BEGIN", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "RELEASE",
		"PRAGMA", "ATTACH", "DETACH", "VACUUM":
		s.controls = true
	}
	return s
}

func createsTrigger(words []string) bool {
	for _, word := range words {
		switch word {
		case "EXPLAIN", "QUERY", "PLAN", "CREATE", "TEMP", "TEMPORARY":
		default:
			return word == "TRIGGER"
		}
	}
	return false
}

// nextWords returns the bare words before the first semicolon, and the text after it. Their ASCII
// letters are in upper case.
func nextWords(text string) (words []string, rest string) {
	for text != "" && text[0] != ';' {
		length, isWord := nextToken(text)
		if isWord {
			words = append(words, strings.Map(upperASCII, text[:length]))
		}
		text = text[length:]
	}
	return words, strings.TrimPrefix(text, ";")
}

// skipped pairs the start of each kind of quotation and comment with its end. A doubled quote
// reads as two quotations, which comes to the same. A byte order mark is white space to SQLite.
var skipped = [][2]string{
	{"'", "'"}, {`"`, `"`}, {"`", "`"}, {"[", "]"}, {"--", "\n"}, {"/*", "*/"}, {"\uFEFF", ""},
}

func nextToken(text string) (length int, isWord bool) {
	for _, marks := range skipped {
		if inside, found := strings.CutPrefix(text, marks[0]); found {
			_, after, _ := strings.Cut(inside, marks[1])
			return len(text) - len(after), false
		}
	}
	isParameter := strings.IndexByte("$:@#", text[0]) >= 0
	if !isParameter && !isWordByte(text[0]) {
		return 1, false
	}
	length = 1
	for length < len(text) && isWordByte(text[length]) {
		length++
	}
	// A parameter may have Tcl's form, $name(anything).
	if isParameter && strings.HasPrefix(text[length:], "(") {
		_, after, _ := strings.Cut(text[length:], ")")
		length = len(text) - len(after)
	}
	return length, !isParameter
}

func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b >= 0x80 ||
		b == '_' || b == '$'
}

func upperASCII(r rune) rune {
	if 'a' <= r && r <= 'z' {
		return r - 'a' + 'A'
	}
	return r
}
