package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gomca/gomca/internal/cpus"
	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/cluster"
)

// These tests run what job scripts for Open MPI and MPICH hold.

func testSchedulersOverSSH(t *testing.T, c *cluster.Cluster) {
	pbs := []string{"PBS_NODEFILE=" + file(t, "nodes", "node2\nnode2\nnode3\nnode3\n"), "PBS_JOBID=1.head", "PBS_ENVIRONMENT=PBS_BATCH"}
	wantLines(t, on(c, with(probes(t, "-np 4", exchange...), pbs...)), spread(2, 2, 3, 3)...)

	// This qrsh takes the real one's options, and marks what it starts.
	qrsh := file(t, "bin/lx-amd64/qrsh", "#!/bin/sh\n[ \"$1 $2\" = '-inherit -V' ] && exec ssh -F "+c.SSHConfig()+` "$3" "BY=qrsh $4"`+"\n")
	gridEngine := []string{
		"PE_HOSTFILE=" + file(t, "nodes", "node2 2 all.q UNDEFINED\nnode3 2 all.q UNDEFINED\n"),
		"JOB_ID=1", "NSLOTS=4", "SGE_ROOT=" + filepath.Join(qrsh, "../../.."), "ARC=lx-amd64",
	}
	job := on(c, with(script(t, "-np 4", "echo $PMI_RANK $(hostname) $BY"), gridEngine...))
	wantLines(t, job, "0 node2 qrsh", "1 node2 qrsh", "2 node3 qrsh", "3 node3 qrsh")

	// Other hosts bind as the head tells them, and all get the input.
	first := cpus.Split(cpus.Allowed(), cpus.Core)[0]
	ranks := file(t, "ranks", "rank 0=node3 slot=0\nrank 1=node2 slot=0\n")
	job = on(c, with(script(t, "--stdin all -genvall --rankfile "+ranks, "echo $(hostname) $(cat) $OWN $(grep Cpus_allowed_list /proc/self/status | cut -f2)"), "OWN=own"))
	job.Stdin = strings.NewReader("input")
	wantLines(t, job, fmt.Sprint("node2 input own ", first), fmt.Sprint("node3 input own ", first))
}

func TestSettingsFromRecipes(t *testing.T) {
	recipe := []string{
		"OMPI_MCA_plm=isolated", "OMPI_MCA_rmaps_base_oversubscribe=yes", "OMPI_MCA_btl_vader_single_copy_mechanism=none",
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_btl_base_warn_component_unused=0", "OMPI_MCA_opal_cuda_support=false",
		"OMPI_MCA_mtl=^ofi", "OMPI_MCA_osc=sm,pt2pt", "OMPI_MCA_coll=^tuned,hcoll", "OMPI_MCA_io=romio321", "OMPI_MCA_hwloc_base_binding_policy=",
		"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe", "PRTE_MCA_oob_tcp_if_include=lo", "HYDRA_LAUNCHER=fork",
	}
	wantLines(t, with(probes(t, "-n 3", talk...), recipe...), places(3)...)
	forAnother := []string{"OMPI_MCA_plm=alps", "OMPI_MCA_orte_set_default_slots=cores", "OMPI_MCA_hwloc_base_binding_policy=dist"}
	wantLines(t, with(under(t, "", talk...), append(recipe, forAnother...)...), places(1)...)
	wantFault(t, with(mcarun(t, "-n 99 true"), "PRTE_MCA_rmaps_default_mapping_policy=:nooversubscribe").Run(t), 1, "do not fit")
}

func TestHorovodsCommandLine(t *testing.T) {
	mpirun := filepath.Join(t.TempDir(), "mpirun")
	if err := os.Symlink(jobtest.Mcarun(t), mpirun); err != nil {
		t.Fatal(err)
	}
	if version := jobtest.Run(t, mpirun, "--version").Succeeded(t); !strings.HasPrefix(version, "mpirun (gomca) ") || !strings.Contains(version, "compatible with Open MPI") {
		t.Errorf("got %q", version)
	}
	flags := "--allow-run-as-root --tag-output -np 1 -H localhost:1 -bind-to none -map-by slot -mca pml ob1 -mca btl ^openib " +
		"-mca plm_rsh_no_tree_spawn true -mca plm_rsh_num_concurrent 1 -mca btl_tcp_if_include lo -x PATH echo hi"
	wantLines(t, jobtest.Job{Argv: append([]string{mpirun}, strings.Fields(flags)...)}, "[1,0]<stdout>: hi")
}

