#include "common.h"
#include <jpeglib.h>
#include <setjmp.h>

static jmp_buf failure;

static void jump_back(j_common_ptr codec) {
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message), printf(" %s", message), longjmp(failure, 1);
}

static void decode(FILE *file, int eighths) {
    struct jpeg_decompress_struct codec;
    struct jpeg_error_mgr errors;
    unsigned char *pixels = calloc(1, LENGTH);
    codec.err = jpeg_std_error(&errors), errors.error_exit = jump_back;
    jpeg_create_decompress(&codec), jpeg_stdio_src(&codec, file), jpeg_read_header(&codec, TRUE);
    codec.scale_num = eighths, codec.scale_denom = 8, jpeg_start_decompress(&codec);
    while (codec.output_scanline < codec.output_height)
        jpeg_read_scanlines(&codec, &(JSAMPROW){pixels + codec.output_scanline * codec.output_width * 3}, 1);
    SHOW(codec.output_width), show_hash(pixels, LENGTH), jpeg_destroy_decompress(&codec);
}

int main(int count, char **names) {
    struct jpeg_compress_struct codec;
    struct jpeg_error_mgr errors;
    unsigned char *pixels = sample();
    FILE *file = fopen(names[1], "wb");
    codec.err = jpeg_std_error(&errors), jpeg_create_compress(&codec), jpeg_stdio_dest(&codec, file);
    codec.image_width = WIDTH, codec.image_height = HEIGHT, codec.input_components = 3, codec.in_color_space = JCS_RGB;
    jpeg_set_defaults(&codec), jpeg_set_quality(&codec, 85, TRUE), jpeg_simple_progression(&codec), jpeg_start_compress(&codec, TRUE);
    while (codec.next_scanline < HEIGHT) jpeg_write_scanlines(&codec, &(JSAMPROW){pixels + codec.next_scanline * WIDTH * 3}, 1);
    jpeg_finish_compress(&codec), fclose(file), SHOW(codec.mem->max_memory_to_use); /* from JPEGMEM */

    file = fopen(names[2], "rb");
    decode(file, 8), rewind(file), decode(file, 4);
    if (setjmp(failure)) return puts(" jumped") < 0;
    fseek(file, 1, SEEK_SET), decode(file, 8);
    return 1;
}
