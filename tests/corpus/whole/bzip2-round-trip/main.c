#include <bzlib.h>
#include <stdio.h>
#include <string.h>

static char plain[50000], packed[60000], back[50000];

int main(void) {
  for (unsigned i = 0; i < sizeof plain; i++) plain[i] = 'a' + i * i % 23;
  unsigned size = sizeof packed, length = sizeof back;
  printf("compress %d\n", BZ2_bzBuffToBuffCompress(packed, &size, plain, sizeof plain, 9, 0, 0));
  printf("decompress %d\n", BZ2_bzBuffToBuffDecompress(back, &length, packed, size, 0, 0));
  printf("%u bytes, same %d\n", size, !memcmp(plain, back, sizeof plain));
  packed[size / 2] ^= 1;
  printf("damaged %d\n", BZ2_bzBuffToBuffDecompress(back, &length, packed, size, 0, 0));
}
