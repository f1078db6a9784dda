#include "shared.h"

void relay(int length) try {
  within("relay", [=] { shared_frame(fail, length); });
} catch (const Split &split) {
  if (split.length == 1) throw;
  std::throw_with_nested(std::logic_error("relayed"));
}
