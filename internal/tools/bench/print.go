package bench

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Text returns the report for a terminal.
func (r *Report) Text() string {
	return r.format(func(b *strings.Builder, cells [][]string) {
		columns := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
		for _, line := range cells {
			fmt.Fprintln(columns, strings.Join(line, "\t"))
		}
		columns.Flush()
	})
}

// JSON returns the report for programs.
func (r *Report) JSON() string {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		panic(err) // only a figure that is not finite can do this
	}
	return string(text) + "\n"
}

// Markdown returns the report for a document.
func (r *Report) Markdown() string {
	return r.format(func(b *strings.Builder, cells [][]string) {
		b.WriteString("\n")
		for _, line := range slices.Insert(cells, 1, slices.Repeat([]string{"---"}, len(cells[0]))) {
			fmt.Fprintf(b, "| %s |\n", strings.Join(line, " | "))
		}
	})
}

func (r *Report) format(grid func(*strings.Builder, [][]string)) string {
	var b strings.Builder
	fmt.Fprintf(&b, "gomca %s on %s, %d CPUs.", r.Version, r.CPU, r.CPUs)
	if r.Floor.Median > 0 {
		fmt.Fprintf(&b, " Floor: %.0f ns (from %.0f to %.0f).", r.Floor.Median, slices.Min(r.Floor.Values), slices.Max(r.Floor.Values))
	}
	b.WriteString("\n")
	for _, table := range r.Tables {
		fmt.Fprintf(&b, "\n%s\n", table.Title)
		grid(&b, table.cells())
		if table.MeanRows > 1 {
			fmt.Fprintf(&b, "\nGeometric mean of %d ratios, with ordinary buffers: %.2fx\n", table.MeanRows, table.Mean)
		}
		if table.MeanRowsC > 1 {
			fmt.Fprintf(&b, "From C, of %d ratios: %.2fx\n", table.MeanRowsC, table.MeanC)
		}
		if notes := table.notes(); len(notes) > 0 {
			fmt.Fprintf(&b, "\n- %s\n", strings.Join(notes, "\n- "))
		}
	}
	return b.String()
}

func (t Table) cells() [][]string {
	header := []string{"Row", "Floor"}
	for _, figure := range t.Results[0].Figures {
		header = append(header, figure.Contender)
	}
	hasRivals := slices.ContainsFunc(t.Results[0].Figures[1:], func(f Figure) bool { return f.rival })
	if hasRivals {
		header = append(header, "Ratio")
	}
	hasSecond := hasRivals && t.Results[0].hasSecond()
	if hasSecond {
		header = append(header, "From C")
	}
	hasTargets := hasRivals && slices.ContainsFunc(t.Results, func(r Result) bool { return r.Target > 0 })
	if hasTargets {
		header = append(header, "Target")
	}
	cells := [][]string{header}
	for _, result := range t.Results {
		line := []string{result.Name, orDash(result.Floor, "%.0f ns")}
		for _, figure := range result.Figures {
			line = append(line, figure.cell(result.Unit))
		}
		if hasRivals {
			line = append(line, orDash(result.Ratio, "%.2fx"))
		}
		if hasSecond {
			line = append(line, orDash(result.RatioC, "%.2fx"))
		}
		if hasTargets {
			line = append(line, result.verdict())
		}
		cells = append(cells, line)
	}
	return cells
}

func (r Result) verdict() string {
	target := orDash(r.Target, "%gx")
	if r.Ratio > 0 && r.Ratio < r.Target || r.RatioC > 0 && r.RatioC < r.Target {
		return target + ", short"
	}
	return target
}

func orDash(value float64, format string) string {
	if value == 0 {
		return "-"
	}
	return fmt.Sprintf(format, value)
}

func (f Figure) cell(u unit) string {
	switch {
	case len(f.Values) > 0:
	case f.Error == "":
		return "-"
	case f.Error == errTimeout.Error():
		return f.Error
	default:
		return "failed"
	}
	text := u.format(f.Median)
	if len(f.Values) > 1 && u != cpuShare {
		text += fmt.Sprintf(" ±%.0f%%", 100*f.Spread)
	}
	if f.OffFloor {
		text += " (?)"
	}
	return text
}

// format writes a value to three digits.
func (u unit) format(value float64) string {
	name := " " + string(u)
	if u == cpuShare || u == timeLost {
		return fmt.Sprintf("%.2f%s", value, u)
	}
	for _, larger := range []string{" µs", " ms", " s"} {
		if u == duration && value >= 999.5 {
			value, name = value/1e3, larger
		}
	}
	if value >= 999.5 {
		return fmt.Sprintf("%.0f%s", value, name)
	}
	return strconv.FormatFloat(value, 'g', 3, 64) + name
}

// notes explains the cells that are not plain figures, each cause once.
func (t Table) notes() []string {
	var notes []string
	causes := map[[2]string]bool{}
	offFloor := false
	for _, result := range t.Results {
		for _, f := range result.Figures {
			offFloor = offFloor || f.OffFloor
			cause := [2]string{f.Contender, f.Error}
			if f.Error != "" && f.cell(result.Unit) != f.Error && !causes[cause] {
				causes[cause] = true
				notes = append(notes, fmt.Sprintf("%s, %s: %s", f.Contender, result.Name, f.Error))
			}
		}
	}
	if offFloor {
		notes = append(notes, "(?): no job ran at the row's floor, so no ratio is taken from this figure. Try more --rounds.")
	}
	return notes
}
