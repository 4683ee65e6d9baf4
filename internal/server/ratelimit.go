package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/time/rate"
)

// maxRemembered bounds each table that has a row for a caller, a token or an address.
const maxRemembered = 10_000

// buckets hold an allowance for each key. One that was crowded out starts afresh.
type buckets[K comparable] struct {
	refill rate.Limit
	size   int
	byKey  *otter.Cache[K, *rate.Limiter]
}

func newBuckets[K comparable](refill rate.Limit, size int) buckets[K] {
	return buckets[K]{refill, size, otter.Must(&otter.Options[K, *rate.Limiter]{MaximumSize: maxRemembered})}
}

func (b buckets[K]) of(key K) *rate.Limiter {
	bucket, _ := b.byKey.ComputeIfAbsent(key, func() (*rate.Limiter, bool) { return rate.NewLimiter(b.refill, b.size), false })
	return bucket
}

// A rateLimit counts each caller's tool calls and reads of resources. The nil rateLimit admits all.
type rateLimit struct{ buckets[digest] }

func newRateLimit(perMinute int) *rateLimit {
	if perMinute == 0 {
		return nil
	}
	return &rateLimit{newBuckets[digest](rate.Limit(perMinute)/60, perMinute)}
}

// admit charges the caller for all the calls in body, or for none and answers the request.
func (l *rateLimit) admit(w http.ResponseWriter, r *http.Request, body []byte) bool {
	if l == nil {
		return true
	}
	calls, err := countCalls(body)
	if err != nil {
		http.Error(w, "Bad Request: the batch is not valid JSON.", http.StatusBadRequest)
		return false
	}
	bucket := l.of(whoIs(r.Context()))
	if calls == 0 || bucket.AllowN(time.Now(), calls) {
		return true
	}
	seconds := max(1, int(math.Ceil((float64(min(calls, l.size))-bucket.Tokens())/float64(l.refill))))
	cure := fmt.Sprintf("try again in %d s", seconds)
	if calls > l.size {
		cure = "split the batch"
	}
	w.Header().Set("Retry-After", strconv.Itoa(seconds))
	http.Error(w, fmt.Sprintf("Too Many Requests: the limit is %d calls a minute (GITEA_MCP_RATE_LIMIT), and nothing was done; %s.", l.size, cure),
		http.StatusTooManyRequests)
	return false
}

func countCalls(body []byte) (calls int, _ error) {
	requests, err := requestsIn(body)
	for _, req := range requests {
		if req.Method == "tools/call" || req.Method == "resources/read" {
			calls++
		}
	}
	return calls, err
}

// requestsIn reads each message with the SDK's own decoder, so that no spelling of a call goes unseen.
func requestsIn(body []byte) (requests []*jsonrpc.Request, _ error) {
	batch := []json.RawMessage{body}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		batch = nil
		if err := json.Unmarshal(body, &batch); err != nil {
			return nil, err
		}
	}
	for _, text := range batch {
		message, err := jsonrpc.DecodeMessage(text)
		if err != nil {
			break // the SDK refuses the whole request
		}
		if req, ok := message.(*jsonrpc.Request); ok {
			requests = append(requests, req)
		}
	}
	return requests, nil
}
