// A gather with a batching axis that comes after the axis of its index vector.
module {
  func.func private @inputs() -> (tensor<1x1xi32>, tensor<1x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0]]> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
    %1 = "stablehlo.constant"() {value = dense<[[0]]> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
    "func.return"(%0, %1) : (tensor<1x1xi32>, tensor<1x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1x1xi32>, tensor<1x1xi32>)
    %2 = "stablehlo.gather"(%0, %1) {indices_are_sorted = false, dimension_numbers = #stablehlo.gather<offset_dims = [1], operand_batching_dims = [1], start_indices_batching_dims = [1], start_index_map = [0], index_vector_dim = 0>, slice_sizes = array<i64: 1, 1>} : (tensor<1x1xi32>, tensor<1x1xi32>) -> tensor<1x1xi32>
    %3 = "stablehlo.constant"() {value = dense<[[0]]> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
    "check.expect_eq"(%2, %3) : (tensor<1x1xi32>, tensor<1x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
