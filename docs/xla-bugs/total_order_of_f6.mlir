// A comparison of f6 in total order.
module {
  func.func private @inputs() -> (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>) {
    %0 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xf6E2M3FN>} : () -> tensor<1xf6E2M3FN>
    %1 = "stablehlo.constant"() {value = dense<[1.0]> : tensor<1xf6E2M3FN>} : () -> tensor<1xf6E2M3FN>
    "func.return"(%0, %1) : (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>) -> ()
  }
  func.func public @main() -> () attributes {assay.runs = 2 : i64} {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>)
    %2 = "stablehlo.compare"(%0, %1) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type TOTALORDER>} : (tensor<1xf6E2M3FN>, tensor<1xf6E2M3FN>) -> tensor<1xi1>
    %3 = "stablehlo.constant"() {value = dense<[false]> : tensor<1xi1>} : () -> tensor<1xi1>
    "check.expect_eq"(%2, %3) : (tensor<1xi1>, tensor<1xi1>) -> ()
    "func.return"() : () -> ()
  }
}
