#include "assay/plugins/level_zero/ocloc.h"

#include <ocloc_api.h>

#include <map>
#include <mutex>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/plugins/accelerator/library.h"

namespace assay::level_zero {
namespace {

constexpr const char* kSourceFile = "kernels.cl";
constexpr const char* kVersionQuery = "OCL_DRIVER_VERSION";

struct Ocloc {
  accelerator::Library library{"Intel's offline compiler", {"libocloc.so"}};
  ASSAY_IMPORT(oclocFreeOutput);
  ASSAY_IMPORT(oclocInvoke);
  std::mutex mutex;  // Its header does not say that it is safe for threads.
};

Ocloc& Get() {
  static auto* const ocloc = new Ocloc;
  return *ocloc;
}

struct Invocation {
  int status = 0;
  std::map<std::string, std::string> files;  // All that it wrote, by name.
};

// `source` is the text of kSourceFile, or empty if there is no such file.
Invocation Invoke(std::vector<const char*> arguments, const std::string& source) {
  const char* file = kSourceFile;
  const auto* text = reinterpret_cast<const uint8_t*>(source.c_str());
  const uint64_t size = source.size() + 1;

  Ocloc& ocloc = Get();
  const std::lock_guard lock(ocloc.mutex);
  uint32_t count = 0;
  uint8_t** contents = nullptr;
  uint64_t* sizes = nullptr;
  char** names = nullptr;
  Invocation invocation;
  invocation.status =
      ocloc.oclocInvoke(arguments.size(), arguments.data(), source.empty() ? 0 : 1, &text, &size,
                        &file, 0, nullptr, nullptr, nullptr, &count, &contents, &sizes, &names);
  for (uint32_t i = 0; i < count; ++i)
    invocation.files[names[i]].assign(reinterpret_cast<const char*>(contents[i]), sizes[i]);
  ocloc.oclocFreeOutput(&count, &contents, &sizes, &names);
  return invocation;
}

}  // namespace

// oclocVersion gives only the version of the C interface, which has never changed.
std::string OclocVersion() {
  const std::string answer = Invoke({"ocloc", "query", kVersionQuery}, "").files[kVersionQuery];
  return answer.substr(0, answer.find('\0'));
}

OclocOutput CompileWithOcloc(const std::string& source, const std::string& device,
                             const std::string& flags, bool native) {
  const std::string options = "-cl-std=CL1.2 " + flags;
  std::vector<const char*> arguments = {"ocloc",        "compile",   "-q",
                                        "-file",        kSourceFile, "-device",
                                        device.c_str(), "-options",  options.c_str()};
  if (!native) arguments.push_back("-spv_only");
  Invocation invocation = Invoke(std::move(arguments), source);

  OclocOutput output{.log = invocation.files["stdout.log"]};
  for (const auto& [name, bytes] : invocation.files) {
    if (name.ends_with(native ? ".bin" : ".spv")) output.binary = bytes;
  }
  if (invocation.status != 0 || output.binary.empty())
    Fail(ErrorCode::kInternal, "oclocInvoke failed with {}: {}", invocation.status,
         Trim(output.log));
  return output;
}

}  // namespace assay::level_zero
