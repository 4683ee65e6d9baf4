package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

const (
	smallBody, smallTime = 256 << 10, 10 * time.Second
	largeTime            = 2 * time.Minute // the largest body at about 1 Mbit/s
	largeAtOnce          = 4 * MaxMessage  // bytes; a call holds several copies of its arguments
	maxDepth             = 64
)

// A bodyRefusal is the answer to a request whose body will not be read.
type bodyRefusal struct {
	status int
	text   string
}

func (r bodyRefusal) Error() string { return r.text }

// readBody returns a request's body, or answers the request with why it cannot. Call done when
// the body is no longer needed, in either case.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request) (body []byte, done func(), ok bool) {
	var buffer bytes.Buffer
	read := func(most int64, within time.Duration) error {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(within)) // or else the server's own holds
		_, err := buffer.ReadFrom(io.LimitReader(r.Body, most+1-int64(buffer.Len())))
		return err
	}
	done = func() {}
	var err error
	if r.ContentLength <= MaxMessage {
		err = read(smallBody, smallTime)
	}
	if err == nil && buffer.Len() > smallBody {
		size := r.ContentLength
		if size < 0 {
			size = MaxMessage
		}
		patience, cancel := context.WithTimeout(r.Context(), smallTime)
		defer cancel()
		if s.large.Acquire(patience, size) == nil {
			done, err = func() { s.large.Release(size) }, read(MaxMessage, largeTime)
		} else {
			w.Header().Set("Retry-After", "5")
			err = bodyRefusal{http.StatusServiceUnavailable, "Too many large requests are under way, and nothing was done: try again."}
		}
	}
	refusal, refused := errors.AsType[bodyRefusal](err)
	switch {
	case refused:
	case max(r.ContentLength, int64(buffer.Len())) > MaxMessage:
		refusal = bodyRefusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is larger than the limit of %d MiB: split it into smaller calls.", MaxMessage>>20)}
	case errors.Is(err, os.ErrDeadlineExceeded):
		refusal = bodyRefusal{http.StatusRequestTimeout, "The request's body came too slowly: send it again."}
	case err != nil:
		refusal = bodyRefusal{http.StatusBadRequest, "The request's body did not arrive whole: send it again."}
	case tooDeep(buffer.Bytes()):
		refusal = bodyRefusal{http.StatusBadRequest, fmt.Sprintf("The request nests deeper than the limit of %d levels.", maxDepth)}
	default:
		_ = http.NewResponseController(w).SetReadDeadline(time.Time{}) // it would cancel a long call
		return buffer.Bytes(), done, true
	}
	w.Header().Set("Connection", "close")
	http.Error(w, refusal.text, refusal.status)
	return nil, done, false
}

// tooDeep looks at JSON before a decoder does, which would take stack for each level.
func tooDeep(text []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch b := text[i]; {
		case b == '"':
			quoted = !quoted
		case quoted && b == '\\':
			i++
		case quoted:
		case b == '[' || b == '{':
			depth++
		case b == ']' || b == '}':
			depth = max(depth-1, 0)
		}
	}
	return depth > maxDepth
}
