// A loop that counts down in u64.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1) : (tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<i32>)
    %2 = "stablehlo.constant"() {value = dense<2> : tensor<ui64>} : () -> tensor<ui64>
    %3, %4 = "stablehlo.while"(%1, %2) ({
    ^bb0(%5: tensor<i32>, %6: tensor<ui64>):
      %7 = "stablehlo.constant"() {value = dense<0> : tensor<ui64>} : () -> tensor<ui64>
      %8 = "stablehlo.compare"(%6, %7) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type UNSIGNED>} : (tensor<ui64>, tensor<ui64>) -> tensor<i1>
      "stablehlo.return"(%8) : (tensor<i1>) -> ()
    }, {
    ^bb0(%9: tensor<i32>, %10: tensor<ui64>):
      %11 = "stablehlo.constant"() {value = dense<1> : tensor<ui64>} : () -> tensor<ui64>
      %12 = "stablehlo.subtract"(%10, %11) : (tensor<ui64>, tensor<ui64>) -> tensor<ui64>
      "stablehlo.return"(%0, %12) : (tensor<i32>, tensor<ui64>) -> ()
    }) : (tensor<i32>, tensor<ui64>) -> (tensor<i32>, tensor<ui64>)
    %13 = "stablehlo.constant"() {value = dense<0> : tensor<ui64>} : () -> tensor<ui64>
    "check.expect_eq"(%4, %13) : (tensor<ui64>, tensor<ui64>) -> ()
    "func.return"() : () -> ()
  }
}
