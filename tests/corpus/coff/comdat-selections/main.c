int printf(const char *, ...);

extern const int any, same_size, same_contents, largest[], only1, only2;
__attribute__((section("notes$z"))) const int notes_end = 0;
__attribute__((section("notes$a"))) const int notes_start = 0;

int main(void) {
  printf("%d %d %d %d %d\n", any, same_size, same_contents, largest[0], largest[2]);
  printf("%d %d\n", (const char *)&only1 + only1 == (const char *)largest, (const char *)&only2 + only2 == (const char *)largest);
  for (const int *volatile at = &notes_start; at < &notes_end; at++)
    if (*at) printf("note %d\n", *at);
  return 0;
}
