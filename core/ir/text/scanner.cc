#include "assay/core/ir/text/scanner.h"

#include <algorithm>
#include <charconv>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::ir {
namespace {

bool IsHex(char c) { return HexDigit(c) >= 0; }
bool IsWordChar(char c) {
  return IsDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         c == '.';
}

}  // namespace

int HexDigit(char c) {
  if (IsDigit(c)) return c - '0';
  const int lower = c | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

size_t DecodeHex(std::string_view digits, std::span<std::byte> bytes) {
  // In weights, a branch on the kind of each digit would be mispredicted half the time.
  static const std::array<int16_t, 256> values = [] {
    std::array<int16_t, 256> table{};
    for (size_t c = 0; c < table.size(); ++c) table[c] = HexDigit(static_cast<char>(c));
    return table;
  }();
  for (size_t i = 0; i < bytes.size(); ++i) {
    const int high = values[static_cast<uint8_t>(digits[2 * i])];
    const int low = values[static_cast<uint8_t>(digits[2 * i + 1])];
    if (high < 0 || low < 0) return i;
    bytes[i] = static_cast<std::byte>(high * 16 + low);
  }
  return bytes.size();
}

Scanner::Scanner(std::string_view text, std::string_view source, int first_line)
    : text_(StripByteOrderMark(text)), source_(source), line_(first_line) {}

void Scanner::SkipSpace() {
  if (at_ != skipped_to_) consumed_ = at_;
  while (at_ < text_.size()) {
    const char c = text_[at_];
    if (c == '\n' || (c == '\r' && text_.substr(at_ + 1, 1) != "\n")) {
      ++line_;
      line_start_ = ++at_;
    } else if (c == ' ' || c == '\t' || c == '\r' || c == '\f') {
      ++at_;
    } else if (c == '/' && text_.substr(at_, 2) == "//") {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    } else if (c == '\xc2' && text_.substr(at_, 2) == "\xc2\xa0") {
      at_ += 2;  // A no-break space, as in text copied from a web page.
    } else {
      break;
    }
  }
  skipped_to_ = at_;
}

std::string_view Scanner::Run(bool (*belongs)(char)) {
  const size_t start = at_;
  while (at_ < text_.size() && belongs(text_[at_])) ++at_;
  return text_.substr(start, at_ - start);
}

char Scanner::Peek() { return AtEnd() ? '\0' : text_[at_]; }

bool Scanner::AtEnd() { return Offset() == text_.size(); }

bool Scanner::Accept(std::string_view punctuation) {
  if (!text_.substr(Offset()).starts_with(punctuation)) return false;
  at_ += punctuation.size();
  return true;
}

void Scanner::Expect(std::string_view punctuation) {
  if (!Accept(punctuation)) Expected(fmt::format("'{}'", punctuation));
}

bool Scanner::AcceptWord(std::string_view word) { return PeekWord() == word && Accept(word); }

void Scanner::ExpectWord(std::string_view word) {
  if (!AcceptWord(word)) Expected(fmt::format("'{}'", word));
}

bool Scanner::AtKeyword(std::string_view word) {
  if (!text_.substr(Offset()).starts_with(word)) return false;
  Scanner ahead = *this;
  return ahead.AcceptWord(word) && ahead.Peek() == '<';
}

std::string_view Scanner::Token() {
  if (AtEnd()) return {};
  const size_t start = at_;
  const char first = text_[at_];
  if (first == '"') {
    RawString();
  } else {
    ++at_;
    if (IsWordChar(first) || std::string_view("%@#!^").find(first) != std::string_view::npos)
      Run(IsWordChar);
  }
  return text_.substr(start, at_ - start);
}

std::string_view Scanner::PeekWord() {
  const size_t start = Offset();
  const std::string_view word = Run(IsWordChar);
  at_ = start;
  return word;
}

std::string_view Scanner::Word(std::string_view what) {
  if (!IsWordChar(Peek())) Expected(what);
  return Run(IsWordChar);
}

std::string_view Scanner::Identifier(char sigil, std::string_view what) {
  if (Peek() != sigil) Expected(what);
  ++at_;
  const std::string_view name = Run([](char c) { return IsWordChar(c) || c == '-'; });
  if (name.empty()) Expected(what);
  return name;
}

std::string Scanner::Symbol() {
  if (!Accept("@")) Expected("a function's name");
  return Peek() == '"' ? String() : std::string(Word("a function's name"));
}

std::string_view Scanner::RawString() {
  if (Peek() != '"') Expected("a string");
  // Weights are long strings with no escapes, which the library's search passes many times faster.
  if (const size_t quote = text_.find('"', at_ + 1); quote != std::string_view::npos) {
    const std::string_view inside = text_.substr(at_ + 1, quote - at_ - 1);
    if (inside.find('\\') == std::string_view::npos &&
        inside.find('\n') == std::string_view::npos) {
      at_ = quote + 1;
      return inside;
    }
  }
  for (size_t end = at_ + 1; end < text_.size() && text_[end] != '\n';
       end += text_[end] == '\\' ? 2 : 1) {
    if (text_[end] != '"') continue;
    const std::string_view inside = text_.substr(at_ + 1, end - at_ - 1);
    at_ = end + 1;
    return inside;
  }
  Reject(Here(), "this string is not closed");
}

std::string Scanner::String() {
  const Location where = Here();
  const std::string_view raw = RawString();
  std::string text;
  for (size_t i = 0; i < raw.size(); ++i) {
    if (raw[i] != '\\') {
      text += raw[i];
    } else if (const size_t simple = std::string_view("nt\"\\").find(raw[++i]);
               simple != std::string_view::npos) {
      text += "\n\t\"\\"[simple];
    } else if (i + 1 < raw.size() && IsHex(raw[i]) && IsHex(raw[i + 1])) {
      text += static_cast<char>(HexDigit(raw[i]) * 16 + HexDigit(raw[i + 1]));
      ++i;
    } else {
      Reject(where, "this string has an unknown escape");
    }
  }
  return text;
}

std::string_view Scanner::Number() {
  const size_t start = Offset();
  const auto skip = [&](std::string_view characters) {
    const bool found = at_ < text_.size() && characters.find(text_[at_]) != std::string_view::npos;
    if (found) ++at_;
    return found;
  };
  skip("-");
  const std::string_view whole = Run(IsDigit);
  if (whole.empty()) {
    at_ = start;
    Expected("a number");
  }
  if (whole == "0" && skip("x")) {
    Run(IsHex);
  } else {
    if (skip(".")) Run(IsDigit);
    if (skip("eE")) {
      skip("+-");
      Run(IsDigit);
    }
  }
  return text_.substr(start, at_ - start);
}

int64_t Scanner::Integer() {
  const Location where = Here();
  const std::string_view number = Number();
  const std::optional<int64_t> value = ParseInteger(number);
  if (!value)
    Reject(where, fmt::format("{} is not a 64-bit decimal integer", number.substr(0, 40)));
  return *value;
}

int64_t Scanner::Digits() {
  const Location where = Here();
  const std::optional<int64_t> value = ParseInteger(Run(IsDigit));
  if (!value) Reject(where, "expected a number below 2^63");
  return *value;
}

std::string_view Scanner::Bracketed() {
  constexpr std::string_view kOpen = "<([{";
  constexpr std::string_view kClose = ">)]}";
  const Location where = Here();
  const size_t start = at_;
  if (AtEnd() || kOpen.find(Peek()) == std::string_view::npos) Expected("an opening bracket");
  int64_t depth = 0;
  do {
    if (AtEnd()) Reject(where, fmt::format("this '{}' is not closed", text_[start]));
    const char c = text_[at_];
    if (c == '"') {
      RawString();
    } else if (c != '-' || !Accept("->")) {
      depth += static_cast<int>(kOpen.find(c) != std::string_view::npos) -
               static_cast<int>(kClose.find(c) != std::string_view::npos);
      ++at_;
      if (depth > 0) Run(IsWordChar);
    }
  } while (depth > 0);
  return text_.substr(start, at_ - start);
}

void Scanner::List(std::string_view open, std::string_view close,
                   const std::function<void()>& item) {
  Expect(open);
  if (Accept(close)) return;
  do {
    item();
  } while (Accept(","));
  if (!Accept(close)) Expected(fmt::format("',' or '{}'", close));
}

size_t Scanner::Offset() {
  SkipSpace();
  return at_;
}

std::string_view Scanner::TextSince(size_t offset) const {
  return text_.substr(offset, std::max(at_ == skipped_to_ ? consumed_ : at_, offset) - offset);
}

Location Scanner::Here() {
  SkipSpace();
  return {line_, static_cast<int>(at_ - line_start_) + 1};
}

Error Scanner::ErrorAt(Location where, const std::string& message, ErrorCode code) const {
  return {code, Module{.source = std::string(source_)}.Prefix(where) + Printable(message)};
}

void Scanner::Reject(Location where, const std::string& message, ErrorCode code) const {
  throw ErrorAt(where, message, code);
}

void Scanner::Expected(std::string_view what) {
  const std::string_view word = PeekWord();
  const std::string_view found = word.empty() ? text_.substr(at_, 1) : word.substr(0, 40);
  Reject(Here(), AtEnd() ? fmt::format("expected {}, found the end of the text", what)
                         : fmt::format("expected {}, found '{}'", what, found));
}

Scanner::Nested::Nested(Scanner& scanner, Nesting kind) : depth_(scanner.depths_[kind]) {
  if (depth_ > kMaxDepth) {
    scanner.Reject(scanner.Here(),
                   fmt::format("nesting is over the limit of {} levels", kMaxDepth));
  }
  ++depth_;
}

}  // namespace assay::ir
