#include <arm_sve.h>
#include <fenv.h>
#include <stdio.h>

struct wide {
    long words[5];
} sum(svbool_t lanes, svint64_t a, svint64_t b, long factor, double half);

int main(void) {
    fesetround(FE_UPWARD);
    struct wide result = sum(svwhilelt_b64(0, 7), svindex_s64(1, 1), svindex_s64(100, 100), 9, 5.5);
    for (int i = 0; i < 5; i++) printf("%ld ", result.words[i]);
    printf("%d\n", fegetround() == FE_UPWARD);
}
