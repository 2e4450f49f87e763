package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/tools/cli"
	"github.com/gomca/gomca/params"
)

// This file has the flags of Open MPI's mpirun and Hydra's mpiexec that the help leaves out.

// idleSwitches and idleOptions have nothing to do here, or ask for what is always so.
// An option has an operand.
var (
	idleSwitches = strings.Fields(`allow-run-as-root v verbose q quiet p parsable parseable show-progress no-aggregate-help aggregate-help
		debug debug-daemons debug-daemons-file leave-session-attached hetero-nodes hetero-apps novm no-app-prefix disable-recovery
		get-stack-traces report-state-on-timeout
		disable-x enable-auto-cleanup enable-hostname-propagation disable-hostname-propagation hybrid-hosts pmi-port genvnone envnone`)
	idleOptions = strings.Fields(`tmpdir personality max-vm-size gpu-support memory-alloc-kinds demux topolib localhost`)
)

// settingFlags are other spellings of --mca NAME.
var settingFlags = map[string]string{
	"initial-errhandler": "mpi_initial_errhandler",
	"launch-agent":       "plm_launch_agent", "launcher": "plm", "bootstrap": "plm", "launcher-exec": "plm_rsh_agent", "bootstrap-exec": "plm_rsh_agent",
	"rmk": "ras", "iface": "btl_tcp_if_include",
}

// refusals gives, for flags that cannot be obeyed, what to do instead.
var refusals = []struct{ names, instead string }{
	{"xml xml-file", "use --tag-output, or --output dir=DIR"},
	{"xterm", "start the program as xterm -e PROGRAM, with -x DISPLAY"},
	{"stream-buffering", "start the program as stdbuf -o0 PROGRAM, or with -oL for lines"},
	{"output-from", "use --output dir=DIR:nocopy, and read that rank's file"},
	{"preload-binary s preload-files", "copy the files to each host first, as with scp or sbcast"},
	{"set-cwd-to-session-dir", "there is no session directory, so use --wdir"},
	{"unset-env", "start the program as env -u NAME PROGRAM"},
	{"prepend-env append-env", "give the whole value, with -x NAME=VALUE"},
	{"app-pmix-prefix pmix-prefix", "use -x LD_LIBRARY_PATH"},
	{"add-host add-hostfile", "list every host with --host or --hostfile"},
	{"dvm terminate report-uri report-events ompi-server nameserver", "mcarun has no server that outlasts a job or that others can call, so start each job with its own mcarun"},
	{"enable-recovery recoverable continuous disable-auto-cleanup", "use --with-ft ulfm to let a job outlive a rank"},
	{"max-restarts autorestart", "use --restarts N, which starts the whole job again"},
	{"stop-on-exec stop-in-init stop-in-app", "start the program under a debugger, as in mcarun -n 2 gdb -batch -ex run -ex bt PROGRAM"},
	{"output-proctable", "use --display-map, or mcainfo --job"},
	{"display-topo", "hwloc's lstopo shows a host's topology"},
	{"report-child-jobs-separately print-all-exitcodes", "mcarun's status and message are those of the first failure; a wrapper script can record the others"},
	{"spawn-timeout", "use --mca plm_launch_timeout, or --timeout"},
	{"pset", "MPI_APPNUM tells the programs of a job apart"},
	{"soft arch file", "choose hosts with --host or --hostfile, and the number of ranks with -n"},
	{"rankmap order-nodes", "list a host for each rank, and use --map-by seq"},
	{"enable-x", "use --mca plm_rsh_args -X"},
	{"gpus-per-proc gpu-subdevs-per-proc g", "set CUDA_VISIBLE_DEVICES or its like in a wrapper script, from OMPI_COMM_WORLD_LOCAL_RANK"},
}

// limitedOptions are accepted with the operands that say what is always so.
var limitedOptions = []struct{ name, operands, instead string }{
	{"membind", "none firsttouch", "start the program as numactl --membind NODES PROGRAM"},
	{"usize", "system", "the universe's size is the number of slots, so set those with --host"},
	{"forward-signals", "sigusr1 sigusr2 sigabrt sigalrm sigcont sigtstp usr1 usr2 abrt alrm cont tstp", "mcarun forwards SIGUSR1, SIGUSR2, SIGABRT, SIGALRM, SIGCONT and SIGTSTP"},
}

