/*
 * Pass plugins and LLVM's own options. Both stay in the process for good. A plugin acts only on the pipelines that it is
 * added to, so requests may differ in those. Options act on all, so they may not.
 */
#include "compiler.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#define ENTRY_POINT "llvmGetPassPluginInfo"
/* Polly has this too, both as a library of its own and as a part of libLLVM. */
#define POLLY_ENTRY_POINT "_Z18getPollyPluginInfov"

/* cl::ParseCommandLineOptions, without and with a file system. The C API's hides whether it failed. */
#define PARSE_OPTIONS "_ZN4llvm2cl23ParseCommandLineOptionsEiPKPKcNS_9StringRefEPNS_11raw_ostreamE"
#define STANDARD_ERROR "_ZN4llvm4errsEv"

enum { FIRST_LLVM_WITH_API_2 = 22 };

/* PassPlugin.h. The last callback came with version 2; the spare words are for what later versions write. */
struct plugin_info {
    int api_version;
    const char *name, *version;
    void (*register_callbacks)(void *builder);
    void *before_code_generation, *spare[11];
};

/* For a function that is known only by its address. It ignores the arguments that it does not have. */
typedef uintptr_t word;
#define EIGHT_WORDS word a, word b, word c, word d, word e, word f, word g, word h
typedef word any_function(EIGHT_WORDS);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static const char *with_advice(struct job *job, const char *words) {
    return format(job, "%s\nhint: build it for LLVM %d, or choose the libLLVM that it was built for", words, llvm_version());
}

static void __attribute__((noreturn)) refuse(struct job *job, const char *path, const char *words) {
    fail(job, "PLUGIN_FAILED", ANY_FILE, format(job, "the pass plugin %s %s", path, words));
}

static void enlist(struct job *job, const char *path, struct plugin_info (*entry_point)(void)) {
    struct plugin_info info = entry_point();
    int expected = llvm_version() >= FIRST_LLVM_WITH_API_2 ? 2 : 1;
    if (info.api_version != expected)
        refuse(job, path, with_advice(job, format(job, "has version %d of the plugin interface, and LLVM %d has version %d",
                                                  info.api_version, llvm_version(), expected)));
    if (expected == 2 && info.before_code_generation) refuse(job, path, "has a PreCodeGenCallback, which Tenon cannot call");
    if (info.register_callbacks) job->plugins[job->plugin_count++] = info.register_callbacks;
}

static bool is_shared_llvm(const char *name) {
    return starts_with(name, "libLLVM.so") || (starts_with(name, "libLLVM-") && strstr(name, ".so"));
}

/* libLLVM becomes global, since a plugin expects LLVM's names from whatever loads it. The plugin's own names stay local. */
static void load(struct job *job, const struct plugin_file *file) {
    void *llvm = dlopen(llvm_path, RTLD_NOW | RTLD_NOLOAD);
    for (size_t i = 0; i < file->needed_count; i++)
        if (is_shared_llvm(file->needed[i]) && dlopen(file->needed[i], RTLD_NOW | RTLD_NOLOAD) != llvm)
            refuse(job, file->path, with_advice(job, format(job, "is built for %s, not for %s", file->needed[i], llvm_path)));
    dlopen(llvm_path, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    void *plugin = dlopen(file->path, RTLD_NOW), *entry_point = plugin ? dlsym(plugin, ENTRY_POINT) : NULL;
    if (!entry_point) {
        const char *reason = dlerror(), *subject = format(job, "%s: ", file->path);
        reason = !reason ? "" : starts_with(reason, subject) ? reason + strlen(subject) : reason;
        refuse(job, file->path, with_advice(job, format(job, "cannot be loaded: %s", reason)));
    }
    enlist(job, file->path, entry_point);
}

static bool ends_process(const char *option) {
    static const char *const names[] = {"h", "help", "help-list", "help-hidden", "help-list-hidden", "version"};
    if (*option++ != '-') return false;
    option += *option == '-';
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcspn(option, "=") == strlen(names[i]) && starts_with(option, names[i])) return true;
    return false;
}

/* The first request to compile decides, even if it has none. */
static void check_options_are_the_same(struct job *job) {
    static char *first;
    const char *own = "";
    for (size_t i = 0; i < job->request.option_count; i++) own = format(job, "%s%s%s", own, i ? ", " : "", job->request.options[i]);
    pthread_mutex_lock(&lock);
    const char *known = first = first ? first : strdup(own);
    pthread_mutex_unlock(&lock);
    if (known && !equal(known, own))
        fail(job, "UNSUPPORTED", ANY_FILE, format(job, "cannot be compiled with LLVM's options [%s], since this process already "
             "compiles with [%s]\nhint: compile in a child process, which is the default", own, known));
}

