package core

import (
	"encoding/binary"
	"os"
	"runtime"
)

// Panicking reports whether its caller runs, at any depth, in a deferred function
// of a panic that goes on afterwards. A call that waits for other ranks, and is
// often deferred, then does nothing: they may be waiting for this rank, whose panic
// would never be printed.
func Panicking() bool {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	var callee runtime.Frame
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if frame.Function == "runtime.gopanic" && !callsRecover(callee.Entry) {
			return true
		}
		callee = frame
	}
	return false
}

// callsRecover reads the code of the function that begins at entry. A panic stays
// on the stack until the function that has recovered it returns, and the runtime
// tells only that function whether it has.
func callsRecover(entry uintptr) bool {
	end := entry
	for f := runtime.FuncForPC(end); f != nil && f.Entry() == entry; f = runtime.FuncForPC(end) {
		end++
	}
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return false
	}
	defer memory.Close()
	code := make([]byte, end-entry)
	if _, err := memory.ReadAt(code, int64(entry)); err != nil {
		return false
	}
	for i := range code {
		target := callTarget(code[i:], entry+uintptr(i))
		if f := runtime.FuncForPC(target); f != nil && f.Entry() == target && f.Name() == "runtime.gorecover" {
			return true
		}
	}
	return false
}

// callTarget returns what the code at pc calls, if it is a direct call, or else 0.
func callTarget(code []byte, pc uintptr) uintptr {
	switch {
	case runtime.GOARCH == "amd64" && len(code) >= 5 && code[0] == 0xe8:
		return pc + 5 + uintptr(int32(binary.LittleEndian.Uint32(code[1:])))
	case runtime.GOARCH == "arm64" && len(code) >= 4 && pc%4 == 0 && code[3]>>2 == 0b100101:
		return pc + uintptr(int32(binary.LittleEndian.Uint32(code)<<6)>>4)
	}
	return 0
}