func TestOrdinaryFlags(t *testing.T) {
	t.Parallel()
	dir := filepath.Dir(file(t, "echo", "#!/bin/sh\necho ours\n"))
	for flags, want := range map[string][]string{
		"-n 1 --path /no/such:" + dir: {"ours"},
		"-n 0":                        slices.Repeat([]string{"hi"}, cpus.Available()),
		"-H localhost:2 -n 1 --display allocation": {"localhost: slots=2 max_slots=0", "hi"},
		"-n 2 --output rank":                       {"[0]<stdout>: hi", "[1]<stdout>: hi"},
		"-n 1 --output TAG-DET:raw":                {"[1,0][" + hostname() + "]<stdout>: hi"},
		"-n 2 -l":                                  {"[0] hi", "[1] hi"},
		"-n 1 -prepend-pattern %r%%%h:":            {"0%" + hostname() + ":hi"},
		"-n 1 --bind-to none --runtime-options donotlaunch,timeout=9":                                             {hostname() + ": ranks 0: echo hi"},
		"-NP 1 -v -q --prtemca plm_ssh_agent false --pmixmca gds hash --tmpdir /tmp -launcher fork -membind none": {"hi"},
	} {
		wantLines(t, mcarun(t, flags, "echo", "hi"), want...)
	}
	wantLines(t, mcarun(t, "-genv A 1 -env B=2 -n 1 sh -c", "echo $A,$B,$OMPI_NUM_APP_CTX", ":", "-n", "1", "sh", "-c", "echo $A,$B"), "1,2,2", "1,")
	wantLines(t, with(mcarun(t, "-n 1 printenv OMPI_MCA_btl_tcp_if_include"), "HYDRA_IFACE=lo"), "lo")
	if r := with(mcarun(t, "-n 1 true"), "HYDRA_MEMBIND=bind:0").Run(t); r.Status != 0 || !strings.Contains(r.Stderr, "HYDRA_MEMBIND has no effect") {
		t.Error(r)
	}

	flags := fmt.Sprintf("-n 2 --report-pid %[1]s/pid --output file=%[1]s/100%%:nocopy -errfile-pattern %[1]s/errors", dir)
	wantLines(t, script(t, flags, "echo $PPID; echo error >&2"), "")
	wantLines(t, jobtest.Job{Argv: []string{"sh", "-c", "cmp pid 100%.1.0.out && cmp pid 100%.1.1.out && cat errors"}, Dir: dir}, "error", "error")
}

// The lists are of the option tables of Open MPI 5.0.11 and of MPICH 5's Hydra.
func TestEveryFlagOfOtherLaunchersIsKnown(t *testing.T) {
	const flags = `version V verbose v parseable parsable p report-pid report-uri personality dvm prtemca pmixmca omca gomca tune launch-agent max-vm-size
		debug-daemons debug-daemons-file leave-session-attached tmpdir prefix noprefix forward-signals allow-run-as-root report-child-jobs-separately
		hetero-nodes xterm stop-on-exec stop-in-init stop-in-app timeout report-state-on-timeout get-stack-traces spawn-timeout no-aggregate-help np n c N
		app output stdin preload-files preload-binary s x set-env prepend-env append-env unset-env wdir wd path show-progress pset hostfile machinefile
		default-hostfile host H fwd-environment memory-alloc-kinds gpu-support app-pmix-prefix no-app-prefix mapby map-by rankby rank-by bindto bind-to display
		do-not-launch rtos runtime-options enable-recovery max-restarts disable-recovery continuous initial-errhandler display-comm display-comm-finalize
		soft arch file mca gmca xml tag-output timestamp-output output-directory output-filename merge-stderr-to-stdout display-devel-map display-topo
		report-bindings display-map display-allocation nolocal oversubscribe nooversubscribe use-hwthread-cpus cpu-set cpu-list bind-to-core bynode bycore
		byslot cpus-per-proc cpus-per-rank npernode pernode npersocket ppr amca am rankfile output-proctable debug stream-buffering

		genv genvlist genvnone genvall f machine machines machinelist hosts hostlist rankmap ppn output-from prepend-rank l prepend-pattern outfile-pattern
		errfile-pattern outfile errfile configfile env envlist envnone envall launcher launcher-exec bootstrap bootstrap-exec enable-x disable-x rmk topolib
		binding membind demux disable-auto-cleanup disable-hostname-propagation enable-auto-cleanup enable-hostname-propagation g gpus-per-proc
		gpu-subdevs-per-proc hybrid-hosts iface info localhost nameserver order-nodes pmi-port print-all-exitcodes skip-launch-node usize`
	var known []string
	new(options).flags(&part{}).VisitAll(func(f *pflag.Flag) {
		known = slices.Concat(known, []string{f.Name, f.Shorthand}, f.Annotations["aliases"])
	})
	for flag := range strings.FieldsSeq(flags) {
		if !slices.Contains(known, flag) {
			t.Errorf("--%s is unknown", flag)
		}
	}
	for line, instead := range map[string]string{
		"--xterm 0": "xterm -e", "-s": "scp", "-membind bind:0": "numactl", "--output xml": "tag", "--forward-signals SIGWINCH": "SIGUSR1",
		"--runtime-options error-nonzero-status=false": "|| true", "--rtos stop-on-exec": "gdb", "-prepend-pattern %t": "%r for the rank",
	} {
		if err := new(options).parse(append(strings.Fields(line), "true")); err == nil || !strings.Contains(err.Error(), instead) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestApplicationFile(t *testing.T) {
	t.Parallel()
	const clean = "# two programs\n-np 1 -x A=1 sh -c 'echo \"$A$B # $0\"' first // and more\n\n-n 2 --wdir / pwd # here\n"
	for _, text := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, " ", "\u00a0"),
		strings.NewReplacer("-np", "-NP", "wdir", "WDIR").Replace(clean), strings.Replace(clean, "// and more", ":", 1),
	} {
		wantLines(t, mcarun(t, "-x B=2 --app", file(t, "app", text)), "12 # first", "/", "/")
	}
	for line, cause := range map[string]string{
		"-np two true": "whole number", "-np 1": "no program", "--no-such true": "unknown flag", "-n 1 echo 'open": "close every quote",
		"-n 1 echo > out": "inside quotes", "--app other": "cannot name another", "-n 1 -H -x true": "not a host name", "--map-by rack -n 1 true": "ppr:N:node",
		"true": "needs -n",
	} {
		path := file(t, "app", "-n 1 true\r\n\r\n"+line+"\r\n")
		wantFault(t, mcarun(t, "--app", path).Run(t), 1, path+":3: ", cause)
	}
	wantFault(t, mcarun(t, "--app", file(t, "app", "# empty")).Run(t), 1, "names no program")
	wantFault(t, mcarun(t, "--app", file(t, "app", clean), "true").Run(t), 1, "cannot follow")
}

