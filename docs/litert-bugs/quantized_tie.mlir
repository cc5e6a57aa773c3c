// A tie is not quantized to even.
func.func @main() {
  %x0 = stablehlo.constant dense<[0.5, 1.5, 2.5]> : tensor<3xf32>
  %q = stablehlo.uniform_quantize %x0 : (tensor<3xf32>) -> tensor<3x!quant.uniform<i8:f32, 1.0:1>>
  %y = stablehlo.uniform_dequantize %q : (tensor<3x!quant.uniform<i8:f32, 1.0:1>>) -> tensor<3xf32>
  check.expect_eq_const %y, dense<[1.0, 1.0, 3.0]> : tensor<3xf32>
  return
}
