#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#define SHOW(value) printf(" %lld", (long long)(value))
#define FAILS(call) (SetLastError(9999), last = (long long)(call), error = GetLastError(), SHOW(last), SHOW(error))
#define OPEN(name, rights, how) CreateFileW(name, rights, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, how, FILE_ATTRIBUTE_NORMAL, NULL)

static long long last;
static DWORD error, count;

static void files(void) {
  char bytes[16] = "";
  printf("files"), FAILS(OPEN(L"absent", GENERIC_READ, OPEN_EXISTING)), FAILS(OPEN(L"no\\such", GENERIC_WRITE, CREATE_ALWAYS));
  HANDLE file = OPEN(L"data", GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
  FAILS(OPEN(L"data", GENERIC_WRITE, CREATE_NEW));
  WriteFile(file, "one\ntwo\n", 8, &count, NULL), SHOW(count), SHOW(GetFileType(file));
  WriteFile(file, "T", 1, &count, &(OVERLAPPED){.Offset = 4}), SHOW(SetFilePointer(file, 0, NULL, FILE_CURRENT));
  FAILS(ReadFile(file, bytes, 4, &count, &(OVERLAPPED){.Offset = 100})), FAILS(SetFilePointer(file, -1, NULL, FILE_BEGIN));
  SetFilePointer(file, -1, NULL, FILE_END), SetEndOfFile(file), SHOW(GetFileSize(file, NULL));
  SHOW(ReadFile(file, bytes, 4, &count, NULL)), SHOW(count), SHOW(FlushFileBuffers(file)), CloseHandle(file);

  FAILS((file = OPEN(L"data", FILE_APPEND_DATA, OPEN_ALWAYS)) != INVALID_HANDLE_VALUE);
  WriteFile(file, "!", 1, &count, NULL), CloseHandle(file);
  file = OPEN(L"data", GENERIC_READ, OPEN_EXISTING), FAILS(WriteFile(file, "x", 1, &count, NULL));
  int descriptor = _open_osfhandle((intptr_t)file, _O_RDONLY);
  _lseek(descriptor, 4, SEEK_SET), ReadFile((HANDLE)_get_osfhandle(descriptor), bytes, sizeof bytes, &count, NULL);
  printf(" %s", bytes), _close(descriptor);
}

static void mappings(void) {
  HANDLE file = OPEN(L"data", GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING);
  HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READWRITE, 0, 100000, NULL);
  char *shared = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0), *private = MapViewOfFile(mapping, FILE_MAP_COPY, 0, 0, 8);
  char *rest = MapViewOfFile(mapping, FILE_MAP_READ, 0, 65536, 0);
  printf("\nmappings"), SHOW(GetFileSize(file, NULL)), FAILS(MapViewOfFile(mapping, FILE_MAP_READ, 0, 4096, 1));
  CloseHandle(mapping), CloseHandle(file);
  private[0] = 'P', shared[65536] = 'S', printf(" %c%c%c", shared[0], private[0], rest[0]);
  SHOW(FlushViewOfFile(shared, 0)), SHOW(UnmapViewOfFile(shared)), SHOW(UnmapViewOfFile(private)), SHOW(UnmapViewOfFile(rest));
  FAILS(UnmapViewOfFile(rest));
}

static void folders(void) {
  printf("\nfolders"), SHOW(CreateDirectoryA("dir", NULL)), FAILS(CreateDirectoryW(L"dir", NULL));
  SHOW(MoveFileA("data", "dir\\B.txt")), CloseHandle(OPEN(L"dir/a", GENERIC_WRITE, CREATE_ALWAYS));
  FAILS(MoveFileA("dir/a", "dir/B.txt")), FAILS(RemoveDirectoryA("dir")), FAILS(GetFileAttributesA("absent"));
  SHOW(GetFileAttributesW(L"dir"));

  HANDLE file = OPEN(L"dir/a", GENERIC_WRITE, OPEN_EXISTING);
  FILETIME time;
  SYSTEMTIME date = {2001, 2, 0, 30, 4, 5, 6, 789};
  FAILS(SystemTimeToFileTime(&date, &time)), date.wDay = 28, SystemTimeToFileTime(&date, &time);
  SetFileTime(file, NULL, NULL, &time), CloseHandle(file);
  WIN32_FILE_ATTRIBUTE_DATA facts;
  GetFileAttributesExW(L"dir/a", GetFileExInfoStandard, &facts), FileTimeToSystemTime(&facts.ftLastWriteTime, &date);
  SHOW(date.wYear), SHOW(date.wDayOfWeek), SHOW(date.wMilliseconds);

  WIN32_FIND_DATAW found;
  HANDLE search = FindFirstFileW(L"dir\\*.*", &found);
  do printf(" %ls:%lu", found.cFileName, found.nFileSizeLow);
  while (FindNextFileW(search, &found));
  SHOW(GetLastError()), FindClose(search), FAILS(FindFirstFileW(L"dir\\z?", &found)), FAILS(FindFirstFileW(L"no\\*", &found));

  char path[1024], *name;
  SHOW(GetFullPathNameA("dir/../dir/a", 0, NULL, NULL) - GetFullPathNameA("dir\\a", sizeof path, path, &name)), printf(" %s", name);
  SHOW(MoveFileExA(path, "dir/B.txt", MOVEFILE_REPLACE_EXISTING)), SHOW(DeleteFileW(L"dir/B.txt")), SHOW(RemoveDirectoryW(L"dir"));
  SHOW(GetTempPathA(sizeof path, path) > 0 && GetFileAttributesA(path) & FILE_ATTRIBUTE_DIRECTORY);
}

int main(void) {
  files(), mappings(), folders();
  return puts("") < 0;
}
