// A sort of a type of under 8 bits beside a wider one.
module {
  func.func private @inputs() -> (tensor<2xi2>, tensor<2xi32>) {
    %0 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi2>} : () -> tensor<2xi2>
    %1 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "func.return"(%0, %1) : (tensor<2xi2>, tensor<2xi32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2xi2>, tensor<2xi32>)
    %2, %3 = "stablehlo.sort"(%0, %1) ({
    ^bb0(%4: tensor<i2>, %5: tensor<i2>, %6: tensor<i32>, %7: tensor<i32>):
      %8 = "stablehlo.compare"(%4, %5) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type SIGNED>} : (tensor<i2>, tensor<i2>) -> tensor<i1>
      "stablehlo.return"(%8) : (tensor<i1>) -> ()
    }) {is_stable = true, dimension = 0 : i64} : (tensor<2xi2>, tensor<2xi32>) -> (tensor<2xi2>, tensor<2xi32>)
    %9 = "stablehlo.constant"() {value = dense<[0, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    "check.expect_eq"(%3, %9) : (tensor<2xi32>, tensor<2xi32>) -> ()
    "func.return"() : () -> ()
  }
}
