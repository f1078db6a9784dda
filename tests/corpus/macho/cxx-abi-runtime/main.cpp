#include "shapes.h"

int main() {
  Shape *shape = make();
  printf("%d %d %d\n", dynamic_cast<Named *>(shape)->id(), next(), per_thread);
  printf("%s %d\n", typeid(*shape).name, dynamic_cast<Polygon<3> *>(shape)->made);
  try {
    dynamic_cast<std::exception &>(*shape).what();
  } catch (const std::bad_cast &) {
    printf("bad cast\n");
  }
  try {
    complain();
  } catch (const std::exception &e) {
    printf("%s\n", e.what());
  }
  delete shape;
}
