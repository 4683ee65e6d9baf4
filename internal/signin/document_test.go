package signin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
)

func TestOnlyPublicAddressesAreDialled(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "160.79.104.10 1.1.1.1 2606:4700::1111 ::ffff:1.1.1.1",
		false: `127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 198.18.0.1
			224.0.0.1 255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1 fe80::1%eth0 fd00:ec2::254 ff02::1 64:ff9b::a00:1 2002:a00:1:: 2001::1`,
	} {
		for address := range strings.FieldsSeq(addresses) { // judged as text: nothing is sent
			if err := onlyPublic("tcp", netip.AddrPortFrom(netip.MustParseAddr(address), 443).String(), nil); (err == nil) != want {
				t.Errorf("%s: %v", address, err)
			}
		}
	}
}

func TestAClientIsKnownByItsDocument(t *testing.T) {
	var visits atomic.Int64
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visits.Add(1)
		id, more := "https://"+r.Host+r.URL.Path, ""
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/client", http.StatusFound)
			return
		case "/impostor":
			id = "https://client.example.com/client"
		case "/large":
			more = strings.Repeat(" ", maxDocument)
		case "/secretive":
			more = `,"token_endpoint_auth_method":"client_secret_basic"`
		}
		fmt.Fprintf(w, `{"client_id":%q,"client_name":"Ann","redirect_uris":[%q,"http://127.0.0.1/done"]%s}`, id, redirect, more)
	}))
	defer site.Close()
	f := newFlow(t)
	f.client = site.URL + "/client"
	if _, err := f.documents.find(t.Context(), f.client); !strings.Contains(fmt.Sprint(err), "not public") || visits.Load() > 0 {
		t.Fatalf("by default, loopback gave %v after %d visits", err, visits.Load())
	}

	f.documents = newDocuments(site.Client())
	page := f.ask("redirect_uri=http://127.0.0.1:49152/done").Body.String()
	if pair := f.trade(f.code("write")); pair["access_token"] == "" || !strings.Contains(page, "published by 127.0.0.1:") || visits.Load() != 1 {
		t.Errorf("got %v after %d visits, and the page %s", pair, visits.Load(), page)
	}
	f.staysWith(f.ask("redirect_uri=https://evil.example/"), "not one that the client registered")
	for _, path := range []string{"/moved", "/impostor", "/large", "/secretive", "", "/", "/a/../client", "/client#x"} {
		f.staysWith(f.ask("client_id="+site.URL+path), "invalid_client")
	}
	if visits.Load() != 5 {
		t.Errorf("%d visits: a redirect was followed, or a bad id fetched", visits.Load())
	}
}
