/* Triples, and the target machines that generate position-independent code for them. */
#include "compiler.h"
#include <pthread.h>
#include <stdlib.h>

enum { RELOCATION_PIC = 2, CODE_MODEL_DEFAULT = 0, CODE_MODEL_TINY = 2, MOST_KEPT = 8, MOST_USES = 1000 };

/* A machine builds its tables for a processor when it first compiles, which takes longer than a small module does. */
struct machine {
    struct machine *next;
    Machine handle;
    struct generator *generator;
    int level, model, uses;
    bool is_spoiled, has_object;
    char *layout;
    char triple[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Those that no job is using, the latest first. */
static struct machine *kept;

static struct text machine_in(const char *triple) {
    struct text spelled = {triple, strcspn(triple, "-")};
    if (spelled.size == 5 && starts_with(triple, "amd64")) return text_of("x86_64");
    if (spelled.size == 7 && starts_with(triple, "x86_64h")) return text_of("x86_64");
    return spelled.size == 5 && starts_with(triple, "arm64") ? text_of("aarch64") : spelled;
}

bool have_same_machine(const char *triple, const char *other) {
    struct text a = machine_in(triple), b = machine_in(other);
    return a.size == b.size && !memcmp(a.bytes, b.bytes, a.size);
}

bool is_microsoft(Module module) {
    static const char *const systems[] = {"-windows", "-win32"};
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        const char *rest = strstr(LLVMGetTarget(module), systems[i]);
        if (!rest) continue;
        rest += strlen(systems[i]);
        rest += strspn(rest, "0123456789.");
        if (!*rest || starts_with(rest, "-msvc") || starts_with(rest, "-itanium")) return true;
    }
    return false;
}

/* What two modules must share for their code to go into one object. Vendors and versions in the triple may differ. */
bool have_same_abi(Module a, Module b) {
    return have_same_machine(LLVMGetTarget(a), LLVMGetTarget(b)) && is_elf(a) == is_elf(b) && is_macho(a) == is_macho(b)
           && is_microsoft(a) == is_microsoft(b);
}

static void *flag_of(Module module, const char *key) { return LLVMGetModuleFlag(module, key, strlen(key)); }

/* The flag counts from the tiny model. */
static int code_model_of(struct job *job, Module module) {
    void *flag = flag_of(module, "Code Model");
    if (!flag) return CODE_MODEL_DEFAULT;
    return CODE_MODEL_TINY + LLVMConstIntGetZExtValue(LLVMGetOperand(LLVMMetadataAsValue(job->context, flag), 0));
}

/* A machine remembers these two from one module to the next. What a plugin or an option leaves in it, nobody knows. */
static bool needs_own_machine(struct job *job, Module module) {
    return flag_of(module, "override-stack-alignment") || LLVMGetNamedGlobal(module, "llvm.used")
           || !has_standard_passes(&job->request);
}

static struct machine *take_kept(const char *triple, int level, int model) {
    pthread_mutex_lock(&lock);
    struct machine **link = &kept, *found;
    while ((found = *link) && (found->level != level || found->model != model || !equal(found->triple, triple))) link = &found->next;
    if (found) *link = found->next;
    pthread_mutex_unlock(&lock);
    return found;
}

/* Its own processor is the one that clang assumes. */
static struct machine *create(struct job *job, const char *triple, int level, int model, int file) {
    void *target;
    char *message = NULL;
    bool failed = LLVMGetTargetFromTriple(triple, &target, &message);
    const char *error = take_errors(job, failed, message);
    if (error) fail(job, "UNSUPPORTED", file, format(job, "cannot compile for %s\n%s", triple, error));
    struct machine *machine = calloc(1, sizeof *machine + strlen(triple) + 1);
    if (!machine) fail(job, "HOST_FAILURE", ANY_FILE, "there is no memory to compile in");
    const char *cpu = have_same_machine(triple, "x86_64") ? "x86-64" : "";
    machine->handle = LLVMCreateTargetMachine(target, triple, cpu, "", level, RELOCATION_PIC, model);
    machine->level = level, machine->model = model;
    strcpy(machine->triple, triple);
    void *layout = LLVMCreateTargetDataLayout(machine->handle);
    machine->layout = LLVMCopyStringRepOfTargetData(layout);
    LLVMDisposeTargetData(layout);
    return machine;
}

static struct machine *acquire(struct job *job, const char *triple, int level, int model, bool is_own, int file) {
    struct machine *machine = is_own ? NULL : take_kept(triple, level, model);
    if (!machine) machine = create(job, triple, level, model, file);
    machine->is_spoiled = is_own;
    machine->next = job->machines;
    return job->machines = machine;
}

static void dispose(struct machine *machine) {
    if (machine->generator) dispose_generator(machine->generator);
    LLVMDisposeTargetMachine(machine->handle);
    LLVMDisposeMessage(machine->layout);
    free(machine);
}

/* Gives back the job's latest. Each new set of features makes a machine grow, so none is kept for good. */
static void release(struct job *job) {
    struct machine *machine = job->machines;
    job->machines = machine->next;
    if (machine->has_object) machine->is_spoiled |= !empty_generator(machine->generator), machine->has_object = false;
    if (!machine->is_spoiled && machine->uses < MOST_USES) {
        pthread_mutex_lock(&lock);
        machine->next = kept, kept = machine;
        struct machine **link = &kept;
        for (int count = 0; *link && count < MOST_KEPT; count++) link = &(*link)->next;
        machine = *link, *link = NULL;
        pthread_mutex_unlock(&lock);
    }
    if (machine) dispose(machine);
}

void release_machines(struct job *job) {
    while (job->machines) release(job);
}

/* It is the job's until that ends. */
Machine machine_for(struct job *job, Module module) {
    struct machine *machine =
        acquire(job, LLVMGetTarget(module), job->request.level, code_model_of(job, module), needs_own_machine(job, module), 0);
    machine->uses++;
    return machine->handle;
}

/* The number is that of the file to blame. */
const char *layout_for(struct job *job, const char *triple, int file) {
    const char *layout = string_of(job, text_of(acquire(job, triple, 0, CODE_MODEL_DEFAULT, false, file)->layout));
    release(job);
    return layout;
}

/* Returns LLVM's complaint, or null. The pipeline is spelled as for opt -passes. */
const char *try_passes(struct job *job, Module module, Machine machine, const char *pipeline) {
    void *options = LLVMCreatePassBuilderOptions();
    bool vectorizes = job->request.level >= 2; /* as clang does */
    LLVMPassBuilderOptionsSetLoopVectorization(options, vectorizes);
    LLVMPassBuilderOptionsSetSLPVectorization(options, vectorizes);
    void *error = LLVMRunPasses(module, pipeline, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error) return take_errors(job, false, NULL);
    char *message = LLVMGetErrorMessage(error);
    const char *words = string_of(job, text_of(message));
    LLVMDisposeErrorMessage(message);
    return words;
}

void run_passes(struct job *job, Module module, Machine machine, const char *pipeline) {
    const char *error = try_passes(job, module, machine, pipeline);
    if (error) fail_in_llvm(job, error);
}

/* Only the quick version of a tiered module is in such a hurry, and only an executor may keep a file open for it. */
static struct generator *generator_for(struct job *job, Module module, struct machine *machine) {
    bool is_quick = job->request.product == QUICK || job->request.product == QUICK_FROM_TEXT;
    if (!is_quick || !job->is_alone || machine->is_spoiled || !leaves_generator_clean(module)) return NULL;
    LLVMSetDataLayout(module, machine->layout); /* as the C API does */
    return machine->generator = machine->generator ? machine->generator : new_generator(machine->handle);
}

struct text emit_object(struct job *job, Module module, Machine handle) {
    struct machine *machine = job->machines;
    while (machine->handle != handle) machine = machine->next;
    struct generator *generator = generator_for(job, module, machine);
    struct text object;
    char *message = NULL;
    bool failed = false;
    if (generator) {
        machine->has_object = true;
        object = generate(job, generator, module);
    } else {
        Buffer buffer;
        failed = LLVMTargetMachineEmitToMemoryBuffer(handle, module, OBJECT_FILE, &message, &buffer);
        object = joined(job, (struct text){LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)}, text_of(""));
        LLVMDisposeMemoryBuffer(buffer);
    }
    const char *error = take_errors(job, failed, message);
    if (error) fail_in_llvm(job, error);
    return object;
}
