#include "shapes.h"

thread_local Noisy per_thread("per thread");

Base *make(int which) { return which ? static_cast<Base *>(new Both) : new Left; }
void use_from_other() { shared().uses++; }
