#include "assay/plugins/stand_ins/ptx.h"

#include <algorithm>
#include <set>
#include <utility>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::stand_in {
namespace {

using enum ElementType;
using Kind = Step::Kind;

std::optional<ElementType> TypeNamed(std::string_view word) {
  static const std::map<char, ElementKind> kKinds = {{'b', ElementKind::kUnsigned},
                                                     {'u', ElementKind::kUnsigned},
                                                     {'s', ElementKind::kSigned},
                                                     {'f', ElementKind::kFloat}};
  if (word == "pred") return kBool;
  const std::optional<int64_t> bits = ParseInteger(word.substr(word.empty() ? 0 : 1));
  if (!bits || !kKinds.contains(word[0])) return std::nullopt;
  return FindElementType(kKinds.at(word[0]), *bits / 8);
}

uint64_t Number(const std::string& word) {
  const bool is_float = word.starts_with("0f") || word.starts_with("0d") ||
                        word.starts_with("0F") || word.starts_with("0D");
  return is_float ? std::stoull(word.substr(2), nullptr, 16) : std::stoull(word, nullptr, 0);
}

struct Instruction {
  std::string name;                 // "ld", of ld.global.f32
  std::set<std::string> modifiers;  // "global"
  std::vector<ElementType> types;
  std::vector<Statement> operands;  // Each is one word, or those inside its brackets.

  explicit Instruction(std::span<const std::string> words) {
    for (const std::string& part : Split(words[0], '.')) {
      if (name.empty()) {
        name = part;
      } else if (const std::optional<ElementType> type = TypeNamed(part)) {
        types.push_back(*type);
      } else {
        modifiers.insert(part);
      }
    }
    bool inside = false;
    for (const std::string& word : words.subspan(1)) {
      const bool opens = word == "{" || word == "[" || word == "(";
      const bool closes = word == "}" || word == "]" || word == ")";
      if (!inside) operands.emplace_back();
      if (!opens && !closes && word != "+") operands.back().push_back(word);
      inside = (inside || opens) && !closes;
    }
  }

  ElementType type() const { return types.at(0); }
  // Whether it has the modifier. One that nothing takes is an error, so none is ignored by mistake.
  bool Take(const std::string& modifier) { return modifiers.erase(modifier) > 0; }
};

class Translator {
 public:
  explicit Translator(const PtxModule& module) : module_(module) {}

  Code Run(const PtxFunction& entry) {
    code_.declared_group_size = entry.most_threads;
    carry_ = code_.NewRegister();
    scopes_ = {{{"%tid.x", Code::kItemId}, {"%ctaid.x", Code::kGroupId}}};
    for (const Statement& variable : module_.variables) Declare(variable);
    for (const Statement& parameter : entry.parameters) {
      const int value = code_.AddParameter(ByteWidth(TypeOf(parameter)));
      const int place = scopes_.back()[NameOf(parameter)] = code_.NewRegister();
      fields_[{place, 0}] = value;
    }
    Inline(entry);
    code_.Add({Kind::kExit});
    return std::move(code_);
  }

 private:
  // Declarations.

  static ElementType TypeOf(const Statement& declaration) {
    for (const std::string& word : declaration) {
      if (const std::optional<ElementType> type = TypeNamed(word.substr(1)); type && word[0] == '.')
        return *type;
    }
    Unimplemented("the declaration has no known type");
  }

  static const std::string& NameOf(const Statement& declaration) {
    const auto name = std::ranges::find_if(
        declaration, [](const std::string& word) { return word[0] != '.' && !ParseInteger(word); });
    return declaration.at(name - declaration.begin());
  }

  void Declare(const Statement& words) {
    if (words[0] == ".pragma") return;
    if (words[0] == ".reg" || words[0] == ".param") {
      // A range such as %r<40> is declared by its prefix, and each register comes when it is used.
      const bool range = words.back() == ">";
      if (range || words[0] == ".param") {
        scopes_.back()[NameOf(words) + (range ? "<" : "")] = code_.NewRegister();
      } else {
        for (const std::string& name : std::span(words).subspan(2))
          scopes_.back()[name] = code_.NewRegister();
      }
      return;
    }
    const size_t width = ByteWidth(TypeOf(words));
    const auto size = std::ranges::find(words, "[");
    std::vector<std::byte> initial;
    for (auto word = std::ranges::find(words, "="); word != words.end(); ++word) {
      if (std::isalnum(word->back()) == 0) continue;
      for (size_t i = 0; i < width; ++i)
        initial.push_back(static_cast<std::byte>(Number(*word) >> 8 * i));
    }
    const Code::Space space = words[0] == ".shared"  ? Code::Space::kShared
                              : words[0] == ".local" ? Code::Space::kPrivate
                                                     : Code::Space::kConstant;
    scopes_.back()[NameOf(words)] = code_.Constant(
        code_.Reserve(space, width * (size == words.end() ? 1 : Number(size[1])), initial));
  }

