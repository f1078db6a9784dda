extern "C" int printf(const char *, ...);
int missing(), missing_too();
extern int missing_value;

struct Note { ~Note() { printf("unwound\n"); } };
int unused() { Note note; return missing(); }
__attribute__((noinline)) int thrower(int n) { Note note; throw n; }
int *unused_pointer = &missing_value;
thread_local int counter = 3;
int also_unused() { return missing_too() + unused(); }
static int started = printf("started\n");

int main(int argc, char **) {
  try {
    thrower(argc);
  } catch (int n) {
    printf("caught %d\n", n + counter++);
  }
}
