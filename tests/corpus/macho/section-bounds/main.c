int printf(const char *, ...);
extern const char *start[] __asm__("section$start$__DATA$__menu"), *end[] __asm__("section$end$__DATA$__menu");
extern int cheap[] __asm__("section$start$__TEXT$__menu"), dear[] __asm__("section$end$__TEXT$__menu");
extern char none[] __asm__("section$start$__DATA$__none"), no_more[] __asm__("section$end$__DATA$__none");

__attribute__((used, section("__DATA,__menu"))) static const char *const dish = "fish";

int main(void) {
  for (const char **at = start; at < end; at++) printf("%s\n", *at);
  printf("%ld: %d %d; %ld\n", dear - cheap, cheap[0], cheap[1], no_more - none);
}
