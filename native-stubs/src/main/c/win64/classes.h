/* The bits of Windows' table of characters. WideClasses.java has them too. */
#ifndef TENON_WIN64_CLASSES_H
#define TENON_WIN64_CLASSES_H

#include "win64.h"

enum { UPPER = 1, LOWER = 2, DIGIT = 4, SPACE = 8, PUNCT = 16, CONTROL = 32, BLANK = 64, HEX = 128, LETTER = 256 };
enum { ALPHA = LETTER | UPPER | LOWER, GRAPH = ALPHA | DIGIT | PUNCT };

#define EACH_CLASS(TEST)                                                                               \
    TEST(alpha, ALPHA) TEST(upper, UPPER) TEST(lower, LOWER) TEST(digit, DIGIT) TEST(xdigit, HEX)      \
    TEST(space, SPACE) TEST(punct, PUNCT) TEST(alnum, ALPHA | DIGIT) TEST(print, GRAPH | BLANK)        \
    TEST(graph, GRAPH) TEST(cntrl, CONTROL)

WIN64 int win64__isctype(int letter, int mask) __asm__("win64._isctype");

#endif
