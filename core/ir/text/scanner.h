// A cursor over MLIR text. Every method skips spaces and comments first.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "assay/core/base/error.h"
#include "assay/core/ir/module.h"

namespace assay::ir {

class Scanner {
 public:
  static constexpr int kMaxDepth = 100;

  // Both strings must outlive the scanner.
  Scanner(std::string_view text, std::string_view source, int first_line);

  // The next character, or '\0' at the end.
  char Peek();
  bool AtEnd();

  bool Accept(std::string_view punctuation);
  void Expect(std::string_view punctuation);
  // As those, but the word must not go on.
  bool AcceptWord(std::string_view word);
  void ExpectWord(std::string_view word);
  // Whether `word` and a '<' are next. It consumes nothing.
  bool AtKeyword(std::string_view word);

  // Letters, digits and "_$.", as in op and attribute names. Peek's is empty if there is none.
  std::string_view PeekWord();
  std::string_view Word(std::string_view what);
  // `sigil` and then a name, as in %x-1 and ^bb0. The sigil is not returned.
  std::string_view Identifier(char sigil, std::string_view what);
  std::string Symbol();  // @name or @"name"
  std::string String();
  // The characters of a string, with escapes left as they are.
  std::string_view RawString();

  // A decimal or hexadecimal number, with its sign.
  std::string_view Number();
  int64_t Integer();
  int64_t Digits();  // Decimal only, so that "0x3" is the start of a shape.

  // Whatever is next: a string, a word with any sigil that it has, or else one character.
  std::string_view Token();

  // From an opening bracket of any kind to its partner, both included.
  std::string_view Bracketed();

  // `open`, then any number of items separated by commas, then `close`.
  void List(std::string_view open, std::string_view close, const std::function<void()>& item);

  size_t Offset();
  // What was consumed since Offset() gave `offset`.
  std::string_view TextSince(size_t offset) const;
  size_t size() const { return text_.size(); }
  Location Here();

  Error ErrorAt(Location where, const std::string& message,
                ErrorCode code = ErrorCode::kInvalidArgument) const;
  [[noreturn]] void Reject(Location where, const std::string& message,
                           ErrorCode code = ErrorCode::kInvalidArgument) const;
  // "expected ..., found ..."
  [[noreturn]] void Expected(std::string_view what);

  // Each of these may nest kMaxDepth levels inside the outermost one of its kind.
  enum Nesting { kModules, kRegions, kAttributes, kTypes, kNestingKinds };

  // Counts one level of nesting while it lives, so that no input can overflow the stack.
  class Nested {
   public:
    Nested(Scanner& scanner, Nesting kind);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    int& depth_;
  };

 private:
  void SkipSpace();
  std::string_view Run(bool (*belongs)(char));

  std::string_view text_;
  std::string_view source_;
  size_t at_ = 0;
  size_t consumed_ = 0;  // Where the last token ended, if only spaces have been skipped since.
  size_t skipped_to_ = 0;
  size_t line_start_ = 0;
  int line_;
  std::array<int, kNestingKinds> depths_{};
};

// The value of a hexadecimal digit, or -1.
int HexDigit(char c);

// Fills `bytes` from two digits each. Returns how many were filled before a pair that is not
// digits.
size_t DecodeHex(std::string_view digits, std::span<std::byte> bytes);

}  // namespace assay::ir
