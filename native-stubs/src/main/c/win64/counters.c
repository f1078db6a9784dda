/* MinGW's barriers and semaphores, each of which is a pointer to one of glibc's. */
#include "win64.h"
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

ADAPT(int, pthread_barrier_init, pthread_barrier_t **barrier, UNUSED void *attributes, unsigned count) {
    if (count == 0) return EINVAL;
    return (*barrier = malloc(sizeof **barrier)) ? pthread_barrier_init(*barrier, NULL, count) : ENOMEM;
}

ADAPT(int, pthread_barrier_destroy, pthread_barrier_t **barrier) { return pthread_barrier_destroy(*barrier), free(*barrier), 0; }
ADAPT(int, pthread_barrier_wait, pthread_barrier_t **barrier) { return pthread_barrier_wait(*barrier) != 0; }

ADAPT(int, sem_init, sem_t **semaphore, int between_processes, unsigned count) {
    if (between_processes) return errno = EPERM, -1;
    return (*semaphore = malloc(sizeof **semaphore)) ? sem_init(*semaphore, false, count) : -1;
}

ADAPT(int, sem_destroy, sem_t **semaphore) { return sem_destroy(*semaphore), free(*semaphore), 0; }
ADAPT(int, sem_post, sem_t **semaphore) { return sem_post(*semaphore); }
ADAPT(int, sem_trywait, sem_t **semaphore) { return sem_trywait(*semaphore); }
ADAPT(int, sem_getvalue, sem_t **semaphore, int *count) { return sem_getvalue(*semaphore, count); }

ADAPT(int, sem_wait, sem_t **semaphore) {
    while (sem_wait(*semaphore) != 0) {}
    return 0;
}
