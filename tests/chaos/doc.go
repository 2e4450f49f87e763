// Package chaos runs random, checked traffic over each transport and placement,
// and kills or stops one of the job's processes at a random moment.
//
// A seed decides the job, its traffic, the fault and its moment:
//
//	go test ./tests/chaos -seed 1234 -runs 1 -v    # one run again
//	go test ./tests/chaos -seed 1234 -runs 1 -count 50    # since timing varies
//	go test ./tests/chaos -seed 0 -time 10m -v     # fresh seeds, and counts at the end
package chaos
