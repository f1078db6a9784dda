/* The one libLLVM of this process, and its messages. It is loaded locally, so linked code never binds to it, and stays. */
#include "compiler.h"
#include <dlfcn.h>
#include <stdio.h>

#define DEFINE(result, name, ...) result (*LLVM##name)(__VA_ARGS__);
LLVM_FUNCTIONS(DEFINE)

/* The first version whose pointers are opaque. LLVMGetVersion came only in the next. */
enum { OLDEST_VERSION = 15 };
#define NEW_IN_OLDEST_VERSION "LLVMGetAggregateElement"

#define ADVICE "install LLVM 15 or later, and no older than the compiler that made the IR: " \
    "the package libllvm22 on Debian and Ubuntu, llvm-libs on Fedora and Arch"

const char *llvm_path;

static void *library;
static bool is_usable;
static const char *missing;

void *find_in_llvm(const char *name) { return dlsym(library, name); }

/* Which targets a libLLVM has depends on how it was built. */
static void register_target(const char *target) {
    static const char *const parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        char name[64];
        snprintf(name, sizeof name, "LLVMInitialize%s%s", target, parts[i]);
        void (*initialize)(void) = find_in_llvm(name);
        if (initialize) initialize();
    }
}

/* A failure shows in check_llvm, and another file may then be tried. The path must stay. */
void load_llvm(const char *path) {
    static const struct {
        void *pointer;
        const char *name;
    } functions[] = {
#define ROW(result, name, ...) {&LLVM##name, "LLVM" #name},
        LLVM_FUNCTIONS(ROW)
    };
    if (is_usable) return;
    llvm_path = path, missing = NULL;
    if (!(library = dlopen(path, RTLD_LAZY)) || !find_in_llvm(NEW_IN_OLDEST_VERSION)) return;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        void *function = find_in_llvm(functions[i].name);
        memcpy(functions[i].pointer, &function, sizeof function);
        missing = function ? missing : functions[i].name;
    }
    if (missing) return;
    register_target("X86");
    register_target("AArch64");
    is_usable = true;
}

void check_llvm(struct job *job) {
    if (is_usable) return;
    fail(job, "HOST_FAILURE", ANY_FILE,
         !library  ? format(job, "cannot load %s\n" ADVICE, llvm_path)
         : missing ? format(job, "cannot use %s, which lacks %s", llvm_path, missing)
                   : format(job, "%s is too old, or is not libLLVM\n" ADVICE, llvm_path));
}

int llvm_version(void) {
    unsigned major = OLDEST_VERSION;
    void (*get_version)(unsigned *, unsigned *, unsigned *) = find_in_llvm("LLVMGetVersion");
    if (get_version) get_version(&major, NULL, NULL);
    return major;
}

/* For what not every version has in its C API. A C++ function's name differs between versions if its parameters do. */
void *require(struct job *job, const char *name, const char *other_spelling) {
    void *function = find_in_llvm(name);
    if (!function && other_spelling) function = find_in_llvm(other_spelling);
    if (!function) fail_in_llvm(job, format(job, "%s lacks %s", llvm_path, name));
    return function;
}

/* Frees a string that the caller owns, and returns the job's copy. */
const char *take_message(struct job *job, char *message) {
    const char *copy = string_of(job, text_of(message ? message : ""));
    LLVMDisposeMessage(message);
    return copy;
}

static void note_error(struct job *job, const char *words) {
    enum { MORE_THAN_IS_SHOWN = 1 << 16 };
    if (!job->errors) job->errors = words;
    else if (strlen(job->errors) < MORE_THAN_IS_SHOWN) job->errors = format(job, "%s\n%s", job->errors, words);
}

static void note_diagnostic(void *diagnostic, void *job) {
    if (LLVMGetDiagInfoSeverity(diagnostic) == SEVERITY_ERROR)
        note_error(job, take_message(job, LLVMGetDiagInfoDescription(diagnostic)));
}

/* Without a handler, LLVM prints warnings, and exits on an error. */
void listen_to(struct job *job, Context context) { LLVMContextSetDiagnosticHandler(job->context = context, note_diagnostic, job); }

/* Ends a call, and returns null if all went well. Some errors, such as those in inline assembly, reach only the handler. */
const char *take_errors(struct job *job, bool failed, char *message) {
    const char *words = message || failed ? take_message(job, message) : NULL;
    if (failed) note_error(job, words);
    words = job->errors;
    job->errors = NULL;
    return words;
}
