package toolkit

import (
	"fmt"
	"strings"
)

// A Receipt says what a write made or changed.
type Receipt struct {
	Repo    string   `json:"repo,omitempty"`
	Number  int64    `json:"number,omitempty"`
	ID      int64    `json:"id,omitempty"`
	Name    string   `json:"name,omitempty"`
	Branch  string   `json:"branch,omitempty"`
	Tag     string   `json:"tag,omitempty"`
	SHA     string   `json:"sha,omitempty"`
	State   string   `json:"state,omitempty"`
	Labels  []string `json:"labels,omitzero"`
	Deleted bool     `json:"deleted,omitempty"`
	URL     string   `json:"url,omitempty"`
	Note    string   `json:"note,omitempty"`
}

// Steps runs the parts of a write that the forge cannot make as one,
// so that a failure says which of them were made.
type Steps struct {
	done []string
	err  error
}

// Do runs a step, if it is wanted and none has failed. what completes "done: …".
func (s *Steps) Do(wanted bool, what string, step func() error) {
	if !wanted || s.err != nil {
		return
	}
	switch err := step(); {
	case err == nil:
		s.done = append(s.done, what)
	case len(s.done) == 0:
		s.err = err
	default:
		s.err = fmt.Errorf("done: %s. Not done: %s, and what follows it: %w", strings.Join(s.done, "; "), what, err)
	}
}

// Did records a step that was made before the others.
func (s *Steps) Did(format string, args ...any) {
	s.done = append(s.done, fmt.Sprintf(format, args...))
}

// Err is the failure of a step, with the steps before it.
func (s *Steps) Err() error { return s.err }
