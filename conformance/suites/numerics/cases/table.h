// The table from which the numerics cases that are made of problems come.
#pragma once

#include "assay/conformance/suites/numerics/problem_case.h"

namespace assay::suite {

// Each family of problems, at each type that it takes.
std::vector<ProblemRow> ProblemTable();

// Each adds many rows, and is in the file of that name, here or in ../grids.
void AddCollectiveRows(std::vector<ProblemRow>& rows);
void AddElementwiseRows(std::vector<ProblemRow>& rows);
void AddPrecisionRows(std::vector<ProblemRow>& rows);
void AddQuantizedRows(std::vector<ProblemRow>& rows);
void AddShardedRows(std::vector<ProblemRow>& rows);

// The narrow types that most devices have. `standard` has more cases of those than of the others.
bool IsLeadingNarrow(ElementType type);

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
// model_sizes.cc
Family MultiplyingViews, ConvolvingLayers, Scanning, MovingMuch;
// structure.cc
Family Controlling, Stepping, Calling, Embedding, Identifying;

}  // namespace assay::suite
