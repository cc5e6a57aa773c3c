// The operating system's dynamic loader. Nothing else in core touches it.
#pragma once

#include <string>

namespace assay {

// Opens a shared library for good, resolving its symbols now and keeping them from other libraries.
// Returns the address of `symbol`, or null if the library has none. Throws FAILED_PRECONDITION,
// saying why, if the file is no library or a dependency is missing.
void* OpenLibrary(const std::string& path, const char* symbol);

// Opens a dependency for good, so that a library which needs it finds it already loaded. A bare
// name is searched for as the system's loader does.
void PreloadLibrary(const std::string& name);

}  // namespace assay
