// A gather of a slice of size 0.
module {
  func.func private @inputs() -> (tensor<1xi32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1) : (tensor<1xi32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xi32>, tensor<i32>)
    %2 = "stablehlo.gather"(%0, %1) {indices_are_sorted = false, dimension_numbers = #stablehlo.gather<offset_dims = [0], start_index_map = [0], index_vector_dim = 0>, slice_sizes = array<i64: 0>} : (tensor<1xi32>, tensor<i32>) -> tensor<0xi32>
    %3 = "stablehlo.constant"() {value = dense<> : tensor<0xi32>} : () -> tensor<0xi32>
    "check.expect_eq"(%2, %3) : (tensor<0xi32>, tensor<0xi32>) -> ()
    "func.return"() : () -> ()
  }
}
