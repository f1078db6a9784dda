[[gnu::noipa]] static void fail() {
    throw 1;
}

// Throws and catches so many times, and returns that number. The digits of the name are patched to make further units.
extern "C" int unit_00000000(int times) {
    int caught = 0;
    for (int i = 0; i < times; i++) {
        try {
            fail();
        } catch (int one) {
            caught += one;
        }
    }
    return caught;
}
