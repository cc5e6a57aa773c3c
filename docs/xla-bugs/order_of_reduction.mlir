// A reduction of a transposed array takes the elements in their old order.
module {
  func.func private @inputs() -> (tensor<2x2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
    "func.return"(%0) : (tensor<2x2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2x2xi32>
    %1 = "stablehlo.broadcast_in_dim"(%0) {broadcast_dimensions = array<i64: 1, 0>} : (tensor<2x2xi32>) -> tensor<2x2xi32>
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %3 = "stablehlo.reduce"(%1, %2) ({
    ^bb0(%4: tensor<i32>, %5: tensor<i32>):
      %6 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
      %7 = "stablehlo.compare"(%4, %6) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %8 = "stablehlo.select"(%7, %4, %5) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
      "stablehlo.return"(%8) : (tensor<i32>) -> ()
    }) {dimensions = array<i64: 0, 1>} : (tensor<2x2xi32>, tensor<i32>) -> tensor<i32>
    %9 = "stablehlo.constant"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%3, %9) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
