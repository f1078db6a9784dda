/*
 * A plugin's tenon_host. Its functions share one upcall, since a stub for each would be most of the cost of a load. They
 * also work when the JVM has gone, and the table lasts as long as the plugin's code. HostTable.java knows the layout.
 */
#include <stdint.h>

enum { SLOTS = 64, ERROR_SLOT = 1 };

#define WORDS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f

struct table {
    intptr_t (*upcall)(intptr_t slot, WORDS); /* null while none of the plugin's callbacks is under way */
    const char *no_callback;
    uint32_t api_version;
    intptr_t (*functions[SLOTS])(WORDS);
};

extern struct table __tenon_plugin_table;

__attribute__((noinline)) static intptr_t enter(WORDS, intptr_t slot) {
    intptr_t (*upcall)(intptr_t, WORDS) = __atomic_load_n(&__tenon_plugin_table.upcall, __ATOMIC_RELAXED);
    if (upcall) return upcall(slot, a, b, c, d, e, f);
    return slot == ERROR_SLOT ? (intptr_t)__tenon_plugin_table.no_callback : 0;
}

/* The slots are numbered in octal. */
#define EIGHT(each, high) each(high##0) each(high##1) each(high##2) each(high##3) each(high##4) each(high##5) each(high##6) each(high##7)
#define ALL(each) EIGHT(each, 00) EIGHT(each, 01) EIGHT(each, 02) EIGHT(each, 03) EIGHT(each, 04) EIGHT(each, 05) EIGHT(each, 06) EIGHT(each, 07)
#define DEFINE(slot) static intptr_t function_##slot(WORDS) { return enter(a, b, c, d, e, f, slot); }
#define LIST(slot) function_##slot,

ALL(DEFINE)

struct table __tenon_plugin_table = {
    .no_callback = "this thread is not in one of the plugin's callbacks",
    .functions = {ALL(LIST)},
};
