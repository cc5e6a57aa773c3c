// A window of one element with negative padding.
module {
  func.func private @inputs() -> (tensor<2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "func.return"(%0) : (tensor<2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.reduce_window"(%0, %1) ({
    ^bb0(%3: tensor<i32>, %4: tensor<i32>):
      %5 = "stablehlo.add"(%4, %3) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%5) : (tensor<i32>) -> ()
    }) {window_dimensions = array<i64: 1>, window_strides = array<i64: 1>, base_dilations = array<i64: 1>, window_dilations = array<i64: 1>, padding = dense<[[0, -1]]> : tensor<1x2xi64>} : (tensor<2xi32>, tensor<i32>) -> tensor<1xi32>
    %6 = "stablehlo.constant"() {value = dense<[0]> : tensor<1xi32>} : () -> tensor<1xi32>
    "check.expect_eq"(%2, %6) : (tensor<1xi32>, tensor<1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
