#include <stdbool.h>
#include <stdint.h>

enum { KEPT_CHANGES = 256 };

struct change {
	uintptr_t start, end;
};

bool monitor_allowed(bool user_mode_only);
bool monitor_start(void);
bool monitor_watch(uintptr_t start, uintptr_t length);
int monitor_changes(uint64_t *seen, struct change *changes);
