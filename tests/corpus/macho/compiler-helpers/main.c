int printf(const char *, ...), __fpclassifyd(double);
double __sinpi(double), __cospi(double);
float sinf(float), cosf(float), powf(float, float);
void (*volatile call)(void);

static void done(int *value) { printf("done %d\n", *value); }

int main(int argc, char **argv) {
  __attribute__((cleanup(done))) int guard = 4;
  volatile char room[40000 * argc];
  room[0] = 0;
  if (call) call();
  __int128 wide = ((__int128)argc << 100) / (argc + 2);
  _Complex double z = __builtin_complex(1.0 * argc, 2.0) / __builtin_complex(3.0, 4.0 * argc);
  printf("%ld %.2f %.2f %.3f\n", (long)(wide >> 64), __real__ z, __imag__ z, __builtin_powi(1.5, argc + 2));
  printf("%.4f %.4f %.1f\n", sinf(argc), cosf(argc), powf(10, argc));
  printf("%g %g %g %d\n", __sinpi(argc), __cospi(argc / 2.0), __sinpi(argc * 1.5), __fpclassifyd(argc));
}
