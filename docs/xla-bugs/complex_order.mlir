// An ordered comparison of complex numbers ignores the imaginary parts.
module {
  func.func private @inputs() -> (tensor<complex<f32>>, tensor<complex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<(2.0,-1.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    %1 = "stablehlo.constant"() {value = dense<(2.0,0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    "func.return"(%0, %1) : (tensor<complex<f32>>, tensor<complex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<complex<f32>>, tensor<complex<f32>>)
    %2 = "stablehlo.compare"(%1, %0) {comparison_direction = #stablehlo<comparison_direction LE>, compare_type = #stablehlo<comparison_type FLOAT>} : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<i1>
    %3 = "stablehlo.constant"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
    "check.expect_eq"(%2, %3) : (tensor<i1>, tensor<i1>) -> ()
    "func.return"() : () -> ()
  }
}
