package core

import "testing"

func TestPanickingTellsARecoveredPanicFromOneThatGoesOn(t *testing.T) {
	var plain, goesOn, nested, recovered, afterwards bool
	deeper := func(answer *bool) { *answer = Panicking() }
	func() {
		defer func() { afterwards = Panicking() }()
		defer func() {
			if recover() != nil {
				deeper(&recovered)
			}
		}()
		defer func() { deeper(&nested) }()
		defer deeper(&goesOn)
		plain = Panicking()
		panic("the mesh is empty")
	}()
	if plain || !goesOn || !nested || recovered || afterwards {
		t.Errorf("before the panic %v, deferred %v, nested %v, recovered %v, afterwards %v", plain, goesOn, nested, recovered, afterwards)
	}
}
