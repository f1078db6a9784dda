#pragma comment(lib, "foo")
#pragma comment(lib, "two words")

#ifdef __APPLE__
#define SECTION(name) __attribute__((section("__DATA," name)))
#else
#define SECTION(name) __attribute__((section(name)))
#endif

int tentative[3];
struct { char c; long double d; short s[3]; void *p; } tentative_struct;
struct __attribute__((packed)) { char c; long long l; } tentative_packed;
float __attribute__((vector_size(32))) tentative_vector;
__attribute__((weak)) int weak_variable = 1;
__attribute__((visibility("hidden"))) int hidden = 2;
__thread int per_thread = 3;
const char *text = "a private string";
static int local = 4;
__attribute__((used)) SECTION("kept") static int kept_local = 5;
SECTION("mine") int in_section = 6;
int renamed __asm__("other_name") = 7;
int größe = 8;
extern int undefined;
__attribute__((weak)) int weak_undefined(void);

int function(void) { return local++ + undefined + weak_undefined(); }
__attribute__((constructor)) static void start(void) { local++; }

#ifndef __APPLE__
int alias(void) __attribute__((alias("function")));
extern int weak_alias __attribute__((weak, alias("in_section")));
#endif

#ifdef __ELF__
__attribute__((visibility("protected"))) int protected_variable = 9;
SECTION("resolvers") static void *resolve(void) { return function; }
int picked(void) __attribute__((ifunc("resolve")));
#endif

#ifdef _WIN32
#pragma comment(linker, "/include:function /alternatename:a=b")
struct big { int words[5]; };
__declspec(dllimport) int imported(void);
__declspec(dllexport) int exported_variable = 10;
__declspec(dllexport) int exported(void) { return imported(); }
__declspec(selectany) int any = 11;
__declspec(dllexport) struct big __stdcall standard(char c, struct big b, double d) { return b; }
int __fastcall fast(int a, long long b) { return a; }
int __vectorcall vector(double a, int b) { return b; }
#endif
