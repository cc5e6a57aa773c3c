// For a backend that brings its own StableHLO compiler. The SDK then does only PJRT: buffers, the
// ordering of work, errors and callbacks. Any method may throw assay::Error, or call WarnHost.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/base/array_type.h"
#include "assay/plugins/sdk/backend.h"

namespace assay::ir {
struct Module;
}

namespace assay::sdk {

// What a program takes and gives. A tuple counts as its arrays, in order, and a token as none.
struct Signature {
  std::string name;
  std::vector<ArrayType> parameters;
  std::vector<ArrayType> results;
  // For each parameter, whether a run takes the argument over from its caller. Empty for none.
  std::vector<bool> donated;
};

// Of one run. PJRT's cost analysis gives these.
struct Cost {
  double flops = 0;
  double transcendentals = 0;
  double bytes = 0;
  int64_t unknowns = 1;  // Loops and ops that the figures leave out. With any, no run is inline.
};

using Memories = std::vector<std::shared_ptr<Memory>>;

// A compiled program, on one device.
class Program {
 public:
  explicit Program(Signature signature, Cost cost = {});
  virtual ~Program() = default;

  const Signature& signature() const { return signature_; }
  const Cost& cost() const { return cost_; }

  // Gives the memory of each result, once the data is there. The arguments have the signature's
  // types, and their data. It may write only to one that is not borrowed and that nothing else
  // refers to. A device has one run at a time, on any thread.
  virtual Memories Run(Memories arguments) const = 0;

  // What a serialized executable keeps beside the program's own bytes. See Source::saved.
  virtual std::string Save() const { return ""; }
  // The most bytes that a run has allocated at once, with its results, if that is known.
  virtual size_t PeakAllocation() const { return 0; }

 private:
  Signature signature_;
  Cost cost_;
};

// What a host has asked to be compiled. Its views last as long as the call that is given it.
class Source {
 public:
  explicit Source(std::string_view code, std::string_view compile_options = {},
                  std::string_view saved = {})
      : code_(code), compile_options_(compile_options), saved_(saved) {}

  // Text or a portable artifact, unread and as the host sent it.
  std::string_view code() const { return code_; }
  std::string_view compile_options() const { return compile_options_; }  // A CompileOptionsProto.
  // Empty, or what Program::Save gave, which may be from another machine or version.
  std::string_view saved() const { return saved_; }

  // These two work whatever ops the program has. The first throws if the heading of the entry
  // function cannot be read, or has a type that Assay's buffers cannot hold.
  Signature ReadSignature() const;
  Cost EstimateCost() const;

  // The code if it is in that form. Otherwise it is converted, which throws if Assay cannot. Text
  // that is made from bytecode has no shardings, as they mean nothing on one device. Bytecode
  // is of StableHLO 1.10 or older if that can hold the program, so that older compilers read it.
  std::string Text() const;
  std::string Bytecode() const;

 private:
  const ir::Module& Read() const;

  std::string_view code_;
  std::string_view compile_options_;
  std::string_view saved_;
  mutable std::shared_ptr<const ir::Module> module_;  // Once it has been read.
};

// A client has one: see Backend::compiler.
class Compiler {
 public:
  virtual ~Compiler() = default;

  // Any thread may call it at any time. `device` is one of the backend's. Throw UNIMPLEMENTED for a
  // valid program that the compiler does not support.
  virtual std::unique_ptr<Program> Compile(std::shared_ptr<Device> device,
                                           const Source& source) = 0;
};

// The device of such a backend, which needs only kind, Allocate, Write and Read.
class DeviceWithoutKernels : public Device {
 private:
  compiler::Target target() const final { return {}; }
  // This throws, so nothing reaches the three below.
  std::unique_ptr<Kernels> Compile(std::span<const compiler::Kernel> kernels) final;
  void Launch(const Kernels& /*kernels*/, int /*index*/, std::span<Memory* const> /*buffers*/,
              int64_t /*parameter*/) final {}
  void Copy(const Memory& /*from*/, Memory& /*to*/, size_t /*bytes*/) final {}
  void Finish() final {}
};

}  // namespace assay::sdk
