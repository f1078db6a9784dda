static int fail() { throw 7; }

int never = fail();
