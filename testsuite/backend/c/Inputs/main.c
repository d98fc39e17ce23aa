#include <stdio.h>

#include "pipelines.h"

static int calls;

#ifdef __cplusplus
extern "C"
#endif
int32_t counted(int32_t value) {
    calls++;
    return value;
}

int main(void) {
    enum { WIDTH = 37, HEIGHT = 5 };
    uint8_t pixels[WIDTH * HEIGHT], bright[WIDTH * HEIGHT];
    const int64_t size[] = {WIDTH, HEIGHT}, four = 4, three = 3;
    float counts[4], thirds[3];
    for (int i = 0; i < WIDTH * HEIGHT; i++) pixels[i] = (uint8_t)i;
    sylvite_buffer image = sylvite_dense(pixels, SYLVITE_U8, 2, size);
    sylvite_buffer out = sylvite_dense(bright, SYLVITE_U8, 2, size);
    sylvite_buffer tallies = sylvite_dense(counts, SYLVITE_F32, 1, &four);
    sylvite_buffer results = sylvite_dense(thirds, SYLVITE_F32, 1, &three);
    sylvite_error error;

    if (brighten(&image, 2.0f, false, &out, &error) || tally(&image, &tallies, &error) ||
        roots(&results, &error) || roots(&results, NULL))
        return puts(error.message), 1;
    printf("brighten: %d %d %d\n", bright[1], bright[WIDTH - 1], bright[WIDTH * HEIGHT - 1]);
    printf("tally: %g %g\n", counts[0], counts[3]);
    printf("roots: %.6f after %d calls\n", thirds[2], calls);

    if (brighten(&image, 9.5f, false, &out, &error)) puts(error.message);
    if (brighten(&image, 1.0f, false, &tallies, &error)) puts(error.message);
    if (brighten(&image, 1.0f, false, &image, &error)) puts(error.message);
    return brighten(NULL, 1.0f, false, &out, NULL) != 1;
}
