#include "assay/conformance/engine/foreground.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

// While this lives, the signals wait to be taken.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);  // nohup's wish stands.
    }
    sigaddset(&held_, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    // One that came as the command ended must not cost its summary.
    for (const timespec no_wait{}; sigtimedwait(&held_, nullptr, &no_wait) > 0;) {
    }
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

  const sigset_t& before() const { return before_; }

  siginfo_t Take() const {
    siginfo_t info{};
    while (sigwaitinfo(&held_, &info) < 0) {
    }
    return info;
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

pid_t Spawn(Words& command, const sigset_t& mask) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    Invalid("cannot run '{}': {}", command[0], std::generic_category().message(error));
  return pid;
}

std::string DescribeStatus(int status) {
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  const char* const name = sigabbrev_np(signal);
  return fmt::format("was killed by SIG{} ({})", name != nullptr ? name : std::to_string(signal),
                     strsignal(signal));
}

}  // namespace

CommandEnd RunInForeground(Words command) {
  std::fflush(stdout);
  const HeldSignals signals;
  const pid_t pid = Spawn(command, signals.before());
  bool interrupted = false;
  while (true) {
    const siginfo_t info = signals.Take();
    if (info.si_signo != SIGCHLD) {
      interrupted |= info.si_signo != SIGUSR1 && info.si_signo != SIGUSR2;
      // What the terminal's keys send has reached the command too, which is in our process group.
      const bool is_from_a_key = info.si_code == SI_KERNEL && info.si_signo != SIGHUP;
      if (!is_from_a_key) kill(pid, info.si_signo);
    } else if (int status = 0; waitpid(pid, &status, WNOHANG) == pid) {
      return {DescribeStatus(status), WIFEXITED(status) && WEXITSTATUS(status) == 0, interrupted};
    }
  }
}

}  // namespace assay::engine
