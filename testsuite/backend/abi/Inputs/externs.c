/* Optimised, these rely on the caller to extend what the platform says it must. */
#include <stddef.h>
#include "p.h"

uint64_t wide(uint32_t value) { return value; }
int64_t narrow(int8_t a, uint8_t b, int16_t c, uint16_t d, bool e, int32_t f) { return (int64_t)a + b + c + d + e + f; }
int64_t twelve(int a, int b, int c, int d, int e, int f, int g, int h, uint8_t i, int8_t j, int16_t k, int32_t l) {
    return (int64_t)a + b + c + d + e + f + g + h + i + j + k + l;
}
void *same(void *pointer) { return pointer; }
int8_t first(void *pointer) { return *(int8_t *)pointer; }

int main(void) {
    uint32_t value = 0x800080ff;
    int8_t byte = -5;
    int64_t results[4];
    sylvite_buffer a = sylvite_dense(&value, SYLVITE_U32, 1, (int64_t[]){1});
    sylvite_buffer o = sylvite_dense(results, SYLVITE_I64, 1, (int64_t[]){4});
    if (externs(&a, &byte, &o, NULL)) return 1;
    return results[0] != 0x800080ff || results[1] != -2147449860 || results[2] != 376 || results[3] != -5;
}
