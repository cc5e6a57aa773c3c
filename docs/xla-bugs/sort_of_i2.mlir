// A sort of 2-bit integers gives other values.
module {
  func.func private @inputs() -> (tensor<2xi2>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 1]> : tensor<2xi2>} : () -> tensor<2xi2>
    "func.return"(%0) : (tensor<2xi2>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2xi2>
    %1 = "stablehlo.sort"(%0) ({
    ^bb0(%2: tensor<i2>, %3: tensor<i2>):
      %4 = "stablehlo.compare"(%3, %2) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i2>, tensor<i2>) -> tensor<i1>
      "stablehlo.return"(%4) : (tensor<i1>) -> ()
    }) {is_stable = true, dimension = 0 : i64} : (tensor<2xi2>) -> tensor<2xi2>
    %5 = "stablehlo.constant"() {value = dense<[1, 0]> : tensor<2xi2>} : () -> tensor<2xi2>
    "check.expect_eq"(%1, %5) : (tensor<2xi2>, tensor<2xi2>) -> ()
    "func.return"() : () -> ()
  }
}
