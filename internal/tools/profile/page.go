package profile

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

const (
	maxRankRows = 16  // more ranks than this are drawn as columns
	maxCells    = 256 // along a side of the heat map
	rowsShown   = 10  // of a table, until the reader asks for more
)

// page is a profile with what only its drawing needs.
type page struct {
	*Profile
	Style      template.CSS
	Script     template.JS
	ScriptHash string
	Hosts      int64
	AsRows     bool
	Ticks      []int // the ranks that the axis names
	Tables     []table
	Map        *heatMap // nil without traffic
	Bars       []Size   // Sizes without gaps
	MostSized  int64
}

type table struct {
	ID, Title string
	Rows      []Call
}

// heatMap is the traffic between blocks of ranks.
type heatMap struct {
	Ranks int `json:"ranks"`
	Block int `json:"block"` // ranks along the side of a cell
	Side  int `json:"side"`
	// These are by row, which is the sender.
	Messages []int64 `json:"messages"`
	Bytes    []int64 `json:"bytes"`
}

// WritePage writes the profile as one HTML file, which loads nothing else.
func (p *Profile) WritePage(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"duration": duration, "count": count, "bytes": byteSize, "plural": plural, "percent": percent,
		"size":     func(n uint64) string { return strings.Replace(humanize.IBytes(n), ".0 ", " ", 1) },
		"shown":    func() int { return rowsShown },
		"int64":    func(n int) int64 { return int64(n) },
		"float":    func(n int64) float64 { return float64(n) },
		"plus":     func(a, b float64) float64 { return a + b },
		"ratio":    ratio,
		"hundreds": func(part, whole float64) float64 { return float64(int(1e4*min(ratio(part, whole), 1))) / 100 },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(pageScript))
	view := page{
		Profile: p, Style: template.CSS(pageStyle), Script: template.JS(pageScript), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
		Hosts: p.hosts(), AsRows: len(p.Ranks) <= maxRankRows, Ticks: ticks(len(p.Ranks)), Map: p.heatMap(), Bars: p.sizesWithoutGaps(),
		Tables: []table{{"sites", "Time by call site", p.Sites}, {"calls", "Time by call", p.Calls}},
	}
	for _, s := range p.Sizes {
		view.MostSized = max(view.MostSized, s.Messages)
	}
	return t.Execute(w, view)
}

func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func (p *Profile) hosts() int64 {
	names := map[string]bool{}
	for _, r := range p.Ranks {
		names[r.Host] = true
	}
	return int64(len(names))
}

// ticks are at most 16 multiples of a power of two.
func ticks(ranks int) (all []int) {
	step := 1
	for ranks > 16*step {
		step *= 2
	}
	for rank := 0; rank < ranks; rank += step {
		all = append(all, rank)
	}
	return all
}

func (p *Profile) heatMap() *heatMap {
	if len(p.Traffic) == 0 {
		return nil
	}
	m := &heatMap{Ranks: len(p.Ranks), Block: (len(p.Ranks) + maxCells - 1) / maxCells}
	m.Side = (m.Ranks + m.Block - 1) / m.Block
	m.Messages, m.Bytes = make([]int64, m.Side*m.Side), make([]int64, m.Side*m.Side)
	for _, link := range p.Traffic {
		cell := link.From/m.Block*m.Side + link.To/m.Block
		m.Messages[cell] += link.Messages
		m.Bytes[cell] += link.Bytes
	}
	return m
}

func (p *Profile) sizesWithoutGaps() []Size {
	sizes := slices.Clone(p.Sizes)
	for i := 1; i < len(sizes); i++ {
		if from := sizes[i-1].Below; from < sizes[i].From {
			sizes = slices.Insert(sizes, i, Size{From: from, Below: 2 * from})
		}
	}
	return sizes
}
