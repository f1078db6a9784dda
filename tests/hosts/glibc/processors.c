/*
 * Prints what __cpu_indicator_init makes of many simulated processors. The arguments are the addresses of this program's
 * cpuid and xgetbv instructions, which become traps that the simulation answers.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

extern unsigned __cpu_model[4], __cpu_features2[3];
int __cpu_indicator_init(void);

enum { ALL_STATE = 0xe02e7, HLT = 0xf4, SECOND_BYTE_OF_CPUID = 0xa2 };

/* It has every feature, but for one bit of one leaf. */
static struct processor {
    const char *vendor;
    unsigned family, model, highest_leaf, highest_extended_leaf, state, avx10;
    unsigned leaf, subleaf, word, lacking;
} now;

static void cpuid(unsigned leaf, unsigned subleaf, unsigned words[4]) {
    memset(words, 0xff, 4 * sizeof *words);
    unsigned base = now.family < 15 ? now.family : 15;
    if (leaf == 0) {
        words[0] = now.highest_leaf;
        memcpy(&words[1], now.vendor, 4), memcpy(&words[3], now.vendor + 4, 4), memcpy(&words[2], now.vendor + 8, 4);
    }
    if (leaf == 1) words[0] = (now.family - base) << 20 | now.model >> 4 << 16 | base << 8 | (now.model & 15) << 4;
    if (leaf == 7 && subleaf == 0) words[0] = 1;
    if (leaf == 0x24) words[1] = 0x70000 | now.avx10;
    if (leaf == 0x80000000) words[0] = now.highest_extended_leaf;
    int has_subleaves = leaf == 7 || leaf == 0xd || leaf == 0x1e;
    if (leaf == now.leaf && (subleaf == now.subleaf || !has_subleaves)) words[now.word] &= ~now.lacking;
}

static void on_trap(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (((unsigned char *)registers[REG_RIP])[1] == SECOND_BYTE_OF_CPUID) {
        unsigned words[4];
        cpuid(registers[REG_RAX], registers[REG_RCX], words);
        registers[REG_RAX] = words[0], registers[REG_RBX] = words[1];
        registers[REG_RCX] = words[2], registers[REG_RDX] = words[3];
        registers[REG_RIP] += 2;
    } else {
        registers[REG_RAX] = now.state, registers[REG_RDX] = 0;
        registers[REG_RIP] += 3;
    }
}

static void show(struct processor processor) {
    now = processor;
    memset(__cpu_model, 0, sizeof __cpu_model);
    memset(__cpu_features2, 0, sizeof __cpu_features2);
    __cpu_indicator_init();
    printf("%s %x %x, to leaves %x %x, state %x, without %x.%x/%u/%x: ", now.vendor, now.family, now.model, now.highest_leaf,
           now.highest_extended_leaf, now.state, now.leaf, now.subleaf, now.word, now.lacking);
    /* Newer compilers have no names for Xeon Phi's features, 24, 25, 28, 29 and 65; and gcc 16 seeks 123 in a leaf of Intel's. */
    printf("%u %u %u %08x %08x %08x %08x\n", __cpu_model[0], __cpu_model[1], __cpu_model[2], __cpu_model[3] & ~0x33000000,
           __cpu_features2[0], __cpu_features2[1] & ~2, __cpu_features2[2] & ~0x8000000);
}

int main(int count, char **addresses) {
    for (int i = 1; i < count; i++) {
        uintptr_t address = strtoul(addresses[i], NULL, 16);
        mprotect((void *)(address & -4096), 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
        *(unsigned char *)address = HLT;
    }
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);

    const struct processor full = {"GenuineIntel", 6, 0x55, 0x24, 0x80000021, ALL_STATE, 2};
    const struct { const char *vendor; unsigned family; } families[] = {
        {"GenuineIntel", 6},    {"GenuineIntel", 0xf},  {"GenuineIntel", 0x12}, {"GenuineIntel", 0x13}, {"AuthenticAMD", 0x10},
        {"AuthenticAMD", 0x14}, {"AuthenticAMD", 0x15}, {"AuthenticAMD", 0x16}, {"AuthenticAMD", 0x17}, {"AuthenticAMD", 0x19},
        {"AuthenticAMD", 0x1a}, {"HygonGenuine", 0x18}, {"CentaurHauls", 7},    {"  Shanghai  ", 7},    {"SomebodyElse", 6}};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        for (unsigned model = 0; model < 256; model++) {
            struct processor other = full;
            other.vendor = families[i].vendor, other.family = families[i].family, other.model = model;
            show(other);
        }

    const unsigned leaves[][2] = {{1}, {7}, {7, 1}, {0xd, 1}, {0x14}, {0x19}, {0x1e, 1}, {0x80000001}, {0x80000008}, {0x80000021}};
    for (size_t i = 0; i < sizeof leaves / sizeof *leaves; i++)
        for (unsigned bit = leaves[i][0] == 1 ? 32 : 0; bit < 128; bit++) {
            struct processor other = full;
            other.leaf = leaves[i][0], other.subleaf = leaves[i][1], other.word = bit / 32, other.lacking = 1u << bit % 32;
            show(other);
        }
    for (unsigned bit = 0; bit < 20; bit++) {
        struct processor other = full;
        other.state &= ~(1u << bit);
        show(other);
    }
    for (unsigned leaf = 1; leaf <= 0x24; leaf++) {
        struct processor other = full;
        other.highest_leaf = leaf, other.highest_extended_leaf = 0x80000000 + leaf;
        show(other);
    }
    struct processor first_avx10 = full;
    first_avx10.avx10 = 1;
    show(first_avx10);
}
