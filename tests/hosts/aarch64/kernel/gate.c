#include <unistd.h>

volatile int gate;

int wait_at_gate(int sleeps) {
    for (gate = 1; gate;)
        if (sleeps) usleep(200000);
    return 0;
}
