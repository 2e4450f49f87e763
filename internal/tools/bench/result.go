package bench

import (
	"errors"
	"os"
	"regexp"
	"runtime"
	"slices"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/mca"
)

// Report is all that a run found.
type Report struct {
	Version string  `json:"version"`
	CPU     string  `json:"cpu"`
	CPUs    int     `json:"cpus"`
	Floor   Figure  `json:"floor_ns"`
	Tables  []Table `json:"tables"`
}

// Table is the rows of one lineup.
type Table struct {
	Title   string   `json:"title"`
	Results []Result `json:"rows"`
	// Mean is the geometric mean of the ratios of MeanRows rows. Memory is left
	// out, and so is mpi.Alloc, since peers run those rows with ordinary buffers.
	Mean     float64 `json:"geometric_mean,omitempty"`
	MeanRows int     `json:"geometric_mean_rows,omitempty"`
	// MeanC and MeanRowsC are the same, of the ratios from C.
	MeanC     float64 `json:"geometric_mean_c,omitempty"`
	MeanRowsC int     `json:"geometric_mean_rows_c,omitempty"`
}

// Result is one row's figures.
type Result struct {
	Name string `json:"name"`
	Row
	Unit    unit     `json:"unit"`
	Floor   float64  `json:"floor_ns,omitempty"` // of the jobs that count
	Figures []Figure `json:"figures"`            // the subject's comes first
	Best    string   `json:"best,omitempty"`     // the fastest rival
	// Ratio is the subject's speed as a multiple of the best rival's. It is 0
	// if either has no figure at the row's floor.
	Ratio  float64 `json:"ratio,omitempty"`
	RatioC float64 `json:"ratio_c,omitempty"` // the same for gomca from C, where it stands beside Go
	Target float64 `json:"target,omitempty"`  // for the ratio
}

// Figure is what one contender's jobs gave for a row.
type Figure struct {
	Contender           string    `json:"contender,omitempty"`
	Median              float64   `json:"median"`
	Spread              float64   `json:"spread"` // half the range, as a share of the median
	Values              []float64 `json:"values"`
	OffFloor            bool      `json:"off_floor,omitempty"` // no job ran at the row's floor, so all count
	Error               string    `json:"error,omitempty"`
	peer, rival, second bool
}

func figureOf(values []float64) Figure {
	return Figure{Median: Median(values), Spread: spread(values), Values: values}
}

// unit is what a row's figures are in.
type unit string

const (
	duration  unit = "ns"
	rate      unit = "M/s"
	bandwidth unit = "GB/s"
	cpuShare  unit = "% CPU"
	timeLost  unit = "% lost"
	memory    unit = "MB"
)

// merit makes more mean better. It is 0 for what has no ratio.
func (u unit) merit(value float64) float64 {
	switch {
	case u == cpuShare || value == 0:
		return 0
	case u == duration || u == memory || u == timeLost:
		return 1 / value
	}
	return value
}

func (r *runner) result(row Row) Result {
	tasks := r.tasks(row)
	samples := make([][]sample, len(tasks))
	for i, t := range tasks {
		if r.failures[t] == nil || t.peer != "" { // a peer keeps what it once achieved
			samples[i] = r.samples[t]
		}
	}
	result := summarize(row, samples)
	for i, t := range tasks {
		figure := &result.Figures[i]
		figure.Contender, figure.peer, figure.second = t.name, t.peer != "", t.second
		figure.rival = figure.peer || lineups[row.Lineup].internal
		if err := r.failures[t]; err != nil {
			figure.Error = err.Error()
		}
	}
	result.compare()
	return result
}

// summarize makes a figure of each contender's samples at the common floor.
func summarize(row Row, contenders [][]sample) Result {
	result := Result{Name: row.String(), Row: row, Unit: kernels[row.Kernel].unit, Target: targets[row.String()]}
	floorMatters := row.Kernel != startKernel && result.Unit != cpuShare && result.Unit != timeLost && result.Unit != memory
	floor := commonFloor(contenders)
	var floors []float64
	for _, samples := range contenders {
		kept, off := atFloor(samples, floor), false
		if !floorMatters {
			kept = samples
		} else if len(kept) == 0 {
			kept, off = samples, len(samples) > 0
		}
		var values []float64
		for _, s := range kept {
			values = append(values, s.value)
			if floorMatters && !off {
				floors = append(floors, s.floors[:]...)
			}
		}
		figure := figureOf(values)
		figure.OffFloor = off
		result.Figures = append(result.Figures, figure)
	}
	result.Floor = Median(floors)
	return result
}

func (r *Result) compare() {
	var best Figure
	for _, f := range r.Figures[1:] {
		if f.rival && r.Unit.merit(f.Median) > r.Unit.merit(best.Median) {
			best = f
		}
	}
	r.Best = best.Contender
	ratio := func(subject Figure) float64 {
		if r.Best == "" || subject.OffFloor || best.OffFloor {
			return 0
		}
		return r.Unit.merit(subject.Median) / r.Unit.merit(best.Median)
	}
	r.Ratio = ratio(r.Figures[0])
	if r.hasSecond() {
		r.RatioC = ratio(r.Figures[1])
	}
}

func (r *Result) hasSecond() bool { return len(r.Figures) > 1 && r.Figures[1].second }

func (r *runner) report(rows []Row) *Report {
	report := &Report{Version: mca.Version, CPU: cpuName(), CPUs: cpus.Available(), Floor: figureOf(r.floors)}
	for _, row := range rows {
		title := row.title()
		i := slices.IndexFunc(report.Tables, func(t Table) bool { return t.Title == title })
		if i < 0 {
			i, report.Tables = len(report.Tables), append(report.Tables, Table{Title: title})
		}
		report.Tables[i].Results = append(report.Tables[i].Results, r.result(row))
	}
	for i := range report.Tables {
		report.Tables[i].average()
	}
	return report
}

func (t *Table) average() {
	t.Mean, t.MeanRows = t.mean(func(r Result) float64 { return r.Ratio })
	t.MeanC, t.MeanRowsC = t.mean(func(r Result) float64 { return r.RatioC })
}

func (t *Table) mean(ratio func(Result) float64) (mean float64, rows int) {
	var ratios []float64
	for _, result := range t.Results {
		if ratio(result) > 0 && result.Buffers != Alloc && result.Unit != memory {
			ratios = append(ratios, ratio(result))
		}
	}
	return geometricMean(ratios), len(ratios)
}

// Err is not nil if gomca failed a row. A peer's failure is only a finding.
func (r *Report) Err() error {
	for _, table := range r.Tables {
		for _, result := range table.Results {
			if slices.ContainsFunc(result.Figures, func(f Figure) bool { return f.Error != "" && !f.peer }) {
				return errors.New("gomca did not finish every row; the report says why")
			}
		}
	}
	return nil
}

func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // not every machine names its model
	modelName := regexp.MustCompile(`model name\s*: (.*)`)
	if match := modelName.FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}