  int Value(const std::string& word) {
    if (word == "_") return code_.NewRegister();
    if (std::isdigit(word[0]) != 0 || word[0] == '-') return code_.Constant(Number(word));
    const std::string range = word.substr(0, word.find_last_not_of("0123456789") + 1) + "<";
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->find(word); found != scope->end()) return found->second;
      if (scope->contains(range)) return (*scope)[word] = code_.NewRegister();
    }
    Unimplemented("{} is not declared", word);
  }

  // Each offset into a parameter is a register.
  int Field(const std::string& parameter, uint64_t offset) {
    const auto [entry, is_new] = fields_.try_emplace({Value(parameter), offset});
    if (is_new) entry->second = code_.NewRegister();
    return entry->second;
  }

  int Label(const std::string& name) {
    const auto [entry, is_new] = labels_.try_emplace(name);
    if (is_new) entry->second = code_.NewLabel();
    return entry->second;
  }

  // Steps.

  void Add(Step step) {
    step.guard = guard_;
    code_.Add(step);
  }

  int Compute(std::string_view name, ElementType type, std::array<int, 4> operands, int result = -1,
              int rounding = FE_TONEAREST) {
    if (result < 0) result = code_.NewRegister();
    Add({.operation = FindOperation(name, type),
         .result = result,
         .operands = operands,
         .rounding = rounding});
    return result;
  }

  int Source(const Instruction& in, size_t i) { return Value(in.operands.at(i).at(0)); }

  void Inline(const PtxFunction& function) {
    const auto outer = std::exchange(labels_, {});
    scopes_.emplace_back();
    for (const Statement& words : function.body) {
      try {
        Translate(words);
      } catch (const std::exception& error) {
        Unimplemented("in \"{}\": {}", Join(words, " "), error.what());
      }
    }
    code_.PlaceLabel(Label("return"));
    scopes_.pop_back();
    labels_ = outer;
  }

  void Translate(const Statement& statement) {
    std::span<const std::string> words = statement;
    guard_ = -1;
    if (words.empty()) return;
    if (words[0] == "{") return static_cast<void>(scopes_.emplace_back());
    if (words[0] == "}") return scopes_.pop_back();
    if (words[0] == ":") return code_.PlaceLabel(Label(words[1]));
    if (words[0].starts_with('.')) return Declare(statement);
    if (words[0] == "@") {
      const bool negated = statement.at(1) == "!";
      const int predicate = Value(statement.at(negated ? 2 : 1));
      guard_ = negated ? Compute("xor", kBool, {predicate, code_.Constant(1)}) : predicate;
      words = words.subspan(negated ? 3 : 2);
    }
    using Method = void (Translator::*)(Instruction&);
    static const std::map<std::string, Method> kMethods = {
        {"addc", &Translator::Carry},  {"atom", &Translator::Access}, {"bar", &Translator::Control},
        {"bra", &Translator::Control}, {"call", &Translator::Call},   {"cvt", &Translator::Convert},
        {"dp2a", &Translator::Dot},    {"dp4a", &Translator::Dot},    {"ld", &Translator::Access},
        {"madc", &Translator::Carry},  {"mov", &Translator::Move},    {"red", &Translator::Access},
        {"ret", &Translator::Control}, {"shf", &Translator::Funnel},  {"st", &Translator::Access},
        {"subc", &Translator::Carry},  {"trap", &Translator::Control}};
    Instruction in(words);
    const auto method = kMethods.find(in.modifiers.contains("cc") ? "addc" : in.name);
    (this->*(method != kMethods.end() ? method->second : &Translator::Arithmetic))(in);
    if (!in.modifiers.empty())
      Unimplemented("the modifier .{} is not supported", *in.modifiers.begin());
  }

  void Control(Instruction& in) {
    in.Take("uni");
    if (in.name == "bar" && in.Take("sync")) return Add({Kind::kBarrier});
    if (in.name == "trap") return Add({Kind::kTrap});
    Add({.kind = Kind::kJump,
         .label = Label(in.name == "ret" ? "return" : in.operands.at(0).at(0))});
  }

  // call (results), function, (arguments)
  void Call(Instruction& in) {
    in.Take("uni");
    if (guard_ >= 0 || in.operands.size() != 3) Unimplemented("this form of call is not supported");
    const PtxFunction& callee = module_.functions.at(in.operands[1].at(0));
    std::map<std::string, int> bound;
    for (size_t i = 0; i < callee.results.size(); ++i)
      bound[NameOf(callee.results[i])] = Value(in.operands[0].at(i));
    for (size_t i = 0; i < callee.parameters.size(); ++i)
      bound[NameOf(callee.parameters[i])] = Value(in.operands[2].at(i));
    scopes_.push_back(std::move(bound));
    Inline(callee);
    scopes_.pop_back();
  }

  void Access(Instruction& in) {
    for (const char* const plain : {"global", "local", "const", "nc", "volatile", "v2", "v4"})
      in.Take(plain);
    const bool has_result = in.name == "ld" || in.name == "atom";
    const Statement& place = in.operands.at(has_result ? 1 : 0);
    const Statement& values = in.operands.at(in.name == "ld" ? 0 : in.operands.size() - 1);
    const ElementType type = in.type();
    const bool is_parameter = in.Take("param");
    const ElementType address_type = in.Take("shared") ? kU32 : kU64;
    // The addresses come first, since a load may overwrite the register that they are made from.
    std::vector<int> addresses;
    for (size_t i = 0; i < values.size(); ++i) {
      const uint64_t offset = (place.size() > 1 ? Number(place[1]) : 0) + i * ByteWidth(type);
      addresses.push_back(is_parameter ? Field(place.at(0), offset)
                                       : Compute("add", address_type,
                                                 {Value(place.at(0)), code_.Constant(offset)}));
    }
    for (size_t i = 0; i < values.size(); ++i) {
      const int value = Value(values[i]);
      if (is_parameter) {
        Compute("mov", type, {has_result ? addresses[i] : value},
                has_result ? value : addresses[i]);
      } else if (in.name == "ld") {
        Add({.kind = Kind::kLoad, .result = value, .operands = {addresses[i]}, .type = type});
        if (IsSigned(type)) Compute("mov", type, {value}, value);
      } else if (in.name == "st") {
        Add({.kind = Kind::kStore, .operands = {addresses[i], value}, .type = type});
      } else if (in.Take("add")) {
        Add({.kind = Kind::kAtomic,
             .operation = FindOperation("add", type),
             .result = has_result ? Source(in, 0) : code_.NewRegister(),
             .operands = {addresses[i], type == kF32 ? Compute("ftz", type, {value}) : value},
             .type = type});
      }
    }
  }

  // It also packs and unpacks, with the lowest part first.
  void Move(Instruction& in) {
    const Statement& to = in.operands.at(0);
    const Statement& from = in.operands.at(1);
    const uint64_t width = BitWidth(in.type()) / std::max(to.size(), from.size());
    int whole = Value(from.back());
    for (size_t i = from.size() - 1; i-- > 0;)
      whole =
          Compute("bfi", kU64, {whole, Value(from[i]), code_.Constant(width), code_.Constant(64)});
    if (in.type() == kBool) whole = Compute("and", kBool, {whole, code_.Constant(1)});
    for (size_t i = 0; i < to.size(); ++i)
      Compute("shr", kU64, {whole, code_.Constant(i * width)}, Value(to[i]));
  }

  static int TakeRounding(Instruction& in) {
    in.Take("rn");
    return in.Take("rz")   ? FE_TOWARDZERO
           : in.Take("rm") ? FE_DOWNWARD
           : in.Take("rp") ? FE_UPWARD
                           : FE_TONEAREST;
  }

  void Convert(Instruction& in) {
    const ElementType to = in.type();
    const ElementType from = in.types.at(1);
    int value = Source(in, 1);
    if (from == kF32 && in.Take("ftz")) value = Compute("ftz", from, {value});
    for (const auto& [modifier, function] : {std::pair("rni", "rint"), std::pair("rzi", "trunc"),
                                             std::pair("rmi", "floor"), std::pair("rpi", "ceil")}) {
      if (in.Take(modifier)) value = Compute(function, from, {value});
    }
    const int result = Source(in, 0);
    Add({.operation = FindConversion(to, from),
         .result = result,
         .operands = {value},
         .rounding = TakeRounding(in)});
    if (in.Take("sat")) Compute("sat", to, {result}, result);
  }

  // The multiplication of a mul or a mad.
  static std::string TakeProduct(Instruction& in) {
    in.Take("lo");
    return in.Take("hi") ? "mul.hi" : in.Take("wide") ? "mul.wide" : "mul";
  }

  // Addition and subtraction that read or write the carry flag.
  void Carry(Instruction& in) {
    const ElementType type = BitsType(in.type());
    const bool multiplies = in.name.starts_with("mad");
    const int a = multiplies ? Compute(TakeProduct(in), in.type(), {Source(in, 1), Source(in, 2)})
                             : Source(in, 1);
    const int b = Source(in, multiplies ? 3 : 2);
    const int carried = in.name.ends_with('c') ? carry_ : code_.Constant(0);
    const bool subtracts = in.name.starts_with("sub");
    const int first = Compute(subtracts ? "sub" : "add", type, {a, b});
    const int second = Compute(subtracts ? "sub" : "add", type, {first, carried});
    if (in.Take("cc")) {
      const char* const wrapped = subtracts ? "gt" : "lt";
      Compute("or", kBool,
              {Compute(wrapped, type, {first, a}), Compute(wrapped, type, {second, first})},
              carry_);
    }
    Compute("mov", type, {second}, Source(in, 0));
  }

  // Of the halves or bytes of one word with the bytes of another.
  void Dot(Instruction& in) {
    const int terms = in.name == "dp2a" ? 2 : 4;
    const int first_byte = !in.Take("lo") && in.Take("hi") ? 2 : 0;
    const auto field = [&](size_t operand, int place, int width) {
      return Compute("bfe", in.types.at(operand - 1),
                     {Source(in, operand), code_.Constant(place * width), code_.Constant(width)});
    };
    int sum = Source(in, 3);
    for (int i = 0; i < terms; ++i)
      sum = Compute(
          "add", kU32,
          {sum, Compute("mul", kU32, {field(1, i, 32 / terms), field(2, first_byte + i, 8)})});
    Compute("mov", kU32, {sum}, Source(in, 0));
  }

  void Funnel(Instruction& in) {
    const int thirty_two = code_.Constant(32);
    const int both = Compute("bfi", kU64, {Source(in, 2), Source(in, 1), thirty_two, thirty_two});
    int amount = in.Take("wrap") ? Compute("and", kU32, {Source(in, 3), code_.Constant(31)})
                                 : Compute("min", kU32, {Source(in, 3), thirty_two});
    in.Take("clamp");
    if (!in.Take("r") && in.Take("l")) amount = Compute("sub", kU32, {thirty_two, amount});
    Compute("shr", kU64, {both, amount}, Source(in, 0));
  }

  // The name of the machine's operation, whose operands may need changing.
  std::string TakeName(Instruction& in, std::array<int, 4>& operands) {
    if (in.name == "mul" || (in.name == "mad" && !IsFloat(in.type()))) return TakeProduct(in);
    if (in.name == "mad") return "fma";
    if (in.name == "copysign") std::swap(operands[0], operands[1]);
    if (in.name == "not" && in.type() == kBool) {
      operands[1] = code_.Constant(1);
      return "xor";
    }
    if (in.name == "cvta") {  // All the spaces have addresses of one kind here.
      in.modifiers.clear();
      return "mov";
    }
    if (in.name != "setp" || in.modifiers.size() != 1) return in.name;
    static const std::map<std::string, std::string> kUnsigned = {
        {"lo", "lt"}, {"ls", "le"}, {"hi", "gt"}, {"hs", "ge"}};
    std::string comparison = in.modifiers.extract(in.modifiers.begin()).value();
    return kUnsigned.contains(comparison) ? kUnsigned.at(comparison) : comparison;
  }

  void Arithmetic(Instruction& in) {
    const ElementType type = in.type();
    const bool flushes = in.Take("ftz");
    std::array<int, 4> operands = {};
    for (size_t i = 1; i < in.operands.size(); ++i)
      operands.at(i - 1) = flushes ? Compute("ftz", type, {Source(in, i)}) : Source(in, i);
    const int rounding = TakeRounding(in);
    const bool approximate = in.Take("approx") || in.Take("full");
    const std::string name = TakeName(in, operands);
    const int result = Source(in, 0);
    if (in.name == "mad" && !IsFloat(type)) {
      Compute("add", kU64, {Compute(name, type, operands), operands[2]}, result);
      return;
    }
    Compute(name, type, operands, result, rounding);
    // A true predicate may be written as -1.
    if (type == kBool) Compute("and", type, {result, code_.Constant(1)}, result);
    if (flushes && in.name != "setp") Compute("ftz", type, {result}, result);
    if (in.Take("sat")) Compute("sat", type, {result}, result);
    // These give only the upper half of an f64.
    if (approximate && flushes && type == kF64)
      Compute("and", kU64, {result, code_.Constant(~uint64_t{0} << 32)}, result);
  }

  const PtxModule& module_;
  Code code_;
  std::vector<std::map<std::string, int>> scopes_;
  std::map<std::pair<int, uint64_t>, int> fields_;
  std::map<std::string, int> labels_;  // Of the call that is being inlined.
  int guard_ = -1;                     // Of the instruction that is being translated.
  int carry_ = 0;
};

}  // namespace

Kernels TranslatePtx(const PtxModule& module) {
  Kernels kernels;
  for (const auto& [name, function] : module.functions) {
    if (function.is_entry) kernels.emplace(name, Translator(module).Run(function));
  }
  return kernels;
}

}  // namespace assay::stand_in
