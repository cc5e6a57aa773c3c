#include "assay/conformance/runner/process.h"

#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <system_error>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::runner {
namespace {

constexpr int kChannelNumber = 3;
constexpr int kSharedNumber = 4;
constexpr int kFirstFreeNumber = 200;
constexpr off_t kWindowStart = 1 << 20;

std::atomic<int> interrupted = 0;
// Held while a child starts or ends, so that none inherits another's descriptors or is taken for an
// orphan.
std::mutex family_mutex;
int live_children = 0;
std::array<int, 2> wake_pipe = {-1, -1};

int Checked(int result, std::string_view call) {
  if (result < 0)
    Fail(ErrorCode::kResourceExhausted, "cannot start a worker: {}: {}", call,
         std::generic_category().message(errno));
  return result;
}

// Keeps a descriptor clear of the low numbers, which the child's are about to take.
Descriptor MoveUp(int number) {
  const Descriptor original(number);
  return Descriptor(Checked(fcntl(number, F_DUPFD_CLOEXEC, kFirstFreeNumber), "fcntl"));
}

void OnSignal(int signal) {
  const int saved = errno;
  if (signal != SIGCHLD) interrupted = 1;
  std::ignore = write(wake_pipe[1], "", 1);
  errno = saved;
}

void Handle(int signal) {
  if (wake_pipe[0] < 0) Checked(pipe2(wake_pipe.data(), O_CLOEXEC | O_NONBLOCK), "pipe");
  struct sigaction action{};
  action.sa_handler = OnSignal;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

// Appends what can be read at once. Returns false if that is nothing, and sets `ended` if it always
// will be.
bool ReadSome(int descriptor, std::string& into, bool* ended = nullptr) {
  std::array<char, 1 << 16> block;
  ssize_t count = 0;
  do {
    count = read(descriptor, block.data(), block.size());
  } while (count < 0 && errno == EINTR);
  if (ended != nullptr) *ended = count == 0 || (count < 0 && errno != EAGAIN);
  if (count > 0) into.append(block.data(), count);
  return count > 0;
}

// A message is its length in four bytes, and then its bytes.
std::string Frame(std::string_view message) {
  const auto size = static_cast<uint32_t>(message.size());
  return std::string(reinterpret_cast<const char*>(&size), sizeof(size)).append(message);
}

std::optional<std::string> TakeFrame(std::string& buffer) {
  uint32_t size = 0;
  if (buffer.size() < sizeof(size)) return std::nullopt;
  std::memcpy(&size, buffer.data(), sizeof(size));
  if (buffer.size() - sizeof(size) < size) return std::nullopt;
  std::string message = buffer.substr(sizeof(size), size);
  buffer.erase(0, sizeof(size) + size);
  return message;
}

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> Assignments(const std::map<std::string, std::string>& environment) {
  std::vector<std::string> assignments;
  assignments.reserve(environment.size());
  for (const auto& [name, value] : environment)
    assignments.push_back(fmt::format("{}={}", name, value));
  return assignments;
}

// Each thread lists those that it started.
std::vector<pid_t> ChildrenOf(pid_t pid) {
  std::vector<pid_t> children;
  std::error_code error;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", pid), error), end;
       !error && thread != end; thread.increment(error)) {
    std::ifstream list(thread->path() / "children");
    for (pid_t child = 0; list >> child;) children.push_back(child);
  }
  return children;
}

// The most that it or any descendant has: a sum would count twice what a fork shares. It leaves out
// the pages of files, which the system can take back.
int64_t ResidentBytes(pid_t pid) {
  int64_t size = 0;
  int64_t resident = 0;
  int64_t of_files = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid)) >> size >> resident >> of_files;
  int64_t bytes = (resident - of_files) * sysconf(_SC_PAGESIZE);
  for (const pid_t child : ChildrenOf(pid)) bytes = std::max(bytes, ResidentBytes(child));
  return bytes;
}

