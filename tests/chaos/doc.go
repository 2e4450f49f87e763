// Package chaos runs random, checked traffic over each transport and placement,
// and kills or stops one of the job's processes at a random moment.
//
// A seed decides the job, its traffic, the fault and its moment:
//
//	go test ./tests/chaos -seed 1234 -runs 1 -v    # one run again
//	go test ./tests/chaos -seed 1234 -runs 1 -count 50    # since timing varies
//	go test ./tests/chaos -seed 0 -time 10m -v     # fresh seeds, and counts at the end
//
// In its survival mode the job outlives each kill, and replaces the dead:
//
//	go test ./tests/chaos -run Survival -survivals 1000 -timeout 0 -v
package chaos
