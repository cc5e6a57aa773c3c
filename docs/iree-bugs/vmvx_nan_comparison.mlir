// On vmvx: NaN >= 1 is true.
module {
  func.func private @inputs() -> (tensor<1xf32>, tensor<1xf32>) {
    %0 = "stablehlo.constant"() {value = dense<[0x7FC00000]> : tensor<1xf32>} : () -> tensor<1xf32>
    %1 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xf32>} : () -> tensor<1xf32>
    "func.return"(%0, %1) : (tensor<1xf32>, tensor<1xf32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xf32>, tensor<1xf32>)
    %2 = "stablehlo.compare"(%0, %1) {comparison_direction = #stablehlo<comparison_direction GE>, compare_type = #stablehlo<comparison_type FLOAT>} : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xi1>
    %3 = "stablehlo.constant"() {value = dense<[false]> : tensor<1xi1>} : () -> tensor<1xi1>
    "check.expect_eq"(%2, %3) : (tensor<1xi1>, tensor<1xi1>) -> ()
    "func.return"() : () -> ()
  }
}
