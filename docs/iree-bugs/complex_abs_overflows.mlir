// The absolute value of a c64 of modulus 7.6e19 gives infinity.
module {
  func.func private @inputs() -> (tensor<1xcomplex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<[(7.378697e+19,1.8446743e+19)]> : tensor<1xcomplex<f32>>} : () -> tensor<1xcomplex<f32>>
    "func.return"(%0) : (tensor<1xcomplex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<1xcomplex<f32>>
    %1 = "stablehlo.abs"(%0) : (tensor<1xcomplex<f32>>) -> tensor<1xf32>
    %2 = "stablehlo.constant"() {value = dense<[7.605787e+19]> : tensor<1xf32>} : () -> tensor<1xf32>
    "check.expect_close"(%1, %2) {max_ulp_difference = 31 : ui64} : (tensor<1xf32>, tensor<1xf32>) -> ()
    "func.return"() : () -> ()
  }
}
