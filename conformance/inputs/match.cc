#include "assay/conformance/inputs/match.h"

#include <algorithm>
#include <map>
#include <set>

#include "assay/conformance/inputs/by_name.h"
#include "assay/conformance/inputs/convert.h"
#include "assay/conformance/inputs/names.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/symbolic/jax_export.h"
#include "assay/core/ir/symbolic/pattern.h"

namespace assay::inputs {
namespace {

using ArrayList = std::vector<const StoredArray*>;

// "a, b, c and 7 more"
std::string FirstFew(const std::vector<std::string>& items) {
  constexpr size_t kMostShown = 3;
  if (items.size() <= kMostShown) return Join(items, ", ");
  return fmt::format("{} and {} more", Join(std::span(items).first(kMostShown), ", "),
                     items.size() - kMostShown);
}

std::string PlacesOf(const ArrayList& arrays) {
  std::vector<std::string> places(arrays.size());
  std::ranges::transform(arrays, places.begin(), &StoredArray::Place);
  return FirstFew(places);
}

bool IsNumbered(const StoredArray& array) { return std::ranges::all_of(NameOf(array), IsNumber); }

class Matcher {
 public:
  Matcher(const ir::Module& module, const Sources& sources, bool convert)
      : module_(module), entry_(module.Entry()), sources_(sources), convert_(convert) {}

  Match Run() {
    const size_t count = entry_.body.parameters.size();
    if (sources_.size() == count && std::ranges::all_of(sources_, &Source::IsOneNpy)) {
      TakeListAsGiven();
    } else {
      pairing_ = PairByName(entry_, sources_);
      named_.insert(pairing_.begin(), pairing_.end());
      named_.erase(nullptr);
      PairTheRestByPosition();
    }
    Inputs inputs;
    inputs.reserve(count);
    for (size_t i = 0; i < count; ++i) inputs.push_back(Fit(i));
    NoteConversions(inputs);
    return {std::move(inputs), std::move(notes_)};
  }

 private:
  bool IsFromJax() const { return module_.name.starts_with("jit_"); }
  const ir::Type& TypeOf(size_t argument) const {
    return entry_.types[entry_.body.parameters[argument]];
  }

  void TakeListAsGiven() {
    std::map<NameParts, size_t> arguments;
    for (size_t i = 0; i < sources_.size(); ++i) {
      pairing_.push_back(sources_[i].arrays.data());
      arguments.emplace(SplitName(ArgumentName(entry_, i)), i);
    }
    for (size_t i = 0; i < pairing_.size(); ++i) {
      const NameParts name = NameOf(*pairing_[i]);
      if (name.empty() || !arguments.contains(name) || name == SplitName(ArgumentName(entry_, i)))
        continue;
      notes_.push_back(fmt::format(
          "{} is named like argument {}, but goes to {}: a full list of .npy files goes in order",
          pairing_[i]->file, arguments[name], DescribeArgument(entry_, i)));
      return;
    }
  }

  // The arrays that may go by position. A source in which some went by name, such as a checkpoint,
  // has others that the program does not use. Those of its .npy files, and of its keys that are
  // numbers, are included only `with_leftovers`.
  ArrayList Unnamed(bool with_leftovers) const {
    ArrayList list;
    for (const Source& source : sources_) {
      const auto is_named = [&](const StoredArray& array) { return named_.contains(&array); };
      const bool gives_names = std::ranges::any_of(source.arrays, is_named);
      for (const StoredArray& array : source.arrays) {
        const bool may_be_leftover = with_leftovers && (!array.key || IsNumbered(array));
        if (!is_named(array) && (!gives_names || may_be_leftover)) list.push_back(&array);
      }
    }
    return list;
  }

  void PairTheRestByPosition() {
    std::vector<size_t> open;
    for (size_t i = 0; i < pairing_.size(); ++i) {
      if (pairing_[i] == nullptr) open.push_back(i);
    }
    ArrayList arrays = Unnamed(/*with_leftovers=*/false);
    if (open.empty() && !named_.empty()) {
      if (arrays.empty()) return;
      if (!IsFromJax()) Invalid("{} has no argument for {}", module_.source, PlacesOf(arrays));
      notes_.push_back(fmt::format("no argument takes {}; JAX leaves out those that are not used",
                                   PlacesOf(arrays)));
      return;
    }
    if (arrays.size() != open.size()) {
      ArrayList more = Unnamed(/*with_leftovers=*/true);
      if (more.size() != open.size()) FailOnCount(open, arrays);
      arrays = std::move(more);
    }
    RequireOneOrder(open, arrays);
    std::vector<std::string> pairs;
    for (size_t i = 0; i < open.size(); ++i) {
      pairing_[open[i]] = arrays[i];
      const std::string name = Printable(ArgumentName(entry_, open[i]));
      pairs.push_back(fmt::format("{} is {}", arrays[i]->Place(),
                                  name.empty() ? fmt::format("argument {}", open[i]) : name));
    }
    const auto is_numbered = [](const StoredArray* array) { return IsNumbered(*array); };
    if (!std::ranges::all_of(arrays, is_numbered))
      notes_.push_back("by position, since no name matches: " + FirstFew(pairs));
  }

