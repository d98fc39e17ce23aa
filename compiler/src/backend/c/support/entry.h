#define FAIL(...) \
    (sylvite_failure ? snprintf(sylvite_failure->message, sizeof sylvite_failure->message, __VA_ARGS__) : 0, 1)

/* How many bytes lie between the start of a buffer and the end of its last element. */
HELPER u64 sylvite_span_of(const sylvite_buffer *buffer) {
    u64 last = 0;
    for (int d = 0; d < buffer->rank; d++) {
        if (buffer->dim[d].extent == 0) return 0;
        last += (u64)(buffer->dim[d].extent - 1) * buffer->dim[d].stride;
    }
    return (last + 1) * (buffer->type >> 8 >> 3);
}

/* What keeps a descriptor from being that of an array of this type and rank, or null. */
HELPER const char *sylvite_flaw_of(const sylvite_buffer *buffer, i64 type, i64 rank) {
    if (!buffer) return "it is null";
    if (buffer->version != SYLVITE_ABI_VERSION) return "its version is not SYLVITE_ABI_VERSION";
    if (buffer->type != type) return "its type differs";
    if (buffer->rank != rank) return "its rank differs";
    for (int d = 0; d < rank; d++) {
        if (buffer->dim[d].first != 0) return "its first coordinate is not 0";
        if (buffer->dim[d].extent < 0) return "it has a negative extent";
        if (buffer->dim[d].stride < 0) return "it has a negative stride";
    }
    if (!buffer->data && sylvite_span_of(buffer)) return "its data is null";
    return (uintptr_t)buffer->data % (type >> 8 >> 3) ? "its data is not aligned for its type" : NULL;
}

HELPER int sylvite_overlaps(const sylvite_buffer *a, const sylvite_buffer *b) {
    u64 a_start = (uintptr_t)a->data, b_start = (uintptr_t)b->data;
    return sylvite_span_of(a) && sylvite_span_of(b) && a_start < b_start + sylvite_span_of(b) && b_start < a_start + sylvite_span_of(a);
}

/* The value of a half float, for a message. */
HELPER f32 sylvite_half(u32 bits) {
    u32 sign = bits >> 15 << 31, rest = (bits & 0x7fff) << 13;
    if (rest >= 0x1f << 23) return BITS(f32, u32, sign | rest | 0xff << 23);
    return BITS(f32, u32, sign | rest) * 0x1p112f;
}
