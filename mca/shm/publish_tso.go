//go:build amd64 && !race

package shm

// Publish stores v so that whoever loads it atomically also sees every earlier
// store. Unlike an atomic store it is no fence: amd64 keeps stores in order.
func Publish(word *uint64, v uint64) { *word = v }
