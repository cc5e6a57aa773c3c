// A c128 constant with two different elements.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<[(-1.0,-15.0), (5.0,20.0)]> : tensor<2xcomplex<f64>>} : () -> tensor<2xcomplex<f64>>
    %1 = "stablehlo.constant"() {value = dense<[(-1.0,-15.0), (5.0,20.0)]> : tensor<2xcomplex<f64>>} : () -> tensor<2xcomplex<f64>>
    "check.expect_eq"(%0, %1) {assay.signed_zeros} : (tensor<2xcomplex<f64>>, tensor<2xcomplex<f64>>) -> ()
    "func.return"() : () -> ()
  }
}
