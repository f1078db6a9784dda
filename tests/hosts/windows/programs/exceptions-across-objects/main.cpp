#include "shared.h"
#include <cstdlib>
#include <vector>
#include <windows.h>

static Noisy global{"global"};

static DWORD WINAPI work(void *slot) {
  try { relay(1); } catch (...) { *static_cast<std::exception_ptr *>(slot) = std::current_exception(); }
  return 0;
}

int main() {
  try { relay(2); } catch (const std::logic_error &outer) {
    try { std::rethrow_if_nested(outer); } catch (const Split &inner) { std::cout << outer.what() << ": " << inner.what() << "\n"; }
  }
  int values[] = {3, 1, 2};
  try { qsort(values, 3, sizeof *values, [](const void *, const void *) { return fail(3), 0; }); }
  catch (const std::exception &e) { std::cout << "through qsort: " << e.what() << "\n"; }
  try { std::vector<int>().at(4); } catch (const std::out_of_range &e) { std::cout << e.what() << "\n"; }
  std::exception_ptr stored;
  WaitForSingleObject(CreateThread(nullptr, 0, work, &stored, 0, nullptr), INFINITE);
  try { std::rethrow_exception(stored); } catch (const Split &e) { std::cout << "from a thread: " << e.length << "\n"; }
  std::set_terminate([] { std::cout << "terminate" << std::endl, std::exit(9); });
  fail(5);
}
