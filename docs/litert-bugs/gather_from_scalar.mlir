// A gather from a scalar, with an empty index vector.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<1x0xi32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<> : tensor<1x0xi32>} : () -> tensor<1x0xi32>
    "func.return"(%0, %1) : (tensor<i32>, tensor<1x0xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<1x0xi32>)
    %2 = "stablehlo.gather"(%0, %1) {dimension_numbers = #stablehlo.gather<index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64>} : (tensor<i32>, tensor<1x0xi32>) -> tensor<1xi32>
    %3 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%2, %3) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
