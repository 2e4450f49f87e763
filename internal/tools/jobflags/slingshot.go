package jobflags

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// sharedNetwork returns the --network under which a job's steps can reach each other over
// Slingshot, or "". Slurm keeps them apart otherwise, and refuses a step that asks
// for what the site has not allowed.
func sharedNetwork() string {
	if os.Getenv("SLURM_JOB_NUM_NODES") == "1" {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	config, _ := exec.CommandContext(ctx, "scontrol", "show", "config").Output() // if this fails, srun says why
	return networkFor(string(config), os.Getenv("SLURM_NETWORK"))
}

func networkFor(config, usual string) string {
	line := regexp.MustCompile(`(?m)^SwitchParameters\s*=\s*(.*)`).FindStringSubmatch(config)
	if line == nil {
		return ""
	}
	allowed := strings.Split(strings.ToLower(strings.TrimSpace(line[1])), ",")
	wanted := []string{"single_node_vni", "job_vni"}
	for _, name := range wanted {
		if !slices.ContainsFunc(allowed, func(s string) bool { return s == name || s == name+"=all" || s == name+"=user" }) {
			return ""
		}
	}
	if usual != "" {
		wanted = append(wanted, usual)
	}
	return strings.Join(wanted, ",")
}
