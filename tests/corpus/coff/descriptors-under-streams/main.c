#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <malloc.h>
#include <share.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utime.h>

#define SHOW(value) printf(" %lld", (long long)(value))
#define FAILS(call) (errno = 0, SHOW(call), SHOW(errno))

static void show(const char *bytes, int count) {
  putchar(' ');
  for (int i = 0; i < count; i++) putchar(bytes[i] == '\r' ? 'R' : bytes[i] == '\n' ? 'N' : bytes[i] == 26 ? 'Z' : bytes[i]);
}

static void dump(const char *name) {
  char bytes[64];
  int file = _open(name, _O_RDONLY | _O_BINARY);
  show(bytes, _read(file, bytes, sizeof bytes));
  _close(file);
}

static void text(void) {
  char bytes[32];
  int file = _open("text", _O_RDWR | _O_CREAT | _O_EXCL, _S_IREAD | _S_IWRITE);
  printf("text"), SHOW(_write(file, "ab\nc\rd\n\x1a" "e", 9)), SHOW(_tell(file)), dump("text");
  _lseek(file, 0, SEEK_SET);
  for (int count; (count = _read(file, bytes, 3)) > 0;) show(bytes, count);
  _lseek(file, -1, SEEK_END), show(bytes, _read(file, bytes, 3)), SHOW(_eof(file));
  SHOW(_setmode(file, _O_BINARY) == _O_TEXT), SHOW(_chsize(file, 4)), SHOW(_filelength(file));
  SHOW(_lseeki64(file, 1LL << 32, SEEK_SET)), FAILS(_lseek(file, -1, SEEK_SET)), SHOW(_commit(file)), _close(file);
  file = _open("text", _O_WRONLY | _O_APPEND), _write(file, "\n", 1), _close(file), dump("text");
  FAILS(_open("text", _O_WRONLY | _O_CREAT | _O_EXCL, _S_IWRITE)), FAILS(_open("absent", _O_RDONLY)), FAILS(_open(".", _O_RDONLY));
}

static void streams(void) {
  FILE *stream = _wfopen(L"stream", L"w");
  printf("\nstreams"), fputs("a\n", stream), fflush(stream);
  _setmode(_fileno(stream), _O_BINARY), fputs("b\n", stream), fflush(stream);
  int copy = _dup(_fileno(stream));
  SHOW(copy - _fileno(stream)), fclose(stream), _write(copy, "c\n", 2);
  stream = _fdopen(copy, "wt"), fputs("d\n", stream), SHOW(_fileno(stream) == copy), fclose(stream), dump("stream");

  fflush(stdout);
  int saved = _dup(1), file = _creat("redirected", _S_IREAD | _S_IWRITE), result = _dup2(file, 1);
  puts("out"), fflush(stdout), _close(1);
  int lowest = _open("stream", _O_WRONLY | _O_TRUNC | _O_BINARY);
  puts("again"), fflush(stdout), _dup2(saved, 1), _close(saved);
  SHOW(result), SHOW(lowest), dump("redirected"), dump("stream");
  SHOW(_dup2(file, 40)), SHOW(_write(40, "+", 1)), SHOW(_close(40)), _close(file), dump("redirected");

  int ends[2];
  char bytes[8];
  _pipe(ends, 0, _O_TEXT), _write(ends[1], "x\ny", 3), _close(ends[1]);
  for (int count; (count = _read(ends[0], bytes, 2)) > 0;) show(bytes, count);
  _close(ends[0]);
  fclose(fopen("gone", "wD")), SHOW(_access("gone", 0));
}

static void status(void) {
  struct _stat64 large;
  struct stat plain;
  printf("\nstatus"), _wmkdir(L"dir");
  int file = _wopen(L"dir\\\u00e9t\u00e9.exe", _O_WRONLY | _O_CREAT, _S_IREAD | _S_IWRITE);
  _write(file, "12345", 5), SHOW(fstat(file, &plain)), SHOW(plain.st_size), printf(" %o", plain.st_mode), _close(file);
  _wutime64(L"dir/\u00e9t\u00e9.exe", &(struct __utimbuf64){1000000000, 1200000000});
  _wstat64(L"dir/\u00e9t\u00e9.exe", &large), printf(" %o", large.st_mode), SHOW(large.st_size), SHOW(large.st_mtime);
  _close(_creat("dir/B", _S_IREAD)), stat("dir/B", &plain), printf(" %o", plain.st_mode), FAILS(_unlink("dir/B"));
  _chmod("dir/B", _S_IREAD | _S_IWRITE), stat("dir", &plain), printf(" %o", plain.st_mode), FAILS(_stat64("absent", &large));

  struct _wfinddata64_t found;
  intptr_t search = _wfindfirst64(L"dir\\*.EXE", &found);
  SHOW(found.name[0]), SHOW(found.size), SHOW(found.time_write), FAILS(_wfindnext64(search, &found)), _findclose(search);
  char *full = _fullpath(NULL, "dir\\.\\x\\..\\B", 0);
  SHOW(_chdir("dir")), SHOW(_access(full, 6)), SHOW(remove("B")), SHOW(_wremove(found.name)), _chdir(".."), SHOW(_wrmdir(L"dir"));
}

static void environment(void) {
  char small[4], large[16];
  size_t needed;
  printf("\nenvironment"), _putenv_s("Tenon_Case", "first"), _wputenv_s(L"TENON_CASE", L"second");
  SHOW(getenv_s(&needed, small, sizeof small, "tenon_case")), SHOW(needed);
  SHOW(getenv_s(&needed, large, sizeof large, "Tenon_Case")), printf(" %s %ls", large, _wgetenv(L"tenon_case"));
  _putenv("tenon_case="), SHOW(!getenv("Tenon_Case"));

  char *block = malloc(13);
  SHOW(_msize(block)), SHOW(_msize(realloc(block, 1000))), SHOW(_msize(_strdup("abc")));
  wchar_t wide[4];
  SHOW(wcsncpy_s(wide, 4, L"abcdef", _TRUNCATE)), SHOW(_wcsicmp(wide, L"ABC")), SHOW(_itoa_s(-42, large, sizeof large, 10)), puts(large);
}

int main(void) {
  text(), streams(), status(), environment();
  return remove("text") | remove("stream") | remove("redirected");
}
