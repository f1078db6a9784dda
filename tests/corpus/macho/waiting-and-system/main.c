typedef unsigned long size_t;
struct timeval { long seconds; int microseconds, padding; };
struct pollfd { int descriptor; short events, results; };
struct stat { int before[12]; long modified, nanoseconds, rest[10]; };

int printf(const char *, ...), *__error(void), pipe(int *), mlock(void *, size_t), munlock(void *, size_t);
int mkdirat(int, const char *, int), unlinkat(int, const char *, int), utimes(const char *, struct timeval *);
int utimensat(int, const char *, long *, int), fstatat(int, const char *, struct stat *, int) __asm__("_fstatat$INODE64");
int poll(struct pollfd *, unsigned, int), select(int, int *, int *, int *, struct timeval *) __asm__("_select$1050");
int sysctl(int *, unsigned, void *, size_t *, void *, size_t), sysctlbyname(const char *, void *, size_t *, void *, size_t);
int getrlimit(int, long *), fnmatch(const char *, const char *, int), CCRandomGenerateBytes(void *, size_t);
int timingsafe_bcmp(const void *, const void *, size_t), pthread_create(void **, void *, void *(*)(void *), void *), pthread_join(void *, void **);
long sysconf(int);
char *pthread_get_stackaddr_np(void *), *pthread_self(void);
size_t pthread_get_stacksize_np(void *);
void os_unfair_lock_lock(int *), os_unfair_lock_unlock(int *), dispatch_once(long *, void (^)(void));

#define SHOW(value) printf(" %ld", (long)(value))
enum { AT_FDCWD = -2, AT_REMOVEDIR = 0x80, UTIME_NOW = -1, UTIME_OMIT = -2, POLLIN = 1, POLLOUT = 4, FNM_PATHNAME = 2 };

static long once, total;
static int lock;

static void *count(void *unused) {
  dispatch_once(&once, ^{ total += 1; });
  for (int i = 0; i < 100000; i++) os_unfair_lock_lock(&lock), total += 2, os_unfair_lock_unlock(&lock);
  return (void *)(long)((size_t)(pthread_get_stackaddr_np(pthread_self()) - (char *)&unused) < pthread_get_stacksize_np(pthread_self()));
}

int main(void) {
  struct stat status;
  printf("paths"), SHOW(mkdirat(AT_FDCWD, "folder", 0700)), SHOW(utimes("folder", (struct timeval[]){{1, 2, -1}, {3, 4, -1}}));
  SHOW(utimensat(AT_FDCWD, "folder", (long[]){0, UTIME_NOW, 0, UTIME_OMIT}, 0));
  fstatat(AT_FDCWD, "folder", &status, 0), SHOW(status.modified), SHOW(status.nanoseconds), SHOW(unlinkat(AT_FDCWD, "folder", AT_REMOVEDIR));
  SHOW(fnmatch("*", "a/b", 0)), SHOW(fnmatch("*", "a/b", FNM_PATHNAME));

  int ends[2], set[32] = {0};
  pipe(ends), set[ends[0] / 32] = 1 << ends[0] % 32;
  struct pollfd entries[] = {{ends[0], POLLIN}, {ends[1], POLLOUT}};
  struct timeval limit = {0, 500, -1};
  printf("\nwaiting"), SHOW(poll(entries, 2, 0)), SHOW(entries[0].results), SHOW(entries[1].results);
  SHOW(select(ends[0] + 1, set, 0, 0, &limit)), SHOW(limit.microseconds);

  int processors;
  long page, files[2], random[2] = {0};
  printf("\nsystem"), sysctl((int[]){6, 25}, 2, &processors, &(size_t){4}, 0, 0), SHOW(processors == sysconf(58));
  sysctlbyname("hw.pagesize", &page, &(size_t){8}, 0, 0), SHOW(page), SHOW(sysctlbyname("hw.absent", &page, &(size_t){8}, 0, 0)), SHOW(*__error());
  getrlimit(8, files), SHOW(files[0] == sysconf(5)), SHOW(mlock(random, 16)), SHOW(munlock(random, 16));
  SHOW(CCRandomGenerateBytes(random, 16)), SHOW(timingsafe_bcmp(random, random + 1, 8)), SHOW(timingsafe_bcmp(random, random, 8));

  void *thread, *result;
  pthread_create(&thread, 0, count, 0);
  printf("\nthreads"), SHOW(count(0)), pthread_join(thread, &result), SHOW(result), SHOW(total), SHOW(once);
  return printf("\n") < 0;
}
