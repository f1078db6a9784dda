/*
 * A code generator that serves one module after another. The C API builds its passes for each module, which for a small one
 * takes as long as running them. This needs a few C++ functions, and is done without where they are not as expected.
 */
#include "compiler.h"
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* addPassesToEmitFile, as of 20 and before. Neither target that Tenon runs on overrides it. */
#define ADD_PASSES "19addPassesToEmitFileERNS_6legacy15PassManagerBaseERNS_17raw_pwrite_streamEPS4_NS_15CodeGenFileTypeEbPNS_28MachineModuleInfoWrapperPassE"
#define STREAM "_ZN4llvm14raw_fd_ostream"

enum { CLOSE_ON_EXEC = 1 };

struct generator {
    void *passes;
    int file;
    /* A raw_fd_ostream, with room to spare. It is the one stream whose constructor is not inline. */
    _Alignas(16) char stream[1024];
};

static struct {
    void *(*create_passes)(void);
    int (*run_passes)(void *, Module);
    void (*dispose_passes)(void *);
    bool (*add_passes)(Machine, void *passes, void *stream, void *split_stream, int kind, bool skips_verifier, void *module_info);
    void (*open_stream)(void *, int file, bool closes, bool is_unbuffered, int kind);
    uint64_t (*seek)(void *, uint64_t);
    void (*close_stream)(void *);
} llvm;

static bool find_functions(void) {
    return (llvm.create_passes = find_in_llvm("LLVMCreatePassManager")) && (llvm.run_passes = find_in_llvm("LLVMRunPassManager"))
           && (llvm.dispose_passes = find_in_llvm("LLVMDisposePassManager"))
           && ((llvm.add_passes = find_in_llvm("_ZN4llvm24CodeGenTargetMachineImpl" ADD_PASSES))
               || (llvm.add_passes = find_in_llvm("_ZN4llvm17LLVMTargetMachine" ADD_PASSES)))
           && (llvm.open_stream = find_in_llvm(STREAM "C1EibbNS_11raw_ostream11OStreamKindE"))
           && (llvm.seek = find_in_llvm(STREAM "4seekEm")) && (llvm.close_stream = find_in_llvm(STREAM "D1Ev"));
}

/* Null if there can be none. For one thread. */
struct generator *new_generator(Machine machine) {
    struct generator *it = find_functions() ? calloc(1, sizeof *it) : NULL;
    if (!it || (it->file = syscall(SYS_memfd_create, "object", CLOSE_ON_EXEC)) < 0) {
        free(it);
        return NULL;
    }
    llvm.open_stream(it->stream, it->file, true, false, 0);
    it->passes = llvm.create_passes();
    if (!llvm.add_passes(machine, it->passes, it->stream, NULL, OBJECT_FILE, true, NULL)) return it;
    dispose_generator(it);
    return NULL;
}

void dispose_generator(struct generator *it) {
    llvm.dispose_passes(it->passes);
    llvm.close_stream(it->stream);
    free(it);
}

/* Debug information, assembly, stack maps and collectors leave tables in the passes that no module's end clears for sure. */
bool leaves_generator_clean(Module module) {
    if (LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu")) return false;
    EACH_FUNCTION(function, module) {
        if (LLVMGetGC(function) || starts_with(name_of(function).bytes, "llvm.experimental.")) return false;
        EACH_INSTRUCTION(instruction, function) if (callee_of(instruction) && LLVMIsAInlineAsm(callee_of(instruction))) return false;
    }
    return true;
}

/* Errors go to the context's handler. */
struct text generate(struct job *job, struct generator *it, Module module) {
    llvm.run_passes(it->passes, module);
    llvm.seek(it->stream, 0); /* This flushes it, and the next object's offsets count from there. */
    off_t size = lseek(it->file, 0, SEEK_END);
    char *object = allocate(job, size > 0 ? size : 0, 1);
    if (size <= 0 || pread(it->file, object, size, 0) != size)
        fail(job, "HOST_FAILURE", ANY_FILE, "cannot read the object that LLVM has written");
    return (struct text){object, size};
}

/* Comes between two modules, when nobody waits for it. False if the generator is of no more use. */
bool empty_generator(struct generator *it) { return ftruncate(it->file, 0) == 0 && lseek(it->file, 0, SEEK_SET) == 0; }
