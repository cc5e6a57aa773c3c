// An elementwise op on a folded gather, convolution or transpose permutes the elements.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<[[1, 2], [5, 6]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
    %1 = "stablehlo.constant"() {value = dense<[[3], [0]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
    %2 = "stablehlo.gather"(%0, %1) {dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 2, 1>} : (tensor<2x2xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
    %3 = "stablehlo.negate"(%2) : (tensor<2x2xi32>) -> tensor<2x2xi32>
    %4 = "stablehlo.constant"() {value = dense<[[-2, -1], [-6, -5]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
    "check.expect_eq"(%3, %4) : (tensor<2x2xi32>, tensor<2x2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
