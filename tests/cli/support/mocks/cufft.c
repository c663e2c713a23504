// The cuFFT of CUDA `TOOLKIT`, which can plan for cards up to `NEWEST_CAPABILITY`. It says when it is used.
#include <stdio.h>
#include <stdlib.h>

int cufftGetVersion(int* version) {
    *version = 1000 * (TOOLKIT - 1);
    return 0;
}

int cufftPlanMany(void) {
    enum { INTERNAL_ERROR = 5 };
    if (atoi(getenv("MOCK_CAPABILITY")) > NEWEST_CAPABILITY) return INTERNAL_ERROR;
    fprintf(stderr, "used the cuFFT of CUDA %d\n", TOOLKIT);
    return 0;
}
