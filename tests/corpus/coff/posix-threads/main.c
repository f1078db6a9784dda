#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { WORKERS = 3 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t started;
static int turn, prepared, written, destroyed, serial;
static _Thread_local int own = 100;
static _Thread_local _Alignas(64) char zeros[200];

static void prepare(void) { prepared++; }
static void destroy(void *value) { __atomic_add_fetch(&destroyed, (intptr_t)value, __ATOMIC_SEQ_CST); }

static void *work(void *argument) {
  int number = (intptr_t)argument;
  sem_post(&started);
  pthread_once(&once, prepare);
  pthread_setspecific(key, argument);
  own += number, zeros[199] += number;
  if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD) serial++;
  for (int i = 0; i < 1000; i++) pthread_rwlock_wrlock(&table), written++, pthread_rwlock_unlock(&table);
  pthread_mutex_lock(&lock);
  while (turn != number) pthread_cond_wait(&changed, &lock);
  printf("thread %d has %d %d\n", number, own, zeros[199]);
  turn--;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  if (number == 2) pthread_exit((void *)20);
  return pthread_getspecific(key);
}

int main(void) {
  pthread_t threads[WORKERS];
  pthread_key_create(&key, destroy);
  pthread_barrier_init(&barrier, NULL, WORKERS);
  sem_init(&started, 0, 0);
  turn = WORKERS, own = 7;
  /* winpthreads sets a static lock up at its first use, and fails with EINVAL if two threads race to that. */
  pthread_rwlock_rdlock(&table), pthread_rwlock_unlock(&table);
  for (intptr_t i = 0; i < WORKERS; i++) pthread_create(&threads[i], NULL, work, (void *)(i + 1));
  for (int i = 0; i < WORKERS; i++) sem_wait(&started);
  intptr_t sum = 0;
  for (int i = 0; i < WORKERS; i++) {
    void *result;
    pthread_join(threads[i], &result);
    sum += (intptr_t)result;
  }
  printf("sum %d, once %d, serial %d, written %d, destroyed %d, own %d\n", (int)sum, prepared, serial, written, destroyed, own);
  struct timespec soon;
  clock_gettime(CLOCK_REALTIME, &soon);
  pthread_mutex_lock(&lock);
  printf("%d", pthread_cond_timedwait(&changed, &lock, &soon) == ETIMEDOUT);
  printf(" %d %d", pthread_mutex_trylock(&lock) == EBUSY, pthread_mutex_lock(&recursive));
  printf(" %d %d\n", pthread_mutex_lock(&recursive), pthread_equal(pthread_self(), pthread_self()));
  return 0;
}
