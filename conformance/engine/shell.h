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

}  // namespace assay::engine
