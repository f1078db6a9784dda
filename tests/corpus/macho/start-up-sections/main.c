int printf(const char *, ...), puts(const char *), atexit(void (*)(void));

static void handler(void) { puts("handler"); }
static void first(int argc, char **argv) { printf("first %d %s\n", argc, argv[1]); }
static void second(void) { puts("second"); }
static void down_one(void) { puts("down one"); }
static void down_two(void) { puts("down two"); }
void by_offset(void) { puts("by offset"); }

__attribute__((used, section("__DATA,__mod_init_func,mod_init_funcs"))) static void *up[] = {first, second};
__attribute__((used, section("__DATA,__mod_term_func,mod_term_funcs"))) static void *down[] = {down_one, down_two};

int main(void) {
  atexit(handler);
  extern void *start[] __asm__("section$start$__DATA$__mod_init_func"), *end[] __asm__("section$end$__DATA$__mod_init_func");
  extern char code[] __asm__("section$start$__TEXT$__text"), code_end[] __asm__("section$end$__TEXT$__text");
  printf("main %ld %d %d\n", end - start, start[1] == second, code <= (char *)main && (char *)main < code_end);
}
