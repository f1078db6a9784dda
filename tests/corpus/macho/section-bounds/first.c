__attribute__((used, section("__DATA,__menu"))) static const char *const dishes[] = {"soup", "bread"};
__attribute__((used, section("__TEXT,__menu"))) static const int price = 3;
