// A scatter of two equal inputs mixes their results.
module {
  func.func private @inputs() -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %2 = "stablehlo.constant"() {value = dense<[0, -3]> : tensor<2xi32>} : () -> tensor<2xi32>
    %3 = "stablehlo.constant"() {value = dense<[[0], [1]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
    "func.return"(%0, %1, %2, %3) : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2, %3 = "func.call"() {callee = @inputs} : () -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2x1xi32>)
    %4, %5 = "stablehlo.scatter"(%0, %0, %3, %1, %2) ({
    ^bb0(%6: tensor<i32>, %7: tensor<i32>, %8: tensor<i32>, %9: tensor<i32>):
      "stablehlo.return"(%6, %9) : (tensor<i32>, tensor<i32>) -> ()
    }) {indices_are_sorted = false, unique_indices = false, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<2xi32>, tensor<2xi32>, tensor<2x1xi32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>)
    %10 = "stablehlo.constant"() {value = dense<[0, -3]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%5, %10) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
