#ifndef SYLVITE_ABI_VERSION
#define SYLVITE_ABI_VERSION 1

#include <stdbool.h>
#include <stdint.h>

/* An element type: DLPack's code in the low byte, and the width in bits above it. */
enum {
    SYLVITE_I8 = 0x0800, SYLVITE_I16 = 0x1000, SYLVITE_I32 = 0x2000, SYLVITE_I64 = 0x4000,
    SYLVITE_U8 = 0x0801, SYLVITE_U16 = 0x1001, SYLVITE_U32 = 0x2001, SYLVITE_U64 = 0x4001,
    SYLVITE_F16 = 0x1002, SYLVITE_F32 = 0x2002, SYLVITE_F64 = 0x4002,
    SYLVITE_HANDLE = 0x4003, SYLVITE_BOOL = 0x0806
};

typedef struct sylvite_dimension {
    int64_t first; /* 0 in a pipeline's arguments */
    int64_t extent;
    int64_t stride; /* in elements */
} sylvite_dimension;

typedef struct sylvite_buffer {
    int64_t version;
    union {
        void *data; /* the first element */
        uint64_t data_bits;
    };
    int64_t type;
    int64_t rank;
    sylvite_dimension dim[8]; /* innermost first */
} sylvite_buffer;

typedef struct sylvite_error {
    char message[512];
} sylvite_error;

/* Describes an array with no gaps. The extents are innermost first. */
static inline sylvite_buffer sylvite_dense(void *data, int64_t type, int rank, const int64_t *extents) {
    sylvite_buffer buffer = {SYLVITE_ABI_VERSION, {data}, type, rank, {{0, 0, 0}}};
    uint64_t stride = 1;
    for (int d = 0; d < rank && d < 8; d++) {
        buffer.dim[d].extent = extents[d];
        buffer.dim[d].stride = (int64_t)stride;
        stride *= (uint64_t)extents[d];
    }
    return buffer;
}

#endif
