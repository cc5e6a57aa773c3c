#include "assay/plugins/accelerator/staging.h"

#include <algorithm>

#include "assay/plugins/sdk/ordering/event.h"

namespace assay::accelerator {

void Staging::Transfer(size_t bytes, const Action& start, const Action& end) {
  if (bytes == 0) return;
  Lane& lane = bytes <= kSmallBytes ? small_ : large_;
  const size_t piece_bytes = direct_ ? bytes : lane.piece_bytes;
  const size_t pieces = (bytes + piece_bytes - 1) / piece_bytes;
  const std::lock_guard lock(lane.mutex);
  const auto channel_of = [&](size_t piece) -> Channel& {
    std::unique_ptr<Channel>& channel = lane.channels[piece % 2];
    if (!channel) channel = driver_.OpenChannel(direct_ ? 0 : lane.piece_bytes);
    return *channel;
  };
  const auto apply = [&](const Action& action, size_t piece) {
    action(channel_of(piece), piece * piece_bytes,
           std::min(piece_bytes, bytes - piece * piece_bytes));
  };
  size_t started = 0;
  size_t ended = 0;
  try {
    while (ended < pieces) {
      for (; started < std::min(pieces, ended + 2); ++started) apply(start, started);
      channel_of(ended++).Wait();
      apply(end, ended - 1);
    }
  } catch (...) {
    // The caller is about to reuse the memory on both sides.
    for (; ended < started; ++ended) sdk::Attempt([&] { channel_of(ended).Wait(); });
    throw;
  }
}

void Staging::Upload(std::span<const std::byte> from, Block to, size_t offset) {
  Transfer(
      from.size(),
      [&](Channel& channel, size_t at, size_t size) {
        if (!direct_) std::copy_n(from.data() + at, size, channel.staging());
        channel.StartUpload({direct_ ? from.data() : channel.staging(), size}, to, offset + at);
      },
      [](Channel& /*channel*/, size_t /*at*/, size_t /*size*/) {});
}

void Staging::Download(Block from, std::span<std::byte> to) {
  Transfer(
      to.size(),
      [&](Channel& channel, size_t at, size_t size) {
        channel.StartDownload(from, at, {direct_ ? to.data() : channel.staging(), size});
      },
      [&](Channel& channel, size_t at, size_t size) {
        if (!direct_) std::copy_n(channel.staging(), size, to.data() + at);
      });
}

}  // namespace assay::accelerator
