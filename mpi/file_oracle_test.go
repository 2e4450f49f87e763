package mpi_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

// plainView is a view, with the place in the file of each element of its pattern.
type plainView struct {
	view         mpi.FileView
	displacement int
	places       []int
	period       int
}

// offset is that of the first byte of an element.
func (v plainView) offset(i int) int {
	return v.displacement + 2*(i/len(v.places)*v.period+v.places[i%len(v.places)])
}

// randomViews gives each rank a view of uint16s. They interleave, and may leave holes or overlap.
func randomViews(r *rand.Rand, ranks int) []plainView {
	views := make([]plainView, ranks)
	shape, displacement, length, gap := r.IntN(4), r.IntN(20), 1+r.IntN(1<<r.IntN(8)), r.IntN(3)
	rows, period := 1+r.IntN(4), 20+r.IntN(200)
	for rank := range views {
		v := plainView{displacement: displacement}
		switch shape {
		case 0:
			v.displacement += 2 * rank * length
			v.period, v.places = ranks*length+gap, span(0, length)
			v.view = mpi.FileStrided[uint16](length, v.period)
		case 1:
			columns := ranks*length + gap
			v.period = (rows + gap) * columns
			for row := range rows {
				v.places = append(v.places, span((gap+row)*columns+rank*length, length)...)
			}
			v.view = mpi.FileSubarray[uint16]([]int{rows + gap, columns}, []int{rows, length}, []int{gap, rank * length})
		case 2:
			var lengths, offsets []int
			for at := r.IntN(10); at < period; at += r.IntN(10) {
				n := min(1+r.IntN(length), period-at)
				lengths, offsets, v.places = append(lengths, n), append(offsets, at), append(v.places, span(at, n)...)
				at += n
			}
			v.period, v.view = period, mpi.FileIndexed[uint16](lengths, offsets, period)
		case 3:
			v.period, v.places = period, r.Perm(period)[:1+r.IntN(period)]
			slices.Sort(v.places)
			v.view = mpi.FileIndexed[uint16](nil, v.places, period)
		}
		views[rank] = v
	}
	return views
}

func span(from, n int) (places []int) {
	for i := range n {
		places = append(places, from+i)
	}
	return places
}

// fileTrial is one random access by every rank. All ranks draw the same one.
type fileTrial struct {
	views                         []plainView
	offsets, counts, strides      []int
	write, collective, background bool
	hints                         map[string]string
}

func randomFileTrial(r *rand.Rand, ranks int) fileTrial {
	trial := fileTrial{views: randomViews(r, ranks), write: r.IntN(2) == 0, collective: r.IntN(4) > 0, background: r.IntN(4) == 0}
	for range ranks {
		trial.offsets = append(trial.offsets, r.IntN(2)*r.IntN(100))
		trial.counts = append(trial.counts, min(r.IntN(6), 1)*r.IntN(400))
		trial.strides = append(trial.strides, 1+r.IntN(2))
	}
	trial.hints = map[string]string{
		"collective_buffering": []string{"true", "true", "automatic", "false"}[r.IntN(4)],
		"cb_buffer_size":       fmt.Sprint(100 + r.IntN(4000)),
		"cb_nodes":             fmt.Sprint(1 + r.IntN(ranks)),
	}
	return trial
}

func (trial fileTrial) access(f *mpi.File, memory mpi.View, offset int64) int {
	blocking, background := memory.FileRead, memory.FileIread
	switch {
	case trial.write && trial.collective:
		blocking, background = memory.FileWriteAll, memory.FileIwriteAll
	case trial.write:
		blocking, background = memory.FileWrite, memory.FileIwrite
	case trial.collective:
		blocking, background = memory.FileReadAll, memory.FileIreadAll
	}
	if trial.background {
		return must(background(f, offset).Wait()).Count
	}
	return must(blocking(f, offset))
}

// run makes the access, checks it, and returns what the file must then hold.
func (trial fileTrial) run(t *testing.T, f *mpi.File, rank int, seed uint16, oracle []byte) []byte {
	// A value depends only on its place, so that ranks which overlap agree.
	valueAt := func(offset int) uint16 { return uint16(offset)*31 + seed }
	mine, first, count, stride := trial.views[rank], trial.offsets[rank], trial.counts[rank], trial.strides[rank]
	ok(t, f.SetHints(trial.hints), f.SetView(int64(mine.displacement), mine.view))
	memory := make([]uint16, count*stride)
	want, moved := slices.Clone(memory), count
	for i := range count {
		offset := mine.offset(first + i)
		if trial.write {
			memory[i*stride], want[i*stride] = valueAt(offset), valueAt(offset)
			continue
		}
		if offset+1 >= len(oracle) {
			moved = i
			if offset < len(oracle) {
				want[i*stride] = uint16(oracle[offset])
			}
			break
		}
		want[i*stride] = uint16(oracle[offset]) | uint16(oracle[offset+1])<<8
	}
	equal(t, trial.access(f, mpi.Strided(memory, count, 1, stride), int64(first)), moved)
	equal(t, memory, want)
	for rank, v := range trial.views {
		for i := 0; trial.write && i < trial.counts[rank]; i++ {
			offset := v.offset(trial.offsets[rank] + i)
			oracle = append(oracle, make([]byte, max(offset+2-len(oracle), 0))...)
			oracle[offset], oracle[offset+1] = byte(valueAt(offset)), byte(valueAt(offset)>>8)
		}
	}
	return oracle
}

func TestRandomFileViewsAgreeWithAnOracle(t *testing.T) {
	for _, job := range []mpitest.Job{{Ranks: 1}, {Ranks: 4}, {Ranks: 3, Params: map[string]string{"btl": "self,tcp"}}} {
		job.Run(t, func(t *testing.T, w *mpi.Comm) {
			path := sharedPath(t, w)
			f := must(w.OpenFile(path, scratchMode))
			var oracle []byte
			for seed := range uint16(150) {
				r := rand.New(rand.NewPCG(uint64(seed), uint64(w.Size())))
				if r.IntN(3) == 0 { // so that reads meet the end of the file
					oracle = oracle[:r.IntN(min(len(oracle), 3000)+1)]
					ok(t, f.SetSize(int64(len(oracle))))
				}
				oracle = randomFileTrial(r, w.Size()).run(t, f, w.Rank(), seed, oracle)
				ok(t, w.Barrier())
				if !slices.Equal(must(os.ReadFile(path)), oracle) {
					t.Fatalf("seed %d: the file differs from the oracle", seed)
				}
			}
			ok(t, f.Close())
		})
	}
}
