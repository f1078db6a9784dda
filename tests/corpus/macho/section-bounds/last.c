__attribute__((used, section("__DATA,__menu"))) static const char *const dish = "cake";
__attribute__((used, section("__TEXT,__menu"))) static const int price = 4;
