#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace quadrel {

struct Vec3 {
    double x = 0;
    double y = 0;
    double z = 0;

    double& operator[](std::size_t axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    double operator[](std::size_t axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    bool operator==(const Vec3&) const = default;
};

inline Vec3 operator+(Vec3 a, Vec3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Vec3 operator-(Vec3 a, Vec3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Vec3 operator*(double s, Vec3 a) {
    return {s * a.x, s * a.y, s * a.z};
}
inline Vec3 operator/(Vec3 a, double s) {
    return {a.x / s, a.y / s, a.z / s};
}
inline Vec3& operator+=(Vec3& a, Vec3 b) {
    return a = a + b;
}
inline Vec3& operator-=(Vec3& a, Vec3 b) {
    return a = a - b;
}

inline double dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
inline Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double norm(Vec3 a) {
    return std::sqrt(dot(a, a));
}
inline bool is_finite(Vec3 a) {
    return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

/// Three rows.
using Mat3 = std::array<Vec3, 3>;

/// The same numbers as the public API's Tensor holds them.
inline std::array<std::array<double, 3>, 3> as_tensor(const Mat3& m) {
    return {{{m[0].x, m[0].y, m[0].z}, {m[1].x, m[1].y, m[1].z}, {m[2].x, m[2].y, m[2].z}}};
}

inline double determinant(const Mat3& m) {
    return dot(m[0], cross(m[1], m[2]));
}
inline double trace(const Mat3& m) {
    return m[0].x + m[1].y + m[2].z;
}

/// The rows of `m`, weighted and summed: a point from its fractional coordinates.
inline Vec3 combine(const Mat3& m, Vec3 weights) {
    return weights.x * m[0] + weights.y * m[1] + weights.z * m[2];
}

/// Each row of `m` times `v`.
inline Vec3 project(const Mat3& m, Vec3 v) {
    return {dot(m[0], v), dot(m[1], v), dot(m[2], v)};
}

/// The rows r with dot(r[i], m[j]) = 1 if i = j and 0 otherwise, so that `project(r, v)` undoes `combine(m, v)`.
inline Mat3 reciprocal(const Mat3& m) {
    const double volume = determinant(m);
    return {cross(m[1], m[2]) / volume, cross(m[2], m[0]) / volume, cross(m[0], m[1]) / volume};
}

}  // namespace quadrel
