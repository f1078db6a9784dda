/* Makes local the definitions that nothing outside a module can refer to, so that the optimizer may do as it likes. */
#include "compiler.h"

static bool is_among(const char *words, const char *name, size_t size) {
    for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
        if (length == size && !memcmp(words, name, size)) return true;
    return false;
}

/* Code generation adds calls of these, which must find the program's own definition if it has one. */
static bool is_runtime_function(struct text name) {
    static const char exact[] = "memcpy memmove memset memcmp bcmp bzero memset_pattern16 _fltused _tls_index _Unwind_Resume";
    static const char mathematical[] =
        "sqrt cbrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh atan2 sincos pow exp exp2 exp10 log log2 log10 "
        "ldexp frexp fma fmod fmin fmax floor ceil trunc round lround llround rint lrint llrint nearbyint roundeven";
    bool has_suffix = name.size && (name.bytes[name.size - 1] == 'f' || name.bytes[name.size - 1] == 'l');
    return starts_with(name.bytes, "__") || is_among(exact, name.bytes, name.size) || is_among(mathematical, name.bytes, name.size)
           || (has_suffix && is_among(mathematical, name.bytes, name.size - 1));
}

/* The JVM cannot spell a name that is not UTF-8, and puts U+FFFD for its odd bytes. */
static bool has_misspelled_name(const struct map *names) {
    for (const struct entry *it = names->entries; it != names->entries + names->room; it++)
        if (it->key.bytes && strstr(it->key.bytes, "\xEF\xBF\xBD")) return true;
    return false;
}

static bool is_ascii(struct text name) {
    while (name.size && !(name.bytes[name.size - 1] & 0x80)) name.size--;
    return !name.size;
}

void mark_used(struct job *job, Module module, struct map *set) {
    static const char *const names[] = {"llvm.used", "llvm.compiler.used"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        Value list = LLVMGetNamedGlobal(module, names[i]);
        Value elements = list && !LLVMIsDeclaration(list) ? LLVMGetOperand(list, 0) : NULL;
        for (int k = 0; elements && k < LLVMGetNumOperands(elements); k++) add(job, set, LLVMGetOperand(elements, k));
    }
}

static bool begins_word(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_' || c == '.'; }

/* In text that LLVM has printed, a backslash and two digits stand for a character that is in no word. */
static void add_words(struct job *job, struct text text, bool is_printed, struct map *words) {
    for (size_t at = 0; at < text.size;) {
        size_t start = at++;
        if (is_printed && text.bytes[start] == '\\') at += text.bytes[at] == '\\' ? 1 : 2;
        if (!begins_word(text.bytes[start])) continue;
        while (at < text.size && (begins_word(text.bytes[at]) || (text.bytes[at] >= '0' && text.bytes[at] <= '9') || text.bytes[at] == '$')) at++;
        insert(job, words, (struct text){text.bytes + start, at - start}, 0);
    }
}

/* Of the assembly outside functions and inside them. */
void add_assembly_words(struct job *job, Module module, struct map *words) {
    struct text outside;
    outside.bytes = LLVMGetModuleInlineAsm(module, &outside.size);
    add_words(job, outside, false, words);
    struct map seen = {0};
    EACH_FUNCTION(function, module) EACH_INSTRUCTION(instruction, function) {
        Value callee = callee_of(instruction);
        if (callee && LLVMIsAInlineAsm(callee) && add(job, &seen, callee))
            add_words(job, text_of(take_message(job, LLVMPrintValueToString(callee))), true, words);
    }
}

void hide_all_but_kept(struct job *job, Module module, const struct map *defined_elsewhere) {
    struct list globals = globals_of(job, module), hidden = {0};
    struct map used = {0}, in_assembly = {0}, visible = {0};
    mark_used(job, module, &used);
    add_assembly_words(job, module, &in_assembly);
    bool is_unsure = has_misspelled_name(&job->request.keep);
    EACH(global, globals) {
        if (!is_linker_definition(global)) continue;
        struct text name = c_name_of(job, global);
        if (lookup(&job->request.keep, name) || lookup(defined_elsewhere, name) || lookup(&in_assembly, symbol_of(job, global))
            || has(&used, global) || *section_of(global) || is_runtime_function(name) || (is_unsure && !is_ascii(name))) {
            add(job, &visible, global);
            if (comdat_of(global)) add(job, &visible, comdat_of(global));
        }
    }
    /* The linker may drop a group whole, so its members stay visible together or not at all. */
    EACH(global, globals) if (!has(&visible, global) && !has(&visible, comdat_of(global))) append(job, &hidden, global);
    EACH(global, hidden) {
        if (is_linker_definition(global)) LLVMSetLinkage(global, INTERNAL);
        leave_comdat(global);
    }
}