[[noreturn]] void BecomeChild(pid_t parent, int channel, int output, int shared, char** arguments,
                              char** environment) {
  // So that Ctrl-C reaches only the supervisor, and one signal reaches all that the plugin starts.
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Crashes are routine here, and a dump of a large plugin is slow.
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  std::signal(SIGPIPE, SIG_DFL);
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (getppid() == parent && dup2(nothing, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
      dup2(output, STDERR_FILENO) >= 0 && dup2(channel, kChannelNumber) >= 0 &&
      dup2(shared, kSharedNumber) >= 0) {
    execve("/proc/self/exe", arguments, environment);
  }
  _exit(127);
}

std::vector<pid_t> Children() {
  std::vector<pid_t> children;
  std::error_code ignored;
  if (siginfo_t info{}; waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0) return children;
  for (const std::filesystem::path& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.filename().c_str(), nullptr, 10));
    std::string stat;
    if (pid <= 0 || !std::getline(std::ifstream(entry / "stat"), stat, '\0')) continue;
    // "pid (name) state parent ...", where the name may hold anything.
    const size_t parent = stat.rfind(')') + 4;
    if (parent < stat.size() && std::strtol(&stat[parent], nullptr, 10) == getpid())
      children.push_back(pid);
  }
  return children;
}

// The children that this process had before any worker, as when a shell execs it. They are not ours
// to kill.
const std::vector<pid_t>& InheritedChildren() {
  static const std::vector<pid_t> kChildren = Children();
  return kChildren;
}

// Waits for a killed process, but not for ever: one that is stuck in a driver cannot die.
bool Reap(pid_t pid) {
  for (int tries = 0; tries < 5000; ++tries) {
    if (waitpid(pid, nullptr, WNOHANG) != 0) return true;
    usleep(1000);
  }
  return false;
}

// Whatever a worker leaves behind becomes our child, because we are a subreaper.
void KillOrphans() {
  for (bool progress = true; progress;) {
    progress = false;
    for (const pid_t pid : Children()) {
      if (std::ranges::count(InheritedChildren(), pid) == 0 && kill(pid, SIGKILL) == 0)
        progress |= Reap(pid);
    }
  }
}

ChildProcess::Event DescribeExit(const siginfo_t& info) {
  using Kind = ChildProcess::Event::Kind;
  if (info.si_code == CLD_EXITED)
    return {Kind::kExit, fmt::format("exited with status {}", info.si_status), info.si_status == 0};
  const char* const name = sigabbrev_np(info.si_status);
  return {Kind::kExit, fmt::format("was killed by SIG{} ({})",
                                   name != nullptr ? name : std::to_string(info.si_status),
                                   strsignal(info.si_status))};
}

void* MapShared(int descriptor, size_t bytes, off_t start = 0) {
  void* const data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, start);
  Checked(data == MAP_FAILED ? -1 : 0, "mmap");
  return data;
}

// In the child, and out of reach of programs that the plugin runs.
int ParentsMemory() {
  static const Descriptor kFile = MoveUp(kSharedNumber);
  return kFile.number();
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

SharedMemory::SharedMemory(size_t bytes)
    : file_(MoveUp(Checked(memfd_create("assay", MFD_CLOEXEC), "memfd_create"))), bytes_(bytes) {
  Checked(ftruncate(file_.number(), static_cast<off_t>(bytes)), "ftruncate");
  data_ = MapShared(file_.number(), bytes);
}

SharedMemory::~SharedMemory() { munmap(data_, bytes_); }

void* SharedMemory::FromParent(size_t bytes) { return MapShared(ParentsMemory(), bytes); }

Window::~Window() {
  if (!mapped_.empty()) munmap(mapped_.data(), mapped_.size());
}

Window& Window::OfParent() {
  static Window window(ParentsMemory());
  return window;
}

std::span<std::byte> Window::Open(size_t bytes) {
  const size_t room = std::bit_ceil(std::max<size_t>(bytes, kWindowStart));
  if (size() < room)
    Checked(ftruncate(descriptor_, kWindowStart + static_cast<off_t>(room)), "ftruncate");
  if (mapped_.size() < room) {
    auto* const data = static_cast<std::byte*>(MapShared(descriptor_, room, kWindowStart));
    if (!mapped_.empty()) munmap(mapped_.data(), mapped_.size());
    mapped_ = {data, room};
  }
  return mapped_.first(bytes);
}

size_t Window::size() const {
  return std::max<off_t>(lseek(descriptor_, 0, SEEK_END) - kWindowStart, 0);
}

void Window::Close() const { Checked(ftruncate(descriptor_, kWindowStart), "ftruncate"); }

int32_t ThreadId() { return gettid(); }

void CatchInterrupts() {
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM}) Handle(signal);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN)
    Handle(SIGHUP);               // nohup has asked for it to be ignored.
  std::signal(SIGPIPE, SIG_IGN);  // The reports must still be written if stdout is closed.
}

