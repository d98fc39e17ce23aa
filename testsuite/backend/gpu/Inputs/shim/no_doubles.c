// The OpenCL loader that it is linked with, but with a device that has no doubles.
#include <dlfcn.h>
#include <string.h>

enum { DEVICE_DOUBLE_FP_CONFIG = 0x1032 };

int clGetDeviceInfo(void *device, unsigned query, size_t size, void *value, size_t *length) {
    int (*real)(void *, unsigned, size_t, void *, size_t *) = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetDeviceInfo");
    int code = real(device, query, size, value, length);
    if (query == DEVICE_DOUBLE_FP_CONFIG) memset(value, 0, size);
    return code;
}
