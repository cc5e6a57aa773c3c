// An ordered comparison of complex constants.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<(2.0,3.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    %1 = "stablehlo.constant"() {value = dense<(0.0,0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    %2 = "stablehlo.compare"(%0, %1) {comparison_direction = #stablehlo<comparison_direction LT>, compare_type = #stablehlo<comparison_type FLOAT>} : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<i1>
    %3 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    "check.expect_eq"(%2, %3) : (tensor<i1>, tensor<i1>) -> ()
    "func.return"() : () -> ()
  }
}
