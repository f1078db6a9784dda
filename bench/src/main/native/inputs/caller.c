int step(int);

int call_many(int count) {
    int value = 0;
    for (int i = 0; i < count; i++) value = step(value);
    return value;
}
