/* What is done to a request, in order. */
#include "compiler.h"
#include "tiers.h"

enum { MOST_BITCODE_TO_REMEMBER = 256 << 10 };

/* Text is turned into bitcode when it is added, and that is mostly the next thing to be compiled. */
static struct {
    Context context;
    Module module;
    Buffer bitcode;
} assembled;

static Context spare;

/* For an executor that waits: the next job then has its context at once. */
void prepare_context(void) { spare = spare ? spare : LLVMContextCreate(); }

static struct text contents_of(Buffer buffer) { return (struct text){LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)}; }

/* Gives the job its context. Returns its first module if that has been read already. */
static Module begin(struct job *job) {
    Module first = NULL;
    if (job->is_alone && assembled.context) {
        struct text known = contents_of(assembled.bitcode), wanted = job->request.modules[0];
        if (known.size == wanted.size && !memcmp(known.bytes, wanted.bytes, known.size)) first = assembled.module;
        if (first) listen_to(job, assembled.context);
        else LLVMContextDispose(assembled.context);
        LLVMDisposeMemoryBuffer(assembled.bitcode);
        assembled.context = NULL;
    }
    if (first) return first;
    listen_to(job, spare ? spare : LLVMContextCreate());
    if (spare) spare = NULL; /* Jobs in the JVM run side by side, and never have one. */
    return NULL;
}

static void assemble(struct job *job, Module module) {
    Buffer bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    const char *error = take_errors(job, false, NULL);
    if (!error) answer_with(job, contents_of(bitcode));
    if (!error && job->is_alone && LLVMGetBufferSize(bitcode) <= MOST_BITCODE_TO_REMEMBER) {
        assembled.context = job->context, assembled.module = module, assembled.bitcode = bitcode;
        job->context = NULL;
        return;
    }
    LLVMDisposeMemoryBuffer(bitcode);
    if (error) fail_in_llvm(job, error);
}

static bool is_assumption(Value user) {
    Value callee = callee_of(user);
    return callee && LLVMIsAGlobalValue(callee) && equal(name_of(callee).bytes, "llvm.assume");
}

static bool is_hint(Value user) {
    if (!passes_operand_on(user)) return is_assumption(user);
    EACH_USE(use, user) if (!is_assumption(LLVMGetUser(use))) return false;
    return true;
}

/*
 * clang leaves tests of a pointer's type to a linker that sees the whole program. The hints of -fwhole-program-vtables are
 * dropped. A test that guards something is refused, not silently passed.
 */
static void drop_type_tests(struct job *job, Module module) {
    static const char *const names[] = {"llvm.type.test", "llvm.public.type.test", "llvm.type.checked.load"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        Value intrinsic = LLVMGetNamedFunction(module, names[i]);
        struct list tests = intrinsic ? users_of(job, intrinsic) : (struct list){0};
        EACH(test, tests) {
            EACH_USE(use, test)
                if (!is_hint(LLVMGetUser(use)))
                    fail(job, "UNSUPPORTED", ANY_FILE, format(job, "%s needs a link of the whole program\n"
                         "compile without -fsanitize=cfi and -fvirtual-function-elimination", names[i]));
            if (LLVMGetFirstUse(test)) LLVMReplaceAllUsesWith(test, LLVMConstAllOnes(LLVMTypeOf(test)));
            LLVMInstructionEraseFromParent(test);
        }
    }
}

/*
 * The next version of a replaceable unit takes the local variables over as the IR has them. LLVM would drop, split or
 * shrink each to suit the code that it sees, unless it must assume that other modules use them.
 */
static void expose_statics(struct job *job, Module module, struct map *names) {
    for (Value it = LLVMGetFirstGlobal(module); it; it = LLVMGetNextGlobal(it)) {
        if (LLVMIsGlobalConstant(it) || !is_local(it) || !name_of(it).size) continue;
        insert(job, names, name_of(it), 0);
        LLVMSetLinkage(it, EXTERNAL);
    }
}

/* On ELF each gets a section, as with -fdata-sections, or code would reach all from that section's start. */
static void restore_statics(struct job *job, Module module, const struct map *names) {
    for (Value it = LLVMGetFirstGlobal(module); it; it = LLVMGetNextGlobal(it)) {
        if (!lookup(names, name_of(it))) continue;
        LLVMSetLinkage(it, INTERNAL);
        if (!is_elf(module) || *section_of(it) || comdat_of(it) || is_thread_local(it)) continue;
        const char *kind = LLVMIsAConstantAggregateZero(LLVMGetOperand(it, 0)) ? "bss" : "data";
        LLVMSetSection(it, format(job, ".%s.static.%s", kind, name_of(it).bytes));
    }
}

