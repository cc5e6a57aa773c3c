#include "assay/plugins/cpu/codegen.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "assay/core/base/fail.h"

namespace assay::cpu {
namespace {

using compiler::Instruction;
using compiler::MathFunction;
using compiler::Opcode;
using llvm::BasicBlock;
using llvm::Value;

constexpr int kTileFields = 4;

llvm::Intrinsic::ID IntrinsicFor(MathFunction function) {
  switch (function) {
    case MathFunction::kAbs:
      return llvm::Intrinsic::fabs;
    case MathFunction::kCeil:
      return llvm::Intrinsic::ceil;
    case MathFunction::kCopySign:
      return llvm::Intrinsic::copysign;
    case MathFunction::kFloor:
      return llvm::Intrinsic::floor;
    case MathFunction::kFma:
      return llvm::Intrinsic::fma;
    case MathFunction::kRint:
      return llvm::Intrinsic::roundeven;
    case MathFunction::kRound:
      return llvm::Intrinsic::round;
    case MathFunction::kSqrt:
      return llvm::Intrinsic::sqrt;
    default:
      Fail(ErrorCode::kInternal, "math function {} has no routine", static_cast<int>(function));
  }
}

// A long formula is one chain of dependent steps, too long for the processor to overlap with the
// next vector's. LLVM interleaves only short loops of its own accord.
bool WantsInterleaving(const compiler::Kernel& kernel) {
  const auto is_plain = [](const Instruction& instruction) {
    return instruction.opcode <= Opcode::kStore &&
           (instruction.opcode != Opcode::kMath ||
            FindMathRoutine(static_cast<MathFunction>(instruction.immediate), instruction.type) ==
                nullptr);
  };
  return kernel.columns >= 256 && kernel.cost() >= 1e8 && kernel.item_cost >= 24 &&
         kernel.code.size() <= 1000 && std::ranges::all_of(kernel.code, is_plain);
}

// Writes the loops over a tile, with one argument for each buffer so that each can be marked
// noalias.
class BodyWriter {
 public:
  BodyWriter(const compiler::Kernel& kernel, llvm::Function& function)
      : kernel_(kernel), function_(function), ir_(NewBlock()) {}

  void Write() {
    const auto bound = [&](int field) { return function_.getArg(kernel_.buffer_count + field); };
    parameter_ = bound(kTileFields);
    // An axis of one work item gets constant bounds, so that its loop folds away.
    row_ =
        kernel_.rows == 1 ? OpenFor(ir_.getInt64(0), ir_.getInt64(1)) : OpenFor(bound(0), bound(1));
    column_ = kernel_.columns == 1 ? OpenFor(ir_.getInt64(0), ir_.getInt64(1))
                                   : OpenFor(bound(2), bound(3));
    for (const Instruction& instruction : kernel_.code) values_.push_back(Translate(instruction));
    if (WantsInterleaving(kernel_)) open_.back().hints = InterleavingHints();
    Close();
    Close();
    ir_.CreateRetVoid();
  }

 private:
  struct Block {
    Opcode opcode;
    BasicBlock* repeat;  // Where the end of the block goes, if it is a loop.
    BasicBlock* exit;
    llvm::PHINode* counter;
    llvm::MDNode* hints = nullptr;
  };

  BasicBlock* NewBlock() { return BasicBlock::Create(function_.getContext(), "", &function_); }

  llvm::Type* TypeOf(ElementType type) {
    if (type == ElementType::kF32) return ir_.getFloatTy();
    return type == ElementType::kF64 ? ir_.getDoubleTy() : ir_.getIntNTy(BitWidth(type));
  }

  void ContinueIf(Value* condition, BasicBlock* otherwise) {
    BasicBlock* const next = NewBlock();
    ir_.CreateCondBr(condition, next, otherwise);
    ir_.SetInsertPoint(next);
  }

  BasicBlock* StartLoop() {
    BasicBlock* const head = NewBlock();
    ir_.CreateBr(head);
    ir_.SetInsertPoint(head);
    return head;
  }

  Value* OpenFor(Value* begin, Value* end) {
    BasicBlock* const before = ir_.GetInsertBlock();
    BasicBlock* const head = StartLoop();
    llvm::PHINode* const counter = ir_.CreatePHI(ir_.getInt64Ty(), 2);
    counter->addIncoming(begin, before);
    open_.push_back({Opcode::kFor, head, NewBlock(), counter});
    ContinueIf(ir_.CreateICmpSLT(counter, end), open_.back().exit);
    return counter;
  }

  llvm::MDNode* InterleavingHints() {
    llvm::LLVMContext& context = function_.getContext();
    llvm::MDNode* const count =
        llvm::MDNode::get(context, {llvm::MDString::get(context, "llvm.loop.interleave.count"),
                                    llvm::ConstantAsMetadata::get(ir_.getInt32(4))});
    llvm::MDNode* const hints = llvm::MDNode::getDistinct(context, {nullptr, count});
    hints->replaceOperandWith(0, hints);  // LLVM knows a loop's hints by this.
    return hints;
  }

