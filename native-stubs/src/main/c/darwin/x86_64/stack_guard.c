/* Darwin's stack protector reads a variable, where that of Linux reads the thread's control block. */
#include "darwin/darwin.h"

uintptr_t darwin___stack_chk_guard;

__attribute__((constructor)) static void choose_guard(void) {
    __asm__("mov %%fs:0x28, %0" : "=r"(darwin___stack_chk_guard));
}
