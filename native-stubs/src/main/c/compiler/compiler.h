/*
 * The compiler: all that Tenon does with LLVM, from a request to its answer. It is one file that runs as an executor
 * (main.c), or is loaded into the JVM (in_process.c). The package dev.tenon.platform.ir has the same encodings.
 */
#ifndef TENON_COMPILER_H
#define TENON_COMPILER_H

#include "llvm.h"
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* LLVM recurses deeply. */
enum { STACK_SIZE = 64 << 20 };

/* Names in IR may hold any byte. */
struct text {
    const char *bytes;
    size_t size;
};

/* Lists and maps start as zeros, and their memory goes with the job. */
struct list {
    Value *at;
    size_t count, room;
};

struct map {
    struct entry {
        struct text key;
        size_t value;
    } *entries;
    size_t count, room;
};

#define EACH(it, list) for (Value *it##_at = (list).at, it; it##_at != (list).at + (list).count && (it = *it##_at, 1); it##_at++)

enum product { BITCODE, OBJECT, VERSION, QUICK, QUICK_FROM_TEXT, OPTIMIZED };

struct plugin_file {
    const char *path;
    bool is_polly;
    size_t needed_count;
    const char **needed;
};

/* Files are known by number: the modules, then the helpers. */
struct request {
    enum product product;
    int level;
    const char *cpu, *tier_prefix;
    size_t plugin_count, option_count, module_count, helper_count;
    struct plugin_file *plugins;
    const char **options;
    struct text *modules, *helpers;
    bool hides;
    struct map keep, *overridden;
};

struct job {
    struct request request;
    /* Its size in four bytes, then a result or a failure. */
    struct text answer;

    Context context;
    struct machine *machines;
    /* The register_callbacks of the plugins that join the pipeline. */
    void (**plugins)(void *builder);
    size_t plugin_count;
    /* What LLVM has told the diagnostic handler, and nobody has taken yet. */
    const char *errors;
    /* Set where one thread runs all jobs, which may then leave something for the next. */
    bool is_alone;

    struct chunk *memory;
    jmp_buf failed;
};

static inline struct text text_of(const char *string) { return (struct text){string, strlen(string)}; }
static inline bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }
static inline bool starts_with(const char *string, const char *start) { return strncmp(string, start, strlen(start)) == 0; }
static inline bool has_standard_passes(const struct request *it) { return !it->plugin_count && !it->option_count; }

/* memory.c */
void *allocate(struct job *, size_t count, size_t size);
void free_memory(struct job *);
const char *string_of(struct job *, struct text);
struct text joined(struct job *, struct text, struct text);
const char *format(struct job *, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
void append(struct job *, struct list *, Value);
size_t *lookup(const struct map *, struct text key);
bool insert(struct job *, struct map *, struct text key, size_t value);
static inline struct text key_of(void *const *pointer) { return (struct text){(const char *)pointer, sizeof *pointer}; }
static inline bool has(const struct map *set, void *pointer) { return lookup(set, key_of(&pointer)); }
static inline bool add(struct job *job, struct map *set, void *pointer) { return insert(job, set, key_of(&pointer), 0); }

/* messages.c. A failure's kind is the name of a Problem.Kind, and the first line of its words is the cause. */
enum { ANY_FILE = -1, SIZE_BYTES = 4 };
uint32_t number_at(const char *);
char *put_number(char *at, uint32_t);
void read_request(struct job *, struct text);
void answer_with(struct job *, struct text result);
void fail(struct job *, const char *kind, int file, const char *words) __attribute__((noreturn));
void fail_in_llvm(struct job *, const char *words) __attribute__((noreturn));

/* library.c */
extern const char *llvm_path;
void load_llvm(const char *path);
void check_llvm(struct job *);
int llvm_version(void);
void *find_in_llvm(const char *name);
void *require(struct job *, const char *name, const char *other_spelling);
const char *take_message(struct job *, char *);
void listen_to(struct job *, Context);
const char *take_errors(struct job *, bool failed, char *message);

/* compile.c */
void run_job(struct job *, struct text request, void (*prepare)(struct job *));
void end_job(struct job *);
void prepare_context(void);

/* values.c */
struct list globals_of(struct job *, Module);
struct list users_of(struct job *, Value);
struct text name_of(Value);
struct text symbol_of(struct job *, Value global);
struct text c_name_of(struct job *, Value global);
bool is_elf(Module);
bool is_macho(Module);
bool is_local(Value global);
bool is_interposable(Value global);
bool is_linker_definition(Value global);
bool is_intrinsic(Value);
bool is_constant_variable(Value global);
bool is_thread_local(Value global);
bool passes_operand_on(Value);
const char *section_of(Value global);
Comdat comdat_of(Value global);
void leave_comdat(Value global);
Value callee_of(Value);
bool has_flag_at(Value function, int index, const char *name);
static inline bool has_flag(Value function, const char *name) { return has_flag_at(function, FUNCTION_INDEX, name); }
void add_flag(struct job *, Value function, const char *name);
const char *attribute_of(struct job *, Value function, const char *key);
void set_attribute(struct job *, Value function, const char *key, const char *value);
Value declare_alike(struct job *, Value global);
Value replace_with_declaration(struct job *, Value global);

/* reader.c */
Module parse(struct job *, struct text ir, const char **error);
const char *verify(struct job *, Module);
const char *absorb(struct job *, Module, Module other);
void keep_linkonce_definitions(struct job *, Module);
Module read_file(struct job *, struct text file, int number);

/* machines.c */
bool is_microsoft(Module);
bool have_same_machine(const char *triple, const char *other);
bool have_same_abi(Module, Module);
Machine machine_for(struct job *, Module);
const char *layout_for(struct job *, const char *triple, int file);
void release_machines(struct job *);
const char *try_passes(struct job *, Module, Machine, const char *pipeline);
void run_passes(struct job *, Module, Machine, const char *pipeline);
struct text emit_object(struct job *, Module, Machine);

/* generator.c */
struct generator *new_generator(Machine);
void dispose_generator(struct generator *);
bool empty_generator(struct generator *);
bool leaves_generator_clean(Module);
struct text generate(struct job *, struct generator *, Module);

/* processor.c */
const char *host_triple(void);
void retarget(struct job *, Module, Machine);
struct text processor_of(struct job *, Value function);
void use_baseline_if_portable(struct job *, Value function);

/* plugins.c */
void prepare_passes(struct job *);
void run_passes_with_plugins(struct job *, Module, Machine, const char *pipeline);

/* merger.c */
Module merge(struct job *, Module *, struct map *defined_elsewhere);

/* internalize.c */
void mark_used(struct job *, Module, struct map *set);
void add_assembly_words(struct job *, Module, struct map *words);
void hide_all_but_kept(struct job *, Module, const struct map *defined_elsewhere);

/* helper_import.c and helper_bodies.c */
struct suppliers {
    struct map own_names, own_references, own_processors;
    /* The first helper to define each name. */
    struct map by_name;
};
void import_helpers(struct job *, Module);
void reduce_helper(struct job *, Module, size_t helper, const struct suppliers *, const struct map *wanted, struct map *asked);

/* constructors.c */
void lower_constructors(struct job *, Module, Machine);

#endif
