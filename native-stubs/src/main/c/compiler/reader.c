/* Turns a file of IR into one verified module that has a triple and a data layout. */
#include "compiler.h"

/* What the parser's errors call the file, as in "ir:3:14: error: expected type". */
#define FILE_NAME "ir"

static const uint32_t MAGIC = 0xDEC04342, WRAPPER_MAGIC = 0x0B17C0DE;
enum { WRAPPER_SIZE = 20, BLOCK_HEADER_SIZE = 8, ENTER_SUBBLOCK = 1, RETURN_STATUS_ACTION = 2 };
enum { MODULE_BLOCK_ID = 8, IDENTIFICATION_BLOCK_ID = 13, STRTAB_BLOCK_ID = 23 };

/* Reads text, or bitcode that holds one module. */
Module parse(struct job *job, struct text ir, const char **error) {
    Module module = NULL;
    char *message = NULL;
    Buffer buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(ir.bytes, ir.size, FILE_NAME);
    bool failed = LLVMParseIRInContext(job->context, buffer, &module, &message);
    *error = take_errors(job, failed, message);
    return *error ? NULL : module;
}

/* This and the next return what is wrong, or null. */
const char *verify(struct job *job, Module module) {
    char *message = NULL;
    bool failed = LLVMVerifyModule(module, RETURN_STATUS_ACTION, &message);
    return take_errors(job, failed, message);
}

/* Destroys the other module. Its local, linkonce and available_externally definitions come only if they are referred to. */
const char *absorb(struct job *job, Module module, Module other) {
    bool failed = LLVMLinkModules2(module, other);
    const char *errors = take_errors(job, false, NULL);
    return errors || !failed ? errors : "the modules cannot be linked";
}

/* LLVM drops those that nothing in the module uses, but the linker has already promised their names. */
void keep_linkonce_definitions(struct job *job, Module module) {
    struct list globals = globals_of(job, module);
    EACH(global, globals) {
        if (LLVMGetLinkage(global) == LINKONCE) LLVMSetLinkage(global, WEAK);
        if (LLVMGetLinkage(global) == LINKONCE_ODR) LLVMSetLinkage(global, WEAK_ODR);
    }
}

static uint32_t word_at(struct text file, size_t offset) {
    uint32_t word = 0;
    if (offset + sizeof word <= file.size) memcpy(&word, file.bytes + offset, sizeof word);
    return word;
}

static bool is_bitcode(struct text file) { return word_at(file, 0) == MAGIC || word_at(file, 0) == WRAPPER_MAGIC; }

static bool skip(const char **at, const char *expected) { return starts_with(*at, expected) && (*at += strlen(expected)); }

static long skip_number(const char **at) {
    long number = 0;
    while (**at >= '0' && **at <= '9') number = 10 * number + *(*at)++ - '0';
    return number;
}

/* Drops the name by which the parser knows the file; the real one is put in front later. */
static void __attribute__((noreturn)) refuse(struct job *job, const char *words, int number, int added_lines) {
    const char *at = words;
    long line, column;
    if (skip(&at, FILE_NAME ": error: ")) words = format(job, "LLVM cannot read this bitcode: %s", at);
    else if (skip(&at, FILE_NAME ":") && (line = skip_number(&at), skip(&at, ":")) && (column = skip_number(&at), skip(&at, ": error: ")))
        words = format(job, "line %ld, column %ld: %s", line - added_lines, column, at);
    fail(job, "MALFORMED_INPUT", number, words);
}

/* The parser fills in the alignments that text leaves out, so it must know the layout. That is empty if the IR is to say. */
static Module parse_for(struct job *job, const char *layout, struct text ir, int number) {
    const char *error;
    if (*layout) ir = joined(job, text_of(format(job, "target datalayout = \"%s\"\n", layout)), ir);
    Module module = parse(job, ir, &error);
    if (!module) refuse(job, error, number, *layout ? 1 : 0);
    return module;
}

static bool mentions(struct text ir, const char *word) { return memmem(ir.bytes, ir.size, word, strlen(word)); }

static Module read_part(struct job *job, struct text ir, int number) {
    /* Generated text seldom names a target, and then need not be parsed twice. */
    bool is_for_host = !is_bitcode(ir) && !mentions(ir, "triple") && !mentions(ir, "datalayout");
    Module module = parse_for(job, is_for_host ? layout_for(job, host_triple(), number) : "", ir, number);
    const char *error = verify(job, module);
    if (error) fail(job, "MALFORMED_INPUT", number, format(job, "invalid IR: %s", error));
    const char *triple = *LLVMGetTarget(module) ? string_of(job, text_of(LLVMGetTarget(module))) : host_triple();
    if (!*LLVMGetDataLayoutStr(module)) {
        const char *layout = layout_for(job, triple, number);
        if (!is_bitcode(ir)) module = parse_for(job, layout, ir, number);
        LLVMSetDataLayout(module, layout);
    }
    if (!*LLVMGetTarget(module)) LLVMSetTarget(module, triple);
    return module;
}

/* The top-level block at an offset. It is empty at the end or at padding, and may claim to reach beyond the file. */
static struct text block_at(struct text file, size_t offset) {
    if (offset + BLOCK_HEADER_SIZE > file.size || (word_at(file, offset) & 3) != ENTER_SUBBLOCK) return text_of("");
    return (struct text){file.bytes + offset, BLOCK_HEADER_SIZE + sizeof MAGIC * word_at(file, offset + 4)};
}

static int id_of(struct text block) { return word_at(block, 0) >> 2 & 0xff; }

/* Cuts a sound file of several modules into files of one each, since the C API reads no others. Returns null for any other. */
static struct text *split(struct job *job, struct text file, size_t *count) {
    if (!is_bitcode(file) || file.size < WRAPPER_SIZE) return NULL;
    size_t start = word_at(file, 0) == WRAPPER_MAGIC ? word_at(file, 8) : 0;
    struct text block;
    *count = 0;
    for (size_t at = start + sizeof MAGIC; (block = block_at(file, at)).size; at += block.size) {
        if (at + block.size > file.size) return NULL;
        *count += id_of(block) == IDENTIFICATION_BLOCK_ID;
    }
    if (*count < 2) return NULL;
    struct text *parts = allocate(job, *count, sizeof *parts);
    size_t begun = 0, with_strings = 0;
    for (size_t at = start + sizeof MAGIC; (block = block_at(file, at)).size; at += block.size) {
        if (id_of(block) == IDENTIFICATION_BLOCK_ID) parts[begun++] = joined(job, (struct text){file.bytes + start, sizeof MAGIC}, block);
        if (id_of(block) == MODULE_BLOCK_ID && begun) parts[begun - 1] = joined(job, parts[begun - 1], block);
        /* A string table serves all the modules since the last one. */
        for (; id_of(block) == STRTAB_BLOCK_ID && with_strings < begun; with_strings++)
            parts[with_strings] = joined(job, parts[with_strings], block);
    }
    return parts;
}

/* The number is the file's in the request. */
Module read_file(struct job *job, struct text file, int number) {
    size_t count;
    struct text *parts = split(job, file, &count);
    Module module = read_part(job, parts ? parts[0] : file, number);
    for (size_t i = 1; parts && i < count; i++) {
        Module next = read_part(job, parts[i], number);
        keep_linkonce_definitions(job, next);
        const char *error = absorb(job, module, next);
        if (error) fail(job, "MALFORMED_INPUT", number, error);
    }
    return module;
}
