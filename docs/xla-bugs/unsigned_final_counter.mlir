// A loop that counts down from 2 in u32 gives 1 as its last counter, and not 0.
module {
  func.func private @inputs() -> (tensor<i32>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %1 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1) : (tensor<i32>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<i32>, tensor<i32>)
    %2 = "stablehlo.constant"() {value = dense<2> : tensor<ui32>} : () -> tensor<ui32>
    %3, %4 = "stablehlo.while"(%1, %2) ({
    ^bb0(%5: tensor<i32>, %6: tensor<ui32>):
      %7 = "stablehlo.constant"() {value = dense<0> : tensor<ui32>} : () -> tensor<ui32>
      %8 = "stablehlo.compare"(%6, %7) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type UNSIGNED>} : (tensor<ui32>, tensor<ui32>) -> tensor<i1>
      "stablehlo.return"(%8) : (tensor<i1>) -> ()
    }, {
    ^bb0(%9: tensor<i32>, %10: tensor<ui32>):
      %11 = "stablehlo.constant"() {value = dense<1> : tensor<ui32>} : () -> tensor<ui32>
      %12 = "stablehlo.subtract"(%10, %11) : (tensor<ui32>, tensor<ui32>) -> tensor<ui32>
      "stablehlo.return"(%0, %12) : (tensor<i32>, tensor<ui32>) -> ()
    }) : (tensor<i32>, tensor<ui32>) -> (tensor<i32>, tensor<ui32>)
    %13 = "stablehlo.constant"() {value = dense<0> : tensor<ui32>} : () -> tensor<ui32>
    "check.expect_eq"(%4, %13) : (tensor<ui32>, tensor<ui32>) -> ()
    "func.return"() : () -> ()
  }
}
