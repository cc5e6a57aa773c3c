// The newest types and ops. jaxlib 0.12.2 wrote newest.mlirbc from this, at StableHLO 1.27.
module @newest {
  func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %0 = stablehlo.fma %x, %x, %x : tensor<2x2xf32>
    %1 = stablehlo.exp2 %0 : tensor<2x2xf32>
    %2 = stablehlo.log2 %1 : tensor<2x2xf32>
    %3 = stablehlo.exponential %2 {result_accuracy = #stablehlo.result_accuracy<ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<2x2xf32>
    return %3 : tensor<2x2xf32>
  }
  func.func @narrow() -> (tensor<3xi4>, tensor<2xui2>, tensor<2xf4E2M1FN>, tensor<2xf6E3M2FN>, tensor<2xf8E5M3FNU>) {
    %0 = stablehlo.constant dense<[-8, 7, -1]> : tensor<3xi4>
    %1 = stablehlo.constant dense<3> : tensor<2xui2>
    %2 = stablehlo.constant dense<[-6.0, 0.5]> : tensor<2xf4E2M1FN>
    %3 = stablehlo.constant dense<[28.0, -0.0]> : tensor<2xf6E3M2FN>
    %4 = stablehlo.constant dense<[1.125, 1024.0]> : tensor<2xf8E5M3FNU>
    return %0, %1, %2, %3, %4 : tensor<3xi4>, tensor<2xui2>, tensor<2xf4E2M1FN>, tensor<2xf6E3M2FN>, tensor<2xf8E5M3FNU>
  }
  func.func @quantized(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %0 = stablehlo.uniform_quantize %x : (tensor<2x2xf32>) -> tensor<2x2x!quant.uniform<u8:f32, 0.1:128>>
    %1 = stablehlo.constant() {value = dense<[[1, -7], [7, 0]]> : tensor<2x2xi4>} : () -> tensor<2x2x!quant.uniform<i4<-7:7>:f32:1, {0.5, 0.25}>>
    %2 = stablehlo.uniform_dequantize %0 : (tensor<2x2x!quant.uniform<u8:f32, 0.1:128>>) -> tensor<2x2xf32>
    %3 = stablehlo.dot_general %2, %1, contracting_dims = [1] x [0] : (tensor<2x2xf32>, tensor<2x2x!quant.uniform<i4<-7:7>:f32:1, {0.5, 0.25}>>) -> tensor<2x2xf32>
    return %3 : tensor<2x2xf32>
  }
  func.func @scaled(%x: tensor<2x64xf8E4M3FN>, %scales: tensor<2x2xf8E8M0FNU>) -> tensor<2x2xf32> {
    %0 = "stablehlo.dot_general"(%x, %x, %scales, %scales) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>, block_scaling_config = #stablehlo.block_scaling_config<lhs = <scale_idx = 2>, rhs = <scale_idx = 3>>} : (tensor<2x64xf8E4M3FN>, tensor<2x64xf8E4M3FN>, tensor<2x2xf8E8M0FNU>, tensor<2x2xf8E8M0FNU>) -> tensor<2x2xf32>
    return %0 : tensor<2x2xf32>
  }
  func.func @bounded(%x: tensor<?x2xf32, #stablehlo.bounds<8, ?>>) -> tensor<?x2xf32, #stablehlo.bounds<8, ?>> {
    %0 = stablehlo.negate %x : tensor<?x2xf32, #stablehlo.bounds<8, ?>>
    return %0 : tensor<?x2xf32, #stablehlo.bounds<8, ?>>
  }
}
