#include <brotli/decode.h>
#include <brotli/encode.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  static const uint8_t text[] = "The government of the people, by the people, for the people, shall not perish.";
  for (int quality = 1; quality <= 11; quality += 5) {
    uint8_t packed[256], back[256];
    size_t size = sizeof packed, length = sizeof back;
    BrotliEncoderCompress(quality, 22, BROTLI_MODE_TEXT, sizeof text, text, &size, packed);
    int status = BrotliDecoderDecompress(size, packed, &length, back);
    printf("quality %d: %zu bytes, status %d, same %d\n", quality, size, status, !memcmp(text, back, sizeof text));
  }
}
