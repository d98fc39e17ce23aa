#include <stdio.h>
#include "sharpen.h"

static uint8_t pixels[3][480][640], result[3][480][640];

int main(void) {
    const int64_t extents[] = {640, 480, 3};
    sylvite_buffer image = sylvite_dense(pixels, SYLVITE_U8, 3, extents);
    sylvite_buffer out = sylvite_dense(result, SYLVITE_U8, 3, extents);
    sylvite_error error;
    if (sharpen(&image, 1.5f, &out, &error) != 0) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
}
