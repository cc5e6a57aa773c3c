// A small quantized quotient is far out.
func.func @main() {
  %x0 = stablehlo.constant dense<[-0.34375]> : tensor<1xf32>
  %x1 = stablehlo.constant dense<[1.3125]> : tensor<1xf32>
  %a = stablehlo.uniform_quantize %x0 : (tensor<1xf32>) -> tensor<1x!quant.uniform<i8:f32, 0.021176470443606377:-19>>
  %b = stablehlo.uniform_quantize %x1 : (tensor<1xf32>) -> tensor<1x!quant.uniform<i8:f32, 0.012549019418656826:23>>
  %q = stablehlo.divide %a, %b : (tensor<1x!quant.uniform<i8:f32, 0.021176470443606377:-19>>, tensor<1x!quant.uniform<i8:f32, 0.012549019418656826:23>>) -> tensor<1x!quant.uniform<i8:f32, 1.4681249856948853:-19>>
  %y = stablehlo.uniform_dequantize %q : (tensor<1x!quant.uniform<i8:f32, 1.4681249856948853:-19>>) -> tensor<1xf32>
  check.expect_eq_const %y, dense<[0.0]> : tensor<1xf32>
  return
}
