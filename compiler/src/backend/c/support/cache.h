/* The results of `memoize`, newest first. The oldest go when they take more than CACHE_BYTES. */
typedef struct sylvite_cached { struct sylvite_cached *next; size_t key_bytes, bytes; char data[]; } sylvite_cached;
typedef struct { sylvite_cached *first; char is_locked; } sylvite_cache;

HELPER u32 sylvite_cache_load(sylvite_cache *cache, uintptr_t key, size_t key_bytes, uintptr_t data, size_t bytes) {
    while (__atomic_test_and_set(&cache->is_locked, __ATOMIC_ACQUIRE)) {}
    sylvite_cached *entry = cache->first;
    while (entry && (entry->key_bytes != key_bytes || entry->bytes != bytes ||
                     __builtin_memcmp(entry->data, (void *)key, key_bytes)))
        entry = entry->next;
    if (entry && bytes) __builtin_memcpy((void *)data, entry->data + key_bytes, bytes);
    __atomic_clear(&cache->is_locked, __ATOMIC_RELEASE);
    return entry != NULL;
}

HELPER void sylvite_cache_store(sylvite_cache *cache, uintptr_t key, size_t key_bytes, uintptr_t data, size_t bytes) {
    size_t room = CACHE_BYTES, size = sizeof(sylvite_cached) + key_bytes + bytes;
    sylvite_cached *entry = size <= room ? malloc(size) : NULL;
    if (!entry) return;
    entry->key_bytes = key_bytes;
    entry->bytes = bytes;
    __builtin_memcpy(entry->data, (void *)key, key_bytes);
    if (bytes) __builtin_memcpy(entry->data + key_bytes, (void *)data, bytes);
    while (__atomic_test_and_set(&cache->is_locked, __ATOMIC_ACQUIRE)) {}
    entry->next = cache->first;
    cache->first = entry;
    for (sylvite_cached **link = &cache->first; (entry = *link);) {
        size = sizeof(sylvite_cached) + entry->key_bytes + entry->bytes;
        if (size <= room) {
            room -= size;
            link = &entry->next;
        } else {
            *link = entry->next;
            free(entry);
        }
    }
    __atomic_clear(&cache->is_locked, __ATOMIC_RELEASE);
}
