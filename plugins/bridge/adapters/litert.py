"""Converts programs with LiteRT's converter, and runs them on its interpreter.

Install: pip install -r litert.txt
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ai_edge_litert
import litert_converter
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from litert_converter import converter_api_ext as converter
from litert_converter.mlir import ir, passmanager

VERSION = f"LiteRT {ai_edge_litert.__version__}, converter {litert_converter.__version__}"

UNSUPPORTED = re.compile(
    r"failed to legalize|didn't find op|unresolved custom op|unsupported"
    r"|not (currently |yet )?(support|implemented)|only .*support"
    r"|'tf\.\w+' op operand #\d+ must be .*quant|same scale constraint|zero_point != 0",
    re.IGNORECASE,
)


def compile(program: Any) -> Callable[..., list[Any]]:
    inputs = [f"input_{i}" for i in range(len(program.inputs))]
    outputs = [f"output_{i}" for i in range(len(program.outputs))]
    with diagnosed():
        interpreter = Interpreter(model_content=convert(program.text, inputs, outputs))
        interpreter.allocate_tensors()
        runner = interpreter.get_signature_runner("main")

    def run(*arrays: Any) -> list[Any]:
        with diagnosed():
            results = runner(**dict(zip(inputs, arrays, strict=True)))
        return [np.asarray(results[name]) for name in outputs]  # Rank 0 comes as a scalar.

    return run


def convert(text: str, inputs: list[str], outputs: list[str]) -> Any:
    config = converter.ConvertToTFLConfig()
    config.canonicalizing_inf_as_min_max_float = False  # Or infinite constants become finite.
    with ir.Context() as context:
        converter.prepare_mlir_context(context)
        module = ir.Module.parse(text)
        converter.set_signature(entry_of(module), "main", inputs, outputs)
        converter.run_convert_to_tfl_passes(module, passmanager.PassManager(), config)
        try:
            return converter.export_flatbuffer_to_bytes(module.operation)
        except ValueError:
            # The exporter drops its diagnostic, so look for the usual cause.
            if missing := ops_without_opcode(module):
                raise NotImplementedError(f"LiteRT has no op for {missing[0]}") from None
            raise


def entry_of(module: Any) -> Any:
    functions = [op for op in module.body.operations if op.operation.name == "func.func"]
    mains = [op for op in functions if op.attributes["sym_name"].value == "main"]
    return (mains or functions)[0].operation


def ops_without_opcode(module: Any) -> list[str]:
    from litert_converter.schema_py_generated import BuiltinOperator  # Slow, and seldom needed.

    text = module.operation.get_asm(print_generic_op_form=True, large_elements_limit=0)
    names = set(re.findall(r'"vhlo\.(\w+)_v\d+"\(', text)) - {"constant", "func", "return"}
    return sorted(
        f"stablehlo.{name}"
        for name in names
        if not hasattr(BuiltinOperator, f"STABLEHLO_{name.upper()}")
    )


@contextmanager
def diagnosed() -> Iterator[None]:
    """Raises LiteRT's errors again, with their cause alone on the first line."""
    try:
        yield
    except NotImplementedError:
        raise
    except (ValueError, RuntimeError, ir.MLIRError) as error:
        message = re.sub(r"\A.*?:\d+:\d+: (error: )?", "", str(error), flags=re.DOTALL)
        message = message.replace("marked illegal: ", "marked illegal:\n")
        kind = NotImplementedError if UNSUPPORTED.search(message) else RuntimeError
        raise kind(message) from None
