extern "C" void note(int);
extern "C" int atexit(void (*)());

struct Noted {
  int number;
  explicit Noted(int number) : number(number) { note(number); }
  ~Noted() { note(-number); }
};

static Noted first(1), second(2);

extern "C" int use(int number) {
  static Noted local(3);
  return atexit([] { note(-4); }) + number;
}

extern "C" int use_on_thread(int number) {
  thread_local Noted own(5);
  return own.number += number;
}
