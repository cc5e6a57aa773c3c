// The conversation with an adapter. host.py is its other half, and lists the requests.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "assay/plugins/bridge/arena.h"
#include "assay/plugins/bridge/child.h"
#include "assay/plugins/sdk/program.h"

namespace assay::bridge {

struct Settings {
  std::string path;  // Of the adapter, absolute.
  std::string python;
  Options options;  // For the adapter.
  // Whether this process ends when the adapter's does, as if the compiler were in it. Otherwise the
  // call fails, and the next one starts the adapter again.
  bool shares_fate = false;
};

// Any thread may use it. Calls take turns.
class Adapter {
 public:
  // A program that the adapter has compiled.
  struct Compiled {
    Message request;         // Kept for a later child.
    int64_t generation = 0;  // Of the child that has it.
  };

  // Loads the adapter. Throws UNAVAILABLE if something is not installed, and INVALID_ARGUMENT if
  // the file is at fault.
  Adapter(Settings settings, std::shared_ptr<Arena> arena);
  ~Adapter();

  // What the adapter and its interpreter say of themselves.
  const std::string& version() const { return version_; }

  Compiled Compile(const sdk::Source& source, const sdk::Signature& signature);
  // `offsets` are those of the arguments and then of the results.
  void Run(Compiled& program, const std::vector<size_t>& offsets);
  // It does not wait for a call that is under way.
  void Drop(const Compiled& program);

 private:
  // The caller of each of these holds `mutex_`.
  std::string Start();
  void Load(Compiled& program);
  std::string Ask(const Message& request, std::string_view doing);
  // For a child that has ended. It does not return if this process shares its fate.
  std::string Mourn(std::string_view doing);

  Settings settings_;
  std::shared_ptr<Arena> arena_;
  std::atomic<int64_t> programs_ = 0;

  std::mutex mutex_;
  std::optional<Child> child_;
  int64_t generation_ = 0;

  std::mutex dropped_mutex_;
  std::vector<std::string> dropped_;  // The ids of programs, until the next call.

  std::string version_;  // Last, since finding it takes all the rest.
};

}  // namespace assay::bridge
