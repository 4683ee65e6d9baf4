package chassis_test

import (
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"

	"gitea-mcp/chassis"
)

func Example() {
	guard, err := chassis.New(chassis.Options{
		StaticToken: func() string { return "correct-horse-battery-staple" },
		Log:         slog.New(slog.DiscardHandler),
	})
	if err != nil {
		log.Fatal(err)
	}
	handler := guard.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, _ := chassis.FromContext(r.Context())
		fmt.Fprintln(w, "let in by way of", id.Path)
	}))

	for _, token := range []string{"correct-horse-battery-staple", "a-guess"} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/mcp", nil)
		r.Header.Set("Authorization", "Bearer "+token)
		handler.ServeHTTP(w, r)
		fmt.Print(w.Code, " ", w.Body)
	}
	// Output:
	// 200 let in by way of static
	// 401 Unauthorized: this is not the server's bearer token; ask its operator for it.
}

func ExampleFingerprint() {
	// The same as: printf abc | sha256sum | cut -c1-12
	fmt.Println(chassis.Fingerprint("abc"))
	// Output: ba7816bf8f01
}
