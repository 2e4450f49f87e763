// Package observe tests the tools that show what a job does: profiles, traces and mcainfo --job.
package observe
