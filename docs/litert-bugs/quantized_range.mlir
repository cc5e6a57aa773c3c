// A quantized type's own range is ignored.
func.func @main() {
  %x0 = stablehlo.constant dense<[-200.0, 200.0]> : tensor<2xf32>
  %q = stablehlo.uniform_quantize %x0 : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8<-100:100>:f32, 1.0:0>>
  %y = stablehlo.uniform_dequantize %q : (tensor<2x!quant.uniform<i8<-100:100>:f32, 1.0:0>>) -> tensor<2xf32>
  check.expect_eq_const %y, dense<[-100.0, 100.0]> : tensor<2xf32>
  return
}
