// Functions of each lane of a vector V. Truth values are 0 and 1.

constexpr float inf = __builtin_inff(), nan = __builtin_nanf("");

template <class V> HEURIKA_INLINE V max(V a, V b) { return b > a ? b : a; }
template <class V> HEURIKA_INLINE V min(V a, V b) { return b < a ? b : a; }
template <class V> HEURIKA_INLINE V abs(V x) { return max(x, -x); }
template <class V> HEURIKA_INLINE V less(V a, V b) { return a < b ? V{} + 1 : V{}; }
template <class V> HEURIKA_INLINE V at_most(V a, V b) { return a <= b ? V{} + 1 : V{}; }
template <class V> HEURIKA_INLINE V equal(V a, V b) { return a == b ? V{} + 1 : V{}; }
template <class V> HEURIKA_INLINE V where(V condition, V a, V b) { return condition != 0 ? a : b; }

template <class V> using Ints = decltype(V{} < V{});

template <class V> HEURIKA_INLINE V floor(V x) {
  V small = abs(x) < 0x1p23f ? x : V{};  // larger floats are whole already
  V whole = __builtin_convertvector(__builtin_convertvector(small, Ints<V>), V);
  return small == x ? whole - less(x, whole) : x;
}

// exp(x) = 2^n exp(r), with |r| <= ln(2) / 2. Results under 2e-38 are zero, and those over 2e38 infinite.
template <class V> HEURIKA_INLINE V exp(V x) {
  x = min(max(x, V{} - 88.0f), V{} + 89.0f);
  V shifted = x * 1.44269504f + (0x1.8p23f + 127);  // rounding leaves n + 127 in the low bits
  V n = shifted - (0x1.8p23f + 127), r = x - n * 0.693359375f + n * 2.12194440e-4f;
  V series = ((((r * 8.36915e-3f + 4.191753e-2f) * r + 0.16666505f) * r + 0.4999887f) * r + 1) * r + 1;
  typedef unsigned Bits __attribute__((vector_size(sizeof(V))));
  return series * V(Bits(shifted) << 23);
}

// log(x) = n ln(2) + 2 atanh((m - 1) / (m + 1)), where x = 2^n m and m is within a factor sqrt(2) of 1.
template <class V> HEURIKA_INLINE V log(V x) {
  Ints<V> bits = Ints<V>(x) & 0x7fffffff, n = (bits - 0x3f3504f3) >> 23;
  V m = V(bits - n * (1 << 23)), t = (m - 1) / (m + 1), s = t * t;
  V series = (((s * (2.f / 9) + 2.f / 7) * s + 2.f / 5) * s + 2.f / 3) * s + 2;
  V finite = __builtin_convertvector(n, V) * 0.693147181f + series * t;
  return x > 0 ? (x < inf ? finite : x) : x == 0 ? V{} - inf : V{} + nan;
}

// Newton's method on 1 / sqrt(x), then once on the root itself. The library's would set errno lane by lane.
template <class V> HEURIKA_INLINE V sqrt(V x) {
  V y = V(0x5f375a86 - ((Ints<V>(x) & 0x7fffffff) >> 1));
  HEURIKA_UNROLL for (int i = 0; i < 2; ++i) y *= 1.5f - 0.5f * x * y * y;
  V root = x * y;
  return x >= 0 ? (x < inf ? root + 0.5f * y * (x - root * root) : x) : V{} + nan;
}

template <class V> HEURIKA_INLINE V tanh(V x) {
  V s = x * x;
  return s < 0.01f ? x + x * s * (s * (2.f / 15) - 1.f / 3) : 1 - 2 / (exp(x + x) + 1);
}

template <class V> HEURIKA_INLINE V sin(V x) {
  for (unsigned i = 0; i < sizeof x / 4; ++i) x[i] = __builtin_sinf(x[i]);
  return x;
}

template <class V> HEURIKA_INLINE V cos(V x) {
  for (unsigned i = 0; i < sizeof x / 4; ++i) x[i] = __builtin_cosf(x[i]);
  return x;
}
