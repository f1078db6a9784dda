#include "shapes.h"

Shape *make() {
  per_thread += next();
  return new Polygon<3>;
}

void complain() {
  try {
    throw std::runtime_error("trouble");
  } catch (...) {
    throw;
  }
}
