#include "arrays.h"

#include <stdexcept>
#include <string>

extern "C" int64_t picky(int64_t row) {
    if (row == 7) throw std::out_of_range("row " + std::to_string(row) + " is bad");
    return row;
}

/* It throws with its result half made, and refuses to go on if such a result was never released. */
extern "C" BATCH(picky_batch) {
    if (live_results > 0) return "an earlier result has leaked";
    make(out, schema, "l", in->length, 0);
    out->null_count = 0;
    for (int64_t i = 0; i < in->length; i++) VALUES(int64_t, out)[i] = picky(VALUES(int64_t, in->children[0])[i]);
    return nullptr;
}

int64_t mangled(int64_t row) { return row; }
