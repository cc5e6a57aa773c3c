#include "assay/conformance/policy/requirements.h"

#include <algorithm>
#include <array>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::policy {
namespace {

using enum Obligation;

constexpr std::string_view kHeader = "PJRT header";
constexpr std::string_view kSpecification = "StableHLO specification";
constexpr std::string_view kProfile = "profile";

// A requirement is a must if its source says so, or if users would call its absence a bug. What any
// one plugin does is no reason. An id is never reused for another requirement: profiles and reports
// cite them.
constexpr std::array kRequirements = std::to_array<Requirement>({
    {"ABI-1", kMust, kProfile,
     "the plugin loads, starts and ends without a crash or a hang, and its device works after one"},
    {"ABI-2", kMust, kProfile,
     "the table has the calls for errors, events, clients, buffers and executables"},
    {"ABI-3", kMust, kHeader, "devices have distinct ids, by which they can be looked up"},
    {"ABI-4", kMust, kHeader, "a buffer reports its type, dimensions and device"},
    {"ABI-5", kMust, kHeader,
     "a copy to the host with no destination gives the size that it needs"},
    {"ABI-6", kMust, kHeader, "the strides of a host array are honoured, negative ones too"},
    {"ABI-7", kMust, kHeader, "a deleted buffer says so, and its ready event is an error"},
    {"ABI-8", kMust, kHeader, "the Destroy calls accept null"},
    {"ABI-9", kMust, kHeader,
     "an executable reports the number, types and dimensions of its outputs"},
    {"ABI-10", kMust, kProfile, "a struct that is larger than the plugin's own is accepted"},
    {"ABI-11", kMust, kProfile,
     "an invalid program is an error with a message, and the client works after it"},
    {"ABI-12", kMust, kProfile, "running with the wrong number of arguments is an error"},
    {"ABI-13", kMust, kHeader,
     "every addressable device runs programs, and buffers can be copied between them"},
    {"ABI-14", kOptional, kHeader, "plugin attributes are well-formed named values"},
    {"ABI-15", kMust, kProfile,
     "a struct that is smaller than the plugin's own works or gets an error, and nothing past it "
     "is touched"},
    {"ABI-16", kMust, kProfile,
     "an extension that the plugin does not know is passed over, and its own chain of them ends"},
    {"ABI-17", kMust, kProfile, "an unknown create option is refused or ignored, with no crash"},
    {"ABI-18", kShould, kProfile, "an error or a warning names an unknown create option"},
    {"ABI-19", kOptional, kProfile, "several clients work, side by side or one after another"},
    {"ABI-20", kMust, kHeader,
     "each error has one of PJRT's codes, and a message that lasts as long as it does"},
    {"ABI-21", kMust, kProfile,
     "an argument of the wrong size or device is an error, and so is a destination that is too "
     "small"},
    {"ABI-22", kShould, kProfile,
     "an argument of the right size but the wrong type or shape is an error"},
    {"ABI-23", kMust, kProfile, "running out of memory is an error, and the client works after it"},
    {"ABI-24", kOptional, kHeader,
     "a serialized executable loads and runs as it did, and damaged bytes are an error"},
    {"ABI-25", kMust, kProfile, "the library exports no symbol of LLVM, MLIR, Abseil or Protobuf"},
    {"ABI-26", kMust, kProfile, "the caller's floating-point mode is left as it was"},
    {"ABI-27", kOptional, kProfile,
     "the cost analysis counts the flops of a matrix product, if it knows them"},
    {"ABI-28", kShould, kProfile, "running out of memory has the code RESOURCE_EXHAUSTED"},
    {"ABI-29", kOptional, kHeader, "a copy to the host is in the layout that was asked for"},
    {"ABI-30", kMust, kProfile,
     "Execute leaves its list of arguments as it was, and each run gives outputs of its own"},
    {"ABI-31", kMust, kProfile,
     "a custom call that the plugin does not know is an error, and the client works after it"},
    {"ABI-32", kOptional, kHeader,
     "a buffer on the CPU gives the address of its data, which an external reference keeps"},
    {"ABI-33", kMust, kHeader,
     "four floats can be put on a device and read back, and a program that adds them runs"},
    {"ABI-34", kMust, kProfile,
     "the calls with which JAX starts and exits are there, and agree on the devices and memories"},
    {"ABI-35", kMust, kProfile, "an array goes to a device and comes back by JAX's calls"},
    {"ABI-36", kMust, kProfile,
     "a program compiles from bytecode with options like JAX's, and runs by JAX's calls"},
    {"ABI-37", kMust, kProfile, "no output or copy is changed by what later happens to an input"},
    {"ABI-38", kMust, kHeader, "a buffer gives a ready event each time that it is asked for one"},
    {"ABI-39", kMust, kProfile,
     "it announces a version of StableHLO that has the ops which the newest JAX emits, and runs "
     "them"},
    {"ABI-40", kOptional, kHeader,
     "devices and memories have ids, kinds and names that agree with each other"},
    {"ABI-41", kOptional, kHeader,
     "a buffer can be copied to any memory of its device, and a result is in the memory that its "
     "executable says"},
    {"ABI-42", kOptional, kHeader,
     "a topology describes the client's devices, survives serializing, and can be compiled for"},
    {"ABI-43", kOptional, kHeader,
     "an executable knows its name, replicas, fingerprint and sizes, and can be deleted"},
    {"ABI-44", kOptional, kHeader,
     "one executable runs on the devices that it names, each with its own arguments"},
    {"ABI-45", kOptional, kHeader,
     "views, aliases, raw copies, blank buffers and transfer managers have the right contents and "
     "sizes"},
    {"ABI-46", kOptional, kHeader, "a device's memory statistics count its buffers"},
    {"ABI-47", kOptional, kHeader,
     "a run's callbacks get what it sends, supply what it receives, and can fail it"},
    {"ABI-48", kOptional, kHeader,
     "a handler that the FFI extension registers gets its buffers, attributes and user data, and "
     "can fail the run"},
    {"ABI-49", kOptional, kHeader,
     "a buffer has the layout that the plugin reports, and its values do not depend on that"},
    {"ABI-50", kOptional, kHeader,
     "mapping host memory, and telling a client of its own process, leave it working"},
    {"ABI-51", kShould, kProfile, "an unknown compile option is refused, or warned of"},
    {"ABI-52", kOptional, kSpecification, "a program can take and give tokens"},

    {"NUM-1", kMust, kHeader,
     "an array comes back from a device as it went, in every type and shape"},
    {"NUM-2", kMust, kSpecification,
     "integer and boolean ops are exact wherever their result is specified"},
    {"NUM-3", kMust, kProfile,
     "float ops that IEEE 754 defines exactly are correctly rounded, special values included"},
    {"NUM-4", kMust, kProfile,
     "functions are within the profile's bound in ULP, and right at special values"},
    {"NUM-5", kMust, kProfile,
     "conversions are exact where they can be, and otherwise round to nearest, ties to even"},
    {"NUM-6", kMust, kSpecification, "ops that move elements put each in its place, at any size"},
    {"NUM-7", kMust, kSpecification,
     "gather clamps its indices; scatter drops what is out of range and combines repeats"},
    {"NUM-8", kMust, kSpecification,
     "reductions take in every element once, at any size, none included"},
    {"NUM-9", kMust, kProfile,
     "sums and products are within the forward error bound of the precision that they ask for"},
    {"NUM-10", kMust, kProfile, "FFTs of any length are within their error bound, on every run"},
    {"NUM-11", kMust, kSpecification,
     "a stable sort orders by its comparator and keeps ties in order"},
    {"NUM-12", kMust, kProfile, "top_k ranks NaN above infinity, and gives ties in order"},
    {"NUM-13", kMust, kSpecification,
     "loops and branches run their regions as often as they should"},
    {"NUM-14", kShould, kProfile,
     "a function of a subnormal operand is as accurate as of any other, unless the operand is "
     "flushed"},
    {"NUM-15", kShould, kProfile,
     "complex functions that are periodic keep their relative accuracy near their zeros and poles"},
    {"NUM-16", kShould, kProfile, "cbrt keeps its accuracy beyond 2^24 and below 2^-24"},
    {"NUM-17", kMust, kSpecification,
     "a valid program compiles, and gives what its ops give one at a time"},
    {"NUM-18", kShould, kProfile,
     "CHLO's elementary functions, or the formulas that stand for them, are as accurate as the "
     "profile asks"},
    {"NUM-19", kShould, kProfile,
     "CHLO's gamma, zeta, Bessel and inverse error functions are likewise"},
    {"NUM-20", kMust, kProfile,
     "factorisations, solves and batch norms of well-conditioned data are within their error "
     "bound"},
    {"NUM-21", kMust, kSpecification,
     "calls, composites, maps, tuples and barriers pass each value on as they should"},
    {"NUM-22", kMust, kSpecification,
     "random numbers follow their distribution, and a generator's bits depend only on its state"},
    {"NUM-23", kMust, kProfile,
     "a scatter window that is partly out of range is always clipped or, if the profile allows, "
     "always dropped"},
    {"NUM-24", kShould, kProfile, "ops that take a shape as an operand work when it is a constant"},
    {"NUM-25", kMust, kSpecification, "arrays of more than 2^31 elements are indexed rightly"},
    {"NUM-26", kShould, kProfile,
     "a conversion rounds once, and not by way of a float that lies between"},
    {"NUM-27", kShould, kSpecification,
     "maximum and minimum order complex numbers with equal real parts by their imaginary ones"},
    {"NUM-28", kOptional, kProfile,
     "CHLO's elementary functions are accurate on ordinary operands, at any size"},
    {"NUM-29", kMust, kSpecification,
     "a sparse composite gives what its decomposition does: entries come in any order, and repeats "
     "add up"},
    {"NUM-30", kShould, kSpecification,
     "a reduction takes its elements in order, so its body need not commute"},
    {"NUM-31", kShould, kProfile,
     "no rewrite changes how floats round or what special values give, or relies on integers not "
     "wrapping"},
    {"NUM-32", kMust, kProfile,
     "a bitcast between types of one width keeps the bits, and one to another width can be undone"},
    {"NUM-33", kShould, kProfile,
     "a conversion that overflows a narrow float gives infinity or NaN if the type has one, and "
     "does not saturate"},
    {"NUM-34", kOptional, kSpecification,
     "a product that names an algorithm is refused, or is within the error bound of that "
     "algorithm"},
    {"NUM-35", kOptional, kSpecification,
     "a product with block scales is within the error bound of the product of its scaled operands"},
    {"NUM-36", kShould, kProfile, "a function with a result_accuracy is refused, or meets it"},
    {"NUM-37", kMust, kProfile,
     "a quantized result is one of its type's values, and at most one step from the nearest"},
    {"NUM-38", kShould, kSpecification, "a quantized result is the nearest value, ties to even"},
    {"NUM-39", kShould, kProfile,
     "a raw transfer of a type of under 8 bits has a byte for each element, or packs the first one "
     "lowest"},
    {"NUM-40", kMust, kSpecification,
     "a collective gives each process of each group its result, at any size"},
    {"NUM-41", kMust, kProfile, "a program with shardings gives what it gives without"},
    {"NUM-42", kOptional, kSpecification, "a recv gives what was sent to it, in order"},

    {"WARN-1", kMust, kProfile,
     "loading and starting write nothing to stdout or stderr but lines of information"},
    {"WARN-2", kMust, kProfile,
     "compiling a valid program writes nothing, but for a rare line of information"},
    {"WARN-3", kMust, kProfile, "running writes nothing, but for a rare line of information"},
    {"WARN-4", kMust, kProfile, "transfers write nothing, but for a rare line of information"},
    {"WARN-5", kMust, kProfile,
     "destroying the client and exiting write nothing but lines of information"},
    {"WARN-6", kShould, kProfile,
     "no valid program draws a warning or an error in the plugin's log"},
    {"WARN-7", kMust, kProfile,
     "a 64-bit type is never computed in 32 bits without a warning or an error"},
    {"WARN-8", kMust, kProfile,
     "an accelerator's work never falls back to the CPU without a warning"},
    {"WARN-9", kMust, kProfile, "a warning about an executable comes once, and not on each run"},
    {"WARN-10", kOptional, kProfile,
     "the warnings extension reports an unused donation, and fails the call if the host says so"},
    {"WARN-11", kShould, kProfile, "valid use writes no line of information either"},

    {"ASYNC-1", kShould, kProfile, "Execute returns before its inputs are ready"},
    {"ASYNC-2", kMust, kHeader, "a copy to the host returns before its source is ready"},
    {"ASYNC-3", kMust, kHeader, "once an event is ready, its data is there"},
    {"ASYNC-4", kMust, kHeader,
     "in each lifetime mode, a host array is not used after the plugin has said that it is done "
     "with it"},
    {"ASYNC-5", kMust, kHeader,
     "a callback runs exactly once, whether it is added before or after the event"},
    {"ASYNC-6", kMust, kProfile, "an error reaches all the work that depends on it, and no other"},
    {"ASYNC-7", kMust, kHeader,
     "work keeps the buffers and the executable that it needs, even if they are deleted or "
     "destroyed"},
    {"ASYNC-8", kMust, kProfile, "many host threads can use one client and one executable at once"},
    {"ASYNC-9", kMust, kProfile, "the process exits cleanly with work pending"},
    {"ASYNC-10", kMust, kHeader,
     "Execute gives a completion event when asked, which ends with the work and with no error"},
    {"ASYNC-11", kMust, kProfile,
     "Execute returns before long work that has no loop ends, if its inputs are ready"},
    {"ASYNC-12", kShould, kProfile,
     "that holds for a loop of unknown length too, however small its steps"},
    {"ASYNC-13", kMust, kProfile,
     "work runs only once all its inputs are there, on one device or across several"},
    {"ASYNC-14", kMust, kProfile,
     "a donation spoils no earlier work and no buffer that is kept, and a donated buffer is an "
     "error to use"},
    {"ASYNC-15", kMust, kProfile,
     "calls that wait for room go on as work ends, and never hold up a transfer"},
    {"ASYNC-16", kShould, kProfile,
     "at most 1,024 computations are pending on a device, and the next call waits"},
    {"ASYNC-17", kMust, kProfile, "a callback can upload, dispatch and add callbacks"},
    {"ASYNC-18", kShould, kProfile, "a callback can wait for other work"},
    {"ASYNC-19", kShould, kProfile, "a large copy returns before it ends"},
    {"ASYNC-20", kShould, kProfile,
     "at least 8 computations can be pending on a device before a call waits"},
    {"ASYNC-21", kShould, kProfile, "a copy to another device returns before its source is ready"},
    {"ASYNC-22", kShould, kProfile, "a buffer that is passed twice and donated once is refused"},
    {"ASYNC-23", kMust, kSpecification, "a collective waits for a device whose input is late"},
    {"ASYNC-24", kMust, kProfile,
     "runs with collectives that are launched in one order all end, with their own results"},
    {"ASYNC-25", kMust, kProfile,
     "an error on one device of a collective reaches the others, and none of them hangs"},

    {"PERF-1", kMust, kProfile,
     "the time to dispatch work that has no loop does not grow with that work"},
    {"PERF-2", kMust, kProfile, "a warm call does not compile again"},
    {"PERF-3", kMust, kProfile, "calls do not slow down over time"},
    {"PERF-4", kMust, kProfile, "calls do not leak host memory"},
    {"PERF-5", kMust, kProfile, "the cost of each argument does not grow with their number"},
    {"PERF-6", kMust, kProfile,
     "the time of elementwise work and of transfers grows no faster than their size"},
    {"PERF-7", kMust, kProfile, "a warm call makes no queue or thread of its own"},
    {"PERF-8", kMust, kProfile,
     "the time of an op, a loop and a chain of branches grows no faster than its algorithm's"},
    {"PERF-9", kMust, kProfile,
     "the time to compile grows about as the program's length does, and less than its arrays' "
     "sizes"},
});

}  // namespace

std::string_view Name(Obligation obligation) {
  constexpr std::array<std::string_view, 3> kNames = {"must", "should", "optional"};
  return kNames[static_cast<size_t>(obligation)];
}

std::span<const Requirement> Requirements() { return kRequirements; }

const Requirement& FindRequirement(std::string_view id) {
  const auto* const found = std::ranges::find(kRequirements, id, &Requirement::id);
  if (found != kRequirements.end()) return *found;
  std::vector<std::string> ids;
  ids.reserve(kRequirements.size());
  for (const Requirement& requirement : kRequirements) ids.emplace_back(requirement.id);
  Invalid("{}", UnknownName("requirement", id, ids));
}

}  // namespace assay::policy
