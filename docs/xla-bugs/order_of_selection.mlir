// select_and_scatter does not take a window's elements in order.
module {
  func.func private @inputs() -> (tensor<2x2xi32>, tensor<3x2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0, 0], [1, 0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
    %1 = "stablehlo.constant"() {value = dense<[[0, 0], [0, 0], [0, -4]]> : tensor<3x2xi32>} : () -> tensor<3x2xi32>
    "func.return"(%0, %1) : (tensor<2x2xi32>, tensor<3x2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2x2xi32>, tensor<3x2xi32>)
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %3 = "stablehlo.select_and_scatter"(%1, %0, %2) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      %6 = "stablehlo.compare"(%4, %5) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%6) : (tensor<i1>) -> ()
    }, {
    ^bb0(%7: tensor<i32>, %8: tensor<i32>):
      %9 = "stablehlo.add"(%7, %8) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%9) : (tensor<i32>) -> ()
    }) {window_strides = array<i64: 1, 1>, padding = dense<[[0, 0], [0, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 2>} : (tensor<3x2xi32>, tensor<2x2xi32>, tensor<i32>) -> tensor<3x2xi32>
    %10 = "stablehlo.constant"() {value = dense<[[0, 0], [0, 0], [1, 0]]> : tensor<3x2xi32>} : () -> tensor<3x2xi32>
    "check.expect_eq"(%3, %10) : (tensor<3x2xi32>, tensor<3x2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
