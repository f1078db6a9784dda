#include <png.h>
#include <stdio.h>

int main(void) {
  static unsigned char pixels[32 * 32 * 3], file[8192], gray[32 * 32];
  for (unsigned i = 0; i < sizeof pixels; i++) pixels[i] = i * 7;
  png_image out = {.version = PNG_IMAGE_VERSION, .width = 32, .height = 32, .format = PNG_FORMAT_RGB};
  png_image in = {.version = PNG_IMAGE_VERSION}, cut = in;
  png_alloc_size_t size = sizeof file;
  png_image_write_to_memory(&out, file, &size, 0, pixels, 0, NULL);
  png_image_begin_read_from_memory(&in, file, size);
  in.format = PNG_FORMAT_GRAY;
  png_image_finish_read(&in, NULL, gray, 0, NULL);
  png_image_begin_read_from_memory(&cut, file, 20);
  printf("%zu bytes; gray %d %d %d; %s\n", size, gray[1], gray[500], gray[1023], cut.message);
}
