// A beam search over the days of the year, in which a network ranks the moves.
//
// encoder::forward reads the input once. Each day, decoder::forward ranks all 26 moves of every state, and the
// best WIDTH different children make the next beam. The true score picks among those that reach the last day.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <unordered_set>
#include <vector>

constexpr int TYPES = 26, YEAR = 365;

// Days count from 1. The network always reads a whole year, so the days after a shorter one have no gains.
int days, decay[TYPES], daily_decay, gains[1 + YEAR][TYPES];

// The evening of a day. Every type was held on day 0.
struct State {
  std::array<int, TYPES> last{};  // the latest day that held each type
  long long longing = 0;          // the sum of decay[type] * (day - last[type])
  long long total = 0;
  std::uint64_t key = 0;  // equal for states with the same future
};

struct Move {
  int parent, type;
};

// A type's part of the key, scrambled as in SplitMix64. One that never decays has no bearing on the future.
std::uint64_t key_part(int type, int last) {
  std::uint64_t x = decay[type] ? (last * TYPES + type) * 0x9e3779b97f4a7c15 : 0;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

State after(State state, int day, int type) {
  state.longing += daily_decay - decay[type] * (day - state.last[type]);
  state.total += gains[day][type] - state.longing;
  state.key ^= key_part(type, state.last[type]) ^ key_part(type, day);
  state.last[type] = day;
  return state;
}

// What the network needs lies in flat arrays, one row for each state.
struct Beam {
  std::vector<State> states;
  std::vector<float> ranks, memories;
  std::vector<Move> moves;  // that led here
};

// Returns what the decoder reads on each day, and gives the first state its memory.
std::vector<float> encode(Beam& start) {
  std::vector<float> features(decay, decay + TYPES), encoded(encoder::output0_size);
  for (int day = 1; day <= YEAR; ++day) features.insert(features.end(), gains[day], gains[day] + TYPES);
  start.memories.resize(decoder::memory_size);
  encoder::forward(1, features.data(), encoded.data(), start.memories.data());
  return encoded;
}

// The best `width` different states on the evening of `day`.
Beam advance(const Beam& beam, int day, const float* today, std::size_t width) {
  static std::vector<float> observations, ranks, memories;
  observations.clear();
  for (const State& state : beam.states) {
    observations.insert(observations.end(), {float(state.total), float(day - 1)});
    observations.insert(observations.end(), state.last.begin(), state.last.end());
  }
  ranks.resize(beam.states.size() * TYPES);
  memories.resize(beam.memories.size());
  decoder::forward(int(beam.states.size()), today, observations.data(), beam.memories.data(), beam.ranks.data(),
                   ranks.data(), memories.data());

  // Few of the moves are ever looked at, so a heap beats sorting them. Among equal ranks the first move wins.
  static std::vector<std::pair<float, int>> heap;
  heap.clear();
  for (int move = 0; move < int(ranks.size()); ++move)
    heap.emplace_back(std::isnan(ranks[move]) ? -INFINITY : ranks[move], -move);
  std::make_heap(heap.begin(), heap.end());

  Beam next;
  std::unordered_set<std::uint64_t> seen(2 * width);
  for (; !heap.empty() && next.states.size() < width; heap.pop_back()) {
    std::pop_heap(heap.begin(), heap.end());
    const int number = -heap.back().second;
    const Move move{number / TYPES, number % TYPES};
    const State child = after(beam.states[move.parent], day, move.type);
    if (!seen.insert(child.key).second) continue;
    const float* memory = &memories[move.parent * decoder::memory_size];
    next.states.push_back(child);
    next.ranks.push_back(ranks[number]);
    next.memories.insert(next.memories.end(), memory, memory + decoder::memory_size);
    next.moves.push_back(move);
  }
  return next;
}

double seconds() { return double(std::clock()) / CLOCKS_PER_SEC; }

std::vector<int> search() {
  Beam beam{{State{}}, {0}, {}, {}};
  const std::vector<float> encoded = encode(beam);
  std::vector<std::vector<Move>> moves(1 + days);
  const double start = seconds();
  double expanded = 0, width = WIDTH, narrowest = WIDTH;
  for (int day = 1; day <= days; ++day) {
    expanded += beam.states.size();
    beam = advance(beam, day, &encoded[(day - 1) * decoder::today_size], std::size_t(width));
    moves[day] = std::move(beam.moves);
    narrowest = std::min(narrowest, width);

    // On a slower judge the beam narrows to what the time left allows. The first days are too few to tell.
    const double now = seconds(), affordable = (SECONDS - now) * expanded / (now - start) / (days - day + 1);
    if (day >= 10) width = std::clamp<double>(affordable, 1, WIDTH);
  }
  std::fprintf(stderr, "narrowest = %d\n", int(narrowest));

  auto by_total = [](const State& a, const State& b) { return a.total < b.total; };
  int place = int(std::max_element(beam.states.begin(), beam.states.end(), by_total) - beam.states.begin());
  std::vector<int> schedule(days);
  for (int day = days; day >= 1; place = moves[day--][place].parent) schedule[day - 1] = moves[day][place].type;
  return schedule;
}

bool read(int& number) { return std::scanf("%d", &number) == 1; }

int main() {
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);  // floats under 1e-38 are slow, so make them zero
#endif
  if (!read(days) || days < 1 || days > YEAR) return 1;
  for (int& rate : decay)
    if (read(rate)) daily_decay += rate;
  for (int day = 1; day <= days; ++day)
    for (int& gain : gains[day]) read(gain);
  for (int type : search()) std::printf("%d\n", type + 1);
}
