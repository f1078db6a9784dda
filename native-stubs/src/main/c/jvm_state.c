/* What the helpers know of the JVM's end. */
#include "unit.h"

uint64_t __tenon_exit_policy;
int __tenon_jvm_gone;
