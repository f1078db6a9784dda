/* Reads what Request.writeTo wrote, and writes what Answer reads. Numbers have four bytes, the highest first. */
#include "compiler.h"

enum { RESULT = 0xA2, FAILURE = 0xA3 };

struct reader {
    struct job *job;
    struct text rest;
};

uint32_t number_at(const char *at) {
    uint32_t number;
    memcpy(&number, at, sizeof number);
    return __builtin_bswap32(number);
}

static const char *take(struct reader *in, size_t size) {
    if (size > in->rest.size) fail(in->job, "HOST_FAILURE", ANY_FILE, "the request to the compiler is cut short");
    in->rest.bytes += size, in->rest.size -= size;
    return in->rest.bytes - size;
}

static int read_byte(struct reader *in) { return *take(in, 1); }

static size_t read_number(struct reader *in) { return number_at(take(in, SIZE_BYTES)); }

static struct text read_bytes(struct reader *in) {
    size_t size = read_number(in);
    return (struct text){take(in, size), size};
}

static const char *read_string(struct reader *in) { return string_of(in->job, read_bytes(in)); }

static const char **read_strings(struct reader *in, size_t *count) {
    const char **strings = allocate(in->job, *count = read_number(in), sizeof *strings);
    for (size_t i = 0; i < *count; i++) strings[i] = read_string(in);
    return strings;
}

static struct text *read_files(struct reader *in, size_t *count) {
    struct text *files = allocate(in->job, *count = read_number(in), sizeof *files);
    for (size_t i = 0; i < *count; i++) files[i] = read_bytes(in);
    return files;
}

static void read_names(struct reader *in, struct map *names) {
    for (size_t left = read_number(in); left > 0; left--) insert(in->job, names, read_bytes(in), 0);
}

/* The files stay where they are. */
void read_request(struct job *job, struct text bytes) {
    struct reader *in = &(struct reader){job, bytes};
    struct request *request = &job->request;
    request->product = read_byte(in);
    request->level = read_byte(in);
    request->cpu = read_string(in);
    request->plugins = allocate(job, request->plugin_count = read_number(in), sizeof *request->plugins);
    for (struct plugin_file *it = request->plugins; it < request->plugins + request->plugin_count; it++) {
        it->path = read_string(in);
        read_bytes(in); /* its digest */
        it->is_polly = read_byte(in);
        it->needed = read_strings(in, &it->needed_count);
    }
    request->options = read_strings(in, &request->option_count);
    request->modules = read_files(in, &request->module_count);
    request->helpers = read_files(in, &request->helper_count);
    if ((request->hides = read_byte(in))) read_names(in, &request->keep);
    request->overridden = allocate(job, request->module_count, sizeof *request->overridden);
    for (size_t i = 0; i < request->module_count; i++) read_names(in, &request->overridden[i]);
    if (request->product >= QUICK) request->tier_prefix = read_string(in);
}

/* Returns the place after it. */
char *put_number(char *at, uint32_t number) {
    number = __builtin_bswap32(number);
    return mempcpy(at, &number, sizeof number);
}

static char *put_string(char *at, const char *string) {
    return mempcpy(put_number(at, strlen(string)), string, strlen(string));
}

static char *begin_answer(struct job *job, char tag, size_t size) {
    char *answer = allocate(job, SIZE_BYTES + 1 + size, 1);
    job->answer = (struct text){answer, SIZE_BYTES + 1 + size};
    answer = put_number(answer, 1 + size);
    *answer = tag;
    return answer + 1;
}

void answer_with(struct job *job, struct text result) {
    if (result.size > INT32_MAX - 64) fail(job, "UNSUPPORTED", ANY_FILE, "compiles to more than 2 GiB");
    memcpy(begin_answer(job, RESULT, result.size), result.bytes, result.size);
}

/* Ends the job. Never call it from within LLVM. */
void fail(struct job *job, const char *kind, int file, const char *words) {
    char *at = begin_answer(job, FAILURE, 3 * SIZE_BYTES + strlen(kind) + strlen(words));
    put_string(put_number(put_string(at, kind), file), words);
    longjmp(job->failed, 1);
}

void fail_in_llvm(struct job *job, const char *words) {
    fail(job, "UNIT_FAILED", ANY_FILE, format(job, "LLVM cannot compile this: %s", words));
}
