// A shared library for export_network.py, which repeats one contender's call with no Python in between.
// With NETWORK defined it calls that exported namespace, and otherwise an AOTInductor package.
#ifdef NETWORK
#include <utility>

template <class... T, int... Number>
static void call(void (*forward)(int, T*...), int batch, void** ports, std::integer_sequence<int, Number...>) {
  forward(batch, static_cast<T*>(ports[Number])...);
}

template <class... T> static void call(void (*forward)(int, T*...), int batch, void** ports) {
  call(forward, batch, ports, std::make_integer_sequence<int, sizeof...(T)>{});
}

extern "C" __attribute__((visibility("default"))) void repeat(int calls, int batch, void** ports) {
  while (calls--) call(NETWORK::forward, batch, ports);
}
#else
#include <torch/csrc/inductor/aoti_package/model_package_loader.h>

struct Package {
  torch::inductor::AOTIModelPackageLoader loader;
  std::vector<at::Tensor> inputs;
};

extern "C" Package* open_package(const char* path, int count, c10::TensorImpl** inputs) {
  auto* package = new Package{{path, "model", /*run_single_threaded=*/true}, {}};
  for (int i = 0; i < count; ++i)
    package->inputs.emplace_back(c10::intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>::reclaim_copy(inputs[i]));
  return package;
}

extern "C" void repeat(int calls, Package* package) {
  c10::InferenceMode inference;
  while (calls--) package->loader.run(package->inputs);
}
#endif
