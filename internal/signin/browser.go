package signin

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

const maxState = 1024 // it travels through the forge's login, in a cookie

// A request is what a client asked for, on its way through the browser.
type request struct {
	Client    string `json:"client"` // a digest of its id
	Redirect  string `json:"redirect"`
	State     string `json:"state,omitempty"`
	Challenge string `json:"challenge"`
	ReadOnly  bool   `json:"read_only,omitempty"`
	Browser   string `json:"browser,omitempty"`  // a digest of the cookie that must come with it
	Verifier  string `json:"verifier,omitempty"` // our own PKCE, towards the forge
}

// A returnable is a problem that the client should hear of.
type returnable struct {
	error
	to request
}

func (r returnable) Unwrap() error { return r.error }

// step is a route that a browser visits.
func (s *Server) step(serve handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		guardPage(w.Header())
		err := serve(w, r)
		if err == nil {
			return
		}
		p, back := s.problemOf(r, err), ""
		if known, ok := errors.AsType[returnable](err); ok {
			back = s.answer(known.to, url.Values{"error": {p.Code}, "error_description": {p.Description}})
			// Anyone can register any address. Until a person has seen it, only their own machine is trusted.
			if r.URL.Path != "/oauth/authorize" || onThisMachine(parseRedirect(known.to.Redirect)) {
				http.Redirect(w, r, back, http.StatusSeeOther)
				return
			}
		}
		showProblem(w, p, back)
	})
}

// answer is the address that takes a response to the client.
func (s *Server) answer(to request, response url.Values) string {
	if response.Set("iss", s.URL); to.State != "" {
		response.Set("state", to.State)
	}
	if strings.Contains(to.Redirect, "?") {
		return to.Redirect + "&" + response.Encode()
	}
	return to.Redirect + "?" + response.Encode()
}

var s256 = regexp.MustCompile(`^[\w-]{43}$`)

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if err := checkSingle(query); err != nil {
		return err
	}
	c, err := s.findClient(r.Context(), query.Get("client_id"))
	if err != nil {
		return err
	}
	req := request{
		Client: digest(query.Get("client_id")), Redirect: query.Get("redirect_uri"), State: query.Get("state"),
		Challenge: query.Get("code_challenge"), ReadOnly: asksOnlyToRead(query.Get("scope")),
	}
	if len(c.Redirects) == 1 {
		req.Redirect = cmp.Or(req.Redirect, c.Redirects[0])
	}
	switch {
	case !c.registered(req.Redirect):
		return problem{"invalid_request", "the redirect_uri is not one that the client registered"}
	case len(req.State) > maxState:
		return problem{"invalid_request", "the state is over the limit of 1024 bytes"}
	case query.Get("response_type") != "code":
		err = problem{"unsupported_response_type", "the response_type must be code"}
	case query.Get("code_challenge_method") != "S256" || !s256.MatchString(req.Challenge):
		err = problem{"invalid_request", "PKCE is required, with the code_challenge_method S256"}
	}
	if err := cmp.Or(err, s.checkResource(query["resource"])); err != nil {
		return returnable{err, req}
	}
	login, err := s.Forge.LoginPage(r.Context())
	if err != nil {
		return returnable{err, req}
	}
	req.Browser = s.mark(w, consentForms.life)
	form, err := consentForms.seal(s, req)
	if err == nil {
		showConsent(w, c, req, login.Host, form)
	}
	return err
}

// consent is asked for before every trip to the forge, which remembers its own consent for the
// one application that all clients share.
func (s *Server) consent(w http.ResponseWriter, r *http.Request) error {
	req, err := s.resume(w, r, consentForms, r.PostFormValue("request"))
	if err != nil {
		return err
	}
	switch r.PostFormValue("allow") {
	case readScope:
		req.ReadOnly = true
	case writeScope:
	default:
		return returnable{problem{"access_denied", "the person declined"}, req}
	}
	login, err := s.Forge.LoginPage(r.Context())
	if err != nil {
		return returnable{err, req}
	}
	req.Browser, req.Verifier = s.mark(w, states.life), rand.Text()+rand.Text()
	state, err := states.seal(s, req)
	if err == nil {
		http.Redirect(w, r, s.Application.Login(login, state, digest(req.Verifier)), http.StatusSeeOther)
	}
	return err
}

func (s *Server) callback(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	req, err := s.resume(w, r, states, query.Get("state"))
	switch {
	case err != nil:
		return err
	case query.Get("error") == "access_denied":
		return returnable{problem{"access_denied", "the person declined at the forge"}, req}
	case query.Get("code") == "":
		return returnable{errors.New("the forge gave no code, but the error " + url.QueryEscape(query.Get("error")+": "+query.Get("error_description"))), req}
	}
	held := code{req, query.Get("code")}
	held.State, held.Browser = "", ""
	sealed, err := codes.seal(s, held)
	if err == nil {
		http.Redirect(w, r, s.answer(req, url.Values{"code": {sealed}}), http.StatusSeeOther)
	}
	return err
}

// mark gives the browser a cookie for one step, and returns its digest.
func (s *Server) mark(w http.ResponseWriter, life time.Duration) string {
	value := rand.Text()
	http.SetCookie(w, s.cookie(digest(value), value, int(life.Seconds())))
	return digest(value)
}

// resume opens a request, once, and only for the browser that was marked for it.
func (s *Server) resume(w http.ResponseWriter, r *http.Request, p purpose[request], sealed string) (request, error) {
	req, err := p.open(s, sealed)
	if err != nil {
		return req, problem{"invalid_request", "this sign-in has expired or is not this server's; start again from the client"}
	}
	spent := s.cookie(req.Browser, "", -1)
	if mark, err := r.Cookie(spent.Name); err != nil || digest(mark.Value) != req.Browser {
		return req, problem{"invalid_request", "this browser did not consent to this sign-in, has used it already, or blocks cookies; start again from the client"}
	}
	http.SetCookie(w, spent)
	return req, nil
}

// cookie has a name for each sign-in, so that two can be under way in one browser.
func (s *Server) cookie(digest, value string, seconds int) *http.Cookie {
	c := &http.Cookie{Name: "signin-" + digest[:8], Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(s.URL, "https:") { // else it is on loopback, where some browsers keep no secure cookie
		c.Name, c.Secure = "__Host-"+c.Name, true
	}
	return c
}
