typedef struct { long signature; char rest[56]; } Mutex, Attributes;
typedef struct { long signature; char rest[40]; } Condition;
typedef struct { long signature; char rest[8]; } Once;
int printf(const char *, ...), pthread_create(void **, Attributes *, void *(*)(void *), void *), pthread_join(void *, void **);
int pthread_mutex_lock(Mutex *), pthread_mutex_unlock(Mutex *), pthread_once(Once *, void (*)(void));
int pthread_cond_wait(Condition *, Mutex *), pthread_cond_broadcast(Condition *);
int pthread_cond_timedwait(Condition *, Mutex *, long *), clock_gettime(int, long *);
int pthread_key_create(unsigned long *, void (*)(void *)), pthread_setspecific(unsigned long, void *);
int pthread_attr_init(Attributes *), pthread_attr_setdetachstate(Attributes *, int);
int setjmp(int *), raise(int), fork(void), waitpid(int, int *, int), fflush(void *);
void longjmp(int *, int), (*signal(int, void (*)(int)))(int);
int sigaction(int, void *, void *), sigprocmask(int, unsigned *, unsigned *);
enum { SIGUSR1 = 30, SIGUSR2, SIG_BLOCK = 1, SIG_UNBLOCK, SA_RESETHAND = 4, JOINABLE = 1, CLOCK_MONOTONIC = 6 };

static Mutex lock = {0x32AAABA7}, checked = {0x32AAABA1}, recursive = {0x32AAABA2};
static Condition changed = {0x3CB0B1BB};
static Once once = {0x30B1BCBA};
static unsigned long key = -1;
static int turn, forgotten;
static struct { int buffer[37], canary; } jump = {.canary = 77};

static void forget(void *value) { __atomic_add_fetch(&forgotten, (long)value, __ATOMIC_SEQ_CST); }
static void prepare(void) { printf("key %d\n", pthread_key_create(&key, forget) == 0 && key < 1024); }

static void *take_turn(void *own) {
  pthread_once(&once, prepare);
  pthread_setspecific(key, own);
  pthread_mutex_lock(&lock);
  while (turn != (long)own) pthread_cond_wait(&changed, &lock);
  printf("turn %d\n", turn++);
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  return own;
}

static volatile int noted;
static void note(int number) { noted = number; }
static void escape(int number) { longjmp(jump.buffer, number); }

int main(void) {
  void *threads[3];
  Attributes attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, JOINABLE);
  for (long i = 2; i >= 0; i--) pthread_create(&threads[i], &attributes, take_turn, (void *)i);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
  pthread_mutex_lock(&checked);
  pthread_mutex_lock(&recursive);
  printf("%d %d %d\n", forgotten, pthread_mutex_lock(&checked), pthread_mutex_lock(&recursive));
  long time[2] = {0, 0};
  printf("%d", pthread_cond_timedwait(&changed, &checked, time));
  printf(" %d\n", clock_gettime(CLOCK_MONOTONIC, time));

  /* The second signal arrives only if the jump has restored the mask. */
  static volatile int rounds;
  signal(SIGUSR1, escape);
  int number = setjmp(jump.buffer);
  printf("%d %d\n", number, jump.canary);
  if (rounds++ < 2) raise(SIGUSR1);

  struct { void (*handler)(int); unsigned mask; int flags; } action = {note, 0, SA_RESETHAND}, after;
  unsigned blocked = 1u << (SIGUSR2 - 1), before;
  sigaction(SIGUSR2, &action, 0);
  sigprocmask(SIG_BLOCK, &blocked, 0);
  raise(SIGUSR2);
  printf("%d", noted);
  sigprocmask(SIG_UNBLOCK, &blocked, &before);
  sigaction(SIGUSR2, 0, &after);
  printf(" %d %x %d\n", noted, before, after.handler == 0);

  fflush(0);
  int status, child = fork();
  if (child == 0) raise(SIGUSR2);
  waitpid(child, &status, 0);
  printf("%d %d\n", status, signal(SIGUSR1, 0) == escape);
}
