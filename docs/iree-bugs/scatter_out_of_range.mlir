// An update at an index that is out of range changes another element.
module {
  func.func private @inputs() -> (tensor<2xi32>, tensor<2x1xi32>, tensor<2x2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<[[3], [0]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
    %2 = "stablehlo.constant"() {value = dense<[[0, 0], [4, 4]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
    "func.return"(%0, %1, %2) : (tensor<2xi32>, tensor<2x1xi32>, tensor<2x2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<2xi32>, tensor<2x1xi32>, tensor<2x2xi32>)
    %3 = "stablehlo.scatter"(%2, %1, %0) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      %6 = "stablehlo.negate"(%4) : (tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%6) : (tensor<i32>) -> ()
    }) {indices_are_sorted = false, unique_indices = false, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], input_batching_dims = [1], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<2x2xi32>, tensor<2x1xi32>, tensor<2xi32>) -> tensor<2x2xi32>
    %7 = "stablehlo.constant"() {value = dense<[[0, 0], [4, 4]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
    "check.expect_eq"(%3, %7) : (tensor<2x2xi32>, tensor<2x2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
