// The table from which the numerics cases that are made of problems come.
#pragma once

#include "assay/conformance/suites/numerics/problem_case.h"

namespace assay::suite {

// Each family of problems, at each type that it takes.
std::vector<ProblemRow> ProblemTable();

// Adds many rows, which it makes from the table of ops.
void AddElementwiseRows(std::vector<ProblemRow>& rows);

// Values that tell places apart and need all of the type's bits, with its special values among
// them.
HostArray Telling(Inputs& inputs, ElementType type, Dims dims);

using Family = Problems(Inputs&, ElementType);

// movement.cc
Family Rearranging, Slicing, DynamicSlicing, Selecting, Counting, Tiling, Bitcasting, Shaping;
// indexing.cc
Family Gathering, Scattering, Batching, ScatteringPartWindows, Sorting, Ranking, RankingLongRows;
// reductions.cc
Family AddingWideIntegers, Reducing, ReducingEveryWay, ReducingInOrder, ReducingWideArrays, Summing,
    Pooling, Unpooling;
// linear_algebra.cc
Family Multiplying, MultiplyingTiles, MultiplyingInParts, TransformingManyRows, MultiplyingWider,
    Convolving, Fusing, Factoring, Solving, Normalising;
Problems Transforming(Inputs& inputs, ElementType type, const Dims& lengths);
// structure.cc
Family Controlling, Stepping, Calling, Embedding, Identifying;

}  // namespace assay::suite
