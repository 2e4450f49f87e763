// Lets the layer of another ABI or language stand between the core and a callback.
#pragma once

#include <stdint.h>

// An adapter calls the program's function in that function's own terms. It gets the six
// words that the core would have passed, of which the callback's type uses the first.
typedef int gomca_adapter(uintptr_t function, const uintptr_t *arguments);

// gomca_adapt returns a word to give the core in place of the function. It keeps no
// memory, so there is nothing to free. A null function stays null, and one that has
// been adapted stays as it is.
uintptr_t gomca_adapt(gomca_adapter *adapter, uintptr_t function);

// gomca_invoke runs a callback, adapted or not.
int gomca_invoke(uintptr_t callback, const uintptr_t *arguments);