bool Interrupted() { return interrupted != 0; }

std::map<std::string, std::string> CurrentEnvironment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* const equals = std::strchr(*entry, '='))
      variables.emplace(std::string_view(*entry, equals - *entry), equals + 1);
  }
  return variables;
}

void StartAgain(const std::vector<std::string>& arguments,
                const std::map<std::string, std::string>& environment) {
  std::vector<std::string> words = arguments;
  std::vector<std::string> assignments = Assignments(environment);
  execve(std::filesystem::read_symlink("/proc/self/exe").c_str(), Pointers(words).data(),
         Pointers(assignments).data());
  Fail(ErrorCode::kInternal, "cannot start again: {}", std::generic_category().message(errno));
}

std::vector<std::string> LoadedLibraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* list) {
        if (std::strchr(info->dlpi_name, '/') != nullptr)
          static_cast<std::vector<std::string>*>(list)->emplace_back(info->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

std::set<std::string> UnlinkedMappings() {
  constexpr std::string_view kMark = " (deleted)";
  std::set<std::string> paths;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const size_t start = line.find('/');
    if (start != std::string::npos && line.ends_with(kMark))
      paths.insert(line.substr(start, line.size() - kMark.size() - start));
  }
  return paths;
}

MachineLock::MachineLock(const std::string& name, bool alone) {
  if (name.empty()) return;
  std::error_code ignored;
  const std::string path =
      std::filesystem::temp_directory_path(ignored) / fmt::format("assay-{}.lock", getuid());
  file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  // Each name has one byte of the file, which stays empty.
  struct flock range{.l_type = static_cast<int16_t>(alone ? F_WRLCK : F_RDLCK),
                     .l_whence = SEEK_SET,
                     .l_start = static_cast<off_t>(StableHash(name) >> 2),
                     .l_len = 1};
  while (fcntl(file_.number(), F_OFD_SETLK, &range) != 0 && errno == EAGAIN && !Interrupted())
    poll(nullptr, 0, 20);
}

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const std::map<std::string, std::string>& environment,
                           int64_t memory_bytes, const SharedMemory& shared)
    : memory_bytes_(memory_bytes) {
  const std::lock_guard lock(family_mutex);
  InheritedChildren();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Handle(SIGCHLD);
  std::array<int, 2> ends{};
  Checked(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), "socketpair");
  channel_ = MoveUp(ends[0]);
  const Descriptor child_channel = MoveUp(ends[1]);
  Checked(pipe(ends.data()), "pipe");
  output_pipe_ = MoveUp(ends[0]);
  const Descriptor child_output = MoveUp(ends[1]);
  for (const Descriptor* ours : {&channel_, &output_pipe_})
    fcntl(ours->number(), F_SETFL, O_NONBLOCK);

  std::vector<std::string> words = arguments;
  std::vector<std::string> assignments = Assignments(environment);
  std::vector<char*> argv = Pointers(words);
  std::vector<char*> envp = Pointers(assignments);
  const pid_t parent = getpid();
  pid_ = Checked(fork(), "fork");
  if (pid_ == 0)
    BecomeChild(parent, child_channel.number(), child_output.number(), shared.descriptor(),
                argv.data(), envp.data());
  ++live_children;
  // If memory runs out between two looks, the system should end the worker and not us.
  std::ofstream(fmt::format("/proc/{}/oom_score_adj", pid_)) << 1000;
}

