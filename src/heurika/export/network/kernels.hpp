// The loops and functions that a network's steps are made of, on GCC's and Clang's vector types.
// Everything is inlined by force, since some judges compile with no -O.
#ifndef HEURIKA_KERNELS
#define HEURIKA_KERNELS
#define HEURIKA_FLAT __attribute__((always_inline))
#define HEURIKA_INLINE HEURIKA_FLAT inline
#define HEURIKA_STEP __attribute__((noinline)) inline void
#define HEURIKA_UNROLL _Pragma("GCC unroll 16")
#define HEURIKA_TILE HEURIKA_UNROLL for (long r = 0; r < Rows; ++r) HEURIKA_UNROLL for (long s = 0; s < Spans; ++s)

// HEURIKA_VERSIONS(code) puts code in a namespace where vectors have L lanes, and HEURIKA_CALL calls a function
// of it. With no flags for the processor, an x86 program carries two versions and picks one as it runs.
#if !defined(HEURIKA_LANES) && defined(__x86_64__) && !defined(__AVX2__) && !defined(__clang__)
#define HEURIKA_VERSIONS(...)                                                                                 \
  _Pragma("GCC push_options") _Pragma("GCC target(\"avx2,fma\")") namespace heurika::narrow { __VA_ARGS__ } \
  _Pragma("GCC target(\"avx512f,avx512vl,avx512dq\")") namespace heurika::wide { __VA_ARGS__ }              \
  _Pragma("GCC pop_options")
#define HEURIKA_CALL(function) (__builtin_cpu_supports("avx512dq") ? heurika::wide::function : heurika::narrow::function)
namespace heurika::narrow { constexpr int L = 8; }
namespace heurika::wide { constexpr int L = 16; }
#else
#define HEURIKA_VERSIONS(...) namespace heurika { __VA_ARGS__ }
#define HEURIKA_CALL(function) heurika::function
namespace heurika {
#if defined(HEURIKA_LANES)
constexpr int L = HEURIKA_LANES;
#elif defined(__AVX512F__)
constexpr int L = 16;
#elif defined(__AVX2__)
constexpr int L = 8;
#else
constexpr int L = 4;
#endif
}  // namespace heurika
#endif

