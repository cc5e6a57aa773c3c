// A sort of f4 in total order.
module {
  func.func private @inputs() -> (tensor<2xf4E2M1FN>) {
    %0 = "stablehlo.constant"() {value = dense<[0.0, 0.0]> : tensor<2xf4E2M1FN>} : () -> tensor<2xf4E2M1FN>
    "func.return"(%0) : (tensor<2xf4E2M1FN>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2xf4E2M1FN>
    %1 = "stablehlo.sort"(%0) ({
    ^bb0(%2: tensor<f4E2M1FN>, %3: tensor<f4E2M1FN>):
      %4 = "stablehlo.compare"(%2, %3) {comparison_direction = #stablehlo<comparison_direction GT>, compare_type = #stablehlo<comparison_type TOTALORDER>} : (tensor<f4E2M1FN>, tensor<f4E2M1FN>) -> tensor<i1>
      "stablehlo.return"(%4) : (tensor<i1>) -> ()
    }) {is_stable = true, dimension = 0 : i64} : (tensor<2xf4E2M1FN>) -> tensor<2xf4E2M1FN>
    %5 = "stablehlo.constant"() {value = dense<[0.0, 0.0]> : tensor<2xf4E2M1FN>} : () -> tensor<2xf4E2M1FN>
    "check.expect_eq"(%1, %5) {assay.signed_zeros} : (tensor<2xf4E2M1FN>, tensor<2xf4E2M1FN>) -> ()
    "func.return"() : () -> ()
  }
}
