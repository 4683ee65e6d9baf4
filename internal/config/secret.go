package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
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

// settle checks a secret that is set. One from a file is read and checked again at each use, so
// that it can be rotated. While the file is bad there is no secret: the last good one may be the
// very one that was withdrawn.
func (s *Secret) settle(setting, file string, warn func(error), check func(setting, value string) error) error {
	switch {
	case file == "" && !s.IsSet():
		return nil
	case file == "":
		return check(setting, s.Reveal())
	case s.IsSet():
		return fmt.Errorf("%[1]s and %[1]s_FILE are both set: keep one", setting)
	}
	read := func() (string, error) {
		value, err := readSecret(setting+"_FILE", file)
		if err = cmp.Or(err, check(setting+"_FILE", value)); err != nil {
			return "", err
		}
		return value, nil
	}
	var bad atomic.Bool
	s.reveal = func() string {
		value, err := read()
		if wasBad := bad.Swap(err != nil); err != nil && !wasBad && warn != nil {
			warn(err)
		}
		return value
	}
	_, err := read()
	return err
}

func readSecret(setting, file string) (string, error) {
	text, err := os.ReadFile(file) //nolint:gosec // the operator chooses the file
	if err != nil {
		// The path is left out: it may be the token itself, put in the wrong variable.
		return "", fmt.Errorf("%s cannot be read (%w): give the path of a file that holds the token", setting, errors.Unwrap(err))
	}
	if secret := newSecret(text); secret.IsSet() {
		return secret.Reveal(), nil
	}
	return "", fmt.Errorf("%s names an empty file: put the token in %s", setting, file)
}

// checkToken refuses what cannot travel in a header.
func checkToken(setting, value string) error {
	if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("%s holds a space, a line break or a character outside ASCII: give the token alone", setting)
	}
	return nil
}
