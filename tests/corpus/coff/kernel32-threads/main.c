#define WIN32_LEAN_AND_MEAN
#include <process.h>
#include <stdio.h>
#include <windows.h>

enum { WORKERS = 4, ROUNDS = 5000 };

static CRITICAL_SECTION section;
static SRWLOCK slim = SRWLOCK_INIT;
static CONDITION_VARIABLE arrival = CONDITION_VARIABLE_INIT;
static HANDLE go, mutex, tickets;
static DWORD slot;
static int totals[3], arrived;

static DWORD WINAPI work(void *argument) {
  TlsSetValue(slot, argument);
  SetLastError((DWORD_PTR)argument);
  WaitForSingleObject(go, INFINITE);
  DWORD error = GetLastError();
  for (int i = 0; i < ROUNDS; i++) {
    EnterCriticalSection(&section), EnterCriticalSection(&section);
    totals[0]++;
    LeaveCriticalSection(&section), LeaveCriticalSection(&section);
    AcquireSRWLockExclusive(&slim), totals[1]++, ReleaseSRWLockExclusive(&slim);
    if (i % 100 == 0) WaitForSingleObject(mutex, INFINITE), totals[2]++, ReleaseMutex(mutex);
  }
  AcquireSRWLockExclusive(&slim), arrived++, ReleaseSRWLockExclusive(&slim);
  WakeAllConditionVariable(&arrival);
  return error * 10 + (DWORD_PTR)TlsGetValue(slot);
}

static unsigned __stdcall leave_early(void *argument) {
  ReleaseSemaphore(tickets, 2, NULL);
  _endthreadex(42);
  return argument != NULL;
}

int main(void) {
  InitializeCriticalSection(&section);
  go = CreateEventA(NULL, TRUE, FALSE, NULL), mutex = CreateMutexA(NULL, FALSE, NULL);
  tickets = CreateSemaphoreA(NULL, 0, 2, NULL);
  slot = TlsAlloc();
  HANDLE threads[WORKERS];
  DWORD code, id;
  for (DWORD_PTR i = 0; i < WORKERS; i++) threads[i] = CreateThread(NULL, 0, work, (void *)(i + 1), 0, &id);
  GetExitCodeThread(threads[0], &code);
  printf("waiting %d %d %d\n", WaitForSingleObject(threads[0], 5) == WAIT_TIMEOUT, code == STILL_ACTIVE, id != GetCurrentThreadId());
  SetEvent(go);
  AcquireSRWLockShared(&slim);
  while (arrived < WORKERS) SleepConditionVariableSRW(&arrival, &slim, INFINITE, CONDITION_VARIABLE_LOCKMODE_SHARED);
  printf("exclusive %d\n", TryAcquireSRWLockExclusive(&slim));
  ReleaseSRWLockShared(&slim);
  printf("all %lu:", WaitForMultipleObjects(WORKERS, threads, TRUE, INFINITE));
  for (int i = 0; i < WORKERS; i++) GetExitCodeThread(threads[i], &code), CloseHandle(threads[i]), printf(" %lu", code);
  printf("\ntotals %d %d %d, own slot %d\n", totals[0], totals[1], totals[2], TlsGetValue(slot) == NULL);

  HANDLE either[] = {tickets, (HANDLE)_beginthreadex(NULL, 0, leave_early, NULL, CREATE_SUSPENDED, NULL)};
  printf("suspended %d", WaitForMultipleObjects(2, either, FALSE, 5) == WAIT_TIMEOUT);
  printf(" %lu", ResumeThread(either[1]));
  WaitForSingleObject(either[1], INFINITE);
  GetExitCodeThread(either[1], &code);
  for (int i = 0; i < 3; i++) printf(" %lu", WaitForMultipleObjects(2, either, FALSE, 0));
  LARGE_INTEGER before, after, frequency;
  QueryPerformanceFrequency(&frequency), QueryPerformanceCounter(&before);
  Sleep(20);
  QueryPerformanceCounter(&after);
  printf(", code %lu, slept %d\n", code, (after.QuadPart - before.QuadPart) * 1000 / frequency.QuadPart >= 19);
  fflush(stdout);
  WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), "direct\n", 7, &code, NULL);
  ExitProcess(code - 7);
}
