/*
 * Makes the Nth call of malloc from linked code return NULL, to test how a program copes. With no argument it only
 * counts the calls.
 *
 *     cc -O2 -fPIC -c -I jlink-image/target/tenon/include examples/plugins/fail_malloc.c
 *     ./tenon run --plugin fail_malloc.o=3 main.c
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenon_plugin.h>

static const tenon_host *tenon;
static unsigned long doomed;
static atomic_ulong calls;

static void *failing_malloc(size_t size) {
    if (++calls != doomed) return malloc(size);
    errno = ENOMEM;
    return NULL;
}

static void redirect(void *data, tenon_graph *graph) {
    (void)data;
    tenon_object *object;
    for (size_t i = 0; (object = tenon->graph_object(graph, i)); i++) {
        tenon_symbol *symbol = tenon->object_find_symbol(object, "malloc");
        if (symbol && !tenon->symbol_info(symbol)->section) tenon->symbol_bind_to(symbol, (uintptr_t)failing_malloc);
    }
}

/* A destructor, unlike a cleanup, also runs when the program ends the process. */
__attribute__((destructor)) static void report(void) {
    if (calls > 0) fprintf(stderr, "fail-malloc: %lu calls\n", (unsigned long)calls);
}

static void install(const tenon_host *host) {
    char *rest;
    tenon = host;
    doomed = strtoul(host->argument(), &rest, 10);
    if (*rest) host->fail("the argument must be the number of the call that is to fail");
    host->add_pass("fail-malloc", TENON_STAGE_AFTER_PRUNING, redirect, NULL);
}

TENON_PLUGIN = {.api_version = TENON_PLUGIN_API_VERSION, .id = "fail-malloc", .install = install};
