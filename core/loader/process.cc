#include "assay/core/loader/process.h"

#include <pthread.h>

#include <fstream>

namespace assay {

std::atomic<int> fork_depth = 0;

void WatchForForks() {
  [[maybe_unused]] static const int kRegistered =
      pthread_atfork(nullptr, nullptr, [] { ++fork_depth; });
}

std::string ProcessorFeatures() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("flags") || line.starts_with("Features")) return line;
  }
  return "";
}

}  // namespace assay
