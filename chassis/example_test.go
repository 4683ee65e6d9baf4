package chassis_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"

	"gitea-mcp/chassis"
	"gitea-mcp/chassis/chassistest"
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

func ExampleValidator() {
	provider := chassistest.NewIssuer()
	defer provider.Close()

	validator, err := chassis.NewValidator(chassis.ValidatorOptions{
		Issuers: []chassis.Issuer{{URL: provider.URL, Audience: "my-server", Subjects: []string{"staff-*"}}},
		Log:     slog.New(slog.DiscardHandler),
	})
	if err != nil {
		panic(err)
	}
	for _, subject := range []string{"staff-7", "guest-8"} {
		token := provider.Token(chassistest.Claims{Subject: subject, Username: "alice", Audience: "my-server"})
		id, err := validator.Validate(context.Background(), token)
		fmt.Printf("%q %v\n", id.Caller, err)
	}
	// Output:
	// "alice" <nil>
	// "" jwt_invalid: subject
}

func ExampleMetadata() {
	metadata := chassis.Metadata{
		Resource:             "https://mcp.example.com/mcp",
		AuthorizationServers: func(context.Context) []string { return []string{"https://id.example.com"} },
	}
	mux := http.NewServeMux()
	mux.Handle(chassis.MetadataPath, metadata)
	mux.Handle(chassis.MetadataPath+"/mcp", metadata)

	w := httptest.NewRecorder()
	mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, chassis.MetadataPath, nil))
	fmt.Print(w.Body)
	// Output:
	// {"resource":"https://mcp.example.com/mcp","authorization_servers":["https://id.example.com"],"bearer_methods_supported":["header"]}
}
