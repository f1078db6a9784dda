// One of a thousand modules, each with a loop for the optimizer to work on.
int NAME(int count) {
    unsigned hash = SEED;
    for (int i = 0; i < count; i++) hash = (hash << 5) + (hash >> 3) + i % 7;
    return count ? hash & 1 : SEED;
}
