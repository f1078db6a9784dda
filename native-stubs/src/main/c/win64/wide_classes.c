/* wctype.h. In every locale, Windows classifies the characters beyond ASCII by their categories in Unicode. */
#include "classes.h"

/* Filled in by WideClasses.java, before any code that is linked with it runs. */
uint16_t win64_wide_classes[WIDE_EOF + 1];

ADAPT(int, iswctype, wide letter, uint16_t mask) {
    int classes = letter < 128 ? win64__isctype(letter, ~0) : win64_wide_classes[letter];
    return (classes | (classes & ALPHA ? LETTER : 0)) & mask;
}

#define TEST(class, mask)                                                \
    WIN64 int win64_isw##class(wide letter) __asm__("win64.isw" #class); \
    WIN64 int win64_isw##class(wide letter) { return win64_iswctype(letter, mask); }

EACH_CLASS(TEST)

ADAPT(int, iswblank, wide letter) { return letter == '\t' ? BLANK : win64_iswctype(letter, BLANK); }
