package main

import "math"

// ambient is the temperature at the start, and always at the plate's edges.
// Temperatures run from 0 to 1.
const ambient = 0.1

// heaters are discs held at a temperature. Lengths are shares of the plate.
var heaters = []struct{ x, y, radius, temperature float64 }{
	{0.27, 0.42, 0.15, 1},
	{0.55, 0.70, 0.07, 0.85},
	{0.76, 0.33, 0.10, 0.7},
	{0.47, 0.38, 0.04, 0},
}

type plate struct{ width, height int }

// share returns the rows of one of n strips, from first up to end.
func (p plate) share(i, n int) (first, end int) { return p.height * i / n, p.height * (i + 1) / n }

// strip is some rows of the plate, with a halo row above and below.
type strip struct {
	plate
	first, end int
	now, next  []float64
	held       []heldCell
}

type heldCell struct {
	index       int
	temperature float64
}

func (p plate) strip(first, end int) *strip {
	cells := (end - first + 2) * p.width
	s := &strip{plate: p, first: first, end: end, now: make([]float64, cells), next: make([]float64, cells)}
	for i := range cells {
		s.now[i], s.next[i] = ambient, ambient
	}
	w, h := float64(p.width), float64(p.height)
	for y := first; y < end; y++ {
		for x := range p.width {
			for _, heater := range heaters {
				if math.Hypot(float64(x)-heater.x*w, float64(y)-heater.y*h) <= heater.radius*min(w, h) {
					s.held = append(s.held, heldCell{s.offset(y) + x, heater.temperature})
				}
			}
		}
	}
	return s
}

func (s *strip) offset(y int) int    { return (y - s.first + 1) * s.width }
func (s *strip) row(y int) []float64 { return s.now[s.offset(y):][:s.width] }

// cells returns the strip without its halos.
func (s *strip) cells() []float64 { return s.now[s.offset(s.first):s.offset(s.end)] }

// diffuse works out the next temperatures of the rows from first up to end.
func (s *strip) diffuse(first, end int) {
	for y := first; y < end; y++ {
		above, here, below, next := s.row(y-1), s.row(y), s.row(y+1), s.next[s.offset(y):][:s.width]
		for x := 1; x < len(next)-1; x++ {
			next[x] = 0.2 * (above[x] + below[x] + here[x-1] + here[x] + here[x+1])
		}
	}
}

// advance ends a step.
func (s *strip) advance() {
	s.now, s.next = s.next, s.now
	for _, cell := range s.held {
		s.now[cell.index] = cell.temperature
	}
}
