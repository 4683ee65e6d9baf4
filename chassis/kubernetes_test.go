package chassis_test

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"gitea-mcp/chassis"
)

func TestThePodsTokenIsReadAfreshAndGoesToTheClusterAlone(t *testing.T) {
	echo := func(name string) *httptest.Server {
		s := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if to := r.FormValue("to"); to != "" {
				http.Redirect(w, r, to, http.StatusFound)
			}
			_, _ = io.WriteString(w, name+":"+r.Header.Get("Authorization"))
		}))
		t.Cleanup(s.Close)
		return s
	}
	cluster, other := echo("cluster"), echo("other") // under the same certificate
	ca, token := filepath.Join(t.TempDir(), "ca"), filepath.Join(t.TempDir(), "token")
	write(t, ca, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cluster.Certificate().Raw})))
	client := chassis.KubernetesClient(cluster.URL, ca, token)

	for _, tc := range []struct{ token, url, want string }{
		{"one\n", cluster.URL, "cluster:Bearer one"},
		{"two", other.URL + "/openid/v1/jwks", "cluster:Bearer two"},
		{"two", other.URL + "/keys", "other:"},
		{"two", cluster.URL + "?to=" + other.URL, "other:"},
	} {
		write(t, token, tc.token)
		resp, err := client.Get(tc.url)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if string(got) != tc.want {
			t.Errorf("%s: %q, want %q", tc.url, got, tc.want)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
