#include "assay/conformance/engine/topology.h"

#include <hwloc.h>

#include <array>

#include "assay/core/base/text.h"

namespace assay::engine {

Topology::Topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return;
  topology_.reset(topology, hwloc_topology_destroy);
  hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
  // These would start vendors' drivers, which only a worker may do.
  for (const char* const component : {"cuda", "gl", "levelzero", "nvml", "opencl", "rsmi"})
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, component);
  if (hwloc_topology_load(topology) != 0) topology_.reset();
}

std::string Topology::Summary() const {
  if (!topology_) return "";
  const auto count = [&](hwloc_obj_type_t type) {
    return hwloc_get_nbobjs_by_type(topology_.get(), type);
  };
  std::vector<std::string> parts = {Count(count(HWLOC_OBJ_PACKAGE), "package"),
                                    Count(count(HWLOC_OBJ_NUMANODE), "NUMA node")};
  if (hwloc_obj_t cache = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_L3CACHE, 0))
    parts.push_back(std::to_string(cache->attr->cache.size * count(HWLOC_OBJ_L3CACHE) >> 20) +
                    " MiB of L3 cache");
  parts.insert(parts.end(),
               {Count(count(HWLOC_OBJ_CORE), "core"), Count(count(HWLOC_OBJ_PU), "thread")});
  hwloc_obj_t package = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0);
  const char* const model =
      package == nullptr ? nullptr : hwloc_obj_get_info_by_name(package, "CPUModel");
  return Printable((model == nullptr ? "" : std::string(Trim(model)) + ": ") + Join(parts, ", "));
}

std::string Topology::Xml() const {
  char* text = nullptr;
  int size = 0;
  if (!topology_ || hwloc_topology_export_xmlbuffer(topology_.get(), &text, &size, 0) != 0)
    return "";
  std::string xml = text;
  hwloc_free_xmlbuffer(topology_.get(), text);
  return xml;
}

std::string Topology::PlaceOf(const report::DeviceFacts& device) const {
  std::vector<std::string> facts;
  if (!device.pci_address.empty()) facts.push_back("PCI " + device.pci_address);
  hwloc_obj_t home = nullptr;
  if (topology_ && device.type == "cpu") {
    home = hwloc_get_root_obj(topology_.get());
  } else if (topology_) {
    hwloc_obj_t card = hwloc_get_pcidev_by_busidstring(topology_.get(), device.pci_address.c_str());
    if (card != nullptr) home = hwloc_get_non_io_ancestor_obj(topology_.get(), card);
  }
  if (home != nullptr && hwloc_bitmap_weight(home->nodeset) > 0) {
    std::array<char, 256> nodes{};
    hwloc_bitmap_list_snprintf(nodes.data(), nodes.size(), home->nodeset);
    facts.push_back((hwloc_bitmap_weight(home->nodeset) > 1 ? "NUMA nodes " : "NUMA node ") +
                    std::string(nodes.data()));
  }
  return Join(facts, ", ");
}

}  // namespace assay::engine
