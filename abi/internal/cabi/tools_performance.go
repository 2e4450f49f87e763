package cabi

import (
	"slices"
	"time"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/mca"
)

// The performance variables are the statistics. A gauge is read as it stands. The handle of a
// counter or a timer begins at 0, and adds up what happens while it is started.

// performance has the statistics that have been seen, with their latest values. A new one
// goes at the end, so that an index keeps its meaning. It needs the lock of tools.
var performance []mca.Statistic

// statisticLevel is the verbosity of each, as a parameter's level.
const statisticLevel = 4

var performanceClasses = map[mca.StatKind]int32{
	mca.StatCounter: mpiTPvarClassCounter, mca.StatGauge: mpiTPvarClassLevel, mca.StatNanoseconds: mpiTPvarClassTimer,
}

func performanceIndex(name string) int {
	return slices.IndexFunc(performance, func(s mca.Statistic) bool { return s.Name == name })
}

// refreshPerformance reads every statistic. There are none before the process has started.
func refreshPerformance() {
	p := running.Load()
	if p == nil {
		return
	}
	for _, s := range p.Statistics() {
		if i := performanceIndex(s.Name); i >= 0 {
			performance[i].Value = s.Value
		} else {
			performance = append(performance, s)
		}
	}
}

func performanceAt(index int) (mca.Statistic, error) {
	if index >= len(performance) {
		refreshPerformance()
	}
	if err := checkIndex("performance variable", index, len(performance)); err != nil {
		return mca.Statistic{}, err
	}
	return performance[index], nil
}

func pvarGetNum(n *int32) error {
	refreshPerformance()
	*n = int32(len(performance))
	return nil
}

func pvarGetIndex(name string, class int, out *int32) error {
	refreshPerformance()
	i := performanceIndex(name)
	if i < 0 || int(performanceClasses[performance[i].Kind]) != class {
		return noSuchName("performance variable of that class called", name)
	}
	*out = int32(i)
	return nil
}

func pvarGetInfo(index int, a about, class, readOnly, continuous, atomic *int32) error {
	s, err := performanceAt(index)
	if err != nil {
		return err
	}
	var datatype handle = mpiUnsignedLongLong
	if s.Kind == mca.StatNanoseconds {
		datatype = mpiDouble
	}
	a.tell(s.Name, s.Help, statisticLevel, datatype, 0)
	gauge := s.Kind == mca.StatGauge
	tell(class, performanceClasses[s.Kind])
	tell(readOnly, truth(gauge))
	tell(continuous, truth(gauge))
	tell(atomic, truth(!gauge))
	return nil
}

// toolSession holds the handles of performance variables.
type toolSession map[address]*meter

// meter is one of those handles.
type meter struct {
	index   int
	started bool
	total   uint64
	seen    uint64 // the statistic's value when total was last brought up to date
}

func (m *meter) kind() mca.StatKind { return performance[m.index].Kind }

// update follows refreshPerformance.
func (m *meter) update() {
	now := performance[m.index].Value
	switch {
	case m.kind() == mca.StatGauge:
		m.total = now
	case m.started && now > m.seen: // it falls when a session follows MPI_Finalize
		m.total += now - m.seen
	}
	m.seen = now
}

func (m *meter) store(buf address) {
	if m.kind() == mca.StatNanoseconds {
		*at[float64](uintptr(buf)) = time.Duration(m.total).Seconds()
	} else {
		*at[uint64](uintptr(buf)) = m.total
	}
}

func (m *meter) load(buf address) {
	if m.kind() == mca.StatNanoseconds {
		m.total = uint64(*at[float64](uintptr(buf)) * float64(time.Second))
	} else {
		m.total = *at[uint64](uintptr(buf))
	}
}

func toolSessionOf(h address) (toolSession, error) {
	return findToolHandle(tools.sessions, h, errclass.ToolInvalidSession)
}

func pvarSessionCreate(out address) error {
	h, err := newToolHandle(out)
	if err == nil {
		tools.sessions[h] = toolSession{}
	}
	return err
}

func pvarSessionFree(ref address) error {
	return freeToolHandle(tools.sessions, ref, errclass.ToolInvalidSession)
}

func pvarHandleAlloc(session address, index int, out address, count *int32) error {
	meters, err := toolSessionOf(session)
	if err != nil {
		return err
	}
	if _, err := performanceAt(index); err != nil {
		return err
	}
	h, err := newToolHandle(out)
	if err != nil {
		return err
	}
	meters[h] = &meter{index: index}
	tell(count, 1)
	return nil
}

func pvarHandleFree(session, ref address) error {
	meters, err := toolSessionOf(session)
	if err != nil {
		return err
	}
	return freeToolHandle(meters, ref, errclass.ToolInvalidHandle)
}

// currentMeter returns one that is up to date.
func currentMeter(session, h address) (*meter, error) {
	meters, err := toolSessionOf(session)
	if err != nil {
		return nil, err
	}
	m, err := findToolHandle(meters, h, errclass.ToolInvalidHandle)
	if err != nil {
		return nil, err
	}
	refreshPerformance()
	m.update()
	return m, nil
}

// changeMeter changes a counter or a timer. A gauge gives an error of the class refusal.
func changeMeter(session, h address, refusal errclass.Code, change func(*meter)) error {
	m, err := currentMeter(session, h)
	if err != nil {
		return err
	}
	if m.kind() == mca.StatGauge {
		return refusal.Errorf("%s can only be read", performance[m.index].Name)
	}
	change(m)
	return nil
}

// changeMeters also takes MPI_T_PVAR_ALL_HANDLES, which passes over the gauges.
func changeMeters(session, h address, refusal errclass.Code, change func(*meter)) error {
	if h != mpiTPvarAllHandles {
		return changeMeter(session, h, refusal, change)
	}
	meters, err := toolSessionOf(session)
	refreshPerformance()
	for _, m := range meters {
		m.update()
		change(m) // the next update undoes it for a gauge
	}
	return err
}

func pvarSetStarted(started bool, session, h address) error {
	return changeMeters(session, h, errclass.ToolNoStartStop, func(m *meter) { m.started = started })
}

func pvarReset(session, h address) error {
	return changeMeters(session, h, errclass.ToolNoWrite, func(m *meter) { m.total = 0 })
}

func pvarRead(session, h, buf address) error {
	if buf.null() {
		return nullArgument("buf")
	}
	m, err := currentMeter(session, h)
	if err == nil {
		m.store(buf)
	}
	return err
}

func pvarReadReset(session, h, buf address) error {
	if buf.null() {
		return nullArgument("buf")
	}
	return changeMeter(session, h, errclass.ToolNoWrite, func(m *meter) {
		m.store(buf)
		m.total = 0
	})
}

func pvarWrite(session, h, buf address) error {
	if buf.null() {
		return nullArgument("buf")
	}
	return changeMeter(session, h, errclass.ToolNoWrite, func(m *meter) { m.load(buf) })
}
