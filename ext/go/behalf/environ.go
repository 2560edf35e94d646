package behalf

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

const scopeVariable = "BEHALF_SCOPE"

// Environ returns a copy of [os.Environ] that gives one child process the scope of ctx. It is for
// the Env of an [os/exec.Cmd], and takes effect when the child loads the extension.
func Environ(ctx context.Context) ([]string, error) {
	s := scopeOf(ctx, nil)
	if s == nil {
		return os.Environ(), nil
	}
	fields := s.labels()
	if !s.ofNobody {
		fields["session"], fields["turn"] = orNull(s.session), orNull(s.turn)
		if !s.ofSession {
			fields["actor"], fields["cause"] = s.actor, orNull(s.cause)
		}
	} else if inherited := os.Getenv(scopeVariable); inherited != "" {
		if json.Unmarshal([]byte(inherited), &fields) != nil || fields == nil {
			return nil, fmt.Errorf("behalf: %s is not a JSON object; correct it, or unset it", scopeVariable)
		}
		fields["intent"] = s.intent
	}
	encoded, err := encode(fields)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, scopeVariable+"=")
	})
	return append(others, scopeVariable+"="+encoded), nil
}
