// A conversion of a complex constant to an integer.
module {
  func.func private @inputs() -> () {
    "func.return"() : () -> ()
  }
  func.func public @main() -> () {
    "func.call"() {callee = @inputs} : () -> ()
    %0 = "stablehlo.constant"() {value = dense<(-9.0,9.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
    %1 = "stablehlo.convert"(%0) : (tensor<complex<f32>>) -> tensor<i32>
    %2 = "stablehlo.constant"() {value = dense<-9> : tensor<i32>} : () -> tensor<i32>
    "check.expect_eq"(%1, %2) : (tensor<i32>, tensor<i32>) -> ()
    "func.return"() : () -> ()
  }
}
