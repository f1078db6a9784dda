typedef struct { unsigned char *p; int r, w; short flags, file; void *buffer[2]; int line_size; } FILE;
struct stat { int dev; unsigned short mode, links; long inode; int ids[3]; long times[8], size, rest[5]; };
struct dirent { long inode, next; unsigned short size, length; unsigned char type; char name[1024]; };
extern FILE *__stdoutp;
extern struct { char head[60]; unsigned type[256]; int lower[256], upper[256]; } _DefaultRuneLocale;
FILE *fopen(const char *, const char *);
int printf(const char *, ...), fprintf(FILE *, const char *, ...), fscanf(FILE *, const char *, ...), fclose(FILE *);
int __srget(FILE *), __swbuf(int, FILE *), fgetpos(FILE *, long *), feof(FILE *), *__error(void), __maskrune(int, long);
int open(const char *, int, ...), close(int), fcntl(int, int, ...), pipe(int *), mkdir(const char *, int);
int rmdir(const char *), unlink(const char *), closedir(void *), stat(const char *, struct stat *) __asm__("_stat$INODE64");
void *opendir(const char *) __asm__("_opendir$INODE64"), *mmap(void *, long, int, int, int, long);
struct dirent *readdir(void *) __asm__("_readdir$INODE64");
long read(int, void *, long), write(int, const void *, long), strtol(const char *, char **, int), sysconf(int);
char *strerror(int);
unsigned long strlcpy(char *, const char *, unsigned long), strlcat(char *, const char *, unsigned long);
void qsort_r(void *, long, long, void *, int (*)(void *, const void *, const void *));

#define errno (*__error())
#define getc_unlocked(f) (--(f)->r < 0 ? __srget(f) : *(f)->p++)
#define putc_unlocked(c, f) (--(f)->w >= 0 || (f)->w >= (f)->line_size ? *(f)->p++ = (c) : __swbuf(c, f))
enum { O_WRONLY = 1, O_NONBLOCK = 4, O_APPEND = 8, O_CREAT = 0x200, O_EXCL = 0x800, F_GETFL = 3, F_SETFL = 4 };

static int compare(void *sign, const void *a, const void *b) { return *(int *)sign * (*(char *)a - *(char *)b); }

static void streams(void) {
  FILE *file = fopen("box/note", "w"), *terminal = __stdoutp;
  __stdoutp = file;
  printf("%d ", 12);
  __stdoutp = terminal;
  putc_unlocked('x', file);
  fclose(file);
  int descriptor = open("box/note", O_WRONLY | O_APPEND), number;
  write(descriptor, "y", 1);
  close(descriptor);
  file = fopen("box/note", "r");
  long position[2] = {0, 9};
  fscanf(file, "%d ", &number);
  fgetpos(file, position);
  fprintf(__stdoutp, "%d at %ld %ld:", number, position[0], position[1]);
  for (int c; (c = getc_unlocked(file)) >= 0;) printf(" %c", c);
  printf(" %d %x", feof(file), file->flags & 0x60);
  file->flags &= ~0x60;
  printf(" %d\n", feof(file));
  fclose(file);
}

static void errors(void) {
  int ends[2], result = open("box/note", O_WRONLY | O_CREAT | O_EXCL, 0600);
  printf("%d %d\n", result, errno);
  result = rmdir("box");
  printf("%d %d %s\n", result, errno, strerror(errno));
  pipe(ends);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  result = read(ends[0], &result, 1);
  printf("%d %d %d\n", result, errno, fcntl(ends[0], F_GETFL));
  errno = 0;
  strtol("12", 0, 10);
  printf("%d", errno);
  strtol("99999999999999999999", 0, 10);
  printf(" %d", errno);
  errno = 11;
  printf(" %d\n", errno);
}

static void locales(void) {
  void *newlocale(int, const char *, void *), *wide = newlocale(2, "C.UTF-8", 0);
  int snprintf_l(char *, long, void *, const char *, ...), ___mb_cur_max_l(void *), fputwc(int, FILE *);
  long mbrtowc_l(int *, const char *, long, void *, void *);
  char text[8];
  int character;
  long size = mbrtowc_l(&character, "\xc3\xa9", 2, 0, wide);
  snprintf_l(text, sizeof text, 0, "%.1f", 2.5);
  printf("%s %d %ld %x ", text, ___mb_cur_max_l(0), size, character);
  fputwc('\n', __stdoutp);
}

int main(void) {
  mkdir("box", 0700);
  streams();
  errors();
  locales();
  struct stat status;
  stat("box/note", &status);
  printf("%o %ld", status.mode >> 12, status.size);
  void *folder = opendir("box");
  for (struct dirent *entry; (entry = readdir(folder));)
    if (entry->name[0] != '.') printf(" %s %d\n", entry->name, entry->length);
  closedir(folder);
  unlink("box/note");
  rmdir("box");
  char text[6];
  strlcpy(text, "bca", sizeof text);
  printf("%lu", strlcat(text, "edf", sizeof text));
  qsort_r(text, 5, 1, &(int){-1}, compare);
  printf(" %s %d %ld\n", text, *(char *)mmap(0, 4096, 3, 0x1002, -1, 0), sysconf(29));
  printf("%x %x %c %x\n", _DefaultRuneLocale.type['B'], _DefaultRuneLocale.type[' '], _DefaultRuneLocale.upper['q'],
         __maskrune('7', 0x4ff));
}
