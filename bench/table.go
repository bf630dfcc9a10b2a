package main

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// row is one kind of work. It is identified by its name and unit.
type row struct {
	work, unit string
	// goal returns the figure that cmux should reach, from those of the others. NaN is none.
	goal    func(figures) float64
	figures figures
}

// figures holds each subject's result.
type figures map[*subject]float64

// of returns a subject's figure, or NaN.
func (f figures) of(s *subject) float64 {
	if v, ok := f[s]; ok {
		return v
	}
	return math.NaN()
}

// times is the goal of a multiple of another subject's figure.
func times(factor float64, s *subject) func(figures) float64 {
	return func(f figures) float64 { return factor * f.of(s) }
}

func fixed(goal float64) func(figures) float64 { return func(figures) float64 { return goal } }

// rate is the one unit of which more is better.
const rate = "MB/s"

type table []*row

// record enters the subject's figure for some work.
func (t *trial) record(work, unit string, value float64, goal func(figures) float64) {
	log.Printf("  %s: %s %s", work, format(value), unit)
	i := slices.IndexFunc(*t.results, func(r *row) bool { return r.work == work && r.unit == unit })
	if i < 0 {
		i, *t.results = len(*t.results), append(*t.results, &row{work, unit, goal, figures{}})
	}
	(*t.results)[i].figures[t.subject] = value
}

// recordMedian enters the median of n runs.
func (t *trial) recordMedian(work string, n int, goal func(figures) float64, run func(i int) time.Duration) {
	t.record(work, "ms", percentile(sample(n, run), 50), goal)
}

// sample returns the milliseconds of n runs.
func sample(n int, run func(i int) time.Duration) []float64 {
	samples := make([]float64, n)
	for i := range samples {
		samples[i] = milliseconds(run(i))
	}
	return samples
}

// withRivals adds tmux and the limit to a trial of cmux.
func (t *trial) withRivals() []*trial {
	if t.subject != cmux {
		return []*trial{t}
	}
	return []*trial{t, t.beside(tmux), t.beside(bare)}
}

// takeTurns returns each subject's milliseconds for n runs of what prepare gives it.
func takeTurns(subjects []*trial, n int, prepare func(*trial) func() time.Duration) [][]float64 {
	var runs []func() time.Duration
	for _, t := range subjects {
		runs = append(runs, prepare(t))
	}
	samples := make([][]float64, len(runs))
	for range n {
		for i, run := range runs {
			samples[i] = append(samples[i], milliseconds(run()))
		}
	}
	return samples
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// percentile uses the nearest rank.
func percentile(samples []float64, p int) float64 {
	return slices.Sorted(slices.Values(samples))[(len(samples)*p+99)/100-1]
}

// advantage returns how many times better cmux's figure is than another.
func (r *row) advantage(over float64) float64 {
	if r.unit == rate {
		return r.figures.of(cmux) / over
	}
	return over / r.figures.of(cmux)
}

func (t *table) String() string {
	var out strings.Builder
	out.WriteString("| Work | Unit | cmux | tmux | zellij | Limit | Lead over best peer | Goal |\n" + strings.Repeat("| --- ", 8) + "|\n")
	for _, r := range *t {
		cells := []string{r.work, r.unit}
		for _, s := range everyone {
			cells = append(cells, format(r.figures.of(s)))
		}
		lead, goal := math.Inf(1), ""
		for _, peer := range multiplexers[1:] {
			if advantage := r.advantage(r.figures.of(peer)); advantage < lead {
				lead = advantage
			}
		}
		if r.goal != nil && !math.IsNaN(r.goal(r.figures)+r.figures.of(cmux)) {
			target, verdict := r.goal(r.figures), ": missed"
			if r.advantage(target) >= 1 || r.figures.of(cmux) == target {
				verdict = ": met"
			}
			goal = format(target) + verdict
		}
		ratio := format(lead)
		if ratio != "" {
			ratio += "x"
		}
		fmt.Fprintf(&out, "| %s |\n", strings.Join(append(cells, ratio, goal), " | "))
	}
	return out.String()
}

// format gives three significant digits, or all of a whole part that has more.
func format(v float64) string {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return ""
	case v >= 100:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
