package signin

import (
	"crypto/sha256"
	"encoding/base64"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"

	_ "embed"
)

var (
	//go:embed page.css
	style string
	//go:embed consent.html
	consentPage string
	//go:embed problem.html
	problemPage string
)

// guardPage lets a page load nothing, run nothing, and be framed and cached nowhere. It sets no
// form-action, which browsers would apply to every redirect on the way back to the client.
func guardPage(h http.Header) {
	sum := sha256.Sum256([]byte(style))
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'; base-uri 'none'; frame-ancestors 'none'")
	h.Set("X-Frame-Options", "DENY")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}

// show fills in a page's ${names}, each as text. They stand only between tags or in quoted
// attributes. Package html/template would add half to the size of the binary.
func show(w http.ResponseWriter, status int, page string, texts map[string]string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">`+
		"<style>"+style+"</style>"+os.Expand(page, func(name string) string { return html.EscapeString(texts[name]) }))
}

func hiddenIf(hidden bool) string {
	if hidden {
		return "hidden"
	}
	return ""
}

func showConsent(w http.ResponseWriter, c client, req request, forgeHost, form string) {
	to := parseRedirect(req.Redirect)
	source := "It chose this name itself, and nobody has checked it."
	if c.publisher != "" {
		source = "This name is published by " + c.publisher + "."
	}
	show(w, http.StatusOK, consentPage, map[string]string{
		"client": c.Name, "source": source, "forge": forgeHost, "host": to.Host, "redirect": req.Redirect, "form": form,
		"unless_local": hiddenIf(!onThisMachine(to)), "unless_writing": hiddenIf(req.ReadOnly),
	})
}

func showProblem(w http.ResponseWriter, p problem, back string) {
	texts := map[string]string{"code": p.Code, "description": p.Description, "back": back, "unless_back": hiddenIf(back == "")}
	if to, err := url.Parse(back); err == nil {
		texts["host"] = to.Host
	}
	show(w, p.status(), problemPage, texts)
}
