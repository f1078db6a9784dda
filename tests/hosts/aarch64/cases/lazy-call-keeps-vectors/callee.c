#include <arm_sve.h>

struct wide {
    long words[5];
};

struct wide sum(svbool_t lanes, svint64_t a, svint64_t b, long factor, double half) {
    return (struct wide){{svaddv(lanes, a), svaddv(lanes, b), svcntp_b64(lanes, lanes), factor, 2 * half}};
}
