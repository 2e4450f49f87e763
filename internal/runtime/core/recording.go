package core

import (
	"runtime/trace"
	"time"

	"github.com/gomca/gomca/internal/runtime/inquiry"
	"github.com/gomca/gomca/internal/runtime/observe"
	"github.com/gomca/gomca/internal/runtime/record"
)

// recording is a rank's part in a profile or a trace.
type recording struct {
	recorder *record.Recorder // nil unless the launcher wants one
	accesses *Tally           // the same: to windows, and to mapped PEs
}

// reporter is a bootstrap whose launcher takes reports.
type reporter interface{ Report(report []byte) }

// prepareRecording comes before the first communicator.
func (p *Process) prepareRecording() {
	options := record.Wanted()
	if Threads(threads.Load()) != Goroutines { // Go's profilers see nothing of a C program
		options.Pprof, options.GoTrace = false, false
	}
	if options.Calls || options.GoTrace || trace.IsEnabled() {
		observe.Enable()
	}
	launcher, listens := p.launcher.Module.(reporter)
	if !listens || options == (record.Options{}) {
		return
	}
	p.recorder = record.New(record.Rank{Rank: p.Rank(), Size: p.Size(), Counters: p.counters, Send: launcher.Report}, options)
	if !options.Calls {
		return
	}
	p.accesses = p.NewTally(func(int) string { return "one-sided" })
	if options.Events > 0 {
		p.pml = p.recorder.DrawArrows(p.Engine, p.pml)
	}
}

func (p *Process) beginRecording() {
	if p.recorder != nil {
		p.recorder.Start()
	}
}

// finalizeSeries stands for Finalize among the collectives.
const finalizeSeries = 1

// finishRecording runs inside Finalize, once every rank has arrived there.
func (p *Process) finishRecording() {
	call := observe.Current()
	call.Meets(observe.Meeting{Series: finalizeSeries, Ranks: p.Size()})
	call.Report()
	p.recorder.Finish()
}

// CountAccess adds a one-sided access that no tally has seen to the profile. Call it unlocked.
func (p *Process) CountAccess(peer, bytes int) {
	if p.accesses != nil {
		p.Engine.Lock()
		p.accesses.Add(peer, bytes)
		p.Engine.Unlock()
	}
}

func (p *Process) counters() record.Counters {
	p.Engine.Lock()
	defer p.Engine.Unlock()
	c := record.Counters{Waited: p.waited(), Sent: map[int]inquiry.Traffic{}}
	for _, t := range p.tallies {
		c.Sizes.Merge(&t.sizes)
		for peer, sent := range t.sent {
			if sent.Messages > 0 {
				c.Sent[peer] = c.Sent[peer].Plus(sent)
			}
		}
	}
	return c
}

// presentCalls says where the program is. Only a recorder knows the lines of a C program.
func (p *Process) presentCalls() []inquiry.Counted[string] {
	if p.recorder != nil {
		if calls := p.recorder.Calls(); calls != nil {
			return calls
		}
	}
	return inquiry.Calls()
}

// waitStart is when a wait began, and what the engine's clock then read.
type waitStart struct {
	at     int64
	waited time.Duration
}

// beginWait reads the clocks only for a noteWait.
func (p *Process) beginWait() waitStart {
	if observe.On {
		return waitStart{observe.Now(), p.Engine.Waited()}
	}
	return waitStart{}
}

// noteWait tells the present call whose message it has waited for. It needs the lock.
func (op *operation) noteWait(since waitStart) {
	call, engine, blocked := observe.Current(), op.process.Engine, time.Duration(observe.Now()-since.at)
	if call == nil {
		return
	}
	if engine.Options().Crowded { // the engine's clock starts only after the first yield, which may take a whole time slice
		call.Polled += max(blocked-(engine.Waited()-since.waited), 0)
	}
	peer := op.Envelope.Peer
	if op.Status.Matched {
		peer = op.Status.Peer
	}
	if op.comm != nil && peer >= 0 {
		call.Waits = append(call.Waits, observe.Wait{Peer: int(peer), Sending: op.Op.Sends(), Time: blocked})
	}
}

// noteWait gives the wait to the operation that has ended it.
func (w *watch) noteWait(since waitStart) {
	var only *operation
	for _, op := range w.watched {
		if !op.Completion.Done() {
			continue
		}
		if only != nil {
			return
		}
		only = op
	}
	if only != nil {
		only.noteWait(since)
	}
}
