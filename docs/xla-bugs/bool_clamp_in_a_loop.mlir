// A clamp of booleans in a loop.
module {
  func.func private @inputs() -> (tensor<i1>, tensor<i1>, tensor<i32>) {
    %0 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    %1 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    %2 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "func.return"(%0, %1, %2) : (tensor<i1>, tensor<i1>, tensor<i32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<i1>, tensor<i1>, tensor<i32>)
    %3 = "stablehlo.constant"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
    %4 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    %5, %6 = "stablehlo.while"(%2, %3) ({
    ^bb0(%7: tensor<i32>, %8: tensor<i32>):
      %9 = "stablehlo.compare"(%8, %4) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i32>, tensor<i32>) -> tensor<i1>
      "stablehlo.return"(%9) : (tensor<i1>) -> ()
    }, {
    ^bb0(%10: tensor<i32>, %11: tensor<i32>):
      %12 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
      %13 = "stablehlo.clamp"(%1, %0, %0) : (tensor<i1>, tensor<i1>, tensor<i1>) -> tensor<i1>
      %14 = "stablehlo.convert"(%13) : (tensor<i1>) -> tensor<i32>
      "stablehlo.return"(%14, %12) : (tensor<i32>, tensor<i32>) -> ()
    }) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
    %15 = "stablehlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%5, %15) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
