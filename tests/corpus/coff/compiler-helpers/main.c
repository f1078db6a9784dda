int printf(const char *, ...);
double ldexp(double, int);
#ifdef _MSC_VER
typedef struct { _Alignas(16) char bytes[256]; } jmp_buf[1];
int _setjmp(jmp_buf);
void longjmp(jmp_buf, int);
#define setjmp _setjmp
#else
#include <setjmp.h>
#endif

static jmp_buf back;
static volatile __int128 big = ((__int128)123456789 << 70) + 12345, small = -1000000007;
static volatile double real = 3, imaginary = 4;

static void show(__int128 value) { printf("%llx:%llx ", (long long)(value >> 64), (long long)value); }

__attribute__((noinline)) static double leave(int depth, double x) {
  double kept = ldexp(x, depth);
  if (depth == 0) longjmp(back, 0);
  return leave(depth - 1, x + 1) + kept;
}

__attribute__((noinline)) static int jump(void) {
  if (setjmp(back) == 1) return 1;
  return leave(5, real) > 0 ? 2 : 3;
}

int main(void) {
  show(big / small), show(big % small), show((unsigned __int128)small / big), show((unsigned __int128)small % big);
  show((__int128)(real * 1e30)), show((unsigned __int128)(float)(imaginary * 1e20));
  printf("\n%.0f %.0f\n", (double)big / 1e15, (float)(unsigned __int128)big / 1e25);
  _Complex double z = __builtin_complex(real, imaginary), quotient = z * z / (z + 1);
  _Complex float narrow = (_Complex float)z / (_Complex float)quotient;
  printf("%.4f %.4f %.3f %.3f %.1f\n", __real__ quotient, __imag__ quotient, __real__ narrow, __imag__ narrow,
         __builtin_powi(real, (int)imaginary));
  double a = real * 2, b = imaginary * 3, c = a * b;
  int jumped = jump();
  printf("%d %.0f %.0f %.0f %d\n", jumped, a, b, c, __builtin_popcountll(small));
  return 0;
}
