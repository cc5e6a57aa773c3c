#include "assay/plugins/bridge/child.h"

#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "assay/core/base/text.h"

namespace assay::bridge {
namespace {

constexpr std::string_view kHostScript =
#include "host_py.inc"
    ;

// A reply has a word and a text that host.py has cut short, so more than this is damage.
constexpr uint64_t kMostFields = 4;
constexpr uint64_t kMostFieldBytes = 1 << 20;

// The child reads its script from the first of these, and host.py knows the others as 3, 4 and 5.
pid_t Spawn(std::string python, const std::array<int, 4>& descriptors) {
  constexpr std::array kNumbers = {STDIN_FILENO, 3, 4, 5};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t i = 0; i < kNumbers.size(); ++i)
    posix_spawn_file_actions_adddup2(&actions, descriptors[i], kNumbers[i]);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  // In a process group of its own, one signal reaches all that it starts.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  std::string unbuffered = "-u";
  std::string from_stdin = "-";
  const std::array<char*, 4> words = {python.data(), unbuffered.data(), from_stdin.data(), nullptr};
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    Fail(ErrorCode::kUnavailable,
         "cannot run the Python interpreter {}: {}. Install Python 3.9 or later with the packages "
         "numpy and ml_dtypes, or name such an interpreter with --python or the setting python",
         Printable(python), std::generic_category().message(error));
  }
  return pid;
}

}  // namespace

Child::Child(const std::string& python, int arena_descriptor) {
  const Descriptor script(Checked(memfd_create("host.py", MFD_CLOEXEC), "memfd_create"));
  Checked(pwrite(script.number(), kHostScript.data(), kHostScript.size(), 0), "pwrite");
  std::array<int, 2> ends{};
  Checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  channel_ = Descriptor(ends[0]);
  const Descriptor far_channel(ends[1]);
  Checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  const Descriptor far_lifeline(ends[0]);
  lifeline_ = Descriptor(ends[1]);

  pid_ = Spawn(python,
               {script.number(), far_channel.number(), arena_descriptor, far_lifeline.number()});
  // Once our end of that pipe closes, the system sends this signal to the child's group. Unlike
  // PR_SET_PDEATHSIG, it reaches grandchildren, and does not come when the calling thread ends.
  fcntl(far_lifeline.number(), F_SETOWN, -pid_);
  fcntl(far_lifeline.number(), F_SETSIG, SIGKILL);
  fcntl(far_lifeline.number(), F_SETFL, O_ASYNC);
}

Child::~Child() { Stop(); }

// It is not reaped here, so its number goes to no other process before Stop has used it.
bool Child::HasEnded() {
  if (has_ended_) return true;
  siginfo_t info{};
  // That fails in a host that reaps all its children itself.
  if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0)
    return false;
  (info.si_code == CLD_EXITED ? status_ : signal_) = info.si_status;
  has_ended_ = true;
  return true;
}

void Child::Stop(std::chrono::seconds patience) {
  if (std::exchange(is_stopped_, true)) return;
  channel_ = Descriptor();
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!HasEnded() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  broke_channel_ |= !has_ended_;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Child::ExitsCleanly() {
  Stop(std::chrono::years(1));
  return signal_ == 0 && status_ == 0;
}

// What the child has forked may keep the channel open after it has ended.
bool Child::AwaitChannel(int16_t event) {
  constexpr int kMillisecondsBetweenLooks = 100;
  pollfd watched{channel_.number(), event, 0};
  while (poll(&watched, 1, kMillisecondsBetweenLooks) <= 0) {
    if (HasEnded()) return false;
  }
  return true;
}

void Child::Send(const Message& message) {
  std::vector<uint64_t> sizes = {message.size()};
  for (const std::string& field : message) sizes.push_back(field.size());
  std::string bytes(reinterpret_cast<const char*>(sizes.data()), sizes.size() * sizeof(uint64_t));
  for (const std::string& field : message) bytes += field;
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count =
        send(channel_.number(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && (errno != EAGAIN || !AwaitChannel(POLLOUT))) return;
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

bool Child::ReadAll(void* into, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count =
        recv(channel_.number(), static_cast<char*>(into) + done, bytes - done, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && (errno != EAGAIN || !AwaitChannel(POLLIN)))) return false;
    done += std::max<ssize_t>(count, 0);
  }
  return true;
}

std::optional<Message> Child::Receive() {
  const auto read_number = [&](uint64_t& number, uint64_t most) {
    if (!ReadAll(&number, sizeof(number))) return false;
    broke_channel_ = number > most;
    return !broke_channel_;
  };
  uint64_t count = 0;
  bool is_whole = read_number(count, kMostFields);
  Message message(is_whole ? count : 0);
  for (std::string& field : message) {
    uint64_t size = 0;
    is_whole = is_whole && read_number(size, kMostFieldBytes);
    if (is_whole) field.resize(size);
  }
  for (std::string& field : message) is_whole = is_whole && ReadAll(field.data(), field.size());
  if (is_whole) return message;
  Stop();
  return std::nullopt;
}

std::string Child::Fate() const {
  if (broke_channel_) return "closed or wrote to the bridge's channel, and was stopped";
  if (signal_ == 0) return fmt::format("exited with status {}", status_);
  const char* const name = sigabbrev_np(signal_);
  return fmt::format("was killed by SIG{} ({})", name != nullptr ? name : std::to_string(signal_),
                     strsignal(signal_));
}

void Child::ShareFate() const {
  if (signal_ != 0) {
    std::signal(signal_, SIG_DFL);
    raise(signal_);
  }
  _exit(signal_ != 0 || broke_channel_ ? 1 : status_);
}

}  // namespace assay::bridge
