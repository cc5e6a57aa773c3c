// A product of bf16 into f32 that feeds another product.
module {
  func.func private @inputs() -> (tensor<2xf32>, tensor<3x3x4xbf16>, tensor<2x3x3xbf16>) {
    %0 = "stablehlo.constant"() {value = dense<[0.0, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    %1 = "stablehlo.constant"() {value = dense<[[[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]], [[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]], [[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]]]> : tensor<3x3x4xbf16>} : () -> tensor<3x3x4xbf16>
    %2 = "stablehlo.constant"() {value = dense<[[[0.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]], [[0.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]]]> : tensor<2x3x3xbf16>} : () -> tensor<2x3x3xbf16>
    "func.return"(%0, %1, %2) : (tensor<2xf32>, tensor<3x3x4xbf16>, tensor<2x3x3xbf16>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<2xf32>, tensor<3x3x4xbf16>, tensor<2x3x3xbf16>)
    %3 = "stablehlo.dot_general"(%1, %2) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0, 1], rhs_contracting_dimensions = [2, 1]>} : (tensor<3x3x4xbf16>, tensor<2x3x3xbf16>) -> tensor<4x2xf32>
    %4 = "stablehlo.dot_general"(%0, %3) {dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [1]>} : (tensor<2xf32>, tensor<4x2xf32>) -> tensor<2x4xf32>
    %5 = "stablehlo.constant"() {value = dense<[[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0]]> : tensor<2x4xf32>} : () -> tensor<2x4xf32>
    "check.expect_eq"(%4, %5) : (tensor<2x4xf32>, tensor<2x4xf32>) -> ()
    "func.return"() : () -> ()
  }
}
