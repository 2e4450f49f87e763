package main

import (
	"strings"
	"testing"
)

func TestOpenMPIsParameterFiles(t *testing.T) {
	s := newSite(t)
	s.env = append(s.env, "HOME="+s.prefix+"/home", "OMPI_MCA_btl_tcp_if_include=lo")
	site := s.write("etc/openmpi-mca-params.conf", "btl_sm_eager_limit = 2k\nbtl = ^tcp\n")
	user := s.write("home/.openmpi/mca-params.conf", "btl=self,tcp,openib\nrmaps_default_mapping_policy = :oversubscribe\nno_such_thing = 1\n"+
		"mca_base_component_path = /usr/lib/openmpi\nplm_rsh_args = -o\u00a0BatchMode=yes\nbtl_vader_single_copy_mechanism = none\n")
	s.prints("mcarun -n 3 hello", "rank 2")
	s.prints("mcarun --dry-run -H a.invalid hello", "ssh -o BatchMode=yes -T")
	s.prints("mcainfo --changed", `"btl" (current value: "self,tcp,openib", data source: file (`+user+":1)", site+":1)", user+" (read)",
		`"pml_ob1_single_copy" (current value: "never", data source: file (`+user+":6)", `No effect in gomca: no_such_thing = "1"`)
	s.prints("mcainfo", "MCA btl: probe")
	s.prints("mcainfo --explain", "btl/tcp: selected", "btl/sm: lost: excluded")

	s.write(siteFile, "btl = self,sm")
	s.prints("mcainfo --explain", "btl/sm: selected")

	// Open MPI passes over these, so they stop no job.
	s.write("home/.openmpi/mca-params.conf", "this is no setting\nbtl_sm_eager_limit = 1g\n")
	s.reports("mcarun -n 2 hello", user+":1: expected", `"1g" for btl_sm_eager_limit`, "the default is used")
	s.prints("mcarun -n 2 --mca mca_base_param_files none hello", "rank 1")
}

func TestExplainRefusesWhatMcarunWould(t *testing.T) {
	s := newSite(t)
	s.env = append(s.env, "OMPI_MCA_btl_tcp_if_include=lo")
	s.write("hosts", "a.invalid slots=2\nb.invalid slots=2\n")
	s.prints("mcainfo --explain --hostfile hosts --map-by node", "a.invalid: ranks 0,2", "btl/sm: selected", "btl/tcp: selected")
	s.run("mcainfo --explain --hostfile hosts --mca btl self,sm").Failed(t, "cannot reach", "other host")

	s.write("bad", "a slots=two\n")
	for _, line := range []string{
		"COMMAND --hostfile bad", "COMMAND --hostfile hosts -H c", "COMMAND -n 1 --map-by slot:PE=9999", "COMMAND -H a -n 2 --nooversubscribe",
		"COMMAND --mca rmaps_base_mapping_policy rack", "COMMAND --mca plm_rsh_args 'a;b'", "COMMAND --mca plm_default_hostfile missing",
		"PBS_NODEFILE=bad COMMAND", "MPIEXEC_TIMEOUT=soon COMMAND", "HYDRA_BINDING=gpu COMMAND",
	} {
		job := s.run(strings.Replace(line, "COMMAND", "mcarun", 1) + " true")
		job.Failed(t)
		s.run(strings.Replace(line, "COMMAND", "mcainfo --explain", 1)).Failed(t, strings.TrimPrefix(job.Stderr, "mcarun: "))
	}
}
