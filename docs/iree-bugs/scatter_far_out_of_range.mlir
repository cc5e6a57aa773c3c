// A scatter at the index -28.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<-28> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1) : (tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<i32>)
    %2 = "stablehlo.constant"() {value = dense<[7, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
    %3 = "stablehlo.scatter"(%2, %1, %0) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      "stablehlo.return"(%5) : (tensor<i32>) -> ()
    }) {unique_indices = false, indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 0>} : (tensor<2xi32>, tensor<i32>, tensor<i32>) -> tensor<2xi32>
    %6 = "stablehlo.constant"() {value = dense<[7, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%3, %6) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
