// A product of c64 matrices into c128.
module {
  func.func private @inputs() -> (tensor<2x2xcomplex<f32>>) {
    %0 = "stablehlo.constant"() {value = dense<[[(0.0,0.0), (0.0,0.0)], [(0.0,0.0), (0.0,0.0)]]> : tensor<2x2xcomplex<f32>>} : () -> tensor<2x2xcomplex<f32>>
    "func.return"(%0) : (tensor<2x2xcomplex<f32>>) -> ()
  }
  func.func public @main() -> () {
    %0 = "func.call"() {callee = @inputs} : () -> tensor<2x2xcomplex<f32>>
    %1 = "stablehlo.dot_general"(%0, %0) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>} : (tensor<2x2xcomplex<f32>>, tensor<2x2xcomplex<f32>>) -> tensor<2x2xcomplex<f64>>
    %2 = "stablehlo.constant"() {value = dense<[[(0.0,0.0), (0.0,0.0)], [(0.0,0.0), (0.0,0.0)]]> : tensor<2x2xcomplex<f64>>} : () -> tensor<2x2xcomplex<f64>>
    "check.expect_eq"(%1, %2) : (tensor<2x2xcomplex<f64>>, tensor<2x2xcomplex<f64>>) -> ()
    "func.return"() : () -> ()
  }
}
