#include <ffi.h>
#include <stdio.h>
#include <stdlib.h>

static double weigh(int count, double each) { return count * each; }

static void descending(ffi_cif *cif, void *result, void **arguments, void *calls) {
  ++*(int *)calls;
  *(ffi_sarg *)result = **(int **)arguments[1] - **(int **)arguments[0];
}

int main(void) {
  ffi_cif call, compare;
  int count = 6, calls = 0, numbers[] = {3, 9, 1, 7};
  double each = 1.25, total;
  ffi_prep_cif(&call, FFI_DEFAULT_ABI, 2, &ffi_type_double, (ffi_type *[]){&ffi_type_sint, &ffi_type_double});
  ffi_call(&call, FFI_FN(weigh), &total, (void *[]){&count, &each});

  void *code;
  ffi_closure *closure = ffi_closure_alloc(sizeof *closure, &code);
  ffi_prep_cif(&compare, FFI_DEFAULT_ABI, 2, &ffi_type_sint, (ffi_type *[]){&ffi_type_pointer, &ffi_type_pointer});
  ffi_prep_closure_loc(closure, &compare, descending, &calls, code);
  qsort(numbers, 4, sizeof(int), code);
  printf("%g; %d %d %d %d after %d calls\n", total, numbers[0], numbers[1], numbers[2], numbers[3], calls);
  ffi_closure_free(closure);
}
