// Child processes and signals. This and backtrace.h are the runner's only code that is specific to
// Linux.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace assay::runner {

// Of a worker's output in one step, only this much of the end is kept.
inline constexpr size_t kMostOutput = size_t{16} * 1024;

using Deadline = std::chrono::steady_clock::time_point;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

// The part of a SharedMemory that comes after its fixed bytes. It grows as it is needed, and the
// two processes take turns with it.
class Window {
 public:
  explicit Window(int descriptor) : descriptor_(descriptor) {}
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  // In the child.
  static Window& OfParent();

  // Its first bytes, which last until the next call.
  std::span<std::byte> Open(size_t bytes);
  // How far either process has opened it.
  size_t size() const;
  // Gives its memory back.
  void Close() const;

 private:
  int descriptor_;
  std::span<std::byte> mapped_;
};

// Zeroed memory that a ChildProcess can be given.
class SharedMemory {
 public:
  explicit SharedMemory(size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  // In the child: that which it was given, for as long as it lives.
  static void* FromParent(size_t bytes);

  void* data() const { return data_; }
  int descriptor() const { return file_.number(); }

 private:
  Descriptor file_;
  size_t bytes_;
  void* data_ = nullptr;
};

int32_t ThreadId();

// From now on, SIGINT, SIGQUIT, SIGTERM and SIGHUP only make Interrupted() true and wake
// ChildProcess::Next.
void CatchInterrupts();
bool Interrupted();

// Another run of this same program, with a channel for messages, and its stdout and stderr
// captured. When this is destroyed, or this process dies, the child is killed; in the first case,
// so is everything that the child started, though what has left its process group goes only with
// the last child. Each is for the thread that made it.
class ChildProcess {
 public:
  struct Event {
    enum class Kind { kMessage, kExit, kTimeout, kInterrupt };
    Kind kind;
    std::string text;    // The message, or how the child ended: "was killed by SIGABRT (Aborted)".
    bool clean = false;  // It exited with status 0.
  };

  // If it or anything that it has started has more than `memory_bytes` resident, and that is not
  // zero, it counts as having exited.
  ChildProcess(const std::vector<std::string>& arguments,
               const std::map<std::string, std::string>& environment, int64_t memory_bytes,
               const SharedMemory& shared);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Never blocks: the message is written while Next waits.
  void Send(std::string_view message);

  Event Next(Deadline deadline);

  // Zero stands for its main thread. Returns false if it has no such thread.
  bool Signal(int32_t thread, int signal) const;
  void SignalDescendants(int signal) const;

  // What the child has written since the last call. Of a flood, only the end is kept.
  std::string TakeOutput();

 private:
  void ReadOutput();

  pid_t pid_ = 0;
  int64_t memory_bytes_;
  Deadline next_weighing_;
  Descriptor channel_;
  Descriptor output_pipe_;
  std::string to_send_;
  std::string received_;
  std::string output_;
  size_t dropped_ = 0;
};

// A lock by name among this user's processes on this machine. Any number can hold it, or one alone.
// Taking it waits, until an interrupt. An empty name, or a folder for temporary files that cannot
// be used, locks nothing.
class MachineLock {
 public:
  MachineLock(const std::string& name, bool alone);

 private:
  Descriptor file_;
};

// The child's end of the channel. Both calls block, and end the process if the parent is gone.
class ParentChannel {
 public:
  ParentChannel();

  void Send(std::string_view message) const;
  std::string Receive();

 private:
  Descriptor channel_;
  std::string received_;
};

// Replaces this process by the same program and arguments, in another environment.
[[noreturn]] void StartAgain(const std::vector<std::string>& arguments,
                             const std::map<std::string, std::string>& environment);

// The shared libraries in this process.
std::vector<std::string> LoadedLibraries();
// The real paths of the files that were mapped into it, and have since been deleted or replaced.
std::set<std::string> UnlinkedMappings();

// This process's environment.
std::map<std::string, std::string> CurrentEnvironment();

}  // namespace assay::runner
