package cabi

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/gomca/gomca/internal/objects/base"
	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/mca/bootstrap"
)

// spawning is the root's arguments of a spawn.
type spawning struct {
	request bootstrap.Spawn
	fault   error
	counts  []spawnCount // by command
}

// spawnCount is how many ranks of a command were asked for, and how many of those the key soft leaves.
type spawnCount struct{ Asked, Started int }

func commSpawn(command, argv address, maxprocs int, hints handle, root int, c *communicator, out *handle, codes list) error {
	var s spawning
	if c.Rank() == root {
		s.fault = s.add(command, argv, maxprocs, hints)
	}
	return s.run(c, root, out, codes)
}

func commSpawnMultiple(count int, commands, argvs address, maxprocs list, hints handleList, root int, c *communicator, out *handle, codes list) error {
	var s spawning
	if c.Rank() == root {
		s.fault = s.addAll(count, commands, argvs, maxprocs, hints)
	}
	return s.run(c, root, out, codes)
}

func (s *spawning) addAll(count int, commands, argvs address, maxprocs list, hints handleList) error {
	if count < 1 {
		return badArgument("count is %d", count)
	}
	programs, programsErr := checked[address](commands, count)
	infos, infosErr := hints.first(count)
	err := cmp.Or(programsErr, infosErr, maxprocs.check(count))
	for i := 0; i < count && err == nil; i++ {
		var argv address
		if !argvs.null() {
			argv = array[address](argvs, count)[i]
		}
		err = s.add(programs[i], argv, maxprocs.get(i), infos[i])
	}
	return err
}

func (s *spawning) add(program, argv address, maxprocs int, given handle) error {
	hints, err := hintsOf(given)
	switch {
	case err != nil:
		return err
	case program.null():
		return nullArgument("command")
	case maxprocs < 1:
		return badArgument("maxprocs is %d", maxprocs)
	}
	hint := func(keys ...string) (value string) {
		for _, key := range keys {
			set, _ := hints.Get(key)
			value = cmp.Or(value, strings.TrimSpace(set))
		}
		return value
	}
	command := bootstrap.Command{
		Argv:     append([]string{findOnPath(program.string(), hint("path"))}, words(argv)...),
		Dir:      absolute(hint("wdir")),
		Hosts:    hint("host", "add-host"),
		Hostfile: absolute(hint("hostfile", "add-hostfile")),
		AddHosts: hint("host", "hostfile") == "",
	}
	command.Ranks, err = softCount(hint("soft"), maxprocs)
	if err != nil {
		return err
	}
	command.Env, err = environmentOf(hint("env"))
	if err != nil {
		return err
	}
	s.request.MapBy = cmp.Or(s.request.MapBy, hint("map_by"))
	s.request.BindTo = cmp.Or(s.request.BindTo, hint("bind_to"))
	s.counts = append(s.counts, spawnCount{maxprocs, command.Ranks})
	if command.Ranks > 0 {
		s.request.Commands = append(s.request.Commands, command)
	}
	return nil
}

// words reads a list of strings that a null pointer ends, or none.
func words(argv address) (all []string) {
	for n := 1; !argv.null() && array[address](argv, n)[n-1] != 0; n++ {
		all = append(all, array[address](argv, n)[n-1].string())
	}
	return all
}

// absolute takes a path from the caller's working directory, which is not the launcher's.
func absolute(path string) string {
	if dir, err := os.Getwd(); err == nil && path != "" && !filepath.IsAbs(path) {
		return filepath.Join(dir, path)
	}
	return path
}

// findOnPath looks in the directories of the key path. The launcher looks for what is not there.
func findOnPath(program, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(absolute(filepath.Join(dir, program))); err == nil && !filepath.IsAbs(program) {
			return found
		}
	}
	return program
}

// environmentOf reads the key env, which has a NAME=value on each line.
func environmentOf(text string) (env []string, err error) {
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if line == "" {
			continue
		}
		if strings.IndexByte(line, '=') < 1 {
			return nil, errclass.InfoValue.Errorf("invalid value of the key env: %.40q is not NAME=value", line)
		}
		env = append(env, line)
	}
	return env, nil
}

// softCount is the largest number up to most that the key soft allows. That is a list
// of triplets first:last:step, of which the last parts may be left out.
func softCount(soft string, most int) (int, error) {
	if soft == "" {
		return most, nil
	}
	best := -1
	for triplet := range strings.SplitSeq(soft, ",") {
		first, last, step, ok := parseTriplet(triplet)
		if !ok {
			return 0, errclass.InfoValue.Errorf("invalid value of the key soft: %.40q is none of N, FIRST:LAST and FIRST:LAST:STEP", triplet)
		}
		if step < 0 {
			first, last, step = first+(last-first)/step*step, first, -step
		}
		last = min(last, most)
		if first <= last {
			best = max(best, first+(last-first)/step*step)
		}
	}
	if best < 0 {
		return 0, errclass.Spawn.Errorf("cannot spawn: the key soft, %.40q, allows no number from 0 to maxprocs, %d", soft, most)
	}
	return best, nil
}

func parseTriplet(text string) (first, last, step int, ok bool) {
	var numbers []int
	for part := range strings.SplitSeq(text, ":") {
		n, err := strconv.ParseInt(strings.TrimSpace(part), 10, 32)
		if err != nil {
			return 0, 0, 0, false
		}
		numbers = append(numbers, int(n))
	}
	switch len(numbers) {
	case 1:
		return numbers[0], numbers[0], 1, true
	case 2:
		return numbers[0], numbers[1], 1, true
	}
	first, last, step = numbers[0], numbers[1], numbers[2]
	return first, last, step, len(numbers) == 3 && (step > 0 && first <= last || step < 0 && first >= last)
}

// run tells the other ranks the counts, which they need for the codes.
func (s *spawning) run(c *communicator, root int, out *handle, codes list) error {
	note, _ := json.Marshal(s.counts) // numbers cannot fail
	inter, note, err := c.Spawn(root, s.request, s.fault, note)
	if err == nil {
		err = json.Unmarshal(note, &s.counts)
	}
	if !codes.at.null() {
		s.storeCodes(array[int32](codes.at, s.asked()), err == nil)
	}
	return c.yields(out)(inter, err)
}

func (s *spawning) asked() (ranks int) {
	for _, count := range s.counts {
		ranks += count.Asked
	}
	return ranks
}

func (s *spawning) storeCodes(codes []int32, spawned bool) {
	for _, count := range s.counts {
		for i := range count.Asked {
			codes[i] = mpiErrSpawn
			if spawned && i < count.Started {
				codes[i] = mpiSuccess
			}
		}
		codes = codes[count.Asked:]
	}
}

// parent is the handle that MPI_Comm_get_parent has given.
var parent struct {
	sync.Mutex
	inner  *comm.Comm
	handle handle
}

func commGetParent(out *handle) error {
	p, err := process()
	if err != nil {
		return err
	}
	parent.Lock()
	defer parent.Unlock()
	inner := comm.Parent(p)
	if inner == nil {
		*out = mpiCommNull
		return nil
	}
	if parent.inner != inner {
		c := &communicator{object: base.New(base.Comm, "MPI_COMM_PARENT", nil)}
		parent.inner, parent.handle = inner, publish(&comms, c)
		c.become(inner)
	}
	*out = parent.handle
	return nil
}

func commDisconnect(ref *handle) error { return endComm(ref, (*comm.Comm).Disconnect) }
