int puts(const char *);
__declspec(dllimport) int printf(const char *, ...);
__declspec(dllimport) const unsigned short *_pctype;
unsigned long long length_of(const char *);
void SetLastError(unsigned);
__declspec(dllimport) unsigned last_error(void);

int main(void) {
  puts("through a jump");
  SetLastError(1234);
  unsigned error = last_error();
  printf("%u %d %d\n", error, (int)length_of("seven.."), _pctype['7'] & 4);
  return 0;
}
