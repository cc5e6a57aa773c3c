// An ordered selection among complex numbers ignores their imaginary parts.
module {
  func.func private @inputs() -> (tensor<4xcomplex<f32>>, tensor<1xcomplex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<[(0.0,0.0), (0.0,0.0), (0.0,0.0), (0.0,-4.0)]> : tensor<4xcomplex<f32>>} : () -> tensor<4xcomplex<f32>>
    %1 = "stablehlo.constant"() {value = dense<[(5.0,0.0)]> : tensor<1xcomplex<f32>>} : () -> tensor<1xcomplex<f32>>
    "func.return"(%0, %1) : (tensor<4xcomplex<f32>>, tensor<1xcomplex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0, %1 = "func.call"() {callee = @inputs} : () -> (tensor<4xcomplex<f32>>, tensor<1xcomplex<f32>>)
    %2 = "stablehlo.constant"() {value = dense<(0.0,0.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    %3 = "stablehlo.select_and_scatter"(%0, %1, %2) ({
    ^bb0(%4: tensor<complex<f32>>, %5: tensor<complex<f32>>):
      %6 = "stablehlo.compare"(%4, %5) {comparison_direction = #stablehlo<comparison_direction LE>, compare_type = #stablehlo<comparison_type FLOAT>} : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<i1>
      "stablehlo.return"(%6) : (tensor<i1>) -> ()
    }, {
    ^bb0(%7: tensor<complex<f32>>, %8: tensor<complex<f32>>):
      %9 = "stablehlo.add"(%7, %8) : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<complex<f32>>
      "stablehlo.return"(%9) : (tensor<complex<f32>>) -> ()
    }) {window_dimensions = array<i64: 4>, window_strides = array<i64: 1>, padding = dense<[[0, 0]]> : tensor<1x2xi64>} : (tensor<4xcomplex<f32>>, tensor<1xcomplex<f32>>, tensor<complex<f32>>) -> tensor<4xcomplex<f32>>
    %10 = "stablehlo.constant"() {value = dense<[(0.0,0.0), (0.0,0.0), (0.0,0.0), (5.0,0.0)]> : tensor<4xcomplex<f32>>} : () -> tensor<4xcomplex<f32>>
    "check.expect_eq"(%3, %10) : (tensor<4xcomplex<f32>>, tensor<4xcomplex<f32>>) -> ()
    "func.return"() : () -> ()
  }
}
