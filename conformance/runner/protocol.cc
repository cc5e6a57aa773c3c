// Messages are their fields one after another, with a length before each string and list. Text
// passes through byte for byte, which JSON could not promise for a path or a plugin's output.
#include "assay/conformance/runner/protocol.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "assay/core/base/fail.h"

namespace assay::runner {
namespace {

// Each of these lists a struct's fields once, for both directions. The bindings name every field,
// so adding one to a struct stops this file from compiling.
#define ASSAY_FIELDS(Struct, ...)                              \
  void Fields(auto& io, std::type_identity_t<Struct>& value) { \
    auto& [__VA_ARGS__] = value;                               \
    io(__VA_ARGS__);                                           \
  }
ASSAY_FIELDS(Config, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x)
ASSAY_FIELDS(suite::Part, a, b)
ASSAY_FIELDS(Job::Entry, a, b, c, d)
ASSAY_FIELDS(Job, a, b, c, d, e, f, g, h)
ASSAY_FIELDS(report::DeviceFacts, a, b, c, d)
ASSAY_FIELDS(report::Startup, a, b, c, d, e, f, g, h, i, j, k)
ASSAY_FIELDS(report::WorstError, a, b, c)
ASSAY_FIELDS(report::RangeError, a, b, c)
ASSAY_FIELDS(report::Accuracy, a, b, c)
ASSAY_FIELDS(suite::Shortfall, a, b, c, d)
ASSAY_FIELDS(report::Round, a, b, c, d, e, f)
ASSAY_FIELDS(report::Comparison, a, b, c, d)
ASSAY_FIELDS(report::Timing, a, b, c, d)
ASSAY_FIELDS(suite::Findings, a, b, c, d, e, f, g, h, i)
ASSAY_FIELDS(Library, a, b)
ASSAY_FIELDS(Progress, a, b)
ASSAY_FIELDS(CaseEnd, a, b, c, d)
ASSAY_FIELDS(Checkpoint, a, b)
ASSAY_FIELDS(Served, a)
ASSAY_FIELDS(ArrayType, a, b)
ASSAY_FIELDS(ProgramRequest, a, b, c, d, e, f, g)
ASSAY_FIELDS(ProgramReply, a, b, c, d)
#undef ASSAY_FIELDS
void Fields(auto& /*io*/, OutputRequest& /*request*/) {}

// Writes values to `bytes`, or reads them from it.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string bytes) : bytes_(std::move(bytes)), reading_(true) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (Pass(values), ...);
  }

  std::string bytes() && { return std::move(bytes_); }

 private:
  void Raw(void* data, size_t size) {
    if (!reading_) {
      bytes_.append(static_cast<const char*>(data), size);
      return;
    }
    if (size > bytes_.size() - at_) Fail(ErrorCode::kDataLoss, "a message is cut short");
    std::memcpy(data, &bytes_[at_], size);
    at_ += size;
  }

  // A size or an index, which a damaged message must not make huge.
  size_t Number(size_t value) {
    Pass(value);
    if (reading_ && value > bytes_.size()) Fail(ErrorCode::kDataLoss, "a message is damaged");
    return value;
  }

  template <typename T>
  void Pass(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      Raw(&value, sizeof(value));
    } else {
      Fields(*this, value);
    }
  }

  void Pass(std::string& text) {
    text.resize(Number(text.size()));
    Raw(text.data(), text.size());
  }

  template <typename T>
  void Pass(std::vector<T>& items) {
    items.resize(Number(items.size()));
    for (T& item : items) Pass(item);
  }

  template <typename T>
  void Pass(std::optional<T>& value) {
    if (Number(value ? 1 : 0) != 0) Pass(value ? *value : value.emplace());
  }

  template <typename T, typename Less>
  void Pass(std::map<std::string, T, Less>& map) {
    std::vector<std::pair<std::string, T>> entries(map.begin(), map.end());
    entries.resize(Number(entries.size()));
    for (auto& [key, value] : entries) (*this)(key, value);
    map = {entries.begin(), entries.end()};
  }

  template <typename... Choices>
  void Pass(std::variant<Choices...>& value) {
    const size_t index = Number(value.index());
    if (index >= sizeof...(Choices)) Fail(ErrorCode::kDataLoss, "a message is damaged");
    if (reading_)
      value = std::array<std::variant<Choices...>, sizeof...(Choices)>{Choices()...}[index];
    std::visit([&](auto& choice) { this->Pass(choice); }, value);
  }

  std::string bytes_;
  size_t at_ = 0;
  bool reading_ = false;
};

template <typename T>
std::string Write(T value) {
  Archive archive;
  archive(value);
  return std::move(archive).bytes();
}

template <typename T>
T Read(const std::string& bytes) {
  T value;
  Archive{bytes}(value);
  return value;
}

}  // namespace

std::chrono::milliseconds Job::Patience(std::chrono::milliseconds usual) const {
  if (timeout_seconds == 0) return std::chrono::hours(24);  // Someone is stepping through a case.
  const std::chrono::milliseconds timeout(static_cast<int64_t>(timeout_seconds * 1000));
  return std::clamp(usual, timeout / 3, timeout / 2);
}

std::string Encode(const Job& job) { return Write(job); }
std::string Encode(const WorkerMessage& message) { return Write(message); }
std::string Encode(const ProgramRequest& request) { return Write(request); }
std::string Encode(const ProgramReply& reply) { return Write(reply); }
ProgramRequest DecodeRequest(const std::string& bytes) { return Read<ProgramRequest>(bytes); }
ProgramReply DecodeReply(const std::string& bytes) { return Read<ProgramReply>(bytes); }
Job DecodeJob(const std::string& bytes) { return Read<Job>(bytes); }

std::optional<WorkerMessage> DecodeWorkerMessage(const std::string& bytes) {
  try {
    return Read<WorkerMessage>(bytes);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace assay::runner
