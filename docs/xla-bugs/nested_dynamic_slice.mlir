// The start of a slice of a slice is not clamped.
module {
  func.func private @inputs() -> (tensor<4xi32>, tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0, 0, 14]> : tensor<4xi32>} : () -> tensor<4xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.constant"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1, %2) : (tensor<4xi32>, tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<4xi32>, tensor<i32>, tensor<i32>)
    %3 = "stablehlo.dynamic_slice"(%0, %1) {slice_sizes = array<i64: 2>} : (tensor<4xi32>, tensor<i32>) -> tensor<2xi32>
    %4 = "stablehlo.dynamic_slice"(%3, %2) {slice_sizes = array<i64: 1>} : (tensor<2xi32>, tensor<i32>) -> tensor<1xi32>
    %5 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%4, %5) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
