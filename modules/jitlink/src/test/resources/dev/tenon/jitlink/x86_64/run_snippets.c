// run_snippets IMAGE COUNT DATA_ADDRESS
// Runs each snippet of the image from the same machine state, with all flags clear and then set, and prints a line
// with the state it leaves. The addresses are those of FarReferencesRunTest.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { IMAGE = 0x10000000, IMAGE_SIZE = 0x100000, SNIPPET_SIZE = 128 };
enum { RESUME = 0x11000000, NEAR = RESUME + 0x100, STACK = RESUME + 0x1000 };
enum { RSP = 4, R15 = 15, RED_ZONE_WORDS = 16, ARITHMETIC_FLAGS = 0x8d5 };
#define FAR_DATA 0xa30000000

uint64_t registers[16], flags, snippet, driver_stack;
_Alignas(16) uint64_t fxsave_area[64];
void run(void), resume(void);

#define FOR_EACH_REGISTER(line) \
    "at = 0\n.irp r,rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n" line "\nat = at + 8\n.endr\n"

__asm__(".pushsection .text\n"
        "run: .irp r,rbx,rbp,r12,r13,r14,r15\n push %\\r\n .endr\n"
        "mov %rsp, driver_stack(%rip)\n"
        "fxrstor fxsave_area(%rip)\n"
        "push flags(%rip)\n popf\n"
        FOR_EACH_REGISTER("mov registers+at(%rip), %\\r")
        "jmp *snippet(%rip)\n"
        "resume:\n"
        FOR_EACH_REGISTER("mov %\\r, registers+at(%rip)")
        "mov driver_stack(%rip), %rsp\n"
        "pushf\n pop flags(%rip)\n"
        "fxsave fxsave_area(%rip)\n fninit\n"
        ".irp r,r15,r14,r13,r12,rbp,rbx\n pop %\\r\n .endr\n"
        "ret\n.popsection");

static void *map(uintptr_t address, size_t size) {
    void *mapped = mmap((void *)address, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (mapped != (void *)address) {
        perror("mmap");
        exit(1);
    }
    return mapped;
}

static void fill(uint64_t *words, int count, uint64_t seed) {
    for (int i = 0; i < count; i++) words[i] = (seed + i) * 0x9e3779b97f4a7c15;
}

static void print(const char *name, const uint64_t *words, int count) {
    for (int i = 0; i < count; i++) printf("%s[%d]=%lx ", name, i, words[i]);
}

static void run_and_print(uint64_t *data, uint64_t initial_flags) {
    uint64_t *near = (uint64_t *)NEAR, *stack = (uint64_t *)STACK - RED_ZONE_WORDS;
    uint64_t *x87 = fxsave_area + 4, *xmm = fxsave_area + 20;
    __asm__ volatile("fninit; fxsave %0" : "=m"(fxsave_area));
    fill(registers, 16, 100);
    fill(xmm, 32, 200);
    fill(data, 32, 300);
    fill(near, 4, 400);
    fill(stack, 2 * RED_ZONE_WORDS, 500);
    memset(x87, 0, 16 * sizeof *x87);
    registers[RSP] = STACK;
    registers[R15] = FAR_DATA;
    flags = initial_flags;
    run();
    print("register", registers, 16);
    print("flags", &flags, 1);
    print("x87", x87, 16);
    print("xmm", xmm, 32);
    print("data", data, 32);
    print("near", near, 4);
    print("stack", stack, 2 * RED_ZONE_WORDS);
}

int main(int argc, char **argv) {
    alarm(30); // wrong code may loop
    FILE *image = argc == 4 ? fopen(argv[1], "rb") : NULL;
    if (!image || fread(map(IMAGE, IMAGE_SIZE), IMAGE_SIZE, 1, image) != 1) return 2;
    *(void (**)(void))map(RESUME, 0x2000) = resume;
    uint64_t *data = map(strtoull(argv[3], NULL, 10), 0x1000);
    for (int i = 0; i < atoi(argv[2]); i++) {
        printf("%d: ", i);
        fflush(stdout); // so that a fault shows which snippet it was
        snippet = IMAGE + i * SNIPPET_SIZE;
        run_and_print(data, 0);
        run_and_print(data, ARITHMETIC_FLAGS);
        puts("");
    }
}
