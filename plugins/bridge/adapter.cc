#include "assay/plugins/bridge/adapter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "assay/core/base/text.h"

namespace assay::bridge {
namespace {

// The first field of a reply, unless it is "ok".
constexpr auto kFailures = std::to_array<std::pair<std::string_view, ErrorCode>>({
    {"absent", ErrorCode::kUnavailable},
    {"broken", ErrorCode::kInvalidArgument},
    {"exhausted", ErrorCode::kResourceExhausted},
    {"unsupported", ErrorCode::kUnimplemented},
});

// "f32 2 3,bool"
std::string TypesField(const std::vector<ArrayType>& types) {
  std::vector<std::string> each;
  each.reserve(types.size());
  for (const ArrayType& type : types)
    each.push_back(fmt::format("{} {}", Name(type.element), fmt::join(type.dims, " ")));
  return Join(each, ",");
}

// Adds the program in one form and an empty field, or an empty field and why there is no such form.
void AddForm(const sdk::Source& source, std::string (sdk::Source::*form)() const,
             Message& request) {
  try {
    request.push_back((source.*form)());
    request.emplace_back();
  } catch (const Error& error) {
    request.insert(request.end(), {"", error.what()});
  }
}

Message LoadRequest(const Settings& settings) {
  constexpr std::array kKinds = {"text", "integer", "list", "float", "bool"};  // As in OptionValue.
  Message request = {"load", settings.path};
  for (const auto& [name, value] : settings.options) {
    const auto* const text = std::get_if<std::string>(&value);
    request.insert(request.end(),
                   {name, kKinds.at(value.index()), text != nullptr ? *text : ToString(value)});
  }
  return request;
}

}  // namespace

Adapter::Adapter(Settings settings, std::shared_ptr<Arena> arena)
    : settings_(std::move(settings)), arena_(std::move(arena)), version_(Start()) {}

// NOLINTNEXTLINE(bugprone-exception-escape): the process is about to end if it makes a message.
Adapter::~Adapter() {
  if (settings_.shares_fate && child_ && !child_->ExitsCleanly()) Mourn("as it exited");
}

std::string Adapter::Start() try {
  ++generation_;
  Child& child = child_.emplace(settings_.python, arena_->descriptor());
  if (!child.Receive()) {
    Fail(ErrorCode::kUnavailable,
         "the interpreter {0} {1} before it came to the adapter. It must be Python 3.9 or later, "
         "with NumPy and ml_dtypes. To install those: {0} -m pip install numpy ml_dtypes",
         Printable(settings_.python), child.Fate());
  }
  return Ask(LoadRequest(settings_), "as it was loaded");
} catch (const Error&) {
  child_.reset();
  throw;
}

std::string Adapter::Mourn(std::string_view doing) {
  if (!child_) return "";
  const std::string name = std::filesystem::path(settings_.path).filename();
  std::string news = Printable(fmt::format("the adapter {} {} {}", name, child_->Fate(), doing));
  if (settings_.shares_fate) {
    std::fputs((news + "\n").c_str(), stderr);
    child_->ShareFate();
  }
  child_.reset();
  return news;
}

std::string Adapter::Ask(const Message& request, std::string_view doing) {
  if (!child_) Fail(ErrorCode::kInternal, "the adapter has not been started");
  child_->Send(request);
  std::optional<Message> reply = child_->Receive();
  if (!reply) Fail(ErrorCode::kAborted, "{}", Mourn(doing));
  reply->resize(2);
  const std::string& outcome = reply->front();
  if (outcome == "ok") return reply->back();
  const auto* const failure =
      std::ranges::find(kFailures, outcome, [](const auto& row) { return row.first; });
  Fail(failure == kFailures.end() ? ErrorCode::kInternal : failure->second, "{}",
       Printable(reply->back()));
}

void Adapter::Load(Compiled& program) {
  if (!child_) Start();
  Message drop;
  {
    const std::lock_guard lock(dropped_mutex_);
    drop.swap(dropped_);
  }
  if (!drop.empty()) {
    drop.insert(drop.begin(), "drop");
    Ask(drop, "as it freed an earlier program");
  }
  if (program.generation == generation_) return;
  Ask(program.request, "in compile()");
  program.generation = generation_;
}

Adapter::Compiled Adapter::Compile(const sdk::Source& source, const sdk::Signature& signature) {
  Compiled program{{"compile", std::to_string(++programs_), TypesField(signature.parameters),
                    TypesField(signature.results)}};
  AddForm(source, &sdk::Source::Text, program.request);
  AddForm(source, &sdk::Source::Bytecode, program.request);
  const std::lock_guard lock(mutex_);
  Load(program);
  return program;
}

void Adapter::Run(Compiled& program, const std::vector<size_t>& offsets) {
  const std::lock_guard lock(mutex_);
  Load(program);
  Ask({"run", program.request[1], fmt::format("{}", fmt::join(offsets, " "))},
      "as it ran the program");
}

void Adapter::Drop(const Compiled& program) {
  const std::lock_guard lock(dropped_mutex_);
  dropped_.push_back(program.request[1]);
}

}  // namespace assay::bridge
