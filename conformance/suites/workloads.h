// Programs that more than one suite runs.
#pragma once

#include "assay/core/ir/module.h"
#include "assay/core/runtime/device.h"

namespace assay::suite {

// The program x + 1.
ir::Module AddOne(const ArrayType& type);

// Takes an f32 array of `size` and an i32 count, and applies x = sqrt(x * x + 1) that many times.
// The count is an argument, so one executable does as much or as little work as a case needs.
ir::Module Spin(int64_t size);

// Takes one f32 array of `size`, which it donates, and gives it back with its first element as -1.
// A backend may do that in place.
ir::Module Overwrite(int64_t size);

// Takes one f32 array of `size`, and offers to donate it, but gives only its sum.
ir::Module DonateInVain(int64_t size);

// Takes one f32 array of 32 x 32, and uses each family of ops that has a library or a pass of its
// own.
ir::Module Assortment();

// Takes one f32 array of `size`, and gives 256 TiB and then the array plus one. That is more than a
// process can address, so no machine is put at risk.
ir::Module TooLarge(int64_t size);

// Takes two f32 arrays of `size`.
ir::Module AddTwo(int64_t size);

// One collective among all the replicas, along the first axis. A reduction adds, and a permutation
// passes each replica's array to the next.
ir::Module AmongAllReplicas(ir::OpKind op, const ArrayType& operand, int64_t replicas);

inline constexpr int64_t kSharedSize = 1 << 16;

// A ramp of that size, aligned as any plugin needs for sharing it. It lasts as long as the process,
// since a plugin may never say that it is done with it.
std::span<float> SharedRamp();

// Uploads, compiles, runs and downloads, and fails the test if the result is wrong.
void ExpectWorking(const Device& device, const std::string& when);

}  // namespace assay::suite
