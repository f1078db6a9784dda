#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

int as_microsoft(wchar_t *text, size_t size);

static void classes(void) {
  int (*tests[])(wint_t) = {iswalnum, iswalpha, iswblank, iswcntrl, iswdigit, iswgraph,
                            iswlower, iswpunct, iswspace, iswupper, iswxdigit};
  for (int i = 0; i < sizeof tests / sizeof *tests; i++) {
    int members = 0;
    for (wint_t letter = 0; letter < 128; letter++) members += tests[i](letter) != 0;
    printf("%d ", members);
  }
  printf("%d %d %d %d %d\n", iswctype('a', _ALPHA), iswalpha(WEOF), !!iswprint(' '), !!iswprint('\n'), iswascii(0x100));
}

static void conversions(void) {
  wchar_t letter = 0;
  char byte = 0;
  mbstate_t state = {0};
  int size = mbtowc(&letter, "\xe9", 1);
  printf("%d %x %d %d %d ", size, letter, mblen("ab", 2), mblen("", 1), mblen(NULL, 0));
  size = wctomb(&byte, 0xe9);
  printf("%d %x ", size, byte & 0xff);
  size = wctomb(&byte, 0x3b1);
  printf("%d %d ", size, errno == EILSEQ);
  size = mbrtowc(&letter, "z", 1, &state);
  printf("%d %c %d ", size, letter, (int)mbrtowc(&letter, "z", 0, &state));
  size = wcrtomb(&byte, 'q', &state);
  printf("%d %c %c %d\n", size, byte, btowc('b'), btowc(EOF) == WEOF);
}

static void searches(void) {
  wchar_t text[] = L",,one;\x3b1two,", *rest;
  printf("%d %d %d %d", (int)wcsspn(text, L",o"), (int)wcscspn(text, L"\x3b1"), (int)(wcspbrk(text, L";e") - text),
         !wcspbrk(text, L"z"));
  for (wchar_t *token = wcstok_s(text, L",;", &rest); token; token = wcstok_s(NULL, L",;", &rest))
    printf(" %d+%d", (int)(token - text), (int)wcslen(token));
  puts("");
}

static void numbers(void) {
  wchar_t *end;
  long whole = wcstol(L" \t-0x1f\x20ac", &end, 0);
  printf("%ld %x ", whole, *end);
  whole = wcstol(L"  none", &end, 10);
  printf("%ld %d ", whole, (int)wcslen(end));
  errno = 0;
  whole = wcstol(L"3000000000", NULL, 10);
  printf("%ld %d ", whole, errno == ERANGE);
  printf("%lu %lld %llu ", wcstoul(L"-1", NULL, 10), wcstoll(L"-5000000000", NULL, 10), wcstoull(L"zz", NULL, 36));
  printf("%lld %llu ", _wcstoi64(L"-7", NULL, 8), _wcstoui64(L"11", NULL, 2));
  double real = wcstod(L"-1.5e2e", &end);
  printf("%g %c %g\n", real, *end, wcstof(L".25", NULL));
}

int main(void) {
  classes(), conversions(), searches(), numbers();
  wchar_t text[16];
  int length = swprintf(text, 16, L"%d %ls", 12, L"wide");
  printf("%d %ls %d\n", length, text, setlocale(LC_ALL, "") != NULL);
  length = as_microsoft(text, 16);
  printf("%d %ls ", length, text);
  printf("%d\n", as_microsoft(text, 3));
}