  void Close() {
    const Block block = open_.back();
    open_.pop_back();
    if (block.counter != nullptr)
      block.counter->addIncoming(ir_.CreateNSWAdd(block.counter, ir_.getInt64(1)),
                                 ir_.GetInsertBlock());
    ir_.CreateBr(block.repeat != nullptr ? block.repeat : block.exit)
        ->setMetadata(llvm::LLVMContext::MD_loop, block.hints);
    ir_.SetInsertPoint(block.exit);
  }

  Value* Convert(Value* value, ElementType from, ElementType to) {
    llvm::Type* const type = TypeOf(to);
    return ir_.CreateCast(llvm::CastInst::getCastOpcode(value, IsSigned(from), type, IsSigned(to)),
                          value, type);
  }

  Value* Math(const Instruction& instruction) {
    const auto function = static_cast<MathFunction>(instruction.immediate);
    const MathRoutine* const routine = FindMathRoutine(function, instruction.type);
    const ElementType type = routine != nullptr ? routine->type : instruction.type;
    std::vector<Value*> arguments;
    for (const int operand : instruction.operands) {
      if (operand != Instruction::kNone)
        arguments.push_back(Convert(values_[operand], instruction.type, type));
    }
    if (routine == nullptr)
      return ir_.CreateIntrinsic(IntrinsicFor(function), {TypeOf(type)}, arguments);

    const std::vector<llvm::Type*> parameters(arguments.size(), TypeOf(type));
    llvm::CallInst* const call = ir_.CreateCall(
        function_.getParent()->getOrInsertFunction(
            routine->variants[0].symbol, llvm::FunctionType::get(TypeOf(type), parameters, false)),
        arguments);
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
    call->getCalledFunction()->setSpeculatable();
    return Convert(call, type, instruction.type);
  }

  Value* Address(const Instruction& instruction) {
    return ir_.CreateInBoundsGEP(TypeOf(instruction.type), function_.getArg(instruction.immediate),
                                 values_[instruction.operands[0]]);
  }

  Value* Translate(const Instruction& instruction) {
    const auto operand = [&](int i) {
      return instruction.operands[i] == Instruction::kNone ? nullptr
                                                           : values_[instruction.operands[i]];
    };
    Value* const a = operand(0);
    Value* const b = operand(1);
    llvm::Type* const type = TypeOf(instruction.type);
    const ElementType input =
        a != nullptr ? kernel_.code[instruction.operands[0]].type : instruction.type;
    const auto by_kind = [&](auto for_floats, auto for_signed, auto for_unsigned) {
      if (IsFloat(input)) return for_floats;
      return IsSigned(input) ? for_signed : for_unsigned;
    };
    using Binary = llvm::Instruction::BinaryOps;
    using Compare = llvm::CmpInst;
    switch (instruction.opcode) {
      case Opcode::kConstant:
        return ir_.CreateBitCast(ir_.getIntN(BitWidth(instruction.type), instruction.immediate),
                                 type);
      case Opcode::kRow:
        return row_;
      case Opcode::kColumn:
        return column_;
      case Opcode::kParameter:
        return parameter_;
      case Opcode::kAdd:
        return ir_.CreateBinOp(by_kind(Binary::FAdd, Binary::Add, Binary::Add), a, b);
      case Opcode::kSubtract:
        return ir_.CreateBinOp(by_kind(Binary::FSub, Binary::Sub, Binary::Sub), a, b);
      case Opcode::kMultiply:
        return ir_.CreateBinOp(by_kind(Binary::FMul, Binary::Mul, Binary::Mul), a, b);
      case Opcode::kDivide:
        return ir_.CreateBinOp(by_kind(Binary::FDiv, Binary::SDiv, Binary::UDiv), a, b);
      case Opcode::kRemainder:
        return IsSigned(input) ? ir_.CreateSRem(a, b) : ir_.CreateURem(a, b);
      case Opcode::kAccumulate: {
        llvm::BinaryOperator* const sum = ir_.Insert(llvm::BinaryOperator::CreateFAdd(a, b));
        sum->setHasAllowReassoc(true);
        return sum;
      }
      case Opcode::kAnd:
        return ir_.CreateAnd(a, b);
      case Opcode::kOr:
        return ir_.CreateOr(a, b);
      case Opcode::kXor:
        return ir_.CreateXor(a, b);
      case Opcode::kShiftLeft:
        return ir_.CreateShl(a, b);
      case Opcode::kShiftRight:
        return IsSigned(input) ? ir_.CreateAShr(a, b) : ir_.CreateLShr(a, b);
      case Opcode::kCountOnes:
        return ir_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, a);
      case Opcode::kCountLeadingZeros:
        return ir_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, a, ir_.getFalse());
      case Opcode::kEqual:
        return ir_.CreateCmp(by_kind(Compare::FCMP_OEQ, Compare::ICMP_EQ, Compare::ICMP_EQ), a, b);
      case Opcode::kLess:
        return ir_.CreateCmp(by_kind(Compare::FCMP_OLT, Compare::ICMP_SLT, Compare::ICMP_ULT), a,
                             b);
      case Opcode::kLessEqual:
        return ir_.CreateCmp(by_kind(Compare::FCMP_OLE, Compare::ICMP_SLE, Compare::ICMP_ULE), a,
                             b);
      case Opcode::kSelect:
        return ir_.CreateSelect(a, b, operand(2));
      case Opcode::kConvert:
        return Convert(a, input, instruction.type);
      case Opcode::kBitcast:
        return ir_.CreateBitCast(a, type);
      case Opcode::kMath:
        return Math(instruction);
      case Opcode::kLoad:
        return ir_.CreateLoad(type, Address(instruction));
      case Opcode::kStore:
        return ir_.CreateStore(b, Address(instruction));
      case Opcode::kCompareExchange: {
        constexpr auto kRelaxed = llvm::AtomicOrdering::Monotonic;
        return ir_.CreateExtractValue(
            ir_.CreateAtomicCmpXchg(Address(instruction), b, operand(2), {}, kRelaxed, kRelaxed),
            0);
      }
      case Opcode::kAtomicAdd:
      case Opcode::kBarrier:
        Fail(ErrorCode::kInternal, "a kernel uses what the CPU's target does not offer");
      case Opcode::kVariable: {
        BasicBlock& entry = function_.getEntryBlock();
        Value* const variable = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
        ir_.CreateStore(a, variable);
        return variable;
      }
      case Opcode::kRead:
        return ir_.CreateLoad(type, a);
      case Opcode::kWrite:
        return ir_.CreateStore(b, a);
      case Opcode::kFor:
        return OpenFor(ir_.getInt64(0), a);
      case Opcode::kIf:
        open_.push_back({Opcode::kIf, nullptr, NewBlock(), nullptr});
        ContinueIf(a, open_.back().exit);
        break;
      case Opcode::kLoop:
        open_.push_back({Opcode::kLoop, StartLoop(), NewBlock(), nullptr});
        break;
      case Opcode::kBreakIf:
        ContinueIf(
            ir_.CreateNot(a),
            std::ranges::find(open_.rbegin(), open_.rend(), Opcode::kLoop, &Block::opcode)->exit);
        break;
      case Opcode::kEnd:
        Close();
        break;
    }
    return nullptr;
  }

