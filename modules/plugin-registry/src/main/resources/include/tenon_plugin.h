/*
 * The interface of a Tenon plugin in C or C++. A plugin imports nothing from Tenon: it defines one variable, and is
 * handed a table of functions. The same source works as an object, an archive or a shared library.
 *
 *     static void install(const tenon_host *host) { ... }
 *     TENON_PLUGIN = {TENON_PLUGIN_API_VERSION, "my-id", install, NULL, NULL, NULL};
 *
 * Each load gets a copy of the plugin's code and variables, so it may keep the table, and any state, in statics.
 *
 * The table's functions work only on a thread that Tenon has called the plugin on, until that callback returns.
 * Handles, and all memory that the functions return, are valid for just as long. What is passed to them is copied.
 * Text is UTF-8. Several threads may be in callbacks at once.
 *
 * A function that is misused (a stale handle, the wrong time, a null pointer) returns 0 or NULL, and the callback
 * fails with that error when it returns, as it does if a C++ exception leaves it. Those that return int and have no
 * other answer return 1 on success.
 *
 * The functions mirror the Java interfaces in dev.tenon.core.spi, which say what each may do and when.
 */
#ifndef TENON_PLUGIN_H
#define TENON_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Later versions only add: functions at the end of the table, fields at the end of structs, and enumerators. So a
 * plugin must pass over a kind that it does not know, and the kinds are ints: a C++ enum could not hold a later one.
 */
#define TENON_PLUGIN_API_VERSION 1

typedef struct tenon_library tenon_library;
typedef struct tenon_graph tenon_graph;
typedef struct tenon_object tenon_object;
typedef struct tenon_section tenon_section;
typedef struct tenon_symbol tenon_symbol;
typedef struct tenon_relocation tenon_relocation;

typedef int tenon_stage;
enum {
    TENON_STAGE_BEFORE_PRUNING,
    TENON_STAGE_AFTER_PRUNING,
    TENON_STAGE_AFTER_ALLOCATION,
    TENON_STAGE_BEFORE_FIX_UP,
    TENON_STAGE_AFTER_FIX_UP
};

typedef int tenon_section_kind;
enum {
    TENON_SECTION_CODE,
    TENON_SECTION_CONSTANTS,
    TENON_SECTION_DATA,
    TENON_SECTION_ZEROS,
    TENON_SECTION_THREAD_LOCAL,
    TENON_SECTION_NOT_LOADED
};

typedef int tenon_symbol_kind;
enum {
    TENON_SYMBOL_UNKNOWN,
    TENON_SYMBOL_FUNCTION,
    TENON_SYMBOL_DATA,
    TENON_SYMBOL_THREAD_LOCAL
};

typedef int tenon_event_kind;
enum {
    TENON_EVENT_LINKED,
    TENON_EVENT_INITIALIZED,
    TENON_EVENT_FAILED,
    TENON_EVENT_UNLOADED,
    TENON_EVENT_CHECKED /* linked as a trial, and taken back */
};

typedef struct tenon_bytes {
    const unsigned char *data;
    size_t size;
} tenon_bytes;

typedef struct tenon_graph_info {
    tenon_library *library;
    const char *format;
    int is_trial; /* no code will run */
} tenon_graph_info;

typedef struct tenon_section_info {
    const char *name;
    uint64_t size;
    uint64_t alignment;
    uint64_t address; /* 0 if it has none, or none yet */
    int index;        /* its number in the object, from 1 */
    tenon_section_kind kind;
    int is_live;
} tenon_section_info;

typedef struct tenon_symbol_info {
    const char *name;
    tenon_section *section; /* NULL unless this object defines it in one */
    uint64_t offset;
    uint64_t size;
    uint64_t address; /* 0 if it has none, or none yet */
    tenon_symbol_kind kind;
    int is_global;
} tenon_symbol_info;

typedef struct tenon_relocation_info {
    const char *type; /* such as "R_X86_64_PLT32" */
    tenon_symbol *target;
    uint64_t offset;
    int64_t addend;
} tenon_relocation_info;

typedef struct tenon_unit {
    const char *name;
    const char *reason;             /* the reference that pulled an archive member in, or "" */
    uint64_t code, constants, data; /* the bytes that it occupies */
} tenon_unit;

typedef struct tenon_event {
    tenon_library *library;
    const tenon_unit *const *units;
    size_t unit_count;
    uint64_t nanoseconds;
    const char *failure; /* NULL unless the kind is TENON_EVENT_FAILED */
    tenon_event_kind kind;
} tenon_event;

/* Each callback gets the pointer that was registered with it. */
typedef void tenon_action(void *data);
typedef void tenon_pass(void *data, tenon_graph *graph);
typedef void tenon_listener(void *data, const tenon_event *event);
/* Calls supply_address or supply_bytes, or neither to leave the name to later generators. */
typedef void tenon_generator(void *data, tenon_library *library, const char *name);
/* Calls supply_bytes, or does not to leave the input as it is. */
typedef void tenon_transform(void *data, const char *name, const tenon_bytes *input);

