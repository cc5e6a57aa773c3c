// A window's padding brings back what a pad has cropped.
module {
  func.func private @inputs() -> (tensor<2x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0], [2]]> : tensor<2x1xi32>} : () -> tensor<2x1xi32>
    "func.return"(%0) : (tensor<2x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2x1xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.pad"(%0, %1) {edge_padding_low = array<i64: 0, 0>, edge_padding_high = array<i64: -1, 0>, interior_padding = array<i64: 0, 1>} : (tensor<2x1xi32>, tensor<i32>) -> tensor<1x1xi32>
    %3 = "stablehlo.reduce_window"(%2, %1) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      %6 = "stablehlo.add"(%4, %5) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%6) : (tensor<i32>) -> ()
    }) {window_dimensions = array<i64: 2, 1>, padding = dense<[[0, 1], [0, 0]]> : tensor<2x2xi64>} : (tensor<1x1xi32>, tensor<i32>) -> tensor<1x1xi32>
    %7 = "stablehlo.constant"() {value = dense<[[0]]> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
    "check.expect_eq"(%3, %7) : (tensor<1x1xi32>, tensor<1x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