  // JAX takes a list in the order of its numbers, and a dict in the order of its keys as text,
  // where "h.10" is before "h.2". A checkpoint's keys do not say which of those it came from.
  void RequireOneOrder(const std::vector<size_t>& open, const ArrayList& arrays) const {
    if (!IsFromJax()) return;
    for (size_t i = 1; i < arrays.size(); ++i) {
      const StoredArray& first = *arrays[i - 1];
      const StoredArray& second = *arrays[i];
      const bool are_paths = first.key && second.key && NameOf(first).size() > 1;
      if (!are_paths || first.file != second.file || first.key < second.key) continue;
      Invalid(
          "the order of {} and {} is ambiguous, and no name says which is {}; export the program "
          "with debug_info=True and name the arrays as its arguments, or number them",
          first.Place(), second.Place(), DescribeArgument(entry_, open[i - 1]));
    }
  }

  [[noreturn]] void FailOnCount(const std::vector<size_t>& open, const ArrayList& arrays) const {
    std::vector<std::string> described;
    described.reserve(open.size());
    for (const size_t argument : open) described.push_back(DescribeArgument(entry_, argument));
    const std::string_view why = ir::ExplainArgumentCount(module_, named_.size() + arrays.size());
    if (named_.empty()) {
      constexpr size_t kMostTypesShown = 8;
      const ir::Types types = entry_.TypesOf(entry_.body.parameters);
      Invalid("{} takes {} {}, but --input gives {}{}{}", module_.source,
              Count(std::ssize(types), "argument"),
              types.size() <= kMostTypesShown ? ToString(types) : "(" + FirstFew(described) + ")",
              arrays.size(), why, HowToName(open, arrays));
    }
    const std::string spare =
        arrays.empty()
            ? ""
            : fmt::format(", and for {} there are {} to go by position: {}",
                          Count(std::ssize(open), "argument"), arrays.size(), PlacesOf(arrays));
    Invalid("{}: --input has no array with the name of {}{}{}{}", module_.source,
            FirstFew(described), spare, why, HowToName(open, arrays));
  }

  // For the end of a message, when there are too many arrays and only names can choose among them.
  std::string HowToName(const std::vector<size_t>& open, const ArrayList& arrays) const {
    if (open.empty() || arrays.size() <= open.size()) return "";
    const std::string name = ArgumentName(entry_, open[0]);
    const NameParts parts = SplitName(name);
    if (parts.size() == 2 && IsNumber(parts[1])) {
      return fmt::format(". If you save the whole list as {}.npz, then {} is found by its number",
                         Printable(parts[0]), Printable(name));
    }
    if (!name.empty())
      return fmt::format(". No array is named like {}", DescribeArgument(entry_, open[0]));
    if (std::ranges::all_of(sources_, &Source::IsOneNpy)) return "";
    return ". Its arguments have no names to match; JAX writes them with debug_info=True";
  }

  Input Fit(size_t argument) const {
    Input input = Input::Of(*pairing_[argument]);
    const std::optional<ir::Pattern> wanted = ir::Pattern::Of(TypeOf(argument));
    if (input.stored.is_untyped) {
      if (!wanted || !IsNarrow(wanted->element)) {
        Invalid("{} holds plain bytes, which only an argument of a narrow type can take, not a {}",
                input.stored.Place(), TypeOf(argument).ToString());
      }
      input.type.element = wanted->element;
    }
    if (!wanted || wanted->Admits(input.type)) return input;

    const bool shape_fits = wanted->Admits({wanted->element, input.type.dims});
    const bool is_convertible = CanConvert(input.type.element, wanted->element);
    if (shape_fits && is_convertible && convert_) {
      input.type.element = wanted->element;
      return input;
    }
    std::string what = shape_fits ? "element type differs" : "shape differs";
    if (shape_fits && is_convertible) what += "; --convert-inputs would convert it";
    const std::string name = Printable(ArgumentName(entry_, argument));
    Invalid("{} holds a {}, but argument {}{} of {} is a {}: the {}", input.stored.Place(),
            input.type.ToString(), argument, name.empty() ? "" : " (" + name + ")", module_.source,
            TypeOf(argument).ToString(), what);
  }

  void NoteConversions(const Inputs& inputs) {
    std::map<std::pair<ElementType, ElementType>, ArrayList> converted;
    for (const Input& input : inputs) {
      if (input.type != input.stored.type)
        converted[{input.stored.type.element, input.type.element}].push_back(&input.stored);
    }
    for (const auto& [types, arrays] : converted) {
      const std::string others =
          arrays.size() == 1 ? "" : fmt::format(" and {} more", arrays.size() - 1);
      notes_.push_back(fmt::format("converted from {} to {}: {}{}", Name(types.first),
                                   Name(types.second), arrays[0]->Place(), others));
    }
  }

  const ir::Module& module_;
  const ir::Function& entry_;
  const Sources& sources_;
  bool convert_;
  Pairing pairing_;
  std::set<const StoredArray*> named_;  // Those that went by name.
  std::vector<std::string> notes_;
};

}  // namespace

Match MatchArguments(const ir::Module& module, const Sources& sources, bool convert) {
  return Matcher(module, sources, convert).Run();
}

Inputs InOrder(const Sources& sources) {
  Inputs inputs;
  for (const Source& source : sources) {
    for (const StoredArray& array : source.arrays) inputs.push_back(Input::Of(array));
  }
  return inputs;
}

}  // namespace assay::inputs
