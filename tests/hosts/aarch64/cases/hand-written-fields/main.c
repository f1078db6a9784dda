#include <stdio.h>

__asm__(".globl minus\n.set minus, -0x12345");

long by_literal(void), by_adr(void), by_distance(void), by_word(void), by_vector(void), negative(void);
long at_page_end(void), by_condition(long), skips_absent(void);

void announce(void) { puts("init"); }

int main(void) {
    printf("%ld %ld %ld %ld %ld %ld\n", by_literal(), by_adr(), by_distance(), by_word(), by_vector(), negative());
    printf("%ld %ld %ld %ld %ld\n", at_page_end(), by_condition(0), by_condition(2), by_condition(1), skips_absent());
}