// declareForeign declares them. Call it last: it hides every flag that has no help.
func (o *options) declareForeign(fs *pflag.FlagSet, p *part) {
	for _, name := range idleSwitches {
		fs.Bool(name, false, "")
	}
	for _, name := range idleOptions {
		fs.String(name, "", "")
	}
	cli.Pair(fs, "pmixmca", "", func(string, string) {}) // mcarun's ranks use no PMIx
	for _, r := range refusals {
		cli.Refuse(fs, r.instead, strings.Fields(r.names)...)
	}
	for _, l := range limitedOptions {
		fs.Func(l.name, "", each(func(operand string) error {
			if !slices.Contains(strings.Fields(l.operands), strings.ToLower(operand)) {
				return errors.New("not supported: " + l.instead)
			}
			return nil
		}))
	}
	o.declareSettings(fs)
	o.declareEnvironment(fs, p)
	fs.Func("runtime-options", "", each(func(item string) error { return setRuntimeOption(fs, item) }))
	cli.Alias(fs, "runtime-options", "rtos")
	fs.BoolVar(&o.version, "info", o.version, "")
	fs.BoolVar(&o.displayMap, "display-devel-map", o.displayMap, "")
	fs.VisitAll(func(f *pflag.Flag) { f.Hidden = f.Hidden || f.Usage == "" })
}

func (o *options) declareSettings(fs *pflag.FlagSet) {
	set := func(name, value string) error {
		o.sources.CommandLine = append(o.sources.CommandLine, params.Setting{Name: name, Value: value})
		return nil
	}
	for flag, name := range settingFlags {
		fs.Func(flag, "", func(value string) error { return set(name, value) })
	}
	fs.BoolFunc("noprefix", "", func(string) error { return set("plm_launch_agent", "mcarun") })
	fs.BoolFunc("display-comm", "", func(string) error { return set("mca_base_report", "1") })
	cli.Alias(fs, "display-comm", "display-comm-finalize")
}

// declareEnvironment declares Hydra's flags for variables. Those with a g are for every program.
func (o *options) declareEnvironment(fs *pflag.FlagSet, p *part) {
	for name, operands := range map[string]*[]string{"genv": &o.exports, "env": &p.variables} {
		cli.Assignment(fs, name, func(name, value string) { *operands = append(*operands, name+"="+value) })
		fs.Func(name+"list", "", each(func(name string) error {
			*operands = append(*operands, name)
			return nil
		}))
	}
	fs.BoolVar(&o.exportAll, "genvall", o.exportAll, "")
	cli.Alias(fs, "genvall", "envall", "fwd-environment")
}

// hostsOwnVariables begin the entries that describe a host or a login, and so stay behind.
var hostsOwnVariables = strings.Fields(`HOSTNAME= HOST= PWD= DISPLAY= TMPDIR= XDG_RUNTIME_DIR= SSH_ SLURM SGE_ PBS_ LSB_ LOADL_ CUDA_VISIBLE_DEVICES= ` +
	params.EnvSettings + "=")

// wholeEnvironment returns the variables that -genvall or HYDRA_ENV gives the ranks of every host.
func (o *options) wholeEnvironment() []string {
	if !o.exportAll && os.Getenv("HYDRA_ENV") != "all" {
		return nil
	}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(hostsOwnVariables, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

// ignoredVariables gives, for Hydra's variables that have no effect here, what to do instead.
var ignoredVariables = []struct{ names, instead string }{
	{"HYDRA_CONFIG_FILE", "give its flags on the command line"},
	{"HYDRA_MEMBIND", "start the program as numactl --membind NODES PROGRAM"},
	{"HYDRA_USE_VALGRIND HYDRA_USE_STRACE HYDRA_USE_DDD", "put that command before the program"},
	{"MPIEXEC_PORT_RANGE MPIEXEC_PORTRANGE", "mcarun opens no port, and btl_tcp_port_min_v4 with btl_tcp_port_range_v4 chooses the ranks'"},
}

func warnOfIgnoredVariables() {
	for _, v := range ignoredVariables {
		for name := range strings.FieldsSeq(v.names) {
			if os.Getenv(name) != "" {
				say(os.Stderr, fmt.Sprintf("warning: %s has no effect: %s", name, v.instead))
			}
		}
	}
}

// runtimeOptions are the items of --runtime-options that are flags too.
var runtimeOptions = strings.Fields(`do-not-launch timeout show-progress aggregate-help get-stack-traces report-state-on-timeout fwd-environment
	recoverable continuous autorestart max-restarts spawn-timeout stop-on-exec stop-in-init stop-in-app output-proctable report-child-jobs-separately`)

func setRuntimeOption(fs *pflag.FlagSet, item string) error {
	item = strings.Replace(strings.ToLower(item), "donotlaunch", "do-not-launch", 1)
	switch name, _, _ := strings.Cut(item, "="); {
	case item == "error-nonzero-status" || item == "error-nonzero-status=true":
		return nil
	case name == "error-nonzero-status":
		return errors.New("a rank's failure always counts: end its command with || true, in a script")
	case name == "exec-agent":
		return errors.New("put that command before the program")
	case !slices.Contains(runtimeOptions, name):
		return fmt.Errorf("%q is not one of donotlaunch, timeout=TIME and fwd-environment", item)
	}
	_, err := cli.Parse(fs, []string{"--" + item})
	return err
}
