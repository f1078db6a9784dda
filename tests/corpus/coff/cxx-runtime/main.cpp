#include "shapes.h"

extern "C" void *CreateThread(void *, unsigned long long, unsigned (*)(void *), void *, unsigned, unsigned *);
extern "C" unsigned WaitForSingleObject(void *, unsigned);

struct alignas(128) Wide { char bytes[128]; };

template <class To, class From> static To *cast(From *from) {
  From *volatile hidden = from;
  return dynamic_cast<To *>(hidden);
}

static int early = shared().uses++;

static unsigned work(void *) {
  shared().uses++;
  return per_thread.uses += 7;
}

int main() {
  per_thread.uses++;
  Base *left = make(0), *both = make(1);
  printf("ids %d %d, down %d %d %d\n", left->id(), both->id(), cast<Left>(left)->left, !cast<Both>(left), cast<Right>(both)->right);
  Both *whole = cast<Both>(both);
  printf("across %d %d, whole %d\n", cast<Side>(both)->side, cast<Left>(cast<Side>(both))->left, cast<void>(both) == whole);
  printf("private %d %d\n", !cast<Secret>(both), !cast<Side>(whole->secret()));
  Twice twice;
  Side *second = static_cast<Second *>(&twice);
  printf("ambiguous %d %d %d\n", !cast<Side>(static_cast<Secret *>(&twice)), cast<Second>(second)->second,
         cast<First>(second) == &twice);
  delete left;
  delete both;
  Wide *volatile wide = new Wide[3];
  printf("aligned %d\n", (unsigned long long)wide % 128 == 0);
  delete[] wide;
  shared().uses++;
  use_from_other();
  WaitForSingleObject(CreateThread(0, 0, work, 0, 0, 0), -1);
  printf("main ends\n");
}
