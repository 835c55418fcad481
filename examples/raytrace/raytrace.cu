// A small Whitted ray tracer: spheres on a chequered plane, with shadows, mirrors and glass. nvcc
// builds it for the GPU, and cpu.cpp for the CPU.
#include "dbgbuf/cpu.hpp"
#include "records_dbgbuf.cuh"

using namespace records_dbgbuf;

struct Vec {
  float x, y, z;
};

__device__ inline Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ inline Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ inline Vec operator*(Vec a, Vec b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
__device__ inline Vec operator*(Vec a, float s) { return {a.x * s, a.y * s, a.z * s}; }
__device__ inline float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ inline Vec unit(Vec a) { return a * (1 / sqrtf(dot(a, a))); }
__device__ inline Vec mix(Vec a, Vec b, float s) { return a + (b - a) * s; }
__device__ inline Vec reflect(Vec d, Vec normal) { return d - normal * (2 * dot(d, normal)); }

struct Sphere {
  Vec center;
  float radius;
  Material kind;
  Vec color;
};

constexpr int kSpheres = 7;
__constant__ const Sphere spheres[kSpheres] = {
    {{0, 1, 6.5f}, 1, Metal, {0.9f, 0.9f, 0.92f}},
    {{-2.15f, 0.8f, 5.8f}, 0.8f, Diffuse, {0.8f, 0.1f, 0.07f}},
    {{1.9f, 0.75f, 5}, 0.75f, Glass, {0.95f, 0.99f, 0.98f}},
    {{-0.95f, 0.35f, 4.3f}, 0.35f, Metal, {0.95f, 0.65f, 0.2f}},
    {{0.55f, 0.28f, 4}, 0.28f, Diffuse, {0.08f, 0.25f, 0.8f}},
    {{3.9f, 1.1f, 10}, 1.1f, Diffuse, {0.1f, 0.55f, 0.25f}},
    {{-5.2f, 0.6f, 10.5f}, 0.6f, Diffuse, {0.9f, 0.5f, 0.05f}},
};

// Rays start this far from a surface, so as not to meet it again.
constexpr float kGap = 1e-3f;

struct Hit {
  int prim;
  float t;
  Vec normal;
  Material kind;
};

__device__ inline Hit intersect(Vec origin, Vec d) {
  Hit hit{-1, INFINITY, {0, 0, 0}, Sky};
  if (d.y < 0) hit = {0, -origin.y / d.y, {0, 1, 0}, Ground};
  for (int i = 0; i < kSpheres; i++) {
    const Sphere& s = spheres[i];
    const Vec to = s.center - origin;
    const float middle = dot(to, d), square = s.radius * s.radius - dot(to, to) + middle * middle;
    if (square < 0) continue;
    const float half = sqrtf(square), t = middle > half ? middle - half : middle + half;
    if (t > 0 && t < hit.t) hit = {i + 1, t, unit(d * t - to), s.kind};
  }
  return hit;
}

__device__ inline Vec sky(Vec d) {
  return mix({0.85f, 0.88f, 0.92f}, {0.15f, 0.35f, 0.8f}, fminf(fmaxf(2.5f * d.y, 0), 1));
}

// The light on a matt surface: the sun's, with a soft shadow, and the sky's, less what spheres
// hide.
__device__ inline Vec light(Vec at, Vec normal, int prim) {
  const Vec sun = unit({-0.55f, 0.75f, -0.45f});
  float direct = fmaxf(dot(normal, sun), 0), ambient = 0.7f + 0.3f * normal.y;
  for (int i = 0; i < kSpheres; i++) {
    if (i + 1 == prim) continue;
    const Sphere& s = spheres[i];
    const Vec to = s.center - at;
    const float square = dot(to, to), along = dot(to, sun), opacity = s.kind == Glass ? 0.4f : 1;
    if (along > 0) {
      const float clearance = sqrtf(fmaxf(square - along * along, 0)) - s.radius;
      direct *= 1 - opacity * fminf(fmaxf(0.5f - 7 * clearance / along, 0), 1);
    }
    ambient *= 1 - opacity * fmaxf(dot(normal, unit(to)), 0) * s.radius * s.radius / square;
  }
  return Vec{0.85f, 0.78f, 0.66f} * direct + Vec{0.25f, 0.3f, 0.4f} * ambient;
}

__device__ inline bool is_odd(float x) { return x - 2 * floorf(x / 2) >= 1; }

// Follows a ray from its first hit to a matt surface or the sky.
__device__ inline Vec shade(Vec origin, Vec d, Hit hit) {
  Vec color{0, 0, 0}, weight{1, 1, 1};
  for (int bounce = 0; bounce < 8 && hit.kind != Sky; bounce++) {
    const Vec at = origin + d * hit.t;
    if (hit.kind == Ground) {
      const float tile = is_odd(at.x) != is_odd(at.z) ? 0.7f : 0.25f;
      const float haze = hit.t * hit.t / (hit.t * hit.t + 900);
      return color + weight * mix(light(at, hit.normal, 0) * tile, sky(d), haze);
    }
    const Vec tint = spheres[hit.prim - 1].color;
    const bool inside = dot(d, hit.normal) > 0;
    const Vec normal = inside ? hit.normal * -1 : hit.normal;
    const float cosine = -dot(d, normal), rim = (1 - cosine) * (1 - cosine);
    const float fresnel = 0.04f + 0.96f * rim * rim * (1 - cosine);
    const float ratio = inside ? 1.5f : 1 / 1.5f,
                square = 1 - ratio * ratio * (1 - cosine * cosine);
    if (hit.kind == Glass && square > 0) {
      color = color + weight * sky(reflect(d, normal)) * (inside ? 0 : fresnel);
      weight = weight * tint * (1 - fresnel);
      origin = at - normal * kGap, d = unit(d * ratio + normal * (ratio * cosine - sqrtf(square)));
    } else {
      // A diffuse sphere is varnished: part of it is a mirror too.
      if (hit.kind == Diffuse)
        color = color + weight * tint * light(at, normal, hit.prim) * (1 - fresnel);
      weight = hit.kind == Diffuse ? weight * fresnel : weight * tint;
      origin = at + normal * kGap, d = reflect(d, normal);
    }
    hit = intersect(origin, d);
  }
  return color + weight * sky(d);
}

__device__ inline int to_byte(float linear) {
  return int(255 * sqrtf(fminf(fmaxf(linear, 0), 1)) + 0.5f);
}

extern "C" __global__ void render(unsigned width, unsigned height) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  const Vec eye{0, 1.5f, 0};
  const float u = (x + 0.5f - 0.5f * width) / width, v = (0.5f * height - y - 0.5f) / width;
  const Vec d = unit({1.25f * u, 1.25f * v - 0.15f, 1});
  const Hit hit = intersect(eye, d);
  const Vec color = shade(eye, d, hit);

  const int rgb[] = {to_byte(color.x), to_byte(color.y), to_byte(color.z)};
  DBG_HIT(x, y, hit.prim, hit.t, hit.normal, hit.kind, rgb);
}
