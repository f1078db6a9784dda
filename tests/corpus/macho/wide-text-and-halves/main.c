typedef __WCHAR_TYPE__ wchar_t;
extern void *__stdoutp;
int printf(const char *, ...), wprintf(const wchar_t *, ...), fwprintf(void *, const wchar_t *, ...);
int fputws(const wchar_t *, void *), swscanf(const wchar_t *, const wchar_t *, ...);
int iswctype(int, unsigned), __maskrune(int, unsigned long), wctrans(const char *), towctrans(int, int);
unsigned wctype(const char *);
unsigned long wcsftime(wchar_t *, unsigned long, const wchar_t *, const void *);
void *gmtime(const long *);
char *tmpnam(char *);
int access(const char *, int);

union half {
  _Float16 value;
  unsigned short bits;
};

static unsigned short from_float(volatile float x) { return (union half){x}.bits; }
static unsigned short from_double(volatile double x) { return (union half){x}.bits; }
static float to_float(volatile unsigned short bits) { return (union half){.bits = bits}.value; }

/* Each finite half comes back, and what lies between two goes to the nearer, or else to the even one. */
static int wrong_halves(void) {
  int wrong = 0;
  for (int bits = 0; bits < 0x7bff; bits++) {
    double low = to_float(bits), middle = (low + to_float(bits + 1)) / 2;
    wrong += from_float(low) != bits || from_double(-low) != (bits | 0x8000) || to_float(bits | 0x8000) != -low;
    wrong += from_float(middle) != bits + bits % 2 || from_double(middle) != bits + bits % 2;
    wrong += from_double(middle * (1 + 0x1p-50)) != bits + 1 || from_double(middle * (1 - 0x1p-50)) != bits;
  }
  return wrong;
}

int main(void) {
  printf("%d %g %g %g %g\n", wrong_halves(), to_float(1), to_float(0x3e00), to_float(0x7bff), to_float(0xfc00));
  printf("%x %x %x %x %x\n", from_float(65519), from_float(65520), from_double(-1e300), from_double(1e-300),
         from_float(to_float(0x7e01)));

  printf("%d %d %d %u %c %c %d\n", iswctype('7', wctype("alnum")), iswctype('g', wctype("xdigit")),
         __maskrune('\t', wctype("blank")) != 0, wctype("none"), towctrans('a', wctrans("toupper")),
         towctrans('B', wctrans("tolower")), wctrans("none"));

  wchar_t word[16];
  float real;
  int count = swscanf(L"0x1p3s word", L"%as %ls", &real, word);
  count = wprintf(L"%d %g %ls %s ", count, real, word, "narrow");
  fwprintf(__stdoutp, L"%d ", count);
  wcsftime(word, 16, L"%Y-%m-%d\n", gmtime(&(long){86400}));
  fputws(word, __stdoutp);
  printf("%d\n", access(tmpnam(0), 0));
}
