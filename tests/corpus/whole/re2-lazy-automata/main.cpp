#include <cstdio>
#include <re2/re2.h>

int main() {
  std::string wood, text = "oak:12 élm:7";
  int count = 0;
  bool found = RE2::PartialMatch(text, R"((\pL+):(\d+)$)", &wood, &count);
  int replaced = RE2::GlobalReplace(&text, R"(\d+)", R"(<\0>)");
  std::printf("%d %s %d; %d %s\n", found, wood.c_str(), count, replaced, text.c_str());
  std::puts(RE2("(unclosed", RE2::Quiet).error().c_str());
}
