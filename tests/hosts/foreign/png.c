#include "common.h"
#include <png.h>

static void jump_back(png_structp png, const char *message) { printf(" %s", message), png_longjmp(png, 7); }

int main(int count, char **names) {
    unsigned char *pixels = sample(), *rows[HEIGHT], *again = calloc(4, LENGTH);
    for (int row = 0; row < HEIGHT; row++) rows[row] = pixels + row * WIDTH * 3;
    FILE *file = fopen(names[1], "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_time time;
    png_init_io(png, file), png_set_filter(png, 0, PNG_ALL_FILTERS);
    png_set_IHDR(png, info, WIDTH, HEIGHT, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_ADAM7, 0, 0);
    png_convert_from_time_t(&time, 1234567890), png_set_tIME(png, info, &time), png_set_sCAL(png, info, PNG_SCALE_METER, 0.125, 1e-3);
    png_set_rows(png, info, rows), png_write_png(png, info, PNG_TRANSFORM_IDENTITY, NULL), fclose(file);

    file = fopen(names[2], "rb");
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL), info = png_create_info_struct(png);
    png_init_io(png, file), png_read_png(png, info, PNG_TRANSFORM_BGR, NULL);
    for (int row = 0; row < HEIGHT; row += 50) show_hash(png_get_rows(png, info)[row], WIDTH * 3);
    png_timep written;
    double width, height;
    int unit;
    png_get_tIME(png, info, &written), SHOW(written->year), png_get_sCAL(png, info, &unit, &width, &height), printf(" %g %g", width, height);

    png_image image = {.version = PNG_IMAGE_VERSION};
    png_image_begin_read_from_file(&image, names[2]), image.format = PNG_FORMAT_RGBA;
    SHOW(png_image_finish_read(&image, NULL, again, 0, NULL)), show_hash(again, WIDTH * HEIGHT * 4);
    image = (png_image){.version = PNG_IMAGE_VERSION};
    SHOW(png_image_begin_read_from_file(&image, "absent")), printf(" %s", image.message);

    /* Both errors come by longjmp: within the library, and then to this program's buffer. */
    rewind(file), SHOW(fread(again, 1, 2000, file));
    image = (png_image){.version = PNG_IMAGE_VERSION};
    png_image_begin_read_from_memory(&image, again, 2000), SHOW(png_image_finish_read(&image, NULL, pixels, 0, NULL)), printf(" %s", image.message);
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, jump_back, NULL), info = png_create_info_struct(png);
    if (setjmp(png_jmpbuf(png)) == 7) return puts(" jumped") < 0;
    png_init_io(png, file), png_read_info(png, info);
    return 1;
}
