// Calls a network for its check. Port number i of the network NAME is read from the file NAME.i, and written back.
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <utility>

namespace heurika_check {

// The memory is exactly as long as the file, so that a sanitizer sees any step beyond it.
struct Port {
  char path[256];
  long size;
  void* memory;

  Port(const char* name, int number) {
    std::snprintf(path, sizeof path, "%s.%d", name, number);
    std::FILE* file = std::fopen(path, "rb");
    std::fseek(file, 0, SEEK_END);
    memory = std::malloc(size = std::ftell(file));
    std::rewind(file);
    if (long(std::fread(memory, 1, size, file)) != size) std::abort();
    std::fclose(file);
  }

  void save() const {
    std::FILE* file = std::fopen(path, "wb");
    std::fwrite(memory, 1, size, file);
    std::fclose(file);
  }
};

template <class... T, int... Number>
void run(void (*forward)(int, T*...), const char* name, int batch, std::integer_sequence<int, Number...>) {
  const Port ports[] = {Port(name, Number)...};
  forward(batch, static_cast<T*>(ports[Number].memory)...);
  for (const Port& port : ports) port.save();

  long calls = 0;
  const std::clock_t start = std::clock();
  for (; std::clock() - start < CLOCKS_PER_SEC / 100; calls += calls + 1)
    for (long call = 0; call <= calls; ++call) forward(1, static_cast<T*>(ports[Number].memory)...);
  std::printf("\n%g\n", double(std::clock() - start) / CLOCKS_PER_SEC / calls);
}

// Prints the seconds that a call with one row takes.
template <class... T> bool run(void (*forward)(int, T*...), const char* name, int batch) {
  run(forward, name, batch, std::make_integer_sequence<int, sizeof...(T)>{});
  return true;
}

inline bool finish() {
  std::fflush(stdout);
  std::_Exit(0);
}

}  // namespace heurika_check
