package bench

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	minPoints = 3

	// A plot's size, and the edges of its frame, in pixels.
	plotWidth, plotHeight    = 720, 400
	left, right, top, bottom = 80, 600, 40, 350
)

// colours can be told apart with any common kind of colour blindness.
var colours = []string{"#d55e00", "#0072b2", "#56b4e9", "#009e73", "#cc79a7", "#e69f00"}

// Plots draws the rows that differ only in size. It returns SVG by file name.
func (r *Report) Plots() map[string]string {
	plots := map[string]string{}
	for _, table := range r.Tables {
		series := map[string][]Result{}
		for _, result := range table.Results {
			if result.Bytes > 0 { // 0 has no place on a logarithmic axis
				series[result.named("")] = append(series[result.named("")], result)
			}
		}
		for name, results := range series {
			slices.SortFunc(results, func(a, b Result) int { return a.Bytes - b.Bytes })
			if svg := plot(table.Title+": "+name, results); svg != "" {
				plots[name+".svg"] = svg
			}
		}
	}
	return plots
}

// axis is a logarithmic scale between two powers of ten.
type axis struct{ low, high, from, to float64 }

func axisFor(values []float64, from, to float64) axis {
	low := math.Floor(math.Log10(slices.Min(values)))
	return axis{low, max(low+1, math.Ceil(math.Log10(slices.Max(values)))), from, to}
}

func (a axis) at(value float64) float64 {
	return a.from + (a.to-a.from)*(math.Log10(value)-a.low)/(a.high-a.low)
}

func (a axis) ticks(yield func(value, at float64) bool) {
	for power := int(a.low); power <= int(a.high) && yield(math.Pow10(power), a.at(math.Pow10(power))); {
		power++
	}
}

func (f Figure) drawn() bool { return f.Median > 0 && !f.OffFloor }

// plot returns nothing if there is too little to draw.
func plot(title string, results []Result) string {
	var sizes, values []float64
	for _, result := range results {
		for _, f := range result.Figures {
			if f.drawn() {
				sizes, values = append(sizes, float64(result.Bytes)), append(values, f.Median)
			}
		}
	}
	sizes = slices.Compact(sizes)
	if len(sizes) < minPoints {
		return ""
	}
	x, y := axisFor(sizes, left, right), axisFor(values, bottom, top)
	var b strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	label := func(x, y float64, anchor, text string) {
		add(`<text x="%.0f" y="%.0f" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(text))
	}
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`, plotWidth, plotHeight)
	add(`<rect width="%d" height="%d" fill="white"/>`, plotWidth, plotHeight)
	u, better := results[0].Unit, "higher"
	if u.merit(1) > u.merit(2) {
		better = "lower"
	}
	label(left, top-16, "start", fmt.Sprintf("%s (%s is better)", title, better))
	for bytes, at := range x.ticks {
		add(`<path d="M%.0f %dV%d" stroke="#ddd"/>`, at, top, bottom)
		label(at, bottom+20, "middle", humanize.SI(bytes, "B"))
	}
	for value, at := range y.ticks {
		add(`<path d="M%d %.0fH%d" stroke="#ddd"/>`, left, at, right)
		label(left-8, at+4, "end", u.format(value))
	}
	for i, contender := range slices.Backward(results[0].Figures) { // the subject lies on top
		var points []string
		colour, legend := colours[i%len(colours)], float64(top+10+20*i)
		for _, result := range results {
			if f := result.Figures[i]; f.drawn() {
				px, py := x.at(float64(result.Bytes)), y.at(f.Median)
				points = append(points, fmt.Sprintf("%.1f,%.1f", px, py))
				add(`<circle cx="%.1f" cy="%.1f" r="2.5" fill="%s"/>`, px, py, colour)
			}
		}
		add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`, strings.Join(points, " "), colour)
		add(`<path d="M%d %.0fh18" stroke="%s" stroke-width="3"/>`, right+14, legend, colour)
		label(right+38, legend+4, "start", contender.Contender)
	}
	label(left, plotHeight-8, "start", floorRange(results))
	add(`</svg>`)
	return b.String()
}

// floorRange is shown because a floor that moved between rows makes a step in every curve.
func floorRange(results []Result) string {
	var floors []float64
	for _, result := range results {
		if result.Floor > 0 {
			floors = append(floors, result.Floor)
		}
	}
	if len(floors) == 0 {
		return ""
	}
	return fmt.Sprintf("Floor: %.0f to %.0f ns", slices.Min(floors), slices.Max(floors))
}
