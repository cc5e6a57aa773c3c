// A scatter into a scalar.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<0xi32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<> : tensor<0xi32>} : () -> tensor<0xi32>
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1, %2) : (tensor<i32>, tensor<0xi32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<0xi32>, tensor<i32>)
    %3 = "stablehlo.scatter"(%2, %1, %0) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      "stablehlo.return"(%4) : (tensor<i32>) -> ()
    }) {indices_are_sorted = false, unique_indices = false, scatter_dimension_numbers = #stablehlo.scatter<index_vector_dim = 0>} : (tensor<i32>, tensor<0xi32>, tensor<i32>) -> tensor<i32>
    %6 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%3, %6) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
