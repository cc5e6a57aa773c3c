// A c64 of modulus 7.6e19 divided by itself gives NaN.
module {
  func.func private @inputs() -> (tensor<1xcomplex<f32>>, tensor<1xcomplex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<[(7.378697e+19,1.8446743e+19)]> : tensor<1xcomplex<f32>>} : () -> tensor<1xcomplex<f32>>
    %1 = "stablehlo.constant"() {value = dense<[(7.378697e+19,1.8446743e+19)]> : tensor<1xcomplex<f32>>} : () -> tensor<1xcomplex<f32>>
    "func.return"(%0, %1) : (tensor<1xcomplex<f32>>, tensor<1xcomplex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<1xcomplex<f32>>, tensor<1xcomplex<f32>>)
    %2 = "stablehlo.divide"(%0, %1) : (tensor<1xcomplex<f32>>, tensor<1xcomplex<f32>>) -> tensor<1xcomplex<f32>>
    %3 = "stablehlo.constant"() {value = dense<[(1.0,0.0)]> : tensor<1xcomplex<f32>>} : () -> tensor<1xcomplex<f32>>
    "check.expect_almost_eq"(%2, %3) {tolerance = 3.814697265625e-06 : f64} : (tensor<1xcomplex<f32>>, tensor<1xcomplex<f32>>) -> ()
    "func.return"() : () -> ()
  }
}
