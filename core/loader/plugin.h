#pragma once

#include <string>
#include <vector>

#include "assay/core/config/config.h"
#include "assay/core/loader/api.h"

namespace assay {

// A loaded and initialised PJRT plugin. It lives until the process ends.
struct Plugin {
  std::string path;
  Api api;
  std::string stamp;            // The size and time of the file when it was loaded.
  bool has_initialize = false;  // Whether it implements PJRT_Plugin_Initialize.
};

// What it means when a call that starts a plugin gives `error`. Plugins say "no device" with almost
// any code, so that is UNAVAILABLE. But INVALID_ARGUMENT refuses an option or a struct, which must
// not pass for missing hardware, so that is FAILED_PRECONDITION.
Error StartError(std::string_view call, const Error& error);

// Where a bare file name is looked for: each folder in ASSAY_PLUGIN_PATH, then the
// installed plugin folder. Never the current directory.
std::vector<std::string> PluginSearchPath();

// The file that the config's `plugin` means. Throws NOT_FOUND, saying where it looked.
std::string FindPlugin(const Config& config);

// For a process that has one plugin: applies to its table as it loads. Call it before any thread
// starts.
void RedirectCallsOfPlugin(Api::Redirect redirect);

// Loads and initialises the config's plugin, once in a process however many configs, paths and
// threads lead to it. Throws:
//   NOT_FOUND            if the file is not there;
//   FAILED_PRECONDITION  if it is there but is no usable plugin;
//   a StartError         if the plugin's own initialisation reports an error.
const Plugin& LoadPlugin(const Config& config);

}  // namespace assay
