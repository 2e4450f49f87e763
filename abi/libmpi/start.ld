/* Takes Go's constructor out of those that run at load. guest.c calls it at the first use. */
SECTIONS { .go_start : ALIGN(8) { HIDDEN(gomca_go_start = .); KEEP(*go.o(.init_array)) } } INSERT BEFORE .init_array;