typedef struct tenon_host {
    uint32_t api_version; /* Tenon's own, for a plugin that can do without what a later version adds */

    /* In any callback. */
    int (*fail)(const char *message); /* makes the callback fail when it returns */
    const char *(*error)(void);       /* why it is going to fail, or NULL; this one answers at any time */
    const char *(*argument)(void);    /* the value of --plugin FILE=value, or "" */
    int (*id_of)(const char *name);   /* the one number, above 0, that this name has for every plugin */

    /* In install. */
    int (*add_pass)(const char *name, tenon_stage stage, tenon_pass *pass, void *data);
    int (*add_generator)(tenon_generator *generator, void *data);
    int (*add_object_transform)(tenon_transform *transform, void *data);
    int (*add_ir_transform)(tenon_transform *transform, void *data);
    int (*add_listener)(tenon_listener *listener, void *data);
    int (*add_cleanup)(tenon_action *cleanup, void *data); /* when it is unloaded, before its destructors */

    /* Once in a generator; supply_bytes also in a transform. An address must stay valid until cleanup. */
    int (*supply_address)(uint64_t address);
    int (*supply_bytes)(const void *bytes, size_t size);

    const char *(*library_name)(tenon_library *library);
    /* In a generator: links one of the library's names, and returns its address; 0 if there is no such name. */
    uint64_t (*library_find)(tenon_library *library, const char *name);

    /*
     * In a pass. A function that takes an index, from 0, returns NULL past the end. Within a callback an index keeps
     * its meaning: what is added comes last, and what is removed leaves no gap to close.
     */
    const tenon_graph_info *(*graph_info)(tenon_graph *graph);
    tenon_object *(*graph_object)(tenon_graph *graph, size_t index);
    int (*graph_has_run)(tenon_graph *graph, int pass_id);

    const char *(*object_name)(tenon_object *object);
    const tenon_bytes *(*object_file)(tenon_object *object);
    tenon_section *(*object_section)(tenon_object *object, size_t index);
    tenon_symbol *(*object_symbol)(tenon_object *object, size_t index);
    tenon_symbol *(*object_find_symbol)(tenon_object *object, const char *name); /* NULL if it has none */
    tenon_section *(*object_add_section)(tenon_object *object, const char *name, tenon_section_kind kind,
                                         const void *contents, size_t size, size_t alignment);
    tenon_symbol *(*object_add_symbol)(tenon_object *object, const char *name, tenon_section *section, uint64_t offset);
    tenon_symbol *(*object_add_address)(tenon_object *object, const char *name, uint64_t address);
    int (*object_at_start)(tenon_object *object, tenon_action *action, void *data);
    int (*object_at_release)(tenon_object *object, tenon_action *action, void *data);

    const tenon_section_info *(*section_info)(tenon_section *section);
    const tenon_bytes *(*section_contents)(tenon_section *section);
    tenon_relocation *(*section_relocation)(tenon_section *section, size_t index);
    int (*section_keep)(tenon_section *section);
    int (*section_discard)(tenon_section *section);
    int (*section_resize)(tenon_section *section, size_t size);
    int (*section_write)(tenon_section *section, size_t offset, const void *bytes, size_t size);
    tenon_relocation *(*section_add_relocation)(tenon_section *section, uint64_t offset, const char *type,
                                                tenon_symbol *target, int64_t addend);

    const tenon_symbol_info *(*symbol_info)(tenon_symbol *symbol);
    int (*symbol_move_to)(tenon_symbol *symbol, tenon_section *section, uint64_t offset);
    int (*symbol_bind_to)(tenon_symbol *symbol, uint64_t address);

    const tenon_relocation_info *(*relocation_info)(tenon_relocation *relocation);
    int (*relocation_retarget)(tenon_relocation *relocation, tenon_symbol *target, int64_t addend);
    int (*relocation_remove)(tenon_relocation *relocation);

    /* In any callback: whether a program will end the process, so that no cleanup will run. */
    int (*owns_process)(void);
} tenon_host;

typedef struct tenon_plugin {
    uint32_t api_version; /* the version that it needs */
    const char *id;       /* ASCII letters, digits, '-' and '_' */
    void (*install)(const tenon_host *host);
    /* Other plugins' ids with spaces between them, or NULL. */
    const char *required;
    const char *runs_before;
    const char *runs_after;
} tenon_plugin;

/* The one name that Tenon looks for. */
extern __attribute__((visibility("default"))) const tenon_plugin tenon_plugin_entry;
#define TENON_PLUGIN const tenon_plugin tenon_plugin_entry

#ifdef __cplusplus
}
#endif

#endif
