// A gather at an index that is out of range reads outside its operand.
module {
  func.func private @inputs() -> (tensor<2xi32>, tensor<1xi8>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<[127]> : tensor<1xi8>} : () -> tensor<1xi8>
    "func.return"(%0, %1) : (tensor<2xi32>, tensor<1xi8>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2xi32>, tensor<1xi8>)
    %2 = "stablehlo.gather"(%0, %1) {indices_are_sorted = false, dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 0>, slice_sizes = array<i64: 1>} : (tensor<2xi32>, tensor<1xi8>) -> tensor<i32>
    %3 = "stablehlo.constant"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%2, %3) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
