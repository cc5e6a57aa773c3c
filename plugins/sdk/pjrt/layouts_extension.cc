// The layouts extension. Every buffer is row-major, so a layout is only a rank.
#include "assay/core/base/elements.h"
#include "assay/core/base/pjrt_extensions.h"
#include "assay/plugins/sdk/pjrt/slots.h"

struct assay::pjrt::LayoutsExtension::Layout {
  size_t rank;
};

struct assay::pjrt::LayoutsExtension::Text {
  std::string bytes;
};

namespace assay::sdk {
namespace {

using Layouts = pjrt::LayoutsExtension;

Layouts::Layout* NewLayout(size_t rank) { return new Layouts::Layout{rank}; }

void SerializeLayout(Layouts::SerializeArgs& args) {
  std::string axes;
  for (size_t axis = Need(args.layout).rank; axis > 0; --axis)
    axes += fmt::format("{}{}", axis - 1, axis > 1 ? "," : "");
  args.owner = new Layouts::Text{"{" + axes + "}"};
  args.free_owner = [](Layouts::Text* text) { delete text; };
  Give(args.owner->bytes, args.bytes, args.size);
}

void GiveOutputLayouts(Layouts::OfOutputsArgs& args) {
  static auto by_rank = [] {
    std::array<Layouts::Layout, ArrayType::kMaxRank + 1> layouts{};
    for (size_t rank = 0; rank < layouts.size(); ++rank) layouts[rank] = {rank};
    return layouts;
  }();
  PJRT_Executable& executable = Need(args.executable);
  std::call_once(executable.layouts_made, [&] {
    for (const size_t rank : executable.info->output_ranks)
      executable.layouts.push_back(&by_rank.at(rank));
  });
  Give(executable.layouts, args.layouts, args.count);
}

}  // namespace

PJRT_Extension_Base* ChainLayoutsExtension(PJRT_Extension_Base* next) {
  using ForClient = Layouts::DefaultArgs<PJRT_Client>;
  using ForTopology = Layouts::DefaultArgs<PJRT_TopologyDescription>;
  static Layouts extension{
      {sizeof(Layouts), Layouts::kType, next},
      ASSAY_EXTENSION_CALL(Layouts::DestroyArgs, layout, delete args.layout),
      ASSAY_EXTENSION_CALL(Layouts::SerializeArgs, free_owner, SerializeLayout(args)),
      ASSAY_EXTENSION_CALL(ForClient, layout, args.layout = NewLayout(args.rank)),
      ASSAY_EXTENSION_CALL(Layouts::OfBufferArgs, layout,
                           args.layout = NewLayout(Need(args.buffer).dims().size())),
      ASSAY_EXTENSION_CALL(ForTopology, layout, args.layout = NewLayout(args.rank)),
      ASSAY_EXTENSION_CALL(Layouts::OfOutputsArgs, layouts, GiveOutputLayouts(args))};
  return &extension.base;
}

}  // namespace assay::sdk
