package params_test

import (
	"fmt"

	"github.com/gomca/gomca/params"
)

func Example() {
	eagerLimit := params.Size("eager_limit", 4<<10, "Largest message sent without waiting.", params.Range(64, 1<<20))

	values := params.Of("btl_sm_eager_limit", "16k").Scope("btl_sm")
	fmt.Println(eagerLimit.Get(values), "from the", eagerLimit.Origin(values))
	// Output: 16384 from the command line
}