  const compiler::Kernel& kernel_;
  llvm::Function& function_;
  llvm::IRBuilder<> ir_;
  std::vector<Value*> values_;  // By instruction.
  std::vector<Block> open_;
  Value* row_ = nullptr;
  Value* column_ = nullptr;
  Value* parameter_ = nullptr;
};

}  // namespace

void EmitKernel(const compiler::Kernel& kernel, const std::string& name, llvm::Module& module) {
  llvm::IRBuilder<> ir(module.getContext());
  const auto declare = [&](const std::vector<llvm::Type*>& parameters, auto linkage,
                           const std::string& symbol) {
    llvm::Function* const function = llvm::Function::Create(
        llvm::FunctionType::get(ir.getVoidTy(), parameters, false), linkage, symbol, module);
    function->setDoesNotThrow();
    return function;
  };
  std::vector<llvm::Type*> parameters(kernel.buffer_count, ir.getPtrTy());
  parameters.insert(parameters.end(), kTileFields + 1, ir.getInt64Ty());
  llvm::Function* const body = declare(parameters, llvm::Function::InternalLinkage, name + "_body");
  // Buffers that are only read may be the same memory, which noalias allows.
  for (int i = 0; i < kernel.buffer_count; ++i) body->addParamAttr(i, llvm::Attribute::NoAlias);
  BodyWriter(kernel, *body).Write();

  llvm::Function* const entry = declare({ir.getPtrTy(), ir.getPtrTy(), ir.getInt64Ty()},
                                        llvm::Function::ExternalLinkage, name);
  ir.SetInsertPoint(BasicBlock::Create(module.getContext(), "", entry));
  std::vector<Value*> arguments;
  const auto unpack = [&](llvm::Type* type, int array, int count) {
    for (int i = 0; i < count; ++i)
      arguments.push_back(
          ir.CreateLoad(type, ir.CreateConstGEP1_64(type, entry->getArg(array), i)));
  };
  unpack(ir.getPtrTy(), 0, kernel.buffer_count);
  unpack(ir.getInt64Ty(), 1, kTileFields);
  arguments.push_back(entry->getArg(2));
  ir.CreateCall(body, arguments);
  ir.CreateRetVoid();
}

}  // namespace assay::cpu
