#include <lzma.h>
#include <stdio.h>
#include <string.h>

static uint8_t plain[300000], packed[300000], back[300000];

int main(void) {
  for (size_t i = 0; i < sizeof plain; i++) plain[i] = i * i % 251;
  lzma_stream stream = {.next_in = plain, .avail_in = sizeof plain, .next_out = packed, .avail_out = sizeof packed};
  lzma_mt options = {.threads = 3, .block_size = 65536, .preset = 1, .check = LZMA_CHECK_CRC64};
  lzma_ret status = lzma_stream_encoder_mt(&stream, &options);
  while (status == LZMA_OK) status = lzma_code(&stream, LZMA_FINISH);
  uint64_t limit = UINT64_MAX;
  size_t read = 0, written = 0;
  status = lzma_stream_buffer_decode(&limit, 0, NULL, packed, &read, stream.total_out, back, &written, sizeof back);
  lzma_end(&stream);
  printf("status %d, same %d, crc %lx\n", status, !memcmp(plain, back, sizeof plain), lzma_crc64(back, written, 0));
}
