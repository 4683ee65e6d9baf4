package toolkit

import (
	"slices"

	"gitea-mcp/internal/forge"
	"gitea-mcp/internal/parallel"
)

// An Unread is a part of a result that is missing, and why.
type Unread struct {
	Part string `json:"part"`
	Why  string `json:"why"`
}

// A Reading is the work for one part of a result.
type Reading struct {
	part string
	read func() error
}

// Part names a reading.
func Part(name string, read func() error) Reading { return Reading{name, read} }

// Gather reads together the parts of a result that is worth having without any of them, and returns those that failed.
func Gather(readings ...Reading) []Unread {
	unread, _ := parallel.Map(readings, func(r Reading) (Unread, error) {
		if err := parallel.Safely(r.read); err != nil {
			return Unread{r.part, forge.Words(err)}, nil
		}
		return Unread{}, nil
	})
	return slices.DeleteFunc(unread, func(u Unread) bool { return u.Part == "" })
}
