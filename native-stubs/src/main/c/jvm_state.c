/* What the helpers know of the JVM's end. */
#include "unit.h"

uint64_t __tenon_hookless;
int __tenon_jvm_gone;
