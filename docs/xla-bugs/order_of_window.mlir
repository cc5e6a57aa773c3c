// reduce_window does not take a window's elements in order.
module {
  func.func private @inputs() -> (tensor<2x2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0, -1], [2, 0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
    "func.return"(%0) : (tensor<2x2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2x2xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %2 = "stablehlo.reduce_window"(%0, %1) ({
    ^bb0(%3: tensor<i32>, %4: tensor<i32>):
      %5 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
      %6 = "stablehlo.compare"(%3, %5) {comparison_direction = #stablehlo<comparison_direction NE>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %7 = "stablehlo.select"(%6, %3, %4) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%7) : (tensor<i32>) -> ()
    }) {window_dimensions = array<i64: 2, 2>, window_strides = array<i64: 1, 1>, base_dilations = array<i64: 1, 1>, window_dilations = array<i64: 1, 1>, padding = dense<[[0, 0], [1, 0]]> : tensor<2x2xi64>} : (tensor<2x2xi32>, tensor<i32>) -> tensor<1x2xi32>
    %8 = "stablehlo.constant"() {value = dense<[[2, -1]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
    "check.expect_eq"(%2, %8) : (tensor<1x2xi32>, tensor<1x2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
