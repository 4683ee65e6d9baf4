package config

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

const redacted = "[redacted]"

// A Secret is a credential that does not show when it is printed, logged or
// encoded. The zero Secret is unset.
type Secret struct {
	// A function, since fmt prints the strings in an unexported field without
	// asking their String method.
	reveal func() string
}

// Reveal returns the credential. Ask at each use, and keep no copy.
func (s Secret) Reveal() string {
	if !s.IsSet() {
		return ""
	}
	return s.reveal()
}

// IsSet reports whether there is a credential.
func (s Secret) IsSet() bool { return s.reveal != nil }

// String hides the credential from fmt.
func (Secret) String() string { return redacted }

// MarshalText hides the credential from encoders and from slog.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

// UnmarshalText takes the credential, less what editors and shells put around it.
func (s *Secret) UnmarshalText(text []byte) error {
	*s = newSecret(text)
	return nil
}

func newSecret(text []byte) Secret {
	value := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	if value == "" {
		return Secret{}
	}
	return Secret{func() string { return value }}
}

// settle reads the secret from its file, if it has one, and checks that it can
// travel in a header.
func (s *Secret) settle(setting, file string) error {
	if file != "" {
		if s.IsSet() {
			return fmt.Errorf("%[1]s and %[1]s_FILE are both set: keep one", setting)
		}
		setting += "_FILE"
		text, err := os.ReadFile(file) //nolint:gosec // the operator chooses the file
		if err != nil {
			// The path is left out: it may be the token itself, put in the wrong variable.
			return fmt.Errorf("%s cannot be read (%w): give the path of a file that holds the token", setting, errors.Unwrap(err))
		}
		if *s = newSecret(text); !s.IsSet() {
			return fmt.Errorf("%s names an empty file: put the token in %s", setting, file)
		}
	}
	if strings.ContainsFunc(s.Reveal(), func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("%s holds a space, a line break or a character outside ASCII: give the token alone", setting)
	}
	return nil
}
