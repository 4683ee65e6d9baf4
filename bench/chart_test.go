package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestThePageShowsAChartWhoseBarsAreToScaleAndWhoseTextStaysText(t *testing.T) {
	const title = `<script>a & "b"</script>`
	all := timings{scripted(roleStdio, 10, 10), scripted(roleHTTP, 1, 1), scripted(rolePeer, 40, 40), scripted(rolePeer)}
	all.interleave(t.Context(), 1)
	var reads panel
	reads.addTimings(title, all)
	dir := t.TempDir()
	p := &page{path: filepath.Join(dir, "page.md")}
	if err := p.publish(chart{reads}, "figures\n"); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(p.path); !strings.Contains(string(text), "](page.svg)") {
		t.Errorf("no chart in %q", text)
	}

	var drawn struct {
		Texts []string `xml:"text"`
		Rects []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
	}
	svg, _ := os.ReadFile(filepath.Join(dir, "page.svg"))
	if err := xml.Unmarshal(svg, &drawn); err != nil {
		t.Fatal(err)
	}
	if want := []string{title, "10.0", "40.0", "failed"}; !slices.Equal(drawn.Texts[len(drawn.Texts)-len(want):], want) {
		t.Errorf("got %q, want it to end in %q", drawn.Texts, want)
	}
	if bars := drawn.Rects[len(drawn.Rects)-2:]; bars[0].Width != "30" || bars[1].Width != "120" {
		t.Errorf("10 ms and 40 ms are drawn as %v", bars)
	}
}
