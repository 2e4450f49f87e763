/* OpenSHMEM requires this header for extensions, of which gomca has none. */
#include "shmem.h"
