/* Calls the pipelines, and compares with the reference evaluator's files in the current folder. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pipelines.h"

enum { SIZE = 67 * 45 * 3, CALLERS = 4, REPEATS = 25 };
static const int64_t extents[] = {67, 45, 3};
static uint8_t pixels[SIZE], result[SIZE], expected[SIZE];

static void expect(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, -SIZE, SEEK_END) || fread(expected, 1, SIZE, file) != SIZE) exit(2);
    fclose(file);
}

static void compare(const char *path, int status, const sylvite_error *error, const uint8_t *actual) {
    expect(path);
    printf("%s: %s\n", path, status ? error->message : memcmp(actual, expected, SIZE) ? "differs" : "same");
}

/* Gives null if every call is right. */
static void *call_often(void *image) {
    uint8_t own[SIZE];
    sylvite_buffer out = sylvite_dense(own, SYLVITE_U8, 3, extents);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        memset(own, 0, SIZE);
        if (sharp((sylvite_buffer *)image, 1.5f, &out, NULL) || memcmp(own, expected, SIZE)) return image;
    }
    return NULL;
}

static void call_from_threads(sylvite_buffer *image) {
    pthread_t callers[CALLERS];
    int wrong = 0;
    for (int i = 0; i < CALLERS; i++) pthread_create(&callers[i], NULL, call_often, image);
    for (int i = 0; i < CALLERS; i++) {
        void *failure;
        pthread_join(callers[i], &failure);
        wrong += failure != NULL;
    }
    printf("threads: %d wrong\n", wrong);
}

static void refuse(const sylvite_buffer *image, float amount, const sylvite_buffer *out) {
    sylvite_error error;
    puts(sharp(image, amount, out, &error) && sharp(image, amount, out, NULL) ? error.message : "accepted");
}

int main(void) {
    sylvite_error error;
    sylvite_buffer image = sylvite_dense(pixels, SYLVITE_U8, 3, extents);
    sylvite_buffer out = sylvite_dense(result, SYLVITE_U8, 3, extents), bad;
    compare("noise.npy", noise(&image, &error), &error, pixels);
    compare("mixed.npy", mixed(&image, true, -3, 60000, -5000000000, 0.3, &out, &error), &error, result);
    compare("sharp.npy", sharp(&image, 1.5f, &out, &error), &error, result);
    call_from_threads(&image);

    refuse(NULL, 1, &out);
    bad = image, bad.version = 2, refuse(&bad, 1, &out);
    bad = image, bad.type = SYLVITE_F32, refuse(&bad, 1, &out);
    bad = image, bad.rank = 2, refuse(&bad, 1, &out);
    bad = image, bad.dim[1].first = -120, refuse(&bad, 1, &out);
    bad = out, bad.data = NULL, refuse(&image, 1, &bad);
    bad = out, bad.dim[1].extent = 40, refuse(&image, 1, &bad);
    refuse(&image, -2.5f, &out);
    puts(mixed(&image, true, -100, 0, 0, 0, &out, &error) ? error.message : "accepted");
    bad = out, bad.data = NULL, bad.dim[0].extent = image.dim[0].extent = 0, refuse(&image, 1, &bad);
    return 0;
}
