template <class T> struct Box {
    static T shared;
    virtual T get() { return shared; }
    virtual ~Box() {}
};
int compute();
template <class T> T Box<T>::shared = compute();

struct Plain { Plain(); ~Plain(); };
Plain::Plain() {}
Plain::~Plain() {}

inline int counter() { static int count = compute(); return count++; }
inline const int table[] = {1, 2, 3};
thread_local Plain per_thread;
const int *row = table;
int use() { Box<int> box; return box.get() + counter(); }
