int printf(const char *, ...);
extern int absent(void) __attribute__((weak_import)), present(void) __attribute__((weak_import));
extern int private_value, bare(void) __asm__("no_underscore"), no_underscore(void);
int replaced_by_other(void), first_by_other(void);

__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((weak)) int first(void) { return 1; }
int tentative, meets_weak;
char grows[4];
static long zeros[1 << 20];

int main(int argc, char **argv) {
  zeros[argc] = 1;
  printf("%d %d %d %d\n", replaced(), replaced_by_other(), first(), first_by_other());
  printf("%d %d %ld\n", tentative, meets_weak, (long)grows % 256 + zeros[(1 << 20) - argc]);
  printf("%d %d %d %d %d\n", absent ? absent() : -1, present ? present() : -1, private_value, bare(), no_underscore());
}
