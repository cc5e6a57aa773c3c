// A map over floats of two widths.
module {
  func.func private @inputs() -> (tensor<bf16>, tensor<f32>, tensor<f32>) {
    %0 = "stablehlo.constant"() {value = dense<0.0> : tensor<bf16>} : () -> tensor<bf16>
    %1 = "stablehlo.constant"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    %2 = "stablehlo.constant"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    "func.return"(%0, %1, %2) : (tensor<bf16>, tensor<f32>, tensor<f32>) -> ()
  }
  func.func public @main() -> () {
    %0, %1, %2 = "func.call"() {callee = @inputs} : () -> (tensor<bf16>, tensor<f32>, tensor<f32>)
    %3 = "stablehlo.map"(%2, %1, %0) ({
    ^bb0(%4: tensor<f32>, %5: tensor<f32>, %6: tensor<bf16>):
      %7 = "stablehlo.convert"(%6) : (tensor<bf16>) -> tensor<f32>
      %8 = "stablehlo.negate"(%7) : (tensor<f32>) -> tensor<f32>
      "stablehlo.return"(%8) : (tensor<f32>) -> ()
    }) {dimensions = array<i64>} : (tensor<f32>, tensor<f32>, tensor<bf16>) -> tensor<f32>
    %9 = "stablehlo.constant"() {value = dense<-0.0> : tensor<f32>} : () -> tensor<f32>
    "check.expect_eq"(%3, %9) {assay.signed_zeros} : (tensor<f32>, tensor<f32>) -> ()
    "func.return"() : () -> ()
  }
}
