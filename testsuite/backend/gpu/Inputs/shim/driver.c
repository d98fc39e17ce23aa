// Stands in for NVIDIA's driver. It runs the kernels in the library that $SHIM_KERNELS names, and
// reports each copy and launch, and with $SHIM_MEMORY each allocation.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *kernels;
static int pushed;

int cuInit(unsigned flags) { return getenv("SHIM_KERNELS") && !flags ? 0 : 100; }
int cuGetErrorString(int code, const char **text) { *text = code == 100 ? "no CUDA-capable device is detected" : "out of memory"; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = &kernels; return device ? 2 : 0; }
int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDeviceGetName(char *name, int size, int device) { snprintf(name, size, "%s", device ? "Second" : "First"); return 0; }
int cuCtxPushCurrent_v2(void *context) { pushed++; return context != &kernels; }
int cuCtxPopCurrent_v2(void **context) { pushed--; *context = &kernels; return 0; }
__attribute__((destructor)) static void check_contexts(void) { if (pushed) abort(); }
int cuCtxSynchronize(void) { return pushed != 1; }
int cuModuleLoadDataEx(void **module, const char *text, unsigned count, int *options, void **values) {
    if (getenv("SHIM_REFUSES") && count == 2 && options[0] == 5 && options[1] == 6)
        return snprintf(values[0], (size_t)values[1], "line 7; error: no such instruction");
    *module = kernels = dlopen(getenv("SHIM_KERNELS"), RTLD_NOW);
    return !kernels || !strstr(text, ".entry");
}
int cuModuleGetFunction(void **function, void *module, const char *name) {
    char symbol[256];
    snprintf(symbol, sizeof symbol, "call_%s", name);
    return !(*function = dlsym(module, symbol));
}
int cuModuleUnload(void *module) { return dlclose(module); }
int cuMemAlloc_v2(void **memory, size_t bytes) {
    if (getenv("SHIM_MEMORY")) fprintf(stderr, "allocate: %zu\n", bytes);
    return getenv("SHIM_FULL") ? 2 : !(*memory = memset(malloc(bytes), 0xa5, bytes));
}
int cuMemFree_v2(void *memory) { if (getenv("SHIM_MEMORY")) fprintf(stderr, "free\n"); free(memory); return 0; }
int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) { fprintf(stderr, "to device: %zu\n", bytes); memcpy(to, from, bytes); return 0; }
int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) { fprintf(stderr, "to host: %zu\n", bytes); memcpy(to, from, bytes); return 0; }
int cuLaunchKernel(void *function, unsigned x, unsigned y, unsigned z, unsigned across, unsigned down, unsigned deep,
                   unsigned shared, void *stream, void **arguments, void **extra) {
    void (*launch)(void *, unsigned *, unsigned *, void **) = dlsym(kernels, "shim_launch");
    fprintf(stderr, "launch: %u x %u x %u\n", x, y, z);
    launch(function, (unsigned[]){x, y, z}, (unsigned[]){across, down, deep}, arguments);
    return shared || stream || extra;
}