/* Code generation trusts its input, and would crash or miscompile. */
static void check_work_of_plugins(struct job *job, Module module) {
    const struct request *request = &job->request;
    const char *error = request->plugin_count ? verify(job, module) : NULL, *passes = "";
    if (!error) return;
    for (size_t i = 0; i < request->plugin_count; i++)
        passes = format(job, "%s%sthe pass plugin %s", passes, i ? " and " : "", request->plugins[i].path);
    for (size_t i = 0; i < request->option_count; i++) passes = format(job, "%s and the option %s", passes, request->options[i]);
    fail(job, "PLUGIN_FAILED", ANY_FILE, format(job, "is invalid IR after %s\n%s", passes, error));
}

/* At level 0 the pipeline only does what attributes and intrinsics ask for, and building it takes longer than that. */
static bool needs_pipeline(struct job *job, Module module) {
    if (job->request.level > 0 || !has_standard_passes(&job->request)) return true;
    EACH_FUNCTION(function, module)
        if (is_intrinsic(function) || has_flag(function, "alwaysinline") || *attribute_of(job, function, "instrument-function-entry")
            || *attribute_of(job, function, "instrument-function-exit") || (!LLVMIsDeclaration(function) && LLVMGetFirstUse(function)))
            return true;
    return false;
}

static void optimize(struct job *job, Module module, Machine machine) {
    struct map statics = {0};
    if (job->request.product == VERSION) expose_statics(job, module, &statics);
    if (needs_pipeline(job, module)) run_passes_with_plugins(job, module, machine, format(job, "default<O%d>", job->request.level));
    if (statics.count) restore_statics(job, module, &statics);
    check_work_of_plugins(job, module);
}

/* As with -ffunction-sections, which the C API lacks, so that a link can leave out what is unused. */
static void separate_functions(struct job *job, Module module) {
    EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function) && !*section_of(function) && !comdat_of(function))
            LLVMSetSection(function, format(job, ".text.%s", name_of(function).bytes));
}

static void compile(struct job *job, Module *modules) {
    enum product product = job->request.product;
    struct map defined_elsewhere = {0};
    struct tiers tiers = {0};
    struct text signatures = {0};
    bool is_quick = product == QUICK || product == QUICK_FROM_TEXT;
    prepare_passes(job);
    Module module = merge(job, modules, &defined_elsewhere);
    if ((job->request.tier_prefix && !plan_tiers(job, module, &tiers))
        || (product == QUICK_FROM_TEXT && !list_signatures(job, module, &signatures))) {
        answer_with(job, text_of(""));
        return;
    }
    Machine machine = machine_for(job, module);
    if (is_quick) share_locals(job, module, &tiers);
    if (product == OPTIMIZED) reduce_to_code(job, module, machine, &tiers);
    import_helpers(job, module); /* No IR joins after this. */
    drop_type_tests(job, module);
    if (job->request.hides) hide_all_but_kept(job, module, &defined_elsewhere);
    retarget(job, module, machine);
    optimize(job, module, machine);
    if (is_quick) instrument(job, module, &tiers);
    lower_constructors(job, module, machine);
    /* No link prunes a tiered module, and each section takes time. */
    if (is_elf(module) && !job->request.tier_prefix) separate_functions(job, module);
    struct text object = emit_object(job, module, machine);
    answer_with(job, signatures.size ? joined(job, object, signatures) : object);
}

/* Gives the job its answer. The function is told of the request before LLVM is. */
void run_job(struct job *job, struct text bytes, void (*prepare)(struct job *)) {
    if (setjmp(job->failed)) return;
    check_llvm(job);
    read_request(job, bytes);
    if (prepare) prepare(job);
    const struct request *request = &job->request;
    Module *modules = allocate(job, request->module_count, sizeof *modules);
    modules[0] = begin(job);
    for (size_t i = modules[0] ? 1 : 0; i < request->module_count; i++) modules[i] = read_file(job, request->modules[i], i);
    if (request->product == BITCODE) assemble(job, modules[0]);
    else compile(job, modules);
}

/* Frees the answer too. */
void end_job(struct job *job) {
    if (job->context) LLVMContextDispose(job->context);
    release_machines(job);
    free_memory(job);
}
