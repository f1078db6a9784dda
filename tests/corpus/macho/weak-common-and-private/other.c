int replaced(void) { return 2; }
__attribute__((weak)) int first(void) { return 2; }
int replaced_by_other(void) { return replaced(); }
int first_by_other(void) { return first(); }
int tentative = 5;
__attribute__((weak)) int meets_weak = 6;
__attribute__((aligned(256))) char grows[4000];
__attribute__((visibility("hidden"))) int private_value = 8;
int present(void) { return 7; }
int bare(void) __asm__("no_underscore");
int bare(void) { return 9; }
int no_underscore(void) { return 10; }
