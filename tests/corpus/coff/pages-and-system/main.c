#define _CRT_RAND_S
#include <windows.h>
#include <bcrypt.h>
#include <io.h>
#include <fcntl.h>
#include <ntsecapi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(value) printf(" %lld", (long long)(value))
#define FAILS(call) (SetLastError(9999), last = (long long)(call), error = GetLastError(), SHOW(last), SHOW(error))

static long long last;
static DWORD error, before;

/* The system fails to read from a page that would fault. */
static int is_readable(const void *page) {
  static int ends[2];
  if (!ends[1]) _pipe(ends, 64, _O_BINARY);
  DWORD count;
  return WriteFile((HANDLE)_get_osfhandle(ends[1]), page, 1, &count, NULL);
}

static void pages(void) {
  char *region = VirtualAlloc(NULL, 5 * 4096, MEM_RESERVE, PAGE_NOACCESS), *page = region + 4096;
  printf("pages"), SHOW((size_t)region % 65536), SHOW(is_readable(page)), FAILS(VirtualProtect(page, 1, PAGE_READONLY, &before));
  SHOW(VirtualAlloc(page + 5, 4096, MEM_COMMIT, PAGE_READWRITE) == page), page[4096] = 7;
  SHOW(VirtualLock(page, 4096)), SHOW(VirtualUnlock(page, 4096));
  VirtualProtect(page, 4096, PAGE_NOACCESS, &before), SHOW(before), SHOW(is_readable(page)), SHOW(is_readable(page + 4096));
  VirtualProtect(page, 8192, PAGE_READWRITE, &before), SHOW(before), SHOW(page[4096]);
  memcpy(page, "\x8d\x41\x01\xc3", 4); /* lea 1(%rcx), %eax; ret */
  VirtualProtect(page, 4, PAGE_EXECUTE_READ, &before), FlushInstructionCache(GetCurrentProcess(), page, 4);
  SHOW(((int (*)(int))page)(41));
  VirtualFree(page + 4096, 1, MEM_DECOMMIT), VirtualAlloc(page + 4096, 1, MEM_COMMIT, PAGE_READWRITE), SHOW(page[4096]);
  FAILS(VirtualAlloc(region, 1, MEM_RESERVE, PAGE_READWRITE)), FAILS(VirtualFree(region, 1, MEM_RELEASE));
  SHOW(VirtualFree(page, 0, MEM_RELEASE)), SHOW(VirtualFree(region, 0, MEM_RELEASE));

  char *block = HeapAlloc(GetProcessHeap(), 0, 3 * 4096), *inner = (char *)((size_t)(block + 4095) & -4096);
  VirtualProtect(inner, 1, PAGE_NOACCESS, &before), SHOW(before), SHOW(is_readable(inner)), VirtualProtect(inner, 1, before, &before);
  memset(block, 1, 3 * 4096), block = HeapReAlloc(GetProcessHeap(), 0, block, 5);
  block = HeapReAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, block, 9);
  SHOW(HeapSize(GetProcessHeap(), 0, block)), SHOW(block[4]), SHOW(block[5]);
}

static void random_numbers(void) {
  unsigned char bytes[4][16] = {0};
  HCRYPTPROV provider;
  printf("\nrandom"), SHOW(RtlGenRandom(bytes[0], 16)), SHOW(BCryptGenRandom(NULL, bytes[1], 16, BCRYPT_USE_SYSTEM_PREFERRED_RNG));
  SHOW(CryptAcquireContextW(&provider, NULL, NULL, PROV_RSA_FULL, CRYPT_VERIFYCONTEXT | CRYPT_SILENT));
  SHOW(CryptGenRandom(provider, 16, bytes[2])), SHOW(CryptReleaseContext(provider, 0));
  for (int i = 0; i < 4; i++) rand_s((unsigned *)bytes[3] + i);
  for (int i = 0; i < 4; i++) SHOW(memcmp(bytes[i] + 8, (char[8]){0}, 8) && memcmp(bytes[i], bytes[(i + 1) % 4], 16));
}

static void unicode(void) {
  const char *text = "a\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80";
  wchar_t wide[8];
  char again[16];
  printf("\nunicode"), SHOW(MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0)), FAILS(MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, 2));
  for (int i = 0, count = MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, 8); i < count; i++) printf(" %x", wide[i]);
  SHOW(WideCharToMultiByte(CP_UTF8, 0, wide, -1, again, sizeof again, NULL, NULL)), SHOW(strcmp(text, again));
  FAILS(WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, 4, again, sizeof again, NULL, NULL));
  FAILS(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, "\xc0\xaf", 2, wide, 8));
  SHOW(MultiByteToWideChar(CP_UTF8, 0, "\xe2\x82z", 3, wide, 8)), printf(" %x", wide[0]);
  SetEnvironmentVariableW(L"Tenon_Case", L"\u00e9!"), SHOW(GetEnvironmentVariableW(L"TENON_CASE", wide, 2));
  SHOW(GetEnvironmentVariableW(L"TENON_CASE", wide, 3)), printf(" %x", wide[0]);
  SetEnvironmentVariableA("tenon_case", NULL), FAILS(GetEnvironmentVariableA("Tenon_Case", again, sizeof again));
}

static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
static int attempts;

static BOOL CALLBACK succeed_second_time(INIT_ONCE *which, void *argument, void **context) {
  Sleep(10);
  return ++attempts == 2 && (*context = argument);
}

static DWORD WINAPI initialize(void *unused) {
  void *context = NULL;
  while (!InitOnceExecuteOnce(&once, succeed_second_time, &attempts, &context)) {}
  return context == &attempts;
}

static void machine(void) {
  HANDLE thread = CreateThread(NULL, 0, initialize, NULL, CREATE_SUSPENDED, NULL);
  printf("\nmachine"), SetThreadPriority(thread, THREAD_PRIORITY_ABOVE_NORMAL), SHOW(GetThreadPriority(thread)), ResumeThread(thread);
  SHOW(initialize(NULL)), SHOW(WaitForSingleObjectEx(thread, INFINITE, FALSE)), GetExitCodeThread(thread, &before), SHOW(before);
  SHOW(attempts);
  SYSTEM_INFO system;
  MEMORYSTATUSEX memory = {sizeof memory};
  GetSystemInfo(&system), SHOW(system.wProcessorArchitecture), SHOW(system.dwPageSize), SHOW(system.dwAllocationGranularity);
  SHOW(__builtin_popcountll(system.dwActiveProcessorMask) == system.dwNumberOfProcessors && system.dwNumberOfProcessors > 0);
  SHOW(GlobalMemoryStatusEx(&memory) && memory.ullTotalPhys > 1 << 26 && memory.ullAvailPhys <= memory.ullTotalPhys);
  SHOW(IsProcessorFeaturePresent(PF_XMMI64_INSTRUCTIONS_AVAILABLE));
}

int main(void) {
  pages(), random_numbers(), unicode(), machine();
  return puts("") < 0;
}
