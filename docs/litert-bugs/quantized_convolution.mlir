// A convolution whose weights have one scale crashes the converter.
func.func @main() {
  %x0 = stablehlo.constant dense<[[[[2.0]]]]> : tensor<1x1x1x1xf32>
  %a = stablehlo.uniform_quantize %x0 : (tensor<1x1x1x1xf32>) -> tensor<1x1x1x1x!quant.uniform<i8:f32, 1.0:0>>
  %w = stablehlo.constant() {value = dense<3> : tensor<1x1x1x2xi8>} : () -> tensor<1x1x1x2x!quant.uniform<i8:f32, 1.0:0>>
  %s = stablehlo.convolution(%a, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x1x1x1x!quant.uniform<i8:f32, 1.0:0>>, tensor<1x1x1x2x!quant.uniform<i8:f32, 1.0:0>>) -> tensor<1x1x1x2x!quant.uniform<i32:f32, 1.0:0>>
  %q = stablehlo.uniform_quantize %s : (tensor<1x1x1x2x!quant.uniform<i32:f32, 1.0:0>>) -> tensor<1x1x1x2x!quant.uniform<i8:f32, 1.0:0>>
  %y = stablehlo.uniform_dequantize %q : (tensor<1x1x1x2x!quant.uniform<i8:f32, 1.0:0>>) -> tensor<1x1x1x2xf32>
  check.expect_eq_const %y, dense<[[[[6.0, 6.0]]]]> : tensor<1x1x1x2xf32>
  return
}