/* LLVM says on standard error what it objects to. A refusal counts too, since LLVM has by then taken those that it knows. */
static void set_options(struct job *job) {
    static bool are_set, are_accepted;
    const struct request *request = &job->request;
    const char *all = "";
    for (size_t i = 0; i < request->option_count; i++) {
        const char *option = request->options[i];
        if (ends_process(option))
            fail(job, "UNSUPPORTED", ANY_FILE, format(job, "LLVM's option %s would end the process instead of compiling", option));
        all = format(job, "%s %s", all, option);
    }
    any_function *parse_options = require(job, PARSE_OPTIONS "S2_b", PARSE_OPTIONS "PNS_3vfs10FileSystemES2_b");
    void *(*errors)(void) = require(job, STANDARD_ERROR, NULL);
    pthread_mutex_lock(&lock);
    const char **words = are_set ? NULL : calloc(request->option_count + 2, sizeof *words); /* LLVM keeps pointers into them. */
    if (words) {
        words[0] = "LLVM";
        for (size_t i = 0; i < request->option_count; i++) words[i + 1] = strdup(request->options[i]);
        /* The overview, which takes two words, is empty. Without a stream for errors, LLVM would exit over one. */
        are_accepted = (uint8_t)parse_options(request->option_count + 1, (word)words, 0, 0, (word)errors(), 0, 0, 0);
        are_set = true;
    }
    pthread_mutex_unlock(&lock);
    if (!are_accepted) fail(job, "UNSUPPORTED", ANY_FILE, format(job, "LLVM does not accept its options:%s", all));
}

/* As with clang, a built-in Polly is there unasked, and comes last. Options that a plugin defines need it loaded first. */
void prepare_passes(struct job *job) {
    const struct request *request = &job->request;
    check_options_are_the_same(job);
    if (has_standard_passes(request)) return;
    void *polly = find_in_llvm(POLLY_ENTRY_POINT);
    job->plugins = allocate(job, request->plugin_count + 1, sizeof *job->plugins);
    for (size_t i = 0; i < request->plugin_count; i++) /* A second Polly would define the same options again, which is fatal. */
        if (!polly || !request->plugins[i].is_polly) load(job, &request->plugins[i]);
    if (polly) enlist(job, llvm_path, polly);
    if (request->option_count) set_options(job);
}

/*
 * Plugins need the PassBuilder that LLVMRunPasses keeps to itself. The builder's constructor passes it to the machine's
 * registerPassBuilderCallbacks, which is the first virtual method to be called. So the machine gets a table of traps
 * until then, and the method's place in the table, which differs between versions, need not be known.
 */
struct trapped {
    any_function *traps[64]; /* more than TargetMachine has virtual methods */
    any_function **own_table;
    struct job *job;
    bool has_registered;
};

static word spring(int slot, EIGHT_WORDS) {
    any_function ***machine = (any_function ***)a;
    struct trapped *trapped = (struct trapped *)*machine;
    *machine = trapped->own_table;
    word result = trapped->own_table[slot](a, b, c, d, e, f, g, h);
    /* A PassBuilder begins with its machine. A version that calls another method first fails this test. */
    trapped->has_registered = b && *(word *)b == a;
    for (size_t i = 0; trapped->has_registered && i < trapped->job->plugin_count; i++) trapped->job->plugins[i]((void *)b);
    return result;
}

#define EIGHT(F, high) F(high##0) F(high##1) F(high##2) F(high##3) F(high##4) F(high##5) F(high##6) F(high##7)
#define EACH_SLOT(F) EIGHT(F, 00) EIGHT(F, 01) EIGHT(F, 02) EIGHT(F, 03) EIGHT(F, 04) EIGHT(F, 05) EIGHT(F, 06) EIGHT(F, 07)
#define DEFINE_TRAP(slot) static word trap_##slot(EIGHT_WORDS) { return spring(slot, a, b, c, d, e, f, g, h); }
#define LIST_TRAP(slot) trap_##slot,
EACH_SLOT(DEFINE_TRAP)

/* Runs a pipeline after each of the plugins, in order, has added to it. */
void run_passes_with_plugins(struct job *job, Module module, Machine machine, const char *pipeline) {
    any_function ***table = (any_function ***)machine;
    struct trapped trapped = {{EACH_SLOT(LIST_TRAP)}, *table, job, !job->plugin_count};
    if (job->plugin_count) *table = trapped.traps;
    const char *error = try_passes(job, module, machine, pipeline);
    *table = trapped.own_table;
    if (error) fail_in_llvm(job, error);
    if (!trapped.has_registered) fail_in_llvm(job, format(job, "Tenon cannot add passes to the pipeline of LLVM %d", llvm_version()));
}
