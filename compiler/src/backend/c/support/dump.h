/* Writes a buffer as a .npy file, for `debug_to_file` in a schedule. Gives 0 on success. */
HELPER u32 sylvite_dump(uintptr_t path, uintptr_t descriptor) {
    /* The version, address, type and rank; then each first coordinate, extent and stride. */
    const i64 *words = (const i64 *)descriptor, *dimensions = words + 4;
    int size = words[2] >> 8 >> 3, rank = words[3];
    FILE *file = fopen((const char *)path, "wb");
    if (!file) return 1;
    char header[256];
    int length = sprintf(header, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (",
                         __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', "iufuuub"[words[2] & 7], size);
    i64 count = 1;
    for (int d = rank - 1; d >= 0; d--) {
        length += sprintf(header + length, "%lld,", (long long)dimensions[3 * d + 1]);
        count *= dimensions[3 * d + 1];
    }
    fprintf(file, "\x93NUMPY%c%c%c%c%s)}\n", 1, 0, length + 3, 0, header);
    for (i64 position = 0; position < count; position++) {
        i64 offset = 0, rest = position;
        for (int d = 0; d < rank; d++) {
            offset += rest % dimensions[3 * d + 1] * dimensions[3 * d + 2];
            rest /= dimensions[3 * d + 1];
        }
        fwrite((const char *)(uintptr_t)words[1] + offset * size, size, 1, file);
    }
    int has_failed = ferror(file);
    return fclose(file) || has_failed;
}
