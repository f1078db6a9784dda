#include <stdio.h>
#include <string.h>
#include <zlib.h>

int main(void) {
  static char text[100000], back[sizeof text];
  for (size_t i = 0; i < sizeof text; i++) text[i] = "mortise and tenon"[i * i % 17];
  gzFile file = gzopen("text.gz", "wb9");
  printf("%d", gzwrite(file, text, sizeof text));
  gzclose(file);
  file = gzopen("text.gz", "rb");
  printf(" %d", gzread(file, back, sizeof back));
  printf(" %d %ld %lx\n", memcmp(text, back, sizeof text), (long)gzoffset(file), crc32(0, (Bytef *)back, sizeof back));
  return gzclose(file);
}
