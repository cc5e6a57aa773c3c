#include "assay/conformance/engine/shard.h"

#include <cstdlib>
#include <fstream>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

std::optional<int64_t> NumberIn(const char* variable) {
  const char* const text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return std::nullopt;
  const std::optional<int64_t> number = ParseInteger(Trim(text));
  if (number.value_or(-1) < 0 || number > INT32_MAX)
    Invalid("{} must be a whole number, not '{}'", variable, text);
  return number;
}

Share FromFlag(const std::string& flag) {
  const std::vector<std::string> parts = Split(flag, '/');
  const int64_t index = ParseInteger(parts.front()).value_or(-1);
  const int64_t count = ParseInteger(parts.back()).value_or(0);
  if (parts.size() != 2 || index < 0 || index >= count)
    Invalid("--shard needs I/N with 0 <= I < N, not '{}'", flag);
  return {{index, count}, "--shard"};
}

Share FromBazel(int64_t count) {
  const int64_t index = NumberIn("TEST_SHARD_INDEX").value_or(count);
  if (index >= count) Invalid("TEST_SHARD_INDEX must be set, and less than TEST_TOTAL_SHARDS");
  // Bazel fails a sharded test that does not say that it can be.
  if (const char* const status = std::getenv("TEST_SHARD_STATUS_FILE"))
    std::ofstream(status, std::ios::app).flush();
  return {{index, count}, "TEST_SHARD_INDEX"};
}

// An array may start anywhere and have a stride, as --array=1-7:2 does.
Share FromSlurm(int64_t task) {
  const int64_t count = NumberIn("SLURM_ARRAY_TASK_COUNT").value_or(0);
  const int64_t first = NumberIn("SLURM_ARRAY_TASK_MIN").value_or(0);
  const int64_t step = std::max<int64_t>(NumberIn("SLURM_ARRAY_TASK_STEP").value_or(1), 1);
  const int64_t last = first + (count - 1) * step;
  if (NumberIn("SLURM_ARRAY_TASK_MAX").value_or(last) != last || task < first || task > last ||
      (task - first) % step != 0) {
    Invalid(
        "SLURM_ARRAY_TASK_ID and SLURM_ARRAY_TASK_COUNT do not describe an evenly spaced array, so "
        "the shard is unknown; give --shard I/N");
  }
  return {{(task - first) / step, count}, "SLURM_ARRAY_TASK_ID"};
}

Share ChooseShard(const std::string& flag) {
  if (!flag.empty()) return FromFlag(flag);
  if (const int64_t count = NumberIn("TEST_TOTAL_SHARDS").value_or(0); count > 0)
    return FromBazel(count);
  if (const auto task = NumberIn("SLURM_ARRAY_TASK_ID")) return FromSlurm(*task);
  return {};
}

}  // namespace

Share KeepShard(suite::Cases& cases, const std::string& flag) {
  Share share = ChooseShard(flag);
  report::Shard& shard = share.shard;
  shard.all_cases = std::ssize(cases);
  suite::Cases kept;
  std::string ids;
  int64_t whole = 0;
  for (int64_t i = 0; i < shard.all_cases; ++i) {
    suite::Case& each = cases[i];
    ids += each.id + '\0' + std::to_string(each.most_parts) + '\0';
    const std::string id = share.all_ids.emplace_back(Printable(each.id));
    if (shard.count > 1 && shard.count <= each.most_parts) {
      each.part = {shard.index, shard.count};
      share.divided.insert(id);
    } else if (whole++ % shard.count != shard.index) {
      continue;
    }
    share.positions[id] = i;
    kept.push_back(std::move(each));
  }
  if (kept.empty()) {
    Invalid("shard {}/{}, from {}, is empty: the whole run has {}", shard.index, shard.count,
            share.source, Count(shard.all_cases, "case"));
  }
  shard.cases_digest = ShortDigest(ids);
  cases = std::move(kept);
  return share;
}

}  // namespace assay::engine
