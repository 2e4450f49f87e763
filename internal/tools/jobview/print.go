package jobview

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gomca/gomca/internal/runtime/inquiry"
)

// Lines words a view. If earlier is not nil they also say what has happened since that.
func (v *View) Lines(earlier *View) []string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (mcarun's pid is %d), running for %v\n", inquiry.Printable(v.Command), v.PID, time.Duration(v.Seconds)*time.Second)
	if v.Cycle != nil {
		fmt.Fprintf(&text, "A cycle of waits: %s.\n", inquiry.CycleText(v.Cycle))
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	heading := "RANK\tHOST\tPID\tWAITED\tSENT\t"
	if earlier != nil {
		heading += "WAITING\tSENDING\t"
	}
	fmt.Fprintf(table, "\n%sNOW\n", heading)
	for i, r := range v.Ranks {
		columns := r.totals()
		if earlier != nil {
			columns += r.since(earlier, i)
		}
		fmt.Fprintf(table, "%d\t%s\t%d\t%s%s\n", r.Rank, inquiry.Printable(r.Host), r.PID, columns, inquiry.Printable(r.State))
		for _, wait := range r.Waits {
			fmt.Fprintf(table, "%s  %s\n", strings.Repeat("\t", strings.Count(heading, "\t")), inquiry.Printable(wait))
		}
	}
	_ = table.Flush() // a Builder never fails
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

const noFigures = "-\t-\t"

func (f *Figures) totals() string {
	if f == nil {
		return noFigures
	}
	return fmt.Sprintf("%.1fs (%.0f%%)\t%s\t", f.Waiting, 100*f.Waiting/f.Seconds, f.size(float64(f.Bytes)))
}

func (f *Figures) since(earlier *View, rank int) string {
	if f == nil || rank >= len(earlier.Ranks) {
		return noFigures
	}
	then := earlier.Ranks[rank].Figures
	if then == nil || f.Seconds <= then.Seconds || f.Bytes < then.Bytes {
		return noFigures
	}
	interval := f.Seconds - then.Seconds
	return fmt.Sprintf("%.0f%%\t%s/s\t", 100*min(max(f.Waiting-then.Waiting, 0)/interval, 1), f.size(float64(f.Bytes-then.Bytes)/interval))
}

func (f *Figures) size(bytes float64) string {
	if f.Messages == nil && bytes > 0 {
		return "≤ " + humanize.IBytes(uint64(bytes))
	}
	return humanize.IBytes(uint64(bytes))
}
