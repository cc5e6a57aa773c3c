// A window over a padded axis of one element sees that element everywhere.
module {
  func.func private @inputs() -> (tensor<1x1xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[4]]> : tensor<1x1xi32>} : () -> tensor<1x1xi32>
    "func.return"(%0) : (tensor<1x1xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1x1xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.pad"(%0, %1) {edge_padding_low = array<i64: 2, 0>, edge_padding_high = array<i64: 2, 0>, interior_padding = array<i64: 0, 0>} : (tensor<1x1xi32>, tensor<i32>) -> tensor<5x1xi32>
    %3 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %4 = "stablehlo.reduce_window"(%2, %3) ({
    ^bb0(%5: tensor<i32>, %6: tensor<i32>):
      %7 = "stablehlo.add"(%5, %6) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%7) : (tensor<i32>) -> ()
    }) {window_strides = array<i64: 1, 1>, window_dilations = array<i64: 1, 1>, padding = dense<[[0, 0], [0, 0]]> : tensor<2x2xi64>, window_dimensions = array<i64: 3, 1>, base_dilations = array<i64: 2, 1>} : (tensor<5x1xi32>, tensor<i32>) -> tensor<7x1xi32>
    %8 = "stablehlo.constant"() {value = dense<[[0], [0], [4], [4], [4], [0], [0]]> : tensor<7x1xi32>} : () -> tensor<7x1xi32>
    "check.expect_eq"(%4, %8) : (tensor<7x1xi32>, tensor<7x1xi32>) -> ()
    "func.return"() : () -> ()
  }
}
