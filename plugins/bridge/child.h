// The Python process that runs host.py. This and the arena are the bridge's only code that is
// specific to Linux.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "assay/plugins/bridge/descriptor.h"

namespace assay::bridge {

// On the channel it is the number of its fields, the size of each, and then their bytes. Each of
// those numbers has 64 bits.
using Message = std::vector<std::string>;

// It writes to this process's stdout and stderr. It and what it has started are killed when this is
// destroyed, or when this process ends in any way. One thread at a time may use it.
class Child {
 public:
  // `python` is a path, or is searched for on PATH. Throws UNAVAILABLE if it cannot be run.
  Child(const std::string& python, int arena_descriptor);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Each of these waits for as long as the child lives. Once Receive gives nothing, it has ended.
  void Send(const Message& message);
  std::optional<Message> Receive();

  // Asks it to exit, and waits for as long as that takes. Returns whether its status was 0.
  bool ExitsCleanly();

  // For one that has ended: "was killed by SIGSEGV (Segmentation fault)".
  std::string Fate() const;
  // Ends this process in the same way.
  [[noreturn]] void ShareFate() const;

 private:
  bool HasEnded();
  bool AwaitChannel(int16_t event);
  bool ReadAll(void* into, size_t bytes);
  // Closes the channel, which asks it to exit, and kills it unless it does in time.
  void Stop(std::chrono::seconds patience = std::chrono::seconds(3));

  pid_t pid_ = 0;
  Descriptor channel_;
  Descriptor lifeline_;
  bool has_ended_ = false;
  bool is_stopped_ = false;
  bool broke_channel_ = false;  // It was killed for that.
  int signal_ = 0;              // That it died of, if any.
  int status_ = 0;              // Otherwise, that it exited with.
};

}  // namespace assay::bridge
