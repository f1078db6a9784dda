#include <stdio.h>

void first(long), first_end(long), last(long), last_end(long);

int main(void) {
    first(2), first_end(2), last(2), last_end(2);
    printf("\napart: %d\n", (char *)last_end - (char *)first > 128 << 20);
}
