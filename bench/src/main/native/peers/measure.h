// What the peers' harnesses share. Each prints "median NANOSECONDS".
#pragma once
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

// Prints the median time of one operation, over about a second. One call of `work` does `operations` of them.
template <class Work> void printMedian(size_t operations, Work work) {
  using clock = std::chrono::steady_clock;
  std::vector<double> samples;
  for (auto end = clock::now() + std::chrono::seconds(1); clock::now() < end || samples.size() < 5;) {
    auto start = clock::now();
    work();
    samples.push_back(std::chrono::duration<double, std::nano>(clock::now() - start).count());
  }
  std::sort(samples.begin(), samples.end());
  printf("median %.1f\n", samples[samples.size() / 2] / operations);
}

// Times passes over the names of many.o, in shuffled order.
template <class Find> void printLookupMedian(Find find) {
  std::vector<std::string> names;
  for (int i = 0; i < 10000; i++) names.push_back("query_kernel_" + std::to_string(i));
  std::shuffle(names.begin(), names.end(), std::mt19937(1));
  printMedian(names.size(), [&] {
    for (auto &name : names) find(name);
  });
}
