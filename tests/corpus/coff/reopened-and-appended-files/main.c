#include <direct.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void show(const char *name) {
  FILE *file = fopen(name, "rb");
  for (int byte; (byte = getc(file)) != EOF;) putchar(byte == '\r' ? 'R' : byte == '\n' ? 'N' : byte);
  fclose(file);
  puts("");
}

static void append(const char *mode) {
  FILE *file = fopen("first", mode);
  printf("%ld ", ftell(file));
  fputs("+\n", file);
  fflush(file);
  printf("%ld ", ftell(file));
  fclose(file);
}

int main(void) {
  FILE *file = fopen("first", "w");
  fputs("12\nx\n", file);
  printf("%d ", freopen("second", "wb", file) == file);
  fputs("bytes\n", file);
  FILE *missing = freopen("missing", "r", file);
  printf("%d %d ", !missing, errno == ENOENT);
  show("second");

  append("a"), append("ab"), append("a+"), show("first");

  int number;
  freopen("first", "r", stdin);
  scanf("%d", &number);
  printf("%d %d ", number, getchar());
  freopen("second", "w", stderr);
  errno = ENOENT;
  perror("log");
  fclose(stderr), fclose(stdin);
  show("second");
  remove("first"), remove("second");

  char small[2], message[7], path[4096], *made = _getcwd(NULL, 0);
  printf("%d %d ", strcmp(made, getcwd(path, sizeof path)), !_getcwd(small, sizeof small));
  printf("%d ", errno == ERANGE);
  int failed = strerror_s(message, sizeof message, ENOENT);
  printf("%d %s ", failed, message);
  free(made);

  time_t start = 86400;
  _putenv("TZ=EST5");
  _tzset();
  printf("%d\n", localtime(&start)->tm_hour);
}
