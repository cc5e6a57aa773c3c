// A scatter of several updates into a scalar.
module {
  func.func private @inputs() -> (tensor<2xi32>, tensor<2x0xi32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<> : tensor<2x0xi32>} : () -> tensor<2x0xi32>
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1, %2) : (tensor<2xi32>, tensor<2x0xi32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<2xi32>, tensor<2x0xi32>, tensor<i32>)
    %3 = "stablehlo.scatter"(%2, %1, %0) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      %6 = "stablehlo.add"(%4, %5) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%6) : (tensor<i32>) -> ()
    }) {scatter_dimension_numbers = #stablehlo.scatter<index_vector_dim = 1>, indices_are_sorted = false, unique_indices = false} : (tensor<i32>, tensor<2x0xi32>, tensor<2xi32>) -> tensor<i32>
    %7 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%3, %7) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
