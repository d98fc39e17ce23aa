// The OpenCL loader that it is linked with, but with a device that has no doubles, no subnormals and
// blocks of at most 256 threads.
#include <dlfcn.h>
#include <string.h>

enum { DEVICE_MAX_WORK_GROUP_SIZE = 0x1004, DEVICE_SINGLE_FP_CONFIG = 0x101b, DEVICE_DOUBLE_FP_CONFIG = 0x1032 };

int clGetDeviceInfo(void *device, unsigned query, size_t size, void *value, size_t *length) {
    int (*real)(void *, unsigned, size_t, void *, size_t *) = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetDeviceInfo");
    int code = real(device, query, size, value, length);
    if (query == DEVICE_DOUBLE_FP_CONFIG) memset(value, 0, size);
    if (query == DEVICE_SINGLE_FP_CONFIG) *(unsigned long long *)value &= ~1ull;
    if (query == DEVICE_MAX_WORK_GROUP_SIZE) *(size_t *)value = 256;
    return code;
}
