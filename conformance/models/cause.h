// Why a backend gets a model wrong, and the words for that.
#pragma once

#include "assay/conformance/models/inspector.h"
#include "assay/conformance/models/narrow.h"

namespace assay::models {

// Where an op is. All is Printable.
struct Site {
  static Site Of(const ir::Module& module, const ir::Op& op);

  // "model.py:41, in attend", or else "model.mlir:120", or else the name.
  std::string Brief() const;
  // "model.py:41, in attend (jit(f)/encoder/dot_general, model.mlir:120)"
  std::string Full() const;

  std::string source;   // The user's line.
  std::string name;     // The exporter's.
  std::string program;  // The line of the program's text.
  // The source is often in a helper that many layers share.
  std::vector<std::string> callers;
};

struct Cause {
  enum class Scope {
    kOp,     // The op is wrong by itself.
    kOps,    // They are wrong together, and each is right by itself.
    kModel,  // No program that Assay could make of the model's ops fails.
  };

  // "dot_general/f32", "multiply+add/f32" or "whole".
  std::string Name() const;
  // Equal for failures that are alike.
  std::string Key() const;
  std::string Requirement() const;
  // Whether the profile fails it, and does not only advise.
  bool IsGrave(const Profile& profile) const;
  // Several lines: the ops, where they are, and what they gave.
  std::string Text() const;

  Scope scope = Scope::kOp;
  Narrowed part;
  double error = 0;
  std::vector<Site> others;  // Further ops of the model that fail like it.
  bool is_flaky = false;
};

// Its ops, without the constants and those that only give one its shape or type.
std::vector<const ir::Op*> BlamedOps(const Model& part);

// The type that it works in: that of its first result or, if that is bool, of its first operand.
ElementType TypeOf(const ir::Function& function, const ir::Op& op);

// "dot_general", or a custom call's target, or a composite's name.
std::string NameOf(const ir::Op& op);

}  // namespace assay::models
