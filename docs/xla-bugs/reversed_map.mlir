// A reverse of a map over two types.
module {
  func.func private @inputs() -> (tensor<2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "func.return"(%0) : (tensor<2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2xi32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
    %2 = "stablehlo.map"(%1, %0) ({
    ^bb0(%3: tensor<i32>, %4: tensor<i32>):
      %5 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
      %6 = "stablehlo.compare"(%3, %5) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%6) : (tensor<i1>) -> ()
    }) {dimensions = array<i64: 0>} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %7 = "stablehlo.reverse"(%2) {dimensions = array<i64: 0>} : (tensor<2xi1>) -> tensor<2xi1>
    %8 = "stablehlo.constant"() {value = dense<[false, false]> : tensor<2xi1>} : () -> tensor<2xi1>
    "check.expect_eq"(%7, %8) : (tensor<2xi1>, tensor<2xi1>) -> ()
    "func.return"() : () -> ()
  }
}
