int printf(const char *, ...);
void *CreateThread(void *, unsigned long long, unsigned (*)(void *), void *, unsigned, unsigned *);
unsigned WaitForSingleObject(void *, unsigned);

typedef void (*callback)(void *, unsigned, void *);
extern char __ImageBase;

static _Thread_local int value = 5;
static char early_notes[64], *volatile note = early_notes;

/* Natively the C runtime is not ready for output when the first ones run, nor any longer when the last do. */
static void record(char which, void *image, unsigned reason) {
  if (reason != 0) *note++ = which, *note++ = '0' + reason, *note++ = '0' + value % 10, *note++ = image == &__ImageBase ? ' ' : '?';
}

static void first(void *image, unsigned reason, void *unused) { record('b', image, reason); }
static void last(void *image, unsigned reason, void *unused) { record('y', image, reason), value += reason == 2; }

__attribute__((section(".CRT$XLY"), used)) const callback last_entry = last;
__attribute__((section(".CRT$XLB"), used)) const callback first_entry = first;

__attribute__((constructor)) static void construct(void) { *note++ = 'c', *note++ = ' '; }

static unsigned work(void *unused) { return value += 2; }

int main(void) {
  for (int i = 0; i < 2; i++) WaitForSingleObject(CreateThread(0, 0, work, 0, 0, 0), -1);
  printf("%s\nmain has %d\n", early_notes, value);
  return 0;
}
