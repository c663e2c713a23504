// The NVRTC of CUDA `TOOLKIT`, for the compute capabilities in `CAPABILITIES`. It says when it is used.
#include <stdio.h>
#include <string.h>

static const int capabilities[] = {CAPABILITIES};

int nvrtcVersion(int* major, int* minor) {
    *major = TOOLKIT;
    *minor = 0;
    return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
    *count = sizeof capabilities / sizeof *capabilities;
    return 0;
}

int nvrtcGetSupportedArchs(int* known) {
    memcpy(known, capabilities, sizeof capabilities);
    return 0;
}

int nvrtcCompileProgram(void) {
    fprintf(stderr, "used NVRTC %d\n", TOOLKIT);
    return 0;
}

int nvrtcGetCUBINSize(void* program, size_t* size) {
    *size = 1;
    return 0;
}