HEURIKA_VERSIONS(

constexpr float inf = __builtin_inff(), nan = __builtin_nanf("");

// W neighbouring places on an axis. One place alone takes a vector of four, which is no slower than a float.
template <int W> struct Span {
  typedef float Floats __attribute__((vector_size(W < 4 ? 16 : 4 * W)));
  long first;
  HEURIKA_INLINE Floats operator()(float x) const { return x - Floats{}; }
};
template <int W> using Vec = typename Span<W>::Floats;

template <int Stride, int W, class T> HEURIKA_INLINE Vec<W> load(Span<W> at, const T* p) {
  Vec<W> v = at(p[at.first * Stride]);
  if constexpr (W > 1 && Stride == 1 && T(0.5) == 0.5) __builtin_memcpy(&v, p + at.first, sizeof v);
  else if constexpr (W > 1) { HEURIKA_UNROLL for (int i = 1; i < W; ++i) v[i] = p[(at.first + i) * Stride]; }
  return v;
}

template <int Stride, int W, class T> HEURIKA_INLINE void store(Span<W> at, T* p, Vec<W> v) {
  if constexpr (W > 1 && Stride == 1 && T(0.5) == 0.5) __builtin_memcpy(p + at.first, &v, sizeof v);
  else { HEURIKA_UNROLL for (int i = 0; i < W; ++i) p[(at.first + i) * Stride] = T(v[i]); }
}

template <int W, class F> HEURIKA_INLINE Vec<W> by_lane(Span<W> at, F value_at) {
  Vec<W> v = at(value_at(at.first));
  HEURIKA_UNROLL for (int i = 1; i < W; ++i) v[i] = value_at(at.first + i);
  return v;
}

// A negative index counts from the end, and one that is out of range takes the nearest end.
HEURIKA_INLINE long place(float index, long size) {
  return index >= 0 ? (index < size ? long(index) : size - 1) : index >= -size ? long(index) + size : 0;
}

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

enum Reduction { Sum, Max, Min };
template <Reduction R> constexpr float neutral = R == Sum ? 0 : R == Max ? -inf : inf;
template <Reduction R, class V> HEURIKA_INLINE V join(V a, V b) {
  if constexpr (R == Sum) return a + b;
  else return R == Max ? max(a, b) : min(a, b);
}

// N places are covered by spans of the widest vector that fits, of at most L lanes. Where those do not come
// out even, the last span steps back and overlaps the one before it, so nothing is read or written out of bounds.
constexpr int lanes(long N, int most = L) { return N < 4 ? 1 : N < most ? lanes(N, most / 2) : most; }
constexpr long parts(long whole, long part) { return (whole + part - 1) / part; }
constexpr long even_part(long whole, long most) { return parts(whole, parts(whole, most)); }
template <long Part> HEURIKA_INLINE long start(long first, long whole) {
  return first + Part > whole ? whole - Part : first;
}

template <long N, class Body> HEURIKA_INLINE void each(Body body) {
  constexpr int W = lanes(N);
  _Pragma("GCC unroll 2") for (long n = 0; n < N; n += W) body(Span<W>{N % W ? start<W>(n, N) : n});
}

template <Reduction R, int W> HEURIKA_INLINE Vec<4> join_lanes(Vec<W> v) {
  if constexpr (W > 4) {
    struct { Vec<W / 2> low, high; } halves;
    __builtin_memcpy(&halves, &v, sizeof v);
    return join_lanes<R, W / 2>(join<R>(halves.low, halves.high));
  } else {
    v = join<R>(v, Vec<4>{v[2], v[3], v[0], v[1]});
    return join<R>(v, Vec<4>{v[1], v[0], v[3], v[2]});
  }
}

// One result from I x J x K terms, with vectors along K, which is 4 or more.
template <Reduction R, long I, long J, long K, class Term> HEURIKA_INLINE Vec<4> across(Term term) {
  constexpr int W = lanes(K);
  constexpr Span<W> all{0};
  Vec<W> total = all(neutral<R>), lane = by_lane(all, [](long i) HEURIKA_FLAT { return i; });
  for (long i = 0; i < I; ++i)
    for (long j = 0; j < J; ++j) {
      _Pragma("GCC unroll 4") for (long k = 0; k < K - K % W; k += W) total = join<R>(total, term(Span<W>{k}, i, j));
      if constexpr (K % W > 0)
        total = join<R>(total, lane < W - K % W ? all(neutral<R>) : term(Span<W>{K - W}, i, j));
    }
  return join_lanes<R, W>(total);
}

// Rows `begin` to `end` of a fold with N columns and I x J x K terms each, in tiles whose totals stay in registers.
// A matrix product is fast because the compiler loads only once what a tile's rows or columns share.
template <Reduction R, long Rows, long Spans, long N, long I, long J, long K, class Term, class Finish>
HEURIKA_INLINE void tiles(long begin, long end, Term term, Finish finish) {
  constexpr int W = lanes(N);
  constexpr long Columns = Spans * W < N ? Spans * W : N;
  for (long column = 0; column < N; column += Columns)
    for (long row = begin; row < end; row += Rows) {
      const long m = start<Rows>(row, end), n = N % Columns ? start<Columns>(column, N) : column;
      Vec<W> total[Rows][Spans];
      HEURIKA_TILE total[r][s] = Span<W>{}(neutral<R>);
      for (long i = 0; i < I; ++i)
        for (long j = 0; j < J; ++j)
          _Pragma("GCC unroll 1") for (long k = 0; k < K; ++k)
            HEURIKA_TILE total[r][s] = join<R>(total[r][s], term(Span<W>{n + (s + 1 < Spans ? s * W : Columns - W)}, m + r, i, j, k));
      HEURIKA_TILE finish(Span<W>{n + (s + 1 < Spans ? s * W : Columns - W)}, m + r, total[r][s]);
    }
}

// A tile's size. 16 lanes come with 32 registers, and fewer lanes with 16.
constexpr long spans(long N, long most) { return even_part(parts(N, lanes(N)), L == 16 ? most : most / 2); }
constexpr long most_rows(long N) { return spans(N, 4) == 1 ? 12 : (L == 16 ? 24 : 12) / spans(N, 4); }

// `count` times M rows, where `Many` says that `count` may be more than 1.
template <Reduction R, bool Many, long M, long N, long I, long J, long K, class Term, class Finish>
HEURIKA_INLINE void fold(long count, Term term, Finish finish) {
  constexpr long Rows = Many && M < most_rows(N) ? most_rows(N) : even_part(M, most_rows(N));
  const long end = count * M;
  if constexpr (M > 1) {
    if (M >= Rows || end >= Rows) tiles<R, Rows, spans(N, 4), N, I, J, K>(0, end, term, finish);
    else if constexpr (M < Rows) tiles<R, M, spans(N, 4), N, I, J, K>(0, end, term, finish);
  } else {
    // A dense layer has few rows in all, so its last ones take lower tiles. Those wait for their weights, which
    // come fastest in long runs.
    const long tiled = end - end % Rows, paired = Many ? end - end % Rows % 2 : 0;
    if constexpr (Many) {
      tiles<R, Rows, spans(N, 4), N, I, J, K>(0, tiled, term, finish);
      tiles<R, 2, spans(N, 8), N, I, J, K>(tiled, paired, term, finish);
    }
    tiles<R, 1, spans(N, 16), N, I, J, K>(paired, end, term, finish);
  }
}

)
#endif
