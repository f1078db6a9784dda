int printf(const char *, ...);

__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((weak)) int kept(void) { return 2; }
__attribute__((weak)) int setting = 3, own_setting = 4;
__attribute__((weak)) int absent(void), only_in_member(void), present(void);
int target(void) { return 5; }
int alias(void) __attribute__((weak, alias("target")));
int from_other(void);

int main(void) {
  printf("%d %d %d %d\n", replaced(), kept(), setting, own_setting);
  printf("%d %d %d %d\n", absent ? absent() : -1, only_in_member ? only_in_member() : -1, present ? present() : -1, from_other());
  return 0;
}
