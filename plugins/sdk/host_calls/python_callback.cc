#include "assay/plugins/sdk/host_calls/python_callback.h"

#include <dlfcn.h>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::sdk {
namespace {

// It is given the function and a description of each array, and returns an error's text.
constexpr const char* kGlue = R"py(
import ast, ctypes, math, re, traceback
import ml_dtypes, numpy

def view(description):
    name, shape, address = description
    kind, bits, rest = re.fullmatch(r"([a-z]+)(\d*)(\w*)", name.lower()).groups()
    kind = {"i": "int", "u": "uint", "f": "float", "bf": "bfloat", "c": "complex"}.get(kind, kind)
    name = f"{kind}{bits}_{rest}".rstrip("_")
    dtype = numpy.dtype(getattr(ml_dtypes, name, name))
    memory = (ctypes.c_char * (math.prod(shape) * dtype.itemsize)).from_address(address)
    return numpy.frombuffer(memory, dtype).reshape(shape)

def call(function, text):
    try:
        operands, results = ast.literal_eval(text)
        values = function(*(each and view(each).copy() for each in operands))
        for each, value in zip(results, values):
            if each:
                view(each)[...] = value
        return ""
    except BaseException:
        return traceback.format_exc().encode(errors="replace").decode()
)py";

// The parts of Python's stable ABI that are needed. A plugin must not link to Python.
class Python {
 public:
  static const Python& Get() {
    static const Python kPython;
    return kPython;
  }

  bool is_running() const { return is_initialized_ != nullptr && is_initialized_() != 0; }

  std::string Call(void* function, const std::string& description) const {
    const int state = take_lock_();
    void* const glue = Glue();
    void* const answer =
        glue != nullptr ? call_method_(glue, "call", "Os", function, description.c_str()) : nullptr;
    const char* const text = answer != nullptr ? as_text_(answer, nullptr) : nullptr;
    std::string error =
        text != nullptr ? text : "Python cannot run it, or lacks NumPy or ml_dtypes";
    if (text == nullptr) print_error_();
    drop_(answer);
    give_lock_(state);
    return error;
  }

 private:
  template <typename Function>
  static Function* Symbol(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }

  // The caller holds the interpreter's lock.
  void* Glue() const {
    constexpr int kFileInput = 257;
    if (void* const known = glue_) return known;
    void* const code = compile_(kGlue, "<assay callback>", kFileInput);
    void* const module = code != nullptr ? make_module_("_assay_callback", code) : nullptr;
    drop_(code);
    return glue_ = module;
  }

  int (*is_initialized_)() = Symbol<int()>("Py_IsInitialized");
  int (*take_lock_)() = Symbol<int()>("PyGILState_Ensure");
  void (*give_lock_)(int) = Symbol<void(int)>("PyGILState_Release");
  void* (*compile_)(const char*, const char*,
                    int) = Symbol<void*(const char*, const char*, int)>("Py_CompileString");
  void* (*make_module_)(const char*,
                        void*) = Symbol<void*(const char*, void*)>("PyImport_ExecCodeModule");
  void* (*call_method_)(void*, const char*, const char*, ...) =
      Symbol<void*(void*, const char*, const char*, ...)>("PyObject_CallMethod");
  const char* (*as_text_)(void*, ptrdiff_t*) =
      Symbol<const char*(void*, ptrdiff_t*)>("PyUnicode_AsUTF8AndSize");
  void (*print_error_)() = Symbol<void()>("PyErr_Print");
  void (*drop_)(void*) = Symbol<void(void*)>("Py_DecRef");
  mutable std::atomic<void*> glue_ = nullptr;
};

// XLA's FfiLoadedHostCallbacks.
struct JaxFunctions {
  void* const* functions;
  uint32_t count;
};

// As a Python list, in which a token is None.
std::string DescribeArrays(const ir::Types& types, std::span<void* const> addresses) {
  std::vector<std::string> items;
  auto address = addresses.begin();
  for (const ir::Type& type : types) {
    items.push_back(type.is_array() ? fmt::format("('{}', {}, {})", Name(type.array.element),
                                                  ToString(type.array.dims),
                                                  reinterpret_cast<uintptr_t>(*address++))
                                    : "None");
  }
  return "[" + Join(items, ", ") + "]";
}

}  // namespace

bool IsPythonCallback(std::string_view target) {
  return MatchesGlob("xla_ffi*_python_?pu_callback", target) && Python::Get().is_running();
}

HostFunction BindPythonCallback(const compiler::CustomCall& call) {
  const int64_t index = call.config.Integer("index");
  const auto run = [call, index](const HostFrame& frame) {
    // The id of its type is XLA's secret, but JAX attaches nothing else.
    const auto* const given =
        frame.user_data.size() == 1
            ? static_cast<const JaxFunctions*>(frame.user_data.begin()->second)
            : nullptr;
    if (given == nullptr || index < 0 || index >= given->count || !Python::Get().is_running())
      Fail(ErrorCode::kFailedPrecondition, "the run was not given Python callback {}", index);
    const std::string error =
        Python::Get().Call(given->functions[index],
                           fmt::format("({}, {})", DescribeArrays(call.operands, frame.operands),
                                       DescribeArrays(call.results, frame.results)));
    if (!error.empty()) Fail(ErrorCode::kInternal, "a Python callback failed: {}", error);
  };
  return {run, /*is_application_code=*/true};
}

}  // namespace assay::sdk