func TestInputForAllRanks(t *testing.T) {
	step, open := gate(t)
	const size = 1 << 20 // more than a pipe holds, for a rank that never reads
	job := script(t, "-n 3 --stdin all", "if [ $PMI_RANK = 0 ]; then exec "+probe(t)+" "+step+"; else wc -c; fi")
	job.Stdin = strings.NewReader(strings.Repeat("x", size))
	running := job.Start(t)
	running.Await(fmt.Sprintln(size), 2)
	open()
	running.Wait().Succeeded(t)
}

func TestBindingsAreRealOrRefused(t *testing.T) {
	t.Parallel()
	cores := cpus.Split(cpus.Allowed(), cpus.Core)
	last := len(cores) - 1
	const show = "grep Cpus_allowed_list /proc/self/status | cut -f2"
	for flags, want := range map[string]cpus.Set{
		"-n 1 --map-by socket --bind-to core":                                  cores[0],
		fmt.Sprint("-n 1 --map-by slot:PE=", len(cores)):                       cpus.Allowed(),
		fmt.Sprint("--cpu-list ", last):                                        cores[last],
		"--rankfile " + file(t, "ranks", fmt.Sprint("rank 0=+n0 slot=", last)): cores[last],
	} {
		wantLines(t, script(t, flags, show), want.String())
		wantLines(t, mcarun(t, "--dry-run "+flags, "x"), hostname()+": ranks 0: x", fmt.Sprintf("[%s] rank 0 is bound to CPUs %v", hostname(), want))
	}
	slots := min(len(cores), cpus.Available())
	wantLines(t, mcarun(t, "--cpus-per-rank 1 --bind-to none echo hi"), slices.Repeat([]string{"hi"}, slots)...)
	tooMany := fmt.Sprint("-n 1 --map-by slot:PE=", len(cpus.Allowed())+1)
	wantFault(t, mcarun(t, tooMany, "true").Run(t), 1, "cannot bind a rank")
	wantFault(t, mcarun(t, "--dry-run -H a.invalid "+tooMany, "true").Run(t), 1, "cannot bind a rank", "hwloc_use_topo_file")

	topology := file(t, "machine.xml", `<topology><object type="PU" cpuset="0x1,0x0"/><object type="PU" cpuset="0x2,0x0"/></topology>`)
	out := mcarun(t, "--dry-run -H a.invalid:* --mca hwloc_use_topo_file", topology, "x").Run(t).Succeeded(t)
	if !strings.Contains(out, "[a.invalid] rank 1 is bound to CPUs 33\n") {
		t.Errorf("got %s", out)
	}
}
