#include <gmpxx.h>
#include <iostream>

int main() {
  mpz_class product = factorial(mpz_class(300));
  std::cout << product % mpz_class("1000000000000000000000007") << ' ' << mpq_class(1, 3) + mpq_class(1, 6) << '\n';
  std::cout << std::hex << sqrt(product) % (mpz_class(1) << 128) << '\n';
  try {
    mpz_class("twelve");
  } catch (const std::invalid_argument &e) {
    std::cout << "refused by " << e.what() << '\n';
  }
}
