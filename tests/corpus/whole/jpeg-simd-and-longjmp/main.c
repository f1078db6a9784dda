#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

static jmp_buf failed;
static void fail(j_common_ptr codec) { longjmp(failed, 1); }

int main(void) {
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct out = {.err = jpeg_std_error(&errors)};
  struct jpeg_decompress_struct in = {.err = &errors};
  unsigned char pixels[64 * 3], *row = pixels, *file = NULL;
  unsigned long size = 0, sum = 0;
  errors.error_exit = fail;
  if (setjmp(failed)) {
    char message[JMSG_LENGTH_MAX];
    errors.format_message((j_common_ptr)&in, message);
    return puts(message) < 0;
  }

  jpeg_create_compress(&out);
  jpeg_mem_dest(&out, &file, &size);
  out.image_width = out.image_height = 64;
  out.input_components = 3;
  out.in_color_space = JCS_RGB;
  jpeg_set_defaults(&out);
  jpeg_start_compress(&out, TRUE);
  for (int y = 0; y < 64; y++) {
    for (int x = 0; x < 64 * 3; x++) pixels[x] = x + 2 * y;
    jpeg_write_scanlines(&out, &row, 1);
  }
  jpeg_finish_compress(&out);

  jpeg_create_decompress(&in);
  jpeg_mem_src(&in, file, size);
  jpeg_read_header(&in, TRUE);
  jpeg_start_decompress(&in);
  while (in.output_scanline < 64 && jpeg_read_scanlines(&in, &row, 1)) sum = sum * 31 + pixels[100];
  jpeg_finish_decompress(&in);
  printf("%lu bytes, sum %lx\n", size, sum);

  jpeg_mem_src(&in, file + 1, size - 1);
  jpeg_read_header(&in, TRUE);
  return 1;
}
