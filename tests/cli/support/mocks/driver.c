// A CUDA driver with one card, which runs no kernel. The environment gives their versions.
// The test adds a function that does nothing for each one that is not here.
#include <stdlib.h>
#include <string.h>

static int setting(const char* name) {
    return atoi(getenv(name));
}

int cuDriverGetVersion(int* version) {
    *version = setting("MOCK_DRIVER_VERSION");
    return 0;
}

int cuDeviceGetCount(int* count) {
    *count = 1;
    return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
    strncpy(name, "mock card", size);
    return 0;
}

int cuDeviceGetAttribute(int* value, int which, int device) {
    enum { WARP = 10, UNITS = 16, MAJOR = 75, MINOR = 76, SHARED_BYTES = 97 };
    switch (which) {
        case WARP:
            *value = 32;
            break;
        case UNITS:
            *value = 8;
            break;
        case MAJOR:
            *value = setting("MOCK_CAPABILITY") / 10;
            break;
        case MINOR:
            *value = setting("MOCK_CAPABILITY") % 10;
            break;
        case SHARED_BYTES:
            *value = 48 << 10;
            break;
        default:
            *value = 1024;
    }
    return 0;
}

int cuFuncGetAttribute(int* value, int which, void* function) {
    *value = 1024;
    return 0;
}

int cuMemGetInfo_v2(size_t* free, size_t* total) {
    *free = *total = (size_t)1 << 33;
    return 0;
}

int cuGetErrorString(int error, const char** text) {
    *text = "the mock runs no kernel";
    return 0;
}

int cuLaunchKernelEx(void) {
    return 1;
}

int cuGraphAddNode_v2(void) {
    return 1;
}
