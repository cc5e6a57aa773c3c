// A complex minimum and then a maximum, each with a constant.
module {
  func.func private @inputs() -> (tensor<2xcomplex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<[(0.0,0.0), (0.0,0.0)]> : tensor<2xcomplex<f32>>} : () -> tensor<2xcomplex<f32>>
    "func.return"(%0) : (tensor<2xcomplex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2xcomplex<f32>>
    %1 = "stablehlo.constant"() {value = dense<[(0.25,0.25), (0.25,0.25)]> : tensor<2xcomplex<f32>>} : () -> tensor<2xcomplex<f32>>
    %2 = "stablehlo.minimum"(%0, %1) : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
    %3 = "stablehlo.constant"() {value = dense<(0.0,0.0)> : tensor<2xcomplex<f32>>} : () -> tensor<2xcomplex<f32>>
    %4 = "stablehlo.maximum"(%2, %3) : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
    %5 = "stablehlo.constant"() {value = dense<[(0.0,0.0), (0.0,0.0)]> : tensor<2xcomplex<f32>>} : () -> tensor<2xcomplex<f32>>
    "check.expect_eq"(%4, %5) {assay.signed_zeros} : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> ()
    "func.return"() : () -> ()
  }
}
