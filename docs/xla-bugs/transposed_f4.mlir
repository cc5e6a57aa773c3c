// A transpose of a type of under 8 bits, or a gather or a scatter that needs one.
module {
  func.func private @inputs() -> (tensor<2x2xf4E2M1FN>, tensor<f4E2M1FN>) {
    %0 = "stablehlo.constant"() {value = dense<[[0.0, 0.0], [0.0, 0.0]]> : tensor<2x2xf4E2M1FN>} : () -> tensor<2x2xf4E2M1FN>
    %1 = "stablehlo.constant"() {value = dense<0.0> : tensor<f4E2M1FN>} : () -> tensor<f4E2M1FN>
    "func.return"(%0, %1) : (tensor<2x2xf4E2M1FN>, tensor<f4E2M1FN>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<2x2xf4E2M1FN>, tensor<f4E2M1FN>)
    %2 = "stablehlo.transpose"(%0) {permutation = array<i64: 1, 0>} : (tensor<2x2xf4E2M1FN>) -> tensor<2x2xf4E2M1FN>
    %3 = "stablehlo.constant"() {value = dense<[[0.0, 0.0], [0.0, 0.0]]> : tensor<2x2xf4E2M1FN>} : () -> tensor<2x2xf4E2M1FN>
    "check.expect_eq"(%2, %3) {assay.signed_zeros} : (tensor<2x2xf4E2M1FN>, tensor<2x2xf4E2M1FN>) -> ()
    %4 = "stablehlo.constant"() {value = dense<0.0> : tensor<f4E2M1FN>} : () -> tensor<f4E2M1FN>
    "check.expect_eq"(%1, %4) {assay.signed_zeros} : (tensor<f4E2M1FN>, tensor<f4E2M1FN>) -> ()
    "func.return"() : () -> ()
  }
}