ChildProcess::~ChildProcess() {
  // The child has not been waited for, so its number cannot have gone to another process.
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  Reap(pid_);
  const std::lock_guard lock(family_mutex);
  if (--live_children == 0) KillOrphans();
}

void ChildProcess::Send(std::string_view message) { to_send_ += Frame(message); }

bool ChildProcess::Signal(int32_t thread, int signal) const {
  return tgkill(pid_, thread != 0 ? thread : pid_, signal) == 0;
}

void ChildProcess::SignalDescendants(int signal) const {
  for (std::vector<pid_t> left = ChildrenOf(pid_); !left.empty();) {
    const pid_t pid = left.back();
    left.pop_back();
    kill(pid, signal);
    std::ranges::copy(ChildrenOf(pid), std::back_inserter(left));
  }
}

void ChildProcess::ReadOutput() {
  // The bound keeps a plugin that never stops writing from holding off its deadline.
  bool ended = false;
  for (int reads = 0; reads < 32 && ReadSome(output_pipe_.number(), output_, &ended); ++reads) {
    const size_t excess = output_.size() - std::min(output_.size(), kMostOutput);
    output_.erase(0, excess);
    dropped_ += excess;
  }
  if (ended) output_pipe_ = Descriptor();
}

std::string ChildProcess::TakeOutput() {
  ReadOutput();
  const size_t dropped = std::exchange(dropped_, 0);
  return (dropped > 0 ? fmt::format("[{} earlier bytes are left out]\n", dropped) : "") +
         std::exchange(output_, "");
}

ChildProcess::Event ChildProcess::Next(Deadline deadline) {
  while (true) {
    // Looked at before the channel is read, so that a last message is seen before the exit.
    siginfo_t info{};
    const bool exited =
        waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == pid_;
    bool closed = false;
    const bool more = ReadSome(channel_.number(), received_, &closed);
    if (closed) channel_ = Descriptor();
    ReadOutput();
    if (Interrupted()) return {Event::Kind::kInterrupt};
    if (std::optional<std::string> message = TakeFrame(received_))
      return {Event::Kind::kMessage, std::move(*message)};
    if (exited && !more) return DescribeExit(info);
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return {Event::Kind::kTimeout};
    if (exited) continue;
    constexpr std::chrono::milliseconds kBetweenLooks(50);
    if (const Deadline now = std::chrono::steady_clock::now();
        memory_bytes_ > 0 && now >= next_weighing_) {
      next_weighing_ = now + kBetweenLooks;
      if (ResidentBytes(pid_) > memory_bytes_)
        return {Event::Kind::kExit,
                fmt::format("took more than its {} MiB of memory, and was killed",
                            Grouped(memory_bytes_ >> 20))};
    }

    if (!to_send_.empty())
      to_send_.erase(
          0, std::max<ssize_t>(
                 send(channel_.number(), to_send_.data(), to_send_.size(), MSG_NOSIGNAL), 0));
    std::array<pollfd, 3> watched = {
        {{channel_.number(), static_cast<int16_t>(to_send_.empty() ? POLLIN : POLLIN | POLLOUT), 0},
         {output_pipe_.number(), POLLIN, 0},
         {wake_pipe[0], POLLIN, 0}}};
    poll(watched.data(), watched.size(), static_cast<int>(std::min(left, kBetweenLooks).count()));
    std::string wakes;
    ReadSome(wake_pipe[0], wakes);
  }
}

ParentChannel::ParentChannel() {
  int type = 0;
  socklen_t size = sizeof(type);
  if (getsockopt(kChannelNumber, SOL_SOCKET, SO_TYPE, &type, &size) != 0)
    Invalid("a worker is started by other commands, not by hand");
  channel_ = MoveUp(kChannelNumber);  // And out of reach of programs that the plugin runs.
}

void ParentChannel::Send(std::string_view message) const {
  const std::string frame = Frame(message);
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t count = send(channel_.number(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) _exit(1);
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

std::string ParentChannel::Receive() {
  while (true) {
    if (std::optional<std::string> message = TakeFrame(received_)) return std::move(*message);
    if (!ReadSome(channel_.number(), received_)) _exit(1);
  }
}

}  // namespace assay::runner
