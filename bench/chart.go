package main

import (
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
)

const chartTitle = "gitea-mcp beside two other MCP servers. Shorter is better."

// A chart is panels of bars, three panels to a line.
type chart []panel

// A panel shows one figure for several questions.
type panel struct {
	title  string
	groups []group
}

// A group is one question: a bar for stdio, and one for each peer.
type group struct {
	title string
	bars  []bar
}

type bar struct {
	side  string
	value float64
	text  string
}

func (p *panel) addTimings(title string, all timings) {
	g := group{title: title}
	for _, t := range all {
		switch {
		case t.role != roleStdio && t.role != rolePeer:
		case t.err != nil:
			g.bars = append(g.bars, bar{side: t.label, text: "failed"})
		default:
			ms := millis(t.median())
			g.bars = append(g.bars, bar{t.label, ms, fmt.Sprintf("%.1f", ms)})
		}
	}
	p.groups = append(p.groups, g)
}

func costPanel(title string, of measure, jobs []string, rows []costs) panel {
	p := panel{title: title}
	for i, row := range rows {
		g := group{title: jobs[i]}
		for _, c := range row {
			if c.role == roleStdio || c.role == rolePeer {
				text := strings.Replace(c.marked(fmt.Sprintf("%.0f", of(c))), "*p*", "in part", 1)
				g.bars = append(g.bars, bar{c.label, of(c), text})
			}
		}
		p.groups = append(p.groups, g)
	}
	return p
}

// The drawing's measures, in pixels.
const (
	margin, headHeight     = 16, 76
	panelWidth, panelHead  = 320, 40
	labelWidth, longestBar = 118, 120
	barPitch, groupPitch   = 11, 41
	panelsInLine           = 3
)

// The drawing has a background of its own, so it can be read on a page of either colour.
const chartStyle = `<style>
svg{font:11px system-ui,sans-serif}.back{fill:#fff}text{fill:#1f2328}.head{font-size:13px;font-weight:600}.value{font-size:10px}
.side0{fill:#0969da}.side1{fill:#d4820a}.side2{fill:#8c959f}
@media(prefers-color-scheme:dark){.back{fill:#0d1117}text{fill:#e6edf3}.side0{fill:#58a6ff}}
</style>
`

type drawing struct{ strings.Builder }

func (d *drawing) text(x, y int, class, text string) {
	fmt.Fprintf(d, `<text x="%d" y="%d" class="%s">%s</text>`+"\n", x, y, class, html.EscapeString(strings.ReplaceAll(text, "`", "")))
}

func (d *drawing) bar(x, y, width, side int) {
	fmt.Fprintf(d, `<rect x="%d" y="%d" width="%d" height="%d" class="side%d"/>`+"\n", x, y, width, barPitch-2, side)
}

func (d *drawing) group(x, y int, g group, sides []string) {
	d.text(x, y+barPitch*len(g.bars)/2+3, "label", g.title)
	var most float64
	for _, b := range g.bars {
		most = max(most, b.value)
	}
	for i, b := range g.bars {
		width := 0
		if b.value > 0 {
			width = max(int(longestBar*b.value/most), 1)
			d.bar(x+labelWidth, y+i*barPitch, width, slices.Index(sides, b.side))
		}
		d.text(x+labelWidth+width+4, y+i*barPitch+8, "value", b.text)
	}
}

// sides returns who has a bar, in the order of the colours.
func (c chart) sides() (sides []string) {
	for _, p := range c {
		for _, g := range p.groups {
			for _, b := range g.bars {
				if !slices.Contains(sides, b.side) {
					sides = append(sides, b.side)
				}
			}
		}
	}
	return sides
}

func (c chart) svg() string {
	var d drawing
	d.text(margin, 24, "head", chartTitle)
	d.text(margin, 42, "label", "Each group of bars has its own scale, from zero. A peer's total leaves out the jobs that it could not do.")
	sides := c.sides()
	for i, side := range sides {
		d.bar(margin+i*180, 53, 18, i)
		d.text(margin+i*180+24, 61, "label", strings.Replace(side, "stdio", "gitea-mcp, stdio", 1))
	}
	top := headHeight
	for line := range slices.Chunk(c, panelsInLine) {
		groups := 0
		for i, p := range line {
			x := margin + i*panelWidth
			d.text(x, top+panelHead-14, "head", p.title)
			for j, g := range p.groups {
				d.group(x, top+panelHead+j*groupPitch, g, sides)
			}
			groups = max(groups, len(p.groups))
		}
		top += panelHead + groups*groupPitch
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>%s</title>
%s<rect class="back" width="100%%" height="100%%" rx="6"/>
%s</svg>
`, 2*margin+panelsInLine*panelWidth, top+margin, chartTitle, chartStyle, d.String())
}

func (c chart) save(path string) error { return os.WriteFile(path, []byte(c.svg()), 0o644) }
