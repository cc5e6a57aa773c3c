// A scatter window that is partly out of range is dropped whole.
module {
  func.func private @inputs() -> (tensor<3xi32>, tensor<2xi32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0, 2147483647]> : tensor<3xi32>} : () -> tensor<3xi32>
    %1 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %2 = "stablehlo.constant"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1, %2) : (tensor<3xi32>, tensor<2xi32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<3xi32>, tensor<2xi32>, tensor<i32>)
    %3 = "stablehlo.scatter"(%0, %2, %1) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      "stablehlo.return"(%5) : (tensor<i32>) -> ()
    }) {indices_are_sorted = false, unique_indices = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 0>} : (tensor<3xi32>, tensor<i32>, tensor<2xi32>) -> tensor<3xi32>
    %6 = "stablehlo.constant"() {value = dense<[0, 0, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
    "check.expect_eq"(%3, %6) : (tensor<3xi32>, tensor<3xi32>) -> ()
    "func.return"() : () -> ()
  }
}
