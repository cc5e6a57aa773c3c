// A dynamic_slice of rank 0.
module {
  func.func private @inputs() -> (tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0) : (tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<i32>
    %1 = "stablehlo.dynamic_slice"(%0) {slice_sizes = array<i64>} : (tensor<i32>) -> tensor<i32>
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%1, %2) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
