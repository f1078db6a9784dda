// Keeps objects from globals and thread-locals, and throws through the runtime.
import core.memory, core.runtime, core.stdc.stdio, core.thread;

class Box {
    long value;
    this(long value) { this.value = value; }
}

__gshared Box[500] common;
Box[500] own;
int started;

static this() { started++; }

pragma(inline, false) void fill(Box[] table) {
    foreach (i, ref box; table) box = new Box(i + 1);
}

int intact(Box[] table) {
    GC.collect();
    foreach (i; 0 .. 100_000) cast(void) new Box(-1);
    int count;
    foreach (i, box; table) count += box.value == i + 1;
    return count;
}

extern (C) int run() {
    rt_init();
    fill(common);
    fill(own);
    new Thread({ fill(own); printf("thread: %d %d\n", started, intact(own)); }).start().join();
    try {
        cast(void) own[0 .. started][started];
    } catch (Error error) {
        printf("caught: %.*s\n", cast(int) typeid(error).name.length, typeid(error).name.ptr);
    }
    printf("intact: %d %d\n", intact(common), intact(own));
    rt_term();
    return fflush(stdout);
}
