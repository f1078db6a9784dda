#include <nettle/nettle-meta.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  for (const struct nettle_hash *const *hash = nettle_get_hashes(); *hash; hash++) {
    void *context = malloc((*hash)->context_size);
    uint8_t sum[4];
    (*hash)->init(context);
    (*hash)->update(context, 7, (const uint8_t *)"mortise");
    (*hash)->digest(context, sizeof sum, sum);
    printf("%s %02x%02x%02x%02x\n", (*hash)->name, sum[0], sum[1], sum[2], sum[3]);
    free(context);
  }
}
