// The part of the reader that knows ops, regions and the names of values.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "assay/core/ir/text/attribute_reader.h"

namespace assay::ir {

enum class Bodies : uint8_t { kRead, kSkip };

// For a function that was read as a generic op, and whose body was skipped: gives it the parameters
// and results that its attributes state.
void DeclareStatedValues(Function& function);

// For a function that was read as a generic op, and has its body: takes its name, its visibility
// and the attributes of its values out of its own attributes, and checks its stated type.
void ApplyFunctionAttributes(Function& function);

class FunctionReader {
 public:
  FunctionReader(Scanner& scanner, AttributeReader& attributes, Bodies bodies)
      : in_(scanner), attributes_(attributes), bodies_(bodies) {}

  // Each starts just after the op's name, and may be called once.
  Function ReadPretty(Location where);
  Function ReadGeneric(Location where);

 private:
  struct Parameter {
    std::string_view name;
    Type type;
    Location where;
    std::string_view debug_location;
  };
  struct Group {  // %name, or %name:count
    ValueId first;
    int64_t count;
  };

  // In function_reader.cc.
  Parameter ReadParameter(Attributes* attributes = nullptr);
  Region ReadRegion(std::vector<Parameter> parameters, bool is_body = false);
  Op ReadOp();
  Types ReadGenericOp(Op& op);
  void ReadProperties(Attributes& attributes);
  ValueId ReadValue();
  void ReadOperandList(Op& op);
  void Define(std::string_view name, Group group, Location where);
  Types ReadSignatureOf(const Op& op);
  void CheckOperands(const Op& op, const Types& stated);
  void CheckResults(const Types& stated);

  // In pretty_ops.cc. Each reads what follows the op's name and returns its result types.
  Types ReadPrettyOp(Op& op, bool has_results);
  Types ReadUsualForm(Op& op, bool has_results);
  Types ReadConstant(Op& op);
  Types ReadQuantizedConstant(Op& op);
  Types ReadReturn(Op& op);
  Types ReadReduce(Op& op);
  Types ReadManualComputation(Op& op);
  Types ReadWhile(Op& op);
  Types ReadTrailingTypes(Op& op, bool has_results);
  void ReadArgument(Op& op);
  void ReadKeyword(Op& op, std::string_view keyword, Location where);
  bool ReadDotKeyword(Op& op, std::string_view keyword);
  void ReadSliceRanges(Op& op);
  void ReadConvolutionWindow(Op& op);

  Scanner& in_;
  AttributeReader& attributes_;
  Bodies bodies_;
  Function function_;
  std::unordered_map<std::string_view, Group> names_;
  std::vector<std::string_view> defined_;  // In order, so that a region can drop its own.
};

bool IsReturn(std::string_view op_name);

}  // namespace assay::ir
