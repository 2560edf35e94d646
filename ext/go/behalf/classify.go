package behalf

import (
	"slices"
	"strings"
)

// classify says whether any statement in text can fire a trigger, and whether any would end our
// savepoint or act differently inside it. database/sql gives no way to ask SQLite.
func classify(text string) (writes, controls bool) {
	inTrigger := false // the statements of a trigger's body are not run
	for text != "" {
		var words []string
		if words, text = nextStatement(text); len(words) == 0 {
			continue
		}
		if inTrigger {
			inTrigger = words[0] != "END"
			continue
		}
		switch words[0] {
		case "INSERT", "UPDATE", "DELETE", "REPLACE", "DROP": // dropping a table can cascade
			writes = true
		case "WITH": // these three are reserved, so no name can be taken for one
			writes = writes || slices.ContainsFunc(words, func(word string) bool {
				return word == "INTO" || word == "UPDATE" || word == "DELETE"
			})
		case "CREATE":
			kind := slices.DeleteFunc(words[1:], func(word string) bool {
				return word == "TEMP" || word == "TEMPORARY"
			})
			inTrigger = len(kind) > 0 && kind[0] == "TRIGGER"
		case "BEGIN", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "RELEASE",
			"PRAGMA", "ATTACH", "DETACH", "VACUUM":
			controls = true
		}
	}
	return writes, controls
}

// skipped pairs the start of each kind of quotation and comment with its end. A doubled quote
// reads as two quotations, which comes to the same.
var skipped = [][2]string{{"'", "'"}, {`"`, `"`}, {"`", "`"}, {"[", "]"}, {"--", "\n"}, {"/*", "*/"}}

// nextStatement returns the bare words before the first semicolon, in upper case, and the text
// after it.
func nextStatement(text string) (words []string, rest string) {
	for text != "" && text[0] != ';' {
		text = strings.TrimPrefix(text, "\uFEFF") // white space, to SQLite
		length := 0
		for length < len(text) && isWordByte(text[length]) {
			length++
		}
		if length > 0 {
			words = append(words, strings.ToUpper(text[:length]))
			text = text[length:]
		} else if text != "" && text[0] != ';' {
			text = skipOne(text)
		}
	}
	return words, strings.TrimPrefix(text, ";")
}

// skipOne drops the quotation, comment or byte that text starts with.
func skipOne(text string) string {
	for _, marks := range skipped {
		if inside, found := strings.CutPrefix(text, marks[0]); found {
			_, after, _ := strings.Cut(inside, marks[1])
			return after
		}
	}
	return text[1:]
}

// isWordByte counts the prefix of a parameter, so that :update is no keyword.
func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b >= 0x80 ||
		strings.IndexByte("_$:@", b) >= 0
}
