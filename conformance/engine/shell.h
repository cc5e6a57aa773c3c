// Commands that a user can paste into a shell.
#pragma once

#include <string>
#include <vector>

namespace assay::engine {

using Words = std::vector<std::string>;

// The words as any POSIX shell needs them typed. The result is Printable, whatever they hold.
std::string ShellCommand(const Words& words);

// "assay", and then the words and the flags.
std::string AssayCommand(Words words, const Words& flags = {});

// What follows the first `count` words of a command that one of those made.
std::string AfterWords(const std::string& command, int count);

}  // namespace assay::engine
