// A loop that counts down in u32, over large enough arrays, runs once.
module {
  func.func private @inputs() -> (tensor<2x31xui32>, tensor<2x31xui32>) {
    %0 = "stablehlo.constant"() {value = dense<0> : tensor<2x31xui32>} : () -> tensor<2x31xui32>
    %1 = "stablehlo.constant"() {value = dense<14> : tensor<2x31xui32>} : () -> tensor<2x31xui32>
    "func.return"(%0, %1) : (tensor<2x31xui32>, tensor<2x31xui32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2x31xui32>, tensor<2x31xui32>)
    %2 = "stablehlo.constant"() {value = dense<2> : tensor<ui32>} : () -> tensor<ui32>
    %3, %4, %5 = "stablehlo.while"(%2, %0, %0) ({
    ^bb0(%6: tensor<ui32>, %7: tensor<2x31xui32>, %8: tensor<2x31xui32>):
      %9 = "stablehlo.constant"() {value = dense<0> : tensor<ui32>} : () -> tensor<ui32>
      %10 = "stablehlo.compare"(%6, %9) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type UNSIGNED>} : (tensor<ui32>, tensor<ui32>) -> tensor<i1>
      "stablehlo.return"(%10) : (tensor<i1>) -> ()
    }, {
    ^bb0(%11: tensor<ui32>, %12: tensor<2x31xui32>, %13: tensor<2x31xui32>):
      %14 = "stablehlo.constant"() {value = dense<1> : tensor<ui32>} : () -> tensor<ui32>
      %15 = "stablehlo.subtract"(%11, %14) : (tensor<ui32>, tensor<ui32>) -> tensor<ui32>
      "stablehlo.return"(%15, %13, %1) : (tensor<ui32>, tensor<2x31xui32>, tensor<2x31xui32>) -> ()
    }) : (tensor<ui32>, tensor<2x31xui32>, tensor<2x31xui32>) -> (tensor<ui32>, tensor<2x31xui32>, tensor<2x31xui32>)
    %16 = "stablehlo.constant"() {value = dense<14> : tensor<2x31xui32>} : () -> tensor<2x31xui32>
    "check.expect_eq"(%4, %16) : (tensor<2x31xui32>, tensor<2x31xui32>) -> ()
    "func.return"() : () -> ()
  }
}
