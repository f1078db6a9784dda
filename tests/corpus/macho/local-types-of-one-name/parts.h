struct Base {
  virtual ~Base() {}
};

struct Part {
  Base *(*make)();
  bool (*owns)(Base *);
  void (*fail)();
  bool (*catches)(void (*)());
};
