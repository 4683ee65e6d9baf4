package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

// begin sends the head of a request and the start of its body, and returns a way to read the answer.
func (s *site) begin(t *testing.T, header, start string) (answer func() string) {
	t.Helper()
	address, _ := url.Parse(s.url)
	conn, err := net.Dial("tcp", address.Host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	go fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n%s\r\n\r\n%s", bearer, header, start)
	return func() string {
		defer conn.Close()
		resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			return err.Error()
		}
		defer resp.Body.Close()
		text, _ := io.ReadAll(resp.Body)
		return resp.Status + ": " + string(text)
	}
}

func length(n int) string { return fmt.Sprint("Content-Length: ", n) }

func TestOversizedAndDeeplyNestedRequestsAreRefused(t *testing.T) {
	t.Parallel()
	s := listen(t, time.Second)
	wantAll(t, s.begin(t, length(17<<20), "{")(), "413", "16 MiB")
	wantAll(t, s.begin(t, "Transfer-Encoding: chunked", fmt.Sprintf("%x\r\n%s", 1<<30, strings.Repeat(" ", 17<<20)))(), "413")
	deep := `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":` + strings.Repeat("[", 4<<20)
	wantAll(t, s.begin(t, length(len(deep)), deep)(), "400", "nests deeper")
	quoted := `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"a":"\"` + strings.Repeat("[", 1<<20) + `"}}`
	wantAll(t, s.begin(t, length(len(quoted)), quoted)(), "200", `"result"`)
}

func TestSlowRequestsAreRefusedAndHoldBackNoSmallOne(t *testing.T) {
	t.Parallel()
	s := listen(t, time.Second)
	waiting := s.hold(t.Context(), t, request{protocol: oldProtocol})
	slow, answers := s.begin(t, length(100), "{"), make(chan string, 5)
	for range cap(answers) { // one more than may be held
		answer := s.begin(t, length(16<<20), strings.Repeat(" ", 1<<20))
		go func() { answers <- answer() }()
	}
	wantAll(t, s.post(t.Context(), request{protocol: oldProtocol, method: "ping"}, "*/*"), `"result"`)
	wantAll(t, slow(), "408", "too slowly")
	wantAll(t, receive(t, answers), "503", "large requests")
	select {
	case answer := <-waiting:
		t.Errorf("the deadline for its body ended a call: %s", answer)
	default:
	}
}
