package device

const callsC = true

// callC calls a C function on the current stack, which must be a C thread's.
func callC(function, a, b, c, d, e, f uintptr) int32
