// Fast Fourier transforms of lines in local memory, for convolution.gpu.h: mixed radix, in place, by decimation in
// frequency. Lengths have no prime factor above 7, and must be compile-time constants, so that the compiler makes the
// choice of radices.
#pragma once

#include "kernel/dialect.h"

enum { MOST_RADIX = 8, MOST_STAGES = 5 };  // enough for MOST_LINE_POINTS

typedef struct ALIGNED(2 * sizeof(real)) {
    real re, im;
} Complex;

FUNCTION Complex complex_of(real re, real im) {
    const Complex number = {re, im};
    return number;
}

FUNCTION Complex conjugate(Complex z) {
    return complex_of(z.re, -z.im);
}

// a + s b
FUNCTION Complex plus_multiple(Complex a, real s, Complex b) {
    return complex_of(a.re + s * b.re, a.im + s * b.im);
}

FUNCTION Complex times_i(Complex z) {
    return complex_of(-z.im, z.re);
}

FUNCTION Complex product(Complex a, Complex b) {
    return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

FUNCTION uint radix_of(uint span) {
    return span % 8 == 0   ? 8
           : span % 7 == 0 ? 7
           : span % 6 == 0 ? 6
           : span % 5 == 0 ? 5
           : span % 4 == 0 ? 4
           : span % 3 == 0 ? 3
           : span % 2 == 0 ? 2
                           : 1;
}

// Fills the digit-reversal table: transform_lines leaves wave k at point `digit_reversal[k]` of its line. The table is
// ready after the next barrier.
FUNCTION void tabulate_digit_reversal(LOCAL ushort* digit_reversal, uint length) {
    FOR_EACH_IN_GROUP (wave, length) {
        uint digits = wave;
        uint span = length;
        uint reversed = 0;
        UNROLLED
        for (int stage = 0; stage < MOST_STAGES; ++stage) {
            const uint radix = radix_of(span);
            span /= radix;
            reversed += digits % radix * span;
            digits /= radix;
        }
        digit_reversal[wave] = (ushort)reversed;
    }
}

// `count` lines of `length` points each, which a group transforms together. Neighbouring threads take neighbouring
// lines, so an odd `line_stride` spreads them over the banks of local memory.
typedef struct {
    LOCAL Complex* points;
    uint count;
    uint line_stride;
    uint length;
    uint point_stride;
    GLOBAL const Complex* roots;  // exp(-2 pi i k / length)
} Lines;

// The discrete Fourier transform of `radix` points, straight from its definition. Points j and radix - j share their
// cosines and sines, and so do waves k and radix - k.
FUNCTION void butterfly(Lines lines, uint radix, const Complex points[MOST_RADIX], Complex waves[MOST_RADIX]) {
    UNROLLED
    for (uint k = 0; k <= MOST_RADIX / 2; ++k) {
        if (2 * k > radix) continue;
        Complex even = radix % 2 == 0 ? plus_multiple(points[0], k % 2 == 0 ? 1 : -1, points[radix / 2]) : points[0];
        Complex odd = {0, 0};
        UNROLLED
        for (uint j = 1; j < MOST_RADIX / 2; ++j) {
            if (2 * j >= radix) continue;
            const uint power = j * k % radix;
            const Complex root = power == 0 ? complex_of(1, 0) : lines.roots[power * (lines.length / radix)];
            if (4 * power % radix != 0 || 2 * power % radix == 0)
                even = plus_multiple(even, root.re, plus_multiple(points[j], 1, points[radix - j]));
            if (2 * power % radix != 0)
                odd = plus_multiple(odd, root.im, plus_multiple(points[j], -1, points[radix - j]));
        }
        const bool is_own_mirror = 2 * k % radix == 0;
        waves[k] = is_own_mirror ? even : plus_multiple(even, 1, times_i(odd));
        if (!is_own_mirror) waves[radix - k] = plus_multiple(even, -1, times_i(odd));
    }
}

// One stage of the FFT: splits each range of `span` points into `radix` shorter ones, which can then be transformed
// independently.
FUNCTION void split_spans(Lines lines, uint span) {
    const uint radix = radix_of(span);
    const uint part = span / radix;
    if (span == 1) return;
    FOR_EACH_IN_GROUP (item, lines.count * (lines.length / radix)) {
        const uint in_line = item / lines.count;
        const uint in_part = in_line % part;
        LOCAL Complex* first = lines.points + item % lines.count * lines.line_stride +
                               (in_line / part * span + in_part) * lines.point_stride;
        Complex points[MOST_RADIX];
        Complex waves[MOST_RADIX];
        UNROLLED
        for (uint k = 0; k < MOST_RADIX; ++k) {
            if (k < radix) points[k] = first[k * part * lines.point_stride];
        }
        butterfly(lines, radix, points, waves);
        UNROLLED
        for (uint k = 0; k < MOST_RADIX; ++k) {
            if (k >= radix) continue;
            first[k * part * lines.point_stride] =
                k == 0 || part == 1 ? waves[k] : product(waves[k], lines.roots[k * in_part * (lines.length / span)]);
        }
    }
    sync_group();
}

// Transforms the lines forwards, and leaves their waves in digit-reversed order (see tabulate_digit_reversal). Every
// thread of the group must call this function, since it starts and ends with a barrier.
FUNCTION void transform_lines(Lines lines) {
    sync_group();
    uint span = lines.length;
    UNROLLED
    for (int stage = 0; stage < MOST_STAGES; ++stage) {
        split_spans(lines, span);
        span /= radix_of(span);
    }
}
