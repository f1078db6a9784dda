#include <direct.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static void dump(const char *name) {
  FILE *file = fopen(name, "rb");
  for (int byte; (byte = getc(file)) != EOF;) printf(byte < ' ' ? "<%d>" : "%c", byte);
  printf(" eof %d\n", feof(file) != 0);
  fclose(file);
}

int main(void) {
  _mkdir("folder");
  FILE *file = fopen("folder\\notes.txt", "w");
  fputs("one\n", file);
  fprintf(file, "%d %s\n", 2, "two");
  fwrite("three\n", 1, 6, file);
  fflush(file);
  printf("written %ld\n", ftell(file));
  dump("folder/notes.txt");
  fclose(file);

  file = fopen("folder/notes.txt", "a");
  fputc('4', file);
  fputc('\n', file);
  fclose(file);

  char line[16], word[8];
  int number;
  file = fopen("folder/notes.txt", "rt");
  printf("first %d", (int)strlen(fgets(line, sizeof line, file)));
  long second = ftell(file);
  printf(" at %ld, fields %d", second, fscanf(file, "%d %7s", &number, word));
  printf(": %d %s\n", number, word);
  fseek(file, second, SEEK_SET);
  ungetc(getc(file), file);
  printf("rest %d", (int)fread(line, 1, sizeof line, file));
  printf(" eof %d error %d", feof(file) != 0, ferror(file));
  fseek(file, 0, SEEK_END);
  printf(" size %ld\n", ftell(file));
  fclose(file);

  file = fopen("bytes.bin", "w+b");
  fwrite("a\nb\r\n", 1, 5, file);
  fseek(file, -3L, SEEK_CUR);
  fputc('B', file);
  fclose(file);
  dump("bytes.bin");

  printf("%d", fopen("absent", "r") == NULL);
  printf(" %d %s\n", errno, strerror(errno));
  printf("%d", _rmdir("folder"));
  printf(" %d\n", errno == ENOTEMPTY);
  printf("%d", rename("bytes.bin", "folder/notes.txt") != 0);
  printf(" %d %d", remove("bytes.bin"), remove("folder/notes.txt"));
  printf(" %d\n", _rmdir("folder"));
  return 0;
}
