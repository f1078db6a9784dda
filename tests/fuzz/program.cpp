// A little of all that an object can hold. It needs no header, so it compiles for every format.
extern "C" int puts(const char *);
extern "C" int other(void);

template <class T> struct Box {
    static inline T value = T(puts("1"));
    virtual ~Box() {}
    virtual T get() { return value; }
};

thread_local int counter = puts("2");
static __thread int zeros[3];
extern "C" int absent() __attribute__((weak));
__attribute__((weak)) int fallback() { return 3; }
__attribute__((constructor(200))) static void up() { puts("up"); }
__attribute__((destructor)) static void down() { puts("down"); }

#if defined __ELF__
__attribute__((section("entries"))) int entry = 1;
extern int first[] __asm__("__start_entries");
extern "C" void *choose() { return (void *)puts; }
int chosen(const char *) __attribute__((ifunc("choose")));
__asm__(".comm common,8,4; .globl fixed; fixed = 42; .symver run, run@V1");
#pragma comment(lib, "other")
#elif defined __APPLE__
__attribute__((section("__DATA,__entries"))) int entry = 1;
extern int first[] __asm__("section$start$__DATA$__entries");
#define chosen puts
__asm__(".linker_option \"-lother\"; .comm _common,8; .data; .long _run - .; .globl _alias; _alias = _puts; .text");
#else
__attribute__((section("list$m"))) int first[1] = {1};
extern "C" __declspec(dllimport) int atoi(const char *);
#define chosen atoi
__asm__(".comm common,8,4; .data; .rva run; .secrel32 common; .secidx run; .text");
#pragma comment(linker, "/alternatename:missing=run /export:go=run /merge:list=.data /failifmismatch:a=b")
#endif

extern "C" int run(int n) {
    Box<int> *boxes = new Box<int>[n];
#ifndef _WIN32
    try {
        throw boxes;
    } catch (Box<int> *box) {
        n += box->get();
    }
#endif
    return boxes->get() + counter++ + zeros[n]++ + first[0] + fallback() + (absent ? absent() : chosen("text"));
}
