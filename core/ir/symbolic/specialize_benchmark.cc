// Prints the least time, in seconds, that Assay takes to read a symbolic program, make it static
// and write it as bytecode, and then that of the pass alone. ci/jax/shapes.py puts jaxlib's beside
// it. Usage: specialize_benchmark FILE SIZE    where SIZE is for every open dimension
#include <algorithm>
#include <chrono>
#include <cmath>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/symbolic/pattern.h"
#include "assay/core/ir/symbolic/specialize.h"
#include "assay/core/ir/text/reader.h"

namespace assay {
namespace {

double LeastSeconds(const std::function<void()>& work) {
  double least = HUGE_VAL;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    least = std::min(least, elapsed.count());
  }
  return least;
}

void Benchmark(int count, char** words) {
  const std::optional<int64_t> size = count == 3 ? ParseInteger(words[2]) : std::nullopt;
  if (!size) Invalid("usage: specialize_benchmark FILE SIZE");
  const std::string code = ReadFile(words[1]);
  const ir::Module module = ir::Read(code, words[1]);
  const std::vector<ArrayType> types = ir::ArgumentsAt(module.Entry(), *size);
  fmt::print("{} {}\n",
             LeastSeconds([&] { ir::WriteBytecode(ir::Specialize(ir::Read(code), types)); }),
             LeastSeconds([&] { ir::Specialize(module, types); }));
}

}  // namespace
}  // namespace assay

int main(int count, char** words) try {
  assay::Benchmark(count, words);
  return 0;
} catch (...) {
  std::fputs((assay::CurrentError().ToString() + "\n").c_str(), stderr);
  return 2;
}
