#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

int main(int argc, char **) {
  std::vector<int> squares;
  for (int i = 0; i < 20; i++) squares.push_back(i * i * argc);
  auto shared = std::make_shared<int>(3);
  std::function<int(int)> add = [shared](int x) { return x + *shared; };
  std::printf("%d %d\n", add(squares.at(argc + 4)), (int)shared.use_count());
}
